//! Errors of the browser wallet's escrow client.

use cutcard_protocol::MAX_BUY_IN;

use super::{CheckpointError, DepositError, EscrowConfigError};

/// Why an account cannot be read, or no transaction can be built.
#[derive(Debug, thiserror::Error)]
pub enum WalletError {
    /// The chain or the contract differs from the table configuration.
    #[error(transparent)]
    Config(#[from] EscrowConfigError),
    /// The vault reports different terms. The real contract cannot, because a vault id is the hash
    /// of its terms.
    #[error("the vault on this chain has other terms than the table's charter")]
    OtherTerms,
    /// The deposit could not be used to buy chips.
    #[error(transparent)]
    Deposit(#[from] DepositError),
    /// The contract would refuse the checkpoint.
    #[error(transparent)]
    Checkpoint(#[from] CheckpointError),
    /// The response to this method or call is malformed.
    #[error("the wallet's answer to {0} cannot be read")]
    Reply(&'static str),
    /// The wallet is locked, or has not been connected.
    #[error("the wallet shows this page no account")]
    NoAccount,
    /// The amount is out of range.
    #[error("a deposit is of 1 to {MAX_BUY_IN} chips")]
    Amount,
    /// The account cannot pay this price.
    #[error("the deposit costs {0}, and your wallet's account holds less")]
    InsufficientFunds(String),
    /// The operation is already complete, or not possible yet.
    #[error("there is {0} now")]
    NotApplicable(&'static str),
}
