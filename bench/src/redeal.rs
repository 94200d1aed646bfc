//! A seat's CPU time for a re-deal, compared with an ordinary hand.

use std::time::Duration;

use anyhow::Result;
use cutcard_protocol::{Form, Step};

use crate::clock::compute_median;
use crate::in_memory_table::InMemoryTable;
use crate::report::Report;

const RUNS: usize = 9;

pub fn run(report: &mut Report) -> Result<()> {
    for (game, seats) in [("holdem", 3), ("holdem", 6), ("holdem", 9), ("omaha", 6)] {
        let runs =
            (0..RUNS).map(|_| measure_hand_and_redeal(game, seats)).collect::<Result<Vec<_>>>()?;
        let [hand, redeal] = [0, 1].map(|part| compute_median(runs.iter().map(|run| run[part])));
        let label = format!("a re-deal with its flop, for one of {seats} seats at {game}");
        report.add_ratio_limit(&label, redeal, "a hand", hand, 2.0);
    }
    Ok(())
}

fn measure_hand_and_redeal(game: &str, seats: u8) -> Result<[Duration; 2]> {
    let mut table =
        InMemoryTable::new(seats, Form { games: vec![game.parse()?], ..Form::default() })?;
    let is_betting = |table: &InMemoryTable| table.get_table().get_step() == Step::Bet;
    let hand = table.play_until(|table| table.pages.len() == 1)?;
    table.play_until(is_betting)?;
    table.seats.pop();
    table.play_until(|table| table.get_table().is_redealing())?;
    // The eagerly verifying seat has verified the whole re-deal once it has received the first
    // betting turn.
    let redeal = table.play_until(is_betting)?;
    let step_hash = table.get_table().step_hash();
    let rest = table.play_until(|table| table.get_table().step_hash() != step_hash)?;
    Ok([hand.seats[1], redeal.seats[1] + rest.seats[1]])
}
