//! Checks a sit-and-go's absences and timed levels against the cashier's own clock.
//!
//! An interval starts with a page. An honest host counts no time until that page has a quorum
//! checkpoint, so a cashier in that quorum measures from when it received the page. Any other
//! cashier may have received it late, and measures from the last time that provably precedes it.
//! Either way an honest host's interval is never the longer one, and the quorum, which the host
//! cannot avoid, has an exact measurement.

use std::collections::{BTreeMap, BTreeSet};

use borsh::{BorshDeserialize, BorshSerialize};
use cutcard_rules::LevelLength;

use super::log_replica::LogReplica;
use super::timeout_monitor::TimeoutMonitor;
use crate::config::TableConfig;
use crate::entry::{Attestation, Body};
use crate::ledger::Page;
use crate::primitives::{Id, Millis};
use crate::state::TableState;
use crate::table::Table;

/// How often the clock is persisted while an interval is open. This bounds what a restart with an
/// earlier wall clock loses.
const SAVE_INTERVAL: Millis = 5_000;

/// A measurement may fall short by this much, plus 1% of the interval, since no two clocks run at
/// the same rate.
const BASE_TOLERANCE: Millis = 2_000;

/// Why a cashier refuses to sign a valid page's checkpoint.
#[derive(Clone, Copy, Debug, PartialEq, Eq, BorshSerialize, BorshDeserialize, thiserror::Error)]
pub enum TimeViolation {
    /// A seat was eliminated before its absence had elapsed.
    #[error(
        "page {page} eliminates player {} for an absence of {} s, of which this cashier measured \
         {} s",
        player.format_short(), required / 1000, measured / 1000
    )]
    EarlyElimination {
        /// The rejected page.
        page: u64,
        /// The eliminated player.
        player: Id,
        /// The absence on the cashier's clock.
        measured: Millis,
        /// The table's absence limit.
        required: Millis,
    },
    /// A timed level began before the earlier levels had elapsed.
    #[error(
        "page {page} starts a level that is due after {} s of play, of which this cashier measured \
         {} s",
        required / 1000, measured / 1000
    )]
    EarlyLevel {
        /// The rejected page.
        page: u64,
        /// The time since the first deal on the cashier's clock.
        measured: Millis,
        /// The total length of the earlier levels.
        required: Millis,
    },
}

impl TimeViolation {
    /// The number of the rejected page.
    pub fn page(&self) -> u64 {
        let (Self::EarlyElimination { page, .. } | Self::EarlyLevel { page, .. }) = *self;
        page
    }
}

#[derive(Clone, Copy, BorshSerialize, BorshDeserialize)]
struct Interval {
    /// The page that started it.
    page: u64,
    /// Its start on the cashier's clock, or `None` if the cashier has no lower bound for it.
    start: Option<Millis>,
}

/// The persistent state of the check. All times are on the cashier's clock, which never goes back.
#[derive(Default, BorshSerialize, BorshDeserialize)]
pub(crate) struct IntervalMonitor {
    /// What is added to the caller's time, if that is earlier after a restart than before it.
    #[borsh(skip)]
    offset: Millis,
    saved_at: Millis,
    /// When the cashier reached the open page.
    opened_at: Option<Millis>,
    /// `opened_at` of the last page that logged this cashier's checkpoint. Every later entry was
    /// written after it.
    confirmed_at: Option<Millis>,
    absences: BTreeMap<Id, Interval>,
    /// The time since the first deal, if levels are timed.
    levels: Option<Interval>,
    /// For how long each idle player's request had been ignored at `saved_at`.
    ignored_durations: BTreeMap<Id, Millis>,
    violation: Option<TimeViolation>,
}

/// Returns the duration of a level, if levels are timed.
fn get_level_duration(config: &TableConfig) -> Option<Millis> {
    match config.settings.tournament.as_ref()?.level_length {
        LevelLength::Seconds(seconds) => Some(1000 * Millis::from(seconds)),
        LevelLength::Hands(_) => None,
    }
}

/// If a timed level begins between `before` and `after`, returns how long after the first deal it
/// is due.
fn find_level_increase(
    config: &TableConfig,
    before: &TableState,
    after: &TableState,
) -> Option<Millis> {
    let duration = get_level_duration(config)?;
    let tournament = config.settings.tournament.as_ref()?;
    let level = after.get_level(tournament);
    (level > before.get_level(tournament)).then(|| duration.saturating_mul(level as Millis))
}

/// Returns the players of a started sit-and-go who lost their seats between two states with their
/// absence limit reached.
fn find_eliminations(config: &TableConfig, before: &TableState, after: &TableState) -> Vec<Id> {
    let has_expired =
        |since: Millis| after.time.saturating_sub(since) >= config.settings.timeouts.absence;
    let expired = before
        .iter_occupants()
        .filter(|(_, occupant)| occupant.idle_since.is_some_and(has_expired));
    let players = expired.map(|(_, occupant)| occupant.id);
    players
        .filter(|&player| after.tournament.is_some() && after.find_seat(player).is_none())
        .collect()
}

/// Whether the transition from `before` to `after` starts a timed level or eliminates a seat for
/// absence.
pub(crate) fn is_time_dependent(
    config: &TableConfig,
    before: &TableState,
    after: &TableState,
) -> bool {
    find_level_increase(config, before, after).is_some()
        || !find_eliminations(config, before, after).is_empty()
}

fn has_timed_levels_running(table: &Table) -> bool {
    let has_dealt =
        table.state().tournament.as_ref().is_some_and(|tournament| tournament.started.is_some());
    has_dealt && get_level_duration(table.config()).is_some()
}

fn is_too_short(measured: Millis, required: Millis) -> bool {
    measured.saturating_add(BASE_TOLERANCE + required / 100) < required
}

impl IntervalMonitor {
    /// Creates the monitor for a snapshot that has none. Intervals that are already open have no
    /// known start.
    pub fn new(table: &Table) -> Self {
        let mut monitor = Self::default();
        let interval = Interval { page: table.get_position().page.saturating_sub(1), start: None };
        monitor.levels = has_timed_levels_running(table).then_some(interval);
        monitor.update_absences(table.state(), interval);
        monitor
    }

    /// Continues after a restart. The downtime is the wall clock's difference, or zero if that is
    /// negative.
    pub fn resume_at(&mut self, now: Millis) {
        self.offset = self.saved_at.saturating_sub(now);
    }

    fn measure_interval(&self, interval: &Interval, now: Millis) -> Option<Millis> {
        Some((now + self.offset).saturating_sub(interval.start?))
    }

    /// Retains one interval for each seat that is idle in `state`. A seat that has none gets
    /// `interval`.
    fn update_absences(&mut self, state: &TableState, interval: Interval) {
        let idle = state
            .iter_occupants()
            .map(|(_, occupant)| occupant)
            .filter(|occupant| occupant.idle_since.is_some());
        self.absences = idle
            .map(|seat| (seat.id, self.absences.get(&seat.id).copied().unwrap_or(interval)))
            .collect();
    }

    /// Moves back the start of the previous page's intervals, unless `own_id` is in the quorum that
    /// `page` logs first. Repeating it changes nothing.
    pub fn apply_checkpoints(&mut self, page: &Page, own_id: Id, quorum: usize) {
        let mut signers = BTreeSet::new();
        for entry in &page.entries {
            if !matches!(
                entry.body,
                Body::Attest { attestation: Attestation::Checkpoint { .. }, .. }
            ) {
                continue;
            }
            if entry.author == own_id {
                self.confirmed_at = self.opened_at;
            }
            if signers.insert(entry.author) && signers.len() == quorum {
                let intervals = self.absences.values_mut().chain(&mut self.levels);
                for interval in
                    intervals.filter(|interval| interval.page + 1 == page.initial_state.page)
                {
                    // `None` is the least value, so an unknown bound makes the start unknown.
                    interval.start = interval.start.min(self.confirmed_at);
                }
            }
        }
    }

    /// Returns an interval that `page` starts at `now`.
    fn build_interval(&self, page: &Page, now: Millis) -> Interval {
        Interval { page: page.initial_state.page, start: Some(now + self.offset) }
    }

    /// Starts timing the levels if `next_table` has made the first deal, in `page`. Returns whether
    /// it did so now.
    pub fn start_levels(&mut self, page: &Page, next_table: &Table, now: Millis) -> bool {
        let is_starting = self.levels.is_none() && has_timed_levels_running(next_table);
        if is_starting {
            self.levels = Some(self.build_interval(page, now));
        }
        is_starting
    }

    /// Starts timing the absences that begin with `next_state`, the result of the closed `page`.
    pub fn handle_page_close(&mut self, page: &Page, next_state: &TableState, now: Millis) {
        let interval = self.build_interval(page, now);
        self.opened_at = interval.start;
        self.update_absences(next_state, interval);
    }

    pub fn violation(&self) -> Option<TimeViolation> {
        self.violation
    }

    /// Records and returns the violation in the transition from `log` to `next_state`, unless an
    /// earlier one is recorded.
    pub fn detect_violation(
        &mut self,
        log: &LogReplica,
        next_state: &TableState,
        timeouts: &TimeoutMonitor,
        now: Millis,
    ) -> Option<TimeViolation> {
        if self.violation.is_some() {
            return None;
        }
        self.violation = self.find_violation(log, next_state, timeouts, now);
        self.violation
    }

    /// Clears a violation in `certified_page` or an earlier page. Returns whether there was one.
    pub fn clear_violation_through(&mut self, certified_page: u64) -> bool {
        self.violation.take_if(|violation| violation.page() <= certified_page).is_some()
    }

    fn find_violation(
        &self,
        log: &LogReplica,
        next_state: &TableState,
        timeouts: &TimeoutMonitor,
        now: Millis,
    ) -> Option<TimeViolation> {
        let config = log.table().config();
        let page = log.page_index();
        let elimination = find_eliminations(config, log.initial_state(), next_state)
            .into_iter()
            .find_map(|player| {
                let measured = self.measure_absence(player, timeouts, now)?;
                let required = config.settings.timeouts.absence;
                is_too_short(measured, required).then_some(TimeViolation::EarlyElimination {
                    page,
                    player,
                    measured,
                    required,
                })
            });
        elimination.or_else(|| {
            let required = find_level_increase(config, log.table().state(), next_state)?;
            let measured = self.measure_levels(now)?;
            is_too_short(measured, required).then_some(TimeViolation::EarlyLevel {
                page,
                measured,
                required,
            })
        })
    }

    /// Returns the absence of `player`, less the time for which the host has ignored their request
    /// to return.
    fn measure_absence(
        &self,
        player: Id,
        timeouts: &TimeoutMonitor,
        now: Millis,
    ) -> Option<Millis> {
        let elapsed = self.measure_interval(self.absences.get(&player)?, now)?;
        Some(elapsed.saturating_sub(timeouts.get_ignored_duration(player, now)))
    }

    fn measure_levels(&self, now: Millis) -> Option<Millis> {
        self.measure_interval(self.levels.as_ref()?, now)
    }

    /// Returns the time since the cashier reached the open page.
    pub fn measure_open_page(&self, now: Millis) -> Option<Millis> {
        self.opened_at.map(|opened_at| (now + self.offset).saturating_sub(opened_at))
    }

    /// Returns when the clock must next be persisted, in the caller's time, if an interval has yet
    /// to elapse.
    pub fn next_save_at(
        &self,
        config: &TableConfig,
        timeouts: &TimeoutMonitor,
        now: Millis,
    ) -> Option<Millis> {
        let settings = &config.settings;
        let level_count = settings.tournament.as_ref()?.levels.len() as Millis;
        let last_level_at = get_level_duration(config).unwrap_or(0).saturating_mul(level_count - 1);
        let mut absences =
            self.absences.keys().filter_map(|&player| self.measure_absence(player, timeouts, now));
        let is_measuring = absences.any(|measured| measured < settings.timeouts.absence)
            || self.measure_levels(now).is_some_and(|measured| measured < last_level_at);
        is_measuring.then(|| (self.saved_at + SAVE_INTERVAL).saturating_sub(self.offset))
    }

    pub fn ignored_durations(&self) -> &BTreeMap<Id, Millis> {
        &self.ignored_durations
    }

    /// Updates the fields that record the state at `now`, before they are persisted.
    pub fn prepare_snapshot(&mut self, timeouts: &TimeoutMonitor, now: Millis) {
        self.ignored_durations = self
            .absences
            .keys()
            .map(|&player| (player, timeouts.get_ignored_duration(player, now)))
            .filter(|&(_, duration)| duration > 0)
            .collect();
        self.saved_at = now + self.offset;
    }
}
