//! `cutcard pangea`: Verus addresses, and the records of `bet` games.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, bail};
use cutcard_chains::pangea::{GameId, GameState, Id, Key, Outcome, Publication, Record, Report};
use cutcard_rpc::verus::{Verus, parse_conf_endpoint};
use serde::Deserialize;

use crate::ledgers::{Source, audit_source, print_findings};
use crate::{GlobalArgs, output};
use cutcard_protocol::audit::Conclusion;

/// Read and audit Pangea's games on Verus, or publish a table's head there
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  cutcard pangea audit t1.poker.chips@ --conf ~/.komodo/VRSC/VRSC.conf"
)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Print the i-address of a key, or of an identity (a name that ends in @)
    #[command(after_help = "Examples:
  cutcard pangea id chips.vrsc::poker.dealers
  cutcard pangea id sg777z@ --root VRSCTEST")]
    Id {
        /// The key or identity
        name: String,
        /// The network's root chain: VRSC on mainnet and its child chains, VRSCTEST on testnet
        #[arg(long, default_value = "VRSC")]
        root: String,
    },
    /// Print all that an identity has written, with its keys named and its values decoded
    #[command(after_help = "Example:
  cutcard pangea print t1.poker.chips@ --key t_board_cards --conf ~/.komodo/VRSC/VRSC.conf")]
    Print {
        /// The identity's name or i-address
        id: String,
        /// Only this key, such as t_table_info
        #[arg(long)]
        key: Option<Key>,
        /// Only this game
        #[arg(long, value_name = "HEX")]
        game: Option<GameId>,
        #[command(flatten)]
        query: QueryArgs,
    },
    /// Check a game's bets, board, cards, winner, payouts and revisions
    #[command(after_help = "Example:
  cutcard pangea audit t1.poker.chips@ --conf ~/.komodo/VRSC/VRSC.conf

Exit code: 0 valid, 1 invalid, 3 incomplete, 2 if nothing could be read.")]
    Audit {
        /// The table's name or i-address
        table: String,
        /// The game [default: the table's newest]
        #[arg(long, value_name = "HEX")]
        game: Option<GameId>,
        #[command(flatten)]
        query: QueryArgs,
    },
    /// Audit a Cutcard table, and write its public keys and ledger head to an identity; the update
    /// costs a fee
    #[command(after_help = "Example:
  cutcard pangea publish \"$LINK\" friday.poker@ --conf ~/.komodo/VRSC/VRSC.conf")]
    Publish {
        /// A ledger file, or the table's link
        #[arg(value_name = "FILE|LINK")]
        source: Source,
        /// An identity that the daemon's wallet signs for, and that only Cutcard writes to
        id: String,
        #[command(flatten)]
        daemon: DaemonArgs,
    },
}

#[derive(clap::Args)]
struct QueryArgs {
    #[command(flatten)]
    daemon: DaemonArgs,
    /// Skip updates below this block
    #[arg(long, value_name = "N", default_value_t = 0)]
    from_height: u64,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

/// Where the Verus daemon is.
#[derive(clap::Args)]
struct DaemonArgs {
    /// The daemon's configuration file, for its rpcuser, rpcpassword and rpcport
    #[arg(long, value_name = "FILE")]
    conf: Option<PathBuf>,
    /// The daemon's URL, as an alternative to --conf. Other users of this machine can see
    /// arguments, so pass a URL with a password in the environment variable
    #[arg(long, value_name = "URL", env = "CUTCARD_VERUS_RPC", hide_env_values = true)]
    rpc: Option<String>,
}

impl DaemonArgs {
    fn build_client(&self) -> anyhow::Result<Verus> {
        let endpoint = match (&self.conf, &self.rpc) {
            (Some(path), _) => {
                let conf = std::fs::read(path)
                    .with_context(|| format!("cannot read {}", path.display()))?;
                parse_conf_endpoint(&String::from_utf8_lossy(&conf))?
            }
            (None, Some(url)) => url.parse()?,
            (None, None) => {
                bail!("name the Verus daemon with --conf FILE, --rpc URL or CUTCARD_VERUS_RPC")
            }
        };
        Ok(Verus::new(endpoint)?)
    }
}

pub fn run(args: Args, global: &GlobalArgs) -> anyhow::Result<ExitCode> {
    match args.command {
        Command::Id { name, root } => output::print_line(Id::from_name(&name, &root)?)?,
        Command::Print { id, key, game, query } => {
            let verus = query.daemon.build_client()?;
            let mut identity = crate::runtime::block_on(async {
                Ok(verus.get_records(&id, query.from_height).await?)
            })?;
            identity.records.retain(|it| {
                (key.is_none() || it.key == key) && (game.is_none() || it.game == game)
            });
            if query.json {
                output::print_json(&identity)?;
            } else {
                output::print_line(format!(
                    "{}: {} records",
                    output::escape_controls(&identity.name),
                    identity.records.len()
                ))?;
                identity.records.iter().try_for_each(print_record)?;
            }
        }
        Command::Publish { source, id, daemon } => {
            let verus = daemon.build_client()?;
            let Conclusion { report, table, .. } =
                audit_source(&source, global.resolve_home().ok().as_ref(), |_| Ok(()))?;
            let Some(table) = table.filter(|_| report.findings.is_empty()) else {
                eprintln!("Nothing is published, since the ledger does not verify.");
                print_findings(&report);
                return Ok(output::to_exit_code(report.verdict));
            };
            let publication =
                Publication::from_table(&table).context("the table has not closed a page yet")?;
            let txid = crate::runtime::block_on(async {
                Ok(verus.publish_table(&id, &publication).await?)
            })?;
            eprintln!(
                "Sent the head after page {}, {}, in this transaction:",
                publication.page, report.head
            );
            output::print_line(output::escape_controls(&txid))?;
        }
        Command::Audit { table, game, query } => {
            let verus = query.daemon.build_client()?;
            let report = crate::runtime::block_on(async {
                Ok(verus.audit_game(&table, game, query.from_height).await?)
            })?;
            if query.json {
                output::print_json(&report)?
            } else {
                print_report(&report)?
            }
            return Ok(output::to_exit_code(report.verdict));
        }
    }
    Ok(ExitCode::SUCCESS)
}

pub fn print_record(record: &Record) -> std::io::Result<()> {
    let key = record.key.map_or(record.address.to_string(), |key| key.to_string());
    let game = record.game.map_or(String::new(), |game| format!(".{game:.8}…"));
    let state = GameState::deserialize(&record.value["game_state"])
        .map_or(String::new(), |state| format!(" {state}"));
    output::print_line(format!(
        "{:>9}  {key}{game}{state}  {}",
        record.height,
        output::escape_controls(&record.value.to_string())
    ))
}

fn print_report(report: &Report) -> std::io::Result<()> {
    let Report { table, game, state, .. } = report;
    output::print_line(format!("{}, game {game}, {state}", output::escape_controls(table)))?;
    for (check, outcome) in &report.checks {
        output::print_line(format!("{outcome:<9}  {check}"))?;
        for finding in report.findings.iter().filter(|finding| finding.check == *check) {
            let note = if finding.outcome == Outcome::Passed { "note: " } else { "" };
            output::print_line(format!(
                "{:11}  {note}{}",
                "",
                output::escape_controls(&finding.message)
            ))?;
        }
    }
    for description in report.unchecked {
        output::print_line(format!("unchecked  {description}"))?;
    }
    output::print_line(report.verdict)
}
