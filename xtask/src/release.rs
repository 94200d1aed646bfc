//! `cargo xtask release-check`: the install checks, and the runs that are too long for
//! `cargo xtask test`.

use clap::ValueEnum;

use crate::shell::{build_command, run};

/// One part of the check.
#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum Part {
    /// Install from the last commit's git URL, and test the binary
    Git,
    /// Install from the packaged crates, and test the binary
    Packages,
    /// Build the libraries' documentation, with warnings denied
    Docs,
    /// The pinned vectors on every curve backend
    Backends,
    /// Sealed hands of every game, replayed in PokerKit
    Pokerkit,
    /// Hands with injected faults, in the simulator
    Simulate,
    /// The tests under a module named `long_run`
    LongRuns,
}

/// Runs `parts`, or every part if it is empty.
pub fn run_checks(parts: &[Part]) -> anyhow::Result<()> {
    for part in if parts.is_empty() { Part::value_variants() } else { parts } {
        match part {
            Part::Git => crate::install::check_git_install(),
            Part::Packages => crate::install::check_package_install(),
            Part::Docs => run(build_command("cargo", "doc --workspace --lib --no-deps --locked")
                .env("RUSTDOCFLAGS", "-D warnings")),
            Part::Backends => crate::backends::test_backends(),
            Part::Pokerkit => crate::pokerkit::check_all_games(),
            Part::Simulate => {
                crate::simulate::run_simulation(crate::simulate::DEFAULT_HAND_COUNT, 0)
            }
            Part::LongRuns => crate::postgres::install_server().and_then(|()| {
                run(&mut build_command(
                    "cargo",
                    "test --workspace --tests --locked -- --ignored long_run",
                ))
            }),
        }?;
        println!("release check {part:?}: passed");
    }
    Ok(())
}
