//! The host's two signatures on its log: on a log hash, and on the number of closed pages.

use serde::Serialize;

use crate::config::VerifiedTableConfig;
use crate::primitives::{FormatVersion, Hash, Identity, Signature};
use crate::state::TableState;
use crate::table::LogPosition;

/// The host's signature on the log hash at a position. Two that conflict prove a fork.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct SignedLogHash {
    /// The position in the log.
    #[serde(rename = "place")]
    pub position: LogPosition,
    /// The log hash at `position`. After a page's close, it is the next page's initial hash.
    #[serde(rename = "log")]
    pub log_hash: Hash,
    /// The host's signature on the table id, `position` and `log_hash`.
    pub signature: Signature,
}

impl SignedLogHash {
    /// Signs `log_hash` at `position` in the log of `table`.
    pub fn new(host: &Identity, table: Hash, position: LogPosition, log_hash: Hash) -> Self {
        let unsigned = Self { position, log_hash, signature: Signature([0; 64]) };
        Self { signature: host.sign(unsigned.compute_digest(table)), ..unsigned }
    }

    pub(crate) fn compute_digest(&self, table: Hash) -> Hash {
        let LogPosition { page, entries } = self.position;
        Hash::with_format(
            FormatVersion::V1,
            "cutcard/stamp",
            &(table, page, entries, self.log_hash),
        )
    }

    /// Returns whether the host in `config` signed this for that table.
    pub fn is_signed(&self, config: &VerifiedTableConfig) -> bool {
        config.host.has_signed(self.compute_digest(config.id()), &self.signature)
    }
}

/// The host's signed statement of how many pages a table has closed so far.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Trailer {
    /// Number of closed pages.
    pub pages: u64,
    /// Head of the hash chain over those pages.
    pub head: Hash,
    /// The host's signature on the table id, `pages` and `head`.
    pub signature: Signature,
}

impl Trailer {
    /// Signs the trailer for all pages of `table` before the one that starts with `initial_state`.
    pub fn new(host: &Identity, table: Hash, initial_state: &TableState) -> Self {
        let TableState { page: pages, head, .. } = *initial_state;
        let unsigned = Self { pages, head, signature: Signature([0; 64]) };
        Self { signature: host.sign(unsigned.compute_digest(table)), ..unsigned }
    }

    pub(crate) fn compute_digest(&self, table: Hash) -> Hash {
        Hash::with_format(FormatVersion::V1, "cutcard/trailer", &(table, self.pages, self.head))
    }

    /// Returns whether the host in `config` signed this for that table.
    pub fn is_signed(&self, config: &VerifiedTableConfig) -> bool {
        config.host.has_signed(self.compute_digest(config.id()), &self.signature)
    }
}
