//! The frozen encodings of ledger format 1, as `docs/specification/protocol.md` specifies them.
//!
//! Every layout lists its fields, their types and its variant tags, so the declaration order of a
//! domain type has no effect on the bytes. A new field or variant is a compile error here until
//! the layout names it in an `absent` block, which adds no byte. Nothing else here may change.
//!
//! Encoding a value that format 1 cannot represent fails, and so panics when it is hashed. Reject
//! such a value from another source, such as JSON, before it reaches a format 1 table.

#[macro_use]
mod codec;
mod config;
mod entry;
mod frames;
mod rules;
mod state;

use std::io;

pub(in crate::ledger) use self::codec::Codec;

pub(super) fn encode_to_vec(value: &impl Codec) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(1024);
    value.encode(&mut bytes).expect("the value is representable in format 1");
    bytes
}

pub(super) fn decode_from_slice<T: Codec>(mut bytes: &[u8]) -> io::Result<T> {
    let value = T::decode(&mut bytes)?;
    if !bytes.is_empty() {
        return Err(FormatError::TrailingBytes { count: bytes.len() }.into());
    }
    Ok(value)
}

/// A value or a byte sequence that is invalid in format 1.
#[derive(Debug, thiserror::Error)]
enum FormatError {
    #[error("unknown {type_name} tag {tag}")]
    UnknownTag { type_name: &'static str, tag: u8 },
    #[error("{count} unexpected bytes after the value")]
    TrailingBytes { count: usize },
    #[error("list has {count} items, but at most {maximum} are allowed")]
    ListTooLong { count: usize, maximum: u32 },
    #[error("format 1 cannot represent this {name}")]
    Unrepresentable { name: &'static str },
}

impl From<FormatError> for io::Error {
    #[cold]
    fn from(error: FormatError) -> Self {
        Self::new(io::ErrorKind::InvalidData, error)
    }
}
