//! A complete table in one thread: a dealer and its seats, connected in memory under a virtual
//! clock.

use std::collections::VecDeque;
use std::sync::Arc;

use cutcard_protocol::ledger::{self, Page};
use cutcard_protocol::messages::{Role, ToClient, ToHost};
use cutcard_protocol::{
    CreateTableRequest, Dealer, Decision, GameSettings, Hash, Identity, Millis, Output, Seat, Turn,
    VerifiedTableConfig, Violation, encode,
};
use rand::CryptoRng;

/// The longest jump of the virtual clock. A table with no earlier timer counts as idle.
const IDLE_LIMIT: Millis = 60_000;

/// The result of [`LocalTable::poll_output`].
pub enum LocalOutput {
    /// A client's index and an output of its seat. [`Output::Send`] is handled internally.
    Output(usize, Output),
    /// The ledger frame of a page that has just closed.
    Page(Vec<u8>),
}

/// A table with no network. Every message is still encoded, signed and checked as it would be on
/// one.
pub struct LocalTable<R> {
    config: VerifiedTableConfig,
    dealer: Dealer,
    seats: Vec<Seat>,
    inboxes: Vec<VecDeque<Arc<[u8]>>>,
    page: Page,
    now: Millis,
    rng: R,
}

impl<R: CryptoRng> LocalTable<R> {
    /// Creates a table with `client_count` connected clients, none of them seated. The first is the
    /// owner.
    pub fn new(
        settings: GameSettings,
        client_count: usize,
        now: Millis,
        mut rng: R,
    ) -> Result<Self, Violation> {
        let host = Identity::generate_random(&mut rng);
        let identities =
            (0..client_count.max(1)).map(|_| Identity::generate_random(&mut rng)).collect();
        Self::with_identities(settings, host, identities, now, rng)
    }

    /// Like [`LocalTable::new`], with the given identities. `identities` must not be empty.
    pub(crate) fn with_identities(
        settings: GameSettings,
        host: Identity,
        identities: Vec<Identity>,
        now: Millis,
        mut rng: R,
    ) -> Result<Self, Violation> {
        let config = CreateTableRequest::new(&identities[0], host.id(), settings, &mut rng)
            .sign_as_host(&host)?;
        let mut dealer = Dealer::new(host, config.clone(), now);
        identities.iter().for_each(|identity| dealer.set_connected(identity.id(), true, now));
        let initial_messages = std::iter::once(ToClient::build_hello(&config, Hash::default()))
            .chain(dealer.build_sync_messages(now));
        let inbox: VecDeque<_> = initial_messages.map(|message| encode(&message).into()).collect();
        Ok(Self {
            inboxes: vec![inbox; identities.len()],
            seats: identities
                .into_iter()
                .map(|identity| Seat::new(identity, config.id(), Role::Player))
                .collect(),
            page: dealer.get_published_page().0.page,
            config,
            dealer,
            now,
            rng,
        })
    }

    /// Returns the seat of the client at `client_index`.
    pub fn seat_mut(&mut self, client_index: usize) -> &mut Seat {
        &mut self.seats[client_index]
    }

    /// Applies `decision` to `turn` for the client at `client_index`.
    pub fn apply_decision(
        &mut self,
        client_index: usize,
        turn: &Turn,
        decision: &Decision,
    ) -> Result<(), Violation> {
        self.seats[client_index].submit_decision(turn.id, decision, &mut self.rng)
    }

    /// Encodes the part of the ledger that precedes the pages.
    pub fn encode_ledger_start(&self) -> Vec<u8> {
        ledger::encode_start(self.config.as_signed(), 0)
    }

    /// Encodes the part of the ledger that follows the pages returned so far.
    pub fn encode_ledger_end(&self) -> Vec<u8> {
        let (open_page, trailer) = self.dealer.get_published_page();
        ledger::encode_end(Some(&open_page).filter(|last| !last.page.entries.is_empty()), &trailer)
    }

    /// Runs until the next output. The clock advances only when the dealer and all seats are idle.
    /// Returns `None` if no timer expires within a minute.
    pub fn poll_output(&mut self) -> Result<Option<LocalOutput>, Violation> {
        loop {
            for client_index in 0..self.seats.len() {
                if let Some(output) = self.run_seat(client_index) {
                    return Ok(Some(LocalOutput::Output(client_index, output)));
                }
            }
            let Some(commit) = self.dealer.poll(self.now, &mut self.rng)? else {
                let wakeups = self
                    .seats
                    .iter()
                    .filter_map(Seat::next_wakeup)
                    .chain(self.dealer.next_wakeup());
                match wakeups.min().filter(|&time| time <= self.now + IDLE_LIMIT) {
                    Some(time) => self.now = time.max(self.now + 1),
                    None => return Ok(None),
                }
                continue;
            };
            self.page.entries.extend_from_slice(&commit.update.entries);
            let message: Arc<[u8]> = encode(&ToClient::Update(Box::new(commit.update))).into();
            self.inboxes.iter_mut().for_each(|inbox| inbox.push_back(message.clone()));
            if let Some(initial_state) = commit.next_state {
                let closed_page =
                    std::mem::replace(&mut self.page, Page { initial_state, entries: Vec::new() });
                return Ok(Some(LocalOutput::Page(ledger::encode_page_frame(&encode(
                    &closed_page,
                )))));
            }
        }
    }

    fn run_seat(&mut self, client_index: usize) -> Option<Output> {
        let seat = &mut self.seats[client_index];
        let inbox = &mut self.inboxes[client_index];
        loop {
            match seat.poll(self.now, &mut self.rng) {
                Some(Output::Send(message)) => {
                    if let ToHost::Entry(entry) = *message
                        && let Err(refusal) = self.dealer.submit_entry(entry, self.now)
                    {
                        inbox.push_back(encode(&refusal).into());
                    }
                }
                Some(output) => return Some(output),
                None => seat.handle_message(&inbox.pop_front()?, self.now),
            }
        }
    }
}
