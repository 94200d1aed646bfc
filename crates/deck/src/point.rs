//! Points with their encodings, and canonical decoding of the 32-byte words that posts are made of.

use std::fmt;

use borsh::io::{self, Read};
use curve25519_dalek::ristretto::CompressedRistretto;
use curve25519_dalek::traits::Identity;
use curve25519_dalek::{RistrettoPoint, Scalar};

use crate::ProofError;

/// The encoding of a point or a scalar.
pub(crate) type Word = [u8; 32];

/// A point together with its encoding, because converting in either direction costs a square root.
#[derive(Clone, Copy)]
pub(crate) struct Point {
    pub value: RistrettoPoint,
    pub bytes: Word,
}

impl Point {
    pub fn identity() -> Self {
        Self { value: RistrettoPoint::identity(), bytes: [0; 32] }
    }

    pub fn encode(value: RistrettoPoint) -> Self {
        Self { value, bytes: value.compress().0 }
    }

    /// Doubles and encodes each of `halves`. That costs one inversion in total, instead of one
    /// square root each.
    pub fn encode_doubles(halves: &[RistrettoPoint]) -> Vec<Self> {
        let encodings = RistrettoPoint::double_and_compress_batch(halves);
        halves
            .iter()
            .zip(encodings)
            .map(|(half, bytes)| Self { value: half + half, bytes: bytes.0 })
            .collect()
    }

    pub fn decode(bytes: &Word) -> Result<Self, ProofError> {
        let value = CompressedRistretto(*bytes).decompress().ok_or(ProofError::Point)?;
        Ok(Self { value, bytes: *bytes })
    }

    pub fn is_identity(&self) -> bool {
        self.bytes == [0; 32]
    }
}

impl PartialEq for Point {
    fn eq(&self, other: &Self) -> bool {
        self.bytes == other.bytes
    }
}

impl Eq for Point {}

impl fmt::Debug for Point {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&hex::encode(self.bytes))
    }
}

pub(crate) fn decode_scalar(bytes: &Word) -> Result<Scalar, ProofError> {
    Scalar::from_canonical_bytes(*bytes).into_option().ok_or(ProofError::Scalar)
}

/// Decodes every word, into a vector that is allocated once.
pub(crate) fn decode_all<W, T>(
    words: &[W],
    decode: impl Fn(&W) -> Result<T, ProofError>,
) -> Result<Vec<T>, ProofError> {
    let mut values = Vec::with_capacity(words.len());
    for word in words {
        values.push(decode(word)?);
    }
    Ok(values)
}

/// Reads a post's one-byte card count, and rejects a count outside `range`.
pub(crate) fn read_count(
    reader: &mut impl Read,
    range: std::ops::RangeInclusive<usize>,
) -> io::Result<usize> {
    let mut byte = [0];
    reader.read_exact(&mut byte)?;
    let count = usize::from(byte[0]);
    if !range.contains(&count) {
        let message =
            format!("the post covers {count} cards, outside {} to {}", range.start(), range.end());
        return Err(io::Error::new(io::ErrorKind::InvalidData, message));
    }
    Ok(count)
}

/// Reads `count` words. The caller has bounded `count`.
pub(crate) fn read_words(reader: &mut impl Read, count: usize) -> io::Result<Vec<Word>> {
    let mut words = vec![[0; 32]; count];
    reader.read_exact(words.as_flattened_mut())?;
    Ok(words)
}
