//! Errors of private files and locks.

use std::io;
use std::path::PathBuf;

/// A failed file system operation. SQLite stores report a
/// [`StorageError`](crate::sqlite::StorageError) instead.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the fields of every variant are the path and the OS error")]
pub enum Error {
    /// The directory `path` could not be created.
    #[error("cannot use {}", path.display())]
    CreateDirectory { path: PathBuf, source: io::Error },
    /// The file `path` could not be opened or created.
    #[error("cannot use {}", path.display())]
    OpenFile { path: PathBuf, source: io::Error },
    /// Locking `path` failed for a reason other than contention.
    #[error("cannot use {}", path.display())]
    Lock { path: PathBuf, source: io::Error },
}
