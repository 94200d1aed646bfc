//! A table's turn timer: how long the open step has run, and each seat's time bank and grace
//! periods.

use std::collections::{BTreeMap, BTreeSet};

use crate::config::Timeouts;
use crate::hand::Step;
use crate::messages::Countdown;
use crate::primitives::{Hash, Id, Millis};
use crate::table::Table;

/// How long the table waits for keys. A seat that posts none only sits out.
pub const KEY_TIMEOUT: Millis = 5_000;

/// How many grace periods a player gets between sitting down and leaving.
pub const MAX_GRACE_PERIODS: u8 = 3;

/// The longest time in one step for which the timer is suspended while no live seat is connected.
pub const MAX_CLOCK_SUSPENSION: Millis = 10 * 60 * 1000;

/// How much time is added to a time bank with each hand.
const BANK_REFILL_PER_HAND: Millis = 1_000;

#[derive(Clone, Copy)]
struct TimeReserve {
    bank: Millis,
    grace_period_count: u8,
}

/// A table's turn timer. It is not in the ledger, and resets when its process restarts.
pub struct Clock {
    timeouts: Timeouts,
    step_hash: Hash,
    step: Step,
    hand: u64,
    awaited: Vec<Id>,
    updated_at: Millis,
    /// Whether the timer has been running since `updated_at`.
    is_running: bool,
    /// How long the timer has run in the open step.
    elapsed: Millis,
    /// How long the timer has been suspended in the open step.
    suspended: Millis,
    reserves: BTreeMap<Id, TimeReserve>,
}

/// Whether any live seat of `table` belongs to an identity in `connected`.
pub(super) fn has_connected_seat(table: &Table, connected: &BTreeSet<Id>) -> bool {
    table
        .get_live_seats()
        .iter()
        .filter_map(|seat| table.get_party_id(seat))
        .any(|id| connected.contains(&id))
}

impl Clock {
    /// Creates a timer whose open step starts at `now`. It is suspended until [`Clock::advance_to`]
    /// reports a connected seat.
    pub fn new(table: &Table, now: Millis) -> Self {
        let mut clock = Self {
            timeouts: table.config().settings.timeouts,
            step_hash: table.step_hash(),
            step: table.get_step(),
            hand: table.hand_number(),
            awaited: Vec::new(),
            updated_at: now,
            is_running: false,
            elapsed: 0,
            suspended: 0,
            reserves: BTreeMap::new(),
        };
        clock.advance_to(table, false, now);
        clock
    }

    /// Advances the timer to `now` and to the open step of `table`. `has_connected_seat` is whether
    /// a live seat is connected.
    pub fn advance_to(&mut self, table: &Table, has_connected_seat: bool, now: Millis) {
        let gap = now.saturating_sub(self.updated_at);
        let suspension =
            if self.is_running { 0 } else { gap.min(MAX_CLOCK_SUSPENSION - self.suspended) };
        self.suspended += suspension;
        self.elapsed += gap - suspension;
        self.updated_at = now;
        // Showing is optional, so the timer does not wait for a disconnected winner.
        self.is_running = has_connected_seat || table.get_step() == Step::OptionalShow;

        let awaited: Vec<_> = table
            .get_awaited_parties()
            .without_host()
            .iter()
            .filter_map(|seat| table.get_party_id(seat))
            .collect();
        let is_new_step = table.step_hash() != self.step_hash;
        for id in std::mem::take(&mut self.awaited) {
            if is_new_step || !awaited.contains(&id) {
                self.deduct_overtime(id);
            }
        }
        self.awaited = awaited;
        if is_new_step {
            self.step_hash = table.step_hash();
            self.step = table.get_step();
            self.elapsed = 0;
            self.suspended = 0;
        }
        if std::mem::replace(&mut self.hand, table.hand_number()) != self.hand {
            self.reserves.retain(|&id, reserve| {
                reserve.bank = self.timeouts.bank.min(reserve.bank + BANK_REFILL_PER_HAND);
                table.state().find_seat(id).is_some()
            });
        }
    }

    fn get_reserve(&self, id: Id) -> TimeReserve {
        self.reserves.get(&id).copied().unwrap_or(TimeReserve {
            bank: self.timeouts.bank,
            grace_period_count: MAX_GRACE_PERIODS,
        })
    }

    fn deduct_overtime(&mut self, id: Id) {
        let overtime = self.elapsed.saturating_sub(self.timeouts.turn);
        if overtime > 0 && !matches!(self.step, Step::Keys | Step::OptionalShow) {
            let TimeReserve { bank, grace_period_count } = self.get_reserve(id);
            self.reserves.insert(
                id,
                TimeReserve {
                    bank: bank.saturating_sub(overtime),
                    grace_period_count: grace_period_count.saturating_sub((overtime > bank).into()),
                },
            );
        }
    }

    /// Returns how long the step may run before the seat of `id` times out.
    fn get_time_limit(&self, id: Id) -> Millis {
        let TimeReserve { bank, grace_period_count } = self.get_reserve(id);
        match self.step {
            Step::Keys => KEY_TIMEOUT,
            Step::OptionalShow => self.timeouts.pause * 2 / 3,
            _ => {
                self.timeouts.turn
                    + bank
                    + if grace_period_count > 0 { self.timeouts.grace } else { 0 }
            }
        }
    }

    /// Returns when every awaited seat will have timed out, if no entry arrives.
    pub fn get_deadline(&self) -> Option<Millis> {
        let remaining = self
            .awaited
            .iter()
            .map(|&id| self.get_time_limit(id))
            .max()?
            .saturating_sub(self.elapsed);
        let suspension = if self.is_running || remaining == 0 {
            0
        } else {
            MAX_CLOCK_SUSPENSION - self.suspended
        };
        Some(self.updated_at + remaining + suspension)
    }

    /// Returns the countdown to send to clients.
    pub fn get_countdown(&self) -> Countdown {
        let get_remaining = |&id: &Id| {
            let limit_without_grace = self.timeouts.turn + self.get_reserve(id).bank;
            let full_limit = self.get_time_limit(id);
            // A seat that reconnects during its grace period gets the remainder of it.
            if self.elapsed < limit_without_grace {
                limit_without_grace.min(full_limit)
            } else {
                full_limit
            }
            .saturating_sub(self.elapsed)
        };
        let limit = self.awaited.iter().map(get_remaining).min().unwrap_or(0);
        Countdown { turn: self.timeouts.turn.saturating_sub(self.elapsed).min(limit), limit }
    }
}
