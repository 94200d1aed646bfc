//! The host's durable store: its identity, and each table's configuration, pages and hand secret.

mod advertisements;
mod backup;
mod catch_up;
mod lease;
mod location;
mod pending_reveals;
mod query_error;
mod schema;
mod verify;
mod writer;

use std::sync::Arc;

use cutcard_platform::now_millis;
use cutcard_protocol::ledger::Page;
use cutcard_protocol::{
    Entry, Hash, Millis, Seed, SignedTableConfig, Table, TableState, VerifiedTableConfig, encode,
};
use sqlx::error::ErrorKind;
use sqlx::{AnyConnection, AnyPool};
use tokio::sync::{Semaphore, SemaphorePermit, mpsc, oneshot};

pub use self::backup::{StoreSummary, create_backup, restore_backup};
pub use self::catch_up::{CatchUpReport, catch_up};
pub use self::lease::{ClaimOutcome, Epoch, HostId, LEASE_DURATION, Peer};
pub use self::location::Location;
use self::query_error::{ClassifyQueryError, QueryContext};
use self::verify::Verifier;
pub use self::writer::Record;
use self::writer::{WriteRequest, Writer};
use crate::error::Error;
use crate::metrics::Metrics;

/// Whether the store is known to contain every entry that the host has signed at a table. The host
/// signs new entries only in the state `Current`. The discriminants are stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RecoveryState {
    /// The store is complete.
    Current = 0,
    /// The store was restored, or a client has presented a newer signed log hash.
    Behind = 1,
    /// The store has caught up from players' copies. Every seated player must still show that they
    /// have no newer entries.
    AwaitingPlayers = 2,
    /// The store has caught up into a hand whose secret the host has lost, so the table is closed.
    Ended = 3,
}

/// A table as it was last stored.
pub struct StoredTable {
    pub config: SignedTableConfig,
    /// The open page.
    pub page: Page,
    pub seed: Option<Seed>,
    pub recovery_state: RecoveryState,
}

/// A handle to the store. Clones share the connection pool and the writer.
#[derive(Clone)]
pub struct Store {
    location: Arc<Location>,
    pool: AnyPool,
    write_queue: mpsc::Sender<WriteRequest>,
    /// SQLite allows one writer at a time, and makes the others poll. This fair semaphore prevents
    /// their starvation.
    write_permits: Arc<Semaphore>,
    metrics: Arc<Metrics>,
}

async fn insert_initial_state(
    connection: &mut AnyConnection,
    table: Hash,
    state: &TableState,
) -> Result<(), sqlx::Error> {
    let insert = sqlx::query("INSERT INTO openings VALUES ($1, $2, $3)")
        .bind(&table.0[..])
        .bind(state.page as i64);
    insert.bind(encode(state)).execute(connection).await.map(drop)
}

/// `SQLITE_FULL`, and PostgreSQL's `disk_full`.
const DISK_FULL_CODES: [&str; 2] = ["13", "53100"];

impl ClassifyQueryError for Store {
    fn classify_query_error(&self, error: &sqlx::Error) -> Error {
        let code = error.as_database_error().and_then(|error| error.code());
        if code.is_some_and(|code| DISK_FULL_CODES.contains(&&*code)) {
            // Clients see `Error::DiskFull`, so the location goes only to the log.
            tracing::error!(store = %self.location, "the store cannot grow; free disk space, or \
                raise --max-store");
            return Error::DiskFull;
        }
        self.location.classify_query_error(error)
    }
}

impl Store {
    /// Opens the store at `location` and migrates its schema. A SQLite file may grow to
    /// `max_megabytes`.
    pub async fn open(
        location: &Location,
        max_megabytes: Option<u32>,
        metrics: Arc<Metrics>,
    ) -> Result<Self, Error> {
        let pool = location.open_pool(max_megabytes).await?;
        let mut connection = pool.acquire().await.in_store(location)?;
        schema::migrate_to(&mut connection, location, schema::LATEST_VERSION).await?;
        Verifier::new(&mut connection, location).verify_identity().await?;
        let write_permits =
            Arc::new(Semaphore::new(if location.is_shared() { Semaphore::MAX_PERMITS } else { 1 }));
        let (write_queue, write_requests) = mpsc::channel(4096);
        metrics.healthy.set(1);
        tokio::spawn(
            Writer::new(pool.clone(), write_permits.clone(), metrics.clone())
                .process_requests(write_requests),
        );
        Ok(Self { location: Arc::new(location.clone()), pool, write_queue, write_permits, metrics })
    }

    /// Opens a store that must already exist. A host may be using it.
    pub async fn open_existing(location: &Location) -> Result<Self, Error> {
        backup::connect_existing(location).await?;
        Self::open(location, None, Arc::default()).await
    }

    /// Waits for the write in progress, and rejects further writes.
    pub async fn close(&self) {
        drop(self.acquire_write_permit().await);
        self.write_permits.close();
        self.pool.close().await;
    }

    /// Acquires the permit that every write must hold. Fails after [`Store::close`].
    async fn acquire_write_permit(&self) -> Result<SemaphorePermit<'_>, Error> {
        self.write_permits.acquire().await.map_err(|_| Error::Stopping)
    }

    /// Whether the last write succeeded.
    pub fn is_healthy(&self) -> bool {
        self.metrics.healthy.get() == 1
    }

    /// Loads the secret called `name`, and generates it on first use.
    pub async fn load_or_create_secret(&self, name: &str) -> Result<Seed, Error> {
        let new_seed = Seed::generate_random(&mut rand::rng());
        let _permit = self.acquire_write_permit().await?;
        let insert = sqlx::query("INSERT INTO secrets VALUES ($1, $2) ON CONFLICT DO NOTHING");
        let inserted =
            insert.bind(name).bind(&new_seed.0[..]).execute(&self.pool).await.in_store(self)?;
        if inserted.rows_affected() > 0 && !self.location.is_shared() {
            // Moves the secret into the main file. Otherwise, losing the write-ahead log would
            // change the host's identity.
            sqlx::raw_sql("PRAGMA wal_checkpoint(FULL)")
                .execute(&self.pool)
                .await
                .in_store(self)?;
        }
        let select = sqlx::query_scalar::<_, Vec<u8>>("SELECT seed FROM secrets WHERE name = $1");
        self.location.decode_value(&select.bind(name).fetch_one(&self.pool).await.in_store(self)?)
    }

    /// Loads the secret in the operator link.
    pub async fn load_operator_token(&self) -> Result<String, Error> {
        Ok(Hash(self.load_or_create_secret("operator").await?.0).to_string())
    }

    /// Counts the open tables that were used at or after `used_since`.
    pub async fn count_open_tables(&self, used_since: Millis) -> Result<i64, Error> {
        let count =
            sqlx::query_scalar("SELECT count(*) FROM tables WHERE closed = 0 AND used >= $1");
        count.bind(used_since as i64).fetch_one(&self.pool).await.in_store(self)
    }

    /// Stores a new table. An existing table is left unchanged.
    pub async fn create_table(
        &self,
        config: &VerifiedTableConfig,
        recovery_state: RecoveryState,
    ) -> Result<(), Error> {
        let id = config.id();
        let _permit = self.acquire_write_permit().await?;
        let mut transaction = self.pool.begin().await.in_store(self)?;
        let insert = sqlx::query(
            "INSERT INTO tables (id, charter, page, closed, used, standing)
            VALUES ($1, $2, 0, 0, $3, $4) ON CONFLICT DO NOTHING",
        );
        let insert = insert
            .bind(&id.0[..])
            .bind(encode(config.as_signed()))
            .bind(now_millis() as i64)
            .bind(recovery_state as i64);
        if insert.execute(&mut *transaction).await.in_store(self)?.rows_affected() > 0 {
            insert_initial_state(&mut transaction, id, Table::new(config.clone()).state())
                .await
                .in_store(self)?;
        }
        transaction.commit().await.in_store(self)
    }

    /// Loads a table's configuration, open page and hand secret, or returns `None` if it does not
    /// exist. Unless the caller holds the claim, the page may have closed by the time it is read.
    pub async fn load_table(&self, table: Hash) -> Result<Option<StoredTable>, Error> {
        let select = sqlx::query_as::<_, (Vec<u8>, i64, Option<Vec<u8>>, i64)>(
            "SELECT charter, page, seed, standing FROM tables WHERE id = $1",
        );
        let row = select.bind(&table.0[..]).fetch_optional(&self.pool).await.in_store(self)?;
        let Some((config, page_index, seed, recovery_state)) = row else { return Ok(None) };
        // An unknown value maps to `Behind`, the state in which the host signs nothing.
        let known_states =
            [RecoveryState::Current, RecoveryState::AwaitingPlayers, RecoveryState::Ended];
        Ok(Some(StoredTable {
            config: self.location.decode_value(&config)?,
            page: self.load_page(table, page_index as u64).await?,
            seed: seed.as_deref().map(|seed| self.location.decode_value(seed)).transpose()?,
            recovery_state: known_states
                .into_iter()
                .find(|&state| state as i64 == recovery_state)
                .unwrap_or(RecoveryState::Behind),
        }))
    }

    /// Loads the state in which the page `page_index` starts.
    pub async fn load_initial_state(
        &self,
        table: Hash,
        page_index: u64,
    ) -> Result<Arc<TableState>, Error> {
        let bytes: Vec<u8> =
            sqlx::query_scalar("SELECT room FROM openings WHERE table_id = $1 AND page = $2")
                .bind(&table.0[..])
                .bind(page_index as i64)
                .fetch_one(&self.pool)
                .await
                .in_store(self)?;
        self.location.decode_value(&bytes)
    }

    /// Loads the page `page_index`, with the entries that have been stored so far.
    pub async fn load_page(&self, table: Hash, page_index: u64) -> Result<Page, Error> {
        let select = sqlx::query_scalar::<_, Vec<u8>>(
            "SELECT entries FROM entries WHERE table_id = $1 AND page = $2 ORDER BY position",
        );
        let rows = select
            .bind(&table.0[..])
            .bind(page_index as i64)
            .fetch_all(&self.pool)
            .await
            .in_store(self)?;
        let mut entries = Vec::new();
        for commit in rows {
            entries.append(&mut self.location.decode_value::<Vec<Entry>>(&commit)?);
        }
        Ok(Page { initial_state: self.load_initial_state(table, page_index).await?, entries })
    }

    /// Stores `records` atomically and durably. Fails with [`Error::Moved`] if `table` has been
    /// claimed since `epoch`.
    pub async fn append_records(
        &self,
        table: Hash,
        epoch: Epoch,
        records: Vec<Record>,
    ) -> Result<(), Error> {
        let (reply, result) = oneshot::channel();
        self.write_queue
            .send(WriteRequest { table, epoch, records, reply })
            .await
            .map_err(|_| Error::Stopping)?;
        result.await.map_err(|_| Error::Stopping)?.map_err(|error| {
            match error.as_database_error() {
                // See `writer::build_insert_sql`.
                Some(cause) if cause.kind() == ErrorKind::NotNullViolation => Error::Moved,
                _ => self.classify_query_error(&error),
            }
        })
    }

    /// Stores `recovery_state`. Fails with [`Error::Moved`] if `table` has been claimed since
    /// `epoch`.
    pub async fn set_recovery_state(
        &self,
        table: Hash,
        epoch: Epoch,
        recovery_state: RecoveryState,
    ) -> Result<(), Error> {
        let update = sqlx::query("UPDATE tables SET standing = $1 WHERE id = $2 AND epoch = $3");
        let _permit = self.acquire_write_permit().await?;
        let changed = update
            .bind(recovery_state as i64)
            .bind(&table.0[..])
            .bind(epoch)
            .execute(&self.pool)
            .await
            .in_store(self)?;
        if changed.rows_affected() == 1 { Ok(()) } else { Err(Error::Moved) }
    }
}
