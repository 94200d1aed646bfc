//! Verifies one page, independently of all others.

use std::sync::Arc;

use crate::config::VerifiedTableConfig;
use crate::hand::HandRecord;
use crate::ledger::reader::decode_page;
use crate::ledger::{FrameKind, Page, SignedLogHash};
use crate::primitives::{LedgerViolation, Violation, require};
use crate::state::Event;
use crate::table::{LogPosition, Table};

/// A page that has passed every check that needs no other page.
pub struct CheckedPage {
    /// The decoded page.
    pub page: Page,
    /// The table after the page's last entry.
    pub table: Table,
    /// The events of the page's entries, in order.
    pub events: Vec<Event>,
    /// The host's signature on the end of the page, if the page is open.
    pub signed_log_hash: Option<SignedLogHash>,
}

impl CheckedPage {
    /// Returns the hand that ended in this page, if any.
    pub fn get_finished_hand(&self) -> Option<&Arc<HandRecord>> {
        self.events.iter().find_map(|event| {
            if let Event::HandEnded(record) = event { Some(record) } else { None }
        })
    }
}

/// The verification of one page, which may run on any thread.
pub struct Job {
    pub(super) config: VerifiedTableConfig,
    pub(super) kind: FrameKind,
    pub(super) payload: Vec<u8>,
}

/// The result of a [`Job`], for [`Audit::handle_outcome`](super::Audit::handle_outcome).
pub struct Outcome(pub(super) Result<CheckedPage, Violation>);

impl Job {
    /// Decodes the page, and verifies its initial state, its entries and its end.
    pub fn run(self) -> Outcome {
        Outcome(self.check_page())
    }

    fn check_page(self) -> Result<CheckedPage, Violation> {
        let (page, signed_log_hash) =
            decode_page(self.config.format_version(), self.kind, &self.payload)?;
        let hand = page.get_hand_number();
        let mut table = Table::open(self.config, page.initial_state.clone())
            .map_err(|violation| violation.with_hand(hand))?;
        let events = table.apply_all(&page.entries)?;
        check_page_end(page.initial_state.page, &table, signed_log_hash)
            .map_err(|violation| violation.with_hand(hand))?;
        Ok(CheckedPage { page, table, events, signed_log_hash })
    }
}

/// Checks that `table` has just closed `page`, or that `signed_log_hash` covers all of `page`.
fn check_page_end(
    page: u64,
    table: &Table,
    signed_log_hash: Option<SignedLogHash>,
) -> Result<(), Violation> {
    let end = table.get_position();
    match signed_log_hash {
        None => require!(
            end == LogPosition { page: page + 1, entries: 0 },
            LedgerViolation::PageNotClosed { page }
        ),
        Some(signed) => require!(
            end.page == page
                && signed.position == end
                && signed.log_hash == table.log_hash()
                && signed.is_signed(table.config()),
            LedgerViolation::UnsignedOpenPage { page }
        ),
    }
    Ok(())
}

pub(super) fn check_page_index(page: &Page, expected: u64) -> Result<(), Violation> {
    let actual = page.initial_state.page;
    if actual != expected {
        let violation = Violation::from(LedgerViolation::UnexpectedPageIndex { actual, expected });
        return Err(violation.with_hand(page.get_hand_number()));
    }
    Ok(())
}
