//! The SQLite store of crawled records. A page and its cursor are saved in one transaction, so a
//! crash loses nothing.

mod audit;
mod batch;
mod queries;
mod row;

use std::io;
use std::path::Path;

pub use audit::Outcome;
pub(crate) use batch::Batch;
use cutcard_chains::fastpoker::{Accounts, Address};
use cutcard_platform::sqlite::{SqliteFile, StorageContext, StorageError, StoreKind};
use row::decode_address;
use sqlx::sqlite::{SqliteConnectOptions, SqliteJournalMode, SqlitePoolOptions};
use sqlx::{AssertSqlSafe, SqlitePool, query, query_as, query_scalar};

/// Identifies a SQLite file as this index, with this schema.
const APPLICATION_ID: i64 = i32::from_be_bytes(*b"CCP1") as i64;

const KIND: StoreKind = StoreKind {
    name: "a fast.poker index",
    remedy: "delete it and index again",
    required_tables: &["tables", "records"],
    application_id: APPLICATION_ID,
    max_user_version: 0,
    // A power failure may roll back the last pages with their cursor, and the next crawl fetches
    // them again.
    pragmas: &[("synchronous", "NORMAL")],
};

/// Why the store cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    /// The file cannot be read or written, or is not an intact index.
    #[error(transparent)]
    Storage(#[from] StorageError),
    /// The table's records were accepted from another program.
    #[error(
        "the index holds this table's records from the program {0}; use another index for another \
        program"
    )]
    Program(Address),
    /// The results could not be written.
    #[error("cannot write the results")]
    Output(#[from] io::Error),
}

type Result<T> = std::result::Result<T, StoreError>;

/// The position of a crawl in a table's history.
#[derive(Debug)]
pub(crate) struct Cursor {
    /// Signature up to which the history is complete.
    pub newest: Option<String>,
    /// Newest signature of the scan in progress.
    pub top: Option<String>,
    /// Oldest signature that the scan in progress has read.
    pub before: Option<String>,
}

/// A SQLite database of the records of any number of tables.
#[derive(Clone)]
pub struct Store {
    pool: SqlitePool,
    file: SqliteFile,
    /// Whether hands can be looked up by player.
    indexes_players: bool,
}

fn format_schema() -> String {
    format!("{}; PRAGMA application_id = {APPLICATION_ID}", include_str!("schema.sql"))
}

impl Store {
    /// Opens or creates the index at `path`. An empty file is initialized, because a crawl can
    /// rebuild the index.
    pub async fn open(path: &Path) -> Result<Self> {
        let file = SqliteFile::new(path, &KIND);
        file.create_if_missing(&format_schema()).await?;
        file.initialize_if_empty(&format_schema()).await?;
        Ok(Self { pool: file.open_pool(4).await?, file, indexes_players: true })
    }

    /// Opens a store for one audit. With an empty file name, SQLite uses a temporary file that it
    /// unlinks immediately.
    pub async fn open_temporary() -> Result<Self> {
        let file = SqliteFile::new(Path::new("the temporary index"), &KIND);
        let options =
            SqliteConnectOptions::new().filename("").journal_mode(SqliteJournalMode::Memory);
        let pool =
            SqlitePoolOptions::new().max_connections(1).idle_timeout(None).max_lifetime(None);
        let pool = pool.connect_with(options.pragma("page_size", "16384")).await.in_store(&file)?;
        sqlx::raw_sql(AssertSqlSafe(format_schema())).execute(&pool).await.in_store(&file)?;
        Ok(Self { pool, file, indexes_players: false })
    }

    /// Closes the connections, which checkpoints the write-ahead log into the database file.
    pub async fn close(&self) {
        self.pool.close().await;
    }

    /// Lists the indexed tables, in insertion order.
    pub async fn list_tables(&self) -> Result<Vec<Address>> {
        let rows: Vec<Vec<u8>> = query_scalar("SELECT address FROM tables ORDER BY rowid")
            .fetch_all(&self.pool)
            .await
            .in_store(&self.file)?;
        rows.iter().map(|row| decode_address(&self.file, row)).collect()
    }

    /// Inserts `table` if it is new, and returns its cursor.
    pub(crate) async fn register_table(&self, table: Address, program: Address) -> Result<Cursor> {
        let insert = query("INSERT OR IGNORE INTO tables (address, program) VALUES (?, ?)");
        insert
            .bind(&table.0[..])
            .bind(&program.0[..])
            .execute(&self.pool)
            .await
            .in_store(&self.file)?;
        let row = query_as("SELECT program, newest, top, before FROM tables WHERE address = ?")
            .bind(&table.0[..]);
        let (stored_program, newest, top, before): (Vec<u8>, _, _, _) =
            row.fetch_one(&self.pool).await.in_store(&self.file)?;
        if stored_program == program.0 {
            Ok(Cursor { newest, top, before })
        } else {
            Err(StoreError::Program(decode_address(&self.file, &stored_program)?))
        }
    }

    pub(crate) async fn save_accounts(&self, table: Address, accounts: &Accounts) -> Result<()> {
        // A table's accounts are deleted when it closes. The last observed head still authenticates
        // its hands, so it is retained.
        let update = "UPDATE tables SET slim_buffer = coalesce(?, slim_buffer),
            duel_state = coalesce(?, duel_state) WHERE address = ?";
        query(update)
            .bind(&accounts.slim_buffer)
            .bind(&accounts.duel_state)
            .bind(&table.0[..])
            .execute(&self.pool)
            .await
            .in_store(&self.file)?;
        Ok(())
    }

    /// Returns the accounts of `table` from the last crawl.
    pub async fn load_accounts(&self, table: Address) -> Result<Accounts> {
        let row = query_as("SELECT slim_buffer, duel_state FROM tables WHERE address = ?")
            .bind(&table.0[..]);
        let (slim_buffer, duel_state) =
            row.fetch_optional(&self.pool).await.in_store(&self.file)?.unwrap_or_default();
        Ok(Accounts { slim_buffer, duel_state, report_buffer: None })
    }

    pub(crate) async fn list_missed(
        &self,
        table: Address,
        after: &str,
        limit: usize,
    ) -> Result<Vec<String>> {
        let select = "SELECT signature FROM missed WHERE address = ? AND signature > ? ORDER BY \
        signature LIMIT ?";
        Ok(query_scalar(select)
            .bind(&table.0[..])
            .bind(after)
            .bind(limit as i64)
            .fetch_all(&self.pool)
            .await
            .in_store(&self.file)?)
    }
}
