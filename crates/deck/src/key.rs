//! Hand keys, their proofs of possession, and the joint key.

use std::fmt;

use borsh::{BorshDeserialize, BorshSerialize};
use curve25519_dalek::{RistrettoPoint, Scalar};
use rand::CryptoRng;
use zeroize::Zeroizing;

use crate::ciphertext::find_card;
use crate::point::{Point, Word, decode_scalar};
use crate::sum::EquationSum;
use crate::transcript::Transcript;
use crate::{Ciphertext, Context, ProofError, Share};

/// One party's secret key for one hand. It is zeroized on drop.
#[derive(Clone)]
pub struct HandKey {
    pub(crate) secret: Zeroizing<Scalar>,
    pub(crate) public: Point,
}

/// One party's public key for one hand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PublicKey(pub(crate) Point);

/// The sum of the parties' keys, under which cards are encrypted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct JointKey(pub(crate) Point);

/// A public key with a Schnorr proof that its author knows the secret.
#[derive(Clone, Debug, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub struct KeyPost {
    key: Word,
    commitment: Word,
    response: Word,
}

impl HandKey {
    /// Derives a key from `seed`, which must be random, secret and used for one hand only.
    pub fn from_seed(seed: &[u8; 32]) -> Self {
        Self::from_secret(Transcript::new("hand key", [&seed[..]]).to_stream().next_scalar())
    }

    pub(crate) fn from_secret(secret: Scalar) -> Self {
        Self {
            public: Point::encode(RistrettoPoint::mul_base(&secret)),
            secret: Zeroizing::new(secret),
        }
    }

    /// Returns `X = xG`.
    pub fn public_key(&self) -> PublicKey {
        PublicKey(self.public)
    }

    /// Returns the public key with a proof of possession that is bound to `context`.
    pub fn build_post(&self, context: &Context, rng: &mut impl CryptoRng) -> KeyPost {
        let statement = build_statement(context, &self.public.bytes);
        let nonce =
            Zeroizing::new(statement.derive_nonces(self.secret.as_bytes(), rng).next_scalar());
        let commitment = RistrettoPoint::mul_base(&nonce).compress().0;
        let challenge = statement.absorb([&commitment]).to_stream().next_scalar();
        KeyPost {
            key: self.public.bytes,
            commitment,
            response: (*nonce + challenge * *self.secret).to_bytes(),
        }
    }

    /// Decrypts `ciphertext` privately, given one share from every other key. The running time does
    /// not depend on the card.
    pub fn decrypt_card<'a>(
        &self,
        ciphertext: &Ciphertext,
        others: impl IntoIterator<Item = &'a Share>,
    ) -> Option<u8> {
        find_card(&Zeroizing::new(
            ciphertext.subtract_shares(others) - *self.secret * ciphertext.c1.value,
        ))
    }
}

impl fmt::Debug for HandKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("HandKey").field("public", &self.public).finish_non_exhaustive()
    }
}

impl PublicKey {
    /// The key's encoding.
    pub fn to_bytes(&self) -> [u8; 32] {
        self.0.bytes
    }
}

impl JointKey {
    /// Returns the sum of `keys`. Rejects a repeated key, and keys that sum to the identity.
    pub fn new(keys: &[PublicKey]) -> Result<Self, ProofError> {
        let mut encodings: Vec<_> = keys.iter().map(|key| &key.0.bytes).collect();
        encodings.sort_unstable();
        if encodings.windows(2).any(|pair| pair[0] == pair[1]) {
            return Err(ProofError::RepeatedKey);
        }
        let sum = Point::encode(keys.iter().map(|key| key.0.value).sum());
        if sum.is_identity() { Err(ProofError::KeysCancel) } else { Ok(Self(sum)) }
    }

    /// The key's encoding.
    pub fn to_bytes(&self) -> [u8; 32] {
        self.0.bytes
    }
}

impl KeyPost {
    /// The encoded key, which has not been validated.
    pub fn key(&self) -> &[u8; 32] {
        &self.key
    }
}

pub(crate) fn decode_key(bytes: &Word) -> Result<Point, ProofError> {
    let key = Point::decode(bytes)?;
    if key.is_identity() { Err(ProofError::IdentityKey) } else { Ok(key) }
}

fn build_statement(context: &Context, key: &Word) -> Transcript {
    Transcript::for_post("key", context, 0).absorb([key])
}

/// A decoded [`KeyPost`], whose equation `A + eX = sG` is still to be checked.
#[derive(Clone)]
pub(crate) struct KeyClaim {
    pub key: Point,
    commitment: Point,
    challenge: Scalar,
    response: Scalar,
}

impl KeyClaim {
    /// Returns the claim, and the hash of its statement and whole proof.
    pub fn decode(context: &Context, post: &KeyPost) -> Result<(Self, Transcript), ProofError> {
        let key = decode_key(&post.key)?;
        let transcript = build_statement(context, &post.key).absorb([&post.commitment]);
        let claim = Self {
            key,
            commitment: Point::decode(&post.commitment)?,
            challenge: transcript.to_stream().next_scalar(),
            response: decode_scalar(&post.response)?,
        };
        Ok((claim, transcript.absorb([&post.response])))
    }

    pub fn add_equations<'a>(&'a self, sum: &mut EquationSum<'a>, [weight]: [Scalar; 1]) {
        sum.push(weight, &self.commitment);
        sum.add_shared_term(weight * self.challenge, &self.key);
        sum.g -= weight * self.response;
    }
}
