//! `cutcard replay`: plays written hands by the rules.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Write};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Context;
use cutcard_histories::{Entry, Replay, read_entries};
use cutcard_protocol::Verdict;
use rayon::prelude::*;

use crate::output::{self, escape_controls};

/// How much text is replayed at a time. It bounds the memory.
const BATCH_BYTES: usize = 1 << 20;

/// Check PHH or PokerStars hand histories against the rules
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  cutcard replay hands.phhs\n  \
    cutcard replay --json tonight.txt hand.phh\n\n\
    Exit code: 0 all valid, 1 a hand is invalid, 3 a hand is incomplete, 2 a file cannot be read.")]
pub struct Args {
    /// .phh, .phhs or PokerStars text files; - is standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// How many threads to use [default: all cores]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
    /// Print one line of JSON for each hand, in order
    #[arg(long)]
    json: bool,
}

/// How many hands were valid, incomplete and invalid.
type VerdictCounts = [u64; 3];

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let cores = std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN);
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(args.threads.unwrap_or(cores).min(cores).get())
        .build()?;
    let mut counts = VerdictCounts::default();
    let mut unreadable = None;
    for path in &args.files {
        if let Err(error) = pool.install(|| replay_file(path, args.json, &mut counts))? {
            unreadable = Some(output::report_error(
                &error.context(format!("cannot read {}", path.display())),
            ));
        }
    }
    let [valid, incomplete, invalid] = counts;
    let hands = valid + incomplete + invalid;
    if !args.json && hands > 0 {
        let noun = if hands == 1 { "hand" } else { "hands" };
        output::print_line(format_args!(
            "{hands} {noun}: {valid} valid, {invalid} invalid, {incomplete} incomplete"
        ))?;
    }
    Ok(unreadable.unwrap_or(output::to_exit_code(match (invalid, incomplete) {
        (0, 0) => Verdict::Valid,
        (0, _) => Verdict::Incomplete,
        _ => Verdict::Invalid,
    })))
}

/// Replays and prints the hands in `path`. The outer error is a write failure, which ends the
/// command. The inner one is a read failure, after which the other files are still replayed.
fn replay_file(
    path: &Path,
    json: bool,
    counts: &mut VerdictCounts,
) -> io::Result<anyhow::Result<()>> {
    let reader: Box<dyn BufRead + Send> = match File::open(path) {
        _ if path == Path::new("-") => Box::new(BufReader::new(io::stdin())),
        Ok(file) => Box::new(BufReader::with_capacity(1 << 16, file)),
        Err(error) => return Ok(Err(error.into())),
    };
    let file = path.display().to_string();
    let mut entries = read_entries(reader);
    let (mut batch, mut read) = next_batch(&mut entries);
    if batch.is_empty() {
        let none = "it holds no hand in PHH or PokerStars text (UTF-8, in English)";
        return Ok(read.map_err(anyhow::Error::from).and(None.context(none)));
    }
    while !batch.is_empty() {
        let line = |entry: &Entry| {
            let replay = entry.replay_hand();
            (
                replay.verdict,
                if json {
                    format_json_line(&file, entry, &replay)
                } else {
                    format_text_line(&file, entry, &replay)
                },
            )
        };
        let (next, lines) = rayon::join(
            || if read.is_ok() { Some(next_batch(&mut entries)) } else { None },
            || batch.par_iter().map(line).collect::<Vec<_>>(),
        );
        lines.iter().for_each(|&(verdict, _)| counts[verdict as usize] += 1);
        io::stdout()
            .write_all(lines.into_iter().map(|(_, line)| line).collect::<String>().as_bytes())?;
        let Some((next_entries, next_read)) = next else { break };
        batch = next_entries;
        read = next_read;
    }
    Ok(read.map_err(Into::into))
}

/// Reads about `BATCH_BYTES` of hands. The result is the read error, if one ended the batch.
fn next_batch(
    entries: &mut impl Iterator<Item = io::Result<Entry>>,
) -> (Vec<Entry>, io::Result<()>) {
    let mut batch = Vec::new();
    let mut bytes = 0;
    while bytes < BATCH_BYTES {
        match entries.next() {
            Some(Ok(entry)) => {
                // An empty hand uses memory too.
                bytes += entry.byte_count().max(512);
                batch.push(entry);
            }
            Some(Err(error)) => return (batch, Err(error)),
            None => break,
        }
    }
    (batch, Ok(()))
}

/// Formats the JSON directly, because amounts are exact decimals and `serde_json` would
/// convert them to floats.
fn format_json_line(file: &str, entry: &Entry, replay: &Replay) -> String {
    let stacks = replay.stacks.as_ref().map_or_else(
        || "null".to_owned(),
        |stacks| {
            format!("[{}]", stacks.iter().map(ToString::to_string).collect::<Vec<_>>().join(","))
        },
    );
    let [action, message, file, hand]: [serde_json::Value; 4] = [
        replay.action.into(),
        replay.message.as_deref().into(),
        file.into(),
        replay.hand.as_deref().into(),
    ];
    let verdict = replay.verdict;
    let line = entry.line();
    format!(
        "{{\"verdict\":\"{verdict}\",\"stacks\":{stacks},\"action\":{action},\"message\":{message},\
        \"file\":{file},\"line\":{line},\"hand\":{hand}}}\n"
    )
}

fn format_text_line(file: &str, entry: &Entry, replay: &Replay) -> String {
    let hand = replay.hand.as_ref().map(|hand| format!("hand {hand}"));
    let summary: Vec<String> =
        hand.into_iter().chain(replay.game.map(|game| game.get_name().to_owned())).collect();
    let summary =
        if summary.is_empty() { String::new() } else { format!(" ({})", summary.join(", ")) };
    let stacks = replay.stacks.as_ref().map(|stacks| {
        let stacks = stacks
            .iter()
            .enumerate()
            .map(|(player, stack)| format!("{} {stack}", replay.get_player_name(player)));
        stacks.collect::<Vec<_>>().join(", ")
    });
    let details: Vec<String> = replay.message.clone().into_iter().chain(stacks).collect();
    escape_controls(&format!(
        "{file}:{}: {}{summary}: {}",
        entry.line(),
        replay.verdict,
        details.join("; ")
    )) + "\n"
}
