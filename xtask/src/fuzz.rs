//! `cargo xtask fuzz`.

use crate::shell::{build_command, get_workspace_root, run};

/// The fuzzers in `fuzz/`.
pub const TARGETS: [&str; 3] = ["ledger", "wire", "histories"];

/// Runs the fuzzers in `names`, or all of them, sequentially for `seconds` each. The corpus
/// persists in `target/fuzz`.
pub fn run_fuzzers(names: &[String], seconds: u32) -> anyhow::Result<()> {
    if !build_command("cargo", "fuzz --version").output()?.status.success() {
        run(&mut build_command("cargo", "install --locked cargo-fuzz"))?;
    }
    let corpus = get_workspace_root().join("target/fuzz/corpus");
    let seeds = "test --locked -p cutcard-protocol --test it -- --ignored fuzz_seeds::";
    run(build_command("cargo", seeds).env("CUTCARD_CORPUS", &corpus))?;
    // Sanitizers need a nightly compiler, and Cutcard has no unsafe code for them to check.
    let options = "--sanitizer none --codegen-units 16 --target-dir target/fuzz";
    run(&mut build_command("cargo", &format!("fuzz build {options}")))?;
    for target in TARGETS
        .into_iter()
        .filter(|target| names.is_empty() || names.iter().any(|name| name == target))
    {
        run(build_command("nice", &format!("-n 19 cargo fuzz run {options} {target}"))
            .arg(corpus.join(target))
            .args([
                "--",
                "-rss_limit_mb=512",
                "-malloc_limit_mb=64",
                "-print_final_stats=1",
                "-verbosity=0",
            ])
            // A sealed page runs much longer than an empty one, and would otherwise use most of the
            // time.
            .arg("-entropic_scale_per_exec_time=1")
            .arg(format!("-max_total_time={seconds}")))?;
    }
    Ok(())
}
