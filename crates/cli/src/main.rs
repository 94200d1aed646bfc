//! The `cutcard` command: parses the arguments, and runs one subcommand.

mod args;
mod commands;
mod ledgers;
mod log;
mod output;
mod runtime;
mod terminal;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, ensure};
use clap::{CommandFactory, FromArgMatches, Parser};
use cutcard_client::Home;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Poker that you don't have to trust.
#[derive(Parser)]
#[command(
    name = "cutcard",
    version,
    after_help = "Examples:\n  cutcard serve\n  cutcard table new --help"
)]
struct Cli {
    #[command(flatten)]
    global: GlobalArgs,
    #[command(subcommand)]
    command: commands::Command,
}

/// The flags that every command takes.
#[derive(clap::Args)]
struct GlobalArgs {
    /// The directory of your identity and local secrets [default: $CUTCARD_HOME, or ~/.cutcard]
    // clap does not read the variable, because only the flag may add own cards to an export.
    #[arg(long, global = true, value_name = "DIR")]
    home: Option<PathBuf>,
}

impl GlobalArgs {
    fn resolve_home(&self) -> anyhow::Result<Home> {
        let find_default_path = || std::env::home_dir().map(|user| user.join(".cutcard"));
        let configured_path =
            self.home.clone().or_else(|| std::env::var_os("CUTCARD_HOME").map(PathBuf::from));
        ensure!(
            configured_path != Some(PathBuf::new()),
            "CUTCARD_HOME is empty: set it to a directory, or unset it"
        );
        configured_path
            .or_else(find_default_path)
            .map(Home::new)
            .context("you have no home directory; name one with --home")
    }
}

fn main() -> ExitCode {
    let matches = commands::group_subcommands(Cli::command()).get_matches();
    let cli = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    cli.command.run(&cli.global).unwrap_or_else(|error| output::report_error(&error))
}
