//! Wall-clock times of the commands that read a ledger, on 10, 1,000 and 10,000 hands.
//!
//! The ledgers are heads-up, which makes them much faster to generate. They are cached in
//! `target/`.

use std::path::Path;

use anyhow::{Result, ensure};

use crate::program::{self, build_cutcard_command, measure_median_run};
use crate::report::Report;

pub const TYPICAL_HAND_COUNT: u32 = 1_000;
pub const LARGE_HAND_COUNT: u32 = 10 * TYPICAL_HAND_COUNT;

pub fn run(report: &mut Report) -> Result<()> {
    report.add_timing(
        "start and end: --version",
        measure_median_run(21, &mut build_cutcard_command("--version")?)?.wall_time,
    );
    let small = ensure_ledger("sealed", 10)?;
    report.add_timing(
        "verify 10 hands",
        measure_median_run(11, &mut build_cutcard_command(&format!("verify {small}"))?)?.wall_time,
    );

    let [typical_ledger, large_ledger] =
        [ensure_ledger("sealed", TYPICAL_HAND_COUNT)?, ensure_ledger("sealed", LARGE_HAND_COUNT)?];
    let verify = |runs, file: &str, threads: u32, hands: u32| {
        let run = measure_median_run(
            runs,
            &mut build_cutcard_command(&format!("verify {file} --threads {threads}"))?,
        )?;
        ensure!(run.stdout.starts_with(&format!("valid: {hands} hands")), "{}", run.stdout);
        Ok(run)
    };
    let one_thread = verify(5, &typical_ledger, 1, TYPICAL_HAND_COUNT)?;
    let two_threads = verify(5, &typical_ledger, 2, TYPICAL_HAND_COUNT)?;
    let large_run = verify(1, &large_ledger, 2, LARGE_HAND_COUNT)?;
    report.add_speedup(
        "verify 1,000 hands on two threads",
        two_threads.wall_time,
        "one thread",
        one_thread.wall_time,
        1.8,
    );
    report.add_ratio_limit(
        "verify 10,000 hands on two threads",
        large_run.wall_time,
        "10 × 1,000",
        10 * two_threads.wall_time,
        1.1,
    );
    report.add_upper_bound("… in memory", large_run.peak_megabytes, 100.0, "MB");

    // Each of these commands audits the ledger as it reads, so its time beyond `verify` is its own
    // work.
    let readers = ["stats", "show", "table settle"].map(str::to_owned).into_iter();
    let exports = ["json", "phh", "pokerstars"]
        .map(|format| format!("export --out /dev/null --format {format}"));
    for arguments in readers.chain(exports) {
        let label = arguments.replace("--out /dev/null ", "");
        let [first, second] = [&typical_ledger, &large_ledger]
            .map(|file| program::run(&mut build_cutcard_command(&format!("{arguments} {file}"))?));
        let second = second?;
        report.add_ratio_limit(
            &format!("{label}, 1,000 hands"),
            first?.wall_time,
            "verify",
            two_threads.wall_time,
            1.5,
        );
        report.add_ratio_limit(
            &format!("… 10,000, in {:.0} MB", second.peak_megabytes),
            second.wall_time,
            "verify",
            large_run.wall_time,
            1.5,
        );
    }
    for hands in [TYPICAL_HAND_COUNT, LARGE_HAND_COUNT] {
        let file = ensure_ledger("referee", hands)?;
        for arguments in [
            "verify",
            "export --out /dev/null --format falken",
            "export --out /dev/null --format hrv1",
        ] {
            let label =
                format!("{}, {hands} referee hands", arguments.replace("--out /dev/null ", ""));
            report.add_timing(
                &label,
                measure_median_run(3, &mut build_cutcard_command(&format!("{arguments} {file}"))?)?
                    .wall_time,
            );
        }
    }
    Ok(())
}

/// Returns the path of a cached ledger, generating it if it does not exist.
pub fn ensure_ledger(deal: &str, hands: u32) -> Result<String> {
    let file = format!("target/bench-{deal}-{hands}.ledger");
    if !Path::new(&file).exists() {
        let bots = "--seats 2 --strategy call --strategy tight --seed 1";
        let played = program::run(&mut build_cutcard_command(&format!(
            "arena --deal {deal} {bots} --hands {hands} --out {file}"
        ))?)?;
        eprintln!(
            "arena played {hands} {deal} hands in {:.2?}, in {:.0} MB",
            played.wall_time, played.peak_megabytes
        );
    }
    Ok(file)
}
