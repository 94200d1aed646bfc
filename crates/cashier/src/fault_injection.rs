//! Crash points for the tests of payout recovery. They exist only in a debug build with the
//! `fault-injection` feature, so not even `--all-features` puts them in a release binary.

/// Exits the process if the environment variable `CUTCARD_CRASH_AT` equals `point`.
#[cfg(all(feature = "fault-injection", debug_assertions))]
pub fn crash_if_requested(point: &str) {
    if std::env::var_os("CUTCARD_CRASH_AT").is_some_and(|requested| requested == point) {
        eprintln!("crashing at {point}");
        std::process::exit(137);
    }
}

#[cfg(not(all(feature = "fault-injection", debug_assertions)))]
pub fn crash_if_requested(_point: &str) {}
