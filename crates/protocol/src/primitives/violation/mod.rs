//! The errors for an invalid entry, table configuration or ledger.

mod config;
mod entry;
mod funding;
mod hand;
mod ledger;
mod name;
mod request;
mod role;

use std::fmt;

use cutcard_deck::ProofError;
use cutcard_rules::RuleError;
use serde::Serialize;

pub use self::config::*;
pub use self::entry::*;
pub use self::funding::*;
pub use self::hand::*;
pub use self::ledger::*;
pub use self::name::*;
pub use self::request::*;
pub use self::role::*;
use crate::primitives::Id;

/// The category of a [`Violation`], as JSON reports name it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum Check {
    /// The bytes are not a canonical ledger.
    Encoding,
    /// The table configuration is not signed by its host, or has invalid settings.
    #[serde(rename = "charter")]
    Config,
    /// A page's initial state is invalid, or differs from the previous page's final state.
    Opening,
    /// An entry is not signed by its author.
    Signature,
    /// An entry was signed for another log position.
    #[serde(rename = "anchor")]
    LogPosition,
    /// The table rejects a request.
    Request,
    /// The table does not expect this entry from its author.
    Turn,
    /// An action breaks the rules of the game.
    Rule,
    /// The proof of a key, shuffle, share or blinding is invalid.
    Proof,
    /// A reported result or timestamp does not match the log.
    Result,
    /// The host's signature on the end of the log is missing or wrong.
    Trailer,
    /// The host signed two histories that diverge.
    Fork,
    /// A host's response lacks the requested page, or entries that the requester's own copy has.
    Range,
}

/// The specific way in which an entry, a configuration or a ledger is invalid.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ViolationKind {
    /// An invalid table configuration.
    #[error(transparent)]
    Config(#[from] ConfigViolation),
    /// An initial state of a page that no sequence of entries can produce.
    #[error(transparent)]
    State(#[from] StateViolation),
    /// An entry with an invalid signature, log position, author or result.
    #[error(transparent)]
    Entry(#[from] EntryViolation),
    /// A player's request that the table rejects.
    #[error(transparent)]
    Request(#[from] RequestViolation),
    /// An owner's command that the table rejects.
    #[error(transparent)]
    Command(#[from] CommandViolation),
    /// A buy-in, payout address or refund that a table with cashiers rejects.
    #[error(transparent)]
    Funding(#[from] FundingViolation),
    /// A player's claim that the table rejects.
    #[error(transparent)]
    Claim(#[from] ClaimViolation),
    /// An invalid cashier attestation or certificate.
    #[error(transparent)]
    Attestation(#[from] AttestationViolation),
    /// An invalid response or decision in a hand.
    #[error(transparent)]
    Hand(#[from] HandViolation),
    /// A violation of the referee deal.
    #[error(transparent)]
    Referee(#[from] RefereeViolation),
    /// A malformed, incomplete or forked ledger.
    #[error(transparent)]
    Ledger(#[from] LedgerViolation),
    /// A log update that the host has not signed correctly.
    #[error(transparent)]
    Update(#[from] UpdateViolation),
    /// A failure that only a dealer, a seat or a cashier can detect.
    #[error(transparent)]
    Role(#[from] RoleViolation),
    /// A key, shuffle, share or blinding that fails verification.
    #[error(transparent)]
    Proof(#[from] ProofError),
    /// An action that the rules of the game forbid.
    #[error(transparent)]
    Rule(#[from] RuleError),
}

impl ViolationKind {
    /// Returns the check that this kind of violation fails.
    pub fn get_check(&self) -> Check {
        match self {
            Self::Config(violation) => violation.get_check(),
            Self::State(violation) => violation.get_check(),
            Self::Entry(violation) => violation.get_check(),
            Self::Request(violation) => violation.get_check(),
            Self::Command(violation) => violation.get_check(),
            Self::Funding(violation) => violation.get_check(),
            Self::Claim(violation) => violation.get_check(),
            Self::Attestation(violation) => violation.get_check(),
            Self::Hand(violation) => violation.get_check(),
            Self::Referee(violation) => violation.get_check(),
            Self::Ledger(violation) => violation.get_check(),
            Self::Update(violation) => violation.get_check(),
            Self::Role(violation) => violation.get_check(),
            Self::Proof(_) => Check::Proof,
            Self::Rule(_) => Check::Rule,
        }
    }
}

/// A failed check, with its author if a signature proves one.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Violation {
    /// The number of the hand that was being played, or was next.
    pub hand: Option<u64>,
    /// The identity that signed the invalid data. It is `None` for corruption that anyone could
    /// have caused.
    pub author: Option<Id>,
    /// The display name of `author`, such as "Bob (seat 4)".
    pub who: Option<String>,
    /// The category of `kind`.
    pub check: Check,
    /// The text of `kind`.
    pub message: String,
    /// The specific violation. It is boxed to keep `Result<_, Violation>` small.
    #[serde(skip)]
    pub kind: Box<ViolationKind>,
}

impl Violation {
    /// Returns the message, without the hand number and the author.
    pub fn format_message(&self) -> String {
        self.message.clone()
    }

    /// Marks a finding as belonging to the second of two ledgers that are compared.
    pub fn mark_second_ledger(&mut self) {
        self.message += " (in the second ledger)";
    }

    pub(crate) fn with_hand(self, hand: u64) -> Self {
        Self { hand: Some(hand), ..self }
    }

    pub(crate) fn with_host_author(self, host: Id) -> Self {
        Self { author: Some(host), who: Some("the host".into()), ..self }
    }
}

impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.hand, &self.who) {
            (Some(hand), Some(who)) => write!(f, "hand {hand}, {who}: ")?,
            (Some(hand), None) => write!(f, "hand {hand}: ")?,
            (None, Some(who)) => write!(f, "{who}: ")?,
            (None, None) => {}
        }
        f.write_str(&self.message)
    }
}

impl std::error::Error for Violation {}

impl<K: Into<ViolationKind>> From<K> for Violation {
    #[cold]
    fn from(kind: K) -> Self {
        let kind = Box::new(kind.into());
        Self {
            hand: None,
            author: None,
            who: None,
            check: kind.get_check(),
            message: kind.to_string(),
            kind,
        }
    }
}

/// Returns `Err` with a violation of `$kind` unless `$condition` holds.
macro_rules! require {
    ($condition:expr, $kind:expr $(,)?) => {
        if !$condition {
            return Err($crate::Violation::from($kind));
        }
    };
}
pub(crate) use require;
