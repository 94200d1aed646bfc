//! Errors of EVM operations.

use alloy_primitives::{Address, B256};

use crate::jsonrpc;

/// Why an operation on an EVM chain failed.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The request failed, or the node returned an error.
    #[error(transparent)]
    Rpc(#[from] jsonrpc::Error),
    /// The node's reply is malformed or incomplete.
    #[error("the node's reply cannot be used: {0}")]
    Reply(ReplyError),
    /// The node serves another chain.
    #[error("the node serves chain {found}, and the table is on chain {expected}")]
    WrongChain {
        /// Chain id in the table configuration.
        expected: u64,
        /// Chain id that the node reports.
        found: u64,
    },
    /// The given address is not the contract's deterministic address.
    #[error("{found} is not Cutcard's {name} contract, which is at {expected} on every chain")]
    WrongAddress {
        /// Name of the contract.
        name: &'static str,
        /// The contract's deterministic address.
        expected: Address,
        /// The address that was given.
        found: Address,
    },
    /// The contract's address has no code, or other code.
    #[error("Cutcard's {0} contract is not deployed on this chain")]
    NotDeployed(&'static str),
    /// The chain lacks the proxy through which the contracts are deployed.
    #[error("this chain has no deterministic deployment proxy at {}", cutcard_chains::DEPLOYER)]
    NoDeployer,
    /// The call reverted in simulation, so nothing was sent.
    #[error("the contract refuses: {0}")]
    Reverted(String),
    /// The wallet's balance is below the deposit's price, so nothing was sent.
    #[error("the deposit costs {price}, and the wallet {owner} holds less")]
    InsufficientFunds {
        /// The deposit's price, formatted with its unit.
        price: String,
        /// Address of the wallet.
        owner: Address,
    },
    /// The transaction was mined and reverted, because the state changed after its simulation.
    #[error("transaction {0} was mined and failed; it cost only its gas")]
    Failed(B256),
    /// The transaction may have been sent, and no receipt came. It may still be mined.
    #[error(
        "transaction {0} has no receipt yet and may still be mined: look it up before you try again"
    )]
    Pending(B256),
    /// A block that was already read at the stated depth has been replaced.
    #[error("the chain has replaced block {0}, which was thought settled")]
    Reorganised(u64),
    /// The vault is open, but the node returns no `Opened` event for it.
    #[error(
        "the node has no Opened event for the open vault {vault}; use a node that retains event \
        logs"
    )]
    OpeningNotFound {
        /// The vault's id.
        vault: B256,
    },
    /// The table's escrow configuration does not match this chain or contract.
    #[error(transparent)]
    Config(#[from] cutcard_chains::escrow::EscrowConfigError),
    /// A record cannot be anchored.
    #[error(transparent)]
    Anchor(#[from] cutcard_chains::falken::anchor::AnchorError),
}

/// The way in which a node's reply is unusable.
#[derive(Debug, thiserror::Error)]
pub enum ReplyError {
    /// The block header has no `baseFeePerGas`.
    #[error("the chain has no EIP-1559 fees")]
    NoBaseFee,
    /// The result of `eth_call` does not decode as the function's return type.
    #[error("{contract} has no {function}")]
    CallResult {
        /// Address of the called contract.
        contract: Address,
        /// Signature of the called function.
        function: &'static str,
    },
    /// A log does not decode as one of the contract's events.
    #[error("an event: {0}")]
    Event(alloy_sol_types::Error),
    /// The receipt of a withdrawal has no `Withdrawn` event.
    #[error("the receipt has no withdrawal")]
    NoWithdrawal,
    /// The logs skip a deposit.
    #[error("it has left out deposit {number}; read again from the start")]
    MissingDeposit {
        /// Number of the expected deposit.
        number: u64,
    },
}

impl From<ReplyError> for Error {
    fn from(error: ReplyError) -> Self {
        Self::Reply(error)
    }
}
