//! A seat whose store may be an older copy signs nothing more in that hand.

use cutcard_protocol::{Decision, Millis, Notice, ResponseCount, RollbackCause, RuntimeCounter};

use crate::sim::{Simulation, Strategy, build_form};

const MINUTE: Millis = 60_000;

/// Starts a three-player hand in which client 0 owes a bet, and its store has a write time.
fn start_hand() -> Simulation {
    let mut sim = Simulation::with_seated_players(1, &build_form("NT", 3), 3, Strategy::Manual);
    restart_client(&mut sim, RuntimeCounter::Missing, 0);
    sim.wait_for_turn();
    sim
}

fn restart_client(
    sim: &mut Simulation,
    counter: RuntimeCounter,
    age: Millis,
) -> Option<RollbackCause> {
    sim.clients[0].notices.clear();
    sim.clients[0].restart_with_counter(counter, sim.context.now + age, &mut sim.context);
    sim.run_until(|sim| sim.clients[0].is_caught_up());
    sim.clients[0].notices.iter().find_map(|notice| {
        if let Notice::HandForfeited(cause) = notice { Some(*cause) } else { None }
    })
}

fn read_counter(sim: &Simulation) -> RuntimeCounter {
    RuntimeCounter::Found(sim.get_seat(0).get_response_count())
}

#[track_caller]
fn assert_signs_nothing_more(sim: &mut Simulation) {
    let response_count = sim.clients[0].responses.len();
    sim.set_style(Strategy::Calls);
    sim.play_hand();
    assert_eq!(sim.clients[0].responses.len(), response_count);
}

#[test]
fn current_store_resumes() {
    let mut sim = start_hand();
    let counter = read_counter(&sim);
    assert_eq!(restart_client(&mut sim, counter, 14 * MINUTE), None);
    assert_eq!(sim.wait_for_turn().0, 0);
}

#[test]
fn restored_store_does_not_answer_a_step_twice() {
    let mut sim = start_hand();
    let backup = sim.clients[0].records.clone();
    // The host keeps the response out of the log, and so can ask for the step again.
    sim.host.ignored_authors.insert(sim.get_client_id(0));
    sim.play_decisions([Decision::Fold]);
    sim.advance_time(10);
    sim.host.ignored_authors.clear();
    let counter = read_counter(&sim);
    sim.clients[0].records = backup;
    assert_eq!(restart_client(&mut sim, counter, 0), Some(RollbackCause::StoreBehind));
    assert_signs_nothing_more(&mut sim);
}

#[test]
fn missing_counter_forfeits_permanently() {
    let mut sim = start_hand();
    let backup = sim.clients[0].records.clone();
    assert_eq!(
        restart_client(&mut sim, RuntimeCounter::Missing, 0),
        Some(RollbackCause::CounterMissing)
    );
    let counter = read_counter(&sim);
    sim.clients[0].records = backup;
    assert_eq!(restart_client(&mut sim, counter, 0), Some(RollbackCause::StoreBehind));
    restart_client(&mut sim, RuntimeCounter::Found(ResponseCount::default()), 0);
    assert_signs_nothing_more(&mut sim);
}

#[test]
fn counter_from_earlier_hand_forfeits() {
    let mut sim = start_hand();
    let counter = read_counter(&sim);
    sim.set_style(Strategy::Folds);
    sim.play_hand();
    sim.set_style(Strategy::Manual);
    sim.wait_for_turn();
    assert_eq!(restart_client(&mut sim, counter, 0), Some(RollbackCause::CounterMissing));
}

#[test]
fn expired_store_forfeits_in_a_browser() {
    let mut sim = start_hand();
    assert_eq!(
        restart_client(&mut sim, RuntimeCounter::Unsupported, 15 * MINUTE),
        Some(RollbackCause::StoreExpired)
    );
    assert_signs_nothing_more(&mut sim);
}

#[test]
fn forfeit_ends_with_the_hand() {
    let mut sim = start_hand();
    restart_client(&mut sim, RuntimeCounter::Missing, 0);
    assert_signs_nothing_more(&mut sim);
    sim.submit_request(0, cutcard_protocol::Request::SitIn).unwrap();
    sim.play_hand();
    assert_eq!(sim.play_hand().players.len(), 3);
}
