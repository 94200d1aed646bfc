//! The operations that a player can request, and the transactions that carry them out.

use alloy_primitives::{Address, U64};
use cutcard_protocol::funding;
use serde::{Deserialize, Serialize};

use super::Call;

/// An operation that a player requests.
#[derive(Clone, Copy, Debug, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum EscrowOperation {
    /// Deposits this number of chips.
    Deposit(u64),
    /// Withdraws the whole amount due.
    Withdraw,
    /// Submits the newest checkpoint.
    #[serde(rename = "bring")]
    SubmitCheckpoint,
    /// Starts an exit.
    Exit,
}

/// The parameter of `eth_sendTransaction`.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
struct Transaction {
    #[cfg_attr(feature = "typescript", ts(type = "string"))]
    from: Address,
    /// Lets a wallet that has since switched chains reject the transaction.
    #[cfg_attr(feature = "typescript", ts(type = "string"))]
    chain_id: U64,
    #[serde(flatten)]
    call: Call,
}

/// The purpose of a [`Step`]'s transaction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum StepKind {
    /// Opens the vault before its first deposit.
    OpenVault,
    /// Resets or raises the escrow's ERC-20 allowance.
    Approve,
    /// Deposits chips.
    Deposit,
    /// Submits the checkpoint that a withdrawal depends on.
    ReleaseFunds,
    /// Withdraws the amount due.
    Withdraw,
    /// Submits the newest checkpoint.
    SubmitCheckpoint,
    /// Starts an exit.
    StartExit,
}

impl StepKind {
    fn get_message(self) -> &'static str {
        match self {
            Self::OpenVault => "opening the table's vault",
            Self::Approve => "setting the token's allowance",
            Self::Deposit => "depositing",
            Self::ReleaseFunds => "bringing the checkpoint that releases your money",
            Self::Withdraw => "withdrawing",
            Self::SubmitCheckpoint => "bringing the newest checkpoint",
            Self::StartExit => "starting the exit",
        }
    }

    fn completes_operation(self) -> bool {
        !matches!(self, Self::OpenVault | Self::Approve | Self::ReleaseFunds)
    }
}

/// One transaction of an [`EscrowOperation`].
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[cfg_attr(feature = "typescript", ts(rename = "EscrowStep"))]
pub struct Step {
    kind: StepKind,
    /// Display text for `kind`.
    #[serde(rename = "words")]
    message: &'static str,
    transaction: Transaction,
    /// The account's payout address. Persist it before sending, so that a deposit is never made
    /// under an address that the client has lost.
    #[cfg_attr(feature = "typescript", ts(type = "string"))]
    payout: funding::Address,
    /// Whether this transaction completes the operation. If not, query the account again once it is
    /// mined.
    last: bool,
}

impl Step {
    pub(super) fn new(
        kind: StepKind,
        call: Call,
        from: Address,
        chain_id: U64,
        payout: Address,
    ) -> Self {
        Self {
            kind,
            message: kind.get_message(),
            transaction: Transaction { from, chain_id, call },
            payout: funding::Address(payout.into()),
            last: kind.completes_operation(),
        }
    }
}
