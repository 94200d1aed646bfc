//! The results of an audit.

use cutcard_protocol::Verdict;

use super::{Finding, Hash, Receipt, Report, Sourced};

/// The result for one hand.
#[derive(Clone, Debug)]
pub struct HandAudit {
    /// The hand's number.
    pub hand: u64,
    /// The verdict of the most severe of `findings`.
    pub verdict: Verdict,
    /// Its report, if exactly one decoded.
    pub report: Option<Report>,
    /// SHA-256 of that report's payload. It is `None` for a report from an indexer.
    pub payload_hash: Option<Hash>,
    /// Its jackpot receipts.
    pub receipts: Vec<Sourced<Receipt>>,
    /// The checks that failed or could not be made.
    pub findings: Vec<Finding>,
}

/// The result for a table.
#[derive(Clone, Debug)]
pub struct Audit {
    /// The verdict of the most severe of `findings`.
    pub verdict: Verdict,
    /// One result for each hand in scope, in ascending order.
    pub hands: Vec<HandAudit>,
    /// The hands' findings, and then the table's.
    pub findings: Vec<Finding>,
}
