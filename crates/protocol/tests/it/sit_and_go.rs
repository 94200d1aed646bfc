//! A sit-and-go, from its start to its prizes.

use cutcard_protocol::{
    Blinds, CommandViolation, Decision, Form, OwnerCommand, Request, RequestViolation, Step,
};

use crate::sim::{Simulation, Strategy, build_form, build_sit_request};

fn build_sit_and_go_form(seats: u8) -> Form {
    let levels = vec![Blinds(1, 2), Blinds(5, 10), Blinds(50, 100)];
    Form {
        sit_and_go: Some(100),
        stack: Some(200),
        levels,
        payouts: vec![2, 1],
        ..build_form("NS", seats)
    }
}

fn list_prizes(sim: &Simulation) -> Vec<u64> {
    sim.get_state().accounts.iter().map(|account| account.cashed_out).collect()
}

#[test]
fn starts_when_full_or_ordered_then_locks() {
    let mut sim = Simulation::new(1, &build_sit_and_go_form(3), 3);
    sim.submit_request(0, build_sit_request(0, None)).unwrap();
    assert_eq!(
        sim.expect_rejected_command(OwnerCommand::Start),
        CommandViolation::TooFewPlayers.into()
    );
    sim.submit_request(2, build_sit_request(2, None)).unwrap();
    sim.submit_request(2, Request::Leave).unwrap();
    sim.submit_request(1, build_sit_request(1, None)).unwrap();
    sim.advance_time(60_000);
    assert_eq!(sim.get_state().hands, 0, "an entry fee goes back before the start");
    assert_eq!(list_prizes(&sim), vec![0, 100, 0], "an entry fee goes back before the start");
    sim.submit_owner_command(OwnerCommand::Start).unwrap();
    assert_eq!(
        sim.expect_rejected_request(2, build_sit_request(2, None)),
        RequestViolation::TournamentStarted.into()
    );
    assert_eq!(
        sim.expect_rejected_request(1, Request::TopUp { chips: 9 }),
        RequestViolation::TournamentTopUp.into()
    );
    assert_eq!(
        sim.expect_rejected_command(OwnerCommand::Correct {
            player: sim.get_client_id(0),
            stack: 999
        }),
        CommandViolation::TournamentCorrection.into()
    );
    assert_eq!(
        sim.expect_rejected_command(OwnerCommand::Stakes { stakes: sim.get_state().stakes }),
        CommandViolation::TournamentStakesChange.into()
    );
    assert_eq!(sim.play_hand().players.len(), 2);
    sim.check_and_audit();
}

#[test]
fn levels_rise_by_hands_or_by_time() {
    let mut sim = Simulation::with_seated_players(
        1,
        &Form { level_hands: Some(2), ..build_sit_and_go_form(2) },
        2,
        Strategy::Folds,
    );
    assert_eq!([(); 7].map(|()| sim.play_hand().stakes.big_blind), [2, 2, 10, 10, 100, 100, 100]);

    // A hand begins at 0 s, and just before each pause ends: near 9, 19, 29 and 39 s.
    let mut sim = Simulation::with_seated_players(
        1,
        &Form { level_time: Some(15), pause: Some(10), ..build_sit_and_go_form(2) },
        2,
        Strategy::Folds,
    );
    assert_eq!([(); 5].map(|()| sim.play_hand().stakes.big_blind), [2, 2, 10, 10, 100]);
    sim.check_and_audit();
}

#[test]
fn larger_stack_wins_simultaneous_bust() {
    // The first seed at which the largest of three different stacks wins the all-in.
    let try_simultaneous_bust = |seed| {
        let mut sim =
            Simulation::with_seated_players(seed, &build_sit_and_go_form(3), 3, Strategy::Folds);
        sim.play_hand();
        sim.set_style(Strategy::Shoves);
        sim.play_hand();
        sim.get_table().is_over().then_some(sim)
    };
    let mut sim = (0..30).find_map(try_simultaneous_bust).unwrap();
    assert_eq!(sim.host.hands[0].hand.outcome().unwrap().stacks, [199, 201, 200]);
    assert_eq!(list_prizes(&sim), [100, 0, 200]);
    sim.check_and_audit();
}

#[test]
fn leaver_or_absentee_takes_last_place() {
    let mut sim = Simulation::with_seated_players(1, &build_sit_and_go_form(3), 3, Strategy::Folds);
    sim.run_until_step(Step::Shuffle);
    sim.submit_request(2, Request::Leave).unwrap();
    sim.play_hand();
    sim.kill_client(0, None);
    sim.run_until(|sim| sim.get_table().is_over());
    assert_eq!(list_prizes(&sim), [100, 200, 0]);
    sim.check_and_audit();
}

#[test]
fn early_close_pays_owner_by_stacks() {
    let mut sim = Simulation::with_seated_players(
        1,
        &Form { payouts: vec![1], ..build_sit_and_go_form(2) },
        2,
        Strategy::Manual,
    );
    sim.play_decisions([Decision::Raise { to: 100 }, Decision::Call]);
    sim.submit_owner_command(OwnerCommand::Close).unwrap();
    sim.play_decisions([Decision::Fold]);
    sim.run_until(|sim| sim.get_table().is_over());
    assert_eq!(list_prizes(&sim), [150, 50]);
    sim.check_and_audit();
}

#[test]
fn early_close_pays_less_than_first_prize() {
    let mut sim = Simulation::with_seated_players(
        1,
        &Form { payouts: vec![5, 3, 2], ..build_sit_and_go_form(3) },
        3,
        Strategy::Manual,
    );
    sim.play_decisions([
        Decision::Raise { to: 190 },
        Decision::Call,
        Decision::Call,
        Decision::Fold,
    ]);
    sim.submit_owner_command(OwnerCommand::Close).unwrap();
    sim.play_decisions([Decision::Fold]);
    sim.run_until(|sim| sim.get_table().is_over());
    // Of prizes of 150, 90 and 60, with 580 of the 600 chips. Sharing by chips alone would give
    // 176.
    assert_eq!(list_prizes(&sim), [148, 76, 76]);
    sim.check_and_audit();
}

#[test]
fn owner_cannot_win_by_removing_players() {
    let mut sim = Simulation::with_seated_players(1, &build_sit_and_go_form(2), 2, Strategy::Folds);
    for step in [Step::Lobby, Step::Shuffle] {
        sim.run_until_step(step);
        assert_eq!(
            sim.expect_rejected_command(OwnerCommand::Remove { player: sim.get_client_id(1) }),
            CommandViolation::TournamentRemoval.into()
        );
    }
    assert_eq!(sim.play_hand().players.len(), 2);
}
