//! Lint, format and type checks of the Python files. `ruff.toml` and `mypy.ini` configure them.

use crate::pokerkit::POKERKIT_REQUIREMENT;
use crate::shell::{build_command, create_python_environment, get_workspace_root, run};

const ENVIRONMENT: &str = "target/python-lint";

/// Installs ruff and mypy, runs ruff on every Python file, and runs mypy on those that are not
/// tests.
pub fn run_lints() -> anyhow::Result<()> {
    // mypy reads PokerKit's annotations.
    create_python_environment(
        ENVIRONMENT,
        &format!("ruff==0.17.9 mypy==2.5.0 {POKERKIT_REQUIREMENT}"),
    )?;
    let python = get_workspace_root().join(ENVIRONMENT).join("bin/python");
    for arguments in ["-m ruff check", "-m ruff format --check", "-m mypy"] {
        run(&mut build_command(&python, arguments))?;
    }
    Ok(())
}
