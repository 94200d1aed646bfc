//! Store errors, each with the file, the cause and the remedy.

use std::io;
use std::path::PathBuf;

use super::SqliteFile;

// Primary result codes: https://www.sqlite.org/rescode.html
const SQLITE_PERM: u8 = 3;
const SQLITE_BUSY: u8 = 5;
const SQLITE_READONLY: u8 = 8;
const SQLITE_IOERR: u8 = 10;
const SQLITE_CORRUPT: u8 = 11;
const SQLITE_FULL: u8 = 13;
const SQLITE_CANTOPEN: u8 = 14;
const SQLITE_NOTADB: u8 = 26;

/// Why a store's file cannot be used.
#[derive(Debug, thiserror::Error)]
#[error("cannot use {}: {cause}", path.display())]
pub struct StorageError {
    /// The store's file.
    pub path: PathBuf,
    /// The cause, whose message includes the remedy.
    pub cause: Cause,
}

/// What is wrong with a store's file.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Cause {
    #[error("the file does not exist; check the path")]
    Missing,
    #[error(
        "the file is empty, so any data that it held is lost; {remedy}. If it never held \
         data, delete it"
    )]
    Empty { remedy: &'static str },
    #[error(
        "the file is missing, but its log {} exists; put the file back, or delete the log to \
         start a new store",
        log.display()
    )]
    OrphanedLog { log: PathBuf },
    #[error("the file is damaged ({detail}); {remedy}")]
    Corrupt { detail: String, remedy: &'static str },
    #[error("the file is not {expected}; check the path")]
    Foreign { expected: &'static str },
    #[error(
        "a newer cutcard wrote it in format {version}, and this one reads up to {max_version}; \
         upgrade cutcard"
    )]
    NewerVersion { version: i64, max_version: i64 },
    #[error("the disk is full; free some space and try again")]
    DiskFull,
    #[error("another process holds a lock on it; stop that process or try again")]
    Locked,
    #[error("{detail}; check that this user can read and write the file and its directory")]
    Inaccessible { detail: String },
    #[error("{detail}; check the disk and its free space, and try again")]
    Io { detail: String },
    #[error("a query failed ({detail}); try again, and if it still fails, {remedy}")]
    Query { detail: String, remedy: &'static str },
}

impl SqliteFile {
    pub(super) fn build_error(&self, cause: Cause) -> StorageError {
        StorageError { path: self.path.to_path_buf(), cause }
    }

    pub(super) fn build_foreign_error(&self) -> StorageError {
        self.build_error(Cause::Foreign { expected: self.kind.name })
    }

    /// The error for stored data that fails a check. `detail` says which.
    pub fn build_corruption_error(&self, detail: impl ToString) -> StorageError {
        self.build_error(Cause::Corrupt { detail: detail.to_string(), remedy: self.kind.remedy })
    }

    /// Classifies an error from a query on this file.
    pub fn classify_query_error(&self, error: &sqlx::Error) -> StorageError {
        let remedy = self.kind.remedy;
        let database_error = match error {
            sqlx::Error::Database(error) => error,
            sqlx::Error::Io(error) => return self.classify_io_error(error),
            // SQLite checks neither the types nor the encoding of stored values.
            sqlx::Error::ColumnDecode { .. } => return self.build_corruption_error(error),
            _ => return self.build_error(Cause::Query { detail: error.to_string(), remedy }),
        };
        let detail = database_error.message().to_owned();
        let extended_code = database_error.code().and_then(|code| code.parse::<u32>().ok());
        // The low byte of an extended result code is the primary one.
        self.build_error(match extended_code.map(|code| code as u8) {
            Some(SQLITE_CORRUPT | SQLITE_NOTADB) => Cause::Corrupt { detail, remedy },
            Some(SQLITE_FULL) => Cause::DiskFull,
            Some(SQLITE_BUSY) => Cause::Locked,
            Some(SQLITE_PERM | SQLITE_READONLY | SQLITE_CANTOPEN) => Cause::Inaccessible { detail },
            Some(SQLITE_IOERR) => Cause::Io { detail },
            _ => Cause::Query { detail, remedy },
        })
    }

    fn classify_io_error(&self, error: &io::Error) -> StorageError {
        use io::ErrorKind::*;
        let detail = error.to_string();
        self.build_error(match error.kind() {
            StorageFull | QuotaExceeded => Cause::DiskFull,
            PermissionDenied | ReadOnlyFilesystem | NotFound | NotADirectory | AlreadyExists => {
                Cause::Inaccessible { detail }
            }
            _ => Cause::Io { detail },
        })
    }
}

/// Attributes a failed operation to a store's file.
pub trait StorageContext<T> {
    /// Converts the error into a [`StorageError`] for `file`.
    fn in_store(self, file: &SqliteFile) -> Result<T, StorageError>;
}

impl<T> StorageContext<T> for Result<T, sqlx::Error> {
    fn in_store(self, file: &SqliteFile) -> Result<T, StorageError> {
        self.map_err(|error| file.classify_query_error(&error))
    }
}

impl<T> StorageContext<T> for io::Result<T> {
    fn in_store(self, file: &SqliteFile) -> Result<T, StorageError> {
        self.map_err(|error| file.classify_io_error(&error))
    }
}
