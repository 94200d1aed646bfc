//! The signed entries of a table's log.

mod attestation;
mod claim;
mod host_action;
mod receipt;
mod request;
mod response;

use serde::Serialize;

pub use self::attestation::*;
pub use self::claim::*;
pub use self::host_action::*;
pub use self::receipt::*;
pub use self::request::*;
pub use self::response::*;
use crate::primitives::{FormatVersion, Hash, Id, Identity, Signature};

/// One signed element of a table's log.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Entry {
    /// Public key of the signer.
    pub author: Id,
    /// The content, which also binds the entry to a position in the log.
    #[serde(flatten)]
    pub body: Body,
    /// The author's signature on [`Entry::compute_digest`].
    pub signature: Signature,
}

impl Entry {
    /// Signs `body` as `author`, for the table with id `table`.
    pub fn sign(author: &Identity, table: Hash, body: Body) -> Self {
        let mut entry = Self { author: author.id(), body, signature: Signature([0; 64]) };
        entry.signature = author.sign(entry.compute_digest(table));
        entry
    }

    /// Computes the hash that the author signs for the table with id `table`.
    pub fn compute_digest(&self, table: Hash) -> Hash {
        Hash::with_format(FormatVersion::V1, "cutcard/entry", &(table, self.author, &self.body))
    }

    /// Computes the log hash after this entry, from the previous `log_hash` and the entry's
    /// `digest`.
    pub(crate) fn compute_log_hash(&self, log_hash: Hash, digest: Hash) -> Hash {
        Hash::with_format(FormatVersion::V1, "cutcard/log", &(log_hash, digest, self.signature))
    }

    /// Returns whether this entry is a [`HostAction::Close`].
    pub fn closes_page(&self) -> bool {
        matches!(self.body, Body::HostAction { action: HostAction::Close { .. }, .. })
    }
}

/// The four kinds of entry. Each has its own protection against replay.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Body {
    /// A request, which is valid at any position in its page.
    Request {
        /// Index of the page.
        page: u64,
        /// Number of the author's earlier requests in the page.
        counter: u32,
        /// The requested change.
        request: Request,
    },
    /// A party's response to a step of a hand.
    #[serde(rename = "answer")]
    Response {
        /// The log hash when the step opened.
        #[serde(rename = "anchor")]
        step_hash: Hash,
        /// The party's post or decision.
        #[serde(rename = "answer")]
        response: StepResponse,
    },
    /// An action that the host takes by its clock.
    #[serde(rename = "ruling")]
    HostAction {
        /// The log hash just before this entry, so the host's signature covers all earlier entries.
        #[serde(rename = "anchor")]
        log_hash: Hash,
        /// The host's action.
        #[serde(rename = "ruling")]
        action: HostAction,
    },
    /// A cashier's attestation, which is valid only in its page.
    Attest {
        /// Index of the page.
        page: u64,
        /// The attested statement.
        attestation: Attestation,
    },
}
