//! An encrypted card, and its decryption with shares.

use curve25519_dalek::RistrettoPoint;
use subtle::{ConditionallySelectable, ConstantTimeEq};

use crate::generators::CARD_POINTS;
use crate::point::{Point, Word};

/// An encrypted card: `(rG, M + rX)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ciphertext {
    pub(crate) c1: Point,
    pub(crate) c2: Point,
}

/// One key's decryption share of one ciphertext: `x·c1`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Share(pub(crate) Point);

/// The decryption of a blinded ciphertext. Equal tags mean the same card, without revealing which.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Tag(Word);

impl Ciphertext {
    /// Removes the encryption layers of the keys that made `shares`. The result is a ciphertext
    /// under the remaining keys.
    #[must_use]
    pub fn strip_shares<'a>(&self, shares: impl IntoIterator<Item = &'a Share>) -> Self {
        Self { c1: self.c1, c2: Point::encode(self.subtract_shares(shares)) }
    }

    /// Decrypts the card, given one share from every key. Returns `None` if the plaintext is not a
    /// card point.
    pub fn decrypt_card<'a>(&self, shares: impl IntoIterator<Item = &'a Share>) -> Option<u8> {
        find_card(&self.subtract_shares(shares))
    }

    /// Decrypts a blinded ciphertext, given one share from every key.
    pub fn decrypt_tag<'a>(&self, shares: impl IntoIterator<Item = &'a Share>) -> Tag {
        Tag(self.subtract_shares(shares).compress().0)
    }

    /// The encodings of both halves.
    pub fn to_bytes(&self) -> [[u8; 32]; 2] {
        [self.c1.bytes, self.c2.bytes]
    }

    pub(crate) fn subtract_shares<'a>(
        &self,
        shares: impl IntoIterator<Item = &'a Share>,
    ) -> RistrettoPoint {
        shares.into_iter().fold(self.c2.value, |rest, share| rest - share.0.value)
    }
}

/// Both halves of each ciphertext, in order.
pub(crate) fn iter_halves(ciphertexts: &[Ciphertext]) -> impl Iterator<Item = &Point> {
    ciphertexts.iter().flat_map(|ciphertext| [&ciphertext.c1, &ciphertext.c2])
}

/// The encodings of both halves of each ciphertext, in order.
pub(crate) fn iter_words(ciphertexts: &[Ciphertext]) -> impl Iterator<Item = &Word> {
    iter_halves(ciphertexts).map(|half| &half.bytes)
}

/// Returns the card that `point` encodes, in constant time.
pub(crate) fn find_card(point: &RistrettoPoint) -> Option<u8> {
    let limbs = |word: &Word| [0, 1].map(|i| u128::from_le_bytes(word.as_chunks().0[i]));
    let expected = limbs(&point.compress().0);
    let mut found = u8::MAX;
    for (card, candidate) in (0..).zip(CARD_POINTS.iter()) {
        found.conditional_assign(&card, limbs(&candidate.bytes).ct_eq(&expected));
    }
    (found != u8::MAX).then_some(found)
}
