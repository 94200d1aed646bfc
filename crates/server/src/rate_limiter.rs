//! Rate limits: a burst, and then one token per interval.

use std::num::NonZeroU32;
use std::time::Duration;

use governor::clock::Clock;
use governor::{DefaultDirectRateLimiter, Quota};

/// The parameters of a [`RateLimiter`].
#[derive(Clone, Copy, Debug)]
pub struct Rate {
    burst: NonZeroU32,
    interval: Duration,
}

impl Rate {
    /// Allows `burst` tokens at once, and then one every `interval`.
    ///
    /// # Panics
    ///
    /// If either is zero. For a constant, that is a compile error.
    pub const fn new(burst: u32, interval: Duration) -> Self {
        assert!(!interval.is_zero(), "interval must not be zero");
        Self { burst: NonZeroU32::new(burst).expect("burst must not be zero"), interval }
    }
}

/// Enforces a [`Rate`].
pub struct RateLimiter {
    limiter: DefaultDirectRateLimiter,
    burst: NonZeroU32,
}

impl RateLimiter {
    /// Creates a limiter with the whole burst available.
    pub fn new(rate: Rate) -> Self {
        let quota = Quota::with_period(rate.interval).expect("Rate::new rejects a zero interval");
        Self {
            limiter: governor::RateLimiter::direct(quota.allow_burst(rate.burst)),
            burst: rate.burst,
        }
    }

    /// Consumes one token, and returns whether one was available.
    pub fn try_acquire(&self) -> bool {
        self.limiter.check().is_ok()
    }

    /// Consumes `token_count` tokens, or the whole burst if that is smaller, and returns the number
    /// consumed. If they are not available, it consumes none and returns the delay before a retry.
    pub(crate) fn try_acquire_batch(&self, token_count: NonZeroU32) -> Result<u32, Duration> {
        let batch_size = token_count.min(self.burst);
        match self.limiter.check_n(batch_size).expect("batch_size does not exceed the burst") {
            Ok(()) => Ok(batch_size.get()),
            Err(retry) => Err(retry.wait_time_from(self.limiter.clock().now())),
        }
    }
}
