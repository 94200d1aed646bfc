//! The framing of a ledger file: a preamble, then frames of a kind, a length and a payload.

use super::error::{FramingError, ReadError};
use crate::config::SignedTableConfig;
use crate::primitives::FormatVersion;

const MAGIC: &[u8; 8] = b"CUTCARD\0";

/// The size of the magic and the format version.
pub(super) const PREAMBLE_SIZE: usize = MAGIC.len() + 2;

/// The size of a frame's kind and length.
pub(super) const FRAME_HEADER_SIZE: usize = 5;

/// The maximum size of a frame's payload. A hand with eight re-deals takes about a sixth of it.
pub const MAX_FRAME_BYTES: usize = 8 << 20;

/// The payload of a ledger's first frame.
#[derive(Clone, Debug)]
pub struct Header {
    /// The table configuration, with the host's signature.
    pub config: SignedTableConfig,
    /// Index of the file's first page. It is 0 unless the file is an excerpt.
    pub first_page: u64,
}

/// The kinds of frame, in file order. Each discriminant is the kind's tag.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum FrameKind {
    /// A [`Header`].
    Header = 1,
    /// A closed [`Page`](super::Page).
    Page = 2,
    /// An [`OpenPage`](super::OpenPage).
    OpenPage = 3,
    /// The [`Trailer`](super::Trailer).
    Trailer = 4,
}

pub(super) fn encode_preamble(version: FormatVersion) -> Vec<u8> {
    [&MAGIC[..], &version.to_number().to_le_bytes()].concat()
}

/// Parses the magic and the format version at the start of `bytes`. A proper prefix of them is
/// [`ReadError::Truncated`].
pub(super) fn parse_preamble(bytes: &[u8]) -> Result<FormatVersion, ReadError> {
    if !bytes.iter().zip(MAGIC).all(|(byte, expected)| byte == expected) {
        return Err(ReadError::NotALedger);
    }
    let Some(&[low, high]) = bytes.get(MAGIC.len()..PREAMBLE_SIZE) else {
        return Err(ReadError::Truncated);
    };
    let number = u16::from_le_bytes([low, high]);
    FormatVersion::from_number(number).ok_or(ReadError::Version(number))
}

pub(super) fn encode_frame(kind: FrameKind, payload: &[u8]) -> Vec<u8> {
    [&[kind as u8][..], &(payload.len() as u32).to_le_bytes(), payload].concat()
}

/// Parses the kind and the payload length of the frame that follows one of `last_kind`.
pub(super) fn parse_frame_header(
    [tag, length @ ..]: [u8; FRAME_HEADER_SIZE],
    last_kind: Option<FrameKind>,
) -> Result<(FrameKind, usize), FramingError> {
    let kind = match (tag, last_kind) {
        (1, None) => FrameKind::Header,
        (2, Some(FrameKind::Header | FrameKind::Page)) => FrameKind::Page,
        (3, Some(FrameKind::Header | FrameKind::Page)) => FrameKind::OpenPage,
        (4, Some(FrameKind::Header | FrameKind::Page | FrameKind::OpenPage)) => FrameKind::Trailer,
        _ => return Err(FramingError::UnexpectedKind { tag }),
    };
    let length = u32::from_le_bytes(length) as usize;
    if length > MAX_FRAME_BYTES {
        return Err(FramingError::FrameTooLarge { length, maximum: MAX_FRAME_BYTES });
    }
    Ok((kind, length))
}
