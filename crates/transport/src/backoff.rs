//! The reconnection policy of every WebSocket client.

use std::time::Duration;

use backon::{BackoffBuilder, ExponentialBackoff, ExponentialBuilder};

const INITIAL_DELAY: Duration = Duration::from_millis(50);
pub(crate) const MAX_DELAY: Duration = Duration::from_secs(2);

const POLICY: ExponentialBuilder = ExponentialBuilder::new()
    .with_min_delay(INITIAL_DELAY)
    .with_max_delay(MAX_DELAY)
    .without_max_times();

/// The delays between connection attempts: 50 ms, doubled after each failure, up to 2 s.
#[derive(Debug)]
pub struct ReconnectBackoff {
    delays: ExponentialBackoff,
    failure_count: u32,
}

impl Default for ReconnectBackoff {
    fn default() -> Self {
        Self { delays: POLICY.build(), failure_count: 0 }
    }
}

impl ReconnectBackoff {
    /// Counts one failure, and returns the delay before the next attempt.
    pub fn record_failure(&mut self) -> Duration {
        self.failure_count = self.failure_count.saturating_add(1);
        self.delays.next().unwrap_or(MAX_DELAY)
    }

    /// Returns the number of failures since the last [`reset`](Self::reset).
    pub fn failure_count(&self) -> u32 {
        self.failure_count
    }

    /// Restores the initial delay, after a connection has proved usable.
    pub fn reset(&mut self) {
        *self = Self::default();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Rounds, because `backon` multiplies in floating point.
    fn next_delay_millis(backoff: &mut ReconnectBackoff) -> u128 {
        (backoff.record_failure().as_micros() + 500) / 1000
    }

    #[test]
    fn delay_doubles_up_to_maximum() {
        let mut backoff = ReconnectBackoff::default();
        let delays = [(); 8].map(|()| next_delay_millis(&mut backoff));
        assert_eq!(delays, [50, 100, 200, 400, 800, 1600, 2000, 2000]);
        assert_eq!(backoff.failure_count(), 8);
    }

    #[test]
    fn reset_restores_initial_delay() {
        let mut backoff = ReconnectBackoff::default();
        backoff.record_failure();
        backoff.reset();
        assert_eq!(backoff.failure_count(), 0);
        assert_eq!(next_delay_millis(&mut backoff), 50);
    }
}
