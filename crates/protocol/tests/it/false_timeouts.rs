//! A seat warns of a timeout that may be false, and of no timeout that its own absence explains.

use std::assert_matches;

use cutcard_protocol::messages::{ToClient, Update};
use cutcard_protocol::{
    Decision, Form, HostAction, Name, Notice, Parties, Request, Step, TimeoutCause, encode,
};

use crate::sim::{Simulation, Strategy, build_form};

/// Starts a three-player hand in which client 0 owes a bet.
fn start_hand(form: &Form) -> Simulation {
    let mut sim = Simulation::with_seated_players(1, form, 3, Strategy::Manual);
    sim.wait_for_turn();
    sim.advance_time(10);
    sim
}

fn list_warnings(sim: &Simulation, client: usize) -> Vec<(Option<Name>, TimeoutCause)> {
    let warnings = sim.clients[client].notices.iter().filter_map(|notice| match notice {
        Notice::SuspiciousTimeout { opponent, cause } => Some((opponent.clone(), *cause)),
        _ => None,
    });
    warnings.collect()
}

/// Returns the open page, followed by a timeout of `seat`.
fn forge_timeout(sim: &Simulation, seat: usize) -> Update {
    sim.host.sign_page_update(sim.with_host_action(
        sim.host.open.clone(),
        HostAction::Timeout { seats: Parties::from_party(seat) },
    ))
}

/// Client 0 calls, and client 1 receives its turn and its timeout in one update.
fn send_step_with_timeout(sim: &mut Simulation) {
    sim.clients[1].subscribed = false;
    sim.play_decisions([Decision::Call]);
    sim.advance_time(10);
    let update = forge_timeout(sim, 1);
    sim.clients[1].handle_update(update, &mut sim.context);
}

#[test]
fn warns_of_step_and_timeout_in_one_update() {
    let mut sim = start_hand(&build_form("NT", 3));
    send_step_with_timeout(&mut sim);
    assert_eq!(list_warnings(&sim, 1), [(None, TimeoutCause::StepNotReceived)]);
    assert_eq!(
        sim.get_seat(1).get_required_consent().unwrap().timeout,
        Some(TimeoutCause::StepNotReceived)
    );
}

#[test]
fn warns_of_timeout_disguised_as_reconnection() {
    let mut sim = start_hand(&build_form("NT", 3));
    sim.clients[1].subscribed = false;
    sim.play_decisions([Decision::Call]);
    sim.advance_time(10);
    let messages = [
        ToClient::build_hello(&sim.config, Default::default()),
        ToClient::Update(Box::new(sim.host.sign_page_update(sim.host.open.clone()))),
        ToClient::CaughtUp,
        ToClient::Update(Box::new(forge_timeout(&sim, 1))),
    ];
    for message in messages {
        sim.clients[1].handle_message(&encode(&message), &mut sim.context);
    }
    assert_eq!(list_warnings(&sim, 1), [(None, TimeoutCause::StepNotReceived)]);
}

#[test]
fn tournament_seat_warns_and_needs_no_confirmation() {
    let mut sim = start_hand(&Form { sit_and_go: Some(10), ..build_form("NT", 3) });
    send_step_with_timeout(&mut sim);
    assert_eq!(list_warnings(&sim, 1), [(None, TimeoutCause::StepNotReceived)]);
    assert_eq!(sim.get_seat(1).get_required_consent(), None);
}

#[test]
fn every_client_warns_of_early_timeout() {
    let mut sim = start_hand(&build_form("NT", 3));
    sim.advance_time(5_000);
    let update = forge_timeout(&sim, 0);
    for client in &mut sim.clients {
        client.handle_update(update.clone(), &mut sim.context);
    }
    assert_matches!(
        list_warnings(&sim, 0)[..],
        [(None, TimeoutCause::Early { elapsed: 5_000..5_100, .. })]
    );
    assert_matches!(
        list_warnings(&sim, 2)[..],
        [(Some(_), TimeoutCause::Early { elapsed: 5_000..5_100, .. })]
    );
}

#[test]
fn deserved_timeout_raises_no_warning() {
    let mut sim = start_hand(&build_form("NT", 3));
    sim.kill_client(0, None);
    sim.set_style(Strategy::Calls);
    sim.play_hand();
    assert_eq!(list_warnings(&sim, 1), []);
}

#[test]
fn reconnection_raises_no_warning() {
    let mut sim = start_hand(&build_form("NT", 3));
    sim.kill_client(0, None);
    sim.kill_client(2, None);
    sim.run_until(|sim| sim.get_state().get_occupant(0).unwrap().sitting_out);
    sim.restart_client(2);
    assert_eq!(list_warnings(&sim, 2), []);
}

#[test]
fn suspension_raises_no_warning() {
    // A suspended process reads both updates at once. After sleep, only the wall clock shows the
    // gap.
    for (monotonic_gap, wall_clock_gap, warning_count) in
        [(120_000, 120_000, 0), (10, 120_000, 0), (10, 10, 1)]
    {
        let mut sim = start_hand(&build_form("NT", 3));
        let start = sim.context.now;
        sim.clients[2].subscribed = false;
        sim.play_decisions([Decision::Call]);
        sim.advance_time(10);
        let updates = [sim.host.sign_page_update(sim.host.open.clone()), forge_timeout(&sim, 1)];
        let seat = sim.clients[2].seat.as_mut().unwrap();
        seat.record_wall_clock(start, start);
        seat.record_wall_clock(start + monotonic_gap, start + wall_clock_gap);
        for update in updates {
            seat.handle_message(
                &encode(&ToClient::Update(Box::new(update))),
                start + monotonic_gap,
            );
        }
        sim.clients[2].drain_outputs(&mut sim.context);
        assert_eq!(list_warnings(&sim, 2).len(), warning_count);
    }
}

#[test]
fn ignored_seat_posts_no_key_until_confirmed() {
    let mut sim = Simulation::with_seated_players(1, &build_form("NT", 3), 3, Strategy::Calls);
    sim.run_until_step(Step::Bet);
    sim.host.ignored_authors.insert(sim.get_client_id(0));
    sim.play_hand();
    sim.host.ignored_authors.clear();
    sim.restart_client(0);
    assert_eq!(
        sim.get_seat(0).get_required_consent().unwrap().timeout,
        Some(TimeoutCause::ResponseIgnored)
    );
    assert_eq!(sim.play_hand().players.len(), 2);
    sim.submit_request(0, Request::SitIn).unwrap();
    sim.play_hand();
    assert_eq!(sim.play_hand().players.len(), 3);
}

#[test]
fn warns_when_ledger_time_outruns_local_clock() {
    for (lead, warning_count) in [(29_000, 0), (31_000, 1)] {
        let mut sim = Simulation::with_seated_players(
            1,
            &Form { sit_and_go: Some(10), ..build_form("NT", 2) },
            2,
            Strategy::Folds,
        );
        sim.play_hand();
        sim.run_until_step(Step::OptionalShow);
        sim.advance_time(10);
        let close = HostAction::Close {
            time: sim.context.now + lead,
            stacks: sim.get_table().get_final_stacks().unwrap(),
        };
        let page = sim.with_host_action(sim.host.open.clone(), close);
        let mut table = sim.get_table().clone();
        table.apply(page.entries.last().unwrap()).unwrap();
        let update =
            Update::from_closed_page(&sim.host.identity, sim.config.id(), page, table.state());
        sim.clients[0].handle_update(update, &mut sim.context);
        let warnings = sim.clients[0]
            .notices
            .iter()
            .filter(|notice| matches!(notice, Notice::LedgerTimeAhead { .. }));
        assert_eq!(warnings.count(), warning_count);
    }
}
