//! Checks that a ledger from a host is the one that was requested, and that it extends the
//! requester's own copy.

use std::io::Read;

use super::{Report, UncheckedKind};
use crate::ledger::ReadError;
use crate::ledger::error::RequestMismatch;
use crate::ledger::fork::{Comparison, compare_with_ends};
use crate::primitives::{Hash, LedgerViolation, Verdict};
use crate::table::LogPosition;

/// The table and the page range that were requested from a host.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LedgerRequest {
    /// The table id in the link.
    pub table: Hash,
    /// The index of the only page requested, or `None` for the whole ledger.
    pub page: Option<u64>,
}

impl LedgerRequest {
    /// Checks the `table` id and the `first_page` index of a response's header.
    pub(super) fn check_header(self, table: Hash, first_page: u64) -> Result<(), RequestMismatch> {
        if table != self.table {
            return Err(RequestMismatch::Table { expected: self.table, actual: table });
        }
        match self.page {
            None if first_page != 0 => Err(RequestMismatch::Excerpt { actual: first_page }),
            Some(expected) if first_page != expected => {
                Err(RequestMismatch::FirstPage { expected, actual: first_page })
            }
            _ => Ok(()),
        }
    }

    /// Checks that a response with at least `page_count` pages stays within the requested range.
    pub(super) fn check_page_count(self, page_count: u64) -> Result<(), RequestMismatch> {
        match self.page {
            Some(expected) if page_count > 1 => Err(RequestMismatch::ExtraPage { expected }),
            _ => Ok(()),
        }
    }

    /// Checks that `ledger`, the response to this request, extends `own_copy`, and records the
    /// result in the ledger's `report`. A fork is `invalid`, and a ledger that lacks a page that
    /// the copy shows to be closed is `incomplete`.
    ///
    /// Read `own_copy` before sending the request: a copy that grows during the download is ahead
    /// of an honest host.
    pub fn check_extension(
        self,
        ledger: impl Read,
        own_copy: impl Read,
        report: &mut Report,
    ) -> Result<(), ReadError> {
        let (comparison, [ledger_end, copy_end]) = compare_with_ends(ledger, own_copy)?;
        match comparison {
            Comparison::Fork(violation) => {
                report.add_finding(Verdict::Invalid, violation);
                return Ok(());
            }
            Comparison::DifferentTables => {
                report.add_unchecked_kind(UncheckedKind::OwnCopyOfOtherTable);
                return Ok(());
            }
            Comparison::NoCommonPage | Comparison::Consistent => {}
        }
        let expected_end = match self.page {
            Some(page) => copy_end.min(LogPosition { page: page.saturating_add(1), entries: 0 }),
            None => copy_end,
        };
        if ledger_end >= expected_end {
            return Ok(());
        }
        // Only the open page differs, and it holds no finished hand. A cashier serves closed pages
        // only, and a host that was restored from a backup can have lost the end of that page.
        if ledger_end.page == expected_end.page {
            report.add_unchecked_kind(UncheckedKind::MissingOpenEntries {
                page: ledger_end.page,
                count: expected_end.entries - ledger_end.entries,
            });
            return Ok(());
        }
        let violation = LedgerViolation::BehindOwnCopy {
            ledger_page: ledger_end.page,
            copy_page: copy_end.page,
        };
        report.add_finding(Verdict::Incomplete, violation.into());
        Ok(())
    }
}
