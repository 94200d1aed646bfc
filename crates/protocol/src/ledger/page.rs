//! Pages, the parts of a ledger that can be verified independently.

use std::sync::Arc;

use serde::Serialize;

use super::SignedLogHash;
use crate::config::VerifiedTableConfig;
use crate::entry::{Attestation, Body, Entry, Signers};
use crate::primitives::Hash;
use crate::state::{Certificate, TableState};
use crate::table::LogPosition;

/// A part of the log that contains at most one hand.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Page {
    /// The table's state before the first entry.
    #[serde(rename = "opening")]
    pub initial_state: Arc<TableState>,
    /// The entries, in the order that the host assigned.
    pub entries: Vec<Entry>,
}

/// A page that has not closed, with the host's signature on its entries so far.
#[derive(Clone, Debug)]
pub struct OpenPage {
    /// The initial state and the entries so far.
    pub page: Page,
    /// The host's signature on the log hash after the last entry.
    pub signed_log_hash: SignedLogHash,
}

impl Page {
    /// Computes the log hash before each entry and after the last, for the table with id `table`.
    pub fn compute_hashes(&self, table: Hash) -> Vec<Hash> {
        let mut log_hash = self.initial_state.compute_initial_hash(table);
        let mut hashes = Vec::with_capacity(self.entries.len() + 1);
        hashes.push(log_hash);
        for entry in &self.entries {
            log_hash = entry.compute_log_hash(log_hash, entry.compute_digest(table));
            hashes.push(log_hash);
        }
        hashes
    }

    /// Returns [`Page::compute_hashes`] if the host has signed the whole page, by its close entry
    /// or by `signed_log_hash`. It does not validate the entries.
    pub(crate) fn compute_signed_hashes(
        &self,
        config: &VerifiedTableConfig,
        signed_log_hash: Option<SignedLogHash>,
    ) -> Option<Vec<Hash>> {
        let table = config.id();
        let entry_count = self.entries.len();
        let hashes = self.compute_hashes(table);
        let is_signed_close = |entry: &Entry| {
            let Body::HostAction { log_hash, .. } = entry.body else { return false };
            entry.closes_page()
                && log_hash == hashes[entry_count - 1]
                && entry.author == config.host
                && config.host.has_signed(entry.compute_digest(table), &entry.signature)
        };
        let covers_page = |signed: SignedLogHash| {
            signed.position == self.get_end_position()
                && signed.log_hash == hashes[entry_count]
                && signed.is_signed(config)
        };
        let is_signed = self.entries.last().is_some_and(is_signed_close)
            || signed_log_hash.is_some_and(covers_page);
        is_signed.then_some(hashes)
    }

    /// Returns whether the last entry is a close entry.
    pub(super) fn is_closed(&self) -> bool {
        self.entries.last().is_some_and(Entry::closes_page)
    }

    /// Returns the position in this page after its last entry.
    pub(super) fn get_end_position(&self) -> LogPosition {
        LogPosition { page: self.initial_state.page, entries: self.entries.len() as u32 }
    }

    /// Returns the number of the page's hand, or of the next hand. It saturates, because the
    /// initial state may be unverified.
    pub(super) fn get_hand_number(&self) -> u64 {
        self.initial_state.hands.saturating_add(1)
    }
}

impl Certificate {
    /// Collects the certificate of the previous page from the attestations in `page`, if they are
    /// a quorum.
    ///
    /// The initial state of `page` must be verified. [`Certificate::verify`] checks the rest.
    pub fn in_page(config: &VerifiedTableConfig, page: &Page) -> Option<Self> {
        let mut signers = Signers::default();
        let mut attestations = Vec::new();
        for entry in &page.entries {
            if let Body::Attest { attestation: Attestation::Checkpoint { .. }, .. } = entry.body
                && signers.insert(config.find_cashier_index(entry.author)?)
            {
                attestations.push(entry.clone());
            }
        }
        // Without cashiers the quorum is 0, and there is no certificate.
        (!attestations.is_empty() && signers.is_quorum(config))
            .then(|| Self { checkpoint: page.initial_state.build_checkpoint(config), attestations })
    }
}
