//! Sets of the parties to a hand: the seats and the host.

use borsh::{BorshDeserialize, BorshSerialize};
use cutcard_rules::MAX_SEATS;

/// The host's party index. A seat's party index is its seat index, from 0.
pub const HOST: usize = MAX_SEATS;

/// A bit set of parties: bit `n` is the party with index `n`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(type = "Array<number>"))]
pub struct Parties(u16);

impl Parties {
    pub(crate) fn from_bits(bits: u16) -> Self {
        Self(bits)
    }

    pub(crate) fn to_bits(self) -> u16 {
        self.0
    }

    /// Creates a set that contains only `party`.
    pub fn from_party(party: usize) -> Self {
        Self(1 << party)
    }

    /// Returns whether `party` is in the set.
    pub fn contains(self, party: usize) -> bool {
        self.0 >> party & 1 == 1
    }

    /// Returns the set with `party` added.
    pub fn with_party(self, party: usize) -> Self {
        Self(self.0 | 1 << party)
    }

    /// Returns the set with `others` removed.
    pub fn without_parties(self, others: Self) -> Self {
        Self(self.0 & !others.0)
    }

    /// Returns the set with [`HOST`] removed.
    pub fn without_host(self) -> Self {
        self.without_parties(Self::from_party(HOST))
    }

    /// Returns whether the set has no party.
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// Returns the number of parties.
    pub fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    /// Iterates over the party indexes in ascending order, so the host is last.
    pub fn iter(self) -> impl Iterator<Item = usize> {
        (0..=HOST).filter(move |&party| self.contains(party))
    }
}

impl FromIterator<usize> for Parties {
    fn from_iter<I: IntoIterator<Item = usize>>(parties: I) -> Self {
        parties.into_iter().fold(Self::default(), Self::with_party)
    }
}

impl serde::Serialize for Parties {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.iter())
    }
}
