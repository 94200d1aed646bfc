//! The ways in which a record can fail verification.

use cutcard_protocol::Verdict;
use serde::Serialize;

/// The checks on a record, in the order in which they run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Check {
    /// A field is out of range, or of the wrong length.
    Malformed,
    /// A revealed salt does not match its commitment.
    CommitMismatch,
    /// A salt is missing. That is neither a pass nor proof of cheating.
    Incomplete,
    /// The claimed seed differs from the one derived from the salts.
    SeedMismatch,
    /// The receipt does not match the deck derived from the salts.
    ReceiptMismatch,
    /// A claimed card differs from the card at its deck position.
    CardMismatch,
}

/// The first check that a record fails.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Failure {
    /// The check that failed.
    pub check: Check,
    /// The lowest seat whose salt is wrong or missing, from 0.
    pub seat: Option<usize>,
    /// A human-readable description.
    pub message: String,
}

impl Check {
    /// The verdict on a record that fails here.
    pub fn to_verdict(self) -> Verdict {
        if self == Self::Incomplete { Verdict::Incomplete } else { Verdict::Invalid }
    }

    pub(super) fn build_failure(self, message: impl ToString) -> Failure {
        Failure { check: self, seat: None, message: message.to_string() }
    }
}
