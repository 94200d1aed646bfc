//! `cutcard fastpoker`: audits, shows and indexes fast.poker's hands.

mod index;
mod print;
mod source;

use std::process::ExitCode;

use anyhow::Context;
use cutcard_chains::fastpoker::{Address, PROGRAM};
use cutcard_indexer::Crawler;
use cutcard_rpc::jsonrpc::{Client, Limits};
use cutcard_rpc::solana::Node;

use self::print::{Printer, Style};
use self::source::SourceArgs;
use crate::output;
use crate::runtime::block_on;

/// Audit, show and index the hands of fast.poker, which are published on Solana
#[derive(clap::Args)]
#[command(after_help = "Example:\n  cutcard fastpoker verify TABLE --rpc \
    'https://solana.example/?api-key=KEY'")]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Audit a table's hands: exit 0 if valid, 1 if invalid, 3 if incomplete
    #[command(after_help = "Examples:
  cutcard fastpoker verify TABLE --rpc 'https://solana.example/?api-key=KEY'
  cutcard fastpoker verify TABLE --rpc URL --hand 212 --proofs proofs.jsonl --json
  cutcard fastpoker verify --chunks table.hrv1")]
    Verify {
        #[command(flatten)]
        source: SourceArgs,
        /// Print the result as JSON
        #[arg(long)]
        json: bool,
    },
    /// Print hands as readable histories, each with its verdict
    #[command(after_help = "Example:\n  cutcard fastpoker show TABLE --rpc URL --hand 212")]
    Show(SourceArgs),
    /// Follow tables into SQLite, and serve their hands with verdicts
    #[command(after_help = "Examples:
  cutcard fastpoker index TABLE --rpc URL         # follow it, and serve on http://127.0.0.1:3001
  cutcard fastpoker index --rpc URL --once        # bring every table in the index up to date")]
    Index(index::Args),
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let (source, style) = match args.command {
        Command::Verify { source, json } => {
            (source, if json { Style::Json } else { Style::Findings })
        }
        Command::Show(source) => (source, Style::Histories),
        Command::Index(args) => return block_on(index::run(args)),
    };
    let mut printer = Printer::new(style);
    block_on(source.run_audit(&mut printer))?;
    Ok(output::to_exit_code(printer.print_summary()?))
}

/// How to read from a node.
#[derive(clap::Args)]
struct CrawlArgs {
    /// Address of the fast.poker program, if it has been redeployed
    #[arg(long, value_name = "ADDRESS", default_value = PROGRAM)]
    program: Address,
    /// Maximum number of concurrent requests
    #[arg(
        long,
        value_name = "N",
        default_value_t = 32,
        value_parser = clap::value_parser!(u16).range(1..=512)
    )]
    concurrency: u16,
}

impl CrawlArgs {
    fn build_crawler(&self, url: &str) -> anyhow::Result<Crawler> {
        let node = Node(build_client(url).context("--rpc")?);
        Ok(Crawler { node, program: self.program, concurrency: self.concurrency.into() })
    }
}

// URLs and tables are parsed here, because clap's errors repeat the text, and it may hold an API
// key.

fn build_client(url: &str) -> anyhow::Result<Client> {
    Ok(Client::new(url.parse()?, Limits::default())?)
}

fn parse_table_address(text: &str) -> anyhow::Result<Address> {
    text.parse().context("TABLE is not an address")
}
