//! `cargo xtask bench`.

use crate::shell::{build_command, get_workspace_root, run};

/// Builds `cutcard` and `bench/` for release and runs the benchmarks in `names`, or all of them.
pub fn run_benchmarks(names: &[String]) -> anyhow::Result<()> {
    for part in ["--package cutcard", "--manifest-path bench/Cargo.toml"] {
        run(&mut build_command("cargo", &format!("build --release --target-dir target {part}")))?;
    }
    run(build_command(get_workspace_root().join("target/release/cutcard-bench"), "").args(names))
}
