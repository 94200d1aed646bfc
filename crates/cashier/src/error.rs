//! The cashier's error type.

use std::net::SocketAddr;
use std::path::PathBuf;

use cutcard_chains::escrow::EscrowConfigError;
use cutcard_platform::sqlite::StorageError;
use cutcard_protocol::Violation;
use cutcard_protocol::funding::Address;
use cutcard_server::ActorStopped;

/// Why a cashier, or one of its tables, has failed.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    #[error("another cashier is using {}", .0.display())]
    InUse(PathBuf),
    #[error("there is no cashier's store in {}", .0.display())]
    NoStore(PathBuf),
    #[error("cannot listen on {address}: {cause}")]
    Listen { address: SocketAddr, cause: std::io::Error },
    #[error(transparent)]
    Store(#[from] StorageError),
    #[error("the table is not being served at the moment; try again shortly")]
    Stopped,
    #[error("the table needs this cashier on chain {chain_id}, with the key of {address}")]
    WrongChainAccount { chain_id: u64, address: Address },
    #[error(transparent)]
    InvalidEscrow(#[from] EscrowConfigError),
    #[error(transparent)]
    Chain(#[from] cutcard_rpc::evm::Error),
    #[error(transparent)]
    Violation(#[from] Violation),
    #[error(transparent)]
    Client(#[from] cutcard_client::Error),
    #[error(transparent)]
    Platform(#[from] cutcard_platform::Error),
    #[error(transparent)]
    Io(#[from] std::io::Error),
}

impl From<ActorStopped> for Error {
    fn from(_: ActorStopped) -> Self {
        Self::Stopped
    }
}
