//! A deterministic simulation of a table: the real `Dealer` and `Seat`s, a virtual clock, and one
//! seed for all randomness.

mod checks;
mod client;
mod forgery;
mod host;
mod strategy;

use std::sync::Arc;

use cutcard_protocol::ledger::Page;
use cutcard_protocol::{
    Body, CreateTableRequest, Decision, Entry, Form, HandRecord, Id, Identity, Kind, Millis,
    Notice, OwnerCommand, Request, SeatRequest, Seed, Step, Table, TableState, Turn,
    VerifiedTableConfig, ViolationKind,
};
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

pub use self::checks::{audit_ledger, fill_in_hole_cards};
pub use self::client::Client;
pub use self::forgery::corrupt_entry;
pub use self::host::Host;
pub use self::strategy::Strategy;

const NAMES: [&str; 10] = ["Ann", "Bob", "Cy", "Dee", "Eve", "Fay", "Gus", "Hal", "Ivy", "Jo"];

/// The number of events after which `run_until` reports a livelock.
const MAX_EVENTS: usize = 200_000;

/// Creates the identity of client `index`. The fuzzers sign with the same identities.
pub fn create_identity(index: usize) -> Identity {
    Identity::new(Seed([index as u8; 32]))
}

/// The `index` of the host's identity.
pub const HOST_IDENTITY_INDEX: usize = 15;

/// The rates of random faults. Probabilities are in thousandths.
#[derive(Clone, Copy, Default)]
pub struct Faults {
    /// The maximum message latency, in addition to a fixed 1 ms.
    pub delay: Millis,
    /// The probability that an entry or an update is delivered twice.
    pub duplicate: u32,
    /// The probability that a process crashes at a write.
    pub crash: u32,
}

/// The moment of a crash, relative to a write.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CrashPoint {
    BeforeWriting,
    AfterWriting,
}

/// The virtual clock, random generator and fault settings that all processes share.
pub struct SimulationContext {
    pub now: Millis,
    pub rng: StdRng,
    pub faults: Faults,
    /// The number of writes so far, by all processes.
    pub write_count: usize,
    /// The index of the write at which the writing process crashes.
    pub crash_at: Option<(usize, CrashPoint)>,
    pub crash_count: usize,
}

impl SimulationContext {
    pub fn sample_per_mille(&mut self, per_mille: u32) -> bool {
        per_mille > 0 && self.rng.random_ratio(per_mille, 1000)
    }

    fn sample_arrival_time(&mut self) -> Millis {
        self.now + 1 + self.rng.random_range(0..=self.faults.delay)
    }

    fn sample_crash(&mut self) -> Option<CrashPoint> {
        self.write_count += 1;
        let planned = self
            .crash_at
            .filter(|&(index, _)| index + 1 == self.write_count)
            .map(|(_, crash)| crash);
        let crash_point = if self.sample_per_mille(500) {
            CrashPoint::BeforeWriting
        } else {
            CrashPoint::AfterWriting
        };
        let crash = planned.or(self.sample_per_mille(self.faults.crash).then_some(crash_point));
        self.crash_count += usize::from(crash.is_some());
        crash
    }
}

/// A host and its clients. Client 0 owns the table.
pub struct Simulation {
    /// The description to print if a test fails.
    pub label: String,
    pub context: SimulationContext,
    pub config: VerifiedTableConfig,
    pub host: Host,
    pub clients: Vec<Client>,
}

impl Drop for Simulation {
    fn drop(&mut self) {
        if std::thread::panicking() {
            let table = self.get_table();
            eprintln!(
                "{} failed at {:?}, waiting for {}",
                self.label,
                table.get_position(),
                table.get_step()
            );
        }
    }
}

/// Builds the options for a table of one `game`, given by its code.
pub fn build_form(game: &str, seats: u8) -> Form {
    Form { games: vec![game.parse().unwrap()], seats: Some(seats), ..Form::default() }
}

/// Builds the seat request of client `index`.
pub fn build_sit_request(index: usize, buy_in: Option<u64>) -> Request {
    Request::Sit(SeatRequest {
        name: NAMES[index].parse().unwrap(),
        kind: Kind::Bot,
        seat: None,
        buy_in,
    })
}

impl Simulation {
    /// Creates an empty table with `clients` connected clients.
    pub fn new(seed: u64, form: &Form, clients: usize) -> Self {
        let mut rng = StdRng::seed_from_u64(seed);
        let now = 1_800_000_000_000;
        let host = create_identity(HOST_IDENTITY_INDEX);
        let config = CreateTableRequest::new(
            &create_identity(0),
            host.id(),
            form.terms().unwrap(),
            &mut rng,
        )
        .sign_as_host(&host)
        .unwrap();
        Self {
            label: format!(
                "seed {seed} ({:?}, {} seats)",
                config.settings.games, config.settings.seats
            ),
            context: SimulationContext {
                now,
                rng,
                faults: Faults::default(),
                write_count: 0,
                crash_at: None,
                crash_count: 0,
            },
            host: Host::new(host, config.clone(), now),
            clients: (0..clients)
                .map(|index| Client::new(create_identity(index), config.id(), now))
                .collect(),
            config,
        }
    }

    /// Creates a table at which each client has the seat of its index and plays `strategy`. No hand
    /// has begun, and seat 0 gets the button.
    pub fn with_seated_players(seed: u64, form: &Form, players: usize, strategy: Strategy) -> Self {
        let mut sim = Self::new(seed, form, players);
        for index in 0..players {
            sim.clients[index].style = strategy;
            sim.submit_request(index, build_sit_request(index, None)).unwrap();
        }
        sim
    }

    /// Returns the host's table.
    pub fn get_table(&self) -> &Table {
        self.host.dealer.table()
    }

    pub fn get_state(&self) -> &TableState {
        self.get_table().state()
    }

    pub fn get_client_id(&self, index: usize) -> Id {
        self.clients[index].identity.id()
    }

    /// Returns the stack of client `index` as of the last finished hand, if it is seated.
    pub fn get_stack(&self, index: usize) -> Option<u64> {
        Some(
            self.get_state()
                .get_occupant(self.get_state().find_seat(self.get_client_id(index))?)?
                .stack,
        )
    }

    /// Returns the indexes of the clients whose responses the table waits for.
    pub fn list_awaited_clients(&self) -> Vec<usize> {
        (0..self.clients.len())
            .filter(|&index| {
                self.get_table().find_awaited_party(self.get_client_id(index)).is_some()
            })
            .collect()
    }

    /// Returns page `number` from the host's store, whether closed or open.
    pub fn get_page(&self, number: u64) -> &Page {
        self.host.closed.get(number as usize).unwrap_or(&self.host.open)
    }

    fn next_event_time(&self) -> Option<Millis> {
        self.clients
            .iter()
            .filter_map(Client::next_event_time)
            .chain(self.host.dealer.next_wakeup())
            .min()
    }

    /// Runs the next event. Returns whether there was one.
    pub fn run_next_event(&mut self) -> bool {
        let Some(time) = self.next_event_time() else { return false };
        self.context.now = self.context.now.max(time);
        let Self { context, host, clients, .. } = self;
        let is_due = |time: Option<Millis>| time.is_some_and(|time| time <= context.now);
        if let Some(index) = clients.iter().position(|client| is_due(client.next_host_event_time()))
        {
            host.handle_client_event(index, clients, context);
        } else if let Some(client) =
            clients.iter_mut().find(|client| is_due(client.next_event_time()))
        {
            client.handle_wakeup(context);
        } else {
            host.poll_dealer(clients, context);
        }
        true
    }

    /// Runs until `predicate` holds. Panics on a deadlock or a livelock.
    #[track_caller]
    pub fn run_until(&mut self, mut predicate: impl FnMut(&Self) -> bool) {
        for _ in 0..MAX_EVENTS {
            if predicate(self) {
                return;
            }
            assert!(self.run_next_event(), "the simulation is deadlocked");
        }
        panic!("the predicate is false after {MAX_EVENTS} events");
    }

    #[track_caller]
    pub fn run_until_step(&mut self, step: Step) {
        self.run_until(|sim| sim.get_table().get_step() == step);
    }

    /// Advances the virtual clock by `time`, running the events that become due.
    pub fn advance_time(&mut self, time: Millis) {
        let end = self.context.now + time;
        self.run_until(|sim| sim.next_event_time().is_none_or(|next| next > end));
        self.context.now = end;
    }

    /// Runs until the current or next hand ends, and returns its record.
    #[track_caller]
    pub fn play_hand(&mut self) -> Arc<HandRecord> {
        let hand_count = self.host.hands.len();
        self.run_until(|sim| sim.host.hands.len() > hand_count);
        self.host.hands[hand_count].clone()
    }

    /// Submits `request` as client `index`, and runs until it is logged or rejected. The error is
    /// the reason for the rejection.
    #[track_caller]
    pub fn submit_request(&mut self, index: usize, request: Request) -> Result<(), String> {
        let notice_count = self.clients[index].notices.len();
        self.clients[index].submit_request(request, &mut self.context);
        let find_reply = |sim: &Self| {
            sim.clients[index].notices[notice_count..].iter().find_map(|notice| match notice {
                Notice::Logged(_) => Some(Ok(())),
                Notice::Refused { request: Some(_), reason } => Some(Err(reason.clone())),
                _ => None,
            })
        };
        self.run_until(|sim| find_reply(sim).is_some());
        find_reply(self).unwrap()
    }

    #[track_caller]
    pub fn submit_owner_command(&mut self, command: OwnerCommand) -> Result<(), String> {
        self.submit_request(0, Request::OwnerCommand { command })
    }

    /// Submits `request` as client `index`, and returns the kind of violation that rejects it.
    #[track_caller]
    pub fn expect_rejected_request(&mut self, index: usize, request: Request) -> ViolationKind {
        let reason =
            self.submit_request(index, request.clone()).expect_err("the request is rejected");
        // A rejection carries only text, so recover the kind from a copy of the host's table.
        let mut table = self.get_table().clone();
        let body = Body::Request {
            page: table.get_position().page,
            counter: table.next_counter(self.get_client_id(index)),
            request,
        };
        let entry = Entry::sign(&self.clients[index].identity, table.id(), body);
        let violation = table.apply(&entry).expect_err("the table rejects the request");
        assert_eq!(violation.format_message(), reason);
        *violation.kind
    }

    /// Submits `command` as the owner, and returns the kind of violation that rejects it.
    #[track_caller]
    pub fn expect_rejected_command(&mut self, command: OwnerCommand) -> ViolationKind {
        self.expect_rejected_request(0, Request::OwnerCommand { command })
    }

    /// Sets the stack of client `index` as the owner, and runs until the table has resumed.
    #[track_caller]
    pub fn correct_stack(&mut self, index: usize, stack: u64) {
        let command = OwnerCommand::Correct { player: self.get_client_id(index), stack };
        self.clients[0].submit_request(Request::OwnerCommand { command }, &mut self.context);
        self.run_until(|sim| sim.get_seat(0).has_sent_all_requests());
    }

    pub fn get_seat(&self, index: usize) -> &cutcard_protocol::Seat {
        self.clients[index].seat.as_ref().expect("the client is running")
    }

    /// Runs until a client of [`Strategy::Manual`] has a decision to make.
    #[track_caller]
    pub fn wait_for_turn(&mut self) -> (usize, Turn) {
        let find_turn = |sim: &Self| {
            let manual = sim
                .list_awaited_clients()
                .into_iter()
                .filter(|&index| sim.clients[index].style == Strategy::Manual);
            let mut turns =
                manual.filter_map(|index| Some((index, sim.clients[index].get_turn()?)));
            turns.find(|(_, turn)| turn.id == sim.get_table().step_hash())
        };
        self.run_until(|sim| find_turn(sim).is_some());
        find_turn(self).unwrap()
    }

    /// Submits `decisions` in turn order for the clients with [`Strategy::Manual`].
    #[track_caller]
    pub fn play_decisions(&mut self, decisions: impl IntoIterator<Item = Decision>) {
        for decision in decisions {
            let (index, turn) = self.wait_for_turn();
            self.clients[index].submit_decision(turn.id, &decision, &mut self.context).unwrap();
        }
    }

    pub fn set_style(&mut self, strategy: Strategy) {
        self.clients.iter_mut().for_each(|client| client.set_style(strategy, &mut self.context));
    }

    /// Kills client `index`. It restarts from its store after `time`, or never if that is `None`.
    pub fn kill_client(&mut self, index: usize, time: Option<Millis>) {
        self.clients[index].kill_process(time.map(|time| self.context.now + time));
    }

    /// Restarts client `index` from its store, and runs until it has caught up.
    pub fn restart_client(&mut self, index: usize) {
        self.kill_client(index, Some(0));
        self.run_until(|sim| sim.clients[index].is_caught_up());
    }

    /// Restarts the host from its store.
    pub fn restart_host(&mut self) {
        self.host.restart_process(&mut self.clients, &mut self.context);
    }
}
