//! `cutcard stats`: results and style of the players of some ledgers.

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::ensure;
use cutcard_histories::stats::{ChiSquare, DeckTest, PlayerStats, Report, Stats};
use cutcard_protocol::{HandRecord, Hash, Kind, Verdict};
use rayon::prelude::*;

use crate::GlobalArgs;
use crate::ledgers::{Source, audit_source, print_findings};
use crate::output::{self, escape_controls};

/// How many hands are counted at a time, on all cores.
const BATCH_SIZE: usize = 512;

/// Rank the players in ledgers, and test the face-up cards for uniformity
#[derive(clap::Args)]
#[command(after_help = "Each ledger is audited first, and only hands that pass are counted.\n\n\
    Examples:\n  cutcard stats \"$LINK\"\n  cutcard stats january.ledger february.ledger --json")]
pub struct Args {
    /// Ledger files, or tables' links. A hand that is in several counts once
    #[arg(required = true, value_name = "FILE|LINK")]
    sources: Vec<Source>,
    /// Print one line of JSON
    #[arg(long)]
    json: bool,
}

#[derive(serde::Serialize)]
struct JsonReport<'a> {
    verdict: Verdict,
    #[serde(flatten)]
    report: &'a Report,
}

pub fn run(args: Args, global: &GlobalArgs) -> anyhow::Result<ExitCode> {
    let mut stats = Stats::default();
    let mut batch = Vec::new();
    let mut verdict = Verdict::Valid;
    // A fingerprint of each counted hand, by table and hand number, to detect conflicting ledgers.
    let mut fingerprints = HashMap::<(Hash, u64), u64>::new();
    let hasher = RandomState::new();
    let home = global.resolve_home().ok();
    for source in &args.sources {
        let conclusion = audit_source(source, home.as_ref(), |page| {
            let Some(record) = page.get_finished_hand() else { return Ok(()) };
            let hand = &record.hand;
            let final_stacks = hand.outcome().map(|outcome| &outcome.stacks);
            let fingerprint = hasher.hash_one((hand.board(), hand.actions().len(), final_stacks));
            match fingerprints.insert((record.table.id(), record.number), fingerprint) {
                None => batch.push(record.clone()),
                Some(earlier) => ensure!(
                    earlier == fingerprint,
                    "{source} and an earlier ledger of the same table differ in hand {}; give both \
                     to `cutcard verify`",
                    record.number
                ),
            }
            if batch.len() == BATCH_SIZE {
                add_batch(&mut stats, std::mem::take(&mut batch));
            }
            Ok(())
        })?;
        let audit = conclusion.report;
        // A prize depends on every hand, so an invalid ledger gives none.
        if let Some(table) = conclusion.table.filter(|_| audit.verdict != Verdict::Invalid) {
            stats.add_tournament(&table);
        }
        if audit.verdict != Verdict::Valid {
            eprintln!(
                "{}: only the hands that passed the audit are counted",
                escape_controls(&source.to_string())
            );
            print_findings(&audit);
        }
        verdict = verdict.max(audit.verdict);
    }
    add_batch(&mut stats, batch);
    let report = stats.build_report();
    if args.json {
        output::print_json(&JsonReport { verdict, report: &report })?;
    } else {
        print_report(&report)?;
    }
    Ok(output::to_exit_code(verdict))
}

/// Merges in a fixed order, so that the sums of floats are the same on any number of threads.
fn add_batch(stats: &mut Stats, records: Vec<Arc<HandRecord>>) {
    let part = |records: &[Arc<HandRecord>]| {
        let mut part = Stats::default();
        records.iter().for_each(|record| part.add_hand(record));
        part
    };
    records
        .par_chunks(16)
        .map(part)
        .collect::<Vec<_>>()
        .into_iter()
        .for_each(|part| stats.merge(part));
}

fn print_report(report: &Report) -> std::io::Result<()> {
    output::print_line(format_args!(
        "{} {}",
        report.hands,
        if report.hands == 1 { "hand" } else { "hands" }
    ))?;
    if report.players.is_empty() {
        return Ok(());
    }
    // The name is the last column, since its display width depends on its script.
    let head = ["#", "Hands", "Net", "bb/100", "VPIP", "PFR", "Aggr.", "All-ins", "Luck"]
        .map(String::from);
    let rows = report
        .players
        .iter()
        .enumerate()
        .map(|(index, player)| (format_cells(index + 1, player), format_label(player)));
    let rows: Vec<_> = std::iter::once((head, "Player".to_owned())).chain(rows).collect();
    let width =
        |column: usize| rows.iter().map(|(cells, _)| cells[column].len()).max().unwrap_or(0);
    let widths: [usize; 9] = std::array::from_fn(width);
    output::print_line("")?;
    for (cells, label) in &rows {
        let cells: String =
            cells.iter().zip(widths).map(|(cell, width)| format!("{cell:>width$}  ")).collect();
        output::print_line(format_args!("{cells}{label}"))?;
    }
    if report.players.iter().any(|player| player.tournaments > 0) {
        output::print_line(
            "\nNet counts a sit-and-go as its prize less its fee. bb/100, All-ins and Luck \
             cover cash hands.",
        )?;
    }
    report
        .open_cards
        .iter()
        .try_for_each(|test| output::print_line(format_args!("\n{}", format_deck_test(test))))
}

fn format_cells(rank: usize, player: &PlayerStats) -> [String; 9] {
    let percent =
        |share: Option<f64>| share.map_or_else(|| "-".to_owned(), |share| format!("{share:.0}%"));
    [
        rank.to_string(),
        player.hands.to_string(),
        format!("{:+}", player.net),
        player.bb_per_100.map_or_else(|| "-".to_owned(), |rate| format!("{rate:+.1}")),
        percent(player.vpip),
        percent(player.pfr),
        player.aggression.map_or_else(|| "-".to_owned(), |factor| format!("{factor:.1}")),
        player.all_ins.to_string(),
        format!("{:+}", player.all_in_luck.round() as i64),
    ]
}

fn format_label(player: &PlayerStats) -> String {
    let bot = if player.kind == Kind::Person { "" } else { ", bot" };
    format!("{} ({}{bot})", escape_controls(player.name.as_str()), player.id.format_short())
}

fn format_deck_test(test: &DeckTest) -> String {
    let DeckTest { deck, cards, needed, .. } = test;
    let (Some(card), Some(rank), Some(suit)) = (test.by_card, test.by_rank, test.by_suit) else {
        return format!(
            "Open cards of the {deck}-card deck: not tested, with {cards} \
             of the {needed} needed."
        );
    };
    let p = |test: ChiSquare| {
        if test.p < 0.001 { "p < 0.001".to_owned() } else { format!("p = {:.3}", test.p) }
    };
    format!(
        "Open cards of the {deck}-card deck: {cards} against a uniform deal, by card {}, by \
        rank {}, by suit {}.\n\
        A fair deal gives p below 0.01 in one test of a hundred.",
        p(card),
        p(rank),
        p(suit)
    )
}
