//! When a cashier submits a checkpoint to the escrow.

use alloy_primitives::aliases::U48;
use cutcard_chains::escrow::{Account, CHECKPOINT_INTERVAL_SECONDS, SubmissionReason, Vault};
use cutcard_protocol::funding::{Address, Checkpoint, CheckpointAccount};
use cutcard_protocol::{Hash, Id};

const SUBMITTED_AT: u64 = 1_000_000;
const DUE_AT: u64 = SUBMITTED_AT + CHECKPOINT_INTERVAL_SECONDS;

/// An open vault with the checkpoint of page 5.
fn build_vault() -> Vault {
    Vault {
        token: Default::default(),
        timeout: 86_400,
        window: 86_400,
        quorum: 1,
        chipSize: 1,
        deposited: 1000,
        deposits: 2,
        openedInBlock: 1,
        page: 5,
        checkpointed: true,
        heardAt: U48::from(SUBMITTED_AT),
        closesAt: U48::ZERO,
        head: Default::default(),
    }
}

/// The checkpoint of page 6, for two players who each bought 200 chips.
fn build_checkpoint(balances: [u64; 2]) -> Checkpoint {
    let build_line = |(index, balance)| CheckpointAccount {
        id: Id([index; 32]),
        payout: Address([index; 20]),
        balance,
        paid_in: 200,
        cashed_out: 0,
        refunded: 0,
    };
    let lines = (1..).zip(balances).map(build_line).collect();
    Checkpoint {
        table: Hash::default(),
        page: 6,
        head: Hash::default(),
        closing: false,
        accounts: lines,
    }
}

fn get_reason(vault: &Vault, checkpoint: &Checkpoint, now: u64) -> Option<SubmissionReason> {
    let account = Account { deposited: 500, claim: 500, released: 0, withdrawn: 0 };
    vault.get_submission_reason(checkpoint, &[account.clone(), account], now)
}

#[test]
fn submits_changed_balances_after_interval() {
    let checkpoint = build_checkpoint([150, 250]);
    assert_eq!(get_reason(&build_vault(), &checkpoint, DUE_AT - 1), None);
    assert_eq!(get_reason(&build_vault(), &checkpoint, DUE_AT), Some(SubmissionReason::Interval));
}

#[test]
fn skips_unchanged_balances() {
    assert_eq!(get_reason(&build_vault(), &build_checkpoint([200, 200]), DUE_AT), None);
}

#[test]
fn skips_stale_checkpoint() {
    let vault = Vault { page: 6, ..build_vault() };
    assert_eq!(get_reason(&vault, &build_checkpoint([150, 250]), DUE_AT), None);
}

#[test]
fn submits_cash_out_immediately() {
    let mut checkpoint = build_checkpoint([0, 200]);
    checkpoint.accounts[0].cashed_out = 200;
    assert_eq!(
        get_reason(&build_vault(), &checkpoint, SUBMITTED_AT),
        Some(SubmissionReason::Release)
    );
}

#[test]
fn submits_closing_checkpoint_immediately() {
    let checkpoint = Checkpoint { closing: true, ..build_checkpoint([200, 200]) };
    assert_eq!(
        get_reason(&build_vault(), &checkpoint, SUBMITTED_AT),
        Some(SubmissionReason::Close)
    );
}

#[test]
fn cancels_exit_until_vault_closes() {
    let vault = Vault { closesAt: U48::from(DUE_AT), ..build_vault() };
    let checkpoint = build_checkpoint([200, 200]);
    assert_eq!(get_reason(&vault, &checkpoint, DUE_AT - 1), Some(SubmissionReason::CancelExit));
    assert_eq!(get_reason(&vault, &checkpoint, DUE_AT), None);
}
