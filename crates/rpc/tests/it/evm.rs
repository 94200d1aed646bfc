//! The EVM client and both contracts, against anvil.

mod anchor;
mod escrow;
mod keystore;
mod logs;
mod record;
mod rollups;
