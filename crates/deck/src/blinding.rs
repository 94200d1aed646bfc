//! Blinding for a re-deal. Ciphertexts are multiplied by a secret that no single party knows, so
//! they decrypt to tags instead of cards.

use std::sync::Arc;

use borsh::io::{self, Read, Write};
use borsh::{BorshDeserialize, BorshSerialize};
use curve25519_dalek::RistrettoPoint;
use curve25519_dalek::traits::IsIdentity;
use rand::CryptoRng;

use crate::ciphertext::{iter_halves, iter_words};
use crate::exponent::{self, EncodedProof, PROOF_WORDS, check_count};
use crate::point::{Point, Word, read_count, read_words};
use crate::transcript::{Transcript, generate_random_word};
use crate::{Ciphertext, Context, HandKey, MAX_CIPHERTEXTS, ProofError};

/// `K = kG` and `k` times both halves of up to 104 ciphertexts, with one proof.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BlindingPost {
    pub(crate) key: Word,
    /// The products, then the proof.
    words: Vec<Word>,
}

/// One party's decoded [`BlindingPost`]. Clones share the points.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Blinding {
    key: Point,
    halves: Arc<[Point]>,
}

/// Multiplies `ciphertexts` by a fresh secret, which is zeroized before the function returns.
///
/// For more than [`MAX_CIPHERTEXTS`] ciphertexts, the post covers none, and a batch rejects it.
pub fn blind_ciphertexts(
    context: &Context,
    ciphertexts: &[Ciphertext],
    rng: &mut impl CryptoRng,
) -> BlindingPost {
    prove_blinding(context, ciphertexts, rng).0
}

pub(crate) fn prove_blinding(
    context: &Context,
    ciphertexts: &[Ciphertext],
    rng: &mut impl CryptoRng,
) -> (BlindingPost, Blinding) {
    let ciphertexts = if ciphertexts.len() <= MAX_CIPHERTEXTS { ciphertexts } else { &[] };
    let inputs = Transcript::for_post("blinding secret", context, ciphertexts.len())
        .absorb(iter_words(ciphertexts));
    let key =
        HandKey::from_secret(inputs.derive_nonces(&generate_random_word(rng), rng).next_scalar());
    let bases: Vec<_> = iter_halves(ciphertexts).map(|half| &half.value).collect();
    let (products, words) = exponent::prove_exponent(
        build_statement(context, &key.public.bytes, ciphertexts),
        &key,
        &bases,
        rng,
    );
    (BlindingPost { key: key.public.bytes, words }, Blinding::new(key.public, &products))
}

fn build_statement(context: &Context, key: &Word, ciphertexts: &[Ciphertext]) -> Transcript {
    Transcript::for_post("blinding", context, ciphertexts.len())
        .absorb([key].into_iter().chain(iter_words(ciphertexts)))
}

impl BlindingPost {
    pub(crate) fn ciphertext_count(&self) -> usize {
        (self.words.len() - PROOF_WORDS) / 2
    }

    /// Hashes the post together with its statement, without decoding it.
    pub(crate) fn bind_statement(
        &self,
        context: &Context,
        ciphertexts: &[Ciphertext],
    ) -> EncodedProof<'_> {
        EncodedProof::new(build_statement(context, &self.key, ciphertexts), &self.words)
    }
}

impl Blinding {
    pub(crate) fn new(key: Point, halves: &[Point]) -> Self {
        Self { key, halves: halves.into() }
    }

    /// Sums every party's blinding of the same ciphertexts, which gives `Σk_i` times each
    /// ciphertext. Rejects `ΣK_i = 0`.
    pub fn sum_blindings(blindings: &[Self]) -> Result<Vec<Ciphertext>, ProofError> {
        if blindings.iter().map(|blinding| blinding.key.value).sum::<RistrettoPoint>().is_identity()
        {
            return Err(ProofError::BlindingsCancel);
        }
        let count = blindings[0].halves.len() / 2;
        blindings.iter().try_for_each(|blinding| check_count(count, blinding.halves.len() / 2))?;
        let half = |index: usize| {
            Point::encode(blindings.iter().map(|blinding| blinding.halves[index].value).sum())
        };
        Ok((0..count).map(|i| Ciphertext { c1: half(2 * i), c2: half(2 * i + 1) }).collect())
    }
}

impl BorshSerialize for BlindingPost {
    fn serialize<W: Write>(&self, writer: &mut W) -> io::Result<()> {
        writer.write_all(&[self.ciphertext_count() as u8])?;
        writer.write_all(&self.key)?;
        writer.write_all(self.words.as_flattened())
    }
}

impl BorshDeserialize for BlindingPost {
    fn deserialize_reader<R: Read>(reader: &mut R) -> io::Result<Self> {
        let count = read_count(reader, 0..=MAX_CIPHERTEXTS)?;
        Ok(Self {
            key: Word::deserialize_reader(reader)?,
            words: read_words(reader, 2 * count + PROOF_WORDS)?,
        })
    }
}
