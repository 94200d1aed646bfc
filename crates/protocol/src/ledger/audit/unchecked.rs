//! The properties of a ledger that an audit could not verify.

use std::fmt;
use std::ops::Deref;

use serde::Serialize;

/// Why a property of a ledger could not be verified.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum UncheckedKind {
    /// The deposits of a table with an escrow are recorded on its chain.
    EscrowDeposits,
    /// The ledger is an excerpt, so its initial stacks are unverified.
    EarlierPages {
        /// Index of the excerpt's first page.
        first_page: u64,
    },
    /// The ledger ends during a hand.
    UnfinishedHand {
        /// The hand's number.
        hand: u64,
    },
    /// The requester's own copy has another table configuration, so it was not compared.
    OwnCopyOfOtherTable,
    /// The requester's own copy has more entries of the open page.
    MissingOpenEntries {
        /// Index of the open page.
        page: u64,
        /// Number of entries that only the copy has.
        count: u32,
    },
    /// A check outside this crate was skipped, with the caller's description.
    External(String),
}

impl fmt::Display for UncheckedKind {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::EscrowDeposits => formatter.write_str(
                "the deposits behind the cashiers' receipts are on the chain, not in the file",
            ),
            Self::EarlierPages { first_page } => write!(
                formatter,
                "the file starts at page {first_page}, whose initial stacks depend on earlier pages"
            ),
            Self::UnfinishedHand { hand } => write!(
                formatter,
                "hand {hand} is unfinished: it is in order so far, and has no result"
            ),
            Self::OwnCopyOfOtherTable => formatter.write_str(
                "whether the ledger extends your own copy: their table configurations differ",
            ),
            Self::MissingOpenEntries { page, count } => write!(
                formatter,
                "the last {count} entries of open page {page} are in your own copy, but not in \
                 this ledger"
            ),
            Self::External(description) => formatter.write_str(description),
        }
    }
}

/// An [`UncheckedKind`] with its description. It dereferences and serializes to the description.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(transparent)]
pub struct UncheckedItem {
    #[serde(skip)]
    kind: UncheckedKind,
    description: String,
}

impl UncheckedItem {
    /// Returns the reason as a value.
    pub fn kind(&self) -> &UncheckedKind {
        &self.kind
    }
}

impl From<UncheckedKind> for UncheckedItem {
    fn from(kind: UncheckedKind) -> Self {
        Self { description: kind.to_string(), kind }
    }
}

impl From<&str> for UncheckedItem {
    fn from(description: &str) -> Self {
        UncheckedKind::External(description.to_owned()).into()
    }
}

impl Deref for UncheckedItem {
    type Target = str;

    fn deref(&self) -> &str {
        &self.description
    }
}

impl PartialEq<&str> for UncheckedItem {
    fn eq(&self, description: &&str) -> bool {
        self.description == *description
    }
}

impl fmt::Display for UncheckedItem {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&self.description)
    }
}
