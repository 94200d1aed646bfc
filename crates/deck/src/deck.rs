//! An ordered list of encrypted cards.

use std::sync::Arc;

use crate::generators::CARD_POINTS;
use crate::point::Point;
use crate::{CARDS, Ciphertext, ProofError};

/// An ordered list of 2 to 52 encrypted cards. Clones share the ciphertexts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Deck(pub(crate) Arc<Vec<Ciphertext>>);

impl Deck {
    /// Returns the input of the first shuffle: `(0, M_c)` for each of 2 to 52 distinct `cards`, in
    /// order.
    pub fn from_cards(cards: &[u8]) -> Result<Self, ProofError> {
        if !(2..=CARDS).contains(&cards.len()) {
            return Err(ProofError::DeckSize(cards.len()));
        }
        let mut seen = [false; CARDS];
        let mut ciphertexts = Vec::with_capacity(cards.len());
        for &card in cards {
            let point = CARD_POINTS.get(usize::from(card)).ok_or(ProofError::NoSuchCard(card))?;
            if std::mem::replace(&mut seen[usize::from(card)], true) {
                return Err(ProofError::RepeatedCard(card));
            }
            ciphertexts.push(Ciphertext { c1: Point::identity(), c2: *point });
        }
        Ok(Self(Arc::new(ciphertexts)))
    }

    /// The ciphertexts, by position.
    pub fn as_ciphertexts(&self) -> &[Ciphertext] {
        &self.0
    }
}
