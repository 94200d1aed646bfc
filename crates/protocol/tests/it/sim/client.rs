//! A simulated client process: a `Seat`, a store that survives crashes, a connection, and a
//! strategy.

use std::collections::{BTreeMap, VecDeque};

use cutcard_protocol::messages::{ToClient, ToHost, Update};
use cutcard_protocol::{
    Body, Decision, Entry, Event, Hash, Identity, Millis, MisbehaviorEvidence, Notice, Output,
    Request, RuntimeCounter, Seat, Store, StoredPage, Turn, Violation, decode, encode,
    encode_ledger_ends, ledger,
};
use rand::RngExt;

use super::host::ClientEvent;
use super::{CrashPoint, SimulationContext, Strategy};

/// Replaces each response of a malicious client before it is sent.
pub type EntryMutator = Box<dyn FnMut(Entry, &mut SimulationContext) -> Entry>;

pub struct Client {
    pub identity: Identity,
    table: Hash,
    pub style: Strategy,
    /// Whether the seat verifies entries on arrival, as it does for an interactive client.
    pub verifies_eagerly: bool,
    pub entry_mutator: Option<EntryMutator>,
    /// Whether the player accepts every increase of the stakes or the stack.
    pub accepts_increases: bool,
    /// The running process, if there is one.
    pub seat: Option<Seat>,
    /// The time of the next connection, which first starts the process if it is not running.
    connect_at: Option<Millis>,
    /// The stored seat records. With `stored_pages`, they survive a restart.
    pub records: Vec<Vec<u8>>,
    pub stored_pages: Vec<StoredPage>,
    /// The messages in flight, each with its arrival time.
    inbox: VecDeque<(Millis, Vec<u8>)>,
    outbox: VecDeque<(Millis, ClientEvent)>,
    /// Whether the host broadcasts updates to this client.
    pub subscribed: bool,
    /// The responses signed by step hash. These outputs accumulate across restarts.
    pub responses: BTreeMap<Hash, Entry>,
    pub events: Vec<Event>,
    pub notices: Vec<Notice>,
    pub evidence: Option<Box<MisbehaviorEvidence>>,
    pub reconnect_count: usize,
}

impl Client {
    pub fn new(identity: Identity, table: Hash, now: Millis) -> Self {
        Self {
            seat: Some(Seat::from_records(identity.clone(), table, &[]).unwrap()),
            identity,
            table,
            style: Strategy::Calls,
            verifies_eagerly: false,
            entry_mutator: None,
            accepts_increases: true,
            connect_at: Some(now),
            records: Vec::new(),
            stored_pages: Vec::new(),
            inbox: VecDeque::new(),
            outbox: VecDeque::new(),
            subscribed: false,
            responses: BTreeMap::new(),
            events: Vec::new(),
            notices: Vec::new(),
            evidence: None,
            reconnect_count: 0,
        }
    }

    pub fn is_caught_up(&self) -> bool {
        self.seat.as_ref().is_some_and(Seat::is_caught_up)
    }

    pub fn get_turn(&self) -> Option<Turn> {
        self.seat.as_ref().filter(|seat| seat.is_caught_up())?.get_turn()
    }

    pub(super) fn next_host_event_time(&self) -> Option<Millis> {
        self.outbox.front().map(|&(at, _)| at)
    }

    pub(super) fn pop_host_event(&mut self) -> ClientEvent {
        self.outbox.pop_front().unwrap().1
    }

    pub(super) fn next_event_time(&self) -> Option<Millis> {
        let arrival = self.inbox.front().map(|&(at, _)| at);
        let wakeup = self.seat.as_ref().and_then(Seat::next_wakeup);
        [self.next_host_event_time(), self.connect_at, arrival, wakeup].into_iter().flatten().min()
    }

    /// Queues a `message` from the host for delivery.
    pub(super) fn enqueue_message(&mut self, message: &ToClient, context: &mut SimulationContext) {
        self.inbox.push_back((context.sample_arrival_time(), encode(message)));
    }

    /// Flips a bit of the next update in flight. Returns whether there was one.
    pub fn corrupt_next_update(&mut self, context: &mut SimulationContext) -> bool {
        let is_update = |bytes: &[u8]| matches!(decode(bytes), Ok(ToClient::Update(_)));
        let Some((_, bytes)) = self.inbox.iter_mut().find(|(_, bytes)| is_update(bytes)) else {
            return false;
        };
        let at = context.rng.random_range(1..bytes.len());
        bytes[at] ^= 1 << context.rng.random_range(0..8);
        true
    }

    pub(super) fn handle_wakeup(&mut self, context: &mut SimulationContext) {
        if self.connect_at.take_if(|at| *at <= context.now).is_some() {
            if self.seat.is_none() {
                let seat = Seat::from_records(self.identity.clone(), self.table, &self.records)
                    .expect("the store is valid");
                self.seat =
                    Some(if self.verifies_eagerly { seat.with_eager_verification() } else { seat });
            }
            self.outbox.push_back((context.sample_arrival_time(), ClientEvent::Opened));
        } else if let Some((_, bytes)) = self.inbox.pop_front_if(|(at, _)| *at <= context.now) {
            self.handle_message(&bytes, context);
        }
        self.drain_outputs(context);
    }

    /// Restarts from `self.records`, and checks them against `counter` at `wall_clock`.
    pub fn restart_with_counter(
        &mut self,
        counter: RuntimeCounter,
        wall_clock: Millis,
        context: &mut SimulationContext,
    ) {
        self.kill_process(Some(context.now));
        let mut seat =
            Seat::from_records(self.identity.clone(), self.table, &self.records).unwrap();
        seat.check_rollback(counter, context.now, wall_clock);
        self.seat = Some(seat);
        self.drain_outputs(context);
    }

    /// Delivers `bytes` to the seat immediately, ahead of the messages in flight.
    pub fn handle_message(&mut self, bytes: &[u8], context: &mut SimulationContext) {
        self.seat.as_mut().expect("the client is running").handle_message(bytes, context.now);
        self.drain_outputs(context);
    }

    pub fn handle_update(&mut self, update: Update, context: &mut SimulationContext) {
        self.handle_message(&encode(&ToClient::Update(Box::new(update))), context);
    }

    pub fn submit_request(&mut self, request: Request, context: &mut SimulationContext) {
        self.seat.as_mut().expect("the client is running").submit_request(request);
        self.drain_outputs(context);
    }

    pub fn submit_decision(
        &mut self,
        turn: Hash,
        decision: &Decision,
        context: &mut SimulationContext,
    ) -> Result<(), Violation> {
        self.seat.as_mut().expect("the client is running").submit_decision(
            turn,
            decision,
            &mut context.rng,
        )?;
        self.drain_outputs(context);
        Ok(())
    }

    pub fn set_style(&mut self, style: Strategy, context: &mut SimulationContext) {
        self.style = style;
        if let Some(turn) = self.get_turn() {
            self.decide_by_style(&turn, context);
            self.drain_outputs(context);
        }
    }

    fn decide_by_style(&mut self, turn: &Turn, context: &mut SimulationContext) {
        if let (Some(decision), Some(seat)) =
            (self.style.choose_decision(turn, &mut context.rng), &mut self.seat)
        {
            seat.submit_decision(turn.id, &decision, &mut context.rng)
                .expect("a choice that was offered is accepted");
        }
    }

    pub fn drain_outputs(&mut self, context: &mut SimulationContext) {
        while let Some(output) =
            self.seat.as_mut().and_then(|seat| seat.poll(context.now, &mut context.rng))
        {
            match output {
                Output::Mail { .. } => unreachable!("these tables have no cashiers"),
                Output::Store(store) => self.write_store(store, context),
                Output::Send(message) => self.send_message(*message, context),
                Output::Decide(turn) => self.decide_by_style(&turn, context),
                Output::Event(event) => self.events.push(event),
                Output::Notice(Notice::ConsentRequired(consent)) if self.accepts_increases => {
                    self.seat.as_mut().unwrap().accept_consent(&consent);
                }
                Output::Notice(notice) => self.notices.push(notice),
                Output::Reconnect(_) => {
                    self.reconnect_count += 1;
                    self.lose_connection(context);
                }
                Output::Dismissed(reason) => panic!("the client was dismissed: {reason}"),
                Output::Misbehavior(evidence) => {
                    let next_output = self
                        .seat
                        .as_mut()
                        .and_then(|seat| seat.poll(context.now, &mut context.rng));
                    assert!(
                        !matches!(next_output, Some(Output::Send(_))),
                        "the seat sent a message after detecting misbehavior"
                    );
                    self.evidence = Some(evidence);
                    self.kill_process(None);
                }
            }
        }
    }

    fn write_store(&mut self, store: Store, context: &mut SimulationContext) {
        let crash = context.sample_crash();
        match store {
            _ if crash == Some(CrashPoint::BeforeWriting) => {}
            Store::Append(record) => self.records.push(record),
            Store::StartPage { closed, record } => {
                self.stored_pages.extend(closed);
                self.records = vec![record];
            }
        }
        if crash.is_some() {
            self.kill_process(Some(context.now + context.rng.random_range(0..1_000)));
        }
    }

    fn send_message(&mut self, mut message: ToHost, context: &mut SimulationContext) {
        let mut copies = 1;
        if let ToHost::Entry(entry) = &mut message {
            let stored = self.records.iter().any(|record| record.ends_with(&entry.signature.0));
            assert!(stored, "an entry is sent before it is stored");
            if let Body::Response { step_hash, .. } = entry.body {
                let first = self.responses.entry(step_hash).or_insert_with(|| entry.clone());
                assert!(first == entry, "the seat signed two responses to one step");
                if let Some(mutate) = &mut self.entry_mutator {
                    *entry = mutate(entry.clone(), context);
                }
            }
            copies += usize::from(context.sample_per_mille(context.faults.duplicate));
        }
        for _ in 0..copies {
            self.outbox
                .push_back((context.sample_arrival_time(), ClientEvent::Message(encode(&message))));
        }
    }

    /// Closes the connection, dropping all messages in flight.
    fn close_connection(&mut self) {
        self.inbox.clear();
        self.outbox = [(0, ClientEvent::Closed)].into();
        self.subscribed = false;
    }

    /// Drops the connection of a running client, and schedules a reconnection.
    pub fn lose_connection(&mut self, context: &mut SimulationContext) {
        if let Some(seat) = &mut self.seat {
            seat.handle_disconnect();
            self.close_connection();
            self.connect_at = Some(context.now + context.rng.random_range(1..1_000));
        }
    }

    pub(super) fn kill_process(&mut self, restart_at: Option<Millis>) {
        self.close_connection();
        self.seat = None;
        self.connect_at = restart_at;
    }

    /// Encodes the client's copy of the ledger from its store.
    pub fn encode_ledger(&self) -> Vec<u8> {
        let [start, end] =
            encode_ledger_ends(&self.records, self.stored_pages.first().map(|page| page.number))
                .unwrap();
        [
            start,
            self.stored_pages
                .iter()
                .flat_map(|page| ledger::encode_page_frame(&page.bytes))
                .collect(),
            end,
        ]
        .concat()
    }
}
