//! The cashier's access to the chain, for tables whose stakes are in the escrow contract.

mod chain_client;
mod monitor;

pub use self::chain_client::ChainClient;
pub(crate) use self::monitor::EscrowMonitor;
