//! A host cannot fold a player who answers, and a cashier cannot harm one.

use std::assert_matches;

use cutcard_protocol::funding::*;
use cutcard_protocol::messages::{ToClient, Update};
use cutcard_protocol::*;

use super::network::{Node, SILENCE_TIMEOUT, TestNetwork, decode_entry, expect_rejection};

/// The sum of the turn timeout, the time bank and the grace period.
const TOTAL_TURN_TIMEOUT: Millis = 120_000;

fn has_witnessed_timeout(network: &TestNetwork, cashier: usize) -> bool {
    let is_timeout = |entry: &Entry| {
        matches!(entry.body, Body::Attest { attestation: Attestation::Timeout { .. }, .. })
    };
    network.cashiers[cashier].signed.iter().any(is_timeout)
}

#[test]
fn cashiers_time_out_disconnected_player() {
    let mut network = TestNetwork::with_seated_players(3);
    let disconnected = network.stop_at_bet(0);
    network.stopped_nodes = vec![Node::Seat(disconnected), Node::Cashier(2)];
    network.enable_autoplay();
    network.advance_time(TOTAL_TURN_TIMEOUT - 1);
    assert!(!has_witnessed_timeout(&network, 0));
    assert_eq!(network.count_timeouts(), 0);
    network.wait_until(|network| network.get_table().state().hands == 1);
    assert_eq!(network.count_timeouts(), 1);
    network.audit_ledger();
}

#[test]
fn ignored_bet_cannot_be_timed_out() {
    let mut network = TestNetwork::with_seated_players(2);
    let victim = network.stop_at_bet(1);
    let id = network.get_client_id(victim);
    network.drop_filter = Box::new(move |_, to, message| {
        to == Node::Host && decode_entry(message).is_some_and(|entry| entry.author == id)
    });
    network.enable_autoplay();
    network.advance_time(10 * TOTAL_TURN_TIMEOUT);
    for cashier in 0..3 {
        assert!(!has_witnessed_timeout(&network, cashier));
    }
    assert_eq!(network.count_timeouts(), 0);

    // One colluding cashier is not enough, however often it signs.
    let mut table = network.get_table().clone();
    let seats = network.get_table().get_awaited_parties();
    assert_matches!(
        expect_rejection(&table, &network.sign_host_action(&table, HostAction::Timeout { seats })),
        ViolationKind::Entry(EntryViolation::TimeoutNotWitnessed { quorum: 2 })
    );
    let false_attestation =
        network.sign_attestation(2, Attestation::Timeout { step: table.step_hash(), seats });
    table.apply(&false_attestation).unwrap();
    assert_matches!(
        expect_rejection(&table, &false_attestation),
        ViolationKind::Attestation(AttestationViolation::DuplicateTimeoutSignature)
    );
    assert_matches!(
        expect_rejection(
            &table,
            &network.sign_attestation(1, Attestation::Timeout { step: table.log_hash(), seats })
        ),
        ViolationKind::Attestation(AttestationViolation::StaleTimeout)
    );
    assert_matches!(
        expect_rejection(&table, &network.sign_host_action(&table, HostAction::Timeout { seats })),
        ViolationKind::Entry(EntryViolation::TimeoutNotWitnessed { quorum: 2 })
    );

    // The player is paid the stack that they had at the start of the hand.
    network.submit_dispute(victim, Reason::Timeout, &[]);
    network.wait_until(|network| network.cashiers.iter().all(|node| node.cashier.is_finished()));
    let state = network.get_table().state();
    assert_eq!(
        network.cashiers[0].paid[&id],
        state.get_occupant(state.find_seat(id).unwrap()).unwrap().stack
    );
}

#[test]
fn player_finishes_hand_through_cashiers() {
    let mut network = TestNetwork::with_seated_players(2);
    let victim = Node::Seat(network.stop_at_bet(0));
    network.send_message(
        Node::Host,
        victim,
        encode(&ToClient::Disconnect { reason: "go away".into() }),
    );
    network.run_until_idle();
    network.drop_filter = Box::new(move |from, to, _| {
        [from, to].contains(&victim) && [from, to].contains(&Node::Host)
    });
    network.enable_autoplay();
    network.wait_until(|network| network.get_table().state().hands == 1);
    assert_eq!(network.count_timeouts(), 0);
    network.run_until_idle();
    assert!(
        network
            .clients
            .iter()
            .flat_map(|client| &client.outputs)
            .any(|output| matches!(output, Output::Dismissed(reason) if reason == "go away"))
    );
}

#[test]
fn lagging_cashiers_witness_no_timeout() {
    let mut network = TestNetwork::with_seated_players(2);
    let victim = network.stop_at_bet(0);
    // The host sends the logged bet only to the players, and their entries do not reach the
    // cashiers either.
    network.drop_filter = Box::new(|from, to, message| match (from, to) {
        (Node::Host, Node::Cashier(_)) => true,
        (Node::Seat(_), Node::Cashier(_)) => matches!(decode(message), Ok(Mail::Entry(_))),
        _ => false,
    });
    network.clients[victim].plays_automatically = true;
    network.run_until_idle();
    let signed_log_hash =
        encode(&Mail::SignedLogHash(network.dealer.get_published_page().0.signed_log_hash));
    (0..2).for_each(|cashier| {
        network.send_message(Node::Seat(victim), Node::Cashier(cashier), signed_log_hash.clone())
    });
    network.advance_time(2 * TOTAL_TURN_TIMEOUT);
    assert_eq!(
        [0, 1, 2].map(|cashier| has_witnessed_timeout(&network, cashier)),
        [false, false, true]
    );
}

#[test]
fn invalid_entry_does_not_stop_clock() {
    let mut network = TestNetwork::with_seated_players(2);
    let staller = network.stop_at_bet(0);
    let body = Body::Response {
        step_hash: network.get_table().step_hash(),
        response: StepResponse::Raise(1_000_000),
    };
    let entry = encode(&Mail::Entry(Box::new(Entry::sign(
        &network.clients[staller].identity,
        network.config.id(),
        body,
    ))));
    (0..3).for_each(|cashier| {
        network.send_message(Node::Seat(staller), Node::Cashier(cashier), entry.clone())
    });
    network.run_until_idle();
    network.stopped_nodes.push(Node::Seat(staller));
    network.advance_time(TOTAL_TURN_TIMEOUT + 1);
    assert_eq!(network.count_timeouts(), 1);
}

#[test]
fn ignored_leave_counts_as_host_silence() {
    let mut network = TestNetwork::with_seated_players(2);
    network.stop_at_bet(0);
    let is_leave =
        |entry: Entry| matches!(entry.body, Body::Request { request: Request::Leave, .. });
    network.drop_filter = Box::new(move |_, to, message| {
        to == Node::Host && decode_entry(message).is_some_and(is_leave)
    });
    network.clients[1].seat.submit_request(Request::Leave);
    network.enable_autoplay();
    network.advance_time(SILENCE_TIMEOUT / 2);
    assert_eq!(network.submit_dispute(1, Reason::NoPayout, &[])[0].outcome, Outcome::Pending);
    network.wait_until(|network| network.cashiers.iter().all(|node| node.cashier.is_finished()));
    assert_eq!(network.cashiers[0].paid.values().sum::<u64>(), 400);
}

#[test]
fn malicious_cashier_cannot_stop_seat() {
    let mut network = TestNetwork::with_seated_players(2);
    let victim = network.stop_at_bet(1);
    let (open_page, trailer) = network.dealer.get_published_page();
    let table = network.get_table().clone();
    let from = network.get_table().get_position();
    let body = Body::Response { step_hash: table.step_hash(), response: StepResponse::Call };
    let forged = Entry::sign(&network.cashiers[0].identity, table.id(), body);
    let update = |from, entries, signed_log_hash| {
        let countdown = Default::default();
        Mail::Update(Box::new(Update {
            from,
            initial_state: None,
            entries,
            signed_log_hash,
            trailer: Some(trailer),
            countdown,
        }))
    };
    let forged_log_hash = SignedLogHash {
        position: LogPosition { entries: from.entries + 1, ..from },
        ..open_page.signed_log_hash
    };
    let checkpoint =
        Checkpoint { closing: true, ..table.state().build_checkpoint(&network.config) };
    let attestation = network.sign_attestation(
        0,
        Attestation::Checkpoint { digest: checkpoint.compute_digest(), evm: None, hold: false },
    );
    for mail in [
        update(from, vec![forged.clone()], forged_log_hash),
        update(LogPosition { entries: 0, ..from }, vec![forged], open_page.signed_log_hash),
        Mail::Settled(Box::new(Certificate {
            checkpoint,
            attestations: vec![attestation.clone(), attestation],
        })),
    ] {
        network.send_message(Node::Cashier(0), Node::Seat(victim), encode(&mail));
        network.send_message(Node::Cashier(0), Node::Cashier(1), encode(&mail));
    }
    network.send_message(Node::Cashier(0), Node::Seat(victim), vec![255; 9]);
    network.run_until_idle();
    network.stopped_nodes.push(Node::Cashier(0));
    network.enable_autoplay();
    network.wait_until(|network| network.get_table().state().hands == 3);
    assert_eq!(network.count_timeouts(), 0);
}

#[test]
fn lagging_host_is_not_misbehavior() {
    let mut network = TestNetwork::with_seated_players(2);
    network.stop_at_bet(0);
    let old_sync_messages = network.dealer.build_sync_messages(network.now);
    network.drop_filter = Box::new(|from, to, _| (from, to) == (Node::Host, Node::Seat(0)));
    network.enable_autoplay();
    for hands in [0, 1] {
        let entries = network.get_table().get_position().entries;
        network.wait_until(|network| {
            network.get_table().state().hands == hands
                && network.get_table().get_position().entries > entries + 1
        });
        old_sync_messages.iter().for_each(|message| {
            network.clients[0].seat.handle_message(&encode(message), network.now)
        });
    }
    network.wait_until(|network| network.get_table().state().hands == 2);
    assert!(
        !network.clients[0].outputs.iter().any(|output| matches!(output, Output::Misbehavior(_)))
    );
}
