//! Read-only queries of a table.

use std::sync::Arc;

use cutcard_deck::Context;

use super::{LogPosition, Stage, Table};
use crate::config::VerifiedTableConfig;
use crate::entry::Request;
use crate::hand::{Ask, HandRecord, HandState, Step, VerifiedTable};
use crate::primitives::{HOST, Hash, Id, NameError, Parties, RefereeViolation, Violation};
use crate::state::TableState;

impl Table {
    /// The table's id.
    pub fn id(&self) -> Hash {
        self.config.id()
    }

    /// The table's configuration.
    pub fn config(&self) -> &VerifiedTableConfig {
        &self.config
    }

    /// Seats, stacks and accounts. Stacks are those from before the hand in progress.
    pub fn state(&self) -> &Arc<TableState> {
        &self.state
    }

    /// The hand in progress.
    pub fn get_hand(&self) -> Option<&HandRecord> {
        self.get_hand_state().map(|hand_state| &hand_state.public.record)
    }

    /// Returns the stack to display for player `id`: once cards are dealt, the chips not yet in the
    /// pot.
    pub fn get_displayed_stack(&self, id: Id) -> Option<u64> {
        let occupant = self.state.get_occupant(self.state.find_seat(id)?)?;
        let dealt = self.get_hand().filter(|record| !record.hand.actions().is_empty());
        Some(
            dealt
                .and_then(|record| Some(record.hand.get_stack(record.find_player_index(id)?)))
                .unwrap_or(occupant.stack),
        )
    }

    /// The number of the hand that is in progress or next.
    pub fn hand_number(&self) -> u64 {
        self.state.hands + 1
    }

    /// Returns the position of the end of the log.
    pub fn get_position(&self) -> LogPosition {
        LogPosition { page: self.state.page, entries: self.entry_count }
    }

    /// The running hash of the log.
    pub fn log_hash(&self) -> Hash {
        self.log_hash
    }

    /// The running hash at the start of the open step, which identifies that step.
    pub fn step_hash(&self) -> Hash {
        self.step_hash
    }

    /// The open step.
    pub fn get_step(&self) -> Step {
        match &self.stage {
            Stage::Lobby => Step::Lobby,
            Stage::Keys { .. } => Step::Keys,
            Stage::Hand(hand_state) => hand_state.step,
            Stage::NoHand => Step::Done,
        }
    }

    pub(super) fn get_pending_parties(&self) -> Parties {
        match &self.stage {
            Stage::Keys { pending_parties, .. } => *pending_parties,
            Stage::Hand(hand_state) => hand_state.pending_parties,
            Stage::Lobby | Stage::NoHand => Parties::default(),
        }
    }

    /// Returns the parties that may respond now. The host responds after all seats, so that no seat
    /// can see a card and then withhold its own share.
    pub fn get_awaited_parties(&self) -> Parties {
        let pending_parties = self.get_pending_parties();
        if pending_parties.without_host().is_empty() {
            pending_parties
        } else {
            pending_parties.without_host()
        }
    }

    /// Returns the seat of `id`, or [`HOST`], if the table waits for its response.
    pub fn find_awaited_party(&self, id: Id) -> Option<usize> {
        let party = if id == self.config.host { HOST } else { self.state.find_seat(id)? };
        self.get_awaited_parties().contains(party).then_some(party)
    }

    /// Returns the identity of `party`, which is a seat index or [`HOST`].
    pub fn get_party_id(&self, party: usize) -> Option<Id> {
        if party == HOST {
            Some(self.config.host)
        } else {
            self.state.get_occupant(party).map(|occupant| occupant.id)
        }
    }

    /// Returns the decision that the open step requires, if any.
    pub fn get_prompt(&self) -> Option<Ask> {
        self.get_hand_state()?.get_prompt()
    }

    /// The seats that are in the hand or are invited to it.
    pub fn get_live_seats(&self) -> Parties {
        self.get_hand_state().map_or_else(
            || self.state.get_ready_seats(),
            |hand_state| hand_state.public.get_live_seats(),
        )
    }

    /// Whether a re-deal is in progress.
    pub fn is_redealing(&self) -> bool {
        self.get_hand_state().is_some_and(HandState::is_redealing)
    }

    /// Returns a violation if the log ends before the referee has revealed the salts. An honest
    /// referee signs the end of a hand only together with its salts.
    pub fn detect_withheld_salts(&self) -> Option<Violation> {
        let build_violation =
            || Violation::from(RefereeViolation::SaltsWithheld).with_hand(self.hand_number());
        (self.get_step() == Step::RevealSalts)
            .then(|| build_violation().with_host_author(self.config.host))
    }

    /// Whether the host may begin a hand.
    pub fn can_begin(&self) -> bool {
        matches!(self.stage, Stage::Lobby)
            && self.state.can_deal(&self.config)
            && self.is_hand_authorized()
    }

    /// Returns the stacks that the close entry must report, or `None` if the page cannot close yet.
    pub fn get_final_stacks(&self) -> Option<Vec<u64>> {
        match &self.stage {
            Stage::Lobby | Stage::NoHand => Some(Vec::new()),
            Stage::Keys { .. } => None,
            Stage::Hand(hand_state) if hand_state.step == Step::RevealSalts => None,
            Stage::Hand(hand_state) => {
                hand_state.public.record.hand.outcome().map(|outcome| outcome.stacks.to_vec())
            }
        }
    }

    /// Whether the table is closed and its last page has ended.
    pub fn is_over(&self) -> bool {
        self.state.closed && self.entry_count == 0
    }

    /// Returns the counter that the next request by `author` must carry.
    pub fn next_counter(&self, author: Id) -> u32 {
        self.requests.get_request_count(author)
    }

    /// The requests that wait for the hand to end.
    pub fn get_queued_requests(&self) -> &[(Id, Request)] {
        self.requests.get_queue()
    }

    /// The host's admission check of the name in a seat request by `author`. Other requests pass.
    pub fn check_name_admission(&self, author: Id, request: &Request) -> Result<(), NameError> {
        self.state.check_name_admission(author, request, self.get_queued_requests())
    }

    pub(crate) fn get_hand_state(&self) -> Option<&HandState> {
        match &self.stage {
            Stage::Hand(hand_state) => Some(hand_state),
            _ => None,
        }
    }

    pub(crate) fn build_proof_context(&self, author: Id, step_hash: Hash) -> Context {
        Context {
            table: self.id().0,
            hand: self.hand_number(),
            author: author.0,
            step: step_hash.0,
        }
    }
}

impl VerifiedTable for Table {
    fn config(&self) -> &VerifiedTableConfig {
        &self.config
    }

    fn hand_number(&self) -> u64 {
        Table::hand_number(self)
    }

    fn step_hash(&self) -> Hash {
        self.step_hash
    }

    fn get_hand_state(&self) -> Option<&HandState> {
        Table::get_hand_state(self)
    }

    fn find_seat(&self, id: Id) -> Option<usize> {
        self.state.find_seat(id)
    }

    fn find_awaited_party(&self, id: Id) -> Option<usize> {
        Table::find_awaited_party(self, id)
    }

    fn build_proof_context(&self, author: Id, step_hash: Hash) -> Context {
        Table::build_proof_context(self, author, step_hash)
    }
}
