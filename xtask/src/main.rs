//! Developer commands: `cargo xtask …`.

mod backends;
mod bench;
mod contracts;
mod faketime;
mod fuzz;
mod install;
mod pokerkit;
mod postgres;
mod python;
mod release;
mod shell;
mod simulate;
mod test;
mod web;

use clap::Parser;

/// Developer commands for Cutcard.
#[derive(Parser)]
enum Task {
    /// Check the deck's pinned vectors on the serial, AVX2, IFMA and WebAssembly curve arithmetic
    Backends,
    /// Benchmark Cutcard against other implementations, and compare each ratio with its goal
    Bench {
        /// The benchmarks to run; all of them if none is named
        names: Vec<String>,
    },
    /// Compile the Solidity contracts, and rewrite the copies that the crates embed
    Contracts {
        /// Run their tests instead, and fail if a copy is stale
        #[arg(long)]
        check: bool,
    },
    /// Fuzz the ledger, wire and history parsers, in at most 512 MB
    Fuzz {
        /// The fuzzers to run; all of them if none is named
        #[arg(value_parser = fuzz::TARGETS)]
        names: Vec<String>,
        /// The duration of each fuzzer, in seconds
        #[arg(long, default_value_t = 600)]
        seconds: u32,
    },
    /// Check the formatting, lints and types of the TypeScript, Python and Solidity
    Lint,
    /// Install the MCP client that the tests of bots use, into target/mcp
    McpClient,
    /// Play sealed hands of every game, and replay their exports here and in PokerKit
    Pokerkit {
        /// Replay this .phhs file in PokerKit instead
        file: Option<std::path::PathBuf>,
        /// Only install PokerKit, into target/pokerkit
        #[arg(long, conflicts_with = "file")]
        install: bool,
    },
    /// Install Cutcard outside the checkout and test it, then run the long tests
    ReleaseCheck {
        /// The parts to run; all of them if none is named
        parts: Vec<release::Part>,
    },
    /// Simulate random tables with crashes, cheating and disconnected players
    Simulate {
        /// The minimum number of hands with an injected fault
        #[arg(long, default_value_t = simulate::DEFAULT_HAND_COUNT)]
        hands: u64,
        /// The first table's seed
        #[arg(long, default_value_t = 0)]
        seed: u64,
    },
    /// Check formatting and lints, and run every test, installing what they need
    Test,
    /// Run the tests that read the external datasets in DIR
    TestData {
        /// The directory that contains `phh`, `fastpoker`, `falken` and `pangea`
        dir: std::path::PathBuf,
    },
    /// Build the web client, and rewrite the bundle that the host embeds
    Web,
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Backends => backends::test_backends(),
        Task::Bench { names } => bench::run_benchmarks(&names),
        Task::Contracts { check: true } => {
            contracts::run_lints().and_then(|()| contracts::run_tests())
        }
        Task::Contracts { check: false } => contracts::rebuild_artifacts(),
        Task::Fuzz { names, seconds } => fuzz::run_fuzzers(&names, seconds),
        Task::Lint => test::lint_other_languages(),
        Task::McpClient => test::install_mcp_client(),
        Task::Pokerkit { install: true, .. } => pokerkit::install_pokerkit(),
        Task::Pokerkit { file: Some(file), .. } => pokerkit::replay_file(&file),
        Task::Pokerkit { file: None, .. } => pokerkit::check_all_games(),
        Task::ReleaseCheck { parts } => release::run_checks(&parts),
        Task::Simulate { hands, seed } => simulate::run_simulation(hands, seed),
        Task::Test => test::run_all_checks(),
        Task::TestData { dir } => test::run_dataset_tests(&dir),
        Task::Web => web::rebuild_bundle(),
    }
}
