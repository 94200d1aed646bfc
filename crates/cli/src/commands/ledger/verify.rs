//! `cutcard verify`

use std::num::NonZeroUsize;
use std::process::ExitCode;

use anyhow::bail;
use cutcard_protocol::DealMode;
use cutcard_protocol::audit::Report;

use crate::ledgers::{Source, download_ledger, load_ledger, run_with_progress};
use crate::{GlobalArgs, output};

/// Audit a ledger: every signature, shuffle, card, bet and payout
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  cutcard verify friday.ledger\n  \
    cutcard verify mine.ledger theirs.ledger")]
pub struct Args {
    /// A ledger file, or a table's link
    #[arg(value_name = "FILE|LINK")]
    source: Source,
    /// A second ledger of the same table, to prove that the host signed two histories
    #[arg(value_name = "FILE|LINK")]
    other: Option<Source>,
    /// Fetch and audit only this page of a link's ledger. Pages count from 0, and each holds at
    /// most one hand
    #[arg(long, value_name = "N")]
    page: Option<u64>,
    /// How many threads to use [default: all cores]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args, global: &GlobalArgs) -> anyhow::Result<ExitCode> {
    let home = global.resolve_home().ok();
    let ledger = match (&args.source, args.page) {
        (Source::File(_), Some(_)) => bail!("--page goes with a link"),
        (Source::Link(link), page) => download_ledger(link, page, home.as_ref())?,
        (source, None) => load_ledger(source, home.as_ref())?,
    };
    let other = args.other.map(|source| load_ledger(&source, home.as_ref())).transpose()?;
    let report = run_with_progress(args.threads, |options| match &other {
        Some(other) => ledger.verify_pair(other, options),
        None => ledger.verify(options),
    })?;
    if args.json { output::print_json(&report) } else { Ok(print_report(&report)?) }?;
    Ok(output::to_exit_code(report.verdict))
}

fn print_report(report: &Report) -> std::io::Result<()> {
    let passed = match (report.hands, report.first_hand.zip(report.last_hand)) {
        (1, Some((only, _))) => format!("hand {only} passed"),
        (hands, Some((first, last))) => {
            format!("{hands} hands passed, from hand {first} to hand {last}")
        }
        (_, None) => "no finished hand passed".to_owned(),
    };
    output::print_line(format_args!("{}: {passed}", report.verdict))?;
    for finding in &report.findings {
        output::print_line(format_args!("  {}", output::escape_controls(&finding.to_string())))?;
    }
    report.unchecked.iter().try_for_each(|description| {
        output::print_line(format_args!("  unchecked: {}", output::escape_controls(description)))
    })?;
    report.deal.and_then(DealMode::get_warning).map_or(Ok(()), output::print_line)?;
    if let Some(table) = report.table {
        output::print_line(format_args!(
            "table     {table}\nhead      {}\nre-deals  {}",
            report.head, report.redeals
        ))?;
    }
    Ok(())
}
