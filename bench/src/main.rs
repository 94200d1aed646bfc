//! Benchmarks Cutcard against other implementations, and compares each ratio with its goal:
//! `cargo xtask bench [NAME…]`.
//!
//! A benchmark is a module with a `run` function, listed in [`BENCHMARKS`].

mod admin_commands;
mod arena;
mod browser;
mod cashier;
mod clock;
mod commands;
mod dealing;
mod deck;
mod falken;
mod fastpoker;
mod hand;
mod host;
mod in_memory_table;
mod program;
mod redeal;
mod replay;
mod report;
mod ziffle_hand;

use anyhow::Context;

use crate::report::Report;

type Benchmark = fn(&mut Report) -> anyhow::Result<()>;

const BENCHMARKS: &[(&str, Benchmark)] = &[
    // In the order of the report's rows.
    ("hand", hand::run),
    ("deck", deck::run),
    ("redeal", redeal::run),
    ("commands", commands::run),
    ("chores", admin_commands::run),
    ("host", host::run),
    ("browser", browser::run),
    ("dealing", dealing::run),
    ("cashier", cashier::run),
    ("falken", falken::run),
    ("arena", arena::run),
    ("replay", replay::run),
    ("fastpoker", fastpoker::run),
];

fn main() -> anyhow::Result<()> {
    let known: Vec<&str> = BENCHMARKS.iter().map(|(name, _)| *name).collect();
    let requested: Vec<String> = std::env::args().skip(1).collect();
    if let Some(name) = requested.iter().find(|name| !known.contains(&name.as_str())) {
        anyhow::bail!("there is no benchmark `{name}`: choose from {}", known.join(", "));
    }
    let mut report = Report::default();
    for (name, run) in BENCHMARKS
        .iter()
        .filter(|(name, _)| requested.is_empty() || requested.iter().any(|other| other == name))
    {
        eprintln!("running {name}");
        run(&mut report).with_context(|| format!("the benchmark `{name}` failed"))?;
    }
    print!("{report}");
    Ok(())
}
