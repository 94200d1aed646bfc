//! A cashier's verified copy of the open page, and enough of the previous page to detect a fork.

use std::sync::Arc;

use borsh::{BorshDeserialize, BorshSerialize};

use crate::config::VerifiedTableConfig;
use crate::entry::Entry;
use crate::ledger::{Page, SignedLogHash, Trailer};
use crate::messages::{Countdown, Mail, Update};
use crate::primitives::{Hash, Violation};
use crate::state::{Checkpoint, TableState};
use crate::table::{LogPosition, Table};

/// A page in a cashier's copy of the ledger.
#[derive(Clone, Debug, BorshSerialize, BorshDeserialize)]
pub struct ClosedPage {
    /// The initial state and all entries, including the close.
    pub page: Page,
    /// The host's signatures on the log after the page, unless it came from a player's copy.
    pub host_signatures: Option<(SignedLogHash, Trailer)>,
}

impl From<ClosedPage> for Mail {
    fn from(ClosedPage { page, host_signatures }: ClosedPage) -> Self {
        let Some((signed_log_hash, trailer)) = host_signatures else {
            return Self::Page(Box::new(page));
        };
        Self::Update(Box::new(Update {
            from: LogPosition { page: page.initial_state.page, entries: 0 },
            initial_state: None,
            entries: page.entries,
            signed_log_hash,
            trailer: Some(trailer),
            countdown: Countdown::default(),
        }))
    }
}

/// The persisted part of a [`LogReplica`].
#[derive(BorshSerialize, BorshDeserialize)]
pub(crate) struct PageHistory {
    /// The initial state of the open page.
    initial_state: Arc<TableState>,
    previous_page: Option<PreviousPage>,
}

#[derive(BorshSerialize, BorshDeserialize)]
struct PreviousPage {
    initial_state: Arc<TableState>,
    log_hashes: Vec<Hash>,
}

impl PageHistory {
    pub fn new(config: &VerifiedTableConfig) -> Self {
        Self { initial_state: Arc::new(TableState::new(config)), previous_page: None }
    }
}

pub(crate) struct LogReplica {
    history: PageHistory,
    table: Table,
    page: Page,
    /// The log hash before the first entry of `page`, and after each entry.
    log_hashes: Vec<Hash>,
    /// The host's signature on `table`, unless the last entries came without one.
    signed_log_hash: Option<SignedLogHash>,
}

impl LogReplica {
    /// Opens the replica at the start of the open page of `history`.
    pub fn open(config: VerifiedTableConfig, history: PageHistory) -> Result<Self, Violation> {
        let table = Table::open(config, history.initial_state.clone())?;
        Ok(Self {
            page: Page { initial_state: history.initial_state.clone(), entries: Vec::new() },
            log_hashes: vec![table.log_hash()],
            signed_log_hash: None,
            history,
            table,
        })
    }

    pub fn history(&self) -> &PageHistory {
        &self.history
    }

    pub fn table(&self) -> &Table {
        &self.table
    }

    pub fn page(&self) -> &Page {
        &self.page
    }

    /// Returns the index of the open page, which is also the number of closed pages.
    pub fn page_index(&self) -> u64 {
        self.initial_state().page
    }

    /// Returns the initial state of the open page.
    pub fn initial_state(&self) -> &Arc<TableState> {
        &self.history.initial_state
    }

    /// Returns the initial state of the last closed page.
    pub fn get_previous_state(&self) -> Option<&Arc<TableState>> {
        self.history.previous_page.as_ref().map(|previous| &previous.initial_state)
    }

    pub fn get_signed_log_hash(&self) -> Option<SignedLogHash> {
        self.signed_log_hash
    }

    /// Appends a verified `entry` to the open page. Call [`LogReplica::advance_table`] after the
    /// last one.
    pub fn push_entry(&mut self, entry: &Entry) {
        let previous_hash = self.log_hashes[self.log_hashes.len() - 1];
        self.log_hashes
            .push(entry.compute_log_hash(previous_hash, entry.compute_digest(self.table.id())));
        self.page.entries.push(entry.clone());
    }

    /// Sets the `table` that results from the pushed entries, and the host's signature on it.
    pub fn advance_table(&mut self, table: Table, signed_log_hash: Option<SignedLogHash>) {
        self.table = table;
        self.signed_log_hash = signed_log_hash;
    }

    /// Starts the next page, and returns the one that the last entry has closed.
    pub fn close_page(&mut self, host_signatures: Option<(SignedLogHash, Trailer)>) -> ClosedPage {
        let initial_state = self.table.state().clone();
        let next_page = Page { initial_state: initial_state.clone(), entries: Vec::new() };
        let page = std::mem::replace(&mut self.page, next_page);
        let log_hashes = std::mem::replace(&mut self.log_hashes, vec![self.table.log_hash()]);
        let previous_page = PreviousPage { initial_state: page.initial_state.clone(), log_hashes };
        self.history = PageHistory { initial_state, previous_page: Some(previous_page) };
        ClosedPage { page, host_signatures }
    }

    /// Returns the open page as an update, unless it is empty.
    pub fn build_open_page_update(&self, countdown: Countdown) -> Option<Update> {
        let signed_log_hash = self.signed_log_hash.filter(|_| !self.page.entries.is_empty())?;
        Some(Update {
            from: LogPosition { page: self.page_index(), entries: 0 },
            initial_state: None,
            entries: self.page.entries.clone(),
            signed_log_hash,
            trailer: None,
            countdown,
        })
    }

    /// Returns the checkpoint with `digest`, closing or not, if it follows from the initial state
    /// of `page_index`. That must be the open page or the previous one.
    pub fn find_checkpoint(&self, page_index: u64, digest: Hash) -> Option<Checkpoint> {
        let mut states = self.get_previous_state().into_iter().chain([self.initial_state()]);
        let checkpoint =
            states.find(|state| state.page == page_index)?.build_checkpoint(self.table.config());
        [Checkpoint { closing: true, ..checkpoint.clone() }, checkpoint]
            .into_iter()
            .find(|candidate| candidate.compute_digest() == digest)
    }

    /// Whether `message` contains the host's signature on a history that diverges from this one.
    pub fn is_fork_proof(&self, message: &Mail) -> bool {
        match message {
            Mail::SignedLogHash(signed_log_hash) => {
                let position = signed_log_hash.position;
                position <= self.table.get_position()
                    && self.get_log_hashes(position.page).is_some_and(|local_hashes| {
                        local_hashes.get(position.entries as usize)
                            != Some(&signed_log_hash.log_hash)
                    })
                    && signed_log_hash.is_signed(self.table.config())
            }
            Mail::Page(page) => self.is_divergent(page, None),
            Mail::Update(update) => self
                .build_conflicting_page(update)
                .is_some_and(|page| self.is_divergent(&page, Some(update.signed_log_hash))),
            _ => false,
        }
    }

    /// Returns the log hashes of the open page or the previous one. A quorum checkpoint covers
    /// every older page.
    fn get_log_hashes(&self, page_index: u64) -> Option<&[Hash]> {
        if page_index == self.page_index() {
            return Some(&self.log_hashes);
        }
        let previous = self.history.previous_page.as_ref()?;
        (previous.initial_state.page == page_index).then_some(&previous.log_hashes)
    }

    /// Returns the page that `update` implies, unless its signatures already match the open page's.
    fn build_conflicting_page(&self, update: &Update) -> Option<Page> {
        if let Some(initial_state) = &update.initial_state {
            return Some(Page {
                initial_state: initial_state.clone(),
                entries: update.entries.clone(),
            });
        }
        if update.from.page != self.page_index() {
            return None;
        }
        let (shared_entries, local_entries) =
            self.page.entries.split_at_checked(update.from.entries as usize)?;
        let has_conflict = local_entries
            .iter()
            .zip(&update.entries)
            .any(|(local, remote)| local.signature != remote.signature);
        has_conflict.then(|| Page {
            initial_state: self.page.initial_state.clone(),
            entries: [shared_entries, &update.entries].concat(),
        })
    }

    fn is_divergent(&self, page: &Page, signed_log_hash: Option<SignedLogHash>) -> bool {
        self.get_log_hashes(page.initial_state.page).is_some_and(|local_hashes| {
            let remote_hashes = page
                .compute_signed_hashes(self.table.config(), signed_log_hash)
                .unwrap_or_default();
            local_hashes.iter().zip(&remote_hashes).any(|(local, remote)| local != remote)
        })
    }
}
