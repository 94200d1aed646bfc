//! The arena, programs as bots, and the MCP server.

mod arena;
mod exec;
mod mcp;
mod served;

use std::process::Command;

use serde_json::Value;

use crate::harness::{ProcessOutput, TestEnvironment};

fn get_repository_path(path: &str) -> String {
    format!("{}/../../{path}", env!("CARGO_MANIFEST_DIR"))
}

/// Returns the shell command that runs `examples/bot.py`.
fn get_example_command() -> String {
    format!("python3 '{}'", get_repository_path("examples/bot.py"))
}

/// Returns a Python command that has the official MCP client and a JSON Schema validator.
fn build_python_command() -> Command {
    let python = get_repository_path("target/mcp/bin/python");
    assert!(std::path::Path::new(&python).exists(), "run `cargo xtask mcp-client` first");
    Command::new(python)
}

/// Runs `cutcard arena --json` with `flags` split at spaces, and an `--exec` for each program.
fn run_arena(environment: &TestEnvironment, flags: &str, programs: &[&str]) -> ProcessOutput {
    let programs = programs.iter().flat_map(|program| ["--exec", program]);
    environment.run(
        "home",
        &Vec::from_iter(["arena", "--json"].into_iter().chain(flags.split(' ')).chain(programs)),
    )
}

/// Returns `field` of each object in the JSON array `list`.
fn extract_column(list: &Value, field: &str) -> Vec<Value> {
    list.as_array().unwrap().iter().map(|row| row[field].clone()).collect()
}
