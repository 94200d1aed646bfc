//! One seat's SQLite store: its records of the open page, and its verified copy of the closed
//! pages.

use std::collections::BTreeMap;
use std::io::Write;

use cutcard_platform::sqlite::{SqliteFile, StorageContext, StoreKind};
use cutcard_protocol::{Hash, Id, Store, decode, encode, encode_ledger_ends, ledger};
use cutcard_rules::Card;
use futures_util::TryStreamExt;
use sqlx::{Connection, SqliteConnection};

use crate::{Error, Home};

const SCHEMA: &str = "
    CREATE TABLE notes (number INTEGER PRIMARY KEY, bytes BLOB NOT NULL);
    CREATE TABLE pages (number INTEGER PRIMARY KEY, down_cards BLOB NOT NULL, bytes BLOB NOT NULL);
    PRAGMA user_version = 1;";

const KIND: StoreKind = StoreKind {
    name: "a seat's store",
    remedy: "move it and its -wal file away, and rejoin once the hand in progress has ended. \
        The seat then starts a new copy, without its earlier hole cards",
    required_tables: &["notes", "pages"],
    application_id: 0,
    max_user_version: 1,
    // Overwrites spent hand secrets.
    pragmas: &[("secure_delete", "ON")],
};

/// The stored state of one identity at one table. It can be read while the seat plays.
pub struct SeatStore {
    connection: SqliteConnection,
    file: SqliteFile,
}

impl SeatStore {
    /// Opens the store of `player` at `table`, and creates an empty one if it is missing.
    pub async fn open(home: &Home, table: Hash, player: Id) -> Result<Self, Error> {
        let file = SqliteFile::new(&home.get_seat_store_path(table, player), &KIND);
        file.create_if_missing(SCHEMA).await?;
        Ok(Self { connection: file.connect().await?, file })
    }

    pub(crate) async fn load_records(&mut self) -> Result<Vec<Vec<u8>>, Error> {
        Ok(load_records(&mut self.connection).await.in_store(&self.file)?)
    }

    /// Writes `changes` in one durable transaction.
    pub(crate) async fn write_changes(&mut self, changes: Vec<Store>) -> Result<(), Error> {
        let mut transaction = self.connection.begin().await.in_store(&self.file)?;
        for change in changes {
            let record = match change {
                Store::Append(record) => record,
                Store::StartPage { closed, record } => {
                    if let Some(page) = closed {
                        let insert = sqlx::query("INSERT INTO pages VALUES ($1, $2, $3)")
                            .bind(page.number as i64);
                        insert
                            .bind(encode(&page.down_cards))
                            .bind(page.bytes)
                            .execute(&mut *transaction)
                            .await
                            .in_store(&self.file)?;
                    }
                    sqlx::query("DELETE FROM notes")
                        .execute(&mut *transaction)
                        .await
                        .in_store(&self.file)?;
                    record
                }
            };
            sqlx::query("INSERT INTO notes (bytes) VALUES ($1)")
                .bind(record)
                .execute(&mut *transaction)
                .await
                .in_store(&self.file)?;
        }
        Ok(transaction.commit().await.in_store(&self.file)?)
    }

    /// Writes the player's ledger to `output`, from the page on which they joined to the last
    /// verified entry.
    pub async fn write_ledger(&mut self, output: &mut impl Write) -> Result<(), Error> {
        let mut snapshot = self.connection.begin().await.in_store(&self.file)?;
        let first_page: Option<i64> = sqlx::query_scalar("SELECT min(number) FROM pages")
            .fetch_one(&mut *snapshot)
            .await
            .in_store(&self.file)?;
        let records = load_records(&mut snapshot).await.in_store(&self.file)?;
        // A store has no records until its seat first connects, which is not corruption.
        let is_new = records.is_empty() && first_page.is_none();
        let [start, end] =
            encode_ledger_ends(&records, first_page.map(|first_page| first_page as u64)).map_err(
                |error| {
                    if is_new {
                        Error::Write(error)
                    } else {
                        self.file.build_corruption_error(error).into()
                    }
                },
            )?;
        output.write_all(&start).map_err(Error::Write)?;
        let mut pages = sqlx::query_scalar::<_, Vec<u8>>("SELECT bytes FROM pages ORDER BY number")
            .fetch(&mut *snapshot);
        while let Some(page) = pages.try_next().await.in_store(&self.file)? {
            output.write_all(&ledger::encode_page_frame(&page)).map_err(Error::Write)?;
        }
        output.write_all(&end).map_err(Error::Write)
    }

    /// Returns the player's face-down cards, by page number.
    pub async fn load_down_cards(&mut self) -> Result<BTreeMap<u64, Vec<Card>>, Error> {
        let rows: Vec<(i64, Vec<u8>)> = sqlx::query_as("SELECT number, down_cards FROM pages")
            .fetch_all(&mut self.connection)
            .await
            .in_store(&self.file)?;
        let decode_row = |(page, cards): (i64, Vec<u8>)| {
            Ok((
                page as u64,
                decode(&cards).map_err(|error| self.file.build_corruption_error(error))?,
            ))
        };
        rows.into_iter().map(decode_row).collect()
    }
}

async fn load_records(connection: &mut SqliteConnection) -> sqlx::Result<Vec<Vec<u8>>> {
    sqlx::query_scalar("SELECT bytes FROM notes ORDER BY number").fetch_all(connection).await
}

#[cfg(test)]
mod tests {
    use std::assert_matches;

    use cutcard_platform::sqlite::Cause;

    use super::*;

    #[tokio::test]
    async fn syncs_commits_fully() {
        let directory = tempfile::tempdir().unwrap();
        let home = Home::new(directory.path());
        let mut store = SeatStore::open(&home, Hash::default(), home.load_identity().unwrap().id())
            .await
            .unwrap();
        let fullfsync: i64 =
            sqlx::query_scalar("PRAGMA fullfsync").fetch_one(&mut store.connection).await.unwrap();
        assert_eq!(fullfsync, 1);
    }

    #[tokio::test]
    async fn rejects_empty_file() {
        let directory = tempfile::tempdir().unwrap();
        let home = Home::new(directory.path());
        let player = home.load_identity().unwrap().id();
        let store_path = home.get_seat_store_path(Hash::default(), player);
        cutcard_platform::open_private_file(&store_path).unwrap();
        let Err(Error::File { path, source }) =
            SeatStore::open(&home, Hash::default(), player).await
        else {
            panic!("expected Error::File");
        };
        assert_eq!(path, store_path);
        assert_matches!(source.downcast(), Ok(Cause::Empty { .. }));
    }
}
