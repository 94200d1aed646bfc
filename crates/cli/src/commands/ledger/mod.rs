//! Commands that read ledgers and hand histories.

pub mod export;
pub mod replay;
pub mod stats;
pub mod verify;
