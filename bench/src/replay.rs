//! Compares `cutcard replay` with PokerKit, each from the file's text to the final stacks.

use std::fs;
use std::path::Path;

use anyhow::{Context, ensure};

use crate::program::{self, build_cutcard_command, measure_median_run, run_pokerkit};
use crate::report::Report;

pub const LARGE_FILE_HAND_COUNT: usize = 100_000;
const MEMORY_GOAL_MB: f64 = 200.0;

pub fn run(report: &mut Report) -> anyhow::Result<()> {
    let (source, hands) = load_hands()?;
    let file = "target/replay-bench.phhs";
    let write = |count: usize| {
        let tables = hands
            .iter()
            .cycle()
            .take(count)
            .enumerate()
            .map(|(index, hand)| format!("[{index}]\n{hand}\n"));
        fs::write(file, tables.collect::<String>())
    };

    write(hands.len())?;
    let ours = measure_median_run(
        5,
        &mut build_cutcard_command(&format!("replay --json --threads 1 {file}"))?,
    )?
    .cpu_time;
    let (theirs, replayed) = run_pokerkit(&format!("bench/replay/peer.py {file}"))?;
    ensure!(
        replayed as usize == hands.len(),
        "PokerKit replayed {replayed} of {} hands",
        hands.len()
    );
    let label = format!("replay {} {source} hands on one thread", hands.len());
    report.add_speedup(&label, ours, "PokerKit 0.7.7", theirs, 50.0);

    write(LARGE_FILE_HAND_COUNT)?;
    let long = program::run(&mut build_cutcard_command(&format!("replay --json {file}"))?)?;
    report.add_timing(&format!("replay {LARGE_FILE_HAND_COUNT} in one file"), long.cpu_time);
    report.add_upper_bound("… in memory", long.peak_megabytes, MEMORY_GOAL_MB, "MB");
    Ok(fs::remove_file(file)?)
}

/// Returns the name of the hands' source, and the fields of each hand.
fn load_hands() -> anyhow::Result<(&'static str, Vec<String>)> {
    let (source, text) = match std::env::var_os("CUTCARD_DATA") {
        Some(data) => {
            let read = |part| {
                let path = Path::new(&data).join(format!("phh/real-pluribus-{part}.phhs"));
                fs::read_to_string(&path).with_context(|| format!("cannot read {}", path.display()))
            };
            ("Pluribus", (1..=3).map(read).collect::<anyhow::Result<Vec<_>>>()?.join("\n"))
        }
        None => {
            eprintln!("CUTCARD_DATA is unset, so bots play the hands in place of Pluribus");
            let file = "target/replay-bench.phhs";
            program::run(&mut build_cutcard_command(&format!(
                "arena --deal plain --hands 7000 --strategy tight --seed 1 --out {file}"
            ))?)?;
            ("generated", fs::read_to_string(file)?)
        }
    };
    let text = format!("\n{text}");
    Ok((
        source,
        text.split("\n[")
            .skip(1)
            .filter_map(|table| Some(table.split_once('\n')?.1.to_owned()))
            .collect(),
    ))
}
