//! The Bayer-Groth shuffle with one row: the post, and the transcript that prover and verifier
//! share.
//!
//! Names follow `docs/specification/cryptography.md`. Cards are counted from 1 in the mathematics
//! and from 0 in the code.

mod prove;
#[cfg(test)]
mod tests;
mod verify;

use borsh::io::{self, Read, Write};
use borsh::{BorshDeserialize, BorshSerialize};
use curve25519_dalek::Scalar;

pub(crate) use self::verify::{EncodedShuffle, ShuffleClaim};
use crate::point::{Word, read_count, read_words};
use crate::transcript::Transcript;
use crate::{CARDS, Context, Deck, JointKey, ciphertext};

/// `c_A`, `c_B`, `c_d`, `c_δ`, `c_Δ`, `c_u` and both halves of `E`.
const COMMITMENT_COUNT: usize = 8;

/// A shuffled deck, with the proof that it holds the same cards as the deck before it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ShufflePost {
    /// Both halves of each card.
    deck: Vec<Word>,
    commitments: Vec<Word>,
    /// The vectors `ã`, `p̃` and `m`, then `r̃`, `s̃`, `r_m` and `τ`.
    responses: Vec<Word>,
}

impl ShufflePost {
    /// Iterates over the encoded ciphertexts, which have not been validated.
    pub fn iter_ciphertexts(&self) -> impl Iterator<Item = &[u8]> {
        self.deck.chunks(2).map(<[Word]>::as_flattened)
    }

    fn card_count(&self) -> usize {
        self.deck.len() / 2
    }
}

/// Hashes the shuffle's inputs: the context, the joint key and the input deck.
fn build_input_transcript(context: &Context, key: &JointKey, input: &Deck) -> Transcript {
    Transcript::for_post("shuffle", context, input.as_ciphertexts().len())
        .absorb([&key.0.bytes].into_iter().chain(ciphertext::iter_words(input.as_ciphertexts())))
}

/// Absorbs the prover's `message`, and derives the next `N` challenges.
fn derive_challenges<const N: usize>(transcript: &mut Transcript, message: &[Word]) -> [Scalar; N] {
    *transcript = transcript.absorb(message);
    let mut stream = transcript.to_stream();
    std::array::from_fn(|_| stream.next_scalar())
}

/// `first`, `first·x`, `first·x²` and so on.
fn iter_powers(first: Scalar, x: Scalar) -> impl Iterator<Item = Scalar> {
    std::iter::successors(Some(first), move |power| Some(power * x))
}

impl BorshSerialize for ShufflePost {
    fn serialize<W: Write>(&self, writer: &mut W) -> io::Result<()> {
        writer.write_all(&[self.card_count() as u8])?;
        [&self.deck, &self.commitments, &self.responses]
            .iter()
            .try_for_each(|words| writer.write_all(words.as_flattened()))
    }
}

impl BorshDeserialize for ShufflePost {
    fn deserialize_reader<R: Read>(reader: &mut R) -> io::Result<Self> {
        let n = read_count(reader, 2..=CARDS)?;
        Ok(Self {
            deck: read_words(reader, 2 * n)?,
            commitments: read_words(reader, COMMITMENT_COUNT)?,
            responses: read_words(reader, 3 * n + 4)?,
        })
    }
}
