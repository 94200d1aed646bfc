//! Compares `cutcard arena --deal plain` with `rs_poker`'s arena and PokerKit: six-player hold'em
//! on one thread.
//!
//! Cutcard's time covers the whole command, including the CPU time of bot processes. A peer's time
//! covers only the hands.

use std::time::Duration;

use anyhow::ensure;
use rand::SeedableRng;
use rand::rngs::SmallRng;
use rs_poker::arena::agent::{CallingAgent, CallingAgentGenerator};
use rs_poker::arena::competition::{HoldemCompetition, StandardSimulationIterator};
use rs_poker::arena::{Agent, AgentGenerator, GameStateBuilder, HoldemSimulationBuilder};

use crate::clock;
use crate::program::{build_cutcard_command, measure_median_run, run_pokerkit};
use crate::report::Report;

pub fn run(report: &mut Report) -> anyhow::Result<()> {
    let label = "A plain hand of six calling bots";
    let calling = measure_hand(500_000, "--strategy call")?;
    report.add_speedup(
        label,
        calling,
        "rs_poker 5.1.0, a competition",
        measure_rs_poker_match(50_000)?,
        2.0,
    );
    report.add_speedup(
        label,
        calling,
        "rs_poker 5.1.0, bare hands",
        measure_rs_poker_hand(50_000)?,
        2.0,
    );
    let (time, hands) = run_pokerkit("bench/arena/peer.py")?;
    report.add_speedup(label, calling, "PokerKit 0.7.7", time / hands, 200.0);
    for (label, hands, bots) in [
        ("… written as PHH", 100_000, "--strategy call --out /dev/null"),
        (
            "… with one of them in Python, by --exec",
            5_000,
            "--exec bench/arena/call.py --strategy call,call,call,call,call",
        ),
        ("… with all six in Python", 2_000, "--exec bench/arena/call.py"),
        ("A plain hand of six tight bots", 10_000, "--strategy tight"),
    ] {
        report.add_timing(label, measure_hand(hands, bots)?);
    }
    Ok(())
}

/// Returns the CPU time of one hand, averaged over a match of `hands` hands.
fn measure_hand(hands: u32, bots: &str) -> anyhow::Result<Duration> {
    Ok(measure_median_run(
        3,
        &mut build_cutcard_command(&format!(
            "arena --deal plain --threads 1 --hands {hands} {bots}"
        ))?,
    )?
    .cpu_time
        / hands)
}

/// Plays independent hands with a fast generator and no totals, which is the peer's fastest mode.
fn measure_rs_poker_hand(hands: u32) -> anyhow::Result<Duration> {
    let runtime = tokio::runtime::Builder::new_current_thread().build()?;
    let play = async || {
        for seed in 0..hands {
            let state = GameStateBuilder::new()
                .num_players_with_stack(6, 200.0)
                .blinds(2.0, 1.0)
                .build()?;
            let agents =
                (0..6).map(|_| Box::new(CallingAgent::new("call")) as Box<dyn Agent>).collect();
            let hand = HoldemSimulationBuilder::default().game_state(state).agents(agents);
            let mut hand = hand.build_with_rng(SmallRng::seed_from_u64(seed.into()))?;
            hand.run().await;
            ensure!(hand.game_state.board.len() == 5, "rs_poker did not reach the river");
        }
        Ok(())
    };
    Ok(clock::measure_median(3, || runtime.block_on(play()))? / hands)
}

/// Plays a match and totals its results in the peer, as `cutcard arena` does.
fn measure_rs_poker_match(hands: u32) -> anyhow::Result<Duration> {
    let runtime = tokio::runtime::Builder::new_current_thread().build()?;
    let play = || {
        let state =
            GameStateBuilder::new().num_players_with_stack(6, 200.0).blinds(2.0, 1.0).build()?;
        let agents = (0..6)
            .map(|_| Box::<CallingAgentGenerator>::default() as Box<dyn AgentGenerator>)
            .collect();
        let deals = StandardSimulationIterator::new(agents, Vec::new(), std::iter::repeat(state));
        Ok(runtime.block_on(HoldemCompetition::new(deals).run(hands as usize))?.len())
    };
    Ok(clock::measure_median(3, play)? / hands)
}
