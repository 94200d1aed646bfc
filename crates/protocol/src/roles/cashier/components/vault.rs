//! A cashier's view of the table's vault in the escrow contract.

use std::collections::BTreeMap;

use cutcard_rules::Chips;

use crate::config::{Address, TableConfig};
use crate::entry::{Claim, ClaimKind};
use crate::primitives::Id;
use crate::state::TableState;

/// The on-chain state of a table's vault.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Vault {
    /// The total deposited for each player and payout address, at the configured confirmation
    /// depth.
    pub deposited: BTreeMap<(Id, Address), Chips>,
    /// Whether the vault is open, exiting or closed.
    pub stage: VaultStage,
}

/// The lifecycle stage of a vault.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum VaultStage {
    /// It accepts deposits and checkpoints.
    #[default]
    Open,
    /// An exit is in progress.
    Exiting,
    /// It was closed by a closing checkpoint.
    Settled,
    /// It was closed by an exit, on the last checkpoint that it had.
    Exited,
}

impl Vault {
    fn covers_amount(&self, player: Id, payout: Address, chips: Chips) -> bool {
        chips <= self.deposited.get(&(player, payout)).copied().unwrap_or(0)
    }
}

/// Decides whether amounts are backed by deposits. Without an escrow, buy-ins need no backing.
pub(crate) struct VaultView {
    has_escrow: bool,
    /// `None` while the chain cannot be read.
    vault: Option<Vault>,
}

impl VaultView {
    pub fn new(config: &TableConfig) -> Self {
        Self { has_escrow: config.get_escrow().is_some(), vault: None }
    }

    pub fn set_vault(&mut self, vault: Option<Vault>) {
        self.vault = vault;
    }

    pub fn is_in_stage(&self, stage: VaultStage) -> bool {
        self.vault.as_ref().is_some_and(|vault| vault.stage == stage)
    }

    /// Whether `player` has deposited at least `chips` for `payout`.
    pub fn covers_amount(&self, player: Id, payout: Address, chips: Chips) -> bool {
        self.satisfies(|vault| vault.covers_amount(player, payout, chips))
    }

    /// Whether the deposits cover every pay-in and refund in `state`.
    pub fn covers_accounts(&self, state: &TableState) -> bool {
        let get_paid_in = |id| state.find_account(id).map_or(0, |account| account.paid_in);
        self.satisfies(|vault| {
            state.funding.iter().flat_map(|funding| &funding.accounts).all(|account| {
                vault.covers_amount(
                    account.id,
                    account.payout,
                    get_paid_in(account.id) + account.refunded,
                )
            })
        })
    }

    /// Whether the deposits cover `claim`. Only a refund draws on them.
    pub fn covers_claim(&self, claim: &Claim) -> bool {
        let ClaimKind::Refund { payout, drawn, chips } = claim.kind else { return true };
        self.has_escrow
            && chips > 0
            && drawn
                .checked_add(chips)
                .is_some_and(|total| self.covers_amount(claim.player, payout, total))
    }

    /// Whether the table has no escrow, or its vault is known, not closed and satisfies
    /// `predicate`.
    fn satisfies(&self, predicate: impl Fn(&Vault) -> bool) -> bool {
        let is_open =
            |vault: &&Vault| matches!(vault.stage, VaultStage::Open | VaultStage::Exiting);
        !self.has_escrow || self.vault.as_ref().filter(is_open).is_some_and(predicate)
    }
}
