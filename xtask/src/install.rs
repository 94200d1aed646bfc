//! Installs Cutcard outside the checkout, as a user does, and tests the installed binary.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::ensure;

use crate::shell::{build_command, get_workspace_root, run};

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// The process tests that run against the installed binary.
const TEST_FILTERS: [&str; 2] = ["playing::", "escrow::"];

/// The tests that inject crashes, which an installed binary does not support.
const CRASH_TEST_FILTER: &str = "_dies_";

/// `cargo install --git`, from the last commit.
pub fn check_git_install() -> anyhow::Result<()> {
    let install_directory = tempfile::tempdir()?;
    let url = format!("file://{}", get_workspace_root().display());
    test_installed_binary(&install_binary(
        install_directory.path(),
        build_command("cargo", "install cutcard --locked --git").arg(url),
    )?)
}

/// `cargo install` from the packaged crates, with the newest versions of their dependencies that
/// they allow.
pub fn check_package_install() -> anyhow::Result<()> {
    let install_directory = tempfile::tempdir()?;
    let packaged = get_workspace_root().join("target/package");
    if packaged.exists() {
        std::fs::remove_dir_all(&packaged)?;
    }
    let unpublished = "--exclude xtask --exclude cutcard-anvil";
    run(&mut build_command(
        "cargo",
        &format!("package --workspace {unpublished} --no-verify --locked"),
    ))?;
    let mut cargo = build_command("cargo", &format!("install --path cutcard-{VERSION}"));
    for file in std::fs::read_dir(packaged)? {
        let path = file?.path();
        let suffix = format!("-{VERSION}.crate");
        let Some(name) = path.file_name().and_then(|name| name.to_str()?.strip_suffix(&suffix))
        else {
            continue;
        };
        run(build_command("tar", "-xzf").arg(&path).current_dir(&install_directory))?;
        if name != "cutcard" {
            cargo.args(["--config", &format!("patch.crates-io.{name}.path = '{name}-{VERSION}'")]);
        }
    }
    test_installed_binary(&install_binary(install_directory.path(), &mut cargo)?)
}

/// Cargo runs in `install_directory`, so that the checkout's configuration does not apply.
fn install_binary(install_directory: &Path, cargo: &mut Command) -> anyhow::Result<PathBuf> {
    ensure!(
        !install_directory.starts_with(get_workspace_root()),
        "the temporary directory {} is inside the checkout",
        install_directory.display()
    );
    run(cargo.arg("--root").arg(install_directory).current_dir(install_directory))?;
    Ok(install_directory.join("bin/cutcard"))
}

/// Runs the tests of bots, the terminal client, the escrow and the web client against `binary`.
fn test_installed_binary(binary: &Path) -> anyhow::Result<()> {
    crate::contracts::run_tests()?;
    let tests = "test --package cutcard --test it --locked --";
    let listed = build_command("cargo", tests).arg("--list").stderr(Stdio::inherit()).output()?;
    let test_names = String::from_utf8(listed.stdout)?;
    // A filter that matches nothing would let the check pass without testing anything.
    for filter in TEST_FILTERS.into_iter().chain([CRASH_TEST_FILTER]) {
        ensure!(test_names.contains(filter), "no test matches the filter `{filter}`");
    }
    run(build_command("cargo", tests)
        .args(TEST_FILTERS)
        .args(["--skip", CRASH_TEST_FILTER])
        .env("CUTCARD_BIN", binary))?;
    crate::web::install_chromium()?;
    run(&mut build_command("npm", "ci --no-audit --no-fund --prefix web"))?;
    run(build_command("node", "--test web/tests/playing.test.ts").env("CUTCARD_BIN", binary))
}
