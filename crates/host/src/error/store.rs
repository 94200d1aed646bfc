//! Store failures, each with the location, the cause and the remedy.

use cutcard_platform::sqlite::StorageError;

/// What the operator should do about a store or backup that is corrupt or empty.
pub(crate) const RESTORE_REMEDY: &str =
    "restore the newest intact backup into a new store with `cutcard store restore`";

/// Why the host's store cannot be used. A `location` never contains a password.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum StoreFailure {
    #[error(transparent)]
    Sqlite(#[from] StorageError),
    #[error(
        "cannot connect to the database {location}: {detail}; check the URL, and that the server \
        is running"
    )]
    PostgresConnect { location: String, detail: String },
    #[error(
        "cannot use the database {location}: {detail}; check that the server is running, and \
        read its log"
    )]
    PostgresQuery { location: String, detail: String },
    #[error("the database {location} is damaged ({detail}); {RESTORE_REMEDY}")]
    PostgresCorrupt { location: String, detail: String },
}
