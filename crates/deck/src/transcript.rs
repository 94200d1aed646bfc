//! Fiat-Shamir transcripts, and the streams of challenges, weights and nonces that they seed.

use curve25519_dalek::Scalar;
use rand::CryptoRng;
use sha2::{Digest, Sha256, Sha512};
use zeroize::{ZeroizeOnDrop, Zeroizing};

use crate::point::Word;

/// The position of a post in a table's log. A proof is valid only in its own context.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Context {
    /// The table's id.
    pub table: [u8; 32],
    /// The hand's number.
    pub hand: u64,
    /// The author's identity.
    pub author: [u8; 32],
    /// The step hash of the entry that carries the post.
    pub step: [u8; 32],
}

/// Returns the domain separation prefix for `label`. Every hash that Cutcard defines in this crate
/// starts with one.
pub(crate) fn encode_domain(label: &str) -> impl Iterator<Item = &[u8]> {
    ["cutcard/deck/1/", label, "\0"].into_iter().map(str::as_bytes)
}

/// A running hash of all messages so far.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Transcript(pub Word);

impl Transcript {
    /// `SHA-256(domain ‖ parts)`.
    pub fn new<'a>(label: &'a str, parts: impl IntoIterator<Item = &'a [u8]>) -> Self {
        let mut hash = Sha256::new();
        encode_domain(label).chain(parts).for_each(|part| hash.update(part));
        Self(hash.finalize().into())
    }

    /// The transcript of a post over `count` cards, which fixes the length of all that follows.
    pub fn for_post(label: &str, context: &Context, count: usize) -> Self {
        let Context { table, hand, author, step } = context;
        Self::new(
            label,
            [&table[..], &hand.to_le_bytes(), author, step, &(count as u64).to_le_bytes()],
        )
    }

    /// `SHA-256(self ‖ words)`.
    #[must_use]
    pub fn absorb<'a>(self, words: impl IntoIterator<Item = &'a Word>) -> Self {
        let mut hash = Sha256::new_with_prefix(self.0);
        words.into_iter().for_each(|word| hash.update(word));
        Self(hash.finalize().into())
    }

    /// Returns the stream of public values that this transcript determines.
    pub fn to_stream(self) -> Stream {
        Stream { seed: self.0, block_count: 0 }
    }

    /// Returns a stream of secret nonces. It depends on the statement, `secret` and the output of
    /// `rng`, so even a repeating generator never reuses a nonce for two challenges.
    pub fn derive_nonces(self, secret: &Word, rng: &mut impl CryptoRng) -> Stream {
        Self::new("nonce", [&self.0[..], secret, &*generate_random_word(rng)]).to_stream()
    }
}

pub(crate) fn generate_random_word(rng: &mut impl CryptoRng) -> Zeroizing<Word> {
    let mut word = Zeroizing::new([0; 32]);
    rng.fill_bytes(&mut *word);
    word
}

/// The blocks `SHA-512(seed ‖ i)`, for `i = 0, 1, …` as eight little-endian bytes.
#[derive(ZeroizeOnDrop)]
pub(crate) struct Stream {
    seed: Word,
    block_count: u64,
}

impl Stream {
    fn next_block(&mut self) -> [u8; 64] {
        let block = Sha512::new_with_prefix(self.seed)
            .chain_update(self.block_count.to_le_bytes())
            .finalize();
        self.block_count += 1;
        block.into()
    }

    /// A uniform scalar, from one block.
    pub fn next_scalar(&mut self) -> Scalar {
        Scalar::from_bytes_mod_order_wide(&self.next_block())
    }

    /// Returns `text` XORed with the first `N` bytes of the next block.
    pub fn apply_mask<const N: usize>(&mut self, text: &[u8; N]) -> [u8; N] {
        const { assert!(N <= 64) };
        let block = Zeroizing::new(self.next_block());
        std::array::from_fn(|i| text[i] ^ block[i])
    }

    /// Returns `count` uniform scalars that are zeroized on drop.
    pub fn generate_secrets(&mut self, count: usize) -> Zeroizing<Vec<Scalar>> {
        Zeroizing::new((0..count).map(|_| self.next_scalar()).collect())
    }

    /// Returns an infinite iterator of 128-bit integers, four from each block.
    pub fn iter_u128(&mut self) -> impl Iterator<Item = u128> {
        std::iter::repeat_with(|| self.next_block()).flat_map(|block| {
            std::array::from_fn::<_, 4, _>(|i| u128::from_le_bytes(block.as_chunks().0[i]))
        })
    }

    /// Returns an infinite iterator of 128-bit weights.
    pub fn iter_weights(&mut self) -> impl Iterator<Item = Scalar> {
        self.iter_u128().map(Scalar::from)
    }
}
