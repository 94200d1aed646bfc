//! Verifies clients' entries and appends them to the log, singly or in a batch.

use super::Dealer;
use crate::entry::{Attestation, Body, Entry, StepResponse};
use crate::hand::Step;
use crate::messages::ToClient;
use crate::primitives::{Check, Millis, RequestViolation, Violation};

impl Dealer {
    /// Appends a client's `entry`, or returns the refusal to send to its author. A duplicate of a
    /// logged entry is accepted and has no effect.
    pub fn submit_entry(&mut self, entry: Entry, now: Millis) -> Result<(), Box<ToClient>> {
        let author = entry.author;
        let signature = entry.signature;
        if self.page.contains_signature(signature) {
            return Ok(());
        }
        let is_request = matches!(
            entry.body,
            Body::Request { .. } | Body::Attest { attestation: Attestation::Claim(_), .. }
        );
        let was_idle = self.table.get_step() == Step::Lobby && !self.pacing.expects_requests();
        let result = self.check_admission(&entry).and_then(|()| self.append_entry(entry, now));
        let is_late = result.as_ref().is_err_and(|violation| violation.check == Check::LogPosition);
        if is_request && is_late {
            self.pacing.handle_late_request(author, now);
        } else if is_request {
            self.pacing.handle_timely_request(author);
            if was_idle && result.is_ok() {
                self.pacing.restart_debounce(&self.table, now);
            }
        }
        result.map_err(|violation| {
            Box::new(ToClient::Refused {
                entry: signature,
                late: is_late,
                reason: violation.message,
            })
        })
    }

    /// Returns the results of [`Dealer::submit_entry`] for each of `entries` in order.
    ///
    /// The keys or shares of one step are verified in one batch, which costs less than half as
    /// much.
    pub fn submit_entries(
        &mut self,
        entries: Vec<Entry>,
        now: Millis,
    ) -> Vec<Result<(), Box<ToClient>>> {
        if entries.len() > 1 && self.is_batchable(&entries) {
            let mut unverified_table = self.table.to_unverified(&Default::default());
            if entries.iter().all(|entry| unverified_table.push(entry).is_ok())
                && let Some((table, _)) = unverified_table.verify()
            {
                let is_mid_step = table.step_hash() == self.table.step_hash();
                let results = entries.iter().map(|_| Ok(())).collect();
                self.table = table;
                self.page.append_entries(entries, is_mid_step, now);
                self.update_clocks(now);
                return results;
            }
        }
        // A failed batch does not identify the invalid entry.
        entries.into_iter().map(|entry| self.submit_entry(entry, now)).collect()
    }

    /// Whether the open step would still wait for other seats after `entries`, so that buffering
    /// them delays nobody. They must still be submitted before the next [`Dealer::poll`].
    pub fn can_defer(&self, entries: &[Entry]) -> bool {
        entries.len() < self.table.get_awaited_parties().len() && self.is_batchable(entries)
    }

    fn is_batchable(&self, entries: &[Entry]) -> bool {
        entries.iter().all(|entry| match &entry.body {
            Body::Response {
                step_hash,
                response: StepResponse::Key(_) | StepResponse::Shares(_),
            } => *step_hash == self.table.step_hash(),
            _ => false,
        })
    }

    /// Refuses what the ledger's rules allow but an honest host does not log: a blank or look-alike
    /// name.
    fn check_admission(&self, entry: &Entry) -> Result<(), Violation> {
        let Body::Request { request, .. } = &entry.body else { return Ok(()) };
        Ok(self
            .table
            .check_name_admission(entry.author, request)
            .map_err(RequestViolation::Name)?)
    }

    pub(super) fn append_entry(&mut self, entry: Entry, now: Millis) -> Result<(), Violation> {
        let own_posts = self.secret.as_ref().map(|secret| &secret.own_posts);
        let (table, _) = self.table.with_entry(&entry, own_posts.unwrap_or(&Default::default()))?;
        if let Some(secret) = &self.secret {
            secret.check_entry(&self.table, &entry)?;
        }
        // No client waits for a routine attestation, or for a response that leaves its step open.
        let may_delay = match entry.body {
            Body::Attest { .. } => {
                table.count_non_routine_entries() == self.table.count_non_routine_entries()
            }
            Body::Response { .. } => table.step_hash() == self.table.step_hash(),
            _ => false,
        };
        self.table = table;
        self.page.append_entries([entry], may_delay, now);
        self.update_clocks(now);
        Ok(())
    }
}
