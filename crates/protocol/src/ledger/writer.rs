//! Encodes the parts of a ledger file, which callers concatenate or stream.

use super::format::encode_payload;
use super::frame::{encode_frame, encode_preamble};
use super::{FrameKind, Header, OpenPage, Page, Trailer};
use crate::config::{SignedTableConfig, VerifiedTableConfig};
use crate::primitives::FormatVersion;

/// Encodes the parts of one table's ledger in that table's format.
#[derive(Clone, Copy, Debug)]
pub struct LedgerEncoder<'a> {
    version: FormatVersion,
    config: &'a SignedTableConfig,
}

impl<'a> LedgerEncoder<'a> {
    /// Creates an encoder for the table with `config`.
    pub fn new(config: &'a VerifiedTableConfig) -> Self {
        Self { version: config.format_version(), config: config.as_signed() }
    }

    /// Encodes the preamble and the header of a ledger that starts at `first_page`.
    pub fn encode_start(self, first_page: u64) -> Vec<u8> {
        let header = Header { config: self.config.clone(), first_page };
        let frame = encode_frame(FrameKind::Header, &encode_payload(self.version, &header));
        [encode_preamble(self.version), frame].concat()
    }

    /// Encodes the frame of a closed `page`.
    pub fn encode_page(self, page: &Page) -> Vec<u8> {
        encode_page_frame(&encode_payload(self.version, page))
    }

    /// Encodes the last frames: `open_page`, if any, and `trailer`.
    pub fn encode_end(self, open_page: Option<&OpenPage>, trailer: &Trailer) -> Vec<u8> {
        encode_last_frames(self.version, open_page, trailer)
    }

    /// Encodes a ledger of one page. A page that ends with its close entry is written as a closed
    /// page, without its signed log hash.
    pub fn encode_excerpt(self, open_page: &OpenPage, trailer: &Trailer) -> Vec<u8> {
        let page = &open_page.page;
        let start = self.encode_start(page.initial_state.page);
        if page.is_closed() {
            [start, self.encode_page(page), self.encode_end(None, trailer)].concat()
        } else {
            [start, self.encode_end(Some(open_page), trailer)].concat()
        }
    }
}

/// Wraps `encoded_page`, the encoding of a closed page, in a frame.
pub fn encode_page_frame(encoded_page: &[u8]) -> Vec<u8> {
    encode_frame(FrameKind::Page, encoded_page)
}

/// As [`LedgerEncoder::encode_start`], in format 1.
pub fn encode_start(config: &SignedTableConfig, first_page: u64) -> Vec<u8> {
    LedgerEncoder { version: FormatVersion::V1, config }.encode_start(first_page)
}

/// As [`LedgerEncoder::encode_end`], in format 1.
pub fn encode_end(open_page: Option<&OpenPage>, trailer: &Trailer) -> Vec<u8> {
    encode_last_frames(FormatVersion::V1, open_page, trailer)
}

/// As [`LedgerEncoder::encode_excerpt`], in format 1.
pub fn encode_excerpt(config: &SignedTableConfig, page: OpenPage, trailer: &Trailer) -> Vec<u8> {
    LedgerEncoder { version: FormatVersion::V1, config }.encode_excerpt(&page, trailer)
}

fn encode_last_frames(
    version: FormatVersion,
    open_page: Option<&OpenPage>,
    trailer: &Trailer,
) -> Vec<u8> {
    let mut bytes = open_page
        .map(|page| encode_frame(FrameKind::OpenPage, &encode_payload(version, page)))
        .unwrap_or_default();
    bytes.extend(encode_frame(FrameKind::Trailer, &encode_payload(version, trailer)));
    bytes
}
