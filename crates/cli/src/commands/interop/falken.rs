//! `cutcard falken`: audits referee deals, from a file or from the anchor contract.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, bail, ensure};
use cutcard_chains::Address;
use cutcard_chains::falken::{HandReport, MatchId, Record, Report};
use cutcard_rpc::evm::{Anchor, Chain};
use rayon::prelude::*;

use crate::output;

/// Enough for about 100,000 hands.
const MAX_FILE_BYTES: u64 = 256 << 20;

/// Audit referee deals, FALKEN's commit-reveal scheme
#[derive(clap::Args)]
#[command(after_help = "Example:\n  cutcard falken verify hand.json")]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Recompute each deal from its salts, and compare it with the record
    #[command(after_help = "Examples:
  cutcard falken verify hand.json
  cutcard falken verify --rpc http://127.0.0.1:8545 --match TABLE_ID

Exit code: 0 valid, 1 invalid, 3 incomplete, 2 if nothing could be read.")]
    Verify(VerifyArgs),
}

#[derive(clap::Args)]
struct VerifyArgs {
    /// A record, an array of records, or one record a line
    #[arg(required_unless_present = "rpc", conflicts_with = "rpc")]
    file: Option<PathBuf>,
    /// Read the hands from this EVM node instead
    #[arg(long, value_name = "URL", requires = "id")]
    rpc: Option<String>,
    /// The anchor contract [default: Cutcard's, which has one address on every chain]
    #[arg(long, value_name = "ADDRESS", requires = "rpc")]
    contract: Option<Address>,
    /// The match: a decimal number, or a table id in hex
    #[arg(long = "match", value_name = "ID", requires = "rpc")]
    id: Option<MatchId>,
    /// Whose hands to read, if more than one address has used the match id
    #[arg(long, value_name = "ADDRESS", requires = "rpc")]
    referee: Option<Address>,
    /// Skip earlier blocks, for a node that answers only short ranges
    #[arg(long, value_name = "N", requires = "rpc")]
    from_block: Option<u64>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(Args { command: Command::Verify(args) }: Args) -> anyhow::Result<ExitCode> {
    let report = match (&args.file, &args.rpc, args.id) {
        (Some(file), ..) => {
            verify_file(file).with_context(|| format!("cannot read {}", file.display()))?
        }
        (None, Some(url), Some(id)) => crate::runtime::block_on(verify_on_chain(url, id, &args))?,
        _ => bail!("give a file, or --rpc and --match"),
    };
    if args.json {
        output::print_json(&report)?
    } else {
        print_report(&report)?
    }
    Ok(output::to_exit_code(report.verdict))
}

fn verify_file(path: &Path) -> anyhow::Result<Report> {
    let mut json = Vec::new();
    File::open(path)?.take(MAX_FILE_BYTES + 1).read_to_end(&mut json)?;
    ensure!(json.len() as u64 <= MAX_FILE_BYTES, "it is longer than {} MiB", MAX_FILE_BYTES >> 20);
    Ok(Report::from_file_hands(
        Record::read_all(&json)?.par_iter().map(HandReport::from_record).collect(),
    ))
}

async fn verify_on_chain(url: &str, id: MatchId, args: &VerifyArgs) -> anyhow::Result<Report> {
    let address = args.contract.unwrap_or(cutcard_chains::falken::anchor::CONTRACT.address);
    let anchor = Anchor::connect(Chain::connect(url.parse()?).await?, address).await?;
    let mut matches = anchor.read_matches(id, args.referee, args.from_block.unwrap_or(0)).await?;
    if matches.len() > 1 {
        let referees = matches
            .iter()
            .take(20)
            .map(|it| format!("\n  {} ({} hands)", it.referee, it.hands.len()));
        let referees: String = referees.collect();
        bail!(
            "{} addresses have anchored hands under this match id; name one with \
            --referee:{referees}",
            matches.len()
        );
    }
    Ok(matches.pop().unwrap_or_default().verify())
}

fn print_report(report: &Report) -> std::io::Result<()> {
    for (index, hand) in report.hands.iter().enumerate() {
        if let Some(message) = &hand.message {
            let name = hand
                .round
                .map_or(format!("record {}", index + 1), |round| format!("round {round}"));
            output::print_line(format!(
                "{name}: {}: {}",
                hand.verdict,
                output::escape_controls(message)
            ))?;
        }
    }
    if let Some(referee) = report.referee {
        output::print_line(format!("referee: {referee}"))?;
    }
    for description in &report.unchecked {
        output::print_line(format!("unchecked: {description}"))?;
    }
    let passed = report.hands.iter().filter(|hand| hand.check.is_none()).count();
    let cards: usize = report.hands.iter().map(|hand| hand.cards).sum();
    output::print_line(match report.hands.len() {
        0 => format!("{}: no hand is anchored under this match id", report.verdict),
        hands => format!(
            "{}: {passed} of {hands} deals check out, with {cards} claimed cards",
            report.verdict
        ),
    })
}
