//! The errors of reading a ledger.

use std::io;

use crate::primitives::{FormatVersion, Hash, LedgerViolation};

/// Why no more frames can be read.
#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    /// Reading from the source failed.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// The source does not start with a ledger's magic bytes.
    #[error("this is not a Cutcard ledger")]
    NotALedger,
    /// The ledger has a format version that this release does not know.
    #[error(
        "this ledger has format version {0}, which needs a newer release of Cutcard; the latest \
         format version that this release reads is {latest}",
        latest = FormatVersion::LATEST
    )]
    Version(u16),
    /// The source ends before the end of the trailer.
    #[error("the ledger stops before the host's trailer")]
    Truncated,
    /// The sequence of frames is malformed.
    #[error(transparent)]
    Corrupt(#[from] FramingError),
    /// A host sent another table or page range than the one requested.
    #[error(transparent)]
    Mismatch(#[from] RequestMismatch),
}

/// How a ledger's sequence of frames is malformed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum FramingError {
    #[error("a frame is of an unknown kind, or out of order: its tag is {tag}")]
    UnexpectedKind { tag: u8 },
    #[error("frame length {length} exceeds the maximum of {maximum} bytes")]
    FrameTooLarge { length: usize, maximum: usize },
    #[error("unexpected bytes after the trailer")]
    TrailingBytes,
    #[error("the ledger's header has no valid table configuration")]
    InvalidHeader,
}

impl From<FramingError> for LedgerViolation {
    fn from(error: FramingError) -> Self {
        match error {
            FramingError::TrailingBytes => Self::TrailingBytes,
            _ => Self::CorruptFraming { reason: error.to_string() },
        }
    }
}

/// How a response differs from its [`LedgerRequest`](crate::audit::LedgerRequest).
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum RequestMismatch {
    #[error(
        "the host sent the ledger of another table, {actual}, but the link is of table {expected}"
    )]
    Table { expected: Hash, actual: Hash },
    #[error(
        "the host sent an excerpt that starts at page {actual}, but the whole ledger was requested"
    )]
    Excerpt { actual: u64 },
    #[error(
        "the host sent a ledger that starts at page {actual}, but page {expected} was requested"
    )]
    FirstPage { expected: u64, actual: u64 },
    #[error("the host sent more than one page, but only page {expected} was requested")]
    ExtraPage { expected: u64 },
}
