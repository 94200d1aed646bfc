//! The `FILE|LINK` argument, and an audit with a progress bar.

use std::num::NonZeroUsize;

use cutcard_client::Home;
pub use cutcard_client::audit::Source;
use cutcard_client::audit::{AuditOptions, Ledger};
use cutcard_protocol::audit::{CheckedPage, Conclusion, Report};

use crate::output;
use crate::runtime::block_on;

/// Opens the file, or downloads the whole ledger, which must extend the copies in `home`.
pub fn load_ledger(source: &Source, home: Option<&Home>) -> anyhow::Result<Ledger> {
    match source {
        // A file needs no runtime, which would double the time of a small audit.
        Source::File(path) => Ok(Ledger::open_file(path)?),
        Source::Link(link) => download_ledger(link, None, home),
    }
}

/// Downloads one `page` or the whole ledger, and warns of each own copy that is unreadable.
pub fn download_ledger(
    link: &cutcard_client::Link,
    page: Option<u64>,
    home: Option<&Home>,
) -> anyhow::Result<Ledger> {
    let ledger = block_on(async { Ok(Ledger::download(link, page, home).await?) })?;
    for error in ledger.iter_unreadable_copies() {
        eprintln!("warning: not checked: {}", output::escape_controls(&error.format_unchecked()));
    }
    Ok(ledger)
}

/// Calls `run_audit` with options that draw a progress bar.
pub fn run_with_progress<T>(
    thread_count: Option<NonZeroUsize>,
    run_audit: impl FnOnce(AuditOptions) -> T,
) -> T {
    let bar = output::create_progress_bar(0);
    let update_bar = |position, size| {
        bar.set_length(size);
        bar.set_position(position);
    };
    let result = run_audit(AuditOptions { thread_count, on_progress: Some(&update_bar) });
    bar.finish_and_clear();
    result
}

/// Loads and audits `source` on all cores, and passes each valid page to `visit_page`.
pub fn audit_source(
    source: &Source,
    home: Option<&Home>,
    visit_page: impl FnMut(&CheckedPage) -> anyhow::Result<()>,
) -> anyhow::Result<Conclusion> {
    let ledger = load_ledger(source, home)?;
    run_with_progress(None, |options| ledger.audit_pages(options, visit_page))
}

/// Prints an audit's findings on standard error, for a command whose result is not a verdict.
pub fn print_findings(report: &Report) {
    for finding in &report.findings {
        eprintln!("{}: {}", report.verdict, output::escape_controls(&finding.to_string()));
    }
}
