//! A sit-and-go's absences and timed levels, measured by its cashiers.

use std::assert_matches;
use std::collections::BTreeMap;

use cutcard_protocol::funding::*;
use cutcard_protocol::*;

use super::network::{Node, SILENCE_TIMEOUT, TestNetwork, decode_entry, is_close_vote};

const ABSENCE_TIMEOUT: Millis = 900_000;
const LEVEL_DURATION: Millis = 600_000;

fn create_sit_and_go(level_time: Option<u32>, quorum: u8) -> TestNetwork {
    // A turn outlasts the levels, so a test can let time pass while a bet is due.
    let form = Form {
        seats: Some(2),
        sit_and_go: Some(1000),
        level_time,
        clock: Some(3000),
        ..Form::default()
    };
    let mut network = TestNetwork::with_quorum(form, 2, None, quorum);
    (0..2).for_each(|client| network.seat_client(client));
    network
}

fn is_idle(network: &TestNetwork) -> bool {
    network.get_table().state().iter_occupants().any(|(_, occupant)| occupant.idle_since.is_some())
}

/// Runs until the host has closed the page that starts player 1's absence. No cashier has received
/// that page.
fn start_absence(network: &mut TestNetwork) {
    network.stop_at_bet(1);
    network.clients[1].seat.submit_request(Request::SitOut);
    network.enable_autoplay();
    network.wait_until(is_idle);
}

fn create_absence(quorum: u8) -> TestNetwork {
    let mut network = create_sit_and_go(None, quorum);
    start_absence(&mut network);
    network.run_until_idle();
    network
}

/// A table with timed levels at which a bet is due in the second hand.
fn create_timed_levels(quorum: u8) -> TestNetwork {
    let mut network = create_sit_and_go(Some((LEVEL_DURATION / 1000) as u32), quorum);
    network.stop_at_bet(1);
    network
}

/// Returns the payouts of closing on the initial state of the host's open page.
fn get_balances(network: &TestNetwork) -> BTreeMap<Id, u64> {
    network
        .open_page
        .initial_state
        .build_checkpoint(&network.config)
        .accounts
        .iter()
        .map(|account| (account.id, account.balance))
        .collect()
}

#[track_caller]
fn assert_payouts(network: &mut TestNetwork, expected: &BTreeMap<Id, u64>) {
    network.wait_until(|network| network.cashiers.iter().all(|node| node.cashier.is_finished()));
    for node in &network.cashiers {
        assert_eq!(&node.paid, expected);
    }
    network.audit_ledger();
}

/// Asserts that no cashier rejects a page, and that player 0 is paid the whole prize pool.
#[track_caller]
fn assert_elimination_accepted(network: &mut TestNetwork) {
    let expected =
        BTreeMap::from([(network.get_client_id(0), 2000), (network.get_client_id(1), 0)]);
    assert_payouts(network, &expected);
    assert_no_rejection(network);
}

#[track_caller]
fn assert_no_rejection(network: &TestNetwork) {
    for node in &network.cashiers {
        assert!(!node.signed.iter().any(is_close_vote), "{:?}", node.warnings);
    }
}

/// Plays two more hands, and asserts that the second level has begun and that no cashier objects.
#[track_caller]
fn assert_level_accepted(network: &mut TestNetwork) {
    let hand_count = network.get_table().state().hands + 2;
    network.enable_autoplay();
    network.stop_at_bet(hand_count);
    assert_eq!(
        network.get_table().state().get_level(network.config.settings.tournament.as_ref().unwrap()),
        1
    );
    assert_no_rejection(network);
}

fn drop_sit_in_requests(network: &mut TestNetwork) {
    let is_sit_in =
        |entry: Entry| matches!(entry.body, Body::Request { request: Request::SitIn, .. });
    network.drop_filter = Box::new(move |_, to, message| {
        to == Node::Host && decode_entry(message).is_some_and(is_sit_in)
    });
}

#[test]
fn early_elimination_closes_on_previous_checkpoint() {
    let mut network = create_absence(2);
    let expected = get_balances(&network);
    network.advance_time(ABSENCE_TIMEOUT - 20_000);
    network.fast_forward_host(ABSENCE_TIMEOUT);
    assert!(network.get_table().is_over());
    assert_payouts(&mut network, &expected);
    assert_matches!(
        network.cashiers[0].cashier.time_violation(),
        Some(TimeViolation::EarlyElimination { measured: 880_000, required: ABSENCE_TIMEOUT, .. })
    );
    assert_eq!(network.list_dispute_results(1)[0].outcome, Outcome::Refunded);
}

#[test]
fn rejection_survives_restart_after_interval() {
    let mut network = create_absence(2);
    let expected = get_balances(&network);
    network.fast_forward_host(ABSENCE_TIMEOUT);
    network.run_until_idle();
    network.stopped_nodes.extend((0..3).map(Node::Cashier));
    network.advance_time(2 * ABSENCE_TIMEOUT);
    (0..3).for_each(|index| network.restart_cashier(index));
    assert_payouts(&mut network, &expected);
}

#[test]
fn early_elimination_is_rejected_after_restart() {
    for clock_offset in [0, -500_000] {
        let mut network = create_absence(2);
        let expected = get_balances(&network);
        network.stopped_nodes.extend((0..3).map(Node::Cashier));
        network.fast_forward_host(ABSENCE_TIMEOUT);
        network.run_until_idle();
        for index in 0..3 {
            network.cashiers[index].clock_offset = clock_offset;
            network.restart_cashier(index);
        }
        assert_payouts(&mut network, &expected);
    }
}

#[test]
fn early_elimination_is_rejected_from_peer() {
    let mut network = create_absence(2);
    let expected = get_balances(&network);
    network.drop_filter = Box::new(|from, to, _| from == Node::Host && to != Node::Cashier(2));
    network.fast_forward_host(ABSENCE_TIMEOUT);
    assert_payouts(&mut network, &expected);
    assert_matches!(
        network.cashiers[0].cashier.time_violation(),
        Some(TimeViolation::EarlyElimination { .. })
    );
}

#[test]
fn closing_window_ignores_elimination_from_player_copy() {
    // With the longer delay the absence has elapsed, but only because the host withheld the page.
    for delay in [SILENCE_TIMEOUT, 2 * ABSENCE_TIMEOUT] {
        let mut network = create_absence(2);
        let expected = get_balances(&network);
        network.fast_forward_host(ABSENCE_TIMEOUT);
        network.kill_host();
        network.advance_time(delay);
        network.submit_dispute(1, Reason::GameAborted, &[]);
        network.advance_time(1_000);
        let page = network.pages.last().unwrap().clone();
        network.submit_dispute(0, Reason::NoPayout, &[page]);
        assert_payouts(&mut network, &expected);
    }
}

#[test]
fn early_level_at_close_is_rejected() {
    let mut network = create_timed_levels(2);
    let expected = get_balances(&network);
    network.fast_forward_host(LEVEL_DURATION + 5_000);
    network.enable_autoplay();
    assert_payouts(&mut network, &expected);
    assert_matches!(
        network.cashiers[0].cashier.time_violation(),
        Some(TimeViolation::EarlyLevel { required: LEVEL_DURATION, .. })
    );
}

#[test]
fn early_level_in_open_page_is_rejected() {
    let mut network = create_timed_levels(2);
    network.clients[0].seat.submit_request(Request::OwnerCommand { command: OwnerCommand::Pause });
    network.enable_autoplay();
    network.advance_time(10_000);
    let expected = get_balances(&network);
    network.fast_forward_host(LEVEL_DURATION);
    network.clients.iter_mut().for_each(|client| client.plays_automatically = false);
    network.clients[0].seat.submit_request(Request::OwnerCommand { command: OwnerCommand::Resume });
    network.wait_until(|network| network.cashiers[0].cashier.time_violation().is_some());
    assert_eq!(
        network.cashiers[0].cashier.time_violation().unwrap().page(),
        network.get_table().get_position().page
    );
    // Finishing the hand at the raised blinds changes nothing.
    network.enable_autoplay();
    assert_payouts(&mut network, &expected);
}

#[test]
fn cashiers_that_disagree_close_on_previous_checkpoint() {
    let mut network = create_timed_levels(3);
    let expected = get_balances(&network);
    network.cashiers[0].clock_offset = LEVEL_DURATION as i64;
    network.restart_cashier(0);
    network.run_until_idle();
    network.fast_forward_host(LEVEL_DURATION + 5_000);
    network.enable_autoplay();
    assert_payouts(&mut network, &expected);
    assert_eq!(network.cashiers[0].cashier.time_violation(), None);
}

#[test]
fn outvoted_cashier_follows_quorum() {
    let mut network = create_timed_levels(2);
    // Cashier 0's clock stands still for the whole level.
    network.stopped_nodes.push(Node::Cashier(0));
    network.advance_time(LEVEL_DURATION + 5_000);
    network.cashiers[0].clock_offset = -(LEVEL_DURATION as i64);
    network.restart_cashier(0);
    network.enable_autoplay();
    network.wait_until(|network| network.cashiers[0].cashier.time_violation().is_some());
    network.stop_at_bet(3);
    network.stopped_nodes.push(Node::Cashier(1));
    network.enable_autoplay();
    network.stop_at_bet(5);
    assert_eq!(network.cashiers[0].cashier.time_violation(), None);
}

#[test]
fn sit_in_is_relayed() {
    let mut network = create_absence(2);
    network.drop_filter = Box::new(|from, to, _| (from, to) == (Node::Seat(1), Node::Host));
    network.clients[1].seat.submit_request(Request::SitIn);
    network.run_until_idle();
    assert_eq!(network.get_table().state().get_ready_seats().len(), 2);
}

#[test]
fn absence_excludes_time_with_ignored_sit_in() {
    let mut network = create_absence(2);
    let expected = get_balances(&network);
    drop_sit_in_requests(&mut network);
    network.clients[1].seat.submit_request(Request::SitIn);
    network.advance_time(ABSENCE_TIMEOUT - 5_000);
    (0..3).for_each(|index| network.restart_cashier(index));
    assert_payouts(&mut network, &expected);
    assert_matches!(
        network.cashiers[0].cashier.time_violation(),
        Some(TimeViolation::EarlyElimination { .. })
    );
}

#[test]
fn honest_elimination_is_accepted_despite_late_sit_in() {
    let mut network = create_absence(2);
    drop_sit_in_requests(&mut network);
    network.advance_time(ABSENCE_TIMEOUT - 1_000);
    network.clients[1].seat.submit_request(Request::SitIn);
    assert_elimination_accepted(&mut network);
}

#[test]
fn honest_elimination_is_accepted_after_downtime() {
    // Either the quorum is lost from the start of the absence, or it goes on without one cashier.
    for stopped_count in [1, 3] {
        for downtime in [ABSENCE_TIMEOUT / 2, 2 * ABSENCE_TIMEOUT] {
            let mut network = create_sit_and_go(None, 2);
            start_absence(&mut network);
            network.stopped_nodes.extend((0..stopped_count).map(Node::Cashier));
            network.advance_time(downtime);
            (0..stopped_count).for_each(|index| network.restart_cashier(index));
            assert_elimination_accepted(&mut network);
        }
    }
}

#[test]
fn honest_elimination_is_accepted_after_downtime_within_interval() {
    let mut network = create_absence(2);
    network.stopped_nodes.extend((0..3).map(Node::Cashier));
    network.advance_time(ABSENCE_TIMEOUT / 2);
    (0..3).for_each(|index| network.restart_cashier(index));
    assert_elimination_accepted(&mut network);
}

#[test]
fn honest_elimination_is_accepted_after_wall_clock_change() {
    let mut network = create_absence(3);
    network.advance_time(ABSENCE_TIMEOUT / 2);
    for (index, clock_offset) in [-1_000_000, -60_000, 400 * 86_400_000].into_iter().enumerate() {
        network.cashiers[index].clock_offset = clock_offset;
        network.restart_cashier(index);
    }
    assert_elimination_accepted(&mut network);
}

#[test]
fn honest_level_is_accepted_by_cashier_that_catches_up() {
    let mut network = create_sit_and_go(Some((LEVEL_DURATION / 1000) as u32), 2);
    network.stopped_nodes.push(Node::Cashier(2));
    network.stop_at_bet(1);
    network.advance_time(LEVEL_DURATION + 5_000);
    assert_level_accepted(&mut network);
    network.restart_cashier(2);
    network.stopped_nodes.push(Node::Cashier(0));
    assert_level_accepted(&mut network);
}

#[test]
fn honest_level_is_accepted_by_cashiers_that_missed_first_deal() {
    let mut network = create_sit_and_go(Some((LEVEL_DURATION / 1000) as u32), 2);
    network.clients.iter_mut().for_each(|client| client.plays_automatically = false);
    network.wait_until(|network| network.get_table().get_step() == Step::Keys);
    network.stopped_nodes.extend((0..3).map(Node::Cashier));
    network.advance_time(LEVEL_DURATION + 5_000);
    (0..3).for_each(|index| network.restart_cashier(index));
    network.enable_autoplay();
    network.stop_at_bet(1);
    network.advance_time(LEVEL_DURATION + 5_000);
    assert_level_accepted(&mut network);
}

#[test]
fn snapshot_without_timing_resumes_absence() {
    let mut network = create_absence(2);
    network.advance_time(ABSENCE_TIMEOUT / 2);
    // The timing state: `saved_at`, two `Some(u64)`, one absence, no levels, no ignored request, no
    // violation.
    let timing_length = 8 + 2 * 9 + (4 + 32 + 8 + 9) + 1 + 4 + 1;
    for index in 0..3 {
        let snapshot = network.cashiers[index].snapshot.as_mut().unwrap();
        snapshot.truncate(snapshot.len() - timing_length);
        network.restart_cashier(index);
    }
    assert_elimination_accepted(&mut network);
}

#[test]
fn default_quorum_exceeds_two_thirds() {
    assert_eq!(
        [1, 2, 3, 4, 5, 6, 7, 16].map(Cashiers::compute_default_quorum),
        [1, 2, 3, 3, 4, 5, 5, 11]
    );
}
