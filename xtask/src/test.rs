//! `cargo xtask test` and `cargo xtask test-data`.

use std::path::Path;

use anyhow::Context;

use crate::shell::{build_command, run};

/// Runs the format checks, the lints, and every test that needs no external dataset.
pub fn run_all_checks() -> anyhow::Result<()> {
    run(&mut build_command("cargo", "fmt --all --check"))?;
    crate::web::check_bundle()?;
    lint_other_languages()?;
    crate::contracts::run_tests()?;
    crate::postgres::install_server()?;
    crate::faketime::install_faketime()?;
    run(&mut build_command("cargo", "clippy --workspace --all-targets --locked -- -D warnings"))?;
    ["bench", "fuzz"].into_iter().try_for_each(lint_standalone_package)?;
    install_mcp_client()?;
    run(&mut build_command("cargo", "test --workspace --locked --no-fail-fast"))?;
    crate::web::run_tests()
}

/// Checks the formatting, lints and types of everything but the Rust code, installing the tools.
pub fn lint_other_languages() -> anyhow::Result<()> {
    crate::web::run_lints()?;
    crate::python::run_lints()?;
    crate::contracts::run_lints()
}

/// Checks the formatting and lints of a package that the workspace's own checks do not reach.
fn lint_standalone_package(directory: &str) -> anyhow::Result<()> {
    let manifest = format!("--manifest-path {directory}/Cargo.toml");
    run(&mut build_command("cargo", &format!("fmt {manifest} --check")))?;
    run(&mut build_command(
        "cargo",
        &format!("clippy {manifest} --all-targets --target-dir target -- -D warnings"),
    ))
}

/// Installs the official Python MCP client and a JSON Schema validator, which the tests of bots
/// use.
pub fn install_mcp_client() -> anyhow::Result<()> {
    crate::shell::create_python_environment("target/mcp", "mcp==2.4.1 jsonschema==4.26.0")
}

/// Runs the tests in modules named `external_datasets`. They are `#[ignore]`d, and read `directory`
/// through `CUTCARD_DATA`.
pub fn run_dataset_tests(directory: &Path) -> anyhow::Result<()> {
    let directory = directory
        .canonicalize()
        .with_context(|| format!("cannot find the datasets in {}", directory.display()))?;
    run(build_command("cargo", "test --workspace --tests --locked -- --ignored external_datasets")
        .env("CUTCARD_DATA", directory))
}
