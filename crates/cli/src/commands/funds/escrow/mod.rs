//! `cutcard escrow`

mod context;
mod deposit;
mod exit;
mod key;
mod progress;
mod status;
mod withdraw;

use std::process::ExitCode;

use context::AccountArgs;
use cutcard_chains::escrow::CONTRACT;
use progress::print_receipt;

use crate::args::node::NodeArgs;
use crate::runtime::block_on;
use crate::{GlobalArgs, output};

/// Deposit into a table's escrow contract, and withdraw from it
#[derive(clap::Args)]
#[command(after_help = "Nothing here has had an outside audit, and running games for money is \
    regulated.\n\n\
    Example:\n  cutcard escrow deposit \"$LINK\" 200 --rpc \"$NODE\" --keystore wallet.json")]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    Key(key::Args),
    /// Deploy the escrow contract. Anyone can do this once per chain; the contract has no owner
    #[command(
        after_help = "Example:\n  cutcard escrow deploy --rpc http://127.0.0.1:8545 --keystore \
        wallet.json"
    )]
    Deploy(NodeArgs),
    Deposit(deposit::Args),
    Withdraw(withdraw::Args),
    /// Send the next transaction that closes a vault whose cashiers are offline
    #[command(
        after_help = "It brings your newest checkpoint if the chain lacks it, and otherwise \
        starts the exit once \
        that is due. Also run it if someone else has started one.\n\nExample:\n  cutcard escrow \
        exit \"$LINK\" \
        --rpc http://127.0.0.1:8545 --keystore wallet.json"
    )]
    Exit(AccountArgs),
    /// Show a table's vault, its cashiers and your account
    #[command(
        after_help = "Example:\n  cutcard escrow status \"$LINK\" --rpc http://127.0.0.1:8545"
    )]
    Status {
        #[command(flatten)]
        account: AccountArgs,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
}

pub fn run(args: Args, global: &GlobalArgs) -> anyhow::Result<ExitCode> {
    match args.command {
        Command::Key(args) => key::run(args)?,
        Command::Deploy(node) => {
            let wallet = node.load_wallet()?;
            let receipt = block_on(async {
                Ok(node.connect_chain().await?.deploy_contract(&wallet, &CONTRACT).await?)
            })?;
            receipt.map_or_else(
                || eprintln!("The contract is there already."),
                |it| print_receipt("Deployed", &it),
            );
            output::print_line(CONTRACT.address)?;
        }
        Command::Deposit(args) => deposit::run(args, global)?,
        Command::Withdraw(args) => withdraw::run(args, global)?,
        Command::Exit(account) => exit::run(&account, global)?,
        Command::Status { account, json } => status::run(&account, json, global)?,
    }
    Ok(ExitCode::SUCCESS)
}
