//! Replicates a host's log without trusting it: every entry is verified, and a history is accepted
//! only if it extends the local one. Signatures and proofs are verified in batches.

use std::io;

use cutcard_deck::OwnPosts;

use crate::config::VerifiedTableConfig;
use crate::ledger::{self, OpenPage, Page, SignedLogHash, Trailer};
use crate::messages::{Countdown, Update};
use crate::primitives::{Id, RoleViolation, Violation};
use crate::state::EventBuffer;
use crate::table::{LogPosition, LogTip, Table, UnverifiedTable};

/// Evidence that a host has cheated or has lost part of its log. The client stops.
#[derive(Clone, Debug)]
pub struct MisbehaviorEvidence {
    /// The check that the host failed.
    pub violation: Violation,
    /// A ledger of the open page as the client had it before the update.
    pub local_ledger: Vec<u8>,
    /// A ledger of the page as the host has now signed it. Auditing it finds the violation, and
    /// auditing both ledgers proves a fork.
    pub host_ledger: Vec<u8>,
}

/// Why an update was rejected.
#[derive(Debug)]
pub(crate) enum UpdateError {
    /// Nothing proves that the host is at fault, so a new connection may succeed.
    Malformed(MalformedUpdate),
    /// The host signed something invalid.
    Misbehavior(Box<MisbehaviorEvidence>),
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum MalformedUpdate {
    #[error("the host's message cannot be read: {0}")]
    Undecodable(io::Error),
    #[error("the host sent entries before the table configuration")]
    MissingConfig,
    #[error("the host's first update has no initial state or no trailer")]
    MissingInitialState,
    #[error(transparent)]
    InvalidInitialState(Violation),
    #[error("the host's update has an initial state, but starts at entry {entry_index}")]
    MisplacedInitialState { entry_index: u32 },
    #[error("the host's update has an invalid trailer")]
    InvalidTrailer,
    #[error("the host's update has an invalid log hash or trailer")]
    InvalidLogHashOrTrailer,
    #[error(
        "the host's update starts at entry {} of page {}, but the local log ends at entry {} of \
         page {}",
        from.entries, from.page, tip.entries, tip.page
    )]
    SkippedEntries { from: LogPosition, tip: LogPosition },
    #[error("the update is not signed by the host")]
    Unsigned,
}

impl From<MalformedUpdate> for UpdateError {
    fn from(error: MalformedUpdate) -> Self {
        Self::Malformed(error)
    }
}

/// The effects of newly verified entries.
pub(crate) struct Progress {
    pub events: EventBuffer,
    /// The page, if these entries closed it.
    pub closed_page: Option<Page>,
}

/// A verified table, and the later entries whose proofs wait to be verified in one batch.
pub(crate) struct Replica {
    table: Table,
    /// The host's signature on `table`.
    signed_log_hash: SignedLogHash,
    /// The host's signature on the pages before the open one.
    trailer: Trailer,
    /// The open page, including unverified entries.
    page: Page,
    unverified: Option<UnverifiedSuffix>,
    /// The newest signed log hash that covers unverified entries to which the seat has responded.
    pinned: Option<SignedLogHash>,
}

struct UnverifiedSuffix {
    table: UnverifiedTable,
    signed_log_hash: SignedLogHash,
    /// The new trailer, if the entries close the page.
    trailer: Option<Trailer>,
}

impl Replica {
    /// Creates a replica at the initial state in `update`. Call [`Replica::apply_update`] for its
    /// entries.
    pub fn from_update(config: &VerifiedTableConfig, update: &Update) -> Result<Self, UpdateError> {
        let initial_state =
            update.initial_state.as_ref().ok_or(MalformedUpdate::MissingInitialState)?;
        let trailer = update.trailer.ok_or(MalformedUpdate::MissingInitialState)?;
        let table = Table::open(config.clone(), initial_state.clone())
            .map_err(MalformedUpdate::InvalidInitialState)?;
        if (trailer.pages, trailer.head) != (initial_state.page, initial_state.head)
            || !trailer.is_signed(config)
        {
            return Err(MalformedUpdate::InvalidTrailer.into());
        }
        // The update's log hash counts as unverified, even if no entry follows.
        let page = Page { initial_state: initial_state.clone(), entries: Vec::new() };
        let unverified = Some(UnverifiedSuffix {
            table: table.to_unverified(&OwnPosts::default()),
            signed_log_hash: update.signed_log_hash,
            trailer: None,
        });
        Ok(Self {
            table,
            signed_log_hash: update.signed_log_hash,
            trailer,
            page,
            unverified,
            pinned: None,
        })
    }

    /// Returns the table after the last verified entry.
    pub fn table(&self) -> &Table {
        &self.table
    }

    /// Returns the open page, including unverified entries.
    pub fn page(&self) -> &Page {
        &self.page
    }

    pub fn get_unverified_table(&self) -> Option<&UnverifiedTable> {
        self.unverified.as_ref().map(|suffix| &suffix.table)
    }

    pub fn get_tip(&self) -> LogTip {
        self.get_unverified_table()
            .map_or_else(|| LogTip::from_table(&self.table), UnverifiedTable::get_tip)
    }

    /// Returns the newest signed log hash, verified or not.
    pub fn get_signed_log_hash(&self) -> SignedLogHash {
        self.unverified.as_ref().map_or(self.signed_log_hash, |suffix| suffix.signed_log_hash)
    }

    /// Whether the step at the end of the log awaits the seat of `id`.
    pub fn is_awaiting(&self, id: Id) -> bool {
        self.table.state().find_seat(id).is_some_and(|seat| self.get_tip().awaited.contains(seat))
    }

    /// Whether the unverified entries close the page. They must then be verified before the next
    /// update.
    fn is_closing(&self) -> bool {
        self.get_tip().position.page > self.page.initial_state.page
    }

    /// Returns the open page from entry index `from` as an update, or a sync update of the whole
    /// page if `from` is `None`.
    pub fn build_update(&self, from: Option<u32>) -> Update {
        let is_whole_page = from.is_none();
        Update {
            from: LogPosition { page: self.page.initial_state.page, entries: from.unwrap_or(0) },
            initial_state: is_whole_page.then(|| self.page.initial_state.clone()),
            entries: self.page.entries[from.unwrap_or(0) as usize..].to_vec(),
            signed_log_hash: self.get_signed_log_hash(),
            trailer: is_whole_page.then_some(self.trailer),
            countdown: Countdown::default(),
        }
    }

    /// Applies the entries of `update` that extend the log, deferring only signatures and proofs.
    /// After [`UpdateError::Malformed`], the replica may be back at its verified or pinned entries.
    pub fn apply_update(
        &mut self,
        update: &Update,
        own_posts: &OwnPosts,
    ) -> Result<(), UpdateError> {
        let tip = self.get_tip();
        let from = update.from;
        let is_sync = update.initial_state.is_some();
        if is_sync && from.entries > 0 {
            return Err(MalformedUpdate::MisplacedInitialState { entry_index: from.entries }.into());
        }
        if from.page != tip.position.page || from > tip.position {
            return if is_sync {
                let violation =
                    RoleViolation::ForkedPage { page: from.page, local_page: tip.position.page };
                Err(self.build_fork_error(update, violation))
            } else if from > tip.position {
                Err(MalformedUpdate::SkippedEntries { from, tip: tip.position }.into())
            } else {
                // An incremental update for a closed page is a duplicate.
                Ok(())
            };
        }
        let local_entries = &self.page.entries[from.entries as usize..];
        if update
            .initial_state
            .as_ref()
            .is_some_and(|initial_state| *initial_state != self.page.initial_state)
            || local_entries.iter().zip(&update.entries).any(|(local, remote)| local != remote)
        {
            return Err(
                self.build_fork_error(update, RoleViolation::ForkedEntries { page: from.page })
            );
        }
        let Some(new_entries) = update.entries.get(local_entries.len()..) else {
            // A sync update contains the whole open page, so a shorter one retracts entries.
            let entry_count = local_entries.len() - update.entries.len();
            return if is_sync {
                Err(self.build_fork_error(update, RoleViolation::RetractedEntries { entry_count }))
            } else {
                Ok(())
            };
        };
        let mut unverified_table = self
            .unverified
            .take()
            .map_or_else(|| self.table.to_unverified(own_posts), |suffix| suffix.table);
        unverified_table.trust_own_posts(own_posts);
        self.page.entries.extend_from_slice(new_entries);
        let is_applied = new_entries.iter().rev().skip(1).all(|entry| !entry.closes_page())
            && new_entries.iter().all(|entry| unverified_table.push(entry).is_ok());
        let new_tip = unverified_table.get_tip();
        if !is_applied
            || (new_tip.position, new_tip.log_hash)
                != (update.signed_log_hash.position, update.signed_log_hash.log_hash)
        {
            return Err(self.diagnose_failure(update.signed_log_hash));
        }
        let trailer = update.trailer.filter(|_| new_tip.position.page > from.page);
        self.unverified = Some(UnverifiedSuffix {
            table: unverified_table,
            signed_log_hash: update.signed_log_hash,
            trailer,
        });
        Ok(())
    }

    /// Verifies all pending signatures and proofs in one batch, including the host's signed log
    /// hash.
    pub fn verify_pending(&mut self) -> Result<Option<Progress>, UpdateError> {
        let is_closing = self.is_closing();
        let Some(UnverifiedSuffix { table: mut unverified_table, signed_log_hash, trailer }) =
            self.unverified.take()
        else {
            return Ok(None);
        };
        let table_id = self.table.id();
        let mut signatures =
            std::iter::once((signed_log_hash.compute_digest(table_id), signed_log_hash.signature))
                .chain(
                    trailer.map(|trailer| (trailer.compute_digest(table_id), trailer.signature)),
                );
        let is_batched = signatures.all(|(digest, signature)| {
            unverified_table.add_host_signature(digest, &signature).is_ok()
        });
        let has_matching_trailer = |table: &Table| {
            !is_closing
                || trailer.is_some_and(|trailer| {
                    (trailer.pages, trailer.head) == (table.state().page, table.state().head)
                })
        };
        let Some((table, events)) = unverified_table
            .verify()
            .filter(|(table, _)| is_batched && has_matching_trailer(table))
        else {
            return Err(self.diagnose_failure(signed_log_hash));
        };
        let closed_page = is_closing.then(|| {
            std::mem::replace(
                &mut self.page,
                Page { initial_state: table.state().clone(), entries: Vec::new() },
            )
        });
        self.table = table;
        self.signed_log_hash = signed_log_hash;
        self.trailer = trailer.unwrap_or(self.trailer);
        Ok(Some(Progress { events, closed_page }))
    }

    /// Verifies only the newest signed log hash, and returns whether it is valid. If so, the
    /// entries that it covers are never dropped, even if their proofs fail.
    pub fn pin_signed_log_hash(&mut self) -> bool {
        let Some(UnverifiedSuffix { signed_log_hash, .. }) = self.unverified else { return true };
        let is_signed = signed_log_hash.is_signed(self.table.config());
        if is_signed {
            self.pinned = Some(signed_log_hash);
        }
        is_signed
    }

    /// Determines why the unverified entries failed, and drops those that are not pinned.
    fn diagnose_failure(&mut self, signed_log_hash: SignedLogHash) -> UpdateError {
        let host_page = self.page.clone();
        let from = self.table.get_position();
        let mut unverified_entries = self.page.entries.split_off(from.entries as usize);
        let is_signed =
            host_page.compute_signed_hashes(self.table.config(), Some(signed_log_hash)).is_some();
        if is_signed && let Err(violation) = self.table.clone().apply_all(&unverified_entries) {
            // Whoever else is at fault, the host has signed a log that it should have refused.
            let host = self.table.config().host;
            let violation = if violation.author.is_some() {
                violation
            } else {
                violation.with_host_author(host)
            };
            return self.build_misbehavior_error(
                violation,
                host_page,
                signed_log_hash,
                self.trailer,
            );
        }
        if let Some(signed_log_hash) = self.pinned.filter(|pinned| pinned.position > from) {
            unverified_entries.truncate((signed_log_hash.position.entries - from.entries) as usize);
            let mut unverified_table = self.table.to_unverified(&OwnPosts::default());
            unverified_entries
                .iter()
                .try_for_each(|entry| unverified_table.push(entry))
                .expect("these entries have been applied before");
            self.page.entries.append(&mut unverified_entries);
            self.unverified =
                Some(UnverifiedSuffix { table: unverified_table, signed_log_hash, trailer: None });
        }
        UpdateError::Malformed(if is_signed {
            MalformedUpdate::InvalidLogHashOrTrailer
        } else {
            MalformedUpdate::Unsigned
        })
    }

    fn build_fork_error(&self, update: &Update, kind: RoleViolation) -> UpdateError {
        let shared_entries = &self.page.entries[..update.from.entries as usize];
        let initial_state =
            update.initial_state.as_ref().unwrap_or(&self.page.initial_state).clone();
        let host_page = Page { initial_state, entries: [shared_entries, &update.entries].concat() };
        let is_signed = host_page
            .compute_signed_hashes(self.table.config(), Some(update.signed_log_hash))
            .is_some();
        if !is_signed || host_page.initial_state.page != update.from.page {
            return MalformedUpdate::Unsigned.into();
        }
        let violation = Violation::from(kind)
            .with_hand(self.table.hand_number())
            .with_host_author(self.table.config().host);
        self.build_misbehavior_error(
            violation,
            host_page,
            update.signed_log_hash,
            update.trailer.unwrap_or(self.trailer),
        )
    }

    /// Returns `violation` with the current log as its evidence.
    pub fn report_violation(&self, violation: Violation) -> UpdateError {
        self.build_misbehavior_error(
            violation,
            self.page.clone(),
            self.get_signed_log_hash(),
            self.trailer,
        )
    }

    fn build_misbehavior_error(
        &self,
        violation: Violation,
        host_page: Page,
        signed_log_hash: SignedLogHash,
        trailer: Trailer,
    ) -> UpdateError {
        let config = self.table.config().as_signed();
        let local_ledger = ledger::encode_excerpt(
            config,
            OpenPage { page: self.page.clone(), signed_log_hash: self.get_signed_log_hash() },
            &self.trailer,
        );
        let host_ledger =
            ledger::encode_excerpt(config, OpenPage { page: host_page, signed_log_hash }, &trailer);
        UpdateError::Misbehavior(Box::new(MisbehaviorEvidence {
            violation,
            local_ledger,
            host_ledger,
        }))
    }
}
