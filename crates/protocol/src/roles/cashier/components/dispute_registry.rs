//! The reason of each funded player's last dispute.

use std::collections::BTreeMap;

use borsh::{BorshDeserialize, BorshSerialize};

use crate::messages::Reason;
use crate::primitives::Id;

#[derive(Default, BorshSerialize, BorshDeserialize)]
pub(crate) struct DisputeRegistry {
    reasons: BTreeMap<Id, Reason>,
}

impl DisputeRegistry {
    pub fn get_reason(&self, player: Id) -> Option<Reason> {
        self.reasons.get(&player).copied()
    }

    pub fn has_dispute(&self, player: Id) -> bool {
        self.reasons.contains_key(&player)
    }

    /// Returns whether `reason` differs from the one recorded for `player`.
    pub fn record_dispute(&mut self, player: Id, reason: Reason) -> bool {
        self.reasons.insert(player, reason) != Some(reason)
    }
}
