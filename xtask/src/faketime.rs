//! libfaketime, with which the tests run a host whose clock is wrong.

use anyhow::Context;

use crate::shell::{build_command, run};

/// Installs Debian's `faketime` unless it is on the path. Only the tests on Linux use it.
pub fn install_faketime() -> anyhow::Result<()> {
    if !cfg!(target_os = "linux") || build_command("faketime", "--version").output().is_ok() {
        return Ok(());
    }
    run(&mut build_command("apt-get", "update"))
        .and_then(|()| {
            run(&mut build_command("apt-get", "install --yes --no-install-recommends faketime"))
        })
        .context("the tests need libfaketime: install it, and put `faketime` on the path")
}
