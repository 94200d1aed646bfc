//! Checks a ledger's frames as they arrive, so that only what the table's host signed is stored.

use super::LedgerRequest;
use super::job::check_page_index;
use crate::config::VerifiedTableConfig;
use crate::ledger::format::decode_payload;
use crate::ledger::frame::{FRAME_HEADER_SIZE, PREAMBLE_SIZE, parse_frame_header, parse_preamble};
use crate::ledger::reader::{decode_header, decode_page};
use crate::ledger::{FrameKind, FramingError, ReadError, Trailer};
use crate::primitives::{LedgerViolation, Violation, require};

/// Why a download must stop.
#[derive(Debug, thiserror::Error)]
pub enum DownloadRejection {
    /// The response is not a ledger, or is not the one that was requested. None of it may be used.
    #[error(transparent)]
    Response(#[from] ReadError),
    /// A frame after the header is malformed, out of sequence or not signed by the host. The frames
    /// before it are usable.
    #[error(transparent)]
    Frame(#[from] Violation),
}

/// Filters a response to a [`LedgerRequest`], buffering at most one frame beyond the last chunk.
///
/// It checks the framing, the table, the range, the page sequence and the host's signature on each
/// frame. It does not replace an [`Audit`](super::Audit): a page that the host signed passes
/// whatever its entries are, since it is evidence.
pub struct DownloadFilter {
    request: LedgerRequest,
    buffer: Vec<u8>,
    /// The offset in `buffer` of the first byte that has not been returned.
    offset: usize,
    last_kind: Option<FrameKind>,
    config: Option<VerifiedTableConfig>,
    page_count: u64,
}

impl DownloadFilter {
    /// Creates a filter for the response to `request`.
    pub fn new(request: LedgerRequest) -> Self {
        Self {
            request,
            buffer: Vec::new(),
            offset: 0,
            last_kind: None,
            config: None,
            page_count: 0,
        }
    }

    /// Appends the next `chunk` of the response. Call [`DownloadFilter::poll_frame`] until it
    /// returns `None`.
    pub fn handle_chunk(&mut self, chunk: &[u8]) {
        self.buffer.drain(..std::mem::take(&mut self.offset));
        self.buffer.extend_from_slice(chunk);
    }

    /// Returns the bytes of the next frame once it is complete and has passed. The header frame
    /// includes the magic and the version, so the concatenated results are a ledger.
    pub fn poll_frame(&mut self) -> Result<Option<&[u8]>, DownloadRejection> {
        let pending = &self.buffer[self.offset..];
        let (version, frame_start) = match &self.config {
            // The preamble stays in the buffer until the header frame has passed.
            None => match parse_preamble(pending) {
                Ok(version) => (version, PREAMBLE_SIZE),
                Err(ReadError::Truncated) => return Ok(None),
                Err(error) => return Err(error.into()),
            },
            Some(_) if self.last_kind == Some(FrameKind::Trailer) && !pending.is_empty() => {
                return Err(Violation::from(LedgerViolation::TrailingBytes).into());
            }
            Some(config) => (config.format_version(), 0),
        };
        let Some(&frame_header) = pending[frame_start..].first_chunk() else { return Ok(None) };
        let (kind, length) = match parse_frame_header(frame_header, self.last_kind) {
            Ok(parsed) => parsed,
            Err(error) if self.last_kind.is_none() => return Err(ReadError::from(error).into()),
            Err(error) => return Err(Violation::from(LedgerViolation::from(error)).into()),
        };
        let payload_start = frame_start + FRAME_HEADER_SIZE;
        let frame_end = payload_start + length;
        let Some(payload) = pending.get(payload_start..frame_end) else { return Ok(None) };
        match (&self.config, kind) {
            (None, _) => {
                let (config, first_page) = decode_header(version, payload)
                    .map_err(|_| ReadError::Corrupt(FramingError::InvalidHeader))?;
                self.request.check_header(config.id(), first_page).map_err(ReadError::from)?;
                self.config = Some(config);
            }
            (Some(config), FrameKind::Trailer) => check_trailer(config, payload)?,
            (Some(config), _) => {
                self.request.check_page_count(self.page_count + 1).map_err(ReadError::from)?;
                check_page(config, kind, payload, self.request.page.unwrap_or(self.page_count))?;
                self.page_count += 1;
            }
        }
        self.last_kind = Some(kind);
        self.offset += frame_end;
        Ok(Some(&pending[..frame_end]))
    }
}

fn check_page(
    config: &VerifiedTableConfig,
    kind: FrameKind,
    payload: &[u8],
    expected_index: u64,
) -> Result<(), Violation> {
    let (page, signed_log_hash) = decode_page(config.format_version(), kind, payload)?;
    check_page_index(&page, expected_index)?;
    if page.compute_signed_hashes(config, signed_log_hash).is_none() {
        let violation = Violation::from(LedgerViolation::UnsignedPage { page: expected_index });
        return Err(violation.with_hand(page.get_hand_number()));
    }
    Ok(())
}

fn check_trailer(config: &VerifiedTableConfig, payload: &[u8]) -> Result<(), Violation> {
    let is_signed = decode_payload::<Trailer>(config.format_version(), payload)
        .is_ok_and(|trailer| trailer.is_signed(config));
    require!(is_signed, LedgerViolation::InvalidTrailerSignature);
    Ok(())
}
