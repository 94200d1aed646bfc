//! Runs the checks that protect a user beyond the ledger's rules: consent, false timeouts, store
//! rollback and name impersonation.

use cutcard_rules::Stakes;

use super::components::{NameWarning, OwnEvent, get_step_limit};
use super::{Consent, NamePin, Notice, ResponseCount, RuntimeCounter, Seat, TimeoutCause};
use crate::entry::{Body, Request, StepResponse};
use crate::hand::Step;
use crate::messages::Role;
use crate::primitives::Millis;
use crate::state::TimeoutRecord;

impl Seat {
    /// Records the monotonic time `now` and the `wall_clock` time. Call it about once a second.
    ///
    /// A gap in these calls means that the process was suspended, so the seat does not suspect the
    /// host. `wall_clock` also dates the store for [`Seat::check_rollback`].
    pub fn record_wall_clock(&mut self, now: Millis, wall_clock: Millis) {
        self.timing.handle_heartbeat(now, wall_clock);
    }

    /// Decides whether the stored hand is safe to resume. Call it once, directly after
    /// [`Seat::from_records`].
    ///
    /// If it is not, the seat reports [`Notice::HandForfeited`] and never signs another response in
    /// that hand.
    pub fn check_rollback(&mut self, counter: RuntimeCounter, now: Millis, wall_clock: Millis) {
        self.record_wall_clock(now, wall_clock);
        if let Some(cause) = self.safeguards.detect_rollback(
            self.signer.response_count(),
            self.signer.has_secret(),
            counter,
            wall_clock,
        ) {
            self.signer.discard_secret();
            self.outputs.push_notice(Notice::HandForfeited(cause));
        }
        self.safeguards.record_write(wall_clock);
        self.store_safeguards();
    }

    /// Returns the value to write to the [`RuntimeCounter`] after committing the store and before
    /// sending.
    pub fn get_response_count(&self) -> ResponseCount {
        self.signer.response_count().max(self.safeguards.get_minimum_response_count())
    }

    /// Loads the pins that [`Seat::take_new_name_pins`] returned in earlier sessions, oldest first.
    pub fn load_name_pins(&mut self, pins: impl IntoIterator<Item = NamePin>) {
        self.name_pins.load_pins(pins);
    }

    /// Returns the pins created since the last call, for the driver to append to its store.
    pub fn take_new_name_pins(&mut self) -> Vec<NamePin> {
        self.name_pins.take_unsaved()
    }

    /// Returns what the user must accept before the seat posts another key.
    pub fn get_required_consent(&self) -> Option<Consent> {
        let table = self.get_table().filter(|_| self.role == Role::Player)?;
        self.safeguards.consent().get_required_consent(
            &table.config().settings,
            table.state(),
            self.id(),
        )
    }

    /// Returns the stakes that the user last accepted, once the table is known.
    pub fn get_accepted_stakes(&self) -> Option<Stakes> {
        Some(self.safeguards.consent().get_accepted_stakes(&self.get_table()?.config().settings))
    }

    /// Accepts `displayed`, the value that the user was shown. A seat that sat out because it
    /// lacked this consent is dealt in again.
    ///
    /// Returns `false`, and accepts nothing, if the required consent has changed since.
    pub fn accept_consent(&mut self, displayed: &Consent) -> bool {
        if self.get_required_consent() != Some(*displayed) {
            return false;
        }
        self.safeguards.accept_consent(displayed);
        true
    }

    pub(super) fn is_key_blocked(&self) -> bool {
        self.get_required_consent().is_some() || self.get_cashier_shortfall().is_some()
    }

    /// Queues the requests and notices that have become due, and persists any change.
    pub(super) fn poll_safeguards(&mut self) {
        let id = self.id();
        if let Some(consent) = self.safeguards.poll_announcement(self.get_required_consent()) {
            self.outputs.push_notice(Notice::ConsentRequired(consent));
        }
        let is_unblocked = self.safeguards.is_sit_in_deferred() && !self.is_key_blocked();
        let Some(replica) = &self.replica else { return };
        let table = replica.table();
        let state = table.state();
        let is_sitting_out = state
            .find_seat(id)
            .and_then(|seat| state.get_occupant(seat))
            .is_some_and(|occupant| occupant.sitting_out);
        if is_unblocked && is_sitting_out {
            self.safeguards.set_sit_in_deferred(false);
            self.requests.push(Request::SitIn);
        }
        if self.requests.is_empty()
            && let Some(request) = self.safeguards.corrections_mut().poll_request(table, id)
        {
            self.requests.push(request);
        }
        self.store_safeguards();
    }

    /// Applies `event` unless the store already reflects it. Returns whether it was new.
    pub(super) fn apply_own_event(&mut self, event: OwnEvent) -> bool {
        let is_cash_game =
            self.get_table().is_some_and(|table| table.config().settings.tournament.is_none());
        self.safeguards.apply_own_event(event, is_cash_game)
    }

    /// Returns the warning, if any, for a timeout of one seat.
    pub(super) fn review_timeout(&mut self, timeout: TimeoutRecord) -> Option<Notice> {
        let TimeoutRecord { step_hash, step, id, name } = timeout;
        let is_connected = self.is_caught_up();
        let limit = get_step_limit(&self.get_table()?.config().settings, step);
        let early_cause = self.timing.check_timeout(step_hash, limit, is_connected);
        if id != self.id() || self.role != Role::Player {
            return early_cause
                .map(|cause| Notice::SuspiciousTimeout { opponent: Some(name), cause });
        }
        let shortfall = self.get_cashier_shortfall().filter(|_| step == Step::Keys);
        let cause = match self.signer.find_response(step_hash).map(|entry| &entry.body) {
            Some(Body::Response { response: StepResponse::Pass, .. }) => None,
            // Missing a deal while offline or suspended costs nothing.
            _ if step == Step::Keys
                && !self.timing.was_measured_from_start(step_hash, is_connected) =>
            {
                None
            }
            Some(_) => Some(TimeoutCause::ResponseIgnored),
            // Another device plays this hand, or this one has forfeited it.
            None if step != Step::Keys && !self.signer.has_secret() => None,
            None if self.timing.was_received_late(step_hash) => Some(TimeoutCause::StepNotReceived),
            None => early_cause,
        };
        if !self.apply_own_event(OwnEvent::TimedOut(cause)) {
            return None;
        }
        cause
            .map(|cause| Notice::SuspiciousTimeout { opponent: None, cause })
            .or(shortfall.map(Notice::TooFewCashiers))
    }

    /// Returns warnings about the names and the ledger time in the newly verified table state.
    pub(super) fn review_table_state(&mut self) -> Vec<Notice> {
        let Some(replica) = &self.replica else { return Vec::new() };
        let state = replica.table().state();
        let mut notices = Vec::new();
        // Names matter only to a seat that displays them.
        if self.verifies_eagerly {
            let warnings = self.name_pins.review_names(state, self.identity.id());
            notices.extend(warnings.into_iter().map(|warning| match warning {
                NameWarning::Mismatch { name, id, pinned_id } => {
                    Notice::NameMismatch { name, id, pinned_id }
                }
                NameWarning::Ambiguous { name, id } => Notice::AmbiguousName { name, id },
            }));
        }
        // Elsewhere ledger time decides no chips, and an honest host may advance it to the wall
        // clock.
        let is_timed =
            state.tournament.as_ref().is_some_and(|tournament| tournament.started.is_some());
        if self.timing.record_ledger_time(state.time) && is_timed {
            let lead = self.timing.check_ledger_time(self.host.is_caught_up());
            notices.extend(lead.map(|lead| Notice::LedgerTimeAhead { lead }));
        }
        notices
    }
}
