//! The web client in Chromium, served by the host: the size of its first load, and a player's CPU
//! time compared with native ziffle.

use std::time::Duration;

use anyhow::{Context, Result};

use crate::program::{self, build_command, build_cutcard_command, npm_install};
use crate::report::Report;
use crate::ziffle_hand;

const FIRST_LOAD_GOAL_KB: f64 = 700.0;

/// The script runs as a test, so the test report goes to stderr to keep stdout for the
/// measurements.
const SCRIPT_ARGUMENTS: &str =
    "--test-reporter=spec --test-reporter-destination=stderr bench/browser/hand.ts";

pub fn run(report: &mut Report) -> Result<()> {
    npm_install("web")?;
    let figures = program::run(
        build_command("node", SCRIPT_ARGUMENTS)
            .env("CUTCARD_BIN", build_cutcard_command("")?.get_program()),
    )?
    .stdout;
    let (bytes, nanos) = figures.trim().split_once(' ').context("the script printed no figures")?;
    let ours = Duration::from_nanos(nanos.parse()?);
    let peer = ziffle_hand::measure_cost()?.player;
    report.add_speedup("sealed hand, for a player in Chromium", ours, ziffle_hand::NAME, peer, 4.0);
    report.add_upper_bound(
        "the web client's first load",
        bytes.parse::<f64>()? / 1000.0,
        FIRST_LOAD_GOAL_KB,
        "kB",
    );
    Ok(())
}
