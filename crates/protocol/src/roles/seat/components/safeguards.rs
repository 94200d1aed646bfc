//! The persisted safety state of a seat: consent, rollback detection and stack corrections.

use borsh::{BorshDeserialize, BorshSerialize};
use cutcard_rules::{Chips, Stakes};

use super::consent::{Consent, ConsentTracker};
use super::correction_queue::CorrectionQueue;
use super::rollback::{ResponseCount, RollbackCause, RollbackGuard, RuntimeCounter};
use super::timing::TimeoutCause;
use crate::config::GameSettings;
use crate::ledger::audit::CorrectionTracker;
use crate::primitives::{Id, Millis};
use crate::state::{Event, TableState};

/// The part of [`Safeguards`] that is stored beside the log and carried from page to page. The
/// field order is part of the store's format.
#[derive(Clone, Default, PartialEq, BorshSerialize, BorshDeserialize)]
pub(crate) struct SafeguardState {
    consent: ConsentTracker,
    rollback: RollbackGuard,
    corrections: CorrectionQueue,
    /// The unplayed corrections as of the open page's initial state.
    initial_corrections: CorrectionTracker,
    /// Whether to request `SitIn` as soon as nothing prevents a key.
    is_sit_in_deferred: bool,
    /// How many [`OwnEvent`]s of the open page `consent` reflects. A restored seat replays the
    /// page, and must skip those.
    applied_event_count: u32,
}

impl SafeguardState {
    /// Returns the state for a store written by release 0.1.0. That release asked for no consent,
    /// so the user last played with the stakes of `initial_state`.
    pub fn from_legacy_state(initial_state: &TableState) -> Self {
        let mut state =
            Self { initial_corrections: CorrectionTracker::new(initial_state), ..Self::default() };
        state.consent.accept_stakes(initial_state.stakes);
        state
    }
}

/// An event that concerns the seat's own player and changes what needs consent.
pub(crate) enum OwnEvent {
    Corrected { old_stack: Chips, new_stack: Chips },
    Left,
    TimedOut(Option<TimeoutCause>),
}

#[derive(Default)]
pub(crate) struct Safeguards {
    state: SafeguardState,
    /// The unplayed corrections as of the last verified entry.
    correction_tracker: CorrectionTracker,
    /// How many [`OwnEvent`]s of the open page this process has seen.
    seen_event_count: u32,
    announced_consent: Option<Consent>,
}

impl Safeguards {
    pub fn state(&self) -> &SafeguardState {
        &self.state
    }

    pub fn restore_state(&mut self, state: SafeguardState) {
        self.state = state;
    }

    /// Restores the `state` that was stored with the start of a page, before that page is replayed.
    pub fn restore_page_start(&mut self, state: SafeguardState) {
        self.correction_tracker = state.initial_corrections.clone();
        self.state = state;
    }

    /// Handles the first table state that the seat of `own_id` receives.
    pub fn handle_initial_state(
        &mut self,
        settings: &GameSettings,
        initial_state: &TableState,
        own_id: Id,
    ) {
        self.state.consent.handle_initial_state(settings, initial_state, own_id);
        self.correction_tracker = CorrectionTracker::new(initial_state);
        self.state.initial_corrections = self.correction_tracker.clone();
    }

    pub fn handle_page_close(&mut self) {
        self.seen_event_count = 0;
        self.state.applied_event_count = 0;
        self.state.initial_corrections = self.correction_tracker.clone();
    }

    /// Applies `event` unless it is a replay of one that the store already reflects. Returns
    /// whether it was new.
    pub fn apply_own_event(&mut self, event: OwnEvent, is_cash_game: bool) -> bool {
        self.seen_event_count += 1;
        if self.seen_event_count <= self.state.applied_event_count {
            return false;
        }
        self.state.applied_event_count = self.seen_event_count;
        let consent = &mut self.state.consent;
        match event {
            OwnEvent::Corrected { old_stack, new_stack } => {
                consent.handle_correction(old_stack, new_stack)
            }
            OwnEvent::Left => {
                consent.handle_leave();
                self.state.is_sit_in_deferred = false;
            }
            // In a tournament, withholding keys would cost the player their seat.
            OwnEvent::TimedOut(Some(cause)) if is_cash_game => {
                consent.handle_suspicious_timeout(cause)
            }
            OwnEvent::TimedOut(_) => {}
        }
        true
    }

    pub fn consent(&self) -> &ConsentTracker {
        &self.state.consent
    }

    pub fn accept_stakes(&mut self, stakes: Stakes) {
        self.state.consent.accept_stakes(stakes);
    }

    pub fn confirm_timeout(&mut self) {
        self.state.consent.confirm_timeout();
    }

    pub fn accept_consent(&mut self, consent: &Consent) {
        self.state.consent.accept_consent(consent);
        // The timeout sat the player out, so confirming it implies a request to sit in.
        self.state.is_sit_in_deferred |= consent.timeout.is_some();
    }

    /// Returns `required` if it differs from the last call's value and increases the risk.
    pub fn poll_announcement(&mut self, required: Option<Consent>) -> Option<Consent> {
        let has_changed = std::mem::replace(&mut self.announced_consent, required) != required;
        required.filter(|consent| has_changed && consent.increases_risk())
    }

    pub fn is_sit_in_deferred(&self) -> bool {
        self.state.is_sit_in_deferred
    }

    pub fn set_sit_in_deferred(&mut self, is_deferred: bool) {
        self.state.is_sit_in_deferred = is_deferred;
    }

    pub fn corrections(&self) -> &CorrectionQueue {
        &self.state.corrections
    }

    pub fn corrections_mut(&mut self) -> &mut CorrectionQueue {
        &mut self.state.corrections
    }

    pub fn correction_tracker(&self) -> &CorrectionTracker {
        &self.correction_tracker
    }

    pub fn track_corrections(&mut self, event: &Event) {
        self.correction_tracker.handle_event(event);
    }

    /// See [`RollbackGuard::detect_rollback`].
    pub fn detect_rollback(
        &mut self,
        stored_count: ResponseCount,
        has_hand_secret: bool,
        counter: RuntimeCounter,
        wall_clock: Millis,
    ) -> Option<RollbackCause> {
        self.state.rollback.detect_rollback(stored_count, has_hand_secret, counter, wall_clock)
    }

    pub fn record_write(&mut self, wall_clock: Millis) {
        self.state.rollback.record_write(wall_clock);
    }

    pub fn is_forfeited(&self, page: u64) -> bool {
        self.state.rollback.is_forfeited(page)
    }

    pub fn get_minimum_response_count(&self) -> ResponseCount {
        self.state.rollback.get_minimum_count()
    }
}
