//! Replicates the log from the host, the other cashiers and players' copies, and serves it to
//! clients.

use super::components::Source;
use super::{Cashier, CashierOutput, CashierWarning, ReconnectReason};
use crate::entry::{Attestation, Body, Entry};
use crate::messages::{Login, Mail, Role, ToClient, ToHost, Update, apply_signed_entries};
use crate::primitives::{Id, Millis, Violation, decode};
use crate::state::Event;
use crate::table::LogPosition;

impl Cashier {
    /// Handles one encoded [`ToClient`] message from the host.
    pub fn handle_host_message(&mut self, message: &[u8], now: Millis) {
        if let Err(reason) = self.apply_host_message(message, now) {
            self.handle_host_disconnect(now);
            self.outputs.push(CashierOutput::Reconnect(reason));
        }
    }

    fn apply_host_message(&mut self, message: &[u8], now: Millis) -> Result<(), ReconnectReason> {
        match decode(message).map_err(ReconnectReason::UndecodableMessage)? {
            ToClient::Hello { nonce, .. } => {
                let page = Some(self.log.page_index());
                self.outputs.send_to_host(ToHost::Login(Login {
                    signed_log_hash: self.log.get_signed_log_hash(),
                    ..Login::new(&self.identity, self.get_config(), nonce, Role::Observer, page)
                }));
            }
            ToClient::Update(update) if self.accepts_pages(Source::Host, now) => {
                let tip = self.table().get_position();
                if update.from > tip {
                    return Err(ReconnectReason::SkippedEntries { from: update.from, tip });
                }
                self.handle_log_message(Source::Host, Mail::Update(update), now)
                    .map_err(ReconnectReason::InvalidUpdate)?;
            }
            ToClient::CaughtUp => {
                self.host.handle_caught_up();
                self.timeout_monitor.reset_forwarding();
            }
            ToClient::Refused { late: false, reason, .. } => {
                self.outputs.push_warning(CashierWarning::EntryRefused { reason });
            }
            ToClient::Disconnect { reason } | ToClient::Unavailable { reason } => {
                return Err(ReconnectReason::ClosedByHost { reason });
            }
            _ => {}
        }
        Ok(())
    }

    /// Handles the loss of the host connection.
    pub fn handle_host_disconnect(&mut self, now: Millis) {
        self.host.handle_disconnect(now);
    }

    /// Handles one encoded [`Mail`] from the cashier at `peer_index` in the table configuration.
    pub fn handle_peer_message(&mut self, peer_index: usize, message: &[u8], now: Millis) {
        let Some(peer) =
            self.get_config().get_cashiers().and_then(|cashiers| cashiers.members.get(peer_index))
        else {
            return;
        };
        match decode(message) {
            Ok(Mail::Hello { nonce }) => {
                let login = Mail::build_login(
                    &self.identity,
                    self.table().id(),
                    peer.id,
                    nonce,
                    self.log.page_index(),
                );
                self.outputs.push(CashierOutput::ToPeer(peer_index, login));
            }
            Ok(Mail::Entry(entry)) => self.handle_peer_attestation(&entry, now),
            Ok(Mail::Settled(certificate)) => self.handle_closing_certificate(*certificate),
            // A peer is not trusted, so its invalid messages are ignored.
            Ok(message) => drop(self.handle_log_message(Source::Peer(peer_index), message, now)),
            Err(_) => {}
        }
    }

    /// Handles one message from the client that has logged in as `client_id`. It is ignored unless
    /// that client is seated.
    pub fn handle_client_message(&mut self, client_id: Id, message: Mail, now: Millis) {
        match message {
            _ if self.table().state().find_seat(client_id).is_none() => {}
            Mail::Entry(entry) if entry.author == client_id => {
                self.timeout_monitor.queue_entry(*entry, now)
            }
            Mail::SignedLogHash(_) => {
                drop(self.handle_log_message(Source::Seat(client_id), message, now))
            }
            _ => {}
        }
    }

    /// Returns the messages that complete the sync of `client_id`, after the closed pages that it
    /// lacks.
    pub fn build_sync_messages(&self, client_id: Id) -> Vec<Mail> {
        let mut messages = Vec::new();
        if let Some(update) = self.log.build_open_page_update(self.timeout_monitor.get_countdown())
        {
            messages.push(Mail::Update(Box::new(update)));
        }
        if self.get_config().find_cashier_index(client_id).is_some() {
            messages.extend(self.build_peer_messages());
        }
        if let Some(certificate) = self.attestations.get_closing_certificate() {
            messages.push(Mail::Settled(Box::new(certificate.clone())));
        }
        messages.push(Mail::CaughtUp);
        messages
    }

    /// Returns the attestations, votes and fork proof that another cashier may lack.
    pub(super) fn build_peer_messages(&self) -> Vec<Mail> {
        let entries = self.attestations.iter().map(|entry| Mail::Entry(Box::new(entry.clone())));
        entries.chain(self.closing.get_fork_proof().cloned()).collect()
    }

    /// Handles a `message` that may extend the log or prove a fork.
    pub(super) fn handle_log_message(
        &mut self,
        source: Source,
        message: Mail,
        now: Millis,
    ) -> Result<(), Violation> {
        self.detect_quorum_ahead(&message, now);
        if !self.accepts_pages(source, now) {
            return Ok(());
        }
        if self.log.is_fork_proof(&message) {
            self.record_fork_proof(message);
            return Ok(());
        }
        let result = match &message {
            Mail::Update(update) => {
                self.extend_log(update.from, &update.entries, Some(update), now)
            }
            Mail::Page(page) => {
                let from = LogPosition { page: page.initial_state.page, entries: 0 };
                self.extend_log(from, &page.entries, None, now)
            }
            _ => Ok(()),
        };
        match message {
            // All disputes share this source, so anyone could overwrite its log hash.
            _ if source == Source::PlayerCopy => {}
            Mail::Update(update) => {
                self.timeout_monitor.record_pending_log_hash(source, update.signed_log_hash)
            }
            Mail::SignedLogHash(signed_log_hash) => {
                self.timeout_monitor.record_pending_log_hash(source, signed_log_hash)
            }
            _ => {}
        }
        let tip = self.table().get_position();
        for signed_log_hash in self.timeout_monitor.take_reached_log_hashes(tip) {
            let proof = Mail::SignedLogHash(signed_log_hash);
            if self.log.is_fork_proof(&proof) {
                self.record_fork_proof(proof);
            }
        }
        result
    }

    /// Verifies and applies the new part of `entries`, which start at `from`. `update` is the
    /// message that carried them, unless they are a closed page without a signed log hash.
    fn extend_log(
        &mut self,
        from: LogPosition,
        entries: &[Entry],
        update: Option<&Update>,
        now: Millis,
    ) -> Result<(), Violation> {
        let Some(extension) = apply_signed_entries(self.table(), from, entries, update)? else {
            return Ok(());
        };
        let new_entries = extension.new_entries;
        let previous_tip = self.table().get_position();
        for entry in new_entries {
            self.log.push_entry(entry);
            if matches!(
                entry.body,
                Body::Attest { attestation: Attestation::Checkpoint { .. }, .. }
            ) {
                self.add_checkpoint_attestation(entry, true);
            }
        }
        for event in &extension.events {
            if let &Event::Paid { cashier, player, total } = event
                && cashier == self.identity.id()
                && self.payouts.mark_logged(player, total)
            {
                self.outputs.request_persist();
            }
        }
        // A rejected page is still applied, like one branch of a fork: another closed page can
        // follow it only if a quorum signs it, and then this cashier must continue too.
        self.check_intervals(&extension.table, now);
        self.log.advance_table(extension.table, update.map(|update| update.signed_log_hash));
        self.timeout_monitor.remove_logged_entries(self.log.table(), new_entries, now);
        for entry in new_entries.iter().filter(|entry| matches!(entry.body, Body::Request { .. })) {
            // A request can briefly invalidate a refund, which an honest host then refuses. So
            // every claim is attested again.
            self.host.clear_sent_claims();
            self.claims.restart_refund_wait(entry.author, now);
        }
        self.update_clock(now);
        self.outputs.push(CashierOutput::Broadcast(match update {
            Some(&Update { signed_log_hash, trailer, .. }) => Mail::Update(Box::new(Update {
                from: previous_tip,
                initial_state: None,
                entries: new_entries.to_vec(),
                signed_log_hash,
                trailer,
                countdown: self.timeout_monitor.get_countdown(),
            })),
            None => Mail::Page(Box::new(self.log.page().clone())),
        }));
        if self.table().get_position().page > previous_tip.page {
            self.start_next_page(update);
        }
        Ok(())
    }

    /// Persists the page that `update`, if any, has closed, and resets the per-page state.
    fn start_next_page(&mut self, update: Option<&Update>) {
        let host_signatures =
            update.and_then(|update| Some((update.signed_log_hash, update.trailer?)));
        let closed_page = self.log.close_page(host_signatures);
        self.attestations.remove_before(closed_page.page.initial_state.page);
        self.outputs.persist_page(closed_page);
        self.host.clear_sent();
        self.claims.handle_page_close();
    }
}
