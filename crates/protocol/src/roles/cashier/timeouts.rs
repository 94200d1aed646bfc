//! Applies the cashier's own clock: to players' turns, to the host's silence and to a sit-and-go's
//! intervals.

use super::components::is_time_dependent;
use super::{Cashier, CashierWarning};
use crate::entry::Attestation;
use crate::messages::ToHost;
use crate::primitives::{Id, Millis};
use crate::table::Table;

impl Cashier {
    /// Records whether `id` is connected to this cashier. The turn timer is suspended, for a
    /// limited time, while no live seat is.
    pub fn set_connected(&mut self, id: Id, is_connected: bool, now: Millis) {
        self.timeout_monitor.set_connected(id, is_connected);
        self.update_clock(now);
    }

    pub(super) fn update_clock(&mut self, now: Millis) {
        // The first page has no predecessor, so it needs no checkpoint.
        let certified_page_count =
            self.get_certificate().map_or(0, |certificate| certificate.checkpoint.page + 1);
        let table = self.log.table();
        self.timeout_monitor.advance_to(
            table,
            certified_page_count == table.get_position().page,
            now,
        );
    }

    /// Forwards the valid entries that the host has not logged, and attests a timeout only if none
    /// of them is a response.
    pub(super) fn witness_timeouts(&mut self, now: Millis) {
        let table = self.log.table();
        let forwarding = self.timeout_monitor.poll_forwarding(table, self.host.is_connected(), now);
        for entry in forwarding.entries {
            self.outputs.send_to_host(ToHost::Entry(entry));
        }
        let seats = table.get_late_seats();
        if self.timeout_monitor.is_past_deadline(now)
            && !forwarding.has_response
            && !seats.is_empty()
            // A host that has signed more than it has sent this cashier may be hiding the response.
            && !self.timeout_monitor.verify_pending_log_hashes(table.config())
        {
            self.send_attestation(Attestation::Timeout { step: table.step_hash(), seats });
        }
    }

    /// Returns the longest time for which the host has been disconnected, has owed an entry, or has
    /// ignored an entry or a claim; or for which a page that depends on its time has had no quorum.
    pub(super) fn get_silence_duration(&self, now: Millis) -> Option<Millis> {
        let uncertified_duration =
            self.intervals.measure_open_page(now).filter(|_| self.has_uncertified_timed_page());
        // `None` is the least value.
        self.host
            .get_disconnected_duration(now)
            .max(self.timeout_monitor.get_stall_duration(self.get_config(), now))
            .max(self.claims.get_overdue_duration(now))
            .max(uncertified_duration)
    }

    /// Checks the times in the entries that lead from the current table to `next_table`. The open
    /// page must already contain those entries.
    pub(super) fn check_intervals(&mut self, next_table: &Table, now: Millis) {
        if self.get_config().settings.tournament.is_none() {
            return;
        }
        let page = self.log.page();
        self.intervals.apply_checkpoints(
            page,
            self.identity.id(),
            next_table.config().get_quorum(),
        );
        if self.intervals.start_levels(page, next_table, now) {
            self.outputs.request_persist();
        }
        if let Some(violation) = self.intervals.detect_violation(
            &self.log,
            next_table.state(),
            &self.timeout_monitor,
            now,
        ) {
            self.outputs.request_persist();
            self.outputs.push_warning(CashierWarning::TimeViolation(violation));
        }
        if next_table.get_position().page > page.initial_state.page {
            self.intervals.handle_page_close(page, next_table.state(), now);
        }
    }

    /// Whether the last closed page eliminates a seat for absence or starts a timed level, and has
    /// no quorum checkpoint. Cashiers can disagree on such a page, so none closes on it.
    pub(super) fn has_uncertified_timed_page(&self) -> bool {
        let is_timed = self.log.get_previous_state().is_some_and(|before| {
            is_time_dependent(self.get_config(), before, self.log.initial_state())
        });
        is_timed && !self.is_last_page_certified()
    }

    /// Returns when the snapshot must next be persisted to record the elapsed time.
    pub(super) fn next_save_at(&self, now: Millis) -> Option<Millis> {
        self.intervals
            .next_save_at(self.get_config(), &self.timeout_monitor, now)
            .filter(|_| self.is_serving())
    }
}
