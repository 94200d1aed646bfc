//! The aggregated Chaum-Pedersen proof that shares and blindings use: one secret `x` gives
//! `X = xG`, and `Q_j = x·P_j` for every `j`.
//!
//! Weights `w_j`, hashed from all the points, reduce the list to the one pair
//! `(Σ w_j·P_j, Σ w_j·Q_j)`.

use curve25519_dalek::traits::{MultiscalarMul, VartimeMultiscalarMul};
use curve25519_dalek::{RistrettoPoint, Scalar};
use rand::CryptoRng;
use zeroize::Zeroizing;

use crate::point::{Point, Word, decode_all, decode_scalar};
use crate::sum::EquationSum;
use crate::transcript::Transcript;
use crate::{HandKey, MAX_CIPHERTEXTS, ProofError};

/// The words of a proof: the commitments `A` and `B`, and the response `s`.
pub(crate) const PROOF_WORDS: usize = 3;

/// Up to this number of points, one constant-time sum is faster than a variable-time sum followed
/// by a multiplication.
const MAX_DIRECT_SUM_POINTS: usize = 5;

/// Checks that a post covers the `expected` number of ciphertexts.
pub(crate) fn check_count(expected: usize, found: usize) -> Result<(), ProofError> {
    if expected > MAX_CIPHERTEXTS {
        return Err(ProofError::TooMany(expected));
    }
    if expected == found { Ok(()) } else { Err(ProofError::Count { expected, found }) }
}

/// Multiplies `bases` by the key's secret. Returns the images, and the words to post: the images,
/// then the proof.
///
/// `statement` has absorbed the public key and the bases.
pub(crate) fn prove_exponent(
    statement: Transcript,
    key: &HandKey,
    bases: &[&RistrettoPoint],
    rng: &mut impl CryptoRng,
) -> (Vec<Point>, Vec<Word>) {
    // Points are computed at half their value, because doubled points can be encoded in a batch.
    let half_secret = Zeroizing::new(key.secret.div_by_2());
    let images =
        Point::encode_doubles(&bases.iter().map(|&base| *half_secret * base).collect::<Vec<_>>());
    let mut words: Vec<Word> = images.iter().map(|image| image.bytes).collect();

    let transcript = statement.absorb(&words);
    let weights: Vec<Scalar> = transcript.to_stream().iter_weights().take(bases.len()).collect();
    let half_nonce =
        Zeroizing::new(transcript.derive_nonces(key.secret.as_bytes(), rng).next_scalar());
    let half_b = if bases.len() <= MAX_DIRECT_SUM_POINTS {
        RistrettoPoint::multiscalar_mul(
            weights.iter().map(|weight| weight * *half_nonce),
            bases.iter().copied(),
        )
    } else {
        *half_nonce * RistrettoPoint::vartime_multiscalar_mul(weights, bases.iter().copied())
    };
    let commitments = Point::encode_doubles(&[RistrettoPoint::mul_base(&half_nonce), half_b]);
    words.extend(commitments.iter().map(|commitment| commitment.bytes));

    let challenge = transcript.absorb(&words[bases.len()..]).to_stream().next_scalar();
    words.push((*half_nonce + *half_nonce + challenge * *key.secret).to_bytes());
    (images, words)
}

/// A post's words, split and hashed but not yet decoded.
pub(crate) struct EncodedProof<'a> {
    images: &'a [Word],
    proof: &'a [Word; PROOF_WORDS],
    after_images: Transcript,
    after_commitments: Transcript,
}

impl<'a> EncodedProof<'a> {
    /// `words` are images and a proof, as [`prove_exponent`] returns them.
    pub fn new(statement: Transcript, words: &'a [Word]) -> Self {
        let (images, proof) =
            words.split_last_chunk().expect("a post that was built or read ends with its proof");
        let after_images = statement.absorb(images);
        Self { images, proof, after_images, after_commitments: after_images.absorb(&proof[..2]) }
    }

    /// The hash of the statement and the whole proof.
    pub fn compute_digest(&self) -> Transcript {
        self.after_commitments.absorb([&self.proof[2]])
    }

    pub fn decode(&self, key: Point, bases: Vec<Point>) -> Result<ExponentClaim, ProofError> {
        let [a, b, response] = self.proof;
        Ok(ExponentClaim {
            key,
            bases,
            response: decode_scalar(response)?,
            commitments: [Point::decode(a)?, Point::decode(b)?],
            images: decode_all(self.images, Point::decode)?,
            weights: self.after_images,
            challenge: self.after_commitments.to_stream().next_scalar(),
        })
    }
}

/// A decoded proof, whose equations `A + eX = sG` and `B + e·Σ w_j·Q_j = s·Σ w_j·P_j` are still to
/// be checked.
#[derive(Clone)]
pub(crate) struct ExponentClaim {
    key: Point,
    bases: Vec<Point>,
    pub images: Vec<Point>,
    commitments: [Point; 2],
    weights: Transcript,
    challenge: Scalar,
    response: Scalar,
}

impl ExponentClaim {
    pub fn add_equations<'a>(
        &'a self,
        sum: &mut EquationSum<'a>,
        [of_key, of_images]: [Scalar; 2],
    ) {
        sum.push(of_key, &self.commitments[0]);
        sum.add_shared_term(of_key * self.challenge, &self.key);
        sum.g -= of_key * self.response;

        sum.push(of_images, &self.commitments[1]);
        let e = of_images * self.challenge;
        let minus_s = -(of_images * self.response);
        for ((base, image), weight) in
            self.bases.iter().zip(&self.images).zip(self.weights.to_stream().iter_weights())
        {
            sum.push(e * weight, image);
            sum.add_shared_term(minus_s * weight, base);
        }
    }
}
