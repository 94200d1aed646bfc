//! `cargo xtask backends`: the deck's pinned vectors on each backend of curve25519-dalek.

use std::process::{Command, Stdio};

use anyhow::{Context, ensure};

use crate::shell::{build_command, get_workspace_root, run};

/// The browser's target cannot print a test result. This target has the same arithmetic, and can.
const WEB_ASSEMBLY: &str = "wasm32-wasip1";

/// Runs the vectors on the serial, AVX2, AVX-512 IFMA and WebAssembly backends, and reports any
/// that this CPU does not support.
pub fn test_backends() -> anyhow::Result<()> {
    let (has_avx2, has_ifma) = detect_cpu_features();

    for (name, available) in [("serial", true), ("simd", has_avx2), ("avx512", has_ifma)] {
        if available {
            // `RUSTFLAGS` replaces the flags in `.cargo/config.toml`.
            check_backend(
                name,
                build_test_command("")
                    .env("RUSTFLAGS", format!(r#"--cfg curve25519_dalek_backend="{name}""#)),
            )?;
        } else {
            // The library would silently fall back to another backend, so a pass would prove
            // nothing.
            println!("backend {name}: UNTESTED, because this CPU lacks its instructions");
        }
    }
    run(&mut build_command("rustup", &format!("target add {WEB_ASSEMBLY}")))?;
    let runner = format!(
        "target.{WEB_ASSEMBLY}.runner = ['node', '--no-warnings', {:?}]",
        get_workspace_root().join("xtask/wasi.ts")
    );
    check_backend(
        "WebAssembly",
        build_test_command(&format!("--target {WEB_ASSEMBLY}")).args(["--config", &runner]),
    )
}

/// Returns whether the CPU supports AVX2, and whether it supports AVX-512 IFMA.
fn detect_cpu_features() -> (bool, bool) {
    #[cfg(target_arch = "x86_64")]
    return (
        is_x86_feature_detected!("avx2"),
        is_x86_feature_detected!("avx512ifma") && is_x86_feature_detected!("avx512vl"),
    );
    #[cfg(not(target_arch = "x86_64"))]
    (false, false)
}

/// A separate target directory keeps these flags from invalidating the main build cache.
fn build_test_command(flags: &str) -> Command {
    build_command(
        "cargo",
        &format!(
            "test --locked --package cutcard-deck --test it --target-dir target/backends {flags}"
        ),
    )
}

fn check_backend(backend: &str, command: &mut Command) -> anyhow::Result<()> {
    let output = command
        .args(["--", "--exact", "vectors::matches_pinned_hand_vector"])
        .env_remove("CARGO_ENCODED_RUSTFLAGS")
        .stderr(Stdio::inherit())
        .output()
        .context("cannot start cargo")?;
    let report = String::from_utf8_lossy(&output.stdout);
    ensure!(
        output.status.success() && report.contains(" 1 passed"),
        "the vectors fail on {backend}:\n{report}"
    );
    println!("backend {backend}: the vectors pass");
    Ok(())
}
