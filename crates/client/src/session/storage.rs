//! The durable state of a playing session: its store, response counter, name pins and evidence.

use std::path::PathBuf;
use std::time::Duration;
use std::{fs, io};

use cutcard_platform::{Lock, now_millis, open_private_file, read_wall_clock};
use cutcard_protocol::{GameSettings, Hash, Identity, MisbehaviorEvidence, Seat, Store};
use tokio::time::Instant;

use super::counter_file::CounterFile;
use crate::{Error, Home, Link, SeatStore};

/// How long verified entries may stay unwritten while the seat has nothing to send.
const MAX_PERSIST_DELAY: Duration = Duration::from_millis(250);

/// The files of one seat, held under an exclusive lock. Writes are batched.
pub(super) struct SessionStorage {
    home: Home,
    table: Hash,
    store: SeatStore,
    counter: CounterFile,
    pending_writes: Vec<Store>,
    persist_deadline: Option<Instant>,
    _lock: Lock,
}

impl SessionStorage {
    /// Locks the seat of `identity` at `table`, and restores it from `home`.
    pub async fn open(home: &Home, table: Hash, identity: Identity) -> Result<(Self, Seat), Error> {
        let player = identity.id();
        let lock_path = home.get_table_directory(table).join(format!("{player}.lock"));
        let lock = Lock::try_new(&lock_path)?.ok_or(Error::SeatInUse)?;
        let mut store = SeatStore::open(home, table, player).await?;
        let mut seat = Seat::from_records(identity, table, &store.load_records().await?)
            .map_err(io::Error::other)
            .map_err(Error::for_path(&home.get_seat_store_path(table, player)))?;
        let mut counter = CounterFile::open(home, table, player)?;
        seat.check_rollback(counter.read_counter()?, now_millis(), read_wall_clock());
        seat.load_name_pins(home.read_name_pins()?);
        if let Some(account) = home.load_escrow_account(table, player)? {
            seat.set_payout(account.payout);
        }
        // A store from release 0.1.0 gains its counter before it can sign anything.
        counter.advance_to(seat.get_response_count())?;
        let storage = Self {
            home: home.clone(),
            table,
            store,
            counter,
            pending_writes: Vec::new(),
            persist_deadline: None,
            _lock: lock,
        };
        Ok((storage, seat))
    }

    /// Adds `change` to the next batch.
    pub fn queue_change(&mut self, change: Store) {
        self.pending_writes.push(change);
        self.persist_deadline.get_or_insert_with(|| Instant::now() + MAX_PERSIST_DELAY);
    }

    /// The time by which the batch must be written, or `None` if it is empty.
    pub fn persist_deadline(&self) -> Option<Instant> {
        self.persist_deadline
    }

    /// Writes the batch and the new name pins of `seat`.
    pub async fn persist_changes(&mut self, seat: &mut Seat) -> Result<(), Error> {
        self.persist_deadline = None;
        self.home.append_name_pins(&seat.take_new_name_pins())?;
        if self.pending_writes.is_empty() {
            return Ok(());
        }
        self.store.write_changes(std::mem::take(&mut self.pending_writes)).await
    }

    /// Writes everything that must be stored before `seat` sends a message.
    pub async fn prepare_send(&mut self, seat: &mut Seat) -> Result<(), Error> {
        // The store goes first: a counter that is ahead of it would indicate a restored backup.
        self.persist_changes(seat).await?;
        self.counter.advance_to(seat.get_response_count())
    }

    /// Adds the table to [`Home::list_tables`].
    pub fn record_table(&self, link: &Link, settings: &GameSettings) -> Result<(), Error> {
        self.home.record_table(link, settings)
    }

    /// Writes the local ledger and the host's, and returns their paths. Returns `None` on failure.
    pub fn save_evidence(&self, evidence: &MisbehaviorEvidence) -> Option<[PathBuf; 2]> {
        let MisbehaviorEvidence { local_ledger, host_ledger, .. } = evidence;
        let digest = Hash::with_domain("cutcard/evidence", &(local_ledger, host_ledger));
        let directory = self.home.get_table_directory(self.table);
        let save_ledger = |side: &str, bytes: &[u8]| {
            let path = directory.join(format!("evidence-{digest:.8}-{side}.ledger"));
            // Creates the file with mode 0600, which `fs::write` preserves.
            open_private_file(&path).ok()?;
            fs::write(&path, bytes).ok()?;
            Some(path)
        };
        Some([save_ledger("ours", local_ledger)?, save_ledger("theirs", host_ledger)?])
    }
}
