//! The table rejects a malicious seat's entries, and an honest seat's entries leak no card.

use std::assert_matches;
use std::collections::BTreeSet;

use cutcard_deck::{ProofError, SharesPost};
use cutcard_protocol::messages::ToClient;
use cutcard_protocol::{
    Body, Check, Decision, Entry, EntryViolation, Form, HandViolation, HostAction, Parties, Step,
    StepResponse, ViolationKind,
};
use cutcard_rules::{RuleError, Status};

use crate::sim::{Simulation, Strategy, build_form, corrupt_entry, create_identity};

/// Submits `entry` to the dealer, and returns the kind of violation that rejects it.
#[track_caller]
fn expect_rejection(sim: &mut Simulation, entry: Entry) -> ViolationKind {
    let log_hash = sim.get_table().log_hash();
    let violation = sim.get_table().clone().apply(&entry).unwrap_err();
    let reply = sim.host.dealer.submit_entry(entry, sim.context.now).unwrap_err();
    let expected = violation.format_message();
    assert_matches!(*reply, ToClient::Refused { ref reason, .. } if *reason == expected);
    assert_eq!(sim.get_table().log_hash(), log_hash);
    *violation.kind
}

fn sign_response(sim: &Simulation, index: usize, response: StepResponse) -> Entry {
    Entry::sign(
        &create_identity(index),
        sim.config.id(),
        Body::Response { step_hash: sim.get_table().step_hash(), response },
    )
}

/// Counts the shares in `entry`.
fn count_shares(entry: &Entry) -> usize {
    match &entry.body {
        Body::Response {
            response:
                StepResponse::Shares(shares)
                | StepResponse::Fold(shares)
                | StepResponse::Show { shares, .. },
            ..
        } => shares.len(),
        _ => 0,
    }
}

#[test]
fn invalid_proof_times_out_seat_at_any_step() {
    use Step::*;
    for step in [Shuffle, Deal, Blind, Tags, Release, Tabling] {
        let mut sim = Simulation::with_seated_players(1, &build_form("NS", 4), 4, Strategy::Shoves);
        sim.label += &format!(", {step:?}");
        if matches!(step, Blind | Tags) {
            sim.run_until_step(Bet);
            sim.kill_client(sim.list_awaited_clients()[0], None);
        }
        sim.run_until_step(step);
        let index = sim.list_awaited_clients()[0];
        let table = sim.config.id();
        sim.clients[index].entry_mutator = Some(Box::new(move |entry, _| {
            corrupt_entry(&entry, &create_identity(index), table, 32).unwrap()
        }));
        let record = sim.play_hand();
        assert_eq!(
            record.hand.get_status(record.find_player_index(sim.get_client_id(index)).unwrap()),
            Status::Forfeited
        );
        sim.check_invariants();
    }
}

#[test]
fn rejects_illegal_and_untimely_responses() {
    let mut sim = Simulation::with_seated_players(1, &build_form("NT", 3), 3, Strategy::Manual);
    sim.wait_for_turn();
    let out_of_turn = ViolationKind::from(EntryViolation::OutOfTurn {
        step: Step::Bet,
        awaited: vec!["Ann (seat 1)".into()],
    });
    let unexpected = ViolationKind::from(HandViolation::UnexpectedResponse { step: Step::Bet });
    for (index, response, expected) in [
        (1, StepResponse::Call, &out_of_turn),
        (9, StepResponse::Call, &out_of_turn),
        (0, StepResponse::Raise(3), &RuleError::BelowMinimum { to: 3, min: 4 }.into()),
        (
            0,
            StepResponse::Raise(u64::MAX),
            &RuleError::AboveStack { to: u64::MAX, all_in: 200 }.into(),
        ),
        (
            0,
            StepResponse::Fold(SharesPost::default()),
            &ProofError::Count { expected: 5, found: 0 }.into(),
        ),
        (0, StepResponse::Muck, &unexpected),
        (0, StepResponse::Pass, &unexpected),
        (0, StepResponse::Discard(255), &unexpected),
        (0, StepResponse::Show { slots: 3, shares: SharesPost::default() }, &unexpected),
    ] {
        let entry = sign_response(&sim, index, response);
        assert_eq!(expect_rejection(&mut sim, entry), *expected);
    }
    let body = Body::HostAction {
        log_hash: sim.get_table().log_hash(),
        action: HostAction::Timeout { seats: Parties::from_party(0) },
    };
    let entry = Entry::sign(&create_identity(1), sim.config.id(), body);
    assert_eq!(expect_rejection(&mut sim, entry), EntryViolation::HostActionFromNonHost.into());
    let entry =
        Entry { author: sim.get_client_id(0), ..sign_response(&sim, 1, StepResponse::Call) };
    assert_matches!(
        expect_rejection(&mut sim, entry),
        ViolationKind::Entry(EntryViolation::InvalidSignature { .. })
    );
}

#[test]
fn rejects_copied_key() {
    let mut sim = Simulation::with_seated_players(1, &build_form("NT", 2), 2, Strategy::Folds);
    sim.play_hand();
    sim.run_until(|sim| sim.list_awaited_clients() == [1]);
    let keys = sim.get_page(0).entries.iter().chain(sim.clients[0].responses.values()).filter_map(
        |entry| match &entry.body {
            Body::Response { response: key @ StepResponse::Key(_), .. } => {
                Some(sign_response(&sim, 1, key.clone()))
            }
            _ => None,
        },
    );
    let checks: Vec<_> =
        keys.map(|entry| sim.get_table().clone().apply(&entry).unwrap_err().check).collect();
    assert_eq!(checks, [Check::Proof; 4]);
}

#[test]
fn rejects_cross_hand_and_cross_table_replay() {
    let mut sim = Simulation::with_seated_players(1, &build_form("NT", 2), 2, Strategy::Folds);
    sim.play_hand();
    sim.run_until_step(Step::Deal);
    let old = sim
        .get_page(0)
        .entries
        .iter()
        .find(|entry| count_shares(entry) == 2 && entry.author == sim.get_client_id(0))
        .unwrap();
    let Body::Response { response, .. } = old.body.clone() else { panic!() };
    let moved = sign_response(&sim, 0, response);
    let other_table = Entry::sign(&create_identity(0), Default::default(), moved.body.clone());
    let checks = [old, &moved, &other_table]
        .map(|entry| sim.get_table().clone().apply(entry).unwrap_err().check);
    assert_eq!(checks, [Check::LogPosition, Check::Proof, Check::Signature]);
}

/// The table accepts one share per party and card, so the share count shows whether a seat has
/// shared its own cards. Nobody can decrypt them unless it has.
#[test]
fn fold_or_muck_never_shares_own_cards() {
    let mut sim = Simulation::with_seated_players(1, &build_form("NT", 3), 3, Strategy::Manual);
    sim.play_decisions([Decision::Fold].into_iter().chain(vec![Decision::Call; 8]));
    sim.play_decisions([Decision::Show { slots: None }, Decision::Muck]);
    let record = sim.play_hand();
    let count_posted = |index| {
        sim.get_page(0)
            .entries
            .iter()
            .filter(|entry| entry.author == sim.get_client_id(index))
            .map(count_shares)
            .sum::<usize>()
    };
    // Four hole cards of others, and the board. Only Bob adds his own two.
    assert_eq!([count_posted(0), count_posted(1), count_posted(2)], [9, 11, 9]);
    let count_known = |index| {
        record
            .hand
            .get_hole_cards(record.find_player_index(sim.get_client_id(index)).unwrap())
            .iter()
            .flat_map(|hole| hole.card)
            .count()
    };
    assert_eq!([count_known(0), count_known(1), count_known(2)], [0, 2, 0]);
    sim.check_invariants();
    let seen = BTreeSet::from_iter(
        sim.clients
            .iter()
            .flat_map(|client| &client.stored_pages[0].down_cards)
            .map(|card| card.index()),
    );
    assert_eq!(seen.len(), 6);
}

#[test]
fn all_in_releases_nothing_before_run_out() {
    let mut sim = Simulation::with_seated_players(
        1,
        &Form { run_it_twice: true, ..build_form("NT", 2) },
        2,
        Strategy::Manual,
    );
    let count_posted =
        |sim: &Simulation| sim.clients[0].responses.values().map(count_shares).sum::<usize>();
    sim.play_decisions([Decision::Raise { to: 200 }]);
    sim.advance_time(10_000);
    sim.play_decisions([Decision::Call, Decision::RunTwice { agree: true }]);
    sim.advance_time(10_000);
    assert_eq!(count_posted(&sim), 2);
    sim.play_decisions([Decision::RunTwice { agree: true }]);
    sim.run_until_step(Step::Tabling);
    assert_eq!(count_posted(&sim), 2 + 10);
}

#[test]
fn rejects_partial_tabling() {
    let mut sim = Simulation::with_seated_players(1, &build_form("NT", 2), 2, Strategy::Manual);
    sim.play_decisions(vec![Decision::Call; 8]);
    let (index, turn) = sim.wait_for_turn();
    let violation = sim.clients[index]
        .submit_decision(turn.id, &Decision::Show { slots: Some(vec![0]) }, &mut sim.context)
        .unwrap_err();
    assert_eq!(*violation.kind, HandViolation::IncompleteShow.into());
    sim.set_style(Strategy::Calls);
    assert!(sim.play_hand().hand.outcome().unwrap().showdown);
}
