//! Ed25519 identities, and their signatures on hashes.

use std::{fmt, str::FromStr, sync::Arc};

use borsh::{BorshDeserialize, BorshSerialize};
use cutcard_deck::signature::{Signer, Verifier};
use rand::CryptoRng;
use serde::{Deserialize, Serialize};
use zeroize::{Zeroize, ZeroizeOnDrop};

use crate::primitives::Hash;

/// The public key of a host, a player or a cashier.
#[derive(
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    BorshSerialize,
    BorshDeserialize,
    Serialize,
    Deserialize,
)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(type = "string"))]
pub struct Id(#[serde(with = "hex")] pub [u8; 32]);

impl Id {
    /// Returns whether `signature` is this identity's valid signature on `hash`.
    pub fn has_signed(&self, hash: Hash, signature: &Signature) -> bool {
        Verifier::new(&self.0).and_then(|key| key.verify(&hash.0, &signature.0)).is_ok()
    }

    /// Returns the first eight hex digits, for display.
    pub fn format_short(&self) -> String {
        hex::encode(&self.0[..4])
    }
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Hash(self.0).fmt(f)
    }
}

impl fmt::Debug for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.format_short())
    }
}

impl FromStr for Id {
    type Err = hex::FromHexError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.parse().map(|hash: Hash| Self(hash.0))
    }
}

/// An Ed25519 signature on the 32 bytes of a [`Hash`](struct@Hash).
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, BorshSerialize, BorshDeserialize, Serialize, Deserialize,
)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(type = "string"))]
pub struct Signature(#[serde(with = "hex")] pub [u8; 64]);

/// The 32 secret random bytes from which an identity or a hand key is derived. They are zeroized on
/// drop and never printed.
#[derive(Clone, BorshSerialize, BorshDeserialize, Zeroize, ZeroizeOnDrop)]
pub struct Seed(pub [u8; 32]);

impl Seed {
    /// Generates a seed from `rng`.
    pub fn generate_random(rng: &mut impl CryptoRng) -> Self {
        let mut seed = Self([0; 32]);
        rng.fill_bytes(&mut seed.0);
        seed
    }
}

impl fmt::Debug for Seed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Seed(..)")
    }
}

/// A secret signing key. Clones share it.
#[derive(Clone)]
pub struct Identity(Arc<(Seed, Signer)>);

/// The error for text that is not an exported identity. The message omits the text, which may
/// contain most of a secret.
#[derive(Debug, thiserror::Error)]
#[error("an exported identity is `{}` and 64 hex digits", Identity::EXPORT_PREFIX)]
pub struct ParseIdentityError;

impl Identity {
    /// The prefix of every exported identity.
    pub const EXPORT_PREFIX: &str = "cutcard-secret-";

    /// Derives the identity from `seed`.
    pub fn new(seed: Seed) -> Self {
        let signer = Signer::from_seed(&seed.0);
        Self(Arc::new((seed, signer)))
    }

    /// Generates an identity from `rng`.
    pub fn generate_random(rng: &mut impl CryptoRng) -> Self {
        Self::new(Seed::generate_random(rng))
    }

    /// Returns the public key.
    pub fn id(&self) -> Id {
        Id(self.0.1.public_key())
    }

    /// Signs `hash`, whose domain determines the meaning of the signature.
    pub fn sign(&self, hash: Hash) -> Signature {
        Signature(self.0.1.sign(&hash.0))
    }

    /// Returns the secret key as one line of text, the same for key files and browsers.
    pub fn export_secret(&self) -> String {
        format!("{}{}", Self::EXPORT_PREFIX, hex::encode(self.0.0.0))
    }

    /// Parses the output of [`Identity::export_secret`], ignoring a byte order mark and outer white
    /// space.
    pub fn import_secret(text: &str) -> Result<Self, ParseIdentityError> {
        let digits = text
            .trim_start_matches('\u{feff}')
            .trim()
            .strip_prefix(Self::EXPORT_PREFIX)
            .ok_or(ParseIdentityError)?;
        let mut seed = Seed([0; 32]);
        hex::decode_to_slice(digits, &mut seed.0).map_err(|_| ParseIdentityError)?;
        Ok(Self::new(seed))
    }
}

impl fmt::Debug for Identity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Identity({:?})", self.id())
    }
}
