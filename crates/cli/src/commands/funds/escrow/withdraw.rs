//! `cutcard escrow withdraw`

use std::time::Duration;

use anyhow::{Context, ensure};
use backon::{BackoffBuilder, ExponentialBuilder};
use cutcard_chains::escrow::{RemainingFunds, Stage};
use cutcard_protocol::funding::{
    Address, CheckpointAccount, ClaimKind, DisputeRequest, RAKE, Reason,
};

use super::context::{AccountArgs, EscrowContext};
use super::progress::print_event;
use crate::commands::funds::dispute;
use crate::{GlobalArgs, output};

const MIN_POLL_DELAY: Duration = Duration::from_millis(200);
const MAX_POLL_DELAY: Duration = Duration::from_secs(5);

/// Withdraw your cash-outs and refunds, or your whole balance once the vault has closed
#[derive(clap::Args)]
#[command(
    after_help = "If the cashiers have not submitted the checkpoint that releases your money, this \
    does.\n\n\
    Example:\n  cutcard escrow withdraw \"$LINK\" --unplayed --rpc http://127.0.0.1:8545 \
    --keystore wallet.json"
)]
pub struct Args {
    #[command(flatten)]
    account: AccountArgs,
    /// First ask the cashiers to refund your unplayed deposits
    #[arg(long)]
    unplayed: bool,
    /// Withdraw the rake to the address in the table's configuration
    #[arg(long, conflicts_with_all = ["unplayed", "bot", "payout"])]
    rake: bool,
    /// Recipient of the funds; requires the payout address's own keystore
    #[arg(long, value_name = "ADDRESS")]
    to: Option<Address>,
}

pub fn run(args: Args, global: &GlobalArgs) -> anyhow::Result<()> {
    let wallet = args.account.node.load_wallet()?;
    args.account.with_escrow_context(global, async |mut context| {
        let id = if args.rake { RAKE } else { context.identity.id() };
        let payout = if args.rake {
            let rake = context.config.get_escrow().and_then(|escrow| escrow.rake);
            rake.context("this table has no rake")?.to
        } else {
            context.resolve_payout(&wallet)
        };
        if args.unplayed && context.session.status.stage != Stage::Closed {
            claim_refund(&mut context, payout).await?;
        }
        let recipient = args.to.unwrap_or(payout);
        let withdrawal =
            context.session.withdraw_funds(&wallet, id, payout, recipient, print_event).await?;
        if let Some(remaining) = withdrawal.remaining {
            print_remaining_funds(remaining);
        }
        Ok(output::print_line(format_args!("Withdrew {}", withdrawal.chips))?)
    })
}

fn print_remaining_funds(RemainingFunds { at_table, unplayed }: RemainingFunds) {
    if at_table > 0 {
        eprintln!("{at_table} are still at the table.");
    }
    if unplayed > 0 {
        eprintln!(
            "{unplayed} have not been played. They come back with --unplayed, or when the vault \
            closes."
        );
    }
}

/// Claims the unplayed deposits from the cashiers, and polls until a checkpoint refunds them or the
/// table closes.
async fn claim_refund(context: &mut EscrowContext, payout: Address) -> anyhow::Result<()> {
    let id = context.identity.id();
    let deposited = context.session.get_deposited(id, payout).await?;
    let build_claim =
        move |line: Option<&CheckpointAccount>| ClaimKind::build_refund(line, payout, deposited);
    let request =
        DisputeRequest::new(&context.identity, context.config.id(), Reason::NoPayout, Vec::new());
    let delays = ExponentialBuilder::new()
        .with_min_delay(MIN_POLL_DELAY)
        .with_max_delay(MAX_POLL_DELAY)
        .with_factor(1.25)
        .without_max_times()
        .build();
    for (attempt, delay) in delays.enumerate() {
        let view = context.session.get_view();
        if view.is_table_closed() || build_claim(view.find_certified_account(id)).is_none() {
            break;
        }
        let EscrowContext { config, identity, .. } = &*context;
        let result =
            cutcard_client::disputes::query_cashiers(config, identity, Some(&request), build_claim)
                .await;
        ensure!(
            result.findings.len() >= config.get_quorum(),
            "too few cashiers take the claim; if they are gone, run `cutcard escrow exit`\n{}",
            dispute::format_result_lines(&result).collect::<Vec<_>>().join("\n")
        );
        if attempt == 0 {
            eprintln!(
                "Waiting for the refund. If the host does not log it, the cashiers close the table."
            );
        }
        tokio::time::sleep(delay).await;
        context.refresh_session().await?;
    }
    Ok(())
}
