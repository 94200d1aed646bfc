//! The time that the host writes in `Begin` and `Close`.
//!
//! Timed levels and absences are differences of ledger time. So it resumes from the ledger after a
//! restart and advances by elapsed time only. It jumps to the wall clock only when no such interval
//! is open.

use cutcard_rules::LevelLength;

use crate::hand::Step;
use crate::primitives::Millis;
use crate::table::Table;

/// How often the dealer must be polled while a sit-and-go depends on ledger time.
const TICK_INTERVAL: Millis = 5_000;

/// The most that one gap between calls counts in [`Mode::Ticking`]. A longer gap means that the
/// process was suspended.
const MAX_GAP: Millis = TICK_INTERVAL + 1_000;

/// A wall clock beyond this is ignored, so that ledger time stays far below the format's limit of
/// 2^48.
const MAX_WALL_TIME: Millis = 1 << 47;

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    /// All elapsed time counts.
    Running,
    /// Each gap between calls counts for at most `MAX_GAP`.
    Ticking,
    Stopped,
}

pub(super) struct LedgerClock {
    /// The ledger time at `updated_at`.
    time: Millis,
    updated_at: Millis,
    mode: Mode,
}

fn has_idle_seat(table: &Table) -> bool {
    table.state().iter_occupants().any(|(_, occupant)| occupant.idle_since.is_some())
}

impl LedgerClock {
    /// Creates a clock at the last time in the ledger. It is stopped until
    /// [`LedgerClock::update_mode`].
    pub fn new(table: &Table, now: Millis) -> Self {
        Self { time: table.state().time, updated_at: now, mode: Mode::Stopped }
    }

    /// Adds the time since the last call, as far as the mode counts it.
    pub fn advance_to(&mut self, now: Millis) {
        let gap = now.saturating_sub(self.updated_at);
        self.updated_at += gap;
        self.time += match self.mode {
            Mode::Running => gap,
            Mode::Ticking => gap.min(MAX_GAP),
            Mode::Stopped => 0,
        };
    }

    /// Selects how time counts from now on. `is_active` is false if the host may unload the table.
    pub fn update_mode(&mut self, table: &Table, is_active: bool) {
        let state = table.state();
        let Some(tournament) =
            table.config().settings.tournament.as_ref().filter(|_| !state.closed)
        else {
            self.mode = Mode::Running;
            return;
        };
        let has_timed_levels = state.tournament.is_some()
            && matches!(tournament.level_length, LevelLength::Seconds(_));
        // A cashier measures an interval from when it receives the page that starts it, and only
        // its checkpoint proves receipt. Counting time before that would let a slow cashier reject
        // an honest page.
        let is_first_hand = has_timed_levels && state.hands == 0 && table.get_step() != Step::Lobby;
        let awaits_cashiers =
            table.config().get_cashiers().is_some() && (is_first_hand || !table.is_checkpointed());
        self.mode = if !has_timed_levels && !has_idle_seat(table) {
            Mode::Running
        } else if is_active && !awaits_cashiers {
            Mode::Ticking
        } else {
            Mode::Stopped
        };
    }

    /// Returns the time for the next host action. It catches up with the wall clock, `now`, if no
    /// interval is open.
    pub fn take_timestamp(&mut self, table: &Table, now: Millis) -> Millis {
        let has_dealt = table
            .state()
            .tournament
            .as_ref()
            .is_some_and(|tournament| tournament.started.is_some());
        // Only between hands: a sit-and-go's levels count from a `Begin` that precedes its first
        // deal.
        if table.get_step() == Step::Lobby
            && !has_dealt
            && !has_idle_seat(table)
            && now < MAX_WALL_TIME
        {
            self.time = self.time.max(now);
        }
        self.time
    }

    /// Returns the caller's time at which the clock reaches `ledger_time`, if it runs without
    /// interruption.
    pub fn to_local_time(&self, ledger_time: Millis) -> Millis {
        self.updated_at.saturating_add(ledger_time.saturating_sub(self.time))
    }

    /// Returns when the clock must next be advanced so that no time is lost.
    pub fn next_tick_at(&self) -> Option<Millis> {
        (self.mode == Mode::Ticking).then(|| self.updated_at + TICK_INTERVAL)
    }
}
