//! `cutcard store`: backup and restore of a host's store.

use std::fs::File;
use std::io::BufReader;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, bail, ensure};
use cutcard_client::HostUrl;
use cutcard_host::{
    CatchUpReport, Location, RecoveryState, StoreSummary, catch_up, create_backup,
    get_operator_link, restore_backup,
};

use crate::runtime::{block_on, listen_for_interrupt};
use crate::{GlobalArgs, output};

/// The location of a host's store.
#[derive(clap::Args)]
pub struct StoreArgs {
    /// The directory of the store [default: `host` in your home directory]
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
    /// A database to use instead of the directory, such as postgres://user@host/name
    #[arg(long, value_name = "URL", env = "CUTCARD_DATABASE", hide_env_values = true)]
    pub database: Option<String>,
}

impl StoreArgs {
    pub fn get_data_directory(&self, global: &GlobalArgs) -> anyhow::Result<PathBuf> {
        self.data.clone().map_or_else(|| Ok(global.resolve_home()?.path().join("host")), Ok)
    }

    fn resolve_location(&self, global: &GlobalArgs) -> anyhow::Result<Location> {
        ensure!(
            self.data.is_none() || self.database.is_none(),
            "--data names one store, and --database or CUTCARD_DATABASE another: give only one"
        );
        Ok(Location::new(self.database.as_deref(), &self.get_data_directory(global)?)?)
    }
}

/// Back a host up, restore it, or get its operator's link
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  \
        cutcard store backup --out monday.backup\n  \
        cutcard store restore monday.backup --data new\n  \
        cutcard store catch-up ada.ledger ben.ledger --data new")]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Check the store and copy it to a new file, while the host runs
    #[command(after_help = "The file holds the host's secret key.\n\nExample:\n  \
        cutcard store backup --out monday.backup")]
    Backup {
        /// The file to create
        #[arg(long, value_name = "FILE")]
        out: PathBuf,
        #[command(flatten)]
        store: StoreArgs,
    },
    /// Check a backup and fill a new store from it
    #[command(
        after_help = "The host may have signed more entries after the backup, and must never \
        sign a fork. Open tables therefore stay stopped until they catch \
        up.\n\nExample:\n  \
        cutcard store restore monday.backup --data new"
    )]
    Restore {
        /// The backup file
        file: PathBuf,
        /// Resume open tables immediately. Use it only if no host has run on the old store since
        /// the backup began, and none ever will
        #[arg(long)]
        unchanged: bool,
        #[command(flatten)]
        store: StoreArgs,
    },
    /// Add the entries that a restored store lacks, from players' copies of the ledger
    #[command(after_help = "Each player saves a copy with `cutcard export LINK --own-copy --out \
        FILE`. Pass every copy that you can get.\n\nExample:\n  \
        cutcard store catch-up ada.ledger ben.ledger --data new")]
    CatchUp {
        /// The copies, of one table or of several
        #[arg(required = true, value_name = "FILE")]
        ledgers: Vec<PathBuf>,
        #[command(flatten)]
        store: StoreArgs,
    },
    /// Print the secret link that lets a browser open tables
    #[command(after_help = "Example:\n  cutcard store operator-link https://cards.example")]
    OperatorLink {
        /// The address at which browsers reach the host
        host_url: HostUrl,
        #[command(flatten)]
        store: StoreArgs,
    },
}

pub fn run(args: Args, global: &GlobalArgs) -> anyhow::Result<ExitCode> {
    let format_summary = |summary: &StoreSummary| {
        let noun = if summary.table_count == 1 { "table" } else { "tables" };
        format!("{} {noun}, {} open", summary.table_count, summary.open_tables.len())
    };
    block_on(async {
        match args.command {
            Command::Backup { out, store } => {
                let location = store.resolve_location(global)?;
                // Dropping the backup deletes its temporary file, which holds the host's key.
                let summary = tokio::select! {
                    summary = create_backup(&location, &out) => summary?,
                    () = listen_for_interrupt()? => {
                        bail!("interrupted, so {} was not written", out.display())
                    }
                };
                output::print_line(format_args!("Backed up {}", format_summary(&summary)))?;
            }
            Command::Restore { file, unchanged, store } => {
                let summary =
                    restore_backup(&file, &store.resolve_location(global)?, unchanged).await?;
                output::print_line(format_args!("Restored {}", format_summary(&summary)))?;
                if !unchanged && !summary.open_tables.is_empty() {
                    output::print_line(
                        "These stay stopped until `cutcard store catch-up` has their players' \
                        copies:",
                    )?;
                    summary
                        .open_tables
                        .iter()
                        .try_for_each(|table| output::print_line(format_args!("  {table}")))?;
                }
            }
            Command::OperatorLink { host_url, store } => output::print_line(
                get_operator_link(&store.resolve_location(global)?, &host_url).await?,
            )?,
            Command::CatchUp { ledgers, store } => {
                for path in ledgers {
                    let file = File::open(&path)
                        .with_context(|| format!("cannot open {}", path.display()))?;
                    let result =
                        catch_up(&store.resolve_location(global)?, BufReader::new(file)).await;
                    print_catch_up_report(
                        &result
                            .with_context(|| format!("cannot catch up from {}", path.display()))?,
                    )?;
                }
            }
        }
        Ok(ExitCode::SUCCESS)
    })
}

fn print_catch_up_report(
    CatchUpReport { table, entry_count, hand_count, recovery_state }: &CatchUpReport,
) -> std::io::Result<()> {
    let status = match recovery_state {
        RecoveryState::Current => "It was not stopped",
        RecoveryState::AwaitingPlayers => {
            "It resumes once every seated player has reconnected with no newer entries"
        }
        RecoveryState::Behind | RecoveryState::Ended => {
            "The host's secret for the unfinished hand is lost, so it is closed: settle up with \
            `cutcard table settle`"
        }
    };
    output::print_line(format_args!(
        "Table {table:.8}: {entry_count} new entries, {hand_count} hands finished. {status}."
    ))
}
