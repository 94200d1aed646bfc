//! A process that crashes and restarts resumes the same hand with the same cards.

use cutcard_protocol::{DealMode, Decision, Form, Notice, Request, Step, Verdict};
use cutcard_rules::Action;

use crate::sim::{CrashPoint, Simulation, Strategy, audit_ledger, build_form};

/// Plays the same hand once for each write of any process in it, and crashes that process at that
/// write.
fn crash_at_every_write(form: &Form, style: Strategy) {
    for write_index in 0.. {
        for crash in [CrashPoint::BeforeWriting, CrashPoint::AfterWriting] {
            let mut sim = Simulation::with_seated_players(1, form, 2, style);
            sim.label += &format!(", write {write_index}, {crash:?}");
            sim.context.crash_at = Some((sim.context.write_count + write_index, crash));
            let record = sim.play_hand();
            // The clients have yet to store the close.
            sim.advance_time(1);
            if sim.context.crash_count == 0 {
                return assert!(write_index > 30, "a hand has only {write_index} writes");
            }
            assert_eq!(record.page, 0);
            assert_eq!(record.redeals, 0);
            assert!(record.hand.outcome().unwrap().showdown, "a crash has cost somebody the hand");
            sim.check_invariants();
        }
    }
}

#[test]
fn sealed_hand_survives_crash_at_any_write() {
    crash_at_every_write(&build_form("NS", 2), Strategy::Shoves);
}

#[test]
fn referee_hand_survives_crash_at_any_write() {
    crash_at_every_write(
        &Form { deal: Some(DealMode::Referee), ..build_form("N5D", 2) },
        Strategy::Shoves,
    );
}

/// A restart that discarded the hand would let a player escape a bad deal by reloading.
#[test]
fn restart_preserves_cards_pot_and_turn() {
    let mut sim = Simulation::with_seated_players(1, &build_form("NT", 2), 2, Strategy::Manual);
    sim.play_decisions([Decision::Call, Decision::Call, Decision::Raise { to: 10 }]);
    let (client, before) = sim.wait_for_turn();
    assert_eq!(before.record.hand.board().len(), 3);
    assert_eq!(before.record.hand.pot(), 14);
    assert!(
        before.record.hand.get_hole_cards(before.player).iter().all(|hole| hole.card.is_some())
    );
    for (restarts_client, restarts_host) in [(true, false), (false, true), (true, true)] {
        if restarts_client {
            sim.kill_client(client, Some(3_000));
        }
        if restarts_host {
            sim.restart_host();
        }
        let (resumed_client, after) = sim.wait_for_turn();
        assert_eq!(resumed_client, client);
        assert_eq!(after.id, before.id);
        assert_eq!(&after.record.hand, &before.record.hand);
    }
    sim.set_style(Strategy::Calls);
    assert!(sim.play_hand().hand.outcome().unwrap().showdown);
    sim.check_and_audit();
}

#[test]
fn redeal_survives_restart_at_each_step() {
    let mut sim = Simulation::with_seated_players(1, &build_form("NT", 3), 3, Strategy::Calls);
    sim.run_until_step(Step::Bet);
    sim.kill_client(0, None);
    for step in [Step::Shuffle, Step::Blind, Step::Tags] {
        sim.run_until(|sim| {
            sim.get_table().get_step() == step && sim.list_awaited_clients().len() == 1
        });
        sim.kill_client(sim.list_awaited_clients()[0], Some(10));
        sim.restart_host();
    }
    let record = sim.play_hand();
    assert_eq!(
        record
            .hand
            .actions()
            .iter()
            .filter(|action| matches!(action, Action::Forfeit { .. }))
            .count(),
        1
    );
    assert_eq!(sim.check_and_audit().redeals, 1);
}

#[test]
fn request_resent_after_crash_applies_once() {
    for write_index in 0..4 {
        for crash in [CrashPoint::BeforeWriting, CrashPoint::AfterWriting] {
            let mut sim =
                Simulation::with_seated_players(1, &build_form("NT", 2), 1, Strategy::Calls);
            sim.context.crash_at = Some((sim.context.write_count + write_index, crash));
            sim.clients[0].submit_request(Request::TopUp { chips: 50 }, &mut sim.context);
            sim.advance_time(20_000);
            let never_signed = (write_index, crash) == (0, CrashPoint::BeforeWriting);
            assert_eq!(sim.context.crash_count, 1);
            assert_eq!(sim.get_stack(0), Some(if never_signed { 200 } else { 250 }));
        }
    }
}

#[test]
fn player_ledger_verifies_with_open_hand() {
    let mut sim = Simulation::with_seated_players(1, &build_form("NT", 2), 2, Strategy::Calls);
    sim.play_hand();
    sim.set_style(Strategy::Manual);
    let (client, _) = sim.wait_for_turn();
    let report = audit_ledger(&sim.clients[client].encode_ledger());
    assert_eq!(report.verdict, Verdict::Valid);
    assert_eq!(report.hands, 1);
    assert_eq!(
        report.unchecked,
        ["hand 2 is unfinished: it is in order so far, and has no result"]
    );
}

#[test]
fn client_without_store_stops_signing() {
    let mut sim = Simulation::with_seated_players(1, &build_form("NT", 3), 3, Strategy::Calls);
    sim.run_until_step(Step::Bet);
    sim.clients[0].records.clear();
    sim.kill_client(0, Some(0));
    let response_count = sim.clients[0].responses.len();
    sim.play_hand();
    assert_eq!(sim.clients[0].responses.len(), response_count);
    assert!(sim.clients[0].notices.iter().any(|notice| matches!(notice, Notice::NoSecret)));
}
