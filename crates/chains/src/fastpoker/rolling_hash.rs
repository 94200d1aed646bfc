//! The rolling hash that links each hand to the previous one.

use sha2::{Digest, Sha256};

use super::Hash;

/// The head before a table's first hand.
pub const GENESIS: Hash = [0; 32];

/// The head after a hand: `sha256(previous ‖ hand as u64 LE ‖ root)`.
pub fn compute_rolling_hash(previous: &Hash, hand: u64, root: &Hash) -> Hash {
    Sha256::new()
        .chain_update(previous)
        .chain_update(hand.to_le_bytes())
        .chain_update(root)
        .finalize()
        .into()
}
