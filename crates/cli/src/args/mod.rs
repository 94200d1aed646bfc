//! Flags that several commands share.

pub mod anchoring;
pub mod cashiers;
pub mod claim;
pub mod keystore;
pub mod node;
pub mod strategy;
