//! Borsh encoding of messages and stored values. A ledger type encodes as in format 1.

use std::io;

use borsh::{BorshDeserialize, BorshSerialize};

/// Returns the canonical encoding of `value`.
pub fn encode(value: &impl BorshSerialize) -> Vec<u8> {
    borsh::to_vec(value).expect("writing to memory cannot fail")
}

/// Decodes all of `bytes`, which must be a canonical encoding.
pub fn decode<T: BorshDeserialize>(bytes: &[u8]) -> io::Result<T> {
    borsh::from_slice(bytes)
}

/// Reads a list of at most `MAX_COUNT` items. If an item's encoding can be one byte, an unbounded
/// list could take a hundred times its message's size in memory.
pub(crate) fn deserialize_bounded_vec<const MAX_COUNT: usize, T: BorshDeserialize>(
    reader: &mut impl io::Read,
) -> io::Result<Vec<T>> {
    match u32::deserialize_reader(reader)? as usize {
        count if count <= MAX_COUNT => (0..count).map(|_| T::deserialize_reader(reader)).collect(),
        count => Err(io::Error::new(
            io::ErrorKind::InvalidData,
            format!("list has {count} items, but at most {MAX_COUNT} are allowed"),
        )),
    }
}

/// Serializes `value` as the hex of its encoding, which is how JSON shows proofs.
pub(crate) fn serialize_hex<S: serde::Serializer>(
    value: &impl BorshSerialize,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    hex::serialize(encode(value), serializer)
}
