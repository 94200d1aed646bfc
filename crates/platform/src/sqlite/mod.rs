//! The SQLite setup that every store shares: durability, atomic creation and open-time checks.
//!
//! A store file is published only when its schema is complete. An existing file that is empty has
//! therefore lost its data, and is refused.

mod error;
#[cfg(test)]
mod tests;

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use sqlx::sqlite::{SqliteConnectOptions, SqlitePoolOptions};
use sqlx::{AssertSqlSafe, Connection, SqliteConnection, SqlitePool};

pub use self::error::{Cause, StorageContext, StorageError};
use crate::files;

/// `synchronous = FULL` syncs every commit. On macOS a plain `fsync` stops at the drive's volatile
/// cache, so `fullfsync` selects `F_FULLFSYNC`, for commits and checkpoints alike. Other systems
/// ignore it.
const DURABILITY_PRAGMAS: [(&str, &str); 2] = [("synchronous", "FULL"), ("fullfsync", "ON")];

/// The largest file whose every b-tree is checked on open. The check reads the whole file, so a
/// larger one gets only the checks of its header, length and schema, and reports other corruption
/// when a query reaches it.
const MAX_SCANNED_BYTES: u64 = 256_000_000;

/// The schema checks, pragmas and error text of one kind of store.
#[derive(Debug)]
pub struct StoreKind {
    /// The name in error messages, such as "a seat's store".
    pub name: &'static str,
    /// What the user should do about a file that is corrupt or empty.
    pub remedy: &'static str,
    /// Tables that every version of the schema has.
    pub required_tables: &'static [&'static str],
    /// The expected `PRAGMA application_id`.
    pub application_id: i64,
    /// The highest `PRAGMA user_version` that this program reads.
    pub max_user_version: i64,
    /// Pragmas of each connection, which add to the shared ones or override them.
    pub pragmas: &'static [(&'static str, &'static str)],
}

/// The SQLite file of one store.
#[derive(Clone, Debug)]
pub struct SqliteFile {
    path: Arc<Path>,
    kind: &'static StoreKind,
}

impl SqliteFile {
    /// Refers to the store at `path`, without any I/O.
    pub fn new(path: &Path, kind: &'static StoreKind) -> Self {
        Self { path: path.into(), kind }
    }

    /// Creates the file with the SQL in `schema`, unless it exists. A crash leaves either no file
    /// or a complete one, and concurrent callers all end up with the same file.
    pub async fn create_if_missing(&self, schema: &str) -> Result<(), StorageError> {
        // The log is examined first, since a concurrent creator publishes the file before it writes
        // a log.
        let log = self.find_log();
        if self.path.try_exists().in_store(self)? {
            return Ok(());
        }
        // SQLite would replay the log of a deleted database into the new one.
        if let Some(log) = log {
            return Err(self.build_error(Cause::OrphanedLog { log }));
        }
        let temporary = files::create_temporary(&self.path).in_store(self)?.into_temp_path();
        // Nothing reads the temporary file after a crash, so it needs no journal, and
        // `publish_file` syncs it.
        let options = SqliteConnectOptions::new().filename(&temporary);
        let options = options.pragma("journal_mode", "MEMORY").pragma("synchronous", "OFF");
        let mut connection = SqliteConnection::connect_with(&options).await.in_store(self)?;
        let sql = format!("{schema}; PRAGMA journal_mode = WAL");
        sqlx::raw_sql(AssertSqlSafe(sql)).execute(&mut connection).await.in_store(self)?;
        connection.close().await.in_store(self)?;
        match files::publish_file(temporary, &self.path) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Ok(()),
            result => result.in_store(self),
        }
    }

    /// Runs `schema` in an existing file of zero bytes, such as `mktemp` makes. Only for a store
    /// that can be rebuilt.
    pub async fn initialize_if_empty(&self, schema: &str) -> Result<(), StorageError> {
        if !self.path.metadata().is_ok_and(|metadata| metadata.is_file() && metadata.len() == 0) {
            return Ok(());
        }
        let mut connection =
            SqliteConnection::connect_with(&self.build_options()?).await.in_store(self)?;
        let mut transaction = connection.begin_with("BEGIN IMMEDIATE").await.in_store(self)?;
        // Another process may have initialized the file before this one got the write lock.
        let select = sqlx::query("SELECT 1 FROM sqlite_schema");
        if select.fetch_optional(&mut *transaction).await.in_store(self)?.is_none() {
            sqlx::raw_sql(AssertSqlSafe(schema)).execute(&mut *transaction).await.in_store(self)?;
        }
        transaction.commit().await.in_store(self)?;
        connection.close().await.in_store(self)
    }

    /// Runs the open-time checks, and leaves the file's contents and journal mode as they are.
    pub async fn verify(&self) -> Result<(), StorageError> {
        self.connect_verified().await?.close().await.in_store(self)
    }

    /// Runs the open-time checks, and returns a connection in WAL mode, in which readers do not
    /// block the writer.
    pub async fn connect(&self) -> Result<SqliteConnection, StorageError> {
        let mut connection = self.connect_verified().await?;
        // The journal mode is stored in the file, so it is set only when the file is known to be of
        // this kind.
        sqlx::raw_sql("PRAGMA journal_mode = WAL").execute(&mut connection).await.in_store(self)?;
        Ok(connection)
    }

    /// Like [`SqliteFile::connect`], but returns a pool.
    pub async fn open_pool(&self, max_connections: u32) -> Result<SqlitePool, StorageError> {
        self.connect().await?.close().await.in_store(self)?;
        let pool =
            SqlitePoolOptions::new().max_connections(max_connections).test_before_acquire(false);
        pool.connect_with(self.build_options()?).await.in_store(self)
    }

    /// The per-connection pragmas as SQL, for a connection that another driver opens.
    pub fn format_pragmas(&self) -> String {
        self.list_pragmas().map(|(name, value)| format!("PRAGMA {name} = {value};")).collect()
    }

    fn list_pragmas(&self) -> impl Iterator<Item = (&'static str, &'static str)> {
        DURABILITY_PRAGMAS.into_iter().chain(self.kind.pragmas.iter().copied())
    }

    fn build_options(&self) -> Result<SqliteConnectOptions, StorageError> {
        // SQLite would read a relative path that starts with `file:` as a URI.
        let options =
            SqliteConnectOptions::new().filename(std::path::absolute(&self.path).in_store(self)?);
        Ok(self.list_pragmas().fold(options, |options, (name, value)| options.pragma(name, value)))
    }

    /// The path of a non-empty write-ahead log or rollback journal, if there is one.
    fn find_log(&self) -> Option<PathBuf> {
        let mut logs = ["-wal", "-journal"].into_iter().map(|suffix| {
            let mut name = self.path.as_os_str().to_owned();
            name.push(suffix);
            PathBuf::from(name)
        });
        logs.find(|log| log.metadata().is_ok_and(|metadata| metadata.len() > 0))
    }

    async fn connect_verified(&self) -> Result<SqliteConnection, StorageError> {
        // Only metadata is read here: closing a descriptor would drop this process's POSIX locks on
        // the file.
        let byte_count = match self.path.metadata() {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                return Err(self.build_error(Cause::Missing));
            }
            Ok(metadata) if !metadata.is_file() => return Err(self.build_foreign_error()),
            metadata => metadata.in_store(self)?.len(),
        };
        // SQLite takes an empty file for a new database, and deletes its log, which may hold the
        // only copy of the data. It reports a file of one byte as empty too.
        if byte_count <= 1 {
            return Err(self.build_error(Cause::Empty { remedy: self.kind.remedy }));
        }
        let mut connection =
            SqliteConnection::connect_with(&self.build_options()?).await.in_store(self)?;
        match self.check_contents(&mut connection, byte_count).await {
            Ok(()) => Ok(connection),
            Err(error) => {
                // The failed check is the error to report, whatever closing gives.
                connection.close().await.ok();
                Err(error)
            }
        }
    }

    async fn check_contents(
        &self,
        connection: &mut SqliteConnection,
        byte_count: u64,
    ) -> Result<(), StorageError> {
        let select = sqlx::query_scalar("SELECT name FROM sqlite_schema WHERE type = 'table'");
        let tables: Vec<String> = select.fetch_all(&mut *connection).await.in_store(self)?;
        if tables.is_empty() {
            return Err(self.build_error(Cause::Empty { remedy: self.kind.remedy }));
        }
        let select = sqlx::query_as("SELECT * FROM pragma_application_id, pragma_user_version");
        let (application_id, version): (i64, i64) =
            select.fetch_one(&mut *connection).await.in_store(self)?;
        let has_tables = self
            .kind
            .required_tables
            .iter()
            .all(|required| tables.iter().any(|name| name == required));
        if application_id != self.kind.application_id || !has_tables {
            return Err(self.build_foreign_error());
        }
        if version > self.kind.max_user_version {
            return Err(self.build_error(Cause::NewerVersion {
                version,
                max_version: self.kind.max_user_version,
            }));
        }
        if byte_count <= MAX_SCANNED_BYTES {
            let check = sqlx::query_scalar("PRAGMA quick_check(1)");
            let report: String = check.fetch_one(connection).await.in_store(self)?;
            if report != "ok" {
                // A line that names the attached database precedes the description.
                return Err(self.build_corruption_error(report.lines().last().unwrap_or_default()));
            }
        }
        Ok(())
    }
}
