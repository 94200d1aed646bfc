//! Positions in the log.

use super::Table;
use crate::primitives::{Hash, Parties, Step};

/// A position in a table's log.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    borsh::BorshSerialize,
    borsh::BorshDeserialize,
    serde::Serialize,
)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct LogPosition {
    /// The zero-based page index.
    pub page: u64,
    /// The number of entries in the page before this position.
    pub entries: u32,
}

/// The end of the log, whether or not its proofs have been checked.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LogTip {
    pub position: LogPosition,
    pub log_hash: Hash,
    pub step_hash: Hash,
    pub step: Step,
    pub awaited: Parties,
}

impl LogTip {
    pub fn from_table(table: &Table) -> Self {
        Self {
            position: table.get_position(),
            log_hash: table.log_hash(),
            step_hash: table.step_hash(),
            step: table.get_step(),
            awaited: table.get_awaited_parties(),
        }
    }
}
