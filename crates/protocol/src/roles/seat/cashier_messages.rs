//! Handles a seat's connections to the cashiers, which prevent the host from hiding a turn or
//! ignoring a response.

use super::{CashierShortfall, Notice, Output, Seat};
use crate::config::VerifiedTableConfig;
use crate::messages::{Mail, Role, Update, apply_signed_entries};
use crate::primitives::{Millis, decode};
use crate::roles::replica::Replica;
use crate::state::Certificate;

impl Seat {
    /// Returns the URLs to which a playing seat must connect, in the order of the table
    /// configuration. It is empty until the table is known.
    ///
    /// The table's WebSocket has the same path at a cashier as at the host.
    pub fn cashier_urls(&self) -> Vec<&str> {
        let cashiers = self
            .get_table()
            .filter(|_| self.role == Role::Player)
            .and_then(|table| table.config().get_cashiers());
        cashiers
            .iter()
            .flat_map(|cashiers| &cashiers.members)
            .map(|member| member.url.as_str())
            .collect()
    }

    /// Returns the certificate with which the cashiers closed the table without its host, if any.
    pub fn get_closing_certificate(&self) -> Option<&Certificate> {
        self.cashiers.get_closing_certificate()
    }

    /// Returns the shortfall, if a playing seat is connected to too few of its table's cashiers.
    pub fn get_cashier_shortfall(&self) -> Option<CashierShortfall> {
        let table = self.get_table().filter(|_| self.role == Role::Player)?;
        self.cashiers.get_shortfall(table.config().get_cashiers()?)
    }

    /// Handles the loss of the connection to the cashier at `cashier_index`.
    pub fn cashier_disconnected(&mut self, cashier_index: usize) {
        if cashier_index < self.cashier_urls().len() {
            self.cashiers.clear_caught_up(cashier_index);
        }
    }

    /// Handles one encoded [`Mail`] from the cashier at `cashier_index`.
    ///
    /// Entries that the host has not signed are dropped, so no single cashier can stop a seat.
    pub fn receive_from_cashier(&mut self, cashier_index: usize, message: &[u8], now: Millis) {
        let Some(table) = self.get_table().filter(|_| !self.outputs.is_stopped()) else { return };
        let config = table.config().clone();
        let page = table.get_position().page;
        let Some(member) =
            config.get_cashiers().and_then(|cashiers| cashiers.members.get(cashier_index))
        else {
            return;
        };
        self.timing.set_time(now);
        match decode(message) {
            Ok(Mail::Hello { nonce }) => {
                self.cashiers.clear_caught_up(cashier_index);
                let login =
                    Mail::build_login(&self.identity, self.table_id, member.id, nonce, page);
                self.outputs.send_to_cashier(cashier_index, login);
            }
            Ok(Mail::Update(update)) => {
                self.handle_relayed_update(cashier_index, *update, now);
                // A cashier that was behind may not have known this seat, and so have dropped its
                // entries.
                self.resend_to_cashier(cashier_index);
            }
            Ok(Mail::CaughtUp) => self.handle_cashier_caught_up(cashier_index),
            Ok(Mail::Settled(certificate)) if certificate.checkpoint.closing => {
                self.handle_closing_certificate(certificate, &config)
            }
            _ => {}
        }
    }

    fn handle_cashier_caught_up(&mut self, cashier_index: usize) {
        let was_live = self.is_live();
        if self.cashiers.mark_caught_up(cashier_index) && self.verify_pending() {
            // The host may never admit this seat, so the driver must learn that it can play.
            if !was_live && self.is_seated() {
                self.prompts.clear_prompt();
                self.outputs.push_notice(Notice::CaughtUp);
            }
            self.resend_to_cashier(cashier_index);
        }
    }

    fn handle_closing_certificate(
        &mut self,
        certificate: Box<Certificate>,
        config: &VerifiedTableConfig,
    ) {
        let checkpoint = &certificate.checkpoint;
        // If the owner closed the table, the ledger already reports the end. The heads differ if
        // the cashiers rejected the last page.
        let has_ended_in_ledger = self.verify_pending()
            && self
                .get_table()
                .is_some_and(|table| table.is_over() && table.state().head == checkpoint.head);
        if has_ended_in_ledger || self.outputs.is_stopped() || certificate.verify(config).is_err() {
            return;
        }
        let amount_due = checkpoint
            .find_account(self.id())
            .map_or(0, |account| checkpoint.compute_amount_due(account));
        self.cashiers.set_closing_certificate(certificate);
        let final_output = match self.outputs.take_deferred_stop() {
            // The driver must still save the evidence.
            Some(report @ Output::Misbehavior(_)) => report,
            _ => Output::Dismissed(format!(
                "the cashiers have closed the table, and pay you {amount_due} in all"
            )),
        };
        self.stop_with_output(final_output);
    }

    fn handle_relayed_update(&mut self, cashier_index: usize, update: Update, now: Millis) {
        if self
            .replica
            .as_ref()
            .is_some_and(|replica| update.signed_log_hash.position > replica.get_tip().position)
            && self.verify_pending()
            && let Some(table) = self.get_table()
            && let Ok(Some(extension)) =
                apply_signed_entries(table, update.from, &update.entries, Some(&update))
        {
            let suffix = Update {
                from: table.get_position(),
                initial_state: None,
                entries: extension.new_entries.to_vec(),
                ..update
            };
            self.cashiers.mark_host_overtaken();
            // A cashier that has only just connected sends old steps in a burst.
            if !self.cashiers.is_caught_up(cashier_index) {
                self.timing.handle_backlog();
            }
            return self.handle_update(&suffix, now);
        }
        // The cashier is behind, or has received another history. Either way it must not attest a
        // timeout.
        if let Some(local_hash) = self.replica.as_ref().map(Replica::get_signed_log_hash)
            && local_hash.log_hash != update.signed_log_hash.log_hash
        {
            self.outputs.send_to_cashier(cashier_index, Mail::SignedLogHash(local_hash));
        }
    }

    fn resend_to_cashier(&mut self, cashier_index: usize) {
        for entry in self.list_unlogged_entries() {
            self.outputs.send_to_cashier(cashier_index, Mail::Entry(Box::new(entry)));
        }
    }

    /// Sends the cashiers what a misbehaving host has signed, so that they attest no timeout.
    pub(super) fn broadcast_signed_log_hashes(&mut self) {
        let local_hash = self.replica.as_ref().map(Replica::get_signed_log_hash);
        // A cashier retains only a seat's furthest log hash, so a forged one would displace a valid
        // one.
        let received_hash = self
            .host
            .get_last_signed_log_hash()
            .filter(|hash| self.get_table().is_some_and(|table| hash.is_signed(table.config())));
        for signed_log_hash in local_hash.into_iter().chain(received_hash) {
            self.broadcast_to_cashiers(|| Mail::SignedLogHash(signed_log_hash));
        }
    }

    /// Sends a message to each cashier that is caught up.
    pub(super) fn broadcast_to_cashiers(&mut self, build_message: impl Fn() -> Mail) {
        for cashier_index in 0..self.cashier_urls().len() {
            if self.cashiers.is_caught_up(cashier_index) {
                self.outputs.send_to_cashier(cashier_index, build_message());
            }
        }
    }
}
