//! Closes a table whose host is silent, has forked or has falsified the time.

use super::components::{Source, get_vote_page};
use super::{Cashier, CashierOutput, CashierWarning};
use crate::entry::{Attestation, Entry};
use crate::messages::Mail;
use crate::primitives::Millis;
use crate::state::{Certificate, Checkpoint};

/// How often the host's silence is measured while a request to close is pending.
const SILENCE_POLL_INTERVAL: Millis = 250;

impl Cashier {
    /// Handles an unverified checkpoint attestation or vote from another cashier.
    pub(super) fn handle_peer_attestation(&mut self, entry: &Entry, now: Millis) {
        let Some(page) = get_vote_page(entry) else {
            return self.add_checkpoint_attestation(entry, false);
        };
        // A vote expires once the table has advanced, so an old one cannot be replayed to void a
        // hand.
        let is_current = page.saturating_add(1) >= self.log.page_index()
            && self.attestations.find_vote_page(entry.author) < Some(page);
        if is_current
            && !self.closing.is_closing()
            && self.get_config().find_cashier_index(entry.author).is_some()
            && entry.author.has_signed(entry.compute_digest(self.table().id()), &entry.signature)
        {
            self.closing.request_close();
            self.record_vote(entry.clone(), now);
        }
    }

    fn record_vote(&mut self, vote: Entry, now: Millis) {
        self.attestations.replace_vote(vote);
        self.outputs.request_persist();
        if !self.closing.is_closing()
            && self.attestations.vote_count() >= self.get_config().get_quorum()
        {
            self.closing.start_closing(now);
            self.outputs.push_warning(CashierWarning::ClosingQuorum);
            for message in self.build_peer_messages() {
                self.outputs.push(CashierOutput::BroadcastToPeers(message));
            }
        }
    }

    pub(super) fn record_fork_proof(&mut self, proof: Mail) {
        if self.closing.record_fork_proof(&proof) {
            self.outputs.request_persist();
            self.outputs.push_warning(CashierWarning::Fork);
            self.outputs.push(CashierOutput::BroadcastToPeers(proof));
        }
    }

    /// Returns how long the host must be silent before this cashier votes to close.
    pub(super) fn get_silence_timeout(&self) -> Millis {
        self.get_config().get_cashiers().map_or(0, |cashiers| cashiers.silence)
    }

    /// Whether a quorum has signed beyond this cashier's ledger. Closing on that ledger would undo
    /// finished hands.
    pub(super) fn is_behind(&self) -> bool {
        self.log.page_index() < self.closing.certified_page_count()
    }

    /// Looks in `message` for a quorum checkpoint beyond the open page. The closing window stays
    /// open until the pages in between have arrived.
    pub(super) fn detect_quorum_ahead(&mut self, message: &Mail, now: Millis) {
        let config = self.log.table().config();
        let known_page_count = self.log.page_index().max(self.closing.certified_page_count());
        if let Mail::Page(page) = message
            && page.initial_state.page > known_page_count
            && page.initial_state.check_invariants(config).is_ok()
            && Certificate::in_page(config, page)
                .is_some_and(|certificate| certificate.verify(config).is_ok())
        {
            self.closing.set_certified_page_count(page.initial_state.page);
            self.outputs.request_persist();
        }
        if self.is_behind() {
            self.closing.restart_window(now);
        }
    }

    /// Whether messages from `source` may still extend the ledger or prove a fork.
    pub(super) fn accepts_pages(&self, source: Source, now: Millis) -> bool {
        // Peers may forward pages after the window, until the closing checkpoint is signed.
        let is_in_time = self.closing.is_window_open(self.get_config(), now)
            || matches!(source, Source::Peer(_));
        !self.has_closed() && (!self.closing.is_closing() || is_in_time)
    }

    /// Whether this cashier or a quorum has signed a closing checkpoint.
    fn has_closed(&self) -> bool {
        self.closing.has_signed_checkpoint() || self.is_settled()
    }

    /// Votes to close, and signs the closing checkpoint, when each is due.
    pub(super) fn advance_closing(&mut self, now: Millis) {
        if self.has_closed() {
            return;
        }
        let silence = self.get_silence_duration(now);
        let page = self.log.page_index();
        let voted_page = self.attestations.find_vote_page(self.identity.id());
        // Claims and ignored requests span the gaps between pages, in which no silence is measured.
        if silence.is_none()
            && !self.timeout_monitor.has_ignored_requests()
            && self.claims.is_empty()
        {
            self.closing.cancel_close_request();
        }
        let has_timed_out = self.closing.is_close_requested()
            && silence >= Some(self.get_silence_timeout())
            && !self.table().is_over();
        // A vote from before this cashier caught up has expired for the others, so it is cast
        // again.
        let must_renew_vote = self.closing.is_closing() && voted_page.is_some();
        if (has_timed_out || must_renew_vote || self.has_host_misbehaved())
            && voted_page < Some(page)
        {
            let vote = self.sign_attestation(page, Attestation::Silence);
            self.outputs.send_entry_to_peers(&vote);
            self.record_vote(vote, now);
        }
        if self.closing.is_closing()
            && now >= self.closing.get_deadline(self.get_config())
            && !self.is_behind()
        {
            self.sign_closing_checkpoint();
        }
    }

    /// Closes on the longest verified ledger. After a fork, or if the last page depends on the
    /// host's time, it closes on the last checkpoint that had a quorum.
    fn sign_closing_checkpoint(&mut self) {
        let is_forked = self.closing.is_forked() && !self.is_last_page_certified();
        let drops_last_page = is_forked || self.has_uncertified_timed_page();
        self.closing.mark_checkpoint_signed();
        self.outputs.request_persist();
        let latest_state = self.log.initial_state();
        // If this cashier has attested the owner's close, that remains its only closing checkpoint.
        if latest_state.closed
            && self
                .attestations
                .find_checkpoint_signature(self.identity.id(), latest_state.page)
                .is_some()
        {
            return;
        }
        let state =
            self.log.get_previous_state().filter(|_| drops_last_page).unwrap_or(latest_state);
        let checkpoint = Checkpoint { closing: true, ..state.build_checkpoint(self.get_config()) };
        self.publish_checkpoint_attestation(state.page, &checkpoint);
    }

    pub(super) fn next_closing_wakeup(&self, now: Millis) -> Option<Millis> {
        if self.has_closed() {
            None
        } else if self.closing.is_closing() {
            (!self.is_behind()).then(|| self.closing.get_deadline(self.get_config()))
        } else {
            self.closing.is_close_requested().then_some(now + SILENCE_POLL_INTERVAL)
        }
    }
}
