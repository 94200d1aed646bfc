//! Measures this thread's CPU time, which other processes affect less than wall-clock time.

use std::hint::black_box;
use std::time::Duration;

use rustix::time::{ClockId, clock_gettime};

/// The CPU time that this thread has used.
pub fn read_cpu_time() -> Duration {
    clock_gettime(ClockId::ThreadCPUTime).try_into().expect("CPU time is not negative")
}

/// Runs `work`, and adds its CPU time to `total`.
pub fn add_cpu_time<T>(total: &mut Duration, work: impl FnOnce() -> T) -> T {
    let start = read_cpu_time();
    let result = black_box(work());
    *total += read_cpu_time() - start;
    result
}

/// Returns the median of `samples`, which must not be empty.
pub fn compute_median(samples: impl IntoIterator<Item = Duration>) -> Duration {
    let mut samples = Vec::from_iter(samples);
    samples.sort_unstable();
    samples[samples.len() / 2]
}

/// The median CPU time of `runs` runs of `work`.
pub fn measure_median<T>(
    runs: usize,
    mut work: impl FnMut() -> anyhow::Result<T>,
) -> anyhow::Result<Duration> {
    let mut samples = vec![Duration::ZERO; runs];
    for sample in &mut samples {
        add_cpu_time(sample, &mut work)?;
    }
    Ok(compute_median(samples))
}
