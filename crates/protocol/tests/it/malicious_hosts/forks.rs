//! A host that rewinds or forks the log is detected, and the signed ledgers prove it.

use cutcard_protocol::fork::{Comparison, compare_ledgers};
use cutcard_protocol::ledger::Page;
use cutcard_protocol::{Body, Check, Decision, Entry, RoleViolation, Step, StepResponse, Verdict};

use super::{assert_proves_fork, create_table, play_to_flop};
use crate::sim::{Simulation, Strategy, audit_ledger, build_form, create_identity};

#[test]
fn rejects_rewind_even_after_restart() {
    let (mut sim, before) = play_to_flop();
    for _ in 0..2 {
        let evidence = sim.send_forged_page(2, sim.get_page_prefix(before));
        assert_eq!(
            *evidence.violation.kind,
            RoleViolation::RetractedEntries { entry_count: 7 }.into()
        );
        assert_eq!(evidence.violation.hand, Some(1));
        assert_eq!(evidence.violation.author, Some(sim.config.host));
        sim.restart_client(2);
    }
}

#[test]
fn rejects_rewind_to_earlier_hand() {
    let mut sim = Simulation::with_seated_players(1, &build_form("NT", 2), 2, Strategy::Folds);
    sim.play_hand();
    sim.run_until_step(Step::Bet);
    let mut page = sim.get_page(0).clone();
    page.entries.truncate(3);
    let evidence = sim.send_forged_page(0, page);
    assert_eq!(
        *evidence.violation.kind,
        RoleViolation::ForkedPage { page: 0, local_page: 1 }.into()
    );
}

#[test]
fn accomplice_cannot_rebet_after_flop() {
    let (mut sim, before) = play_to_flop();
    let fork = sim.with_response(
        sim.get_page_prefix(before),
        &create_identity(1),
        StepResponse::Raise(200),
    );
    let evidence = sim.send_forged_page(2, fork);
    assert_eq!(evidence.violation.check, Check::Fork);
    assert_eq!(evidence.violation.author, Some(sim.config.host));
    assert_eq!(
        [audit_ledger(&evidence.local_ledger).verdict, audit_ledger(&evidence.host_ledger).verdict],
        [Verdict::Valid; 2]
    );
    assert_proves_fork(&sim, &evidence.local_ledger, &evidence.host_ledger);
    assert_proves_fork(&sim, &evidence.host_ledger, &sim.clients[0].encode_ledger());
}

#[test]
fn player_ledgers_prove_equivocation() {
    let mut sim = create_table();
    sim.play_decisions([Decision::Call]);
    sim.wait_for_turn();
    for (index, response) in [(0, StepResponse::Call), (2, StepResponse::Raise(9))] {
        let page = sim.with_response(sim.host.open.clone(), &create_identity(1), response);
        sim.clients[index].handle_update(sim.host.sign_page_update(page), &mut sim.context);
        sim.clients[index].lose_connection(&mut sim.context);
        sim.clients[index].drain_outputs(&mut sim.context);
    }
    assert_proves_fork(&sim, &sim.clients[0].encode_ledger(), &sim.clients[2].encode_ledger());
    assert_eq!(
        compare_ledgers(&sim.clients[0].encode_ledger()[..], &sim.host.encode_ledger()[..])
            .unwrap(),
        Comparison::Consistent
    );
}

#[test]
fn reordering_entries_is_a_fork() {
    let (mut sim, _) = play_to_flop();
    let is_key =
        |entry: &Entry| matches!(entry.body, Body::Response { response: StepResponse::Key(_), .. });
    let first = sim.host.open.entries.iter().position(is_key).unwrap();
    let mut page = sim.get_page_prefix(first + 3);
    page.entries.swap(first, first + 1);
    let evidence = sim.send_forged_page(2, page);
    assert_proves_fork(&sim, &evidence.local_ledger, &evidence.host_ledger);
}

#[test]
fn rejects_initial_state_with_moved_chips() {
    let mut sim = Simulation::with_seated_players(1, &build_form("NT", 2), 2, Strategy::Folds);
    sim.play_hand();
    sim.advance_time(1);
    let mut state = sim.get_state().clone();
    let mut seats = state.seats.to_vec();
    seats.swap(0, 1);
    state.seats = seats.into();
    let evidence =
        sim.send_forged_page(0, Page { initial_state: state.into(), entries: Vec::new() });
    assert_proves_fork(&sim, &evidence.local_ledger, &evidence.host_ledger);
}
