//! Violations in log entries and updates.

use cutcard_rules::Chips;

use super::Check;
use crate::primitives::{Millis, Step};

/// An entry with an invalid signature, log position, author or result.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum EntryViolation {
    #[error("entry {index} of page {page} is not signed by its author")]
    InvalidSignature { index: u32, page: u64 },
    #[error("entry {index} of page {page} was signed for another log position")]
    WrongLogPosition { index: u32, page: u64 },
    #[error("unexpected request counter {counter}, expected {expected}")]
    WrongRequestCounter { counter: u32, expected: u32 },
    #[error("only the host may sign a host action")]
    HostActionFromNonHost,
    #[error("cannot begin a hand in the table's current state")]
    CannotBeginHand,
    #[error("a timeout must name exactly the seats that have not responded to the step")]
    WrongTimeoutSeats,
    #[error("a timeout needs the signatures of {quorum} cashiers")]
    TimeoutNotWitnessed { quorum: usize },
    #[error("cannot close the page while the table waits for {step}")]
    PrematureClose { step: Step },
    #[error("gives the stacks as {actual:?}, expected {expected:?}")]
    WrongStacks { actual: Vec<Chips>, expected: Vec<Chips> },
    #[error("cannot close the page before the previous page's checkpoint has a quorum")]
    CloseBeforeCheckpoint,
    #[error("timestamp {time} is out of range or before the previous timestamp {previous}")]
    InvalidTime { time: Millis, previous: Millis },
    #[error("acts out of turn: the table waits for {step} from {}", .awaited.join(", "))]
    OutOfTurn { step: Step, awaited: Vec<String> },
}

impl EntryViolation {
    pub(super) fn get_check(&self) -> Check {
        match self {
            Self::InvalidSignature { .. } => Check::Signature,
            Self::WrongLogPosition { .. } | Self::WrongRequestCounter { .. } => Check::LogPosition,
            Self::HostActionFromNonHost
            | Self::CannotBeginHand
            | Self::WrongTimeoutSeats
            | Self::TimeoutNotWitnessed { .. }
            | Self::PrematureClose { .. }
            | Self::CloseBeforeCheckpoint
            | Self::OutOfTurn { .. } => Check::Turn,
            Self::WrongStacks { .. } | Self::InvalidTime { .. } => Check::Result,
        }
    }
}

/// A log update that the host has not signed correctly.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum UpdateViolation {
    #[error("the update has entries after the entry that closes the page")]
    EntriesAfterClose,
    #[error("the entries end with neither a signed log hash nor the close of the page")]
    UnsignedEntries,
    #[error("the update's log hash is not signed by the host")]
    InvalidLogHashSignature,
    #[error("the signed log hash does not match the update's entries")]
    LogHashMismatch,
    #[error("the trailer is missing, is for another page, or is not signed by the host")]
    InvalidTrailer,
}

impl UpdateViolation {
    pub(super) fn get_check(&self) -> Check {
        match self {
            Self::EntriesAfterClose => Check::Encoding,
            Self::UnsignedEntries
            | Self::InvalidLogHashSignature
            | Self::LogHashMismatch
            | Self::InvalidTrailer => Check::Trailer,
        }
    }
}
