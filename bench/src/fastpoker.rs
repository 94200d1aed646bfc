//! Auditing fast.poker hands, compared with a Node script that uses js-sha3, and crawling an RPC
//! node with high latency.
//!
//! The checks alone are timed in CPU time. Whole commands are timed by the wall clock.

#[allow(dead_code, reason = "the command's tests use the rest")]
#[path = "../../crates/cli/tests/it/fastpoker/node.rs"]
mod node;
#[path = "../../crates/cli/tests/it/fastpoker/table.rs"]
mod table;

use std::fs;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use cutcard_chains::fastpoker::{
    Accounts, Auditor, Chunk, Proofs, Records, Scope, Seeds, Sourced, files,
};
use serde_json::{Value, json};

use self::node::Node;
use self::table::{Hand, TABLE};
use crate::clock::{compute_median, measure_median};
use crate::program::{
    self, RunResult, build_command, build_cutcard_command, npm_install, run_expecting_code,
};
use crate::report::Report;

const CHECKED_HAND_COUNT: u32 = 1_000;
const CRAWLED_HAND_COUNT: u32 = 10_000;
/// A sequential crawl of all hands takes 25 minutes, so it is timed on this many and extrapolated.
const SEQUENTIAL_HAND_COUNT: u32 = 100;
const LATENCY: Duration = Duration::from_millis(50);
/// This hand has an invalid proof, so that neither implementation can pass without verifying.
const CORRUPT_HAND: u64 = 7;

pub fn run(report: &mut Report) -> Result<()> {
    let directory = tempfile::tempdir()?;
    npm_install("bench/js-sha3")?;
    let mut hands = table::generate_hands(CRAWLED_HAND_COUNT.into());
    hands[CORRUPT_HAND as usize - 1].openings[8].proof[0][0] ^= 1;
    measure_checks(report, directory.path(), &hands[..CHECKED_HAND_COUNT as usize])?;
    measure_crawls(report, directory.path(), &hands)
}

/// Runs `cutcard fastpoker` in `directory`, and expects the exit code `code`.
fn run_fastpoker(directory: &Path, code: i32, action: &str, flags: &str) -> Result<RunResult> {
    run_expecting_code(
        code,
        build_cutcard_command(&format!("fastpoker {action} {TABLE} {flags}"))?
            .current_dir(directory),
    )
}

fn measure_checks(report: &mut Report, directory: &Path, hands: &[Hand]) -> Result<()> {
    let chunks =
        hands.iter().map(|hand| hand.report.to_chunks()).collect::<Result<Vec<_>, _>>()?.concat();
    let chunks: Vec<Vec<u8>> = chunks.iter().map(Chunk::encode).collect();
    let proofs: Proofs =
        hands.iter().map(|hand| (hand.report.hand, hand.openings.clone())).collect();
    let ours = measure_median(21, || {
        let mut records = Records::new(TABLE);
        for bytes in &chunks {
            records.add_chunk(Sourced { value: Chunk::decode(bytes)?, source: None });
        }
        let mut auditor = Auditor::new(TABLE, Scope::default(), &Accounts::default(), &proofs);
        let audits =
            records.hands.iter().filter_map(|(&hand, evidence)| auditor.audit_hand(hand, evidence));
        let failed = audits.filter(|audit| !audit.findings.is_empty()).map(|audit| audit.hand);
        ensure!(failed.eq([CORRUPT_HAND]), "Cutcard's verdicts are wrong");
        Ok(())
    })?;

    let transactions: String =
        table::build_transactions(hands).map(|transaction| format!("{transaction}\n")).collect();
    let proofs: String =
        proofs.iter().map(|(&hand, openings)| files::write_proofs(hand, openings)).collect();
    fs::write(directory.join("transactions"), transactions)?;
    fs::write(directory.join("proofs"), proofs)?;
    let script = std::path::absolute("bench/js-sha3/verify.ts")?;
    let peer = |passes| {
        let run = program::run(
            build_command("node", "")
                .arg(&script)
                .args(["transactions", "proofs", passes])
                .current_dir(directory),
        )?;
        let result: Value = serde_json::from_str(&run.stdout).context("the script failed")?;
        ensure!(result["failed"] == json!([CORRUPT_HAND]), "the script's verdicts are wrong");
        Ok((run.wall_time, Duration::from_micros(result["microseconds"].as_u64().unwrap_or(0))))
    };
    report.add_speedup(
        "fastpoker: check a hand with nine proofs",
        ours / CHECKED_HAND_COUNT,
        "js-sha3",
        peer("7")?.1 / CHECKED_HAND_COUNT,
        10.0,
    );

    let mut samples = Vec::new();
    for _ in 0..5 {
        let run =
            run_fastpoker(directory, 1, "verify", "--transactions transactions --proofs proofs")?;
        ensure!(run.stdout.ends_with("(999 valid, 0 incomplete, 1 invalid)\n"), "{}", run.stdout);
        samples.push(run.wall_time);
    }
    let label = "fastpoker: the whole command, 1,000 saved hands";
    report.add_speedup(label, compute_median(samples), "js-sha3 and bs58", peer("0")?.0, 10.0);
    Ok(())
}

fn measure_crawls(report: &mut Report, directory: &Path, hands: &[Hand]) -> Result<()> {
    let node = Node::with_transactions([]);
    let mut published = 0;
    let mut publish = |count: u32| {
        let mut ledger = node.lock_ledger();
        ledger.add_transactions(table::build_transactions(&hands[published..count as usize]));
        published = count as usize;
        ledger.set_account(
            Seeds::SlimBuffer(TABLE),
            &table::encode_slim_buffer(&hands[published - 1]),
        );
    };
    let verify = |count: u32, latency, flags: &str| {
        node.lock_ledger().latency = latency;
        let run =
            run_fastpoker(directory, 0, "verify", &format!("--rpc {} --json {flags}", node.url))?;
        let result: Value = serde_json::from_str(&run.stdout)?;
        let audited = result["hands"].as_array().map(Vec::len);
        ensure!(
            result["verdict"] == "valid" && audited == Some(count as usize),
            "{}",
            result["findings"]
        );
        eprintln!(
            "{count} hands, {latency:?} latency: {:.2?}, peak memory {:.0} MB",
            run.wall_time, run.peak_megabytes
        );
        Ok(run.wall_time)
    };
    let index = |new: u32| {
        node.lock_ledger().served_count = 0;
        let run = run_fastpoker(directory, 0, "index", &format!("--rpc {} --once", node.url))?;
        ensure!(
            node.lock_ledger().served_count == 3 * new as usize,
            "the index fetched more or less than what was new"
        );
        Ok(run.wall_time)
    };

    publish(SEQUENTIAL_HAND_COUNT);
    let sequential_time = verify(SEQUENTIAL_HAND_COUNT, LATENCY, "--concurrency 1")?
        * (CRAWLED_HAND_COUNT / SEQUENTIAL_HAND_COUNT);
    for count in [1_000, 3_000, CRAWLED_HAND_COUNT - 10] {
        publish(count);
        verify(count, Duration::ZERO, "")?;
    }
    report.add_timing("fastpoker: index 9,990 hands, no latency", index(CRAWLED_HAND_COUNT - 10)?);
    publish(CRAWLED_HAND_COUNT);
    report.add_timing("fastpoker: index the next 10", index(10)?);
    report.add_timing(
        "fastpoker: crawl 10,000 hands, no latency",
        verify(CRAWLED_HAND_COUNT, Duration::ZERO, "")?,
    );
    let label = "fastpoker: crawl 10,000 hands, 50 ms latency";
    let peer = "one at a time (100 hands, scaled)";
    report.add_speedup(
        label,
        verify(CRAWLED_HAND_COUNT, LATENCY, "")?,
        peer,
        sequential_time,
        10.0,
    );
    Ok(())
}
