//! The responses of the parties to the steps of a hand.

use cutcard_deck::referee::{Leaves, Opening, Salt, SealedCard, SealedSalt};
use cutcard_deck::{BlindingPost, KeyPost, SharesPost, ShufflePost};
use cutcard_rules::Chips;
use serde::Serialize;

use crate::primitives::{Hash, serialize_hex};

/// A party's response to a step of a hand.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum StepResponse {
    /// Join the hand with a fresh key.
    Key(#[serde(serialize_with = "serialize_hex")] KeyPost),
    /// Skip the hand, without waiting for the timeout.
    Pass,
    /// A shuffled deck and its proof.
    Shuffle(#[serde(serialize_with = "serialize_hex")] Box<ShufflePost>),
    /// A re-deal's ciphertexts, multiplied by a fresh secret.
    Blinding(#[serde(serialize_with = "serialize_hex")] BlindingPost),
    /// The decryption shares that the step requires.
    Shares(#[serde(serialize_with = "serialize_hex")] SharesPost),
    /// Fold, and release the shares of the cards still to come.
    Fold(#[serde(serialize_with = "serialize_hex")] SharesPost),
    /// Check or call.
    Call,
    /// Post the bring-in.
    BringIn,
    /// Bet or raise to this total for the street.
    Raise(Chips),
    /// Discard the hole cards whose bits are set.
    Discard(u8),
    /// Whether to run it twice.
    Vote(bool),
    /// Show hole cards.
    Show {
        /// The cards to show: bit `k` is hole card `k`.
        slots: u8,
        /// The author's decryption shares of those cards.
        #[serde(serialize_with = "serialize_hex")]
        shares: SharesPost,
    },
    /// Show nothing.
    Muck,
    /// Join a referee deal with a commitment to a fresh salt.
    Commit(Hash),
    /// The committed salt, encrypted to the referee.
    Salt(#[serde(serialize_with = "serialize_hex")] SealedSalt),
    /// The referee's commitment to the deck.
    Receipt {
        /// The hash of the hand, its players and the leaves.
        receipt: Hash,
        /// One hiding commitment for each position.
        #[serde(serialize_with = "serialize_hex")]
        leaves: Box<Leaves>,
    },
    /// The cards that are due from the referee, in the order of the deal.
    Cards(#[serde(serialize_with = "serialize_hex")] Vec<Delivery>),
    /// Show hole cards of a referee's deck.
    Reveal {
        /// The cards to show: bit `k` is hole card `k`.
        slots: u8,
        /// Those cards with their blinds.
        #[serde(serialize_with = "serialize_hex")]
        openings: Vec<Opening>,
    },
    /// Every player's salt, in the receipt's order.
    Salts(#[serde(serialize_with = "serialize_hex")] Vec<Salt>),
}

/// One card that a referee deals.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Delivery {
    /// A face-up card, which anyone can verify.
    Up(Opening),
    /// A face-down card, encrypted to its seat.
    Down(SealedCard),
}
