//! Wall-clock times of the commands that operate on a host, a store, a directory or an escrow, all
//! on loopback. The benchmark's name is `chores`.

use std::fs::{self, File};
use std::process::{Command, Stdio};

use anyhow::Result;
use cutcard_anvil::Anvil;
use tempfile::TempDir;

use crate::commands::{LARGE_HAND_COUNT, TYPICAL_HAND_COUNT, ensure_ledger};
use crate::program::{self, ChildGuard, build_cutcard_command, start_server};
use crate::report::Report;

const MCP_REQUESTS: &str = r#"{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"bench","version":"1"}}}
{"jsonrpc":"2.0","method":"notifications/initialized"}
{"jsonrpc":"2.0","id":2,"method":"tools/list"}
"#;

/// Runs and times commands in a temporary directory.
struct CommandRunner<'a> {
    directory: TempDir,
    report: &'a mut Report,
}

impl CommandRunner<'_> {
    fn build_command(&self, arguments: &str) -> Result<Command> {
        let mut command = build_cutcard_command(arguments)?;
        command
            .current_dir(&self.directory)
            .env("CUTCARD_HOME", "home")
            .env("CUTCARD_KEYSTORE_PASSWORD", "bench");
        command.stderr(Stdio::null());
        Ok(command)
    }

    /// Times a command with `input` as its stdin, and returns its stdout.
    fn time_with_input(&mut self, label: &str, arguments: &str, input: &str) -> Result<String> {
        let file = self.directory.path().join("input");
        fs::write(&file, input)?;
        let run = program::run(self.build_command(arguments)?.stdin(File::open(file)?))?;
        self.report.add_timing(label, run.wall_time);
        Ok(run.stdout)
    }

    fn time_command(&mut self, label: &str, arguments: &str) -> Result<String> {
        self.time_with_input(label, arguments, "")
    }
}

pub fn run(report: &mut Report) -> Result<()> {
    let runner = &mut CommandRunner { directory: tempfile::tempdir_in("target")?, report };
    let (_host, address) = start_server(runner.build_command("serve")?, 0)?;
    let host = format!("http://{address}");
    for arguments in ["id", "completions bash", "pangea id poker.chips@"] {
        runner.time_command(arguments, arguments)?;
    }
    runner.time_with_input("mcp, until it has listed its tools", "mcp", MCP_REQUESTS)?;
    let link =
        runner.time_command("table new", &format!("table new {host} --pause 0 --stack 1000000"))?;
    runner.time_command("register", &format!("register {host} --table {link} --name Friday"))?;
    runner.time_command("list", &format!("list tables {host}"))?;
    runner.time_command("deregister", &format!("deregister {host} --table {link}"))?;
    runner.time_with_input(
        "play, with an immediate leave",
        &format!("play {link} --name Ann"),
        "leave\n",
    )?;
    measure_store_commands(runner, &link)?;
    for hands in [TYPICAL_HAND_COUNT, LARGE_HAND_COUNT] {
        let file = std::path::absolute(ensure_ledger("referee", hands)?)?;
        program::run(
            runner.build_command(&format!("export --format falken --out {hands}.json"))?.arg(file),
        )?;
        runner.time_command(
            &format!("falken verify, {hands} deals"),
            &format!("falken verify {hands}.json"),
        )?;
    }
    measure_escrow_commands(runner, &host)
}

fn measure_store_commands(runner: &mut CommandRunner, link: &str) -> Result<()> {
    for (added_hands, total_hands) in [(100, 100), (900, 1_000)] {
        let bot = |name| format!("bot {link} --name {name} --hands {added_hands}");
        let mut other =
            ChildGuard(runner.build_command(&bot("Ada"))?.stdout(Stdio::null()).spawn()?);
        runner.time_command(&format!("bot, {added_hands} heads-up hands"), &bot("Bob"))?;
        other.0.wait()?;
        runner.time_command(
            &format!("verify of a link, {total_hands} hands"),
            &format!("verify {link}"),
        )?;
        runner.time_command(
            &format!("store backup, {total_hands} hands"),
            &format!("store backup --out {total_hands}.backup"),
        )?;
        runner.time_command(
            &format!("store restore, {total_hands} hands"),
            &format!("store restore {total_hands}.backup --data {total_hands}"),
        )?;
    }
    Ok(())
}

/// Uses anvil, which mines each transaction immediately.
fn measure_escrow_commands(runner: &mut CommandRunner, host: &str) -> Result<()> {
    let anvil = Anvil::start();
    let signer = |role| format!("--rpc {} --keystore {role}.json", anvil.url());
    for (account, role) in ["cashier", "player"].into_iter().enumerate() {
        let arguments = format!("escrow key {role}.json --import");
        runner.time_with_input(
            &format!("escrow key, the {role}'s"),
            &arguments,
            &hex::encode(anvil.get_secret_key(account)),
        )?;
    }
    runner.time_command("escrow deploy", &format!("escrow deploy {}", signer("player")))?;
    let arguments = format!("cashier --home cashier --host {host} {}", signer("cashier"));
    let (_cashier, cashier) = start_server(runner.build_command(&arguments)?, 0)?;
    let arguments =
        format!("table new {host} --chip-size 1000 --depth 1 --cashier http://{cashier}");
    let link = runner.time_command("table new, with an escrow", &arguments)?;
    runner.time_command(
        "escrow deposit",
        &format!("escrow deposit {link} 500 --yes --no-wait {}", signer("player")),
    )?;
    anvil.mine_blocks(2);
    runner.time_command("escrow status", &format!("escrow status {link} {}", signer("player")))?;
    runner.time_command(
        "escrow withdraw --unplayed",
        &format!("escrow withdraw {link} --unplayed {}", signer("player")),
    )?;
    runner
        .time_command("dispute raise", &format!("dispute raise {link} --reason no_payout --wait"))
        .map(drop)
}
