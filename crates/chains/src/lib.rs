//! Record formats of on-chain poker systems and their verification, without I/O: Cutcard's
//! [`escrow`] contract, [`falken`], [`fastpoker`] and [`pangea`].

mod contract;
pub mod escrow;
pub mod falken;
pub mod fastpoker;
pub mod pangea;

pub use alloy_primitives::{Address, B256, Bytes, U256};
pub use contract::{Contract, DEPLOYER};
