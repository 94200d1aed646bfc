//! `cutcard arena`: plays a match between bots and reports their win rates.

use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::atomic::Ordering;

use anyhow::ensure;
use clap::ValueEnum;
use cutcard_client::arena::{Arena, Contestant, Plain, Score, Standings};
use cutcard_protocol::{Blinds, DealMode, Form, GameSettings};
use cutcard_rules::{Chips, Game};
use serde::Serialize;

use crate::args::strategy::{FaultCounter, Program, Strategy};
use crate::output;
use crate::output::atomic_output::AtomicOutput;
use crate::runtime::on_interrupt;

/// Play a match between bots in one process, and measure their win rates
#[derive(clap::Args)]
#[command(
    after_help = "The programs and then the strategies fill the seats in order, repeating as \
    needed. Ctrl-C ends the match early and prints the report. The exit code is 1 if a program was \
    disabled.\n\nExamples:\n  \
    cutcard arena --deal plain --duplicate --seats 2 --exec 'python3 bot.py' --strategy tight\n  \
    cutcard arena --strategy call --strategy random --hands 100 --out match.ledger"
)]
pub struct Args {
    /// A shell command that runs a program which plays by JSON lines; repeatable
    #[arg(long = "exec", value_name = "CMD")]
    programs: Vec<Program>,
    /// A built-in strategy; repeatable [default: all of them, unless --exec is given]
    #[arg(long = "strategy", value_enum, value_name = "S", value_delimiter = ',')]
    strategies: Vec<Strategy>,
    /// How the cards are dealt
    #[arg(long, value_enum, value_name = "MODE", default_value = "sealed")]
    deal: Deal,
    /// The number of hands [default: 100, or 10000 with --deal plain]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=1 << 40))]
    hands: Option<u64>,
    /// Play each deck once from every seat, to reduce variance; requires --deal plain
    #[arg(long)]
    duplicate: bool,
    /// The seed that makes the match reproducible [default: random]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// The thread count for --deal plain; each thread has its own bots [default: all cores]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
    /// Write the ledger to this file, or with --deal plain the hands in PHH
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Write a chart of the winnings to this SVG file
    #[arg(long, value_name = "FILE")]
    chart: Option<PathBuf>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten, next_help_heading = "The game")]
    game: GameArgs,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Deal {
    /// Encrypted cards, with every shuffle and proof, as at a served table
    Sealed,
    /// The host deals and sees the cards, as at a served table with a referee
    Referee,
    /// No cryptography, and full stacks in each hand; for training and measurement
    Plain,
}

/// The table options that apply to a match.
#[derive(clap::Args)]
struct GameArgs {
    /// The game, as a name or a PHH code; several are played in rotation [default: holdem]
    #[arg(long = "game", value_name = "G", value_delimiter = ',')]
    games: Vec<Game>,
    /// The number of seats [default: 6]
    #[arg(long, value_name = "N")]
    seats: Option<u8>,
    /// The small and big blind [default: 1/2]
    #[arg(long, value_name = "S/B")]
    blinds: Option<Blinds>,
    /// The ante of each player [default: 0]
    #[arg(long, value_name = "N")]
    ante: Option<Chips>,
    /// Only the big blind antes, for the whole table
    #[arg(long)]
    big_blind_ante: bool,
    /// The starting stack [default: 100 big blinds]
    #[arg(long, value_name = "N")]
    stack: Option<Chips>,
    /// The turn timeout of a program, in seconds [default: 30]
    #[arg(long, value_name = "S")]
    clock: Option<u32>,
    /// All-in players may agree to run it twice
    #[arg(long)]
    run_it_twice: bool,
}

#[derive(Serialize)]
struct Report {
    hands: u64,
    seed: u64,
    /// One for each seat.
    bots: Vec<Score>,
    /// One for each bot in the list, over all its seats.
    pooled: Vec<PooledScore>,
}

#[derive(Serialize)]
struct PooledScore {
    #[serde(flatten)]
    score: Score,
    faults: u64,
    /// Whether the program stopped working, so that checks and folds were played for it.
    disabled: bool,
}

impl GameArgs {
    fn into_settings(self, deal: Deal) -> anyhow::Result<GameSettings> {
        let Self { games, seats, blinds, ante, big_blind_ante, stack, clock, run_it_twice } = self;
        let deal = (deal == Deal::Referee).then_some(DealMode::Referee);
        let options = Form {
            games,
            seats,
            blinds,
            ante,
            big_blind_ante,
            stack,
            clock,
            run_it_twice,
            deal,
            ..Form::default()
        };
        Ok(options.terms()?)
    }
}

impl Args {
    fn check_conflicts(&self) -> anyhow::Result<()> {
        let is_unencrypted = self.deal == Deal::Plain;
        let out = self.out.as_deref();
        ensure!(
            is_unencrypted || !self.duplicate,
            "--duplicate needs --deal plain: the other deal modes cannot repeat a deck"
        );
        let has_phh_extension = out
            .and_then(Path::extension)
            .is_some_and(|extension| extension == "phh" || extension == "phhs");
        ensure!(
            is_unencrypted || !has_phh_extension,
            "this deal writes a ledger; `cutcard export --format phh` turns that into PHH"
        );
        let files = [out, self.chart.as_deref()];
        ensure!(
            !files.contains(&Some(Path::new("-"))),
            "standard output is used for the report; name a file for --out and --chart"
        );
        ensure!(out.is_none() || files[0] != files[1], "--out and --chart name the same file");
        Ok(())
    }
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    args.check_conflicts()?;
    let settings = args.game.into_settings(args.deal)?;
    let is_unencrypted = args.deal == Deal::Plain;
    settings.deal.get_warning().inspect(|warning| eprintln!("{warning}"));
    let hands = args.hands.unwrap_or(if is_unencrypted { 10_000 } else { 100 });
    let strategies = match (&args.strategies[..], &args.programs[..]) {
        ([], []) => {
            Strategy::value_variants().iter().rev().take(settings.seats.into()).copied().collect()
        }
        (requested, _) => requested.to_vec(),
    };
    let faults: Vec<_> =
        args.programs.iter().map(|program| FaultCounter::new(&program.name)).collect();
    let programs = args.programs.into_iter().zip(faults.clone()).map(|(program, faults)| {
        Contestant::new(program.name.clone(), move || program.spawn_bot(faults.clone(), || {}))
    });
    let built_in = strategies
        .into_iter()
        .map(|strategy| Contestant::from_boxed(strategy.get_name(), move || strategy.create_bot()));
    // Many JSON parsers preserve only 53 bits of an integer.
    let seed = args.seed.unwrap_or_else(|| rand::random::<u64>() >> 11);
    let arena = Arena::new(settings, programs.chain(built_in).collect(), hands, seed);

    let [out, chart] =
        [args.out, args.chart].map(|path| path.as_deref().map(AtomicOutput::create_at).transpose());
    let mut out = out?;
    let chart = chart?;
    let stop = arena.stop_flag();
    let progress_bar = output::create_progress_bar(hands);
    on_interrupt(move || stop.store(true, Ordering::Relaxed))?;
    let history = out.as_mut().map(|out| out as &mut dyn Write);
    let on_progress = |standings: &Standings| progress_bar.set_position(standings.count_hands());
    let standings = match is_unencrypted {
        true => arena.plain(
            Plain { duplicate: args.duplicate, threads: args.threads },
            history,
            on_progress,
        )?,
        // With a seed, the start time is fixed so that the whole ledger is reproducible.
        false => arena.play_at_table(
            args.seed.map_or_else(cutcard_platform::now_millis, |_| 0),
            history,
            on_progress,
        )?,
    };
    progress_bar.finish_and_clear();
    out.map(AtomicOutput::commit_output).transpose()?;
    if let Some(mut file) = chart {
        file.write_all(standings.render_chart().as_bytes())?;
        file.commit_output()?;
    }

    let pooled = standings.compute_pooled_scores().into_iter().enumerate().map(|(index, score)| {
        // The programs come first in the list, and a built-in bot has no faults.
        let faults = faults.get(index);
        PooledScore {
            score,
            faults: faults.map_or(0, FaultCounter::report_total),
            disabled: faults.is_some_and(FaultCounter::is_disabled),
        }
    });
    let report = Report {
        hands: standings.count_hands(),
        seed,
        bots: standings.scores(),
        pooled: pooled.collect(),
    };
    if args.json { output::print_json(&report) } else { Ok(print_report(&report)?) }?;
    let mut exit_code = ExitCode::SUCCESS;
    for bot in report.pooled.iter().filter(|bot| bot.disabled) {
        eprintln!(
            "error: {} was disabled, so the win rates are meaningless; fix its faults above",
            bot.score.name
        );
        exit_code = ExitCode::FAILURE;
    }
    Ok(exit_code)
}

fn print_report(Report { hands, seed, bots, pooled }: &Report) -> io::Result<()> {
    // Checks and folds played for a disabled program distort its opponents' rates as much as its
    // own.
    let has_rates = pooled.iter().all(|bot| !bot.disabled);
    let has_faults = pooled.iter().any(|bot| bot.faults > 0);
    let format_faults = |cell: &str| if has_faults { format!(" {cell:>8}") } else { String::new() };
    let print_row = |Score { name, net, bb_per_100, ci95 }: &Score, bot: Option<&PooledScore>| {
        let rate = if has_rates { format!("{bb_per_100:+.1}") } else { "-".to_owned() };
        let interval = ci95
            .filter(|_| has_rates)
            .map_or_else(|| "-".to_owned(), |half_width| format!("{half_width:.1}"));
        let faults = format_faults(&bot.map_or_else(String::new, |bot| bot.faults.to_string()));
        let suffix = if bot.is_some_and(|bot| bot.disabled) { " (disabled)" } else { "" };
        output::print_line(format_args!(
            "{net:>+12} {rate:>10} {interval:>10}{faults}  {name}{suffix}"
        ))
    };
    let noun = if *hands == 1 { "hand" } else { "hands" };
    output::print_line(format_args!("{hands} {noun}, seed {seed}\n"))?;
    output::print_line(format_args!(
        "{:>12} {:>10} {:>10}{}  Bot",
        "Net",
        "bb/100",
        "±95%",
        format_faults("Faults")
    ))?;
    // Faults are counted for each bot, so a seat's row has them only if no bot has two seats.
    let has_one_seat_each = pooled.len() == bots.len();
    for (score, bot) in bots.iter().zip(pooled.iter().cycle()) {
        print_row(score, has_one_seat_each.then_some(bot))?;
    }
    if !has_one_seat_each && (pooled.len() > 1 || has_faults) {
        output::print_line("\nEach bot over all its seats")?;
        pooled.iter().try_for_each(|bot| print_row(&bot.score, Some(bot)))?;
    }
    Ok(())
}
