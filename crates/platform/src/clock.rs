//! The current time, in milliseconds since the Unix epoch.

use std::sync::LazyLock;
use std::time::{Duration, Instant, SystemTime};

/// Returns the monotonic time that the protocol's timers use.
///
/// The first call reads the system clock and later calls add the elapsed time, so an adjustment of
/// the system clock cannot cause a timeout.
pub fn now_millis() -> u64 {
    static START: LazyLock<(Duration, Instant)> =
        LazyLock::new(|| (read_unix_time(), Instant::now()));
    let (unix_time, instant) = *START;
    (unix_time + instant.elapsed()).as_millis() as u64
}

/// Returns the system clock's time. Unlike [`now_millis`], it includes adjustments and suspensions.
pub fn read_wall_clock() -> u64 {
    read_unix_time().as_millis() as u64
}

fn read_unix_time() -> Duration {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
}
