//! Random tables with injected faults. One seed determines each run, and a failure prints it.

use std::assert_matches;
use std::collections::{BTreeMap, BTreeSet};

use cutcard_protocol::fork::{Comparison, compare_ledgers};
use cutcard_protocol::{DealMode, Form, OwnerCommand, Request, Step, Verdict};
use cutcard_rules::{Action, Game, Stakes};
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use crate::sim::{
    Faults, Simulation, Strategy, audit_ledger, build_sit_request, corrupt_entry, create_identity,
};

const HANDS_PER_TABLE: u64 = 8;

/// The number of occurrences of each fault and outcome.
type EventCounts = BTreeMap<&'static str, usize>;

fn generate_form(rng: &mut StdRng) -> Form {
    let deal = if rng.random_ratio(1, 4) { DealMode::Referee } else { DealMode::Sealed };
    let supported: Vec<_> =
        Game::ALL.into_iter().filter(|&game| deal.max_seats(game) > 0).collect();
    let games: Vec<_> =
        (0..rng.random_range(1..=3)).map(|_| *supported.choose(rng).unwrap()).collect();
    let max_seats = games.iter().map(|&game| deal.max_seats(game)).min().unwrap();
    let seats = if rng.random_ratio(1, 12) { max_seats } else { rng.random_range(2..=4) };
    Form {
        games,
        hands_per_game: Some(2),
        seats: Some(seats as u8),
        deal: Some(deal),
        stack: Some(rng.random_range(5..100)),
        ante: Some(rng.random_range(0..2)),
        big_blind_ante: rng.random_ratio(1, 4),
        straddle: true,
        run_it_twice: deal == DealMode::Sealed && rng.random(),
        sit_and_go: rng.random_ratio(1, 8).then_some(7),
        pause: Some(rng.random_range(0..5)),
        absence: Some(rng.random_range(100..2_000)),
        ..Form::default()
    }
}

/// Submits the requests that each client needs to keep playing, as a bot would.
fn submit_upkeep_requests(sim: &mut Simulation) {
    for (index, client) in sim.clients.iter_mut().enumerate() {
        let Some(seat) = client
            .seat
            .as_ref()
            .filter(|seat| seat.is_caught_up() && seat.iter_pending_requests().next().is_none())
        else {
            continue;
        };
        let state = seat.get_table().unwrap().state();
        let request = match state.find_seat(seat.id()).and_then(|seat| state.get_occupant(seat)) {
            _ if !seat.has_sent_all_requests() => continue,
            _ if index == 0 && state.paused => {
                Request::OwnerCommand { command: OwnerCommand::Resume }
            }
            _ if index == 0 && !state.pending_players.is_empty() => Request::OwnerCommand {
                command: OwnerCommand::Approve { player: state.pending_players[0].id },
            },
            None if state.tournament.is_none() => build_sit_request(index, None),
            Some(occupant) if occupant.stack == 0 => {
                Request::TopUp { chips: sim.config.settings.stack }
            }
            Some(occupant) if occupant.sitting_out => Request::SitIn,
            _ => continue,
        };
        client.submit_request(request, &mut sim.context);
    }
}

fn generate_request(sim: &mut Simulation, index: usize) -> (usize, Request) {
    let player = sim.get_client_id(index);
    let chips = sim.context.rng.random_range(0..60);
    let as_owner = |command| (0, Request::OwnerCommand { command });
    match sim.context.rng.random_range(0..9) {
        0 => (index, Request::Leave),
        1 => (index, Request::SitOut),
        2 => (index, Request::TopUp { chips }),
        3 | 4 => (index, Request::Straddle { on: chips > 9 }),
        5 => as_owner(OwnerCommand::Pause),
        6 => as_owner(OwnerCommand::Remove { player }),
        7 => as_owner(OwnerCommand::Correct { player, stack: chips }),
        _ => as_owner(OwnerCommand::Stakes { stakes: Stakes::from_blinds(chips % 3, chips % 7) }),
    }
}

/// Sends client `index` a page that contradicts its log, checks its evidence, and restarts it.
/// Returns the name of the fault.
fn inject_equivocation(sim: &mut Simulation, index: usize) -> Option<&'static str> {
    let position = sim.clients[index].seat.as_ref()?.get_table()?.get_position();
    let mut page = sim.get_page(position.page).clone();
    let entry_index = sim.context.rng.random_range(0..position.entries.max(1)) as usize;
    let entry = page.entries.get(entry_index).filter(|_| position.entries > 0)?.clone();
    let kind = sim.context.rng.random_range(0..3);
    let faults = std::mem::take(&mut sim.context.faults);
    let fault_name = if kind == 0 && position.page == sim.host.open.initial_state.page {
        page.entries.push(entry);
        assert_eq!(
            audit_ledger(&sim.send_forged_page(index, page).host_ledger).verdict,
            Verdict::Invalid
        );
        "host replays"
    } else if kind == 1 {
        page.entries.truncate(entry_index);
        sim.send_forged_page(index, page);
        "host rewinds"
    } else {
        page.entries.truncate(entry_index);
        let evidence = sim.send_forged_page(index, sim.with_unseated_request(page));
        assert_matches!(
            compare_ledgers(&evidence.local_ledger[..], &evidence.host_ledger[..]).unwrap(),
            Comparison::Fork(_)
        );
        "host forks"
    };
    sim.context.faults = faults;
    sim.kill_client(index, Some(1_000));
    Some(fault_name)
}

/// Injects a random fault and returns its name, or `None` if none was injected.
fn inject_fault(sim: &mut Simulation) -> Option<&'static str> {
    let index = sim.context.rng.random_range(0..sim.clients.len());
    sim.clients[index].seat.as_ref()?;
    let downtime = sim.context.rng.random_range(0..400_000);
    let table = sim.config.id();
    Some(match sim.context.rng.random_range(0..16) {
        0 | 1 => {
            sim.kill_client(index, Some(downtime));
            "client goes offline"
        }
        2 | 3 => {
            sim.kill_client(index, Some(downtime / 100));
            "client restarts"
        }
        4 | 5 => {
            sim.clients[index].lose_connection(&mut sim.context);
            "connection drops"
        }
        6 => {
            sim.restart_host();
            "host restarts"
        }
        7 | 8 => sim.clients[index]
            .corrupt_next_update(&mut sim.context)
            .then_some("message corrupted")?,
        9 => {
            sim.host.ignored_authors.insert(sim.get_client_id(index));
            "host ignores a seat"
        }
        10 => {
            sim.clients[index].entry_mutator = Some(Box::new(move |entry, context| {
                corrupt_entry(
                    &entry,
                    &create_identity(index),
                    table,
                    context.rng.random_range(1..40),
                )
                .unwrap_or(entry)
            }));
            "seat corrupts entries"
        }
        11 | 12 => inject_equivocation(sim, index)?,
        _ => {
            let (index, request) = generate_request(sim, index);
            sim.clients[index].seat.as_ref()?;
            sim.clients[index].submit_request(request, &mut sim.context);
            return None;
        }
    })
}

/// Stops all malicious behavior. The affected clients reconnect, since a client resends a dropped
/// entry only on a new connection.
fn clear_faults(sim: &mut Simulation) {
    for client in &mut sim.clients {
        if client.entry_mutator.take().is_some()
            | sim.host.ignored_authors.remove(&client.identity.id())
        {
            client.lose_connection(&mut sim.context);
        }
    }
}

fn simulate_table(seed: u64, counts: &mut EventCounts) {
    let rng = &mut StdRng::seed_from_u64(!seed);
    let form = generate_form(rng);
    let mut sim = Simulation::new(seed, &form, form.seats.unwrap().into());
    sim.label = format!("`cargo xtask simulate --seed {seed} --hands 1`: {}", sim.label);
    sim.context.faults =
        Faults { delay: *[5, 300, 2_000].choose(rng).unwrap(), duplicate: 50, crash: 3 };
    for client in &mut sim.clients {
        client.style = *[Strategy::Random, Strategy::Random, Strategy::DrawsAll, Strategy::Shoves]
            .choose(rng)
            .unwrap();
        client.verifies_eagerly = rng.random_ratio(1, 4);
        client.seat = None;
    }
    let mut faulty_pages = BTreeSet::new();
    let mut rounds = 0;
    while sim.get_state().hands < HANDS_PER_TABLE && !sim.get_table().is_over() {
        let hands = sim.get_state().hands;
        let crashes = sim.context.crash_count;
        let page = sim.get_table().get_position().page;
        for _ in 0..rng.random_range(1..20 * sim.clients.len()) {
            if !sim.run_next_event() {
                assert_eq!(sim.get_table().get_step(), Step::Lobby, "the simulation is deadlocked");
                // A client may have ignored a corrupted update as a duplicate, and fallen behind.
                sim.restart_host();
            }
            if sim.get_table().get_step() == Step::Lobby
                || sim.get_table().get_position().page != page
            {
                submit_upkeep_requests(&mut sim);
            }
        }
        submit_upkeep_requests(&mut sim);
        if rng.random() {
            clear_faults(&mut sim);
        }
        if let Some(kind) = inject_fault(&mut sim) {
            *counts.entry(kind).or_default() += 1;
            faulty_pages.insert(sim.get_table().get_position().page);
        }
        *counts.entry("crash at a write").or_default() += sim.context.crash_count - crashes;
        rounds = if sim.get_state().hands > hands { 0 } else { rounds + 1 };
        assert!(rounds < 1_000, "no hand ends");
    }
    clear_faults(&mut sim);
    sim.restart_host();
    let report = sim.check_and_audit();
    let hands = &sim.host.hands;
    let actions = hands.iter().flat_map(|record| record.hand.actions());
    for (kind, count) in [
        ("tables", 1),
        ("hands", hands.len()),
        ("faulty hands", hands.iter().filter(|record| faulty_pages.contains(&record.page)).count()),
        (
            "showdowns",
            hands.iter().filter(|record| record.hand.outcome().unwrap().showdown).count(),
        ),
        ("timeouts", actions.filter(|action| matches!(action, Action::Forfeit { .. })).count()),
        ("re-deals", report.redeals as usize),
    ] {
        *counts.entry(kind).or_default() += count;
    }
}

/// Simulates tables with consecutive seeds from `first_seed`, until `hands` hands have had a fault
/// other than delays, duplicates and crashes.
fn simulate_tables(first_seed: u64, hands: usize) -> EventCounts {
    let mut counts = EventCounts::from([("faulty hands", 0)]);
    for seed in first_seed.. {
        simulate_table(seed, &mut counts);
        if counts["faulty hands"] >= hands {
            break;
        } else if seed % 100 == 99 {
            eprintln!("{} faulty hands by seed {seed}", counts["faulty hands"]);
        }
    }
    counts
}

#[test]
fn faults_cause_no_deadlock_or_violation() {
    let counts = simulate_tables(0, 100);
    assert_eq!(counts.len(), 17, "an event kind never occurred: {counts:#?}");
    assert!(counts.values().all(|&count| count > 0), "an event kind never occurred: {counts:#?}");
}

#[test]
#[ignore = "takes minutes: cargo xtask simulate"]
fn survives_faults_at_many_tables() {
    let read_variable =
        |name| std::env::var(name).expect("cargo xtask simulate sets this").parse::<u64>().unwrap();
    let counts =
        simulate_tables(read_variable("CUTCARD_SEED"), read_variable("CUTCARD_HANDS") as usize);
    counts.iter().for_each(|(kind, count)| println!("{count:>8} {kind}"));
}
