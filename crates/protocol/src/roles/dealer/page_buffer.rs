//! The host's open page, and when its unpublished entries are committed.

use std::sync::Arc;

use crate::entry::Entry;
use crate::ledger::{OpenPage, Page, SignedLogHash};
use crate::primitives::{Millis, Signature};
use crate::state::TableState;
use crate::table::LogPosition;

/// How long an entry that completes no step is buffered, so that it is stored and sent with others.
const BATCH_DELAY: Millis = 200;

pub(super) struct PageBuffer {
    page: Page,
    /// The host's signature on the entries of `page` that have been committed.
    signed_log_hash: SignedLogHash,
    /// When the remaining entries are to be committed.
    flush_at: Option<Millis>,
}

impl PageBuffer {
    /// `signed_log_hash` must cover all entries of `page`.
    pub fn new(page: Page, signed_log_hash: SignedLogHash) -> Self {
        Self { page, signed_log_hash, flush_at: None }
    }

    pub fn initial_state(&self) -> &Arc<TableState> {
        &self.page.initial_state
    }

    pub fn contains_signature(&self, signature: Signature) -> bool {
        self.page.entries.iter().any(|entry| entry.signature == signature)
    }

    /// Appends `entries`. They are due at `now`, or after [`BATCH_DELAY`] if `may_delay` is set.
    pub fn append_entries(
        &mut self,
        entries: impl IntoIterator<Item = Entry>,
        may_delay: bool,
        now: Millis,
    ) {
        let due_at = if may_delay { now + BATCH_DELAY } else { now };
        self.flush_at = Some(self.flush_at.map_or(due_at, |flush_at| flush_at.min(due_at)));
        self.page.entries.extend(entries);
    }

    pub fn next_flush_at(&self) -> Option<Millis> {
        self.flush_at
    }

    pub fn is_flush_due(&self, now: Millis) -> bool {
        self.flush_at.is_some_and(|flush_at| flush_at <= now)
    }

    /// Publishes all entries under `signed_log_hash`. Returns the newly published ones, and where
    /// they start.
    pub fn flush(&mut self, signed_log_hash: SignedLogHash) -> (LogPosition, Vec<Entry>) {
        let from = std::mem::replace(&mut self.signed_log_hash, signed_log_hash).position;
        self.flush_at = None;
        (from, self.page.entries[from.entries as usize..].to_vec())
    }

    /// Starts the next page, after the close has been flushed.
    pub fn start_page(&mut self, initial_state: Arc<TableState>) {
        self.page = Page { initial_state, entries: Vec::new() };
    }

    pub fn get_published_page(&self) -> OpenPage {
        let entries = self.page.entries[..self.signed_log_hash.position.entries as usize].to_vec();
        let page = Page { initial_state: self.page.initial_state.clone(), entries };
        OpenPage { page, signed_log_hash: self.signed_log_hash }
    }
}
