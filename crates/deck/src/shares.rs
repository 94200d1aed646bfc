//! Decryption shares: `x·c1` for each ciphertext of a step, with one proof for all.

use borsh::io::{self, Read, Write};
use borsh::{BorshDeserialize, BorshSerialize};
use rand::CryptoRng;

use crate::exponent::{self, EncodedProof, PROOF_WORDS};
use crate::point::{Word, read_count, read_words};
use crate::transcript::Transcript;
use crate::{Ciphertext, Context, HandKey, MAX_CIPHERTEXTS, PublicKey, Share, ciphertext};

/// One author's shares of up to 104 ciphertexts, with one proof. The default value has no shares
/// and no proof, and is valid only for an empty list of ciphertexts.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SharesPost {
    /// The shares followed by the proof, or empty.
    words: Vec<Word>,
}

impl SharesPost {
    /// The number of shares.
    pub fn len(&self) -> usize {
        self.words.len().saturating_sub(PROOF_WORDS)
    }

    /// Whether there are no shares.
    pub fn is_empty(&self) -> bool {
        self.words.is_empty()
    }

    /// Hashes the post, which must not be empty, together with its statement.
    pub(crate) fn bind_statement(
        &self,
        context: &Context,
        key: &PublicKey,
        ciphertexts: &[Ciphertext],
    ) -> EncodedProof<'_> {
        EncodedProof::new(build_statement(context, key, ciphertexts), &self.words)
    }
}

impl HandKey {
    /// Returns this key's shares of `ciphertexts`. Call it only after verifying every key, shuffle,
    /// share and blinding from which they derive, because a share of a forged ciphertext can
    /// decrypt another card.
    ///
    /// For more than [`MAX_CIPHERTEXTS`] ciphertexts, the post is empty, and a batch rejects it.
    pub fn compute_shares(
        &self,
        context: &Context,
        ciphertexts: &[Ciphertext],
        rng: &mut impl CryptoRng,
    ) -> SharesPost {
        self.prove_shares(context, ciphertexts, rng).0
    }

    pub(crate) fn prove_shares(
        &self,
        context: &Context,
        ciphertexts: &[Ciphertext],
        rng: &mut impl CryptoRng,
    ) -> (SharesPost, Vec<Share>) {
        if !(1..=MAX_CIPHERTEXTS).contains(&ciphertexts.len()) {
            return Default::default();
        }
        let bases: Vec<_> = ciphertexts.iter().map(|ciphertext| &ciphertext.c1.value).collect();
        let (shares, words) = exponent::prove_exponent(
            build_statement(context, &self.public_key(), ciphertexts),
            self,
            &bases,
            rng,
        );
        (SharesPost { words }, shares.into_iter().map(Share).collect())
    }
}

fn build_statement(context: &Context, key: &PublicKey, ciphertexts: &[Ciphertext]) -> Transcript {
    Transcript::for_post("shares", context, ciphertexts.len())
        .absorb([&key.0.bytes].into_iter().chain(ciphertext::iter_words(ciphertexts)))
}

impl BorshSerialize for SharesPost {
    fn serialize<W: Write>(&self, writer: &mut W) -> io::Result<()> {
        writer.write_all(&[self.len() as u8])?;
        writer.write_all(self.words.as_flattened())
    }
}

impl BorshDeserialize for SharesPost {
    fn deserialize_reader<R: Read>(reader: &mut R) -> io::Result<Self> {
        match read_count(reader, 0..=MAX_CIPHERTEXTS)? {
            0 => Ok(Self::default()),
            count => Ok(Self { words: read_words(reader, count + PROOF_WORDS)? }),
        }
    }
}
