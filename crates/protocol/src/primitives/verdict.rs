//! The overall result of an audit of any kind of record.

use std::fmt;

use serde::{Deserialize, Serialize};

/// The result of an audit. Verdicts are ordered by severity, so the verdict on a whole is the `max`
/// of its parts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub enum Verdict {
    /// Every check was made and passed.
    Valid,
    /// Data that a check needs is missing.
    Incomplete,
    /// A check failed.
    Invalid,
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Valid => "valid",
            Self::Incomplete => "incomplete",
            Self::Invalid => "invalid",
        })
    }
}
