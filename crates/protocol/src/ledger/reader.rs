//! Reads a ledger's frames, and decodes their payloads.

use std::io::{self, Read};

use super::format::decode_payload;
use super::frame::{FRAME_HEADER_SIZE, PREAMBLE_SIZE, parse_frame_header, parse_preamble};
use super::{FrameKind, FramingError, Header, OpenPage, Page, ReadError, SignedLogHash};
use crate::config::VerifiedTableConfig;
use crate::primitives::{FormatVersion, LedgerViolation, Violation};

/// The most memory to reserve for a payload before it arrives, since its length is untrusted.
const MAX_PREALLOCATED_BYTES: usize = 128 << 10;

/// Reads a ledger's frames one at a time, so that memory use does not grow with the file.
pub struct FrameReader<R> {
    source: R,
    format_version: FormatVersion,
    last_kind: Option<FrameKind>,
}

impl<R: Read> FrameReader<R> {
    /// Reads the magic and the format version from `source`.
    pub fn new(mut source: R) -> Result<Self, ReadError> {
        let format_version = parse_preamble(&read_up_to(&mut source, PREAMBLE_SIZE)?)?;
        Ok(Self { source, format_version, last_kind: None })
    }

    /// Returns the format in which the payloads are encoded.
    pub fn format_version(&self) -> FormatVersion {
        self.format_version
    }

    /// Reads the next frame's kind and payload. The trailer is returned only if nothing follows it.
    pub fn next_frame(&mut self) -> Result<(FrameKind, Vec<u8>), ReadError> {
        let frame_header = read_up_to(&mut self.source, FRAME_HEADER_SIZE)?
            .try_into()
            .map_err(|_| ReadError::Truncated)?;
        let (kind, length) = parse_frame_header(frame_header, self.last_kind)?;
        let payload = read_up_to(&mut self.source, length)?;
        if payload.len() < length {
            return Err(ReadError::Truncated);
        }
        if kind == FrameKind::Trailer && !read_up_to(&mut self.source, 1)?.is_empty() {
            return Err(FramingError::TrailingBytes.into());
        }
        self.last_kind = Some(kind);
        Ok((kind, payload))
    }
}

/// Reads `length` bytes, or fewer if `source` ends first.
fn read_up_to(source: impl Read, length: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(length.min(MAX_PREALLOCATED_BYTES));
    source.take(length as u64).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Decodes a header frame into the verified configuration and the index of the first page.
pub(super) fn decode_header(
    version: FormatVersion,
    payload: &[u8],
) -> Result<(VerifiedTableConfig, u64), Violation> {
    let header: Header = decode_payload(version, payload)
        .map_err(|error| LedgerViolation::UndecodableConfig { reason: error.to_string() })?;
    Ok((header.config.verify_in_format(version)?, header.first_page))
}

/// Decodes a page frame, with its signed log hash if `kind` is [`FrameKind::OpenPage`].
pub(super) fn decode_page(
    version: FormatVersion,
    kind: FrameKind,
    payload: &[u8],
) -> Result<(Page, Option<SignedLogHash>), Violation> {
    let result = match kind {
        FrameKind::OpenPage => decode_payload(version, payload)
            .map(|OpenPage { page, signed_log_hash }| (page, Some(signed_log_hash))),
        _ => decode_payload(version, payload).map(|page| (page, None)),
    };
    result.map_err(|error| LedgerViolation::UndecodablePage { reason: error.to_string() }.into())
}
