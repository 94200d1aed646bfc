//! `cutcard escrow deposit`

use std::io::IsTerminal;
use std::time::Duration;

use anyhow::{Context, ensure};
use cutcard_chains::escrow::{DepositContext, trust};
use cutcard_client::{EscrowAccount, cashiers};
use cutcard_protocol::MAX_BUY_IN;
use cutcard_protocol::funding::Address;
use cutcard_rpc::evm::{Receipt, Wallet};
use cutcard_rules::Chips;

use super::context::{AccountArgs, EscrowContext};
use super::progress::print_receipt;
use crate::{GlobalArgs, output};

/// Verify a table's escrow, show which cashiers control it, and deposit
#[derive(clap::Args)]
#[command(
    after_help = "Then join with `cutcard play` or `cutcard bot`. Buy-ins and rebuys are drawn \
    from the \
    deposit.\n\nExample:\n  cutcard escrow deposit \"$LINK\" 200 --rpc http://127.0.0.1:8545 \
    --keystore wallet.json"
)]
pub struct Args {
    #[command(flatten)]
    account: AccountArgs,
    /// Number of chips to deposit
    #[arg(value_parser = clap::value_parser!(u64).range(1..=MAX_BUY_IN))]
    chips: Chips,
    /// Skip the confirmation prompt
    #[arg(long)]
    yes: bool,
    /// Do not wait for the confirmations that the deposit needs to buy chips
    #[arg(long)]
    no_wait: bool,
}

pub fn run(args: Args, global: &GlobalArgs) -> anyhow::Result<()> {
    let wallet = args.account.node.load_wallet()?;
    let chips = args.chips;
    args.account.with_escrow_context(global, async |mut context| {
        let payout = check_deposit(&context, &wallet).await?;
        trust(&context.config).iter().for_each(|line| eprintln!("{line}"));
        let id = context.identity.id();
        let price = context.session.escrow.terms().format_price(chips);
        eprintln!(
            "\n{chips} chips cost {price}. They are for identity {}, and are paid out to {payout}.",
            id.format_short()
        );
        if !args.yes {
            confirm_deposit()?;
            // The prompt has no timeout, so the table may have stopped since the first check.
            context.refresh_session().await?;
            check_deposit(&context, &wallet).await?;
        }
        context
            .home
            .save_escrow_account(id, &EscrowAccount { config: context.config.clone(), payout })?;
        context
            .session
            .escrow
            .open_vault(&wallet)
            .await?
            .inspect(|receipt| print_receipt("Opened the vault", receipt));
        let receipt = context
            .session
            .escrow
            .deposit_chips(&wallet, id.0.into(), payout.0.into(), chips)
            .await?;
        print_receipt("Deposited", &receipt);
        if !args.no_wait {
            wait_for_depth(&context, &receipt, payout).await?;
        }
        Ok(output::print_line(format_args!("Deposited {chips}"))?)
    })
}

/// Rejects a deposit that cannot be used now, and returns its payout address.
async fn check_deposit(context: &EscrowContext, wallet: &Wallet) -> anyhow::Result<Address> {
    let EscrowContext { config, session, home, .. } = context;
    let id = context.identity.id();
    let payout = context.resolve_payout(wallet);
    let certified = session.get_view().find_certified_account(id).map(|line| line.payout);
    let stored = home.load_escrow_account(config.id(), id)?.map(|account| account.payout);
    let mut existing_payout = certified.or(stored);
    // An address is stored before its deposit is sent, so it is binding only once it has funds.
    if let Some(address) = existing_payout
        && session.get_deposited(id, address).await? == 0
    {
        existing_payout = None;
    }
    let mut serving = Vec::new();
    for cashier in config.get_cashiers().iter().flat_map(|cashiers| &cashiers.members) {
        let response = async {
            let info = cashiers::fetch_info(&cashier.url.parse()?).await?;
            cashiers::fetch_certificate(cashier, config).await.map(|_| info)
        };
        match response.await {
            Ok(info) => serving.push((cashier.clone(), info)),
            Err(error) => eprintln!("Unconfirmed: {}", output::escape_controls(&error.to_string())),
        }
    }
    let stage = session.status.stage;
    let certificate = session.certificate.as_ref();
    DepositContext { config, id, payout, existing_payout, stage, certificate, serving: &serving }
        .check_deposit()?;
    // The configuration may have come from a local copy, which does not show that the host is
    // running.
    cashiers::fetch_table_config(&context.link).await.with_context(|| {
        format!(
            "nothing was sent: the host at {} is not serving this table; deposit once it is back",
            context.link.host
        )
    })?;
    Ok(payout)
}

fn confirm_deposit() -> anyhow::Result<()> {
    ensure!(
        std::io::stdin().is_terminal(),
        "nothing was sent: give --yes to deposit without being asked"
    );
    eprint!("Type yes to deposit: ");
    let answer = std::io::stdin().lines().next().transpose()?.unwrap_or_default();
    ensure!(answer.trim().eq_ignore_ascii_case("yes"), "nothing was sent");
    Ok(())
}

async fn wait_for_depth(
    context: &EscrowContext,
    receipt: &Receipt,
    payout: Address,
) -> anyhow::Result<()> {
    let depth = context.config.get_escrow().map_or(0, |escrow| escrow.depth);
    let get_deposited = || context.session.get_deposited(context.identity.id(), payout);
    eprintln!("Waiting for {depth} more blocks");
    let wait = async {
        let before = get_deposited().await?;
        while context.session.escrow.chain().get_latest_block().await?.number
            < receipt.block_number + u64::from(depth)
        {
            tokio::time::sleep(Duration::from_millis(500)).await;
        }
        ensure!(get_deposited().await? >= before, "a reorganisation has removed it for now");
        Ok(())
    };
    wait.await.context("the deposit was sent; see `cutcard escrow status` before you deposit again")
}
