//! The totals that a cashier has paid, and which of them the ledger has yet to record.

use std::collections::{BTreeMap, BTreeSet};

use borsh::{BorshDeserialize, BorshSerialize};
use cutcard_rules::Chips;

use crate::primitives::Id;
use crate::state::Checkpoint;

#[derive(Default, BorshSerialize, BorshDeserialize)]
pub(crate) struct PayoutRecord {
    paid_totals: BTreeMap<Id, Chips>,
    /// The players whose current total is not in the ledger.
    unlogged: BTreeSet<Id>,
}

impl PayoutRecord {
    pub fn get_paid_total(&self, player: Id) -> Chips {
        self.paid_totals.get(&player).copied().unwrap_or(0)
    }

    /// Raises the total of `player` to `total`. Returns `false` if that is no increase.
    pub fn record_payment(&mut self, player: Id, total: Chips) -> bool {
        let is_increase = total > self.get_paid_total(player);
        if is_increase {
            self.paid_totals.insert(player, total);
            self.unlogged.insert(player);
        }
        is_increase
    }

    /// Records that the ledger contains `total` for `player`. Returns `false` if that is not the
    /// current total.
    pub fn mark_logged(&mut self, player: Id, total: Chips) -> bool {
        let is_current = total == self.get_paid_total(player);
        if is_current {
            self.unlogged.remove(&player);
        }
        is_current
    }

    pub fn list_unlogged(&self) -> Vec<(Id, Chips)> {
        self.unlogged.iter().map(|&player| (player, self.get_paid_total(player))).collect()
    }

    /// Whether every amount due by `checkpoint` has been paid.
    pub fn has_paid_all(&self, checkpoint: &Checkpoint) -> bool {
        checkpoint.accounts.iter().all(|account| {
            self.get_paid_total(account.id) >= checkpoint.compute_amount_due(account)
        })
    }
}
