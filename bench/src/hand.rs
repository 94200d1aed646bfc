//! A whole six-player hold'em hand in which every player calls, checks down and shows. The
//! auditor's time is that of `audit_ledger` on the encoded ledger.

use std::time::Duration;

use anyhow::{Result, ensure};
use cutcard_protocol::audit::audit_ledger;
use cutcard_protocol::{DealMode, Form, Verdict};

use crate::clock::{compute_median, measure_median};
use crate::in_memory_table::{CpuTimes, InMemoryTable};
use crate::report::Report;
use crate::ziffle_hand;

const HAND_COUNT: usize = 41;

/// The median costs of a hand.
struct Cost {
    bot: Duration,
    /// A person's seat verifies each entry on arrival, so that it can be displayed.
    person: Duration,
    dealer: Duration,
    auditor: Duration,
    bytes: usize,
}

pub fn run(report: &mut Report) -> Result<()> {
    let peer = ziffle_hand::measure_cost()?;
    let sealed = measure_hand_cost(DealMode::Sealed)?;
    let referee = measure_hand_cost(DealMode::Referee)?;
    report.add_speedup(
        "sealed hand, for a player",
        sealed.bot,
        ziffle_hand::NAME,
        peer.player,
        30.0,
    );
    report.add_speedup(
        "sealed hand, for a player who watches",
        sealed.person,
        ziffle_hand::NAME,
        peer.player,
        25.0,
    );
    report.add_speedup(
        "sealed hand, for an auditor",
        sealed.auditor,
        ziffle_hand::NAME,
        peer.auditor,
        40.0,
    );
    report.add_timing("sealed hand, for the dealer", sealed.dealer);
    report.add_speedup(
        "referee hand, for an auditor",
        referee.auditor,
        "a sealed hand",
        sealed.auditor,
        4.0,
    );
    report.add_timing("referee hand, for a player", referee.bot);
    eprintln!("a hand's page: {} bytes sealed, {} with a referee", sealed.bytes, referee.bytes);
    Ok(())
}

fn measure_hand_cost(deal: DealMode) -> Result<Cost> {
    let mut table = InMemoryTable::new(6, Form { deal: Some(deal), ..Form::default() })?;
    let hands = (1..=HAND_COUNT).map(|hands| table.play_until(|table| table.pages.len() == hands));
    let hands = hands.collect::<Result<Vec<_>>>()?;
    let file = table.encode_ledger();
    let audit_time = measure_median(5, || {
        let report = audit_ledger(&file[..], drop)?;
        ensure!(
            report.verdict == Verdict::Valid && report.hands == HAND_COUNT as u64,
            "{report:?}"
        );
        Ok(())
    })?;
    let every_other =
        |first| move |hand: &CpuTimes| hand.seats[first..].iter().step_by(2).sum::<Duration>() / 3;
    Ok(Cost {
        bot: compute_median(hands.iter().map(every_other(0))),
        person: compute_median(hands.iter().map(every_other(1))),
        dealer: compute_median(hands.iter().map(|hand| hand.dealer)),
        auditor: audit_time / HAND_COUNT as u32,
        bytes: table.pages[HAND_COUNT - 1].len(),
    })
}
