//! Reasons for which a backup, a restore or a catch-up is rejected.

use std::path::PathBuf;

use cutcard_protocol::Violation;
use cutcard_protocol::ledger::ReadError;

/// Why a backup, a restore or a catch-up is rejected. In the messages, "it" is the given ledger.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum RecoveryError {
    #[error("{} already exists, and a backup never replaces a file", path.display())]
    BackupExists { path: PathBuf },
    #[error("{location} already contains a host; restore into a new directory or database")]
    StoreNotEmpty { location: String },
    #[error(transparent)]
    UnreadableLedger(ReadError),
    #[error("it has no table configuration that is signed by a host")]
    MissingConfig,
    #[error("it is the ledger of another host's table")]
    WrongHost,
    #[error("it does not verify: {0}")]
    InvalidLedger(Box<Violation>),
    #[error(
        "it lacks page {page_index}, at which the store ends: first catch up from a player who \
        joined earlier"
    )]
    MissingPage { page_index: u64 },
    #[error("it differs from the store at page {page_index}: the host has already signed a fork")]
    Fork { page_index: u64 },
}
