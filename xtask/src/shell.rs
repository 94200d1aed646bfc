//! Runs subprocesses in the workspace root.

use std::ffi::OsStr;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, ensure};

/// Returns the directory of the workspace manifest.
pub fn get_workspace_root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask lives inside the workspace")
}

/// Builds a command that runs `program` in the workspace root, with `arguments` split at
/// whitespace.
pub fn build_command(program: impl AsRef<OsStr>, arguments: &str) -> Command {
    let mut command = Command::new(program);
    command.current_dir(get_workspace_root()).args(arguments.split_whitespace());
    // `cargo run` sets these variables for xtask. If inherited, they would rerun every build script
    // that depends on them.
    for (name, _) in std::env::vars_os() {
        if name.to_str().is_some_and(|name| {
            name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_")
        }) {
            command.env_remove(name);
        }
    }
    command
}

/// Logs and runs `command`, and fails on a nonzero exit status.
pub fn run(command: &mut Command) -> anyhow::Result<()> {
    let arguments = std::iter::once(command.get_program()).chain(command.get_args());
    let command_line = arguments.map(OsStr::to_string_lossy).collect::<Vec<_>>().join(" ");
    eprintln!("$ {command_line}");
    let status = command.status().with_context(|| format!("cannot start `{command_line}`"))?;
    ensure!(status.success(), "`{command_line}` failed ({status})");
    Ok(())
}

/// Installs `packages` into the virtual environment in `directory`, creating it if necessary.
pub fn create_python_environment(directory: &str, packages: &str) -> anyhow::Result<()> {
    let python = get_workspace_root().join(directory).join("bin/python");
    if !python.exists() {
        run(build_command("python3", "-m venv").arg(directory))?;
    }
    run(&mut build_command(
        python,
        &format!("-m pip install --quiet --disable-pip-version-check {packages}"),
    ))
}
