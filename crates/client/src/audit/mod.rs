//! Loads a ledger from a file, a host or a seat's store, and audits it on all cores.

mod source;

use std::fs::File;
use std::io::{self, BufReader, Read, Seek};
use std::num::NonZeroUsize;

use cutcard_protocol::audit::{Audit, CheckedPage, Conclusion, Job, Report};
use cutcard_protocol::fork::{Comparison, compare_ledgers};
use cutcard_protocol::ledger::ReadError;
use cutcard_protocol::{Check, Hash, Verdict, VerifiedTableConfig};
use rayon::prelude::*;

use self::source::Download;
pub use self::source::{LoadError, Source};

/// The pages in one parallel batch, for each thread. It bounds the audit's memory.
const PAGES_PER_THREAD: usize = 48;

const MAX_THREAD_COUNT: usize = 256;

/// Why an audit reached no verdict.
#[derive(Debug, thiserror::Error)]
pub enum AuditError {
    /// The input is unreadable, is no ledger, or is not what was requested.
    #[error("cannot read {origin}")]
    Read {
        /// The file or link.
        origin: Source,
        /// The cause.
        source: Box<ReadError>,
    },
    /// A seat's store holds another table than its path says.
    #[error("the home's copy is of table {actual}, but the link is of table {expected}")]
    WrongCopy {
        /// The table id in the link.
        expected: Hash,
        /// The table id in the copy.
        actual: Hash,
    },
    /// Two valid ledgers that were to be compared have different table ids.
    #[error("the two ledgers are of different tables")]
    DifferentTables,
    /// The worker threads could not be created.
    #[error("cannot start the audit's threads")]
    ThreadPool(#[from] rayon::ThreadPoolBuildError),
}

/// How an audit runs.
#[derive(Clone, Copy, Default)]
pub struct AuditOptions<'a> {
    /// The number of threads, or `None` for all cores.
    pub thread_count: Option<NonZeroUsize>,
    /// Is called with the bytes read so far and the ledger's size.
    pub on_progress: Option<&'a dyn Fn(u64, u64)>,
}

/// A ledger in a local file, which can be read repeatedly.
pub struct Ledger {
    file: File,
    source: Source,
    /// `None` unless the ledger came from a host.
    download: Option<Download>,
}

impl Ledger {
    fn build_read_error(&self, cause: impl Into<ReadError>) -> AuditError {
        AuditError::Read { origin: self.source.clone(), source: Box::new(cause.into()) }
    }

    /// Returns the file, positioned at its first byte.
    pub fn rewind_file(&self) -> Result<&File, AuditError> {
        (&self.file).rewind().map_err(|error| self.build_read_error(error))?;
        Ok(&self.file)
    }

    /// Reads the header, and rewinds the file. Returns `None` if the header fails its checks.
    pub fn read_config(&self) -> Result<Option<VerifiedTableConfig>, AuditError> {
        let audit =
            Audit::new(self.rewind_file()?).map_err(|error| self.build_read_error(error))?;
        let config = audit.config().cloned();
        self.rewind_file()?;
        Ok(config)
    }

    /// Audits the ledger from the file's position, and passes each valid page to `visit_page` in
    /// order. It does not seek first, so that a pipe can be audited once.
    pub fn audit_pages<E: From<AuditError>>(
        &self,
        options: AuditOptions,
        mut visit_page: impl FnMut(&CheckedPage) -> Result<(), E>,
    ) -> Result<Conclusion, E> {
        let thread_count =
            options.thread_count.map_or(0, |count| count.get().min(MAX_THREAD_COUNT));
        let pool = rayon::ThreadPoolBuilder::new().num_threads(thread_count).build();
        let pool = pool.map_err(AuditError::from)?;
        let batch_size = PAGES_PER_THREAD * pool.current_num_threads();
        let mut audit = self.start_audit(options)?;
        while let Some(jobs) =
            audit.read_jobs(batch_size).map_err(|error| self.build_read_error(error))?
        {
            // Pages differ widely in cost, so each is scheduled separately.
            let outcomes: Vec<_> =
                pool.install(|| jobs.into_par_iter().with_max_len(1).map(Job::run).collect());
            for page in outcomes.into_iter().filter_map(|outcome| audit.handle_outcome(outcome)) {
                visit_page(&page)?;
            }
        }
        let mut conclusion = audit.conclude();
        if let Some(download) = &self.download {
            self.check_download(download, &mut conclusion.report)?;
        }
        Ok(conclusion)
    }

    /// Audits the ledger, and returns only the report.
    pub fn verify(&self, options: AuditOptions) -> Result<Report, AuditError> {
        Ok(self.audit_pages(options, |_| Ok::<_, AuditError>(()))?.report)
    }

    /// Audits this ledger and `other`, and reports a fork if the host signed diverging histories.
    pub fn verify_pair(&self, other: &Self, options: AuditOptions) -> Result<Report, AuditError> {
        let mut report = self.verify(options)?;
        let other_report = other.verify(options)?;
        report.verdict = report.verdict.max(other_report.verdict);
        for mut finding in other_report.findings {
            finding.mark_second_ledger();
            report.findings.push(finding);
        }
        let comparison = compare_ledgers(self.rewind_file()?, other.rewind_file()?);
        match comparison.map_err(|error| other.build_read_error(error))? {
            Comparison::DifferentTables if report.verdict == Verdict::Valid => {
                return Err(AuditError::DifferentTables);
            }
            // Damage can change a table id, and the findings already report that damage.
            Comparison::DifferentTables | Comparison::NoCommonPage => {
                report
                    .add_unchecked("whether the ledgers agree: they have no page in common".into());
            }
            Comparison::Consistent => {}
            Comparison::Fork(violation) => {
                report.verdict = Verdict::Invalid;
                report.findings.insert(0, violation);
            }
        }
        Ok(report)
    }

    /// The errors of the home's copies that could not be compared with this download.
    pub fn iter_unreadable_copies(&self) -> impl Iterator<Item = &LoadError> {
        let copies = self.download.iter().flat_map(|download| &download.own_copies);
        copies.filter_map(|copy| copy.as_ref().err())
    }

    fn start_audit<'a>(
        &'a self,
        options: AuditOptions<'a>,
    ) -> Result<Audit<ProgressReader<'a>>, AuditError> {
        let size = self.file.metadata().map_err(|error| self.build_read_error(error))?.len();
        let reader = ProgressReader {
            file: &self.file,
            position: 0,
            size,
            on_progress: options.on_progress,
        };
        let audit = match &self.download {
            Some(download) => Audit::for_request(reader, download.request),
            None => Audit::new(reader),
        };
        let audit = audit.map_err(|error| self.build_read_error(error))?;
        if let Source::Link(link) = &self.source
            && let Some(config) = audit.config().filter(|config| config.id() != link.table)
        {
            return Err(AuditError::WrongCopy { expected: link.table, actual: config.id() });
        }
        Ok(audit)
    }

    fn check_download(&self, download: &Download, report: &mut Report) -> Result<(), AuditError> {
        if let Some(violation) = &download.rejection {
            // The client stopped the download, so the missing end is not the host's fault.
            report
                .findings
                .retain(|finding| !matches!(finding.check, Check::Trailer | Check::Range));
            report.add_finding(Verdict::Invalid, violation.clone());
            report.add_unchecked(
                "the rest of the ledger: the download stopped at the first invalid frame".into(),
            );
            return Ok(());
        }
        // A response that ends within its header has nothing to compare.
        if report.table.is_none() {
            return Ok(());
        }
        for mut own_copy in download.own_copies.iter().flatten() {
            own_copy.rewind().map_err(|error| self.build_read_error(error))?;
            let ledger = BufReader::new(self.rewind_file()?);
            let result = download.request.check_extension(ledger, BufReader::new(own_copy), report);
            result.map_err(|error| self.build_read_error(error))?;
        }
        for error in self.iter_unreadable_copies() {
            report.add_unchecked(error.format_unchecked());
        }
        Ok(())
    }
}

struct ProgressReader<'a> {
    file: &'a File,
    position: u64,
    size: u64,
    on_progress: Option<&'a dyn Fn(u64, u64)>,
}

impl Read for ProgressReader<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let byte_count = self.file.read(buffer)?;
        self.position += byte_count as u64;
        if let Some(on_progress) = self.on_progress {
            on_progress(self.position, self.size);
        }
        Ok(byte_count)
    }
}
