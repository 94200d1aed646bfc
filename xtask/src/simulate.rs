//! `cargo xtask simulate`.

use crate::shell::{build_command, run};

/// The number of hands with faults in a full run.
pub const DEFAULT_HAND_COUNT: u64 = 10_000;

/// Runs the protocol's fault injection tests that are too long for CI, in release mode.
pub fn run_simulation(hands: u64, seed: u64) -> anyhow::Result<()> {
    run(build_command("cargo", "test --release --locked -p cutcard-protocol --test it")
        .args(["--", "--ignored", "--nocapture", "--test-threads", "1", "fault_injection::"])
        .env("CUTCARD_HANDS", hands.to_string())
        .env("CUTCARD_SEED", seed.to_string()))
}
