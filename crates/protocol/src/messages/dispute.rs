//! A player's dispute request to a cashier, and the cashier's signed result.

use std::fmt;

use borsh::{BorshDeserialize, BorshSerialize};
use cutcard_rules::Chips;
use serde::{Deserialize, Serialize};

use crate::entry::Claim;
use crate::messages::Mail;
use crate::primitives::{Hash, Id, Identity, Signature, deserialize_bounded_vec};

/// The reason for a dispute.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, BorshSerialize, BorshDeserialize, Serialize, Deserialize,
)]
#[serde(rename_all = "snake_case")]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum), value(rename_all = "snake_case"))]
pub enum Reason {
    /// A cash-out or a refund has not been paid
    NoPayout,
    /// The game has stopped, and the host is gone
    GameAborted,
    /// The host has not taken its turn, or has not taken yours
    Timeout,
}

/// A player's signed dispute request, with pages from their copy of the ledger as evidence.
#[derive(Clone, Debug, BorshSerialize, BorshDeserialize)]
pub struct DisputeRequest {
    /// The public key of the player who opens the dispute.
    pub player: Id,
    /// The reason for the dispute.
    pub reason: Reason,
    /// The player's signature on the table id and `reason`.
    pub signature: Signature,
    /// The player's claim to leave or to a refund, if any.
    pub claim: Option<Claim>,
    /// The last pages of the player's copy, oldest first. The host's signatures authenticate them.
    #[borsh(deserialize_with = "deserialize_bounded_vec::<{ DisputeRequest::MAX_PAGES }, _>")]
    pub pages: Vec<Mail>,
}

impl DisputeRequest {
    /// The maximum length of `pages`. A cashier that lacks more pages receives them in several
    /// requests.
    pub const MAX_PAGES: usize = 3;

    /// Signs a dispute request for `table`, without a claim.
    pub fn new(player: &Identity, table: Hash, reason: Reason, pages: Vec<Mail>) -> Self {
        Self {
            player: player.id(),
            reason,
            signature: player.sign(Self::compute_digest(table, reason)),
            claim: None,
            pages,
        }
    }

    fn compute_digest(table: Hash, reason: Reason) -> Hash {
        Hash::with_domain("cutcard/complaint", &(table, reason))
    }

    /// Whether `player` signed the request for `table`.
    pub fn is_signed(&self, table: Hash) -> bool {
        self.player.has_signed(Self::compute_digest(table, self.reason), &self.signature)
    }
}

/// The status of a dispute.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, BorshSerialize, BorshDeserialize, Serialize,
)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    /// All that the player has cashed out is paid.
    Paid,
    /// The player has been given back a balance, or a pay-in that was never played.
    Refunded,
    /// The ledger shows nothing due to the player for this dispute.
    Rejected,
    /// A timeout or a payment is still in progress.
    Pending,
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(["paid", "refunded", "rejected", "pending"][*self as usize])
    }
}

/// A cashier's result for a dispute.
#[derive(Clone, Debug, PartialEq, BorshSerialize, BorshDeserialize, Serialize)]
pub struct DisputeResult {
    /// The table's id.
    pub table: Hash,
    /// The cashier's public key.
    pub cashier: Id,
    /// The public key of the player who opened the dispute.
    pub player: Id,
    /// The reason in the dispute request.
    #[serde(rename = "complaint")]
    pub dispute_reason: Reason,
    /// The status of the dispute.
    pub outcome: Outcome,
    /// The total that the cashier has paid the player at this table.
    pub chips: Chips,
    /// The number of closed pages on which the result is based.
    pub pages: u64,
    /// The ledger's head after those pages.
    pub head: Hash,
    /// A human-readable explanation of `outcome`.
    pub reason: String,
}

/// A dispute result with its cashier's signature.
#[derive(Clone, Debug, PartialEq, BorshSerialize, BorshDeserialize, Serialize)]
pub struct SignedDisputeResult {
    /// The signed result.
    #[serde(flatten)]
    pub finding: DisputeResult,
    /// The cashier's signature on the result.
    pub signature: Signature,
}

impl DisputeResult {
    fn compute_digest(&self) -> Hash {
        Hash::with_domain("cutcard/finding", self)
    }

    pub(crate) fn sign(self, cashier: &Identity) -> SignedDisputeResult {
        SignedDisputeResult { signature: cashier.sign(self.compute_digest()), finding: self }
    }
}

impl SignedDisputeResult {
    /// Whether `cashier` signed this result for `player` at `table`.
    pub fn is_from(&self, cashier: Id, table: Hash, player: Id) -> bool {
        let Self { finding, signature } = self;
        (finding.cashier, finding.table, finding.player) == (cashier, table, player)
            && cashier.has_signed(finding.compute_digest(), signature)
    }
}
