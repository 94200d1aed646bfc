//! The location of a store, the settings of each connection to it, and the errors that name it.

use std::fmt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use cutcard_platform::Lock;
use cutcard_platform::sqlite::{SqliteFile, StoreKind};
use sqlx::any::AnyPoolOptions;
use sqlx::{AnyConnection, AnyPool, AssertSqlSafe, Connection};
use url::Url;

use super::query_error::{ClassifyQueryError, QueryContext};
use super::schema;
use crate::error::{Error, RESTORE_REMEDY, StoreFailure};

/// The timeout for connecting to the database, and for one batch of writes.
pub const DATABASE_TIMEOUT: Duration = Duration::from_secs(20);

const SQLITE_KIND: StoreKind = StoreKind {
    name: "a host's store or backup",
    remedy: RESTORE_REMEDY,
    required_tables: &["migrations", "secrets", "tables", "openings", "entries"],
    application_id: 0,
    max_user_version: 0,
    // `secure_delete` overwrites spent hand secrets.
    pragmas: &[("secure_delete", "FAST"), ("journal_size_limit", "16777216")],
};

/// SQLite's default `page_size`.
const SQLITE_PAGE_BYTES: u64 = 4096;

/// The settings of each PostgreSQL session. A host that is suspended inside a transaction must lose
/// its locks before its lease expires, fencing requires each statement to see the newest rows, and
/// a commit must be durable regardless of the server's default.
///
/// Below `on`, `off` can lose a commit in a crash, `local` in a failover, and `remote_write` if the
/// standby's operating system crashes. Only `remote_apply` is stronger. The level is always set, so
/// that a reload of the server's configuration cannot lower it for an open session.
const POSTGRES_SETTINGS: &str = "SET idle_in_transaction_session_timeout = '4s';
    SET default_transaction_isolation = 'read committed';
    SELECT set_config('synchronous_commit',
        CASE current_setting('synchronous_commit')
            WHEN 'remote_apply' THEN 'remote_apply' ELSE 'on' END, false)";

pub(super) fn get_sqlite_file(path: &Path) -> SqliteFile {
    SqliteFile::new(path, &SQLITE_KIND)
}

/// The database that stores a host's identity and its tables.
#[derive(Clone)]
pub enum Location {
    /// A SQLite file, which serves one host.
    Sqlite(PathBuf),
    /// A PostgreSQL database, which all hosts of a cluster share.
    Postgres(Url),
}

impl Location {
    /// Parses the URL in `database`. If that is `None`, selects the SQLite file in `directory`.
    pub fn new(database: Option<&str>, directory: &Path) -> Result<Self, Error> {
        let Some(database) = database.map(str::trim) else {
            return Ok(Self::Sqlite(directory.join("host.sqlite")));
        };
        if let Some(path) = database.strip_prefix("sqlite://").or(database.strip_prefix("sqlite:"))
        {
            return Ok(Self::Sqlite(path.split_once('?').map_or(path, |(path, _)| path).into()));
        }
        let url = Url::parse(database).map_err(|_| Error::NotADatabase)?;
        // An unescaped `/` or `#` in a password would put the rest in the database's name, and so
        // in the server's error message.
        let is_well_formed = !url.path().contains('@') && url.fragment().is_none();
        let is_postgres = matches!(url.scheme(), "postgres" | "postgresql");
        if is_well_formed && is_postgres {
            Ok(Self::Postgres(url))
        } else {
            Err(Error::NotADatabase)
        }
    }

    /// Whether other hosts may use it too.
    pub(crate) fn is_shared(&self) -> bool {
        matches!(self, Self::Postgres(_))
    }

    /// Locks a SQLite store against other hosts. Returns `None` for PostgreSQL.
    pub(crate) fn acquire_lock(&self) -> Result<Option<Lock>, Error> {
        let Self::Sqlite(path) = self else { return Ok(None) };
        Lock::try_new(&path.with_extension("lock"))?
            .ok_or_else(|| Error::InUse(path.clone()))
            .map(Some)
    }

    /// Connects once, with no settings. A SQLite file must exist.
    pub(super) async fn open_connection(&self) -> Result<AnyConnection, Error> {
        sqlx::any::install_default_drivers();
        let result =
            tokio::time::timeout(DATABASE_TIMEOUT, AnyConnection::connect(&self.format_url()?))
                .await;
        let result = result.unwrap_or(Err(sqlx::Error::Io(std::io::ErrorKind::TimedOut.into())));
        result.map_err(|error| self.classify_connect_error(&error))
    }

    fn format_url(&self) -> Result<String, Error> {
        match self {
            Self::Postgres(url) => Ok(url.to_string()),
            Self::Sqlite(path) => {
                let file =
                    Url::from_file_path(std::path::absolute(path)?).expect("the path is absolute");
                Ok(format!("sqlite://{}", file.path()))
            }
        }
    }

    /// Opens a pool. A SQLite file is created if it is missing, and may grow to `max_megabytes`.
    pub(super) async fn open_pool(&self, max_megabytes: Option<u32>) -> Result<AnyPool, Error> {
        let settings = match self {
            Self::Postgres(_) => POSTGRES_SETTINGS.to_owned(),
            Self::Sqlite(path) => {
                let file = get_sqlite_file(path);
                file.create_if_missing(&schema::format_initial_schema()).await?;
                file.connect().await?.close().await.in_store(self)?;
                let page_count = max_megabytes
                    .map(|megabytes| u64::from(megabytes) * 1_000_000 / SQLITE_PAGE_BYTES);
                let size_limit =
                    page_count.map(|page_count| format!("PRAGMA max_page_count = {page_count}"));
                file.format_pragmas() + &size_limit.unwrap_or_default()
            }
        };
        // A pool retries a failed connection or setting until its timeout, and then reports no
        // cause, so one connection is tested first.
        let mut probe = self.open_connection().await?;
        sqlx::raw_sql(AssertSqlSafe(settings.clone())).execute(&mut probe).await.in_store(self)?;
        probe.close().await.in_store(self)?;
        let options = AnyPoolOptions::new()
            .max_connections(if self.is_shared() { 8 } else { 4 })
            .acquire_timeout(DATABASE_TIMEOUT)
            .test_before_acquire(self.is_shared())
            .after_connect(move |connection, _| {
                let settings = AssertSqlSafe(settings.clone());
                Box::pin(async move { sqlx::raw_sql(settings).execute(connection).await.map(drop) })
            });
        options
            .connect(&self.format_url()?)
            .await
            .map_err(|error| self.classify_connect_error(&error))
    }
}

impl Location {
    /// The error for a connection that could not be opened.
    pub(super) fn classify_connect_error(&self, error: &sqlx::Error) -> Error {
        match self {
            Self::Sqlite(_) => self.classify_query_error(error),
            Self::Postgres(_) => Error::Store(StoreFailure::PostgresConnect {
                location: self.to_string(),
                detail: error.to_string(),
            }),
        }
    }

    /// Builds the error for stored data that fails the check that `detail` describes.
    pub(super) fn build_corruption_error(&self, detail: impl ToString) -> Error {
        Error::CorruptStore(match self {
            Self::Sqlite(path) => get_sqlite_file(path).build_corruption_error(detail).into(),
            Self::Postgres(_) => StoreFailure::PostgresCorrupt {
                location: self.to_string(),
                detail: detail.to_string(),
            },
        })
    }

    /// Decodes a value that was read from this store.
    pub(super) fn decode_value<T: borsh::BorshDeserialize>(
        &self,
        bytes: &[u8],
    ) -> Result<T, Error> {
        cutcard_protocol::decode(bytes).map_err(|error| {
            self.build_corruption_error(format_args!("a stored value cannot be decoded: {error}"))
        })
    }
}

impl ClassifyQueryError for Location {
    fn classify_query_error(&self, error: &sqlx::Error) -> Error {
        Error::Store(match self {
            Self::Sqlite(path) => get_sqlite_file(path).classify_query_error(error).into(),
            Self::Postgres(_) => StoreFailure::PostgresQuery {
                location: self.to_string(),
                detail: error.to_string(),
            },
        })
    }
}

/// Omits the password.
impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Sqlite(path) => path.display().fmt(f),
            Self::Postgres(url) => {
                write!(f, "postgres://{}{}", url.host_str().unwrap_or_default(), url.path())
            }
        }
    }
}
