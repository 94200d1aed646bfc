//! Verification of referee deals from their JSON records, compared with a Node script that uses
//! viem.

use std::io::Write;

use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use cutcard_chains::falken::{Player, Record};
use cutcard_deck::referee::{Address, Deal, Round, Salt, Variant};
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};

use crate::clock::measure_median;
use crate::program::npm_install;
use crate::report::Report;

const HAND_COUNT: u32 = 200;

pub fn run(report: &mut Report) -> Result<()> {
    npm_install("bench/viem")?;

    let mut rng = StdRng::seed_from_u64(1);
    for seats in [2, 6, 9] {
        let mut records: Vec<Record> =
            (1..=HAND_COUNT).map(|round| build_record(round.into(), seats, &mut rng)).collect();
        // One hand has a wrong board, so that neither implementation can pass without verifying.
        records[7].claimed.board.reverse();
        let expected: Vec<bool> = (0..HAND_COUNT).map(|hand| hand != 7).collect();
        let lines: String = records.iter().map(|record| format!("{}\n", json!(record))).collect();

        let ours = measure_median(21, || {
            let records = Record::read_all(lines.as_bytes())?;
            let valid = records
                .iter()
                .map(|record| record.as_ref().is_ok_and(|record| record.verify().is_ok()));
            ensure!(valid.eq(expected.iter().copied()), "Cutcard's verdicts are wrong");
            Ok(())
        })?;
        let peer = run_viem(&lines)?;
        ensure!(peer["valid"] == json!(expected), "the script's verdicts are wrong");
        let theirs = Duration::from_micros(
            peer["microseconds"].as_u64().context("the script gave no time")?,
        );
        report.add_speedup(
            &format!("falken: check a deal, {seats} players"),
            ours / HAND_COUNT,
            "viem",
            theirs / HAND_COUNT,
            10.0,
        );
    }
    Ok(())
}

/// A hold'em hand in which every card is shown.
fn build_record(round: u64, seats: usize, rng: &mut StdRng) -> Record {
    let round = Round { contract: rng.random(), match_id: rng.random(), round };
    let (addresses, salts): (Vec<Address>, Vec<Salt>) =
        (0..seats).map(|_| rng.random::<(Address, Salt)>()).unzip();
    let deal = Deal::new(&round.derive_seed(&salts));
    let players = addresses
        .iter()
        .zip(&salts)
        .map(|(address, salt)| Player::new(*address, round.commit_salt(address, salt)));
    let receipt = round.compute_receipt(Variant::Holdem, &addresses, deal.leaves());
    let record = Record::new(round, Variant::Holdem, players.collect(), receipt)
        .with_salts(salts.into_iter().map(Some));
    let record = record.with_board(&deal.deck()[2 * seats..][..5]);
    (0..seats).fold(record, |record, seat| record.with_hand(seat, &deal.deck()[2 * seat..][..2]))
}

fn run_viem(lines: &str) -> Result<Value> {
    let mut node = Command::new("node");
    let node = node.arg("bench/viem/check.ts").stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut node = node.spawn().context("cannot start node")?;
    node.stdin.take().context("the input is piped")?.write_all(lines.as_bytes())?;
    serde_json::from_slice(&node.wait_with_output()?.stdout).context("the script failed")
}
