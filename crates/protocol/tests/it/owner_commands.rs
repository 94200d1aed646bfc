//! The commands of a table's owner.

use std::assert_matches;

use cutcard_protocol::{
    Ask, CommandViolation, Decision, Form, OwnerCommand, Request, RequestViolation, Step,
    ViolationKind,
};
use cutcard_rules::{MAX_CHIPS, SetupError, Stakes};

use crate::sim::{Simulation, Strategy, build_form, build_sit_request};

fn start_first_hand(players: usize) -> Simulation {
    let mut sim =
        Simulation::with_seated_players(1, &build_form("NT", 3), players, Strategy::Folds);
    sim.run_until_step(Step::Shuffle);
    sim
}

#[test]
fn only_owner_commands_or_transfers_table() {
    let mut sim = start_first_hand(2);
    let pause = Request::OwnerCommand { command: OwnerCommand::Pause };
    assert_eq!(sim.expect_rejected_request(1, pause.clone()), CommandViolation::NotOwner.into());
    assert_eq!(
        sim.expect_rejected_command(OwnerCommand::TransferOwnership { player: sim.config.host }),
        CommandViolation::NewOwnerHasNoAccount.into()
    );
    sim.submit_owner_command(OwnerCommand::TransferOwnership { player: sim.get_client_id(1) })
        .unwrap();
    assert_eq!(sim.expect_rejected_request(0, pause.clone()), CommandViolation::NotOwner.into());
    sim.submit_request(1, pause).unwrap();
    sim.run_until(|sim| sim.get_state().paused);
    sim.check_and_audit();
}

#[test]
fn new_players_wait_for_approval() {
    let mut sim = Simulation::with_seated_players(
        1,
        &Form { approve: true, ..build_form("NT", 3) },
        3,
        Strategy::Folds,
    );
    sim.advance_time(10_000);
    assert_eq!(sim.get_state().iter_occupants().count(), 1);
    assert_eq!(sim.get_state().pending_players.len(), 2);
    sim.submit_owner_command(OwnerCommand::Remove { player: sim.get_client_id(2) }).unwrap();
    assert_eq!(
        sim.expect_rejected_command(OwnerCommand::Approve { player: sim.get_client_id(2) }),
        CommandViolation::NotPending.into()
    );
    sim.submit_owner_command(OwnerCommand::Approve { player: sim.get_client_id(1) }).unwrap();
    assert_eq!(sim.play_hand().players.len(), 2);
    assert!(sim.get_state().pending_players.is_empty());
    sim.check_and_audit();
}

#[test]
fn pause_finishes_hand_without_cash_outs() {
    let mut sim = start_first_hand(3);
    sim.submit_owner_command(OwnerCommand::Pause).unwrap();
    sim.submit_request(2, Request::SitOut).unwrap();
    sim.advance_time(3_600_000);
    assert_eq!(sim.get_state().hands, 1);
    assert_eq!(sim.get_state().iter_occupants().count(), 3);
    sim.submit_owner_command(OwnerCommand::Resume).unwrap();
    assert_eq!(sim.play_hand().number, 2);
    assert_eq!(sim.get_state().iter_occupants().count(), 3);
    sim.check_and_audit();
}

#[test]
fn removal_cashes_out_and_requires_approval() {
    let mut sim = start_first_hand(3);
    sim.submit_owner_command(OwnerCommand::Remove { player: sim.get_client_id(2) }).unwrap();
    sim.play_hand();
    assert_eq!(sim.get_stack(2), None);
    assert_eq!(sim.get_state().find_account(sim.get_client_id(2)).unwrap().cashed_out, 201);
    sim.submit_request(2, build_sit_request(2, None)).unwrap();
    sim.run_until(|sim| !sim.get_state().pending_players.is_empty());
    sim.submit_owner_command(OwnerCommand::Approve { player: sim.get_client_id(2) }).unwrap();
    sim.run_until(|sim| sim.get_stack(2).is_some());
    sim.check_and_audit();
}

#[test]
fn new_stakes_apply_from_next_hand() {
    let mut sim = start_first_hand(2);
    assert_matches!(
        sim.expect_rejected_command(OwnerCommand::Stakes { stakes: Stakes::from_blinds(10, 5) }),
        ViolationKind::Command(CommandViolation::InvalidStakes(
            SetupError::SmallBlindAboveBig { .. }
        ))
    );
    sim.submit_owner_command(OwnerCommand::Stakes { stakes: Stakes::from_blinds(5, 10) }).unwrap();
    assert_eq!(
        [sim.play_hand().stakes, sim.play_hand().stakes],
        [Stakes::from_blinds(1, 2), Stakes::from_blinds(5, 10)]
    );
    sim.check_and_audit();
}

#[test]
fn accepted_stakes_can_be_dealt() {
    let games = ["NT", "F7S", "FT"].map(|code| code.parse().unwrap()).to_vec();
    let form = Form { games, hands_per_game: Some(1), straddle: true, ..build_form("NT", 3) };
    for (small_blind, big_blind, ante) in
        [(0, 1, 0), (1, MAX_CHIPS / 2, MAX_CHIPS), (MAX_CHIPS, MAX_CHIPS, 0)]
    {
        let mut sim = Simulation::with_seated_players(1, &form, 3, Strategy::Calls);
        let stakes = Stakes { small_blind, big_blind, ante, big_blind_ante: false };
        assert_eq!(
            sim.submit_owner_command(OwnerCommand::Stakes { stakes }).is_ok(),
            stakes.check_amounts().is_ok()
        );
        for _ in 0..3 {
            (0..3).for_each(|index| sim.correct_stack(index, 200));
            sim.play_hand();
        }
        sim.check_invariants();
    }
}

/// Plays up to the flop, where each player has 100 behind and the pot is 200.
fn play_to_flop() -> Simulation {
    let mut sim = Simulation::with_seated_players(1, &build_form("NT", 2), 2, Strategy::Manual);
    sim.play_decisions([Decision::Raise { to: 100 }, Decision::Call]);
    sim.wait_for_turn();
    sim
}

fn finish_hand_with_win_for(sim: &mut Simulation, winner: usize) {
    while sim.get_table().get_step() != Step::OptionalShow {
        let (index, _) = sim.wait_for_turn();
        let prompt = sim.get_table().get_prompt();
        let is_facing_bet = matches!(prompt, Some(Ask::Bet(choices)) if choices.call != Some(0));
        sim.play_decisions([match (index == winner, is_facing_bet) {
            (true, _) => Decision::Raise { to: 2 },
            (false, true) => Decision::Fold,
            (false, false) => Decision::Call,
        }]);
        sim.advance_time(10);
    }
    sim.run_until(|sim| sim.get_state().hands == 1);
}

#[test]
fn correction_during_hand_keeps_its_result() {
    let mut sim = play_to_flop();
    assert_eq!(sim.get_table().get_displayed_stack(sim.get_client_id(1)), Some(100));
    sim.submit_owner_command(OwnerCommand::Correct { player: sim.get_client_id(1), stack: 150 })
        .unwrap();
    finish_hand_with_win_for(&mut sim, 1);
    sim.run_until(|sim| sim.get_seat(0).has_sent_all_requests());
    assert_eq!(sim.get_stack(1), Some(350));
    assert!(!sim.get_state().paused);
    let settlement = sim.get_state().compute_settlement(&sim.config.settings);
    assert_eq!(Vec::from_iter(settlement.balances.iter().map(|balance| balance.net)), [-100, 100]);
    sim.check_and_audit();
}

#[test]
fn held_correction_survives_owner_restart() {
    let mut sim = play_to_flop();
    sim.submit_owner_command(OwnerCommand::Correct { player: sim.get_client_id(1), stack: 150 })
        .unwrap();
    sim.restart_client(0);
    finish_hand_with_win_for(&mut sim, 0);
    sim.run_until(|sim| sim.get_seat(0).has_sent_all_requests());
    assert_eq!(sim.get_stack(1), Some(150));
    assert!(!sim.get_state().paused);
}

#[test]
fn correction_leaves_paused_table_paused() {
    let mut sim = start_first_hand(2);
    sim.submit_owner_command(OwnerCommand::Pause).unwrap();
    sim.correct_stack(1, 20);
    assert!(sim.get_state().paused);
}

#[test]
fn close_cashes_out_all_and_ends_ledger() {
    let mut sim = start_first_hand(2);
    sim.submit_owner_command(OwnerCommand::Close).unwrap();
    sim.run_until(|sim| sim.get_table().is_over());
    assert_eq!(
        Vec::from_iter(sim.get_state().accounts.iter().map(|account| account.cashed_out)),
        [199, 201]
    );
    assert_eq!(
        sim.expect_rejected_request(1, build_sit_request(1, None)),
        RequestViolation::TableClosed.into()
    );
    assert!(!sim.run_next_event());
    assert_eq!(sim.check_and_audit().hands, 1);
}
