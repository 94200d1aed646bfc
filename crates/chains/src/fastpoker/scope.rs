//! The range of hands that an audit covers.

use super::Hash;

/// Which hands to audit. The default is all, from genesis.
#[derive(Clone, Copy, Debug, Default)]
pub struct Scope {
    /// First hand to audit. Earlier hands are read only for their rolling hash.
    pub from: Option<u64>,
    /// Last hand to audit. Later hands are read only to follow the chain to the SlimBuffer.
    pub to: Option<u64>,
    /// A trusted rolling hash before the first hand, which overrides the records.
    pub previous: Option<Hash>,
}

impl Scope {
    /// Returns the scope of `hand` alone.
    pub fn for_hand(hand: u64) -> Self {
        Self { from: Some(hand), to: Some(hand), previous: None }
    }

    /// Returns whether `hand` is in the scope.
    pub fn contains(&self, hand: u64) -> bool {
        self.from.is_none_or(|from| from <= hand) && self.to.is_none_or(|to| hand <= to)
    }
}
