//! A seat's own measurement of time, against which it checks the host's timeouts and ledger time.

use borsh::{BorshDeserialize, BorshSerialize};
use serde::{Deserialize, Serialize};

use crate::config::GameSettings;
use crate::entry::Entry;
use crate::hand::Step;
use crate::primitives::{Hash, Millis, Signature};
use crate::roles::timer::KEY_TIMEOUT;

/// Jitter that is tolerated in addition to the measured round trip.
const JITTER_TOLERANCE: Millis = 1_000;

/// A longer gap between heartbeats means that the process was suspended.
const SUSPENSION_THRESHOLD: Millis = 3_000;

/// How long after a suspension buffered messages may still arrive in a burst.
const BACKLOG_PERIOD: Millis = 5_000;

/// How far ledger time may outrun the seat's clock before the user is warned.
const MAX_LEDGER_TIME_LEAD: Millis = 30_000;

/// Why a timeout may be false. A network fault looks the same, so this is not proof.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, BorshSerialize, BorshDeserialize, Serialize, Deserialize,
)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum TimeoutCause {
    /// The seat had sent its response.
    ResponseIgnored,
    /// The seat learned of the step together with its timeout, or too late for its full time.
    StepNotReceived,
    /// The step was open for less than its limit.
    Early {
        /// How long the seat saw the step open.
        elapsed: Millis,
        /// The least time that the step should have been open.
        limit: Millis,
    },
}

/// Returns the minimum time for which an honest host leaves `step` open.
pub(crate) fn get_step_limit(settings: &GameSettings, step: Step) -> Millis {
    if step == Step::Keys { KEY_TIMEOUT } else { settings.timeouts.turn }
}

struct ObservedStep {
    step_hash: Hash,
    limit: Millis,
    /// When the step arrived. `None` if the process has since restarted or been suspended.
    received_at: Option<Millis>,
    /// Whether it arrived as it opened, and not in a backlog.
    is_timely: bool,
}

/// Measures step durations, round trips and the rate of ledger time. Nothing in it is persisted.
#[derive(Default)]
pub(crate) struct TimingMonitor {
    now: Millis,
    /// The monotonic and wall-clock time of the last heartbeat.
    heartbeat: Option<(Millis, Millis)>,
    backlog_until: Millis,
    step: Option<ObservedStep>,
    /// The last entry sent, until the log has it, and when it was sent.
    unacknowledged: Option<(Signature, Millis)>,
    round_trip: Millis,
    /// The time in the last verified table state.
    ledger_time: Millis,
    /// Ledger time minus local time at the first sample.
    ledger_time_offset: Option<i128>,
}

impl TimingMonitor {
    /// Sets the monotonic time, and detects a suspension if the driver sends heartbeats.
    pub fn set_time(&mut self, now: Millis) {
        self.now = now;
        if self
            .heartbeat
            .is_some_and(|(previous, _)| now.saturating_sub(previous) > SUSPENSION_THRESHOLD)
        {
            self.handle_backlog();
        }
    }

    pub fn handle_heartbeat(&mut self, now: Millis, wall_clock: Millis) {
        self.set_time(now);
        // Most monotonic clocks stop while the device sleeps, so only the wall clock shows that
        // gap.
        if self
            .heartbeat
            .is_some_and(|(_, previous)| wall_clock.abs_diff(previous) > SUSPENSION_THRESHOLD)
        {
            self.handle_backlog();
            self.ledger_time_offset = None;
        }
        self.heartbeat = Some((now, wall_clock));
    }

    pub fn get_wall_clock(&self) -> Option<Millis> {
        self.heartbeat.map(|(_, wall_clock)| wall_clock)
    }

    /// Stops measuring while messages from before a gap in reception may arrive in a burst.
    pub fn handle_backlog(&mut self) {
        self.backlog_until = self.now + BACKLOG_PERIOD;
        self.handle_disconnect();
        if let Some(step) = &mut self.step {
            step.received_at = None;
        }
    }

    /// Discards the pending round trip. A step stays timed, since a disconnect only lengthens its
    /// measurement.
    pub fn handle_disconnect(&mut self) {
        self.unacknowledged = None;
    }

    fn is_measuring(&self, is_connected: bool) -> bool {
        is_connected && self.now >= self.backlog_until
    }

    pub fn handle_sent_entry(&mut self, entry: &Entry) {
        self.unacknowledged = Some((entry.signature, self.now));
    }

    pub fn handle_logged_entries(&mut self, entries: &[Entry]) {
        let is_logged = |(signature, _): &mut (Signature, Millis)| {
            entries.iter().any(|entry| entry.signature == *signature)
        };
        if let Some((_, sent_at)) = self.unacknowledged.take_if(is_logged) {
            // A decaying maximum, since a slow round trip tends to recur.
            self.round_trip =
                self.now.saturating_sub(sent_at).max(self.round_trip - self.round_trip / 8);
        }
    }

    /// Starts timing the step named by `step_hash`, unless it is the step already observed.
    pub fn observe_step(&mut self, step_hash: Hash, limit: Millis, is_connected: bool) {
        if self.get_step(step_hash).is_none() {
            let is_timely = self.is_measuring(is_connected);
            self.step =
                Some(ObservedStep { step_hash, limit, received_at: Some(self.now), is_timely });
        }
    }

    /// Records a step that an earlier process received, at an unknown time.
    pub fn restore_step(&mut self, step_hash: Hash) {
        self.step = Some(ObservedStep { step_hash, limit: 0, received_at: None, is_timely: false });
    }

    fn get_step(&self, step_hash: Hash) -> Option<&ObservedStep> {
        self.step.as_ref().filter(|step| step.step_hash == step_hash)
    }

    fn check_duration(&self, elapsed: Millis, limit: Millis) -> Option<TimeoutCause> {
        // The host controls the round trip, so an uncapped tolerance would let it disable the
        // check.
        let tolerance = (self.round_trip + JITTER_TOLERANCE).min(limit / 2);
        (elapsed + tolerance < limit).then_some(TimeoutCause::Early { elapsed, limit })
    }

    fn check_step_duration(&self, step: &ObservedStep) -> Option<TimeoutCause> {
        self.check_duration(self.now.saturating_sub(step.received_at?), step.limit)
    }

    /// Returns [`TimeoutCause::Early`] if a timeout of step `step_hash` arrives before its limit.
    pub fn check_timeout(
        &self,
        step_hash: Hash,
        configured_limit: Millis,
        is_connected: bool,
    ) -> Option<TimeoutCause> {
        match self.get_step(step_hash) {
            Some(step) => self.check_step_duration(step).filter(|_| step.is_timely),
            None => {
                self.check_duration(0, configured_limit).filter(|_| self.is_measuring(is_connected))
            }
        }
    }

    /// Whether step `step_hash` arrived with its timeout, or in a backlog that left less than its
    /// limit.
    pub fn was_received_late(&self, step_hash: Hash) -> bool {
        self.get_step(step_hash)
            .is_none_or(|step| !step.is_timely && self.check_step_duration(step).is_some())
    }

    /// Whether the seat was connected and running from the opening of step `step_hash`, as far as
    /// it can detect.
    pub fn was_measured_from_start(&self, step_hash: Hash, is_connected: bool) -> bool {
        self.is_measuring(is_connected)
            && self.get_step(step_hash).is_none_or(|step| step.is_timely)
    }

    /// Records the time in a verified table state. Returns whether it has changed.
    pub fn record_ledger_time(&mut self, ledger_time: Millis) -> bool {
        std::mem::replace(&mut self.ledger_time, ledger_time) != ledger_time
    }

    /// Returns the lead of the recorded ledger time over the local clock, if it exceeds
    /// [`MAX_LEDGER_TIME_LEAD`].
    pub fn check_ledger_time(&mut self, is_connected: bool) -> Option<Millis> {
        let offset = i128::from(self.ledger_time) - i128::from(self.now);
        let Some(baseline) = self.ledger_time_offset else {
            // A time from the backlog is old, and would make every later sample look early.
            self.ledger_time_offset = self.is_measuring(is_connected).then_some(offset);
            return None;
        };
        let lead =
            Millis::try_from(offset - baseline).ok().filter(|&lead| lead > MAX_LEDGER_TIME_LEAD)?;
        self.ledger_time_offset = Some(offset);
        Some(lead)
    }
}
