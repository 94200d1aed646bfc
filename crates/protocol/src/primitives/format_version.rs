//! The versions of the ledger format.

use std::fmt;

/// The version of the wire protocol, which hosts, cashiers and clients announce.
pub const VERSION: u16 = 1;

/// A ledger format: the encodings and hash domains that a table uses for its whole lifetime.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum FormatVersion {
    /// Format 1, which `docs/specification/protocol.md` specifies. It is the default because
    /// data that names no version is in this format.
    #[default]
    V1,
}

impl FormatVersion {
    /// The newest format that this release reads. New tables use it.
    pub const LATEST: Self = Self::V1;

    /// Returns the format that `number` denotes, or `None` if this release does not know it.
    pub fn from_number(number: u16) -> Option<Self> {
        match number {
            1 => Some(Self::V1),
            _ => None,
        }
    }

    /// Returns the number that denotes this format in ledger files and hash inputs.
    pub fn to_number(self) -> u16 {
        match self {
            Self::V1 => 1,
        }
    }
}

impl fmt::Display for FormatVersion {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.to_number().fmt(formatter)
    }
}
