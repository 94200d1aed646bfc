//! Selects the encoding of a frame's payload by its [`FormatVersion`].
//!
//! Each format is a module that defines its bytes for the shared domain types. To add one, add a
//! variant to [`FormatVersion`], a module here, and its codec trait as a bound of [`Payload`].

mod v1;

use std::io;

use crate::primitives::FormatVersion;

/// A value that every format can encode.
pub(super) trait Payload: v1::Codec {}

impl<T: v1::Codec> Payload for T {}

/// Encodes `value` in format `version`.
pub(super) fn encode_payload(version: FormatVersion, value: &impl Payload) -> Vec<u8> {
    match version {
        FormatVersion::V1 => v1::encode_to_vec(value),
    }
}

/// Decodes all of `bytes` in format `version`.
pub(super) fn decode_payload<T: Payload>(version: FormatVersion, bytes: &[u8]) -> io::Result<T> {
    match version {
        FormatVersion::V1 => v1::decode_from_slice(bytes),
    }
}
