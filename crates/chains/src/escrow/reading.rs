//! A snapshot of a player's account, from which the statement and the next transaction are
//! computed.

use alloy_primitives::{Address, U64, U256};
use cutcard_protocol::funding::{self, CashierInfo, CashierMember, Certificate};
use cutcard_protocol::{Id, MAX_BUY_IN, VerifiedTableConfig};
use serde::Serialize;

use super::{
    Account, DepositContext, DepositError, EscrowOperation, Stage, Step, StepKind, Terms, Vault,
    VaultView, WalletError,
};

/// What the player's seat and the cashiers report about an account.
pub(super) struct OffChainState {
    pub config: VerifiedTableConfig,
    pub id: Id,
    /// Chips of the deposits that the player's receipts have already used.
    pub drawn: u64,
    /// The newest verified certificate.
    pub certificate: Option<Certificate>,
    /// The cashiers that serve the table, each with its self-description.
    pub serving: Vec<(CashierMember, CashierInfo)>,
}

/// The amounts, in chips, and the available operations of an account.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Statement {
    #[cfg_attr(feature = "typescript", ts(type = "string"))]
    payout: funding::Address,
    deposited: u64,
    /// Deposits that have not reached the configured confirmation depth.
    #[serde(rename = "ripening")]
    unconfirmed: u64,
    /// Confirmed deposits that can buy chips or be refunded.
    unplayed: u64,
    /// The amount that [`EscrowOperation::Withdraw`] would pay.
    due: u64,
    withdrawn: u64,
    stage: String,
    exiting: bool,
    #[serde(rename = "can_bring")]
    can_submit: bool,
    can_exit: bool,
    /// Why no deposit can be made, if none can.
    #[serde(rename = "unplayable")]
    deposit_error: Option<String>,
}

/// The result of a [`Survey`](super::Survey), read in one block.
pub struct Reading<'a> {
    pub(super) off_chain: &'a OffChainState,
    pub(super) chain_id: U64,
    pub(super) now: u64,
    pub(super) terms: Terms,
    pub(super) vault: Vault,
    pub(super) from: Address,
    pub(super) payout: Address,
    pub(super) account: Account,
    pub(super) withdrawable: u64,
    /// Deposits that have reached the configured confirmation depth.
    pub(super) confirmed: u64,
    /// Balance of `from` in the table's asset.
    pub(super) funds: U256,
    pub(super) allowance: U256,
}

impl Reading<'_> {
    fn get_view(&self) -> VaultView<'_> {
        VaultView {
            vault: &self.vault,
            now: self.now,
            certificate: self.off_chain.certificate.as_ref(),
        }
    }

    fn get_stage(&self) -> Stage {
        self.get_view().get_stage()
    }

    fn find_releasing_certificate(&self) -> Option<&Certificate> {
        self.get_view().find_releasing_certificate(self.off_chain.id, &self.account)
    }

    /// Returns the chips that a withdrawal would pay after the releasing certificate is submitted.
    fn get_due_amount(&self) -> u64 {
        let Some(Certificate { checkpoint, .. }) = self.find_releasing_certificate() else {
            return self.withdrawable;
        };
        let line =
            checkpoint.find_account(self.off_chain.id).filter(|line| self.payout == line.payout.0);
        let released = line.map_or(0, |line| checkpoint.compute_amount_due(line));
        let counted = line.map_or(0, |line| line.paid_in + line.refunded);
        // A closing checkpoint also releases the deposits that never entered the ledger.
        let uncounted =
            if checkpoint.closing { self.account.deposited.saturating_sub(counted) } else { 0 };
        released.saturating_add(uncounted).saturating_sub(self.account.withdrawn)
    }

    fn check_deposit(&self) -> Result<(), DepositError> {
        let OffChainState { config, id, certificate, serving, .. } = self.off_chain;
        let payout = funding::Address(self.from.into());
        let existing_payout = Some(funding::Address(self.payout.into()));
        DepositContext {
            config,
            id: *id,
            payout,
            existing_payout,
            stage: self.get_stage(),
            certificate: certificate.as_ref(),
            serving,
        }
        .check_deposit()
    }

    /// Returns the statement to display.
    pub fn statement(&self) -> Statement {
        let Account { deposited, withdrawn, .. } = self.account.clone();
        let deposit_check = self.check_deposit();
        // After the close, unplayed deposits are included in `due`.
        let unless_closed =
            |chips| if deposit_check == Err(DepositError::Closed) { 0 } else { chips };
        Statement {
            payout: funding::Address(self.payout.into()),
            deposited,
            unconfirmed: unless_closed(deposited.saturating_sub(self.confirmed)),
            unplayed: unless_closed(self.confirmed.saturating_sub(self.off_chain.drawn)),
            due: self.get_due_amount(),
            withdrawn,
            stage: self.get_stage().format_description(self.now),
            exiting: matches!(self.get_stage(), Stage::Exiting { .. }),
            can_submit: self.get_view().find_unsubmitted_certificate().is_some(),
            can_exit: self.get_view().can_start_exit(),
            deposit_error: deposit_check.err().map(|reason| reason.to_string()),
        }
    }

    /// Returns the next transaction of `operation`.
    pub fn step(&self, operation: EscrowOperation) -> Result<Step, WalletError> {
        let terms = &self.terms;
        let identity = self.off_chain.id.0.into();
        let payout = self.payout;
        let build_submit_call = |certificate| {
            terms
                .convert_certificate(self.chain_id.to(), certificate)
                .map(|signed| signed.build_submit_call())
        };
        let (kind, call) = match operation {
            EscrowOperation::Deposit(chips) if !(1..=MAX_BUY_IN).contains(&chips) => {
                return Err(WalletError::Amount);
            }
            EscrowOperation::Deposit(chips) => {
                self.check_deposit()?;
                match terms.build_approval_calls(chips, self.allowance).into_iter().next() {
                    _ if self.funds < terms.to_token_units(chips) => {
                        return Err(WalletError::InsufficientFunds(terms.format_price(chips)));
                    }
                    _ if self.get_stage() == Stage::Unopened => {
                        (StepKind::OpenVault, terms.build_open_call())
                    }
                    Some(approval) => (StepKind::Approve, approval),
                    None => (StepKind::Deposit, terms.build_deposit_call(identity, payout, chips)),
                }
            }
            EscrowOperation::Withdraw if self.get_due_amount() == 0 => {
                return Err(WalletError::NotApplicable("nothing to withdraw"));
            }
            EscrowOperation::Withdraw => match self.find_releasing_certificate() {
                Some(certificate) => (StepKind::ReleaseFunds, build_submit_call(certificate)?),
                None => (StepKind::Withdraw, terms.build_withdraw_call(identity, payout, payout)),
            },
            EscrowOperation::SubmitCheckpoint => {
                let newest = self
                    .get_view()
                    .find_unsubmitted_certificate()
                    .ok_or(WalletError::NotApplicable("no newer checkpoint to bring"))?;
                (StepKind::SubmitCheckpoint, build_submit_call(newest)?)
            }
            EscrowOperation::Exit if self.get_view().can_start_exit() => {
                (StepKind::StartExit, terms.build_start_exit_call())
            }
            EscrowOperation::Exit => return Err(WalletError::NotApplicable("no exit due")),
        };
        Ok(Step::new(kind, call, self.from, self.chain_id, payout))
    }
}
