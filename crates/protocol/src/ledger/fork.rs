//! Detects that a host signed two different histories of one table.

use std::io::Read;

use super::reader::{decode_header, decode_page};
use super::{FrameKind, FrameReader, ReadError};
use crate::config::VerifiedTableConfig;
use crate::primitives::{Hash, LedgerViolation, Violation};
use crate::table::LogPosition;

/// The result of comparing two ledgers.
#[derive(Debug, PartialEq)]
pub enum Comparison {
    /// They are of different tables, or one has no valid header.
    DifferentTables,
    /// They have no page index in common for which the host signed both pages.
    NoCommonPage,
    /// In each common page, one ledger's entries are a prefix of the other's.
    Consistent,
    /// They diverge, and the host signed both.
    Fork(Violation),
}

/// The log hashes of a page that the host has signed.
struct SignedPageHashes {
    page: u64,
    hand: u64,
    hashes: Vec<Hash>,
    /// The position after the last entry. For a closed page, it is the start of the next page.
    end: LogPosition,
}

/// Reads the table configuration, and the position at which the ledger starts.
fn read_header(frames: &mut FrameReader<impl Read>) -> Option<(VerifiedTableConfig, LogPosition)> {
    let (_, payload) = frames.next_frame().ok()?;
    let (config, page) = decode_header(frames.format_version(), &payload).ok()?;
    Some((config, LogPosition { page, entries: 0 }))
}

/// Reads up to the next page that the host has signed. Its entries need not be valid, since the
/// signature alone proves a fork.
fn read_next_signed_page(
    frames: &mut FrameReader<impl Read>,
    config: &VerifiedTableConfig,
) -> Result<Option<SignedPageHashes>, ReadError> {
    loop {
        let (kind, payload) = match frames.next_frame() {
            Ok(frame @ (FrameKind::Page | FrameKind::OpenPage, _)) => frame,
            Err(error @ ReadError::Io(_)) => return Err(error),
            // The pages before a truncated or malformed frame are still evidence.
            _ => return Ok(None),
        };
        if let Ok((page, signed_log_hash)) = decode_page(config.format_version(), kind, &payload)
            && let Some(hashes) = page.compute_signed_hashes(config, signed_log_hash)
        {
            let index = page.initial_state.page;
            let end = if page.is_closed() {
                LogPosition { page: index.saturating_add(1), entries: 0 }
            } else {
                page.get_end_position()
            };
            let hand = page.get_hand_number();
            return Ok(Some(SignedPageHashes { page: index, hand, hashes, end }));
        }
    }
}

/// Returns the violation if two signed versions of one page differ.
fn detect_fork(
    config: &VerifiedTableConfig,
    first: &SignedPageHashes,
    second: &SignedPageHashes,
) -> Option<Violation> {
    let index = first.hashes.iter().zip(&second.hashes).position(|(left, right)| left != right)?;
    // Hash 0 covers the initial state, and hash `n` covers entry `n - 1`.
    let fork = LedgerViolation::Fork { page: first.page, entry: index.checked_sub(1) };
    Some(Violation::from(fork).with_hand(first.hand).with_host_author(config.host))
}

/// Finds the first position at which two ledgers of one table diverge.
pub fn compare_ledgers(first: impl Read, second: impl Read) -> Result<Comparison, ReadError> {
    Ok(compare_with_ends(first, second)?.0)
}

/// As [`compare_ledgers`], and also returns the end of each ledger's last signed page. After a
/// fork, the ends are those of the forked page.
pub(super) fn compare_with_ends(
    first: impl Read,
    second: impl Read,
) -> Result<(Comparison, [LogPosition; 2]), ReadError> {
    let mut first = FrameReader::new(first)?;
    let mut second = FrameReader::new(second)?;
    let (config, mut ends) = match (read_header(&mut first), read_header(&mut second)) {
        (Some((config, first_start)), Some((second_config, second_start)))
            if config.id() == second_config.id() =>
        {
            (config, [first_start, second_start])
        }
        _ => return Ok((Comparison::DifferentTables, Default::default())),
    };
    let mut comparison = Comparison::NoCommonPage;
    let mut next_first = read_next_signed_page(&mut first, &config)?;
    let mut next_second = read_next_signed_page(&mut second, &config)?;
    while let (Some(first_page), Some(second_page)) = (&next_first, &next_second) {
        ends = [first_page.end, second_page.end];
        let ordering = first_page.page.cmp(&second_page.page);
        if ordering.is_eq() {
            if let Some(violation) = detect_fork(&config, first_page, second_page) {
                return Ok((Comparison::Fork(violation), ends));
            }
            comparison = Comparison::Consistent;
        }
        if ordering.is_le() {
            next_first = read_next_signed_page(&mut first, &config)?;
        }
        if ordering.is_ge() {
            next_second = read_next_signed_page(&mut second, &config)?;
        }
    }
    while let Some(page) = next_first {
        ends[0] = page.end;
        next_first = read_next_signed_page(&mut first, &config)?;
    }
    while let Some(page) = next_second {
        ends[1] = page.end;
        next_second = read_next_signed_page(&mut second, &config)?;
    }
    Ok((comparison, ends))
}
