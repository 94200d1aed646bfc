//! Updates a restored table from a player's copy of its ledger. Nothing is signed here, and only
//! entries that the host has signed are accepted.

use std::io::Read;

use cutcard_protocol::audit::{Audit, CheckedPage};
use cutcard_protocol::ledger::Page;
use cutcard_protocol::{Hash, Identity, LogPosition, Step, Table, VerifiedTableConfig, encode};

use super::{Epoch, Location, Record, RecoveryState, Store, StoredTable};
use crate::error::{Error, RecoveryError};

/// The result of [`catch_up`].
pub struct CatchUpReport {
    /// The id of the ledger's table.
    pub table: Hash,
    /// The number of entries that were added to the store.
    pub entry_count: usize,
    /// The number of finished hands after the catch-up.
    pub hand_count: u64,
    /// The table's state after the catch-up, which determines whether it can resume.
    pub recovery_state: RecoveryState,
}

/// Adds the entries of `ledger` that the store at `location` lacks. The host may be running.
pub async fn catch_up(location: &Location, ledger: impl Read) -> Result<CatchUpReport, Error> {
    let store = Store::open_existing(location).await?;
    let outcome =
        store.catch_up(Audit::new(ledger).map_err(RecoveryError::UnreadableLedger)?).await;
    store.close().await;
    outcome
}

impl Store {
    async fn catch_up(&self, mut audit: Audit<impl Read>) -> Result<CatchUpReport, Error> {
        let config = audit.config().cloned().ok_or(RecoveryError::MissingConfig)?;
        if config.host != Identity::new(self.load_or_create_secret("identity").await?).id() {
            return Err(RecoveryError::WrongHost.into());
        }
        let table = config.id();
        let mut entry_count = 0;
        let mut open_page = match self.load_table(table).await? {
            Some(stored) => stored.page,
            None => {
                self.create_table(&config, RecoveryState::Behind).await?;
                self.load_page(table, 0).await?
            }
        };
        while let Some(jobs) = audit.read_jobs(1).map_err(RecoveryError::UnreadableLedger)? {
            for checked_page in jobs.into_iter().filter_map(|job| audit.handle_outcome(job.run())) {
                if let Some((record, count)) = extend_open_page(&mut open_page, checked_page)? {
                    self.force_update(table, RecoveryState::Behind, Some(record)).await?;
                    entry_count += count;
                }
            }
        }
        if let Some(violation) = audit.into_report().findings.into_iter().next() {
            return Err(RecoveryError::InvalidLedger(Box::new(violation)).into());
        }
        let stored = self.load_table(table).await?.ok_or(Error::TableStopped)?;
        let hand_count = stored.page.initial_state.hands;
        let recovery_state = compute_recovery_state(config, &stored)?;
        if recovery_state != stored.recovery_state {
            self.force_update(table, recovery_state, None).await?;
        }
        Ok(CatchUpReport { table, entry_count, hand_count, recovery_state })
    }

    /// Claims `table` from any host, and stores `recovery_state` and `record`. It retries, because
    /// a running host reclaims the table whenever a client connects.
    async fn force_update(
        &self,
        table: Hash,
        recovery_state: RecoveryState,
        record: Option<Record>,
    ) -> Result<(), Error> {
        let try_update = async |epoch: Epoch| {
            self.set_recovery_state(table, epoch, recovery_state).await?;
            let Some(record) = &record else { return Ok(()) };
            self.append_records(table, epoch, vec![record.clone()]).await
        };
        loop {
            let epoch = self.load_epoch(table).await?;
            if self.force_claim(table, 0, epoch).await? {
                match try_update(epoch + 1).await {
                    Err(Error::Moved) => {}
                    outcome => return outcome,
                }
            }
        }
    }
}

/// Extends the store's `open_page` with the additional entries of a ledger's page. Returns their
/// record and their count, or `None` if there are none.
fn extend_open_page(
    open_page: &mut Page,
    CheckedPage { page, table, signed_log_hash, .. }: CheckedPage,
) -> Result<Option<(Record, usize)>, Error> {
    let open_index = open_page.initial_state.page;
    let ledger_index = page.initial_state.page;
    if ledger_index < open_index {
        return Ok(None);
    } else if ledger_index > open_index {
        return Err(RecoveryError::MissingPage { page_index: open_index }.into());
    } else if page.initial_state != open_page.initial_state
        || page.entries.iter().zip(&open_page.entries).any(|(entry, stored)| entry != stored)
    {
        return Err(RecoveryError::Fork { page_index: open_index }.into());
    }
    let Some(new_entries) =
        page.entries.get(open_page.entries.len()..).filter(|new_entries| !new_entries.is_empty())
    else {
        return Ok(None);
    };
    let from = LogPosition { page: open_index, entries: open_page.entries.len() as u32 };
    let count = new_entries.len();
    let record = Record {
        from,
        entries: encode(&new_entries),
        seed: None,
        next_state: signed_log_hash.is_none().then(|| table.state().clone()),
    };
    *open_page = record
        .next_state
        .clone()
        .map_or(page, |initial_state| Page { initial_state, entries: Vec::new() });
    Ok(Some((record, count)))
}

/// No entry can void a hand, so a table can resume only between hands, or in the hand whose secret
/// is in the backup.
fn compute_recovery_state(
    config: VerifiedTableConfig,
    stored: &StoredTable,
) -> Result<RecoveryState, Error> {
    let mut table = Table::open(config, stored.page.initial_state.clone())?;
    table.apply_all(&stored.page.entries)?;
    let needs_secret = table.get_final_stacks().is_none() || table.get_step() == Step::RevealSalts;
    Ok(match stored.recovery_state {
        RecoveryState::Current => RecoveryState::Current,
        _ if needs_secret && stored.seed.is_none() => RecoveryState::Ended,
        _ => RecoveryState::AwaitingPlayers,
    })
}
