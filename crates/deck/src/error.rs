//! The reasons why a post, key or deck is rejected.

use std::fmt;

use crate::{CARDS, MAX_CIPHERTEXTS};

/// The kinds of proof that a [`Batch`](crate::Batch) verifies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ProofKind {
    /// The author knows the secret of its hand key.
    Key,
    /// The new deck holds the same cards as the old one.
    Shuffle,
    /// The shares were made with the author's hand key.
    Shares,
    /// One secret multiplied every ciphertext.
    Blinding,
    /// The author signed the message.
    Signature,
}

impl fmt::Display for ProofKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Key => "key proof",
            Self::Shuffle => "shuffle proof",
            Self::Shares => "share proof",
            Self::Blinding => "blinding proof",
            Self::Signature => "signature",
        })
    }
}

/// The reason why a post, key or deck is rejected.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ProofError {
    /// A proof or signature is invalid.
    #[error("the {kind} does not hold")]
    Unproven {
        /// The kind of the invalid proof.
        kind: ProofKind,
        /// The author in the proof's context, or the signature's public key.
        author: [u8; 32],
    },
    /// The bytes are not the canonical encoding of a point.
    #[error("a point is not a canonical encoding of a group element")]
    Point,
    /// The bytes are not a scalar below the group order.
    #[error("a scalar is not reduced below the group's order")]
    Scalar,
    /// A post covers a different number of cards than its step requires.
    #[error("the post covers {found} cards, but {expected} are due")]
    Count {
        /// The number of cards that the step requires.
        expected: usize,
        /// The number of cards in the post.
        found: usize,
    },
    /// More ciphertexts than one post can cover.
    #[error("one post covers at most {MAX_CIPHERTEXTS} cards, not {0}")]
    TooMany(usize),
    /// A hand key or blinding key is the identity point.
    #[error("the key is the identity point, which does not encrypt")]
    IdentityKey,
    /// Two parties have the same hand key.
    #[error("the same hand key appears twice")]
    RepeatedKey,
    /// There are no hand keys, or they cancel.
    #[error("the hand keys sum to the identity point, which does not encrypt")]
    KeysCancel,
    /// There are no blindings, or their secrets cancel.
    #[error(
        "the blinding keys sum to the identity point, which would give every card the same tag"
    )]
    BlindingsCancel,
    /// A shuffle's output at this position has the identity as its first half.
    #[error("the shuffle leaves the card at position {0} unencrypted")]
    Unmasked(usize),
    /// A deck has too few or too many cards.
    #[error("a deck has 2 to {CARDS} cards, not {0}")]
    DeckSize(usize),
    /// A card index is out of range.
    #[error("{0} is not a card index: indices are below {CARDS}")]
    NoSuchCard(u8),
    /// A card is listed twice.
    #[error("card {0} appears twice in the deck")]
    RepeatedCard(u8),
    /// An Ed25519 public key for which anyone could sign, or that is not canonical.
    #[error("the signing key is not a canonical Ed25519 point, or has small order")]
    SigningKey,
    /// A sealed salt was altered, or made for another key or context.
    #[error("the salt was not sealed to this host's key for this step")]
    Salt,
    /// The card and blind do not match the receipt's leaf at this position.
    #[error("the card at position {0} does not match the receipt")]
    Leaf(u8),
    /// A referee deal has too few or too many players.
    #[error("this game seats 2 to {most} players in a referee deal, not {found}")]
    Players {
        /// The maximum number of players in the variant.
        most: usize,
        /// The requested number of players.
        found: usize,
    },
}
