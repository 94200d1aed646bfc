//! `cutcard table settle`

use std::process::ExitCode;

use cutcard_protocol::audit::SettlementError;
use cutcard_protocol::{Settlement, Verdict};

use crate::ledgers::{Source, audit_source, print_findings};
use crate::{GlobalArgs, output};

#[derive(clap::Args)]
pub struct Args {
    /// A ledger file, or the table's link
    #[arg(value_name = "FILE|LINK")]
    source: Source,
    /// Print CSV
    #[arg(long)]
    csv: bool,
    /// Print JSON
    #[arg(long, conflicts_with = "csv")]
    json: bool,
}

#[derive(serde::Serialize)]
struct JsonSettlement<'a> {
    #[serde(flatten)]
    settlement: &'a Settlement,
    /// `incomplete` for an excerpt, whose `debts` are unknown and so empty.
    verdict: Verdict,
}

pub fn run(Args { source, csv, json }: Args, global: &GlobalArgs) -> anyhow::Result<ExitCode> {
    let conclusion = audit_source(&source, global.resolve_home().ok().as_ref(), |_| Ok(()))?;
    print_findings(&conclusion.report);
    for description in &conclusion.report.unchecked {
        eprintln!("unchecked: {}", output::escape_controls(description));
    }
    let result = conclusion.compute_settlement();
    if let Err(error) = &result {
        eprintln!("{error}");
    }
    let (settlement, verdict) = match result {
        Ok(settlement) => (settlement, Verdict::Valid),
        Err(SettlementError::Excerpt { settlement, .. }) => (settlement, Verdict::Incomplete),
        Err(SettlementError::NotValid(verdict)) => return Ok(output::to_exit_code(verdict)),
    };
    match (csv, json) {
        (true, _) => {
            output::print_line(cutcard_presentation::format_settlement_csv(&settlement).trim_end())?
        }
        (_, true) => output::print_json(&JsonSettlement { settlement: &settlement, verdict })?,
        _ => print_settlement(
            &settlement,
            conclusion.table.map_or(0, |table| table.state().hands),
            verdict,
        )?,
    }
    Ok(output::to_exit_code(verdict))
}

fn print_settlement(settlement: &Settlement, hands: u64, verdict: Verdict) -> std::io::Result<()> {
    output::print_line(format_args!(
        "Hands played: {hands}\n\n{:>10} {:>10} {:>10} {:>10}  Player",
        "Bought", "Cashed out", "At table", "Net"
    ))?;
    for balance in &settlement.balances {
        output::print_line(format_args!(
            "{:>10} {:>10} {:>10} {:>+10}  {}",
            balance.paid_in, balance.cashed_out, balance.at_table, balance.net, balance.name
        ))?;
    }
    if verdict != Verdict::Valid {
        return output::print_line(
            "\nThese balances are from an excerpt of the ledger, so the debts are unknown.",
        );
    }
    output::print_line(if settlement.debts.is_empty() { "\nNobody owes anything." } else { "" })?;
    settlement.debts.iter().try_for_each(|debt| {
        output::print_line(format_args!("{} pays {} {}", debt.from, debt.to, debt.chips))
    })
}
