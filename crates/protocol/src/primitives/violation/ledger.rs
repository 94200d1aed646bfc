//! Violations in a ledger file.

use super::Check;

/// An initial state of a page that no sequence of entries can produce.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum StateViolation {
    #[error("the initial state of page 0 is not an empty table")]
    FirstPageNotEmpty,
    #[error("the initial state of page {page} has counts or stakes that are out of range")]
    CountsOrStakesOutOfRange { page: u64 },
    #[error("the initial state of page {page} has a duplicate player or an invalid account")]
    InconsistentAccounts { page: u64 },
    #[error("the initial state of page {page} has chips that do not match the buy-ins")]
    UnbalancedChips { page: u64 },
}

impl StateViolation {
    pub(super) fn get_check(&self) -> Check {
        Check::Opening
    }
}

/// A malformed, incomplete or forked ledger.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum LedgerViolation {
    #[error("unexpected bytes after the trailer")]
    TrailingBytes,
    #[error("the table configuration cannot be decoded: {reason}")]
    UndecodableConfig { reason: String },
    #[error("a page cannot be decoded: {reason}")]
    UndecodablePage { reason: String },
    #[error("the trailer cannot be decoded")]
    UndecodableTrailer,
    #[error("page {page} does not end with a close entry")]
    PageNotClosed { page: u64 },
    #[error("page {page} is not signed by the host")]
    UnsignedPage { page: u64 },
    #[error("open page {page} is not signed by the host")]
    UnsignedOpenPage { page: u64 },
    #[error("page {page} does not open where the page before it closed")]
    InitialStateMismatch { page: u64 },
    #[error("the trailer is not signed by the host")]
    InvalidTrailerSignature,
    #[error("the trailer counts {trailer_count} pages, but the file ends after {file_count}")]
    WrongTrailerPageCount { trailer_count: u64, file_count: u64 },
    #[error("the trailer's head does not match the pages")]
    WrongTrailerHead,
    #[error("the ledger was not read to its end")]
    NotFullyRead,
    #[error("the host sent no entry of page {page}")]
    MissingPage { page: u64 },
    #[error(
        "the host's ledger stops before the close of page {ledger_page}, but your own copy has \
         reached page {copy_page}; `cutcard export LINK --own-copy` writes that copy"
    )]
    BehindOwnCopy { ledger_page: u64, copy_page: u64 },
    #[error("the ledger stops before the host's trailer")]
    Truncated,
    #[error("{reason}")]
    CorruptFraming { reason: String },
    #[error("unexpected page index {actual}, expected {expected}")]
    UnexpectedPageIndex { actual: u64, expected: u64 },
    #[error(
        "signed two histories, which differ at {} of page {page}",
        .entry.map_or("the opening".to_owned(), |index| format!("entry {index}"))
    )]
    Fork { page: u64, entry: Option<usize> },
}

impl LedgerViolation {
    pub(super) fn get_check(&self) -> Check {
        match self {
            Self::TrailingBytes
            | Self::UndecodableConfig { .. }
            | Self::UndecodablePage { .. }
            | Self::UndecodableTrailer
            | Self::PageNotClosed { .. }
            | Self::CorruptFraming { .. } => Check::Encoding,
            Self::UnsignedPage { .. } => Check::Signature,
            Self::UnsignedOpenPage { .. }
            | Self::InvalidTrailerSignature
            | Self::WrongTrailerPageCount { .. }
            | Self::WrongTrailerHead
            | Self::NotFullyRead
            | Self::Truncated => Check::Trailer,
            Self::InitialStateMismatch { .. } | Self::UnexpectedPageIndex { .. } => Check::Opening,
            Self::MissingPage { .. } | Self::BehindOwnCopy { .. } => Check::Range,
            Self::Fork { .. } => Check::Fork,
        }
    }
}
