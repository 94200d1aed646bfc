//! The checks and approvals that precede a deposit.

use cutcard_protocol::funding::{self, CashierInfo, CashierMember, Certificate};
use cutcard_protocol::{Id, VerifiedTableConfig};

use super::{Call, Stage, Terms};
use crate::U256;

/// Why a deposit could never be played.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum DepositError {
    /// An exit is in progress.
    #[error("an exit is under way, so the vault takes no deposits")]
    Exiting,
    /// The table or its vault has closed.
    #[error("the table has closed")]
    Closed,
    /// The identity belongs to a cashier, and cashiers cannot play.
    #[error("this identity is one of the table's cashiers, so it cannot play")]
    Cashier,
    /// The contract would refuse the address.
    #[error("the escrow cannot pay to {0}")]
    Unpayable(funding::Address),
    /// The identity has already deposited under this other payout address.
    #[error("your payout address at this table is {0}, and cannot change")]
    Fixed(funding::Address),
    /// The cashier at this URL reports keys that differ from the configuration. Players recognise
    /// URLs, but the contract trusts addresses.
    #[error("the cashier at {0} has other keys than the charter gives for it")]
    OtherKeys(String),
    /// Too few cashiers serve the table.
    #[error("{serving} cashiers confirm this table, and it needs {quorum}")]
    Unserved {
        /// Number of cashiers that serve the table.
        serving: usize,
        /// Number of cashiers required.
        quorum: usize,
    },
}

/// The inputs of [`DepositContext::check_deposit`].
pub struct DepositContext<'a> {
    /// The table's verified configuration.
    pub config: &'a VerifiedTableConfig,
    /// Public key of the depositing player.
    pub id: Id,
    /// The payout address that the deposit would name.
    pub payout: funding::Address,
    /// The payout address under which the player has deposited before, if any.
    pub existing_payout: Option<funding::Address>,
    /// The vault's stage.
    pub stage: Stage,
    /// The newest checkpoint.
    pub certificate: Option<&'a Certificate>,
    /// The cashiers that serve the table, each with its self-description.
    pub serving: &'a [(CashierMember, CashierInfo)],
}

impl DepositContext<'_> {
    /// Rejects a deposit that could never be used to buy chips.
    pub fn check_deposit(&self) -> Result<(), DepositError> {
        let Self { config, payout, serving, .. } = *self;
        if self.stage == Stage::Closed || self.certificate.is_some_and(|it| it.checkpoint.closing) {
            return Err(DepositError::Closed);
        }
        if matches!(self.stage, Stage::Exiting { .. }) {
            return Err(DepositError::Exiting);
        }
        if config.find_cashier_index(self.id).is_some() {
            return Err(DepositError::Cashier);
        }
        if !config.get_escrow().is_some_and(|escrow| escrow.can_pay(payout)) {
            return Err(DepositError::Unpayable(payout));
        }
        if let Some(existing) = self.existing_payout.filter(|&existing| existing != payout) {
            return Err(DepositError::Fixed(existing));
        }
        let has_other_keys = |(cashier, info): &&(CashierMember, CashierInfo)| {
            (info.id, info.chain.map(|chain| chain.address)) != (cashier.id, cashier.address)
        };
        if let Some((cashier, _)) = serving.iter().find(has_other_keys) {
            return Err(DepositError::OtherKeys(cashier.url.clone()));
        }
        let quorum = config.get_quorum();
        if serving.len() < quorum {
            return Err(DepositError::Unserved { serving: serving.len(), quorum });
        }
        Ok(())
    }
}

impl Terms {
    /// Returns the approval calls, in order, that a deposit of `chips` needs given the current
    /// `allowance` in token units.
    pub fn build_approval_calls(&self, chips: u64, allowance: U256) -> Vec<Call> {
        // Some tokens change an allowance only from or to zero.
        let amounts = [0, chips]
            .into_iter()
            .skip(allowance.is_zero().into())
            .filter(|_| allowance < self.to_token_units(chips));
        amounts.filter_map(|chips| self.build_approve_call(chips)).collect()
    }
}
