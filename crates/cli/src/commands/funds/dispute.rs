//! `cutcard dispute`

use std::process::ExitCode;

use cutcard_client::disputes::{Dispute, QuorumResult};
use cutcard_protocol::funding::{Outcome, Reason, SignedDisputeResult};

use crate::args::claim::ClaimArgs;
use crate::runtime::block_on;
use crate::{GlobalArgs, output};

/// Raise a dispute with a table's cashiers, or check its result
#[derive(clap::Args)]
#[command(
    after_help = "The result is paid or refunded (exit 0), rejected (exit 1), or pending (exit 3) \
    during a waiting period or while no quorum agrees.\n\n\
    Example:\n  cutcard dispute raise \"$LINK\" --reason game_aborted --wait"
)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Claim your stack: the host must cash you out, or the cashiers close the table
    #[command(
        after_help = "Example:\n  cutcard dispute raise \"$LINK\" --reason game_aborted --wait"
    )]
    Raise {
        /// What went wrong
        #[arg(long)]
        reason: Reason,
        /// Keep your seat, unless the host is silent and the table closes
        #[arg(long)]
        stay: bool,
        #[command(flatten)]
        query: QueryArgs,
    },
    /// Check the result of your last dispute, or of your payout if you raised none
    #[command(after_help = "Example:\n  cutcard dispute check \"$LINK\" --json")]
    Check(QueryArgs),
}

#[derive(clap::Args)]
struct QueryArgs {
    #[command(flatten)]
    claim: ClaimArgs,
    /// Poll until the result is no longer pending
    #[arg(long)]
    wait: bool,
    /// Print JSON, with each cashier's signed result
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args, global: &GlobalArgs) -> anyhow::Result<ExitCode> {
    let (Command::Raise { query, .. } | Command::Check(query)) = &args.command;
    let home = global.resolve_home()?;
    let identity = query.claim.load_identity(&home)?;
    let evidence = query.claim.load_evidence(&home)?;
    let mut dispute = match args.command {
        Command::Raise { reason, stay, .. } => Dispute::raise(identity, evidence, reason, !stay),
        Command::Check(_) => Dispute::query_existing(identity, evidence),
    };
    let result = block_on(async {
        let result = dispute.fetch_result().await?;
        if result.outcome != Outcome::Pending || !query.wait {
            return Ok(result);
        }
        format_result_lines(&result).for_each(|line| eprintln!("{line}"));
        Ok(dispute.wait_for_result().await?)
    })?;
    if query.json {
        output::print_json(&result)?;
    } else {
        let total = result.chips.map(|chips| format!(": {chips} paid out in all"));
        output::print_line(format_args!("{}{}", result.outcome, total.unwrap_or_default()))?;
        for line in format_result_lines(&result) {
            output::print_line(format_args!("  {line}"))?;
        }
    }
    Ok(ExitCode::from(match result.outcome {
        Outcome::Paid | Outcome::Refunded => 0,
        Outcome::Rejected => 1,
        Outcome::Pending => 3,
    }))
}

/// Formats one line for each cashier, with its signed result or its error.
pub(super) fn format_result_lines(result: &QuorumResult) -> impl Iterator<Item = String> {
    let findings = result.findings.iter().map(|SignedDisputeResult { finding, .. }| {
        let cashier = finding.cashier.format_short();
        format!("cashier {cashier} signs \"{}\": {}", finding.outcome, finding.reason)
    });
    findings.chain(result.failures.iter().cloned()).map(|line| output::escape_controls(&line))
}
