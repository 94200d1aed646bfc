//! When a cashier submits its newest checkpoint to the escrow.

use cutcard_protocol::funding::{Checkpoint, CheckpointAccount};

use super::{Account, Stage, Vault};

/// While balances change, the checkpoint on the chain is replaced once it is this old.
pub const CHECKPOINT_INTERVAL_SECONDS: u64 = 3600;

/// Why a checkpoint should be submitted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SubmissionReason {
    /// It closes the vault.
    Close,
    /// It cancels an exit.
    CancelExit,
    /// It releases a cash-out or a refund.
    Release,
    /// It changes what an exit would pay, and [`CHECKPOINT_INTERVAL_SECONDS`] have passed since the
    /// last one.
    Interval,
}

impl Vault {
    /// Returns the reason to submit `checkpoint` at the chain time `now`, if there is one.
    /// `accounts` holds the contract's account for each of `checkpoint.accounts`, in the same
    /// order.
    pub fn get_submission_reason(
        &self,
        checkpoint: &Checkpoint,
        accounts: &[Account],
        now: u64,
    ) -> Option<SubmissionReason> {
        let pairs = || checkpoint.accounts.iter().zip(accounts);
        let checkpoint_age = now.saturating_sub(self.heardAt.to());
        if !self.would_accept(checkpoint, now) {
            None
        } else if checkpoint.closing {
            Some(SubmissionReason::Close)
        } else if matches!(self.get_stage(now), Stage::Exiting { .. }) {
            Some(SubmissionReason::CancelExit)
        } else if pairs()
            .any(|(line, account)| checkpoint.compute_amount_due(line) > account.released)
        {
            Some(SubmissionReason::Release)
        } else if checkpoint_age >= CHECKPOINT_INTERVAL_SECONDS
            && pairs().any(|(line, account)| changes_claim(line, account))
        {
            Some(SubmissionReason::Interval)
        } else {
            None
        }
    }
}

/// The contract sets `claim = balance + cashed_out + deposited - paid_in`.
fn changes_claim(line: &CheckpointAccount, account: &Account) -> bool {
    let credits =
        u128::from(line.balance) + u128::from(line.cashed_out) + u128::from(account.deposited);
    credits != u128::from(account.claim) + u128::from(line.paid_in)
}
