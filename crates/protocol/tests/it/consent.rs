//! A seat is dealt in only at the stakes, and with the chips, that its user accepted.

use cutcard_protocol::{Consent, Form, Notice, OwnerCommand, Request, Step};
use cutcard_rules::Stakes;

use crate::sim::{Simulation, Strategy, build_form};

/// A paused table after one hand, at which client 1 accepts nothing by itself.
fn start_paused_table() -> Simulation {
    let mut sim = Simulation::with_seated_players(1, &build_form("NT", 3), 2, Strategy::Folds);
    sim.clients[1].accepts_increases = false;
    sim.run_until_step(Step::Shuffle);
    sim.submit_owner_command(OwnerCommand::Pause).unwrap();
    sim.run_until(|sim| sim.get_state().paused);
    sim.advance_time(10);
    sim
}

fn set_blinds(sim: &mut Simulation, small_blind: u64, big_blind: u64) {
    sim.submit_owner_command(OwnerCommand::Stakes {
        stakes: Stakes::from_blinds(small_blind, big_blind),
    })
    .unwrap();
    sim.advance_time(10);
}

#[track_caller]
fn assert_no_hand_is_dealt(sim: &mut Simulation) {
    let hand_count = sim.get_state().hands;
    sim.submit_owner_command(OwnerCommand::Resume).unwrap();
    sim.advance_time(60_000);
    assert_eq!(sim.get_state().hands, hand_count);
}

fn accept_consent(sim: &mut Simulation, consent: &Consent) -> bool {
    let is_accepted = sim.clients[1].seat.as_mut().unwrap().accept_consent(consent);
    sim.clients[1].drain_outputs(&mut sim.context);
    is_accepted
}

#[test]
fn raised_stakes_need_acceptance() {
    let mut sim = start_paused_table();
    set_blinds(&mut sim, 50, 100);
    assert_no_hand_is_dealt(&mut sim);
    let consent = sim.get_seat(1).get_required_consent().unwrap();
    assert_eq!(
        consent,
        Consent { stakes: Some(Stakes::from_blinds(50, 100)), stack: None, timeout: None }
    );
    assert!(
        sim.clients[1].notices.iter().any(|notice| matches!(notice, Notice::ConsentRequired(_)))
    );
    assert!(accept_consent(&mut sim, &consent));
    assert_eq!(sim.play_hand().stakes, Stakes::from_blinds(50, 100));
}

#[test]
fn added_ante_needs_acceptance() {
    let mut sim = start_paused_table();
    sim.submit_owner_command(OwnerCommand::Stakes {
        stakes: Stakes { ante: 199, ..Stakes::from_blinds(1, 2) },
    })
    .unwrap();
    assert_no_hand_is_dealt(&mut sim);
}

#[test]
fn raised_stack_needs_acceptance_across_restarts() {
    let mut sim = start_paused_table();
    sim.correct_stack(1, 1_000_000_000);
    sim.advance_time(10);
    sim.restart_client(1);
    assert_no_hand_is_dealt(&mut sim);
    sim.restart_client(1);
    assert_eq!(sim.get_seat(1).compute_settlement().unwrap().balances[1].paid_in, 200);
    let consent = sim.get_seat(1).get_required_consent().unwrap();
    assert_eq!(consent.stack, Some(1_000_000_000));
    assert!(accept_consent(&mut sim, &consent));
    sim.restart_client(1);
    assert!(sim.play_hand().hand.setup().stacks.contains(&1_000_000_000));
}

#[test]
fn acceptance_survives_replay_of_the_correction() {
    let mut sim = start_paused_table();
    sim.correct_stack(1, 300);
    sim.advance_time(10);
    let consent = sim.get_seat(1).get_required_consent().unwrap();
    assert!(accept_consent(&mut sim, &consent));
    sim.restart_client(1);
    assert_eq!(sim.get_seat(1).get_required_consent(), None);
}

#[test]
fn acceptance_covers_only_what_was_displayed() {
    let mut sim = start_paused_table();
    set_blinds(&mut sim, 2, 4);
    let displayed = sim.get_seat(1).get_required_consent().unwrap();
    set_blinds(&mut sim, 100, 200);
    assert!(!accept_consent(&mut sim, &displayed));
    assert_no_hand_is_dealt(&mut sim);
}

#[test]
fn sitting_in_accepts_no_increase() {
    let mut sim = start_paused_table();
    set_blinds(&mut sim, 50, 100);
    sim.clients[1].submit_request(Request::SitIn, &mut sim.context);
    assert_no_hand_is_dealt(&mut sim);
}

#[test]
fn reverted_increase_needs_no_acceptance() {
    let mut sim = start_paused_table();
    let stack = sim.get_stack(1).unwrap();
    sim.correct_stack(1, 2_000);
    assert_no_hand_is_dealt(&mut sim);
    sim.correct_stack(1, stack);
    assert_eq!(sim.play_hand().players.len(), 2);
}

#[test]
fn decreases_and_own_purchases_need_no_acceptance() {
    let mut sim = start_paused_table();
    set_blinds(&mut sim, 1, 1);
    sim.correct_stack(1, 100);
    sim.submit_request(1, Request::TopUp { chips: 250 }).unwrap();
    sim.submit_owner_command(OwnerCommand::Resume).unwrap();
    assert!(sim.play_hand().hand.setup().stacks.contains(&350));
}

#[test]
fn new_device_does_not_inherit_acceptance() {
    let mut sim = start_paused_table();
    sim.correct_stack(1, 1_000_000_000);
    sim.advance_time(10_000);
    sim.clients[1].records.clear();
    sim.restart_client(1);
    assert_no_hand_is_dealt(&mut sim);
}

#[test]
fn tournament_levels_need_no_acceptance() {
    let tournament = Form { sit_and_go: Some(10), level_hands: Some(1), ..build_form("NT", 2) };
    let mut sim = Simulation::with_seated_players(1, &tournament, 2, Strategy::Folds);
    sim.clients.iter_mut().for_each(|client| client.accepts_increases = false);
    let first_stakes = sim.play_hand().stakes;
    assert!(sim.play_hand().stakes.is_higher_than(&first_stakes));
}
