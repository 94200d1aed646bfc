//! The cashier's SQLite store: its copy of each table's ledger, what it has signed, and each
//! transfer.

mod deposit_scan;
mod transfers;

use std::path::Path;

use cutcard_client::Link;
use cutcard_platform::sqlite::{Cause, SqliteFile, StorageContext, StorageError, StoreKind};
use cutcard_protocol::funding::ClosedPage;
use cutcard_protocol::{Hash, SignedTableConfig, VerifiedTableConfig, decode, encode};
use sqlx::SqlitePool;

pub(crate) use self::deposit_scan::DepositScan;
pub use self::transfers::{Account, Statement};
use crate::error::Error;

const FILE_NAME: &str = "cashier.sqlite";

const KIND: StoreKind = StoreKind {
    name: "a cashier's store",
    remedy: "start a cashier with a new identity in a new home. Never run this identity from a \
        new or restored store, since it could then sign both sides of a fork",
    required_tables: &["tables", "pages", "intents", "transfers"],
    application_id: 0,
    max_user_version: 1,
    pragmas: &[],
};

/// A row of `transfers` moves `chips` from a player to the table (`in`) or back (`out`), and raises
/// that player's running total in that direction to `total`. `charter` is a `SignedTableConfig`,
/// and `memo` is the snapshot of a `Cashier`.
const SCHEMA: &str = "
    BEGIN;
    CREATE TABLE tables (
        id BLOB PRIMARY KEY, link TEXT NOT NULL, charter BLOB NOT NULL, memo BLOB, \
        finished INTEGER NOT NULL DEFAULT 0);
    CREATE TABLE pages (table_id BLOB, number INTEGER, bytes BLOB NOT NULL, \
        PRIMARY KEY (table_id, number));
    CREATE TABLE intents (
        table_id BLOB, player BLOB, total INTEGER, certificate BLOB NOT NULL, \
        done INTEGER NOT NULL DEFAULT 0,
        PRIMARY KEY (table_id, player, total));
    CREATE TABLE transfers (
        table_id BLOB, player BLOB, way TEXT CHECK (way IN ('in', 'out')), total INTEGER,
        chips INTEGER NOT NULL CHECK (chips > 0), PRIMARY KEY (table_id, player, way, total));
    PRAGMA user_version = 1;
    COMMIT;";

/// A table as it was last stored.
pub(crate) struct StoredTable {
    pub link: Link,
    pub config: VerifiedTableConfig,
    pub snapshot: Option<Vec<u8>>,
}

/// A handle to the cashier's store. Clones share the connection.
#[derive(Clone)]
pub struct CashierStore {
    pool: SqlitePool,
    file: SqliteFile,
}

impl CashierStore {
    /// Opens the existing store in `directory`. It can be read while the cashier runs.
    pub async fn open(directory: &Path) -> Result<Self, Error> {
        let file = SqliteFile::new(&directory.join(FILE_NAME), &KIND);
        // SQLite allows one writer at a time, so one connection is as fast as several, and never
        // gets `SQLITE_BUSY`.
        match file.open_pool(1).await {
            Err(StorageError { cause: Cause::Missing, .. }) => {
                Err(Error::NoStore(directory.to_owned()))
            }
            pool => Ok(Self { pool: pool?, file }),
        }
    }

    pub(crate) async fn open_or_create(directory: &Path) -> Result<Self, Error> {
        SqliteFile::new(&directory.join(FILE_NAME), &KIND).create_if_missing(SCHEMA).await?;
        let store = Self::open(directory).await?;
        store.create_deposit_scans_table().await?;
        Ok(store)
    }

    fn build_corruption_error(&self, detail: impl ToString) -> Error {
        self.file.build_corruption_error(detail).into()
    }

    /// Adds a table. An existing table retains its first `link`. Otherwise its owner could point
    /// the cashier at an unreachable address, and have a hand voided because the host appears
    /// silent.
    pub(crate) async fn register_table(
        &self,
        link: &Link,
        config: &VerifiedTableConfig,
    ) -> Result<(), Error> {
        let insert = sqlx::query(
            "INSERT INTO tables (id, link, charter) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING",
        );
        insert
            .bind(&link.table.0[..])
            .bind(link.to_string())
            .bind(encode(config.as_signed()))
            .execute(&self.pool)
            .await
            .in_store(&self.file)?;
        Ok(())
    }

    pub(crate) async fn list_unfinished_tables(&self) -> Result<Vec<Hash>, Error> {
        let ids: Vec<Vec<u8>> = sqlx::query_scalar("SELECT id FROM tables WHERE NOT finished")
            .fetch_all(&self.pool)
            .await
            .in_store(&self.file)?;
        ids.iter()
            .map(|id| decode(id).map_err(|error| self.build_corruption_error(error)))
            .collect()
    }

    pub(crate) async fn load_table(&self, table: Hash) -> Result<Option<StoredTable>, Error> {
        let select = sqlx::query_as("SELECT link, charter, memo FROM tables WHERE id = $1")
            .bind(&table.0[..]);
        let row: Option<(String, Vec<u8>, Option<Vec<u8>>)> =
            select.fetch_optional(&self.pool).await.in_store(&self.file)?;
        let Some((link, config, snapshot)) = row else { return Ok(None) };
        let config = decode::<SignedTableConfig>(&config)
            .map_err(|error| self.build_corruption_error(error))?
            .verify()
            .map_err(|error| self.build_corruption_error(error))?;
        Ok(Some(StoredTable {
            link: link.parse().map_err(|error| self.build_corruption_error(error))?,
            config,
            snapshot,
        }))
    }

    pub(crate) async fn persist_table(
        &self,
        table: Hash,
        pages: &[ClosedPage],
        snapshot: &[u8],
        is_finished: bool,
    ) -> Result<(), Error> {
        let mut transaction = self.pool.begin().await.in_store(&self.file)?;
        for closed_page in pages {
            let insert = sqlx::query("INSERT INTO pages VALUES ($1, $2, $3)").bind(&table.0[..]);
            insert
                .bind(closed_page.page.initial_state.page as i64)
                .bind(encode(closed_page))
                .execute(&mut *transaction)
                .await
                .in_store(&self.file)?;
        }
        let update =
            sqlx::query("UPDATE tables SET memo = $1, finished = $2 WHERE id = $3").bind(snapshot);
        update
            .bind(is_finished)
            .bind(&table.0[..])
            .execute(&mut *transaction)
            .await
            .in_store(&self.file)?;
        Ok(transaction.commit().await.in_store(&self.file)?)
    }

    pub(crate) async fn load_page(
        &self,
        table: Hash,
        page_index: u64,
    ) -> Result<Option<ClosedPage>, Error> {
        let select =
            sqlx::query_scalar("SELECT bytes FROM pages WHERE table_id = $1 AND number = $2");
        let bytes: Option<Vec<u8>> = select
            .bind(&table.0[..])
            .bind(page_index as i64)
            .fetch_optional(&self.pool)
            .await
            .in_store(&self.file)?;
        bytes
            .map(|bytes| decode(&bytes).map_err(|error| self.build_corruption_error(error)))
            .transpose()
    }
}
