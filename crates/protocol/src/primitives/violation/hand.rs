//! Violations within a hand.

use cutcard_rules::{Chips, SetupError};

use super::Check;
use crate::primitives::{Name, Step};

/// An invalid response or decision in a hand.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum HandViolation {
    #[error("unexpected response, expected {step}")]
    UnexpectedResponse { step: Step },
    #[error("it is not your turn")]
    NoDecisionPending,
    #[error("this turn's action must be {allowed}")]
    UnexpectedDecision { allowed: &'static str },
    #[error("a show must select at least one card, and only face-down hole cards")]
    ShowsUnavailableCards,
    #[error("a show must include every face-down hole card")]
    IncompleteShow,
    #[error("after {action_count} actions in one hand, a raise must be to {required}")]
    LongHandRaiseTooSmall { action_count: usize, required: Chips },
    #[error("card index {slot} is out of range for {card_count} hole cards (indexes start at 0)")]
    SlotOutOfRange { slot: u8, card_count: usize },
    #[error("no shuffle is pending")]
    NoShuffleDue,
    #[error("no blinding is pending")]
    NoBlindingDue,
    #[error("no tag shares are pending")]
    NoTagsDue,
    #[error("a held card does not appear exactly once in the new deck")]
    HeldCardNotUnique,
    #[error("has not posted a key for this hand")]
    MissingKey,
    #[error("has already posted a share of this card")]
    DuplicateShare,
    #[error("the shares do not decrypt to a valid card")]
    UndecryptableCard,
    #[error("the deck is exhausted after the hands were tabled")]
    DeckExhausted,
    #[error(transparent)]
    Setup(SetupError),
}

impl HandViolation {
    pub(super) fn get_check(&self) -> Check {
        match self {
            Self::UnexpectedResponse { .. }
            | Self::NoDecisionPending
            | Self::UnexpectedDecision { .. }
            | Self::NoShuffleDue
            | Self::NoBlindingDue
            | Self::NoTagsDue
            | Self::MissingKey
            | Self::DuplicateShare => Check::Turn,
            Self::ShowsUnavailableCards
            | Self::IncompleteShow
            | Self::LongHandRaiseTooSmall { .. }
            | Self::SlotOutOfRange { .. }
            | Self::DeckExhausted
            | Self::Setup(_) => Check::Rule,
            Self::HeldCardNotUnique | Self::UndecryptableCard => Check::Proof,
        }
    }
}

/// A violation of the referee deal.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum RefereeViolation {
    #[error("the referee deal does not support this game")]
    UnsupportedGame,
    #[error("the sealed salt does not match its commitment")]
    SealedSaltMismatch,
    #[error("the receipt is not the hash of its leaves")]
    ReceiptMismatch,
    #[error("shows {actual} cards, expected {expected}")]
    WrongOpeningCount { actual: usize, expected: usize },
    #[error("deals {actual} cards, expected {expected}")]
    WrongDeliveryCount { actual: usize, expected: usize },
    #[error("deals the card at position {position} with the wrong face up")]
    WrongCardFace { position: u8 },
    #[error("reveals {actual} salts, expected {expected}")]
    WrongSaltCount { actual: usize, expected: usize },
    #[error("reveals a salt that does not match the commitment of {name}")]
    RevealedSaltMismatch { name: Name },
    #[error("the receipt does not match the deck that the salts derive")]
    DeckMismatch,
    #[error("dealt {name} a card that does not match the deck")]
    DeliveredCardMismatch { name: Name },
    #[error("has not revealed the salts of a hand that is over")]
    SaltsWithheld,
    #[error("dealt this seat a card that does not match its receipt")]
    OwnCardMismatch,
}

impl RefereeViolation {
    pub(super) fn get_check(&self) -> Check {
        match self {
            Self::UnsupportedGame => Check::Rule,
            Self::SealedSaltMismatch
            | Self::ReceiptMismatch
            | Self::WrongOpeningCount { .. }
            | Self::WrongDeliveryCount { .. }
            | Self::WrongCardFace { .. }
            | Self::WrongSaltCount { .. }
            | Self::RevealedSaltMismatch { .. }
            | Self::DeckMismatch
            | Self::DeliveredCardMismatch { .. }
            | Self::SaltsWithheld
            | Self::OwnCardMismatch => Check::Proof,
        }
    }
}
