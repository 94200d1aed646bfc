//! Withdrawal and exit planning, shared by the command line and the browser wallet.

use cutcard_protocol::Id;
use cutcard_protocol::funding::{Certificate, CheckpointAccount};

use super::{Account, Stage, Vault};

/// Returns the certificate with the highest rank. Of equal ranks, the last one is returned.
pub fn select_newest_certificate(
    certificates: impl IntoIterator<Item = Certificate>,
) -> Option<Certificate> {
    certificates.into_iter().max_by_key(Certificate::get_rank)
}

/// A vault's on-chain state, together with the newest certificate known off chain.
#[derive(Clone, Copy)]
pub struct VaultView<'a> {
    /// The state in one block.
    pub vault: &'a Vault,
    /// That block's timestamp, in Unix seconds.
    pub now: u64,
    /// The newest verified certificate, which the contract may not have yet.
    pub certificate: Option<&'a Certificate>,
}

/// Chips that a withdrawal from an open vault leaves behind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RemainingFunds {
    /// The player's balance in the newest checkpoint.
    pub at_table: u64,
    /// Deposits that the newest checkpoint counts as neither paid in nor refunded.
    pub unplayed: u64,
}

impl<'a> VaultView<'a> {
    /// Returns the vault's stage at `now`.
    pub fn get_stage(self) -> Stage {
        self.vault.get_stage(self.now)
    }

    /// Returns whether the vault has closed, or the certificate would close it.
    pub fn is_table_closed(self) -> bool {
        self.get_stage() == Stage::Closed
            || self.certificate.is_some_and(|it| it.checkpoint.closing)
    }

    /// Returns whether the vault is open and its timeout has elapsed.
    pub fn can_start_exit(self) -> bool {
        matches!(self.get_stage(), Stage::Open { exit_from } if exit_from <= self.now)
    }

    /// Returns the account of `id` in the certificate's checkpoint.
    pub fn find_certified_account(self, id: Id) -> Option<&'a CheckpointAccount> {
        self.certificate?.checkpoint.find_account(id)
    }

    /// Returns the certificate if the contract would accept it.
    pub fn find_unsubmitted_certificate(self) -> Option<&'a Certificate> {
        self.certificate.filter(|it| self.vault.would_accept(&it.checkpoint, self.now))
    }

    /// Returns the certificate if submitting it would let `account`, which belongs to `id`,
    /// withdraw more.
    pub fn find_releasing_certificate(self, id: Id, account: &Account) -> Option<&'a Certificate> {
        self.find_unsubmitted_certificate().filter(|Certificate { checkpoint, .. }| {
            checkpoint.closing
                || checkpoint
                    .find_account(id)
                    .is_some_and(|line| checkpoint.compute_amount_due(line) > account.released)
        })
    }

    /// Returns the funds of `id` that stay in the vault, given its total of `deposited` chips.
    pub fn compute_remaining_funds(self, id: Id, deposited: u64) -> RemainingFunds {
        let line = self.find_certified_account(id);
        RemainingFunds {
            at_table: line.map_or(0, |line| line.balance),
            unplayed: deposited.saturating_sub(line.map_or(0, |line| line.paid_in + line.refunded)),
        }
    }
}
