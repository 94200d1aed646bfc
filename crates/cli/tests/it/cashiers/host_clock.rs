//! A sit-and-go whose host runs with a wrong clock. These tests need Debian's `faketime` package.

use std::process::Command;

use serde_json::Value;

use super::{CashierProcess, extract_columns, wait_for_hands};
use crate::harness::{HostProcess, Process, TestEnvironment, get_binary_path, wait_until};

struct SitAndGo {
    host: HostProcess,
    cashier: CashierProcess,
    link: String,
    _remaining_player: Process,
}

/// The audit report on the cashier's copy of the ledger.
fn fetch_cashier_report(environment: &TestEnvironment, table: &SitAndGo) -> Value {
    environment.verify_ledger(&table.link.replace(&table.host.url, &table.cashier.url))
}

/// Starts a sit-and-go of two with one cashier, kills one player, and waits until the cashier has
/// the absence's start.
fn start_with_absent_player(environment: &TestEnvironment, absence_seconds: &str) -> SitAndGo {
    let host = environment.start_host("dealer", &[]);
    let cashier = CashierProcess::start_cashier(environment, "cashier", &["--host", &host.url]);
    let settings = "--seats 2 --sit-and-go 100 --stack 100000 --levels 1/2 --clock 3 --bank 0 \
        --grace 0 --window 1";
    let flags: Vec<_> = settings
        .split(' ')
        .chain(["--absence", absence_seconds, "--cashier", &cashier.url])
        .collect();
    let link = environment.create_table(&host, &flags);
    let [ada, mut bob] =
        ["Ada", "Bob"].map(|name| environment.spawn_bot(&link, name, &["--strategy", "call"]));
    wait_for_hands(&link, 1);
    bob.kill_and_wait();
    wait_until("Bob to sit out", || {
        let view = environment.fetch_view(&link);
        let is_out = |seat: &Value| seat["name"] == "Bob" && seat["sitting_out"] == true;
        (view["step"] == "lobby" && view["seats"].as_array().unwrap().iter().any(is_out))
            .then_some(())
    });
    let table = SitAndGo { host, cashier, link, _remaining_player: ada };
    let head = environment.verify_ledger(&table.link)["head"].take();
    wait_until("the cashier to catch up", || {
        (fetch_cashier_report(environment, &table)["head"] == head).then_some(())
    });
    table
}

/// Kills the host, and starts it with the clock that `specification` gives in libfaketime's format.
fn restart_with_clock(environment: &TestEnvironment, host: &mut HostProcess, specification: &str) {
    // The `faketime` command forks, so killing it would leave the host running. It only locates its
    // library here.
    let output =
        Command::new("faketime").args(["-m", "-f", "+0", "printenv", "LD_PRELOAD"]).output();
    let library = String::from_utf8(output.expect("`faketime` must be installed").stdout).unwrap();
    host.process.kill_and_wait();
    let mut command = Command::new(get_binary_path());
    command.args(["serve", "--listen", host.url.trim_start_matches("http://")]);
    command
        .env("CUTCARD_HOME", environment.resolve_path("dealer"))
        .env("LD_PRELOAD", library.trim())
        .env("FAKETIME", specification);
    host.process = environment.spawn_command(&mut command);
    host.process.wait_for_output("serving at");
}

#[track_caller]
fn assert_prizes_are_shared(environment: &TestEnvironment, cashier: &CashierProcess) {
    let payouts =
        extract_columns(&cashier.wait_for_zero_balance(environment)["accounts"], ["paid_out"]);
    assert_eq!(payouts.len(), 2);
    for (player, [paid_out]) in payouts {
        assert!(
            (99..=101).contains(&paid_out),
            "{player} was paid {paid_out} for about half of the chips"
        );
    }
}

#[test]
fn restart_with_clock_ahead_eliminates_nobody() {
    let environment = TestEnvironment::new();
    let mut table = start_with_absent_player(&environment, "900");
    let head = fetch_cashier_report(&environment, &table)["head"].take();
    restart_with_clock(&environment, &mut table.host, "+1000");

    // The command makes the host close a page, and so record its time.
    let _ = environment.run("dealer", &["table", "resume", &table.link]);
    wait_until("another page", || {
        (fetch_cashier_report(&environment, &table)["head"] != head).then_some(())
    });
    assert_eq!(environment.fetch_view(&table.link)["closed"], false);
    environment.run("dealer", &["table", "close", &table.link]).expect_success();
    assert_prizes_are_shared(&environment, &table.cashier);
}

#[test]
fn cashier_rejects_elimination_by_fast_host_clock() {
    let environment = TestEnvironment::new();
    let mut table = start_with_absent_player(&environment, "150");
    restart_with_clock(&environment, &mut table.host, "+1000 x20");

    assert_prizes_are_shared(&environment, &table.cashier);
    table.cashier.process.wait_for_output("for an absence of 150 s");
}
