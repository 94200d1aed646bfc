//! The host's role at one table: it orders entries, runs the timers and posts its own shares. It
//! does no I/O.

mod actions;
mod ledger_clock;
mod pacing;
mod page_buffer;
mod submission;

use std::collections::BTreeSet;
use std::sync::Arc;

use rand::CryptoRng;

use self::ledger_clock::LedgerClock;
use self::pacing::Pacing;
use self::page_buffer::PageBuffer;
use crate::config::VerifiedTableConfig;
use crate::hand::{HandRecord, HandSecret};
use crate::ledger::{OpenPage, Page, SignedLogHash, Trailer};
use crate::messages::{ToClient, Update};
use crate::primitives::{Id, Identity, Millis, Seed, Violation};
use crate::roles::timer::{Clock, has_connected_seat};
use crate::state::TableState;
use crate::table::{LogPosition, Table};

/// New entries, which the host must make durable before it broadcasts them.
pub struct Commit {
    /// The new entries, all of one page.
    pub update: Update,
    /// The seed of the host's hand secret, if these entries begin a hand.
    pub seed: Option<Seed>,
    /// The next page's initial state, if these entries close a page. The stored seed can then be
    /// deleted.
    pub next_state: Option<Arc<TableState>>,
}

/// The host of one table.
///
/// Each `now` is the wall clock at the process's start plus the monotonic time since.
pub struct Dealer {
    identity: Identity,
    table: Table,
    page: PageBuffer,
    secret: Option<HandSecret>,
    /// The seed of `secret`, until a commit has carried it.
    new_seed: Option<Seed>,
    clock: Clock,
    ledger_clock: LedgerClock,
    connected: BTreeSet<Id>,
    pacing: Pacing,
    /// The number of the last hand whose receipt is known to be in the anchor contract.
    last_anchored_hand: u64,
}

fn sign_log_hash(host: &Identity, table: &Table) -> SignedLogHash {
    SignedLogHash::new(host, table.id(), table.get_position(), table.log_hash())
}

impl Dealer {
    /// Creates the dealer of a new table.
    pub fn new(identity: Identity, config: VerifiedTableConfig, now: Millis) -> Self {
        let table = Table::new(config);
        let page = Page { initial_state: table.state().clone(), entries: Vec::new() };
        Self::from_parts(identity, table, page, None, now)
    }

    /// Restores a dealer from its stored open `page` and hand `seed`. The same hand continues.
    pub fn from_stored_page(
        identity: Identity,
        config: VerifiedTableConfig,
        page: Page,
        seed: Option<Seed>,
        now: Millis,
    ) -> Result<Self, Violation> {
        let mut table = Table::open(config, page.initial_state.clone())?;
        table.apply_all(&page.entries)?;
        Ok(Self::from_parts(identity, table, page, seed, now))
    }

    fn from_parts(
        identity: Identity,
        table: Table,
        page: Page,
        seed: Option<Seed>,
        now: Millis,
    ) -> Self {
        let mut dealer = Self {
            page: PageBuffer::new(page, sign_log_hash(&identity, &table)),
            secret: seed.map(|seed| HandSecret::new(identity.id(), &seed)),
            clock: Clock::new(&table, now),
            ledger_clock: LedgerClock::new(&table, now),
            identity,
            table,
            new_seed: None,
            connected: BTreeSet::new(),
            pacing: Pacing::new(now),
            last_anchored_hand: 0,
        };
        dealer.update_ledger_clock(now);
        dealer
    }

    /// Returns the table, including entries that are not yet in a commit.
    pub fn table(&self) -> &Table {
        &self.table
    }

    /// Records whether `id` has a playing connection.
    pub fn set_connected(&mut self, id: Id, is_connected: bool, now: Millis) {
        if is_connected {
            self.connected.insert(id);
        } else {
            self.connected.remove(&id);
        }
        self.update_clocks(now);
    }

    /// Returns the hand whose first cards wait until its receipt is in the table's anchor contract.
    pub fn get_unanchored_hand(&self) -> Option<&HandRecord> {
        self.table.config().settings.anchor?;
        let is_first_deal = self.table.get_hand_state()?.is_first_deal();
        self.table.get_hand().filter(|hand| is_first_deal && hand.number != self.last_anchored_hand)
    }

    /// Records that the receipt of hand `hand_number` is in the anchor contract.
    pub fn set_anchored(&mut self, hand_number: u64) {
        self.last_anchored_hand = self.last_anchored_hand.max(hand_number);
    }

    fn has_connected_seat(&self) -> bool {
        has_connected_seat(&self.table, &self.connected)
    }

    fn update_clocks(&mut self, now: Millis) {
        self.clock.advance_to(&self.table, self.has_connected_seat(), now);
        self.pacing.observe_hand(&self.table, now);
        self.update_ledger_clock(now);
    }

    fn update_ledger_clock(&mut self, now: Millis) {
        self.ledger_clock.advance_to(now);
        let is_active = self.has_connected_seat() || self.next_action().is_some();
        self.ledger_clock.update_mode(&self.table, is_active);
    }

    /// Appends the host's entries that are due at `now`, and returns the next commit. Call it until
    /// it returns `None`, after every other call and at [`Dealer::next_wakeup`]. An error means
    /// that the table cannot continue.
    pub fn poll(
        &mut self,
        now: Millis,
        rng: &mut impl CryptoRng,
    ) -> Result<Option<Commit>, Violation> {
        self.update_clocks(now);
        while !self.is_page_closed()
            && let Some((_, action)) = self.next_action().filter(|(due_at, _)| *due_at <= now)
        {
            self.perform_action(action, now, rng)?;
        }
        if !self.page.is_flush_due(now) {
            return Ok(None);
        }
        let signed_log_hash = sign_log_hash(&self.identity, &self.table);
        let (from, entries) = self.page.flush(signed_log_hash);
        let next_state = self.is_page_closed().then(|| self.table.state().clone());
        let update = Update {
            from,
            initial_state: None,
            entries,
            signed_log_hash,
            trailer: next_state
                .as_ref()
                .map(|state| Trailer::new(&self.identity, self.table.id(), state)),
            countdown: self.clock.get_countdown(),
        };
        if let Some(state) = &next_state {
            self.pacing.handle_page_close(
                self.page.initial_state(),
                &self.table,
                &self.connected,
                now,
            );
            self.page.start_page(state.clone());
            self.secret = None;
        }
        Ok(Some(Commit { update, seed: self.new_seed.take(), next_state }))
    }

    fn is_page_closed(&self) -> bool {
        self.table.get_position().page > self.get_page_index()
    }

    /// Returns when [`Dealer::poll`] must next be called, if no entry arrives first.
    pub fn next_wakeup(&self) -> Option<Millis> {
        self.next_action()
            .map(|(due_at, _)| due_at)
            .into_iter()
            .chain(self.page.next_flush_at())
            .chain(self.ledger_clock.next_tick_at())
            .min()
    }

    /// Returns the committed part of the open page, and the trailer for the pages before it.
    pub fn get_published_page(&self) -> (OpenPage, Trailer) {
        let trailer = Trailer::new(&self.identity, self.table.id(), self.page.initial_state());
        (self.page.get_published_page(), trailer)
    }

    /// Returns the index of the open page.
    pub fn get_page_index(&self) -> u64 {
        self.page.initial_state().page
    }

    /// Returns the messages that complete a client's sync, after the closed pages that it lacks.
    pub fn build_sync_messages(&mut self, now: Millis) -> [ToClient; 2] {
        self.update_clocks(now);
        let (OpenPage { page, signed_log_hash }, trailer) = self.get_published_page();
        let update = Update {
            from: LogPosition { page: page.initial_state.page, entries: 0 },
            initial_state: Some(page.initial_state),
            entries: page.entries,
            signed_log_hash,
            trailer: Some(trailer),
            countdown: self.clock.get_countdown(),
        };
        [ToClient::Update(Box::new(update)), ToClient::CaughtUp]
    }
}
