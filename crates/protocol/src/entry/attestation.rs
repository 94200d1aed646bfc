//! The statements that cashiers sign.

use cutcard_rules::Chips;
use serde::Serialize;

use super::{Claim, Receipt};
use crate::config::{EvmSignature, TableConfig};
use crate::primitives::{Hash, Id, Parties};

/// A cashier's statement. Most take effect only once a quorum has signed the same one.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Attestation {
    /// The player has the funds for this receipt.
    Receipt(Receipt),
    /// All earlier pages are valid, and produce this checkpoint.
    Checkpoint {
        /// The [`Checkpoint::compute_digest`](crate::funding::Checkpoint::compute_digest).
        digest: Hash,
        /// The cashier's signature on it for the escrow, if the table has one.
        evm: Option<Box<EvmSignature>>,
        /// Whether the cashier requests a new page without a hand, because an exit has started.
        hold: bool,
    },
    /// These seats have timed out by the cashier's own clock, and sent it no valid entry.
    Timeout {
        /// The log hash when the step opened.
        step: Hash,
        /// The seats that timed out.
        seats: Parties,
    },
    /// The cashier has paid a player. This needs no quorum.
    Paid {
        /// The player who was paid.
        player: Id,
        /// The total that the cashier has paid that player at this table.
        total: Chips,
    },
    /// The host is unresponsive, or has forked. Only cashiers exchange this; it is never in a
    /// ledger.
    Silence,
    /// A player has submitted this claim and, for a refund, has the deposit.
    Claim(Claim),
}

/// A bit set of a table's cashiers: bit `n` is the member with index `n`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Signers(u16);

impl Signers {
    pub(crate) fn from_bits(bits: u16) -> Self {
        Self(bits)
    }

    pub(crate) fn to_bits(self) -> u16 {
        self.0
    }

    /// Adds the cashier at `cashier_index`, and returns whether it was absent.
    pub fn insert(&mut self, cashier_index: usize) -> bool {
        let is_new = !self.contains(cashier_index);
        self.0 |= 1 << cashier_index;
        is_new
    }

    /// Removes the cashier at `cashier_index`, and returns whether it was present.
    pub fn remove(&mut self, cashier_index: usize) -> bool {
        let was_present = self.contains(cashier_index);
        self.0 &= !(1 << cashier_index);
        was_present
    }

    /// Returns whether the cashier at `cashier_index` is in the set.
    pub fn contains(self, cashier_index: usize) -> bool {
        self.0 >> cashier_index & 1 == 1
    }

    /// Returns the number of cashiers in the set.
    pub fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    /// Returns whether the set has no cashier.
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// Returns whether the set has at least the quorum that `config` requires.
    pub fn is_quorum(self, config: &TableConfig) -> bool {
        self.len() >= config.get_quorum()
    }
}
