//! Verifies a whole ledger without any secret: each page alone, and then that the pages form one
//! chain that ends in the trailer.

mod corrections;
mod download;
mod job;
mod report;
mod request;
mod unchecked;

use std::io::Read;
use std::sync::Arc;

pub use self::corrections::CorrectionTracker;
pub use self::download::{DownloadFilter, DownloadRejection};
use self::job::check_page_index;
pub use self::job::{CheckedPage, Job, Outcome};
pub use self::report::{Conclusion, Report, SettlementError};
pub use self::request::LedgerRequest;
pub use self::unchecked::{UncheckedItem, UncheckedKind};
use crate::config::VerifiedTableConfig;
pub use crate::ledger::error::RequestMismatch;
use crate::ledger::format::decode_payload;
use crate::ledger::reader::decode_header;
use crate::ledger::{FrameKind, FrameReader, ReadError, Trailer};
use crate::primitives::{FormatVersion, LedgerViolation, Verdict, Violation, require};
use crate::state::TableState;
use crate::table::Table;

/// A batch of jobs ends once its pages total this many bytes.
const MAX_BATCH_BYTES: usize = 8 << 20;

/// An audit in progress. It reads the ledger incrementally, and the caller runs its jobs.
///
/// ```
/// # fn audit(file: &[u8]) -> Result<(), cutcard_protocol::ledger::ReadError> {
/// use cutcard_protocol::audit::{Audit, Job};
///
/// let mut audit = Audit::new(file)?;
/// while let Some(jobs) = audit.read_jobs(64)? {
///     for outcome in jobs.into_iter().map(Job::run) {
///         let page = audit.handle_outcome(outcome);
///         if let Some(hand) = page.as_ref().and_then(|page| page.get_finished_hand()) {
///             println!("hand {} is valid", hand.number);
///         }
///     }
/// }
/// println!("{}", audit.into_report().verdict);
/// # Ok(())
/// # }
/// # audit(b"CUTCARD").unwrap();
/// ```
pub struct Audit<R> {
    /// It is `None` once reading has ended.
    frames: Option<FrameReader<R>>,
    config: Option<VerifiedTableConfig>,
    /// The expected index of the next page.
    next_page: u64,
    /// The expected initial state of the next page. It is unknown at the start of an excerpt, and
    /// after an invalid page.
    next_initial_state: Option<Arc<TableState>>,
    /// The table after the last valid page.
    table: Option<Table>,
    /// The trailer, or the reason that reading ended without one.
    end: Option<Result<Trailer, (Verdict, Violation)>>,
    report: Report,
    /// The request that the ledger must match, if it came from a host.
    request: Option<LedgerRequest>,
    /// Number of page frames read.
    page_count: u64,
    corrections: CorrectionTracker,
    /// The index of the first page, if the ledger omits earlier pages that affect the accounts.
    excerpt_start: Option<u64>,
}

impl<R: Read> Audit<R> {
    /// Reads the header. It fails only if `source` is unreadable, is not a ledger or has an unknown
    /// format version; any other defect becomes a finding.
    pub fn new(source: R) -> Result<Self, ReadError> {
        let mut audit = Self {
            frames: None,
            config: None,
            next_page: 0,
            next_initial_state: None,
            table: None,
            end: None,
            report: Report::new(),
            request: None,
            page_count: 0,
            corrections: CorrectionTracker::default(),
            excerpt_start: None,
        };
        match FrameReader::new(source).and_then(|mut frames| Ok((frames.next_frame()?.1, frames))) {
            Ok((payload, frames)) => match audit.handle_header(frames.format_version(), &payload) {
                Ok(()) => audit.frames = Some(frames),
                Err(violation) => audit.end = Some(Err((Verdict::Invalid, violation))),
            },
            Err(error) => audit.handle_read_error(error)?,
        }
        Ok(audit)
    }

    /// As [`Audit::new`], for a host's response to `request`. Another table or range is a
    /// [`ReadError::Mismatch`], from this function or from [`Audit::read_jobs`].
    pub fn for_request(source: R, request: LedgerRequest) -> Result<Self, ReadError> {
        let mut audit = Self::new(source)?;
        if let Some(config) = &audit.config {
            request.check_header(config.id(), audit.next_page)?;
        }
        audit.request = Some(request);
        Ok(audit)
    }

    fn handle_header(&mut self, version: FormatVersion, payload: &[u8]) -> Result<(), Violation> {
        let (config, first_page) = decode_header(version, payload)?;
        self.report.table = Some(config.id());
        self.report.deal = Some(config.settings.deal);
        self.next_page = first_page;
        if config.get_escrow().is_some() {
            self.report.unchecked.push(UncheckedKind::EscrowDeposits.into());
        }
        if first_page == 0 {
            let table = Table::new(config.clone());
            self.next_initial_state = Some(table.state().clone());
            self.table = Some(table);
        } else {
            self.excerpt_start = Some(first_page);
            self.report.unchecked.push(UncheckedKind::EarlierPages { first_page }.into());
        }
        self.config = Some(config);
        Ok(())
    }

    /// Ends reading. A defect in the ledger becomes a finding, and any other `error` is returned.
    fn handle_read_error(&mut self, error: ReadError) -> Result<(), ReadError> {
        self.frames = None;
        let (verdict, violation) = match error {
            ReadError::Truncated => (Verdict::Incomplete, LedgerViolation::Truncated),
            ReadError::Corrupt(error) => (Verdict::Invalid, error.into()),
            _ => return Err(error),
        };
        self.end = Some(Err((verdict, violation.into())));
        Ok(())
    }

    /// Returns the table configuration, if the header is valid.
    pub fn config(&self) -> Option<&VerifiedTableConfig> {
        self.config.as_ref()
    }

    /// Returns the table after the last valid page.
    pub fn table(&self) -> Option<&Table> {
        self.table.as_ref()
    }

    /// Reads up to `max_count` more pages, or returns `None` at the end. Pass the jobs' outcomes to
    /// [`Audit::handle_outcome`] in the same order.
    pub fn read_jobs(&mut self, max_count: usize) -> Result<Option<Vec<Job>>, ReadError> {
        let mut jobs = Vec::new();
        let mut byte_count = 0;
        while let (Some(frames), Some(config)) = (&mut self.frames, &self.config)
            && jobs.len() < max_count
            && byte_count < MAX_BATCH_BYTES
        {
            match frames.next_frame() {
                Ok((FrameKind::Trailer, payload)) => {
                    self.frames = None;
                    let trailer = decode_payload(config.format_version(), &payload).map_err(|_| {
                        (Verdict::Invalid, LedgerViolation::UndecodableTrailer.into())
                    });
                    self.end = Some(trailer);
                }
                Ok((kind, payload)) => {
                    self.page_count += 1;
                    if let Some(request) = self.request {
                        request.check_page_count(self.page_count)?;
                    }
                    byte_count += payload.len();
                    jobs.push(Job { config: config.clone(), kind, payload });
                }
                Err(error) => self.handle_read_error(error)?,
            }
        }
        Ok(Some(jobs).filter(|jobs| !jobs.is_empty()))
    }

    /// Records the next page's outcome. Returns the page if it is valid and continues the previous
    /// one.
    pub fn handle_outcome(&mut self, Outcome(outcome): Outcome) -> Option<CheckedPage> {
        let expected_state = self.next_initial_state.take();
        let result = outcome.and_then(|checked| {
            check_continuity(&checked, self.next_page, expected_state.as_deref()).map(|()| checked)
        });
        match result {
            Ok(checked) => {
                self.record_valid_page(&checked);
                Some(checked)
            }
            Err(violation) => {
                let hand = violation.hand.or(expected_state.map(|state| state.hands + 1));
                self.next_page = self.next_page.saturating_add(1);
                self.report.add_finding(Verdict::Invalid, Violation { hand, ..violation });
                None
            }
        }
    }

    fn record_valid_page(&mut self, checked: &CheckedPage) {
        let initial_state = &checked.page.initial_state;
        // Only an excerpt has no table before its first valid page.
        if self.table.is_none() {
            self.corrections = CorrectionTracker::new(initial_state);
            // The omitted pages affect no balance if nobody was seated in them.
            self.excerpt_start.take_if(|_| initial_state.accounts.is_empty());
        }
        checked.events.iter().for_each(|event| self.corrections.handle_event(event));
        // The trailer covers closed pages only, so an open page does not advance the chain.
        let is_open = checked.signed_log_hash.is_some();
        let state = if is_open { initial_state } else { checked.table.state() };
        self.next_page = state.page;
        self.report.head = state.head;
        self.next_initial_state = Some(state.clone());
        if let Some(record) = checked.get_finished_hand() {
            self.report.add_hand(record);
        } else if let Some(violation) = checked.table.detect_withheld_salts() {
            self.report.add_finding(Verdict::Incomplete, violation);
        } else if let Some(record) = checked.table.get_hand() {
            self.report
                .unchecked
                .push(UncheckedKind::UnfinishedHand { hand: record.number }.into());
        }
        self.table = Some(checked.table.clone());
    }

    fn check_trailer(&self, trailer: &Trailer) -> Result<(), Violation> {
        require!(
            self.config.as_ref().is_some_and(|config| trailer.is_signed(config)),
            LedgerViolation::InvalidTrailerSignature
        );
        require!(
            trailer.pages == self.next_page,
            LedgerViolation::WrongTrailerPageCount {
                trailer_count: trailer.pages,
                file_count: self.next_page
            }
        );
        require!(
            self.next_initial_state.as_ref().is_none_or(|state| state.head == trailer.head),
            LedgerViolation::WrongTrailerHead
        );
        Ok(())
    }

    /// Checks the trailer, and returns the report.
    pub fn into_report(self) -> Report {
        self.conclude().report
    }

    /// As [`Audit::into_report`], and also returns the table and its settlement.
    pub fn conclude(mut self) -> Conclusion {
        let end = match self.end.take() {
            None => Err((Verdict::Incomplete, LedgerViolation::NotFullyRead.into())),
            Some(Ok(trailer)) => match self.check_trailer(&trailer) {
                Ok(()) => Ok(trailer),
                Err(violation) => Err((Verdict::Invalid, violation)),
            },
            Some(failure) => failure,
        };
        match end {
            // In an excerpt without pages, only the trailer has the head.
            Ok(trailer) if self.report.verdict == Verdict::Valid => self.report.head = trailer.head,
            Ok(_) => {}
            Err((verdict, violation)) => {
                let hand = self.table.as_ref().map(Table::hand_number);
                self.report.add_finding(verdict, Violation { hand, ..violation });
            }
        }
        // Otherwise an old trailer alone would be a valid response to a request for its open page.
        if let Some(LedgerRequest { page: Some(page), .. }) = self.request
            && self.page_count == 0
        {
            let violation = LedgerViolation::MissingPage { page }.into();
            self.report.add_finding(Verdict::Incomplete, violation);
        }
        let Self { report, table, corrections, excerpt_start, .. } = self;
        Conclusion { report, table, corrections, excerpt_start }
    }
}

/// Checks that `checked` has `expected_index`, and starts with `expected_state` if that is known.
fn check_continuity(
    checked: &CheckedPage,
    expected_index: u64,
    expected_state: Option<&TableState>,
) -> Result<(), Violation> {
    let page = &checked.page;
    check_page_index(page, expected_index)?;
    if expected_state.is_some_and(|state| *state != *page.initial_state) {
        // Each of the two pages is valid alone, so the host signed both.
        return Err(Violation::from(LedgerViolation::InitialStateMismatch {
            page: expected_index,
        })
        .with_hand(page.get_hand_number())
        .with_host_author(checked.table.config().host));
    }
    Ok(())
}

/// Audits a ledger on the current thread, and calls `on_page` with each valid page.
pub fn audit_ledger(
    source: impl Read,
    mut on_page: impl FnMut(CheckedPage),
) -> Result<Report, ReadError> {
    let mut audit = Audit::new(source)?;
    while let Some(jobs) = audit.read_jobs(1)? {
        jobs.into_iter().filter_map(|job| audit.handle_outcome(job.run())).for_each(&mut on_page);
    }
    Ok(audit.into_report())
}
