//! Ed25519 with one acceptance rule for single and batch checks.
//!
//! A signature `(R, s)` by `A` holds when `A` and `R` are canonical encodings of curve points, `A`
//! is not of small order, `s` is below the group's order, and `8(R + kA − sB) = 0` with
//! `k = SHA-512(R ‖ A ‖ message)`. The factor 8 is what makes a batch agree with a single check on
//! every input.
//!
//! ```
//! use cutcard_deck::signature::{Signer, Verifier};
//!
//! let signer = Signer::from_seed(&[1; 32]);
//! let verifier = Verifier::new(&signer.public_key())?;
//! assert!(verifier.verify(b"call", &signer.sign(b"call")).is_ok());
//! assert!(verifier.verify(b"fold", &signer.sign(b"call")).is_err());
//! # Ok::<(), cutcard_deck::ProofError>(())
//! ```

use std::fmt;

use curve25519_dalek::constants::ED25519_BASEPOINT_POINT;
use curve25519_dalek::edwards::CompressedEdwardsY;
use curve25519_dalek::{EdwardsPoint, Scalar};
use ed25519_dalek::VerifyingKey;
use ed25519_dalek::hazmat::{ExpandedSecretKey, raw_sign};
use sha2::{Digest, Sha512};

use crate::point::{Word, decode_scalar};
use crate::sum::LinearCombination;
use crate::transcript::Transcript;
use crate::{ProofError, ProofKind};

/// An Ed25519 secret key. It is zeroized on drop.
pub struct Signer {
    secret: ExpandedSecretKey,
    public: VerifyingKey,
}

impl Signer {
    /// Expands a 32-byte secret `seed`, as in RFC 8032.
    pub fn from_seed(seed: &[u8; 32]) -> Self {
        let secret = ExpandedSecretKey::from(seed);
        Self { public: VerifyingKey::from(&secret), secret }
    }

    /// The public key's encoding.
    pub fn public_key(&self) -> [u8; 32] {
        self.public.to_bytes()
    }

    /// The public key, decoded.
    pub fn to_verifier(&self) -> Verifier {
        Verifier { point: self.public.to_edwards(), bytes: self.public_key() }
    }

    /// Signs `message` deterministically.
    pub fn sign(&self, message: &[u8]) -> [u8; 64] {
        raw_sign::<Sha512>(&self.secret, message, &self.public).to_bytes()
    }
}

impl Clone for Signer {
    fn clone(&self) -> Self {
        let secret =
            ExpandedSecretKey { scalar: self.secret.scalar, hash_prefix: self.secret.hash_prefix };
        Self { secret, public: self.public }
    }
}

impl fmt::Debug for Signer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Signer")
            .field("public", &hex::encode(self.public_key()))
            .finish_non_exhaustive()
    }
}

/// A decoded Ed25519 public key.
#[derive(Clone, Copy)]
pub struct Verifier {
    point: EdwardsPoint,
    bytes: Word,
}

impl Verifier {
    /// Decodes a public key. Rejects a non-canonical key, and a key of small order, for which
    /// anyone could sign.
    pub fn new(key: &[u8; 32]) -> Result<Self, ProofError> {
        let point =
            CompressedEdwardsY(*key).decompress_rfc8032().filter(|point| !point.is_small_order());
        Ok(Self { point: point.ok_or(ProofError::SigningKey)?, bytes: *key })
    }

    /// The key's encoding.
    pub fn to_bytes(&self) -> [u8; 32] {
        self.bytes
    }

    /// Verifies one signature. [`Batch::add_signature`](crate::Batch::add_signature) accepts
    /// exactly the same signatures.
    pub fn verify(&self, message: &[u8], signature: &[u8; 64]) -> Result<(), ProofError> {
        if SignatureClaim::decode(self, message, signature)?.is_valid() {
            Ok(())
        } else {
            Err(self.build_error())
        }
    }

    fn build_error(&self) -> ProofError {
        ProofError::Unproven { kind: ProofKind::Signature, author: self.bytes }
    }
}

impl PartialEq for Verifier {
    fn eq(&self, other: &Self) -> bool {
        self.bytes == other.bytes
    }
}

impl Eq for Verifier {}

impl fmt::Debug for Verifier {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Verifier({})", hex::encode(self.bytes))
    }
}

/// A decoded signature whose equation is still to be checked.
#[derive(Clone)]
pub(crate) struct SignatureClaim {
    key: Verifier,
    r: EdwardsPoint,
    r_bytes: Word,
    s: Scalar,
    k: Scalar,
}

impl SignatureClaim {
    pub fn decode(
        key: &Verifier,
        message: &[u8],
        signature: &[u8; 64],
    ) -> Result<Self, ProofError> {
        let [r_bytes, s_bytes] = [0, 1].map(|half| signature.as_chunks::<32>().0[half]);
        let s = decode_scalar(&s_bytes).map_err(|_| key.build_error())?;
        let r =
            CompressedEdwardsY(r_bytes).decompress_rfc8032().ok_or_else(|| key.build_error())?;
        let k = Scalar::from_hash(
            Sha512::new_with_prefix(r_bytes).chain_update(key.bytes).chain_update(message),
        );
        Ok(Self { key: *key, r, r_bytes, s, k })
    }

    /// The hash of the statement and the whole signature.
    pub fn compute_digest(&self) -> Transcript {
        Transcript::new(
            "signature",
            [&self.key.bytes[..], &self.r_bytes, self.s.as_bytes(), self.k.as_bytes()],
        )
    }

    pub fn is_valid(&self) -> bool {
        (EdwardsPoint::vartime_double_scalar_mul_basepoint(&self.k, &self.key.point, &-self.s)
            + self.r)
            .is_small_order()
    }

    pub fn are_all_valid(claims: &[&Self], weights: impl Iterator<Item = Scalar>) -> bool {
        if claims.len() <= 1 {
            return claims.iter().all(|claim| claim.is_valid());
        }
        let mut terms = LinearCombination::with_capacity(2 * claims.len() + 1);
        let mut base = Scalar::ZERO;
        for (claim, weight) in claims.iter().zip(weights) {
            terms.push(weight, &claim.r);
            terms.add_shared_term(weight * claim.k, &claim.key.bytes, &claim.key.point);
            base -= weight * claim.s;
        }
        terms.push(base, &ED25519_BASEPOINT_POINT);
        terms.vartime_total().is_small_order()
    }
}
