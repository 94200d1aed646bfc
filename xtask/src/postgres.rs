//! The PostgreSQL server that the host's tests start.

use anyhow::Context;

use crate::shell::{build_command, run};

/// Installs Debian's PostgreSQL, unless `initdb` is on the path or in Debian's install directory.
pub fn install_server() -> anyhow::Result<()> {
    let mut debian = std::fs::read_dir("/usr/lib/postgresql").into_iter().flatten().flatten();
    if build_command("initdb", "--version").output().is_ok()
        || debian.any(|version| version.path().join("bin/initdb").exists())
    {
        return Ok(());
    }
    let mut install = build_command("apt-get", "install --yes --no-install-recommends postgresql");
    run(&mut build_command("apt-get", "update"))
        .and_then(|()| run(install.env("DEBIAN_FRONTEND", "noninteractive")))
        .context("the tests need PostgreSQL's server: install it, and put its `initdb` on the path")
}
