//! The list of commands. Each has a module with its `Args` and its `run`.

mod completions;
mod funds;
mod help;
mod id;
mod interop;
mod ledger;
mod play;
mod server;
mod table;

use std::process::ExitCode;

use self::funds::{dispute, escrow};
pub use self::help::group_subcommands;
use self::interop::{falken, fastpoker, pangea, show};
use self::ledger::{export, replay, stats, verify};
use self::play::{arena, bot, interactive, mcp};
use self::server::{cashier, directory, serve, store};
use crate::GlobalArgs;

#[derive(clap::Subcommand)]
pub enum Command {
    Serve(serve::Args),
    Store(store::Args),
    Table(table::Args),
    Play(interactive::Args),
    Bot(bot::Args),
    Arena(arena::Args),
    Mcp(mcp::Args),
    Verify(verify::Args),
    Export(export::Args),
    Replay(replay::Args),
    Stats(stats::Args),
    Cashier(cashier::Args),
    Dispute(dispute::Args),
    Escrow(escrow::Args),
    Id(id::Args),
    Register(directory::RegisterArgs),
    Deregister(directory::DeregisterArgs),
    List(directory::ListArgs),
    Falken(falken::Args),
    Show(show::Args),
    Pangea(pangea::Args),
    Fastpoker(fastpoker::Args),
    Completions(completions::Args),
}

impl Command {
    pub fn run(self, global: &GlobalArgs) -> anyhow::Result<ExitCode> {
        match self {
            Self::Serve(args) => serve::run(args, global),
            Self::Store(args) => store::run(args, global),
            Self::Table(args) => table::run(args, global),
            Self::Play(args) => interactive::run(args, global),
            Self::Bot(args) => bot::run(args, global),
            Self::Arena(args) => arena::run(args),
            Self::Mcp(args) => mcp::run(args, global),
            Self::Verify(args) => verify::run(args, global),
            Self::Export(args) => export::run(args, global),
            Self::Replay(args) => replay::run(args),
            Self::Stats(args) => stats::run(args, global),
            Self::Cashier(args) => cashier::run(args, global),
            Self::Escrow(args) => escrow::run(args, global),
            Self::Dispute(args) => dispute::run(args, global),
            Self::Id(args) => id::run(args, global),
            Self::Register(args) => directory::run_register(args, global),
            Self::Deregister(args) => directory::run_deregister(args, global),
            Self::List(args) => directory::run_list(args),
            Self::Falken(args) => falken::run(args),
            Self::Show(args) => show::run(args, global),
            Self::Pangea(args) => pangea::run(args, global),
            Self::Fastpoker(args) => fastpoker::run(args),
            Self::Completions(args) => completions::run(args),
        }
    }
}
