//! Settlements as CSV.

use cutcard_protocol::{Name, Settlement};

/// Quotes `name` as one cell. A leading apostrophe stops a spreadsheet from evaluating a formula.
fn format_name_cell(name: &Name) -> String {
    let prefix = if name.as_str().starts_with(['=', '+', '-', '@']) { "'" } else { "" };
    format!("\"{prefix}{}\"", name.as_str().replace('"', "\"\""))
}

/// Formats `settlement` as two tables with a blank line between them: balances, then debts.
pub fn format_settlement_csv(settlement: &Settlement) -> String {
    let mut csv = String::from("player,paid_in,cashed_out,at_table,net\n");
    for balance in &settlement.balances {
        csv += &format!(
            "{},{},{},{},{}\n",
            format_name_cell(&balance.name),
            balance.paid_in,
            balance.cashed_out,
            balance.at_table,
            balance.net
        );
    }
    csv += "\nfrom,to,chips\n";
    for debt in &settlement.debts {
        let payer = format_name_cell(&debt.from);
        let payee = format_name_cell(&debt.to);
        csv += &format!("{payer},{payee},{}\n", debt.chips);
    }
    csv
}
