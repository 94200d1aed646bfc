//! The settlement that an audit computes: excerpts, unplayed corrections and unfinished
//! sit-and-gos.

use std::assert_matches;

use cutcard_protocol::audit::{Audit, SettlementError};
use cutcard_protocol::{Blinds, Form, OwnerCommand, Request, Settlement, Step, Verdict};

use super::{encode_ledger, play_three_hands};
use crate::sim::{Simulation, Strategy, build_form, build_sit_request};

fn compute_settlement(ledger: &[u8]) -> Result<Settlement, SettlementError> {
    let mut audit = Audit::new(ledger).unwrap();
    while let Some(jobs) = audit.read_jobs(1).unwrap() {
        for job in jobs {
            audit.handle_outcome(job.run());
        }
    }
    audit.conclude().compute_settlement()
}

/// Returns `[paid_in, cashed_out, at_table]` of the first account.
fn get_totals(sim: &Simulation) -> [u64; 3] {
    let balance = compute_settlement(&sim.host.encode_ledger()).unwrap().balances.remove(0);
    [balance.paid_in, balance.cashed_out, balance.at_table]
}

/// A table at which only client 0 sits, with 200 chips, so that no hand is dealt.
fn seat_one_player() -> Simulation {
    let mut sim = Simulation::new(1, &build_form("NS", 2), 2);
    sim.set_style(Strategy::Folds);
    sim.submit_request(0, build_sit_request(0, Some(200))).unwrap();
    sim
}

#[test]
fn excerpt_has_no_debts() {
    let sim = play_three_hands();
    let result = compute_settlement(&encode_ledger(&sim, 2, &[sim.get_page(2)]));
    assert_matches!(
        result,
        Err(SettlementError::Excerpt { first_page: 2, settlement }) if settlement.debts.is_empty()
    );
    assert_eq!(compute_settlement(&sim.host.encode_ledger()).unwrap().debts.len(), 1);
}

#[test]
fn truncated_ledger_has_no_settlement() {
    let ledger = play_three_hands().host.encode_ledger();
    assert_eq!(
        compute_settlement(&ledger[..ledger.len() - 1]),
        Err(SettlementError::NotValid(Verdict::Incomplete))
    );
}

#[test]
fn unplayed_correction_is_not_counted() {
    let mut sim = seat_one_player();
    sim.submit_request(0, Request::TopUp { chips: 50 }).unwrap();
    sim.correct_stack(0, 1_000_000);
    assert_eq!(get_totals(&sim), [250, 0, 250]);
    sim.correct_stack(0, 300);
    assert_eq!(get_totals(&sim), [250, 0, 250]);
    sim.submit_request(0, Request::Leave).unwrap();
    assert_eq!(get_totals(&sim), [250, 250, 0]);
    sim.submit_request(0, build_sit_request(0, Some(100))).unwrap();
    sim.submit_request(1, build_sit_request(1, None)).unwrap();
    sim.play_hand();
    assert_eq!(get_totals(&sim)[..2], [350, 250]);
}

#[test]
fn decrease_removes_unplayed_chips_first() {
    let mut sim = seat_one_player();
    sim.correct_stack(0, 500);
    sim.correct_stack(0, 150);
    assert_eq!(get_totals(&sim), [200, 50, 150]);
}

#[test]
fn played_correction_is_counted() {
    let mut sim = seat_one_player();
    sim.correct_stack(0, 500);
    sim.submit_request(1, build_sit_request(1, None)).unwrap();
    sim.play_hand();
    assert_eq!(get_totals(&sim)[0], 500);
}

#[test]
fn correction_is_measured_from_stack_after_hand() {
    let mut sim = Simulation::with_seated_players(1, &build_form("NS", 2), 2, Strategy::Folds);
    sim.run_until_step(Step::Shuffle);
    sim.submit_owner_command(OwnerCommand::Pause).unwrap();
    sim.play_hand();
    sim.correct_stack(0, 500);
    assert_eq!(sim.get_stack(0), Some(500));
    assert_eq!(get_totals(&sim), [200, 0, 199]);
}

#[test]
fn debts_distinguish_look_alike_names() {
    let sim = play_three_hands();
    let mut state = sim.get_state().clone();
    let mut accounts = state.accounts.to_vec();
    accounts[0].name = "Alice".parse().unwrap();
    accounts[1].name = "\u{410}lice".parse().unwrap();
    state.accounts = accounts.into();
    let debt = state.compute_settlement(&sim.config.settings).debts.remove(0);
    assert_eq!(debt.from.as_str(), format!("Alice #{:.16}", sim.get_client_id(0).to_string()));
    assert_eq!(debt.to.as_str(), format!("\u{410}lice #{:.16}", sim.get_client_id(1).to_string()));
}

#[test]
fn unfinished_sit_and_go_has_icm_balances() {
    let form = Form {
        sit_and_go: Some(100),
        stack: Some(200),
        levels: vec![Blinds(20, 40)],
        payouts: vec![2, 1],
        ..build_form("NS", 3)
    };
    let mut sim = Simulation::with_seated_players(1, &form, 3, Strategy::Folds);
    sim.run_until_step(Step::Shuffle);
    sim.submit_request(2, Request::Leave).unwrap();
    sim.play_hand();
    assert_eq!([sim.get_stack(0), sim.get_stack(1)], [Some(200), Some(180)]);
    let settlement = sim.get_state().compute_settlement(&sim.config.settings);
    // Each has the second prize of 100, and their share of the chips times the other 100.
    let balances =
        Vec::from_iter(settlement.balances.iter().map(|balance| (balance.at_table, balance.net)));
    assert_eq!(balances, [(153, 53), (147, 47), (0, -100)]);
}
