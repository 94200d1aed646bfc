//! The unit of time.

/// A duration, or a Unix time, in milliseconds.
pub type Millis = u64;
