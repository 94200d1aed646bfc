//! The turn timer, the time bank, the grace period, timer suspension, and ledger time.

use cutcard_protocol::{
    Decision, Event, Form, KEY_TIMEOUT, MAX_CLOCK_SUSPENSION, MAX_GRACE_PERIODS, Millis, Notice,
    OwnerCommand, Request, Step,
};

use crate::sim::{Simulation, Strategy, build_form};

/// Creates a table with a 10 s turn timeout, a 20 s time bank and a 40 s grace period.
fn create_table(player_count: usize, style: Strategy) -> Simulation {
    let form = Form {
        clock: Some(10),
        bank: Some(20),
        grace: Some(40),
        absence: Some(600),
        ..build_form("NS", 3)
    };
    Simulation::with_seated_players(1, &form, player_count, style)
}

/// Runs until the open step ends, and returns the elapsed time in whole seconds.
fn measure_remaining_seconds(sim: &mut Simulation) -> Millis {
    let start = sim.context.now;
    let step_hash = sim.get_table().step_hash();
    sim.run_until(|sim| sim.get_table().step_hash() != step_hash);
    (sim.context.now - start + 100) / 1000
}

#[test]
fn seat_gets_turn_bank_and_grace() {
    let mut sim = create_table(3, Strategy::Calls);
    sim.run_until_step(Step::Bet);
    sim.kill_client(0, None);
    assert_eq!(measure_remaining_seconds(&mut sim), 70);
    assert!(!sim.get_table().get_live_seats().contains(0));
}

#[test]
fn used_bank_time_is_deducted() {
    let mut sim = create_table(2, Strategy::Calls);
    sim.clients[0].style = Strategy::Manual;
    sim.wait_for_turn();
    sim.advance_time(25_000);
    sim.play_decisions([Decision::Call]);
    sim.wait_for_turn();
    sim.kill_client(0, None);
    assert_eq!(measure_remaining_seconds(&mut sim), 10 + 5 + 40);
}

#[test]
fn grace_periods_are_limited() {
    let mut sim = create_table(2, Strategy::Calls);
    let owes_bet = |sim: &Simulation| {
        sim.get_table().get_step() == Step::Bet && sim.list_awaited_clients() == [0]
    };
    for _ in 0..MAX_GRACE_PERIODS {
        sim.run_until(owes_bet);
        sim.kill_client(0, Some(45_000));
        assert_eq!(measure_remaining_seconds(&mut sim), 45);
        assert!(sim.get_table().get_live_seats().contains(0));
    }
    sim.run_until(owes_bet);
    sim.kill_client(0, Some(45_000));
    assert_eq!(measure_remaining_seconds(&mut sim), 10);
}

#[test]
fn missing_key_sits_seat_out_at_no_cost() {
    let mut sim = create_table(3, Strategy::Calls);
    sim.run_until_step(Step::Keys);
    sim.kill_client(2, None);
    assert_eq!(measure_remaining_seconds(&mut sim), KEY_TIMEOUT / 1000);
    assert_eq!(sim.play_hand().players.len(), 2);
    assert_eq!(sim.get_stack(2), Some(200));
}

#[test]
fn idle_player_checks_or_folds_then_sits_out() {
    let mut sim = create_table(2, Strategy::Calls);
    sim.clients[1].style = Strategy::Manual;
    sim.play_hand();
    let idle_notices = sim.clients[1]
        .notices
        .iter()
        .filter(|notice| matches!(notice, Notice::Idle(Decision::Call)));
    assert_eq!(idle_notices.count(), 4);
    assert!(!sim.clients[1].events.iter().any(|event| matches!(event, Event::TimedOut { .. })));
    assert!(sim.get_state().get_occupant(1).unwrap().sitting_out);
}

#[test]
fn clock_suspension_is_bounded() {
    let mut sim = create_table(2, Strategy::Calls);
    sim.run_until_step(Step::Bet);
    (0..2).for_each(|client| sim.kill_client(client, None));
    assert_eq!(measure_remaining_seconds(&mut sim), MAX_CLOCK_SUSPENSION / 1000 + 70);
}

#[test]
fn host_restart_resets_clock() {
    let mut sim = create_table(2, Strategy::Calls);
    sim.run_until_step(Step::Bet);
    sim.kill_client(0, None);
    sim.advance_time(60_000);
    sim.restart_host();
    assert!((70..=71).contains(&measure_remaining_seconds(&mut sim)));
}

#[test]
fn disconnected_winner_does_not_delay_table() {
    let mut sim = create_table(3, Strategy::Folds);
    sim.run_until_step(Step::OptionalShow);
    sim.kill_client(sim.list_awaited_clients()[0], None);
    assert!(
        measure_remaining_seconds(&mut sim) < 4,
        "the wait is longer than the pause between hands"
    );
    sim.check_and_audit();
}

#[test]
fn absent_seat_is_cashed_out() {
    let mut sim = create_table(2, Strategy::Calls);
    sim.submit_request(1, Request::SitOut).unwrap();
    sim.advance_time(590_000);
    assert_eq!(sim.get_stack(1), Some(200));
    sim.advance_time(20_000);
    assert_eq!(sim.get_stack(1), None);
    assert_eq!(sim.get_state().find_account(sim.get_client_id(1)).unwrap().cashed_out, 200);
    sim.check_and_audit();
}

const CLOCK_ERROR: Millis = 400 * 86_400_000;

/// A sit-and-go with ten-minute levels that has played one hand.
fn start_timed_sit_and_go() -> Simulation {
    let form = Form { sit_and_go: Some(100), level_time: Some(600), ..build_form("NS", 2) };
    let mut sim = Simulation::with_seated_players(1, &form, 2, Strategy::Folds);
    sim.play_hand();
    sim
}

fn start_absence(sim: &mut Simulation) {
    sim.submit_request(1, Request::SitOut).unwrap();
    sim.run_until(|sim| sim.get_state().get_occupant(1).unwrap().idle_since.is_some());
}

#[test]
fn host_downtime_advances_no_level() {
    for step in [Step::Keys, Step::Bet] {
        let mut sim = start_timed_sit_and_go();
        sim.run_until_step(step);
        sim.context.now += CLOCK_ERROR;
        sim.restart_host();
        sim.play_hand();
        assert_eq!(sim.play_hand().stakes.big_blind, 2);
    }
}

#[test]
fn host_downtime_before_first_deal_advances_no_level() {
    let form = Form { sit_and_go: Some(100), level_time: Some(600), ..build_form("NS", 2) };
    let mut sim = Simulation::with_seated_players(1, &form, 2, Strategy::Folds);
    sim.run_until_step(Step::Keys);
    sim.context.now += CLOCK_ERROR;
    sim.restart_host();
    sim.play_hand();
    assert_eq!(sim.play_hand().stakes.big_blind, 2);
}

#[test]
fn host_suspension_advances_no_level() {
    let mut sim = start_timed_sit_and_go();
    sim.submit_owner_command(OwnerCommand::Pause).unwrap();
    sim.advance_time(10_000);
    sim.context.now += CLOCK_ERROR;
    sim.submit_owner_command(OwnerCommand::Resume).unwrap();
    assert_eq!(sim.play_hand().stakes.big_blind, 2);
}

#[test]
fn host_downtime_or_suspension_advances_no_absence() {
    for restarts in [true, false] {
        let mut sim = start_timed_sit_and_go();
        start_absence(&mut sim);
        sim.context.now += CLOCK_ERROR;
        if restarts {
            sim.restart_host();
        }
        sim.advance_time(890_000);
        assert!(!sim.get_table().is_over());
        sim.advance_time(20_000);
        assert!(sim.get_table().is_over());
    }
}

#[test]
fn abandoned_sit_and_go_schedules_no_wakeup() {
    let mut sim = start_timed_sit_and_go();
    sim.submit_owner_command(OwnerCommand::Pause).unwrap();
    (0..2).for_each(|client| sim.kill_client(client, None));
    sim.advance_time(3_600_000);
    assert_eq!(sim.host.dealer.next_wakeup(), None);
}

#[test]
fn cash_table_time_advances_after_clock_correction() {
    let mut sim = create_table(2, Strategy::Folds);
    sim.play_hand();
    sim.context.now += CLOCK_ERROR;
    sim.restart_host();
    start_absence(&mut sim);
    sim.advance_time(10_000);
    sim.context.now -= CLOCK_ERROR;
    sim.restart_host();
    sim.advance_time(610_000);
    assert_eq!(sim.get_stack(1), None);
}

#[test]
fn cash_table_time_catches_up_only_without_idle_seat() {
    let mut sim = create_table(3, Strategy::Folds);
    start_absence(&mut sim);
    let stopped_at = sim.context.now;
    sim.context.now += CLOCK_ERROR;
    sim.restart_host();
    sim.play_hand();
    assert!(sim.play_hand().time < stopped_at + 60_000);
    sim.submit_request(1, Request::SitIn).unwrap();
    sim.play_hand();
    sim.play_hand();
    assert!(sim.play_hand().time > stopped_at + CLOCK_ERROR);
}
