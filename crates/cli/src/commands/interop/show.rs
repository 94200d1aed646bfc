//! `cutcard show`

use std::collections::HashSet;
use std::process::ExitCode;

use anyhow::{Context, ensure};
use cutcard_chains::pangea::{Author, Joins, Key, TableView};
use cutcard_protocol::ledger::Page;

use super::pangea::print_record;
use crate::ledgers::{Source, audit_source, print_findings};
use crate::{GlobalArgs, output};
use cutcard_protocol::audit::Conclusion;

/// Show a table's state as Pangea's keys, by identity, derived from its ledger
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  cutcard show \"$LINK\"\n  \
    cutcard show friday.ledger --hand 12 --id table --key t_betting_state --all")]
pub struct Args {
    /// A ledger file, or a table's link
    #[arg(value_name = "FILE|LINK")]
    source: Source,
    /// Only this identity: dealer, table, cashier, a player's name, or the first hex digits of a
    /// key
    #[arg(long, value_name = "NAME")]
    id: Option<String>,
    /// Only this key, such as t_table_info
    #[arg(long)]
    key: Option<Key>,
    /// The hand [default: the one in progress, or else the last]
    #[arg(long, value_name = "N")]
    hand: Option<u64>,
    /// Show every value that a key had during the hand, and not only its last
    #[arg(long)]
    all: bool,
    /// Print the view as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args, global: &GlobalArgs) -> anyhow::Result<ExitCode> {
    let mut joins = Joins::default();
    let mut selected = None::<(Page, Joins)>;
    let mut open_page = None;
    let mut next = Vec::new();
    let Conclusion { report, table, .. } =
        audit_source(&args.source, global.resolve_home().ok().as_ref(), |checked| {
            joins.add_page(checked.table.id(), &checked.page);
            let number = checked
                .get_finished_hand()
                .map(|hand| hand.number)
                .or(checked.table.get_hand().map(|hand| hand.number));
            if number.is_some() && args.hand.is_none_or(|requested| Some(requested) == number) {
                selected = Some((checked.page.clone(), joins.clone()));
                next.clear();
            } else if selected.as_ref().is_some_and(|(page, _)| {
                page.initial_state.page + 1 == checked.page.initial_state.page
            }) {
                next.clone_from(&checked.page.entries);
            } else if checked.signed_log_hash.is_some() {
                open_page = Some(checked.page.clone());
            }
            Ok(())
        })?;
    print_findings(&report);
    let code = output::to_exit_code(report.verdict);
    let Some(table) = table else { return Ok(code) };
    if let Some(requested) = args.hand {
        ensure!(selected.is_some(), "the ledger has no hand {requested} that passes the audit");
    }
    let fallback_page = open_page
        .unwrap_or_else(|| Page { initial_state: table.state().clone(), entries: Vec::new() });
    let (page, joins) = selected.unwrap_or((fallback_page, joins));
    let mut view = TableView::from_page(table.config(), &page, &next, &joins)?;
    args.filter_view(&mut view)?;
    if args.json { output::print_json(&view) } else { Ok(print_view(&view)?) }?;
    Ok(code)
}

impl Args {
    fn filter_view(&self, view: &mut TableView) -> anyhow::Result<()> {
        if let Some(requested) = &self.id {
            let names = view
                .identities
                .iter()
                .map(|author| author.name.clone())
                .collect::<Vec<_>>()
                .join(", ");
            let by_name = |author: &Author| author.name.eq_ignore_ascii_case(requested.trim());
            let has_name_match = view.identities.iter().any(by_name);
            view.identities.retain(|it| {
                if has_name_match { by_name(it) } else { it.id.to_string().starts_with(requested) }
            });
            view.identities
                .first()
                .with_context(|| format!("this hand has no identity {requested}, only: {names}"))?;
        }
        for Author { records, .. } in &mut view.identities {
            let mut seen = HashSet::new();
            records.reverse();
            records.retain(|it| {
                self.key.is_none_or(|key| it.key == Some(key)) && (self.all || seen.insert(it.key))
            });
            records.reverse();
        }
        view.identities.retain(|author| !author.records.is_empty());
        if let (Some(key), []) = (self.key, &view.identities[..]) {
            eprintln!(
                "Nothing stands under {key} here. docs/reference/pangea.md says which keys have a \
                counterpart."
            );
        }
        Ok(())
    }
}

fn print_view(view: &TableView) -> std::io::Result<()> {
    output::print_line(format_args!("hand {}, game {}, {}", view.hand, view.game, view.state))?;
    view.warning.map_or(Ok(()), output::print_line)?;
    for author in &view.identities {
        output::print_line(format_args!("\n{} ({:.8})", author.name, author.id))?;
        author.records.iter().try_for_each(print_record)?;
    }
    Ok(())
}
