//! The state machine that the host, every player and every auditor run.

mod attestations;
mod attribution;
mod claims;
mod position;
mod queries;
mod unverified;

use std::collections::BTreeMap;
use std::sync::Arc;

use cutcard_deck::signature::Verifier;
use cutcard_deck::{Batch, OwnPosts};

use self::attestations::PageAttestations;
pub use self::position::LogPosition;
pub(crate) use self::position::LogTip;
pub(crate) use self::unverified::UnverifiedTable;
use crate::config::VerifiedTableConfig;
use crate::entry::{Body, Claim, Entry, HostAction, Request, Signers, StepResponse};
use crate::hand::{Entrants, HandState, ResponseContext};
use crate::primitives::{
    EntryViolation, Hash, Id, Millis, Parties, RequestViolation, Violation, require,
};
use crate::state::{Event, EventBuffer, PageRequests, TableState};

#[derive(Clone)]
enum Stage {
    Lobby,
    Keys {
        entrants: Box<Entrants>,
        pending_parties: Parties,
    },
    Hand(Box<HandState>),
    /// The key step ended with fewer than two entrants.
    NoHand,
}

/// The state of a table after a sequence of verified entries. It holds no secret, and is cheap to
/// clone.
#[derive(Clone)]
pub struct Table {
    config: VerifiedTableConfig,
    state: Arc<TableState>,
    requests: PageRequests,
    /// The open page's attestations, or `None` at a table without cashiers.
    attestations: Option<Arc<PageAttestations>>,
    /// The refunds claimed in the open page, each with the cashiers that attested it.
    refunds: Arc<Vec<(Claim, Signers)>>,
    stage: Stage,
    log_hash: Hash,
    entry_count: u32,
    step_hash: Hash,
    /// A cache of decoded signing keys, cleared with each page.
    verifiers: Arc<BTreeMap<Id, Verifier>>,
}

impl Table {
    /// Creates the table before its first entry.
    pub fn new(config: VerifiedTableConfig) -> Self {
        let state = Arc::new(TableState::new(&config));
        Self::from_state(config, state)
    }

    /// Creates the table at the start of any page. Only the previous page can confirm
    /// `initial_state`, but every entry of this page is bound to it.
    pub fn open(
        config: VerifiedTableConfig,
        initial_state: Arc<TableState>,
    ) -> Result<Self, Violation> {
        initial_state.check_invariants(&config)?;
        Ok(Self::from_state(config, initial_state))
    }

    fn from_state(config: VerifiedTableConfig, state: Arc<TableState>) -> Self {
        let log_hash = state.compute_initial_hash(config.id());
        let attestations = PageAttestations::new(&config, &state);
        Self {
            config,
            state,
            requests: PageRequests::default(),
            attestations,
            refunds: Arc::default(),
            stage: Stage::Lobby,
            log_hash,
            entry_count: 0,
            step_hash: log_hash,
            verifiers: Arc::default(),
        }
    }

    /// Verifies `entry`, including its signature and proofs, and applies it. A rejected entry
    /// leaves the table unchanged.
    pub fn apply(&mut self, entry: &Entry) -> Result<Vec<Event>, Violation> {
        let (table, events) = self.with_entry(entry, &OwnPosts::default())?;
        *self = table;
        Ok(events.into_events())
    }

    /// Applies `entries`, verifying all their proofs in one batch. On a violation, the entries
    /// before the invalid one stay applied.
    pub fn apply_all(&mut self, entries: &[Entry]) -> Result<Vec<Event>, Violation> {
        let mut unverified = self.to_unverified(&OwnPosts::default());
        if entries.iter().all(|entry| unverified.push(entry).is_ok())
            && let Some((table, events)) = unverified.verify()
        {
            *self = table;
            return Ok(events.into_events());
        }
        // The batch does not identify the invalid entry, so apply them individually.
        let events =
            entries.iter().map(|entry| self.apply(entry)).collect::<Result<Vec<_>, _>>()?;
        Ok(events.concat())
    }

    /// Returns the table after `entry`, verifying everything except the posts in `own_posts`.
    pub(crate) fn with_entry(
        &self,
        entry: &Entry,
        own_posts: &OwnPosts,
    ) -> Result<(Self, EventBuffer), Violation> {
        let mut unverified = self.to_unverified(own_posts);
        let apply_result = unverified.push(entry);
        // An invalid proof takes precedence, since it can cause any other violation.
        let result = unverified.batch.verify().map_err(Violation::from).and(apply_result);
        result.map_err(|violation| self.attribute_violation(entry, violation))?;
        Ok((unverified.table, unverified.events))
    }

    fn is_current(&self, body: &Body) -> bool {
        match body {
            Body::Request { page, .. } | Body::Attest { page, .. } => *page == self.state.page,
            Body::Response { step_hash, .. } => *step_hash == self.step_hash,
            Body::HostAction { log_hash, .. } => *log_hash == self.log_hash,
        }
    }

    pub(crate) fn to_unverified(&self, own_posts: &OwnPosts) -> UnverifiedTable {
        UnverifiedTable {
            table: self.clone(),
            batch: Batch::with_trusted_posts(own_posts),
            events: EventBuffer::default(),
        }
    }

    fn apply_unverified(
        &mut self,
        entry: &Entry,
        batch: &mut Batch,
        events: &mut EventBuffer,
    ) -> Result<(), Violation> {
        let author = entry.author;
        let digest = entry.compute_digest(self.id());
        if !self.verifiers.contains_key(&author) {
            Arc::make_mut(&mut self.verifiers).insert(author, Verifier::new(&author.0)?);
        }
        batch.add_signature(&self.verifiers[&author], &digest.0, &entry.signature.0)?;
        if !self.is_current(&entry.body) {
            return Err(self.build_stale_entry_error());
        }
        require!(!self.is_over(), RequestViolation::TableClosed);
        self.log_hash = entry.compute_log_hash(self.log_hash, digest);
        self.entry_count += 1;
        let is_step_closed = match &entry.body {
            Body::Request { counter, request, .. } => {
                self.apply_request(author, *counter, request, events).map(|()| false)?
            }
            Body::Attest { attestation, .. } => {
                self.apply_attestation(author, attestation, events).map(|()| false)?
            }
            Body::Response { response, .. } => {
                self.apply_response(author, response, batch, events)?
            }
            Body::HostAction { log_hash, action } => {
                require!(author == self.config.host, EntryViolation::HostActionFromNonHost);
                self.apply_host_action(*log_hash, action, batch, events).map(|()| true)?
            }
        };
        if is_step_closed {
            self.step_hash = self.log_hash;
        }
        Ok(())
    }

    fn apply_request(
        &mut self,
        author: Id,
        counter: u32,
        request: &Request,
        events: &mut EventBuffer,
    ) -> Result<(), Violation> {
        self.requests.record_request(&self.state, author, counter)?;
        self.state.check_command_allowed(request)?;
        self.apply_or_queue_request(author, request, events)
    }

    fn apply_or_queue_request(
        &mut self,
        author: Id,
        request: &Request,
        events: &mut EventBuffer,
    ) -> Result<(), Violation> {
        match self.stage {
            Stage::Lobby => {
                Arc::make_mut(&mut self.state).apply_request(&self.config, author, request, events)
            }
            _ => self.requests.enqueue_request(&self.config, &self.state, author, request, events),
        }
    }

    fn apply_response(
        &mut self,
        author: Id,
        response: &StepResponse,
        batch: &mut Batch,
        events: &mut EventBuffer,
    ) -> Result<bool, Violation> {
        let party =
            self.find_awaited_party(author).ok_or_else(|| self.build_out_of_turn_error())?;
        let context = &mut ResponseContext {
            party,
            proof_context: self.build_proof_context(author, self.step_hash),
            batch,
            events,
        };
        match &mut self.stage {
            Stage::Hand(hand) => hand.apply_response(response, context),
            Stage::Keys { entrants, pending_parties } => {
                match response {
                    StepResponse::Pass => Arc::make_mut(&mut self.state).sit_out(party, events),
                    _ => entrants.add_entrant(response, context)?,
                }
                *pending_parties = pending_parties.without_parties(Parties::from_party(party));
                let is_step_closed = pending_parties.is_empty();
                if is_step_closed {
                    self.start_hand(events)?;
                }
                Ok(is_step_closed)
            }
            Stage::Lobby | Stage::NoHand => Err(self.build_out_of_turn_error()),
        }
    }

    /// Ends the key step, and starts a hand if at least two seats joined.
    fn start_hand(&mut self, events: &mut EventBuffer) -> Result<(), Violation> {
        if let Stage::Keys { entrants, .. } = std::mem::replace(&mut self.stage, Stage::NoHand)
            && entrants.get_seats().len() >= 2
        {
            let record =
                Arc::make_mut(&mut self.state).start_hand(&self.config, entrants.get_seats())?;
            self.stage = Stage::Hand(Box::new(HandState::new(record, &entrants, events)?));
        }
        Ok(())
    }

    fn apply_host_action(
        &mut self,
        log_hash: Hash,
        action: &HostAction,
        batch: &mut Batch,
        events: &mut EventBuffer,
    ) -> Result<(), Violation> {
        match action {
            HostAction::Begin { time, key } => {
                require!(self.can_begin(), EntryViolation::CannotBeginHand);
                let key =
                    batch.add_key(&self.build_proof_context(self.config.host, log_hash), key)?;
                Arc::make_mut(&mut self.state).set_time(*time)?;
                let entrants = Box::new(Entrants::new(self.config.settings.deal, key));
                self.stage =
                    Stage::Keys { entrants, pending_parties: self.state.get_ready_seats() };
                Ok(())
            }
            HostAction::Timeout { seats } => self.apply_timeout(*seats, events),
            HostAction::Close { time, stacks } => self.close_page(*time, stacks, events),
        }
    }

    fn apply_timeout(&mut self, seats: Parties, events: &mut EventBuffer) -> Result<(), Violation> {
        let late_seats = self.get_late_seats();
        require!(!late_seats.is_empty() && seats == late_seats, EntryViolation::WrongTimeoutSeats);
        require!(
            self.is_timeout_witnessed(),
            EntryViolation::TimeoutNotWitnessed { quorum: self.config.get_quorum() }
        );
        let step = self.get_step();
        for seat in late_seats.iter() {
            Arc::make_mut(&mut self.state).apply_timeout(seat, self.step_hash, step, events);
        }
        match &mut self.stage {
            Stage::Hand(hand) => hand.apply_timeout(events),
            _ => self.start_hand(events),
        }
    }

    fn close_page(
        &mut self,
        time: Millis,
        stacks: &[u64],
        events: &mut EventBuffer,
    ) -> Result<(), Violation> {
        let expected = self
            .get_final_stacks()
            .ok_or_else(|| EntryViolation::PrematureClose { step: self.get_step() })?;
        require!(
            stacks == expected,
            EntryViolation::WrongStacks { actual: stacks.to_vec(), expected }
        );
        require!(self.is_checkpointed(), EntryViolation::CloseBeforeCheckpoint);
        let mut state = TableState::clone(&self.state);
        state.set_time(time)?;
        if let Stage::Hand(hand) = &self.stage {
            events.push_event(Event::HandEnded(Arc::new(hand.public.record.clone())));
            state.apply_hand_result(&self.config, &hand.public.record, stacks, events);
        }
        self.requests.apply_queued(&self.config, &mut state, events);
        state.redeem_receipts(&self.config, events);
        state.start_next_page(&self.config, self.log_hash, events);
        let state = Arc::new(state);
        events.push_event(Event::PageClosed(state.clone()));
        *self = Self::from_state(self.config.clone(), state);
        Ok(())
    }
}
