//! Encrypts salts and cards for delivery through a public log.
//!
//! Both encryptions derive their randomness from the salt. Once the salts are public, anyone can
//! repeat them and compare the bytes, so the host never reveals its key.

use borsh::{BorshDeserialize, BorshSerialize};
use curve25519_dalek::{RistrettoPoint, Scalar};
use subtle::ConstantTimeEq;
use zeroize::Zeroizing;

use super::{Deal, Hash, Leaves, Opening, Salt};
use crate::point::{Point, Word};
use crate::transcript::Transcript;
use crate::{Context, HandKey, ProofError, PublicKey};

/// A salt encrypted to the host with hashed ElGamal, and authenticated by re-encryption
/// (Fujisaki-Okamoto).
#[derive(Clone, Copy, Debug, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub struct SealedSalt {
    ephemeral: Word,
    masked: Salt,
}

impl SealedSalt {
    /// Seals a random salt to the host's hand key. The same arguments give the same bytes.
    pub fn new(context: &Context, host: &PublicKey, salt: &Salt) -> Self {
        let r = derive_ephemeral_secret(context, host, salt);
        let ephemeral = RistrettoPoint::mul_base(&r).compress().0;
        Self { ephemeral, masked: mask_salt(context, host, &ephemeral, *r * host.0.value, salt) }
    }

    /// Decrypts the salt. Rejects any value that [`new`](Self::new) would not produce for this
    /// `context` and key.
    ///
    /// The caller must still compare the salt with the player's commitment.
    pub fn open(&self, context: &Context, host: &HandKey) -> Result<Zeroizing<Salt>, ProofError> {
        let ephemeral = Point::decode(&self.ephemeral).map_err(|_| ProofError::Salt)?.value;
        let shared = *host.secret * ephemeral;
        let salt = Zeroizing::new(mask_salt(
            context,
            &host.public_key(),
            &self.ephemeral,
            shared,
            &self.masked,
        ));
        let expected =
            RistrettoPoint::mul_base(&derive_ephemeral_secret(context, &host.public_key(), &salt));
        if expected.ct_eq(&ephemeral).into() { Ok(salt) } else { Err(ProofError::Salt) }
    }
}

fn derive_ephemeral_secret(context: &Context, host: &PublicKey, salt: &Salt) -> Zeroizing<Scalar> {
    Zeroizing::new(
        Transcript::for_post("salt secret", context, 0)
            .absorb([&host.0.bytes, salt])
            .to_stream()
            .next_scalar(),
    )
}

fn mask_salt(
    context: &Context,
    host: &PublicKey,
    ephemeral: &Word,
    shared: RistrettoPoint,
    text: &Salt,
) -> Salt {
    let shared = Zeroizing::new(shared.compress().0);
    Transcript::for_post("salt mask", context, 0)
        .absorb([&host.0.bytes, ephemeral, &*shared])
        .to_stream()
        .apply_mask(text)
}

/// A card and its blind that only one seat and the host can read. The card's leaf authenticates it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub struct SealedCard([u8; 33]);

impl Deal {
    /// Encrypts the card at `position` for the seat whose salt is `salt`. Returns `None` if
    /// `position` is out of range.
    ///
    /// An auditor checks a delivery by calling this too, and comparing.
    pub fn seal_card(&self, position: u8, salt: &Salt) -> Option<SealedCard> {
        let Opening { card, blind } = self.get_opening(position)?;
        let mut text = Zeroizing::new([card; 33]);
        text[1..].copy_from_slice(&blind);
        Some(SealedCard(mask_card(salt, &self.leaves()[usize::from(position)], &text)))
    }
}

impl SealedCard {
    /// Decrypts the card and its blind, and verifies them against the leaf at `position`.
    pub fn open(&self, position: u8, leaves: &Leaves, salt: &Salt) -> Result<Opening, ProofError> {
        let leaf = leaves.get(usize::from(position)).ok_or(ProofError::Leaf(position))?;
        let [card, blind @ ..] = mask_card(salt, leaf, &self.0);
        let opening = Opening { card, blind };
        opening.verify(position, leaves).map(|_| opening)
    }
}

/// XORs `text` with a keystream. `leaf` commits to the plaintext, so no two plaintexts share a
/// keystream.
fn mask_card(salt: &Salt, leaf: &Hash, text: &[u8; 33]) -> [u8; 33] {
    Transcript::new("card mask", [&salt[..], leaf]).to_stream().apply_mask(text)
}
