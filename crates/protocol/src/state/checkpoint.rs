//! The amounts that a table with cashiers owes each player after a page.

use cutcard_rules::Chips;
use serde::Serialize;

use super::{FundingAccount, RAKE, TableState};
use crate::config::VerifiedTableConfig;
use crate::entry::ClaimKind;
use crate::primitives::{Address, FormatVersion, Hash, Id};

/// One account in a checkpoint. All amounts but `balance` are running totals.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct CheckpointAccount {
    /// Public key of the account owner.
    pub id: Id,
    /// The payout address that the player signed, or zero with play chips.
    pub payout: Address,
    /// The chips that closing the table now would pay.
    pub balance: Chips,
    /// Total chips bought.
    pub paid_in: Chips,
    /// Total chips cashed out.
    pub cashed_out: Chips,
    /// Total chips of confirmed receipts that were refunded instead of redeemed.
    pub refunded: Chips,
}

impl ClaimKind {
    /// Builds a claim to leave. `account` must come from a checkpoint that a quorum has signed:
    /// another source could give a total that the player reaches later, and unseat them then.
    pub fn build_leave(account: Option<&CheckpointAccount>) -> Option<Self> {
        account.map(|account| Self::Leave { paid_in: account.paid_in })
    }

    /// Builds a claim for the part of `deposited` that `account` has not drawn, if any.
    pub fn build_refund(
        account: Option<&CheckpointAccount>,
        payout: Address,
        deposited: Chips,
    ) -> Option<Self> {
        let drawn = account.map_or(0, |account| account.paid_in + account.refunded);
        (deposited > drawn).then(|| Self::Refund { payout, drawn, chips: deposited - drawn })
    }
}

/// A table's accounts after one page. It is computed from the ledger alone.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Checkpoint {
    /// The table id.
    pub table: Hash,
    /// Index of the last page covered. If no page has closed, it is 0 and `head` is all zeros.
    pub page: u64,
    /// The ledger's head after `page`.
    pub head: Hash,
    /// Whether the table ends here, so that balances are paid too.
    pub closing: bool,
    /// Every funded account, sorted by id.
    #[serde(rename = "lines")]
    pub accounts: Vec<CheckpointAccount>,
}

impl Checkpoint {
    /// Computes the hash by which a cashier's attestation identifies this checkpoint.
    pub fn compute_digest(&self) -> Hash {
        Hash::with_format(FormatVersion::V1, "cutcard/checkpoint", self)
    }

    /// Returns the account of player `id`.
    pub fn find_account(&self, id: Id) -> Option<&CheckpointAccount> {
        self.accounts.iter().find(|account| account.id == id)
    }

    /// Computes the total due to `account` so far. It is a running total, so an old checkpoint
    /// pays nothing twice.
    pub fn compute_amount_due(&self, account: &CheckpointAccount) -> Chips {
        account.cashed_out + account.refunded + if self.closing { account.balance } else { 0 }
    }

    /// Computes each account's id, total drawn and total due. A hand alone changes neither total.
    pub fn compute_totals(&self) -> Vec<(Id, Chips, Chips)> {
        self.accounts
            .iter()
            .map(|account| {
                (account.id, account.paid_in + account.refunded, self.compute_amount_due(account))
            })
            .collect()
    }
}

impl TableState {
    /// Builds the checkpoint of the previous page, given that `self` is a page's initial state.
    pub fn build_checkpoint(&self, config: &VerifiedTableConfig) -> Checkpoint {
        let payouts = self.compute_closing_payouts(&config.settings);
        let build_account = |&FundingAccount { id, payout, refunded, .. }: &FundingAccount| {
            // A player who was only refunded has no entry in `self.accounts`.
            let index = self.accounts.iter().position(|account| account.id == id);
            CheckpointAccount {
                id,
                payout,
                balance: index.map_or(0, |index| payouts[index]),
                paid_in: index.map_or(0, |index| self.accounts[index].paid_in),
                cashed_out: index.map_or(0, |index| self.accounts[index].cashed_out),
                refunded,
            }
        };
        let rake_account =
            config.get_escrow().and_then(|escrow| escrow.rake).map(|rake| CheckpointAccount {
                id: RAKE,
                payout: rake.to,
                balance: self.get_rake_total(),
                paid_in: 0,
                cashed_out: 0,
                refunded: 0,
            });
        let funded_accounts = self
            .funding
            .iter()
            .flat_map(|funding| &funding.accounts)
            .filter(|account| account.empty_until.is_none());
        let mut accounts: Vec<_> = funded_accounts.map(build_account).chain(rake_account).collect();
        accounts.sort_unstable_by_key(|account| account.id);
        Checkpoint {
            table: config.id(),
            page: self.page.saturating_sub(1),
            head: self.head,
            closing: self.closed,
            accounts,
        }
    }
}
