//! The Solidity contracts: their toolchain, their tests, and the compiled copies that the crates
//! embed.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, ensure};
use serde_json::{Value, json};

use crate::shell::{build_command, get_workspace_root, run};

/// Each artifact's path in forge's output, and the path of its committed copy.
const ARTIFACTS: [(&str, &str); 3] = [
    ("Escrow.sol/Escrow.json", "crates/chains/contracts/Escrow.json"),
    ("Anchor.sol/Anchor.json", "crates/chains/contracts/Anchor.json"),
    ("Fixtures.sol/Token.json", "crates/anvil/contracts/Token.json"),
];

/// Compiles the contracts and rewrites the committed copies.
pub fn rebuild_artifacts() -> anyhow::Result<()> {
    install_toolchain()?;
    run(build_forge_command("build")?
        .arg("--use")
        .arg(get_contracts_directory().join("solc.cjs")))?;
    for (artifact, committed) in ARTIFACTS {
        fs::write(get_workspace_root().join(committed), read_artifact(artifact)?)
            .with_context(|| format!("cannot write {committed}"))?;
    }
    Ok(())
}

/// Checks the formatting and lints of the contracts and their tests. `foundry.toml` makes a warning
/// an error.
pub fn run_lints() -> anyhow::Result<()> {
    install_toolchain()?;
    run(&mut build_forge_command("fmt --check")?)?;
    run(build_forge_command("lint")?.arg("--use").arg(get_contracts_directory().join("solc.cjs")))
}

/// Runs the contract tests, and fails if a committed artifact is stale. It also installs `anvil`,
/// which the Rust tests start.
pub fn run_tests() -> anyhow::Result<()> {
    install_toolchain()?;
    run(build_forge_command("test")?.arg("--use").arg(get_contracts_directory().join("solc.cjs")))?;
    for (artifact, committed) in ARTIFACTS {
        let text = fs::read(get_workspace_root().join(committed))
            .with_context(|| format!("cannot read {committed}"))?;
        let is_current = serde_json::from_slice::<Value>(&text)?
            == serde_json::from_str::<Value>(&read_artifact(artifact)?)?;
        ensure!(is_current, "{committed} is stale: run `cargo xtask contracts`");
    }
    Ok(())
}

fn get_contracts_directory() -> PathBuf {
    get_workspace_root().join("contracts")
}

fn install_toolchain() -> anyhow::Result<()> {
    run(build_command("npm", "ci --no-audit --no-fund").current_dir(get_contracts_directory()))
}

/// Uses the platform package's binary, because npm's `forge` wrapper exits with 0 when tests fail.
fn build_forge_command(arguments: &str) -> anyhow::Result<Command> {
    let packages = fs::read_dir(get_contracts_directory().join("node_modules/@foundry-rs"))?;
    let name = Path::new("bin/forge").with_extension(std::env::consts::EXE_EXTENSION);
    let binary =
        packages.flatten().map(|package| package.path().join(&name)).find(|path| path.is_file());
    let mut forge = build_command(binary.context("npm has no forge for this platform")?, arguments);
    forge.current_dir(get_contracts_directory());
    Ok(forge)
}

/// Returns the parts of forge's output that are independent of the build directory.
fn read_artifact(artifact: &str) -> anyhow::Result<String> {
    let path = get_workspace_root().join("target/contracts/out").join(artifact);
    let text = fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?;
    let output: Value = serde_json::from_slice(&text)?;
    let creation = &output["bytecode"]["object"];
    let runtime = &output["deployedBytecode"]["object"];
    Ok(format!("{}\n", json!({ "abi": output["abi"], "creation": creation, "runtime": runtime })))
}
