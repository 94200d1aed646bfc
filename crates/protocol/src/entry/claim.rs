//! A player's claim to their funds. It needs no host, and does not expire with a page.

use cutcard_rules::Chips;
use serde::Serialize;

use crate::primitives::{Address, FormatVersion, Hash, Id, Identity, Signature};

/// The kind of claim. Each names one of the player's running totals, and is valid only while the
/// ledger has the same total.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub enum ClaimKind {
    /// Cash out and vacate the seat.
    Leave {
        /// The player's total chips bought. Taking a seat again increases it.
        paid_in: Chips,
    },
    /// Refund a deposit that was never played.
    Refund {
        /// The payout address of the deposit.
        payout: Address,
        /// The player's total chips bought or refunded. This refund increases it.
        drawn: Chips,
        /// The amount to refund.
        chips: Chips,
    },
}

/// A claim with its player's signature. The cashiers submit it to the host.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Claim {
    /// Public key of the claimant.
    pub player: Id,
    /// The action that the player claims.
    #[serde(rename = "demand")]
    pub kind: ClaimKind,
    /// The player's signature on the table id and `kind`.
    pub signature: Signature,
}

impl Claim {
    /// The maximum number of refunds in a page that one cashier may be the first to attest. If
    /// sixteen cashiers all attest each other's, they total 2 MB.
    pub(crate) const MAX_INTRODUCED_REFUNDS: usize = 32;

    /// Signs a claim of `kind` as `player`, for the table with id `table`.
    pub fn new(player: &Identity, table: Hash, kind: ClaimKind) -> Self {
        Self {
            player: player.id(),
            kind,
            signature: player.sign(Self::compute_digest(table, kind)),
        }
    }

    fn compute_digest(table: Hash, kind: ClaimKind) -> Hash {
        Hash::with_format(FormatVersion::V1, "cutcard/claim", &(table, kind))
    }

    /// Returns whether the player signed this claim for the table with id `table`.
    pub fn is_signed(&self, table: Hash) -> bool {
        self.player.has_signed(Self::compute_digest(table, self.kind), &self.signature)
    }

    /// Returns whether two claims differ at most in their signatures, of which a player can make
    /// many.
    pub(crate) fn is_equivalent(&self, other: &Self) -> bool {
        (self.player, self.kind) == (other.player, other.kind)
    }

    pub(crate) fn is_refund(&self) -> bool {
        matches!(self.kind, ClaimKind::Refund { .. })
    }
}
