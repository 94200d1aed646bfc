//! Silent hosts, forged results and forks.

use std::assert_matches;
use std::collections::BTreeMap;

use cutcard_protocol::funding::*;
use cutcard_protocol::messages::ToClient;
use cutcard_protocol::*;

use super::network::{CLOSING_WINDOW, Node, SILENCE_TIMEOUT, TestNetwork, is_close_vote};

fn get_stacks(state: &TableState) -> BTreeMap<Id, u64> {
    state.iter_occupants().map(|(_, occupant)| (occupant.id, occupant.stack)).collect()
}

fn run_until_finished(network: &mut TestNetwork) {
    let live: Vec<_> =
        (0..3).filter(|&index| !network.stopped_nodes.contains(&Node::Cashier(index))).collect();
    network.wait_until(|network| {
        live.iter().all(|&index| network.cashiers[index].cashier.is_finished())
    });
    network.run_until_idle();
    network.audit_ledger();
}

/// Reconnects the host to `cashier` only, and delivers `message`.
fn deliver_host_message(network: &mut TestNetwork, cashier: usize, message: &[u8]) {
    for message in [message, &encode(&ToClient::CaughtUp)] {
        network.cashiers[cashier].cashier.handle_host_message(message, network.now);
    }
}

/// Creates a table whose host has sent the close of its second hand only to the players, and has
/// then stopped.
fn create_table_with_withheld_close() -> TestNetwork {
    let mut network = TestNetwork::with_seated_players(2);
    network.stop_at_bet(1);
    let closes_page = |message: &[u8]| match decode(message) {
        Ok(ToClient::Update(update)) => update.entries.iter().any(Entry::closes_page),
        _ => false,
    };
    network.drop_filter = Box::new(move |from, to, message| {
        from == Node::Host && matches!(to, Node::Cashier(_)) && closes_page(message)
    });
    network.enable_autoplay();
    network.wait_until(|network| network.get_table().state().hands == 2);
    network.kill_host();
    network.run_until_idle();
    network.drop_filter = Box::new(|_, _, _| false);
    assert_ne!(
        get_stacks(&network.open_page.initial_state),
        get_stacks(&network.pages.last().unwrap().initial_state)
    );
    network
}

#[test]
fn silence_settles_at_last_finished_hand() {
    let mut network = TestNetwork::with_seated_players(3);
    network.stop_at_bet(2);
    network.kill_host();
    network.stopped_nodes.push(Node::Cashier(2));
    network.advance_time(2 * SILENCE_TIMEOUT);
    assert!(!network.cashiers[0].cashier.is_settled(), "nobody has asked");

    let older = network.pages[..2].to_vec();
    assert!(
        network
            .submit_dispute(0, Reason::GameAborted, &older)
            .iter()
            .all(|result| result.outcome == Outcome::Pending)
    );
    network.advance_time(CLOSING_WINDOW / 2);
    network.restart_cashier(1);
    run_until_finished(&mut network);
    network.restart_cashier(2);
    run_until_finished(&mut network);

    let last = get_stacks(network.get_table().state());
    assert_ne!(last, get_stacks(&network.pages[2].initial_state));
    assert!(network.cashiers.iter().all(|node| node.paid == last));
    for result in network.list_dispute_results(0) {
        assert_eq!(result.outcome, Outcome::Refunded);
        assert_eq!(result.chips, last[&network.get_client_id(0)]);
    }
    assert!(network.clients.iter().all(|client| client.seat.get_closing_certificate().is_some()));
}

#[test]
fn longest_ledger_wins_from_one_cashier() {
    let mut network = create_table_with_withheld_close();
    network.submit_dispute(0, Reason::GameAborted, &[]);
    network.advance_time(SILENCE_TIMEOUT + CLOSING_WINDOW - 1_000);
    let page = Mail::Page(Box::new(network.pages.last().unwrap().clone()));
    let dispute = DisputeRequest::new(
        &network.clients[1].identity,
        network.config.id(),
        Reason::GameAborted,
        vec![page],
    );
    network.cashiers[2].cashier.handle_dispute(dispute, network.now).unwrap();
    run_until_finished(&mut network);
    assert!(
        network
            .cashiers
            .iter()
            .all(|node| node.paid == get_stacks(&network.open_page.initial_state))
    );
}

#[test]
fn lagging_cashier_does_not_close_on_old_page() {
    let mut network = TestNetwork::with_seated_players(2);
    network.stop_at_bet(0);
    network.drop_filter = Box::new(|_, to, message| {
        let is_attestation = matches!(decode(message), Ok(Mail::Entry(_) | Mail::Settled(_)));
        to == Node::Cashier(0) && !is_attestation
    });
    network.enable_autoplay();
    network.stop_at_bet(5);
    network.kill_host();
    network.stopped_nodes.push(Node::Cashier(1));

    // Cashier 2 sends cashier 0 no pages, and would close with it on an old one.
    let pages = network.pages.clone();
    let gap = network.pages.len() - DisputeRequest::MAX_PAGES;
    network.submit_dispute(0, Reason::GameAborted, &pages[gap..]);
    network.advance_time(SILENCE_TIMEOUT + 10 * CLOSING_WINDOW);
    assert_eq!(
        network.list_dispute_results(0)[0].reason,
        "this cashier needs a ledger from page 1 on"
    );
    pages[1..]
        .chunks(DisputeRequest::MAX_PAGES)
        .for_each(|batch| drop(network.submit_dispute(0, Reason::GameAborted, batch)));
    run_until_finished(&mut network);
    assert_eq!(network.cashiers[0].paid, get_stacks(network.get_table().state()));
}

#[test]
fn ignores_ledger_after_closing_window() {
    let mut network = create_table_with_withheld_close();
    network.submit_dispute(0, Reason::GameAborted, &[]);
    network.advance_time(SILENCE_TIMEOUT + CLOSING_WINDOW + 1_000);
    let last = network.pages.last().unwrap().clone();
    network.submit_dispute(1, Reason::GameAborted, std::slice::from_ref(&last));
    run_until_finished(&mut network);
    assert!(network.cashiers.iter().all(|node| node.paid == get_stacks(&last.initial_state)));
}

#[test]
fn rejects_forged_result_from_any_source() {
    let mut network = create_table_with_withheld_close();
    let page_index = network.pages.len() - 1;
    let (page, message) = network.forge_page_close(page_index, |_, stacks| *stacks = vec![400, 0]);
    network.cashiers[0].cashier.handle_host_message(&message, network.now);
    network.run_until_idle();
    let has_rejected_stacks = network.cashiers[0].reconnect_reasons.iter().any(|reason| {
        let ReconnectReason::InvalidUpdate(violation) = reason else { return false };
        matches!(&*violation.kind, ViolationKind::Entry(EntryViolation::WrongStacks { actual, .. })
            if *actual == [400, 0])
    });
    assert!(has_rejected_stacks, "{:?}", network.cashiers[0].reconnect_reasons);

    let build_dispute = |page| {
        DisputeRequest::new(
            &network.clients[0].identity,
            network.config.id(),
            Reason::NoPayout,
            vec![page],
        )
    };
    let mut unsigned = network.pages[page_index].clone();
    unsigned.entries.last_mut().unwrap().signature.0[0] ^= 1;
    let forged = build_dispute(Mail::Page(Box::new(page)));
    let unsigned = build_dispute(Mail::Page(Box::new(unsigned)));
    let misattributed =
        DisputeRequest { player: network.get_client_id(1), pages: Vec::new(), ..forged.clone() };
    for (dispute, check) in
        [(forged, Check::Result), (unsigned, Check::Signature), (misattributed, Check::Signature)]
    {
        assert_eq!(
            network.cashiers[0].cashier.handle_dispute(dispute, network.now).unwrap_err().check,
            check
        );
    }
    assert_eq!(network.cashiers[0].cashier.table().get_position().page, page_index as u64);
}

#[test]
fn fork_settles_at_last_quorum() {
    let mut network = create_table_with_withheld_close();
    let page_index = network.pages.len() - 1;
    let branches =
        [0, 1].map(|branch| network.forge_page_close(page_index, |time, _| *time += branch).1);
    // Two cashiers each sign a different branch, and after a restart receive the other's.
    network.stopped_nodes.push(Node::Cashier(2));
    network.drop_filter = Box::new(|_, _, _| true);
    for round in 0..2 {
        (0..2).for_each(|index| {
            deliver_host_message(&mut network, index, &branches[(index + round) % 2])
        });
        network.run_until_idle();
        for node in &network.cashiers[..2] {
            assert_eq!(node.cashier.table().get_position().page, page_index as u64 + 1);
        }
        (0..2).for_each(|index| network.restart_cashier(index));
        network.run_until_idle();
    }
    assert_matches!(network.cashiers[0].warnings[0], CashierWarning::Fork);
    network.drop_filter = Box::new(|_, _, _| false);
    (0..2).for_each(|index| network.restart_cashier(index));
    run_until_finished(&mut network);
    network.restart_cashier(2);
    run_until_finished(&mut network);
    assert!(
        network
            .cashiers
            .iter()
            .all(|node| node.paid == get_stacks(&network.pages[page_index].initial_state))
    );
    assert!(network.list_dispute_results(0)[0].reason.contains("forked"));
}

#[test]
fn fork_settles_on_side_with_quorum() {
    let mut network = create_table_with_withheld_close();
    let branches = [1, 0, 0].map(|branch| {
        network.forge_page_close(network.pages.len() - 1, |time, _| *time += branch).1
    });
    network.drop_filter = Box::new(|_, _, _| true);
    (0..3).for_each(|index| deliver_host_message(&mut network, index, &branches[index]));
    network.run_until_idle();
    network.drop_filter = Box::new(|_, _, _| false);
    (0..3).for_each(|index| network.restart_cashier(index));
    run_until_finished(&mut network);
    assert!(
        network
            .cashiers
            .iter()
            .all(|node| node.paid == get_stacks(&network.open_page.initial_state))
    );
}

#[test]
fn player_proves_fork_to_cashiers() {
    let mut network = TestNetwork::with_seated_players(2);
    let victim = network.stop_at_bet(1);
    let table = network.get_table().clone();
    let mut update = network.dealer.build_sync_messages(network.now)[0].clone();
    let ToClient::Update(branch) = &mut update else { panic!("a sync starts with the open page") };
    let request =
        Body::Request { page: table.get_position().page, counter: 0, request: Request::SitOut };
    let entry = Entry::sign(&network.clients[1 - victim].identity, table.id(), request);
    let mut other = table.clone();
    other.apply(&entry).unwrap();
    branch.entries.push(entry);
    branch.signed_log_hash =
        SignedLogHash::new(&network.host, table.id(), other.get_position(), other.log_hash());
    network.send_message(Node::Host, Node::Seat(victim), encode(&update));
    network.run_until_idle();

    network.enable_autoplay();
    run_until_finished(&mut network);
    assert_eq!(network.count_timeouts(), 0);
    assert_eq!(network.cashiers[0].paid, get_stacks(table.state()));
}

#[test]
fn responsive_host_prevents_closing() {
    let mut network = TestNetwork::with_seated_players(2);
    network.stop_at_bet(1);
    for reason in [Reason::NoPayout, Reason::GameAborted, Reason::Timeout] {
        assert!(
            network
                .submit_dispute(0, reason, &[])
                .iter()
                .all(|result| result.outcome == Outcome::Rejected),
            "{reason:?}"
        );
    }
    network.clients[0].seat.submit_request(Request::OwnerCommand { command: OwnerCommand::Pause });
    network.enable_autoplay();
    network.advance_time(10_000);

    // One cashier loses the host, and votes. That is no quorum, and the vote expires as the table
    // advances.
    network.drop_filter = Box::new(|from, to, _| (from, to) == (Node::Host, Node::Cashier(0)));
    network.cashiers[0].cashier.handle_host_disconnect(network.now);
    network.submit_dispute(0, Reason::GameAborted, &[]);
    network.advance_time(3 * SILENCE_TIMEOUT);
    let old_vote =
        network.cashiers[0].signed.iter().find(|entry| is_close_vote(entry)).unwrap().clone();
    network.stopped_nodes.push(Node::Cashier(0));
    network.clients[0].seat.submit_request(Request::OwnerCommand { command: OwnerCommand::Resume });
    network.stop_at_bet(4);
    for vote in [old_vote, network.sign_attestation(2, Attestation::Silence)] {
        network.send_message(
            Node::Cashier(2),
            Node::Cashier(1),
            encode(&Mail::Entry(Box::new(vote))),
        );
    }
    network.enable_autoplay();
    network.wait_until(|network| network.get_table().state().hands == 6);
}

#[test]
fn open_page_joiner_closes_without_loss() {
    let mut network = TestNetwork::with_seated_players(2);
    network.run_until_idle();
    network.kill_host();
    assert_eq!(network.submit_dispute(1, Reason::GameAborted, &[])[0].outcome, Outcome::Pending);
    run_until_finished(&mut network);
    assert_eq!(network.list_dispute_results(1)[0].outcome, Outcome::Refunded);
    assert_eq!(network.cashiers[0].paid.len(), 0);
}

#[test]
fn aborted_sit_and_go_pays_by_stacks() {
    let mut network = TestNetwork::new(
        Form { seats: Some(2), sit_and_go: Some(1000), stack: Some(20), ..Form::default() },
        2,
        None,
    );
    (0..2).for_each(|client| network.seat_client(client));
    network.stop_at_bet(1);
    network.kill_host();
    network.submit_dispute(0, Reason::GameAborted, &[]);
    run_until_finished(&mut network);
    let shares: BTreeMap<_, _> = get_stacks(network.get_table().state())
        .into_iter()
        .map(|(id, stack)| (id, stack * 50))
        .collect();
    assert_eq!(network.cashiers[0].paid, shares);
}
