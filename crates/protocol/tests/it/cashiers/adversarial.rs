//! Indirect attempts to fold a player, prevent a cash-out, void a hand or exhaust a cashier's
//! memory.

use cutcard_protocol::funding::*;
use cutcard_protocol::ledger::Page;
use cutcard_protocol::messages::{ToClient, Update};
use cutcard_protocol::*;

use super::network::{Node, SILENCE_TIMEOUT, TestNetwork, decode_entry};

/// Returns the open page's next update with an unverified `entry`, under a log hash that the host
/// has not signed.
fn forge_update(network: &TestNetwork, entry: Entry) -> Vec<u8> {
    let from = network.get_table().get_position();
    let entries = vec![entry];
    let page = Page {
        entries: [&network.open_page.entries[..], &entries].concat(),
        ..network.open_page.clone()
    };
    let position = LogPosition { entries: from.entries + 1, ..from };
    let log_hash = *page.compute_hashes(network.config.id()).last().unwrap();
    let signed_log_hash = SignedLogHash { position, log_hash, signature: Signature([0; 64]) };
    let update = Update {
        from,
        initial_state: None,
        entries,
        signed_log_hash,
        trailer: None,
        countdown: Default::default(),
    };
    encode(&ToClient::Update(Box::new(update)))
}

fn sign_request(network: &TestNetwork, client: usize, request: Request) -> Entry {
    let body = Body::Request { page: network.get_table().get_position().page, counter: 0, request };
    Entry::sign(&network.clients[client].identity, network.config.id(), body)
}

fn is_leave(entry: Entry) -> bool {
    matches!(entry.body, Body::Request { request: Request::Leave, .. })
}

fn has_reported_misbehavior(network: &TestNetwork, client: usize) -> bool {
    network.clients[client].outputs.iter().any(|output| matches!(output, Output::Misbehavior(_)))
}

#[track_caller]
fn assert_hand_ends_without_timeout(network: &mut TestNetwork) {
    network.enable_autoplay();
    network.wait_until(|network| network.get_table().state().hands == 1);
    assert_eq!(network.count_timeouts(), 0);
}

#[test]
fn forged_entries_do_not_mask_relayed_log() {
    let mut network = TestNetwork::with_seated_players(3);
    let first = network.stop_at_bet(0);
    let body =
        Body::Response { step_hash: network.get_table().step_hash(), response: StepResponse::Call };
    let forged = forge_update(
        &network,
        Entry { author: network.get_client_id(first), body, signature: Signature([0; 64]) },
    );
    (0..3)
        .filter(|&client| client != first)
        .for_each(|client| network.send_message(Node::Host, Node::Seat(client), forged.clone()));
    network.run_until_idle();
    network.drop_filter = Box::new(move |from, to, _| {
        from == Node::Host && matches!(to, Node::Seat(client) if client != first)
    });
    assert_hand_ends_without_timeout(&mut network);
}

#[test]
fn defers_misbehavior_report_to_hand_end() {
    for rewinds in [true, false] {
        let mut network = TestNetwork::with_seated_players(2);
        let first = network.stop_at_bet(0);
        let old_sync_message = encode(&network.dealer.build_sync_messages(network.now)[0]);
        network.clients[first].plays_automatically = true;
        network.run_until_idle();
        let forged_close = forge_update(
            &network,
            network.sign_host_action(
                network.get_table(),
                HostAction::Close { time: network.now, stacks: vec![] },
            ),
        );
        network.send_message(
            Node::Host,
            Node::Seat(1 - first),
            if rewinds { old_sync_message } else { forged_close },
        );
        network.run_until_idle();
        assert_hand_ends_without_timeout(&mut network);
        network.wait_until(|network| has_reported_misbehavior(network, 1 - first));
        assert_eq!(network.get_table().state().hands, 1);
    }
}

#[test]
fn reports_deferred_misbehavior_on_close() {
    let mut network = TestNetwork::with_seated_players(2);
    let victim = network.stop_at_bet(0);
    let forged_close = forge_update(
        &network,
        network.sign_host_action(
            network.get_table(),
            HostAction::Close { time: network.now, stacks: vec![] },
        ),
    );
    network.send_message(Node::Host, Node::Seat(victim), forged_close);
    network.run_until_idle();
    network.kill_host();
    network.submit_dispute(victim, Reason::GameAborted, &[]);
    network.wait_until(|network| network.clients[victim].seat.get_closing_certificate().is_some());
    assert!(has_reported_misbehavior(&network, victim));
}

#[test]
fn late_seen_player_is_not_timed_out() {
    let mut network = TestNetwork::new(Form::default(), 2, None);
    network.seat_client(0);
    network.advance_time(10_000);
    // The cashiers see the newcomer's request, and nothing after it.
    let is_request = |entry: &Entry| matches!(entry.body, Body::Request { .. });
    let is_later = move |message: &[u8]| match decode(message) {
        Ok(ToClient::Update(update)) => !update.entries.iter().all(is_request),
        _ => false,
    };
    network.drop_filter = Box::new(move |from, to, message| {
        from == Node::Host && matches!(to, Node::Cashier(_)) && is_later(message)
    });
    network.clients[1].plays_automatically = false;
    network.seat_client(1);
    network.wait_until(|network| network.clients[1].turn.is_some());
    network.run_until_idle();

    let victim = network.get_client_id(1);
    network.drop_filter = Box::new(move |_, to, message| {
        to == Node::Host && decode_entry(message).is_some_and(|entry| entry.author == victim)
    });
    network.enable_autoplay();
    network.run_until_idle();
    let page = encode(&network.dealer.build_sync_messages(network.now)[0]);
    (0..3)
        .for_each(|cashier| network.send_message(Node::Host, Node::Cashier(cashier), page.clone()));
    network.advance_time(600_000);
    assert_eq!(network.cashiers[0].cashier.table().get_step(), Step::Bet);
    assert_eq!(network.count_timeouts(), 0);
}

#[test]
fn host_refusal_does_not_cancel_leave() {
    for refuses in [true, false] {
        let mut network = TestNetwork::with_seated_players(2);
        network.stop_at_bet(0);
        network.drop_filter = Box::new(|_, to, message| {
            to == Node::Host && decode_entry(message).is_some_and(is_leave)
        });
        network.clients[1].seat.submit_request(Request::Leave);
        network.run_until_idle();
        let entry = sign_request(&network, 1, Request::Leave).signature;
        let reason = "no".to_owned();
        let message = if refuses {
            ToClient::Refused { entry, late: false, reason }
        } else {
            ToClient::Disconnect { reason }
        };
        network.send_message(Node::Host, Node::Seat(1), encode(&message));
        network.run_until_idle();
        assert_eq!(network.clients[1].seat.iter_pending_requests().count(), 1);

        network.enable_autoplay();
        network.advance_time(SILENCE_TIMEOUT / 2);
        assert_eq!(network.submit_dispute(1, Reason::NoPayout, &[])[0].outcome, Outcome::Pending);
        network
            .wait_until(|network| network.cashiers.iter().all(|node| node.cashier.is_finished()));
    }
}

#[test]
fn superseded_leaves_accumulate_no_silence() {
    let mut network = TestNetwork::with_seated_players(2);
    network.clients[0].seat.submit_request(Request::OwnerCommand { command: OwnerCommand::Pause });
    network.advance_time(10_000);
    // The cashiers' copy of each `Leave` is delayed, and another request with its counter is logged
    // first.
    network.drop_filter =
        Box::new(|_, to, message| to == Node::Host && decode_entry(message).is_some_and(is_leave));
    let send_leave_to_cashiers = |network: &mut TestNetwork| {
        let mail = encode(&Mail::Entry(Box::new(sign_request(network, 1, Request::Leave))));
        (0..3).for_each(|cashier| {
            network.send_message(Node::Seat(1), Node::Cashier(cashier), mail.clone())
        });
    };
    for _ in 0..3 {
        send_leave_to_cashiers(&mut network);
        network.advance_time(SILENCE_TIMEOUT / 2);
        network.clients[1].seat.submit_request(Request::SitIn);
        network.advance_time(10_000);
    }
    send_leave_to_cashiers(&mut network);
    network.run_until_idle();
    network.submit_dispute(1, Reason::GameAborted, &[]);
    network.advance_time(1_000);
    assert!(!network.has_any_close_vote());
}

#[test]
fn rejects_oversized_lists_when_decoding() {
    let network = TestNetwork::new(Form::default(), 1, None);
    let dispute = |pages| {
        let dispute = DisputeRequest::new(
            &network.clients[0].identity,
            network.config.id(),
            Reason::Timeout,
            pages,
        );
        decode::<DisputeRequest>(&encode(&dispute)).map(drop)
    };
    let page = |seats| {
        let initial_state = TableState {
            seats: vec![None; seats].into(),
            ..TableState::clone(network.get_table().state())
        }
        .into();
        Mail::Page(Box::new(Page { initial_state, entries: Vec::new() }))
    };
    dispute(vec![page(cutcard_rules::MAX_SEATS); DisputeRequest::MAX_PAGES]).unwrap();
    for pages in [
        vec![Mail::CaughtUp; DisputeRequest::MAX_PAGES + 1],
        vec![page(cutcard_rules::MAX_SEATS + 1)],
    ] {
        assert!(dispute(pages).unwrap_err().to_string().contains("at most"));
    }
}
