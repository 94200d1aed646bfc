//! Findings: the checks that failed or could not be made.

use std::borrow::Cow;
use std::fmt;

use cutcard_protocol::Verdict;
use serde::{Deserialize, Serialize};

/// The severity of a finding, in ascending order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// The check could not be made, and the verdict does not cover it.
    Unchecked,
    /// An anomaly that is harmless, or that depends on a convention that fast.poker has not
    /// published.
    Warning,
    /// Required data is missing.
    Incomplete,
    /// The records are provably wrong.
    Invalid,
}

/// One check that failed, or could not be made.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
pub struct Finding {
    /// The hand number, or `None` for a finding about the whole table.
    pub hand: Option<u64>,
    /// Determines the effect on the verdict.
    pub severity: Severity,
    /// A stable identifier of the check.
    pub check: Cow<'static, str>,
    /// A human-readable description.
    pub message: String,
}

impl Severity {
    /// Builds a finding of this severity for `check`.
    pub fn build_finding(self, check: &'static str, message: impl Into<String>) -> Finding {
        Finding { hand: None, severity: self, check: check.into(), message: message.into() }
    }
}

impl Finding {
    /// Returns this finding, attributed to `hand`.
    pub fn with_hand(self, hand: u64) -> Self {
        Self { hand: Some(hand), ..self }
    }

    /// Returns the best verdict that this finding allows.
    pub fn compute_verdict(&self) -> Verdict {
        match self.severity {
            Severity::Unchecked | Severity::Warning => Verdict::Valid,
            Severity::Incomplete => Verdict::Incomplete,
            Severity::Invalid => Verdict::Invalid,
        }
    }
}

/// Returns the verdict of the most severe of `findings`.
pub fn compute_verdict(findings: &[Finding]) -> Verdict {
    findings.iter().map(Finding::compute_verdict).max().unwrap_or(Verdict::Valid)
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self.severity {
            Severity::Unchecked => "unchecked: ",
            Severity::Warning => "warning: ",
            Severity::Incomplete => "incomplete: ",
            Severity::Invalid => "invalid: ",
        })?;
        if let Some(hand) = self.hand {
            write!(f, "hand {hand}: ")?;
        }
        write!(f, "{} [{}]", self.message, self.check)
    }
}
