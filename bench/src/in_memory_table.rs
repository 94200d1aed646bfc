//! A real `Dealer` and `Seat`s in memory, with separate CPU time totals. Every player calls, checks
//! down and shows.
//!
//! A seat's time includes all its work: decoding the host's messages, every check, its own key,
//! shuffle, shares and signatures, and encoding what it sends and stores.

use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use cutcard_protocol::ledger::{self, Page};
use cutcard_protocol::messages::{Role, ToClient, ToHost};
use cutcard_protocol::{
    Ask, CreateTableRequest, Dealer, Decision, Form, Hash, Identity, Kind, Millis, Output, Request,
    Seat, SeatRequest, Table, decode, encode,
};
use rand::SeedableRng;
use rand::rngs::StdRng;

use crate::clock::add_cpu_time;

pub struct InMemoryTable {
    dealer: Dealer,
    /// The seats at odd indices verify each entry on arrival, as a person's seat does.
    pub seats: Vec<Seat>,
    /// The messages that the dealer has sent since the last round.
    broadcast: Vec<Vec<u8>>,
    page: Page,
    /// The closed pages, encoded as ledger frames.
    pub pages: Vec<Vec<u8>>,
    now: Millis,
    rng: StdRng,
}

/// The CPU time used by each seat and by the dealer.
pub struct CpuTimes {
    pub seats: Vec<Duration>,
    pub dealer: Duration,
}

impl InMemoryTable {
    pub fn new(seats: u8, form: Form) -> Result<Self> {
        let mut rng = StdRng::seed_from_u64(1);
        let now = 1;
        let host = Identity::generate_random(&mut rng);
        let settings = Form { seats: Some(seats), pause: Some(0), ..form }.terms()?;
        let config = CreateTableRequest::new(
            &Identity::generate_random(&mut rng),
            host.id(),
            settings,
            &mut rng,
        )
        .sign_as_host(&host)?;
        let mut dealer = Dealer::new(host, config.clone(), now);
        let seat = |number| {
            let seat = Seat::new(Identity::generate_random(&mut rng), config.id(), Role::Player);
            let mut seat = if number % 2 == 0 { seat } else { seat.with_eager_verification() };
            let name = format!("Player {number}").parse()?;
            seat.submit_request(Request::Sit(SeatRequest {
                name,
                kind: Kind::Bot,
                seat: None,
                buy_in: None,
            }));
            dealer.set_connected(seat.id(), true, now);
            Ok(seat)
        };
        let seats = (0..seats).map(seat).collect::<Result<_>>()?;
        let initial_messages = std::iter::once(ToClient::build_hello(&config, Hash::default()))
            .chain(dealer.build_sync_messages(now));
        let broadcast = initial_messages.map(|message| encode(&message)).collect();
        Ok(Self {
            page: dealer.get_published_page().0.page,
            dealer,
            seats,
            broadcast,
            pages: Vec::new(),
            now,
            rng,
        })
    }

    /// Returns the dealer's copy of the table.
    pub fn get_table(&self) -> &Table {
        self.dealer.table()
    }

    pub fn encode_ledger(&self) -> Vec<u8> {
        let start = ledger::encode_start(self.get_table().config().as_signed(), 0);
        [start, self.pages.concat(), ledger::encode_end(None, &self.dealer.get_published_page().1)]
            .concat()
    }

    /// Runs the seats and then the dealer, repeatedly, until `is_done` returns true.
    pub fn play_until(&mut self, is_done: impl Fn(&Self) -> bool) -> Result<CpuTimes> {
        let mut cpu_time =
            CpuTimes { seats: vec![Duration::ZERO; self.seats.len()], dealer: Duration::ZERO };
        while !is_done(self) {
            let received = std::mem::take(&mut self.broadcast);
            let mut sent = Vec::new();
            for (seat, cpu_time) in self.seats.iter_mut().zip(&mut cpu_time.seats) {
                sent.extend(add_cpu_time(cpu_time, || {
                    run_seat(seat, &received, self.now, &mut self.rng)
                })?);
            }
            if sent.is_empty() {
                self.now = self.now.max(self.dealer.next_wakeup().context("the table is stuck")?);
            }
            add_cpu_time(&mut cpu_time.dealer, || self.run_dealer(&sent))?;
        }
        Ok(cpu_time)
    }

    fn run_dealer(&mut self, received: &[Vec<u8>]) -> Result<()> {
        let mut entries = Vec::new();
        for message in received {
            if let ToHost::Entry(entry) = decode(message)? {
                entries.push(entry);
            }
        }
        ensure!(
            self.dealer.submit_entries(entries, self.now).iter().all(Result::is_ok),
            "the dealer rejected an entry"
        );
        while let Some(commit) = self.dealer.poll(self.now, &mut self.rng)? {
            self.page.entries.extend_from_slice(&commit.update.entries);
            self.broadcast.push(encode(&ToClient::Update(Box::new(commit.update))));
            if let Some(initial_state) = commit.next_state {
                let closed =
                    std::mem::replace(&mut self.page, Page { initial_state, entries: Vec::new() });
                self.pages.push(ledger::encode_page_frame(&encode(&closed)));
            }
        }
        Ok(())
    }
}

/// Delivers the `received` messages to `seat`, and returns the messages that it sends.
fn run_seat(
    seat: &mut Seat,
    received: &[Vec<u8>],
    now: Millis,
    rng: &mut StdRng,
) -> Result<Vec<Vec<u8>>> {
    let mut sent = Vec::new();
    let mut received = received.iter();
    loop {
        match seat.poll(now, rng) {
            Some(Output::Send(message)) => sent.push(encode(&message)),
            Some(Output::Decide(turn)) => {
                let decision = if turn.prompt == Ask::Showdown {
                    Decision::Show { slots: None }
                } else {
                    Decision::Call
                };
                seat.submit_decision(turn.id, &decision, rng)?;
            }
            Some(
                output @ (Output::Misbehavior(_) | Output::Reconnect(_) | Output::Dismissed(_)),
            ) => bail!("{output:?}"),
            Some(_) => {}
            None => match received.next() {
                Some(message) => seat.handle_message(message, now),
                None => return Ok(sent),
            },
        }
    }
}
