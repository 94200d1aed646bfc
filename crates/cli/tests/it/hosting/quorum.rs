//! The host's log when a table has too few cashiers.

use super::seat_two_bots;
use crate::cashiers::{CashierProcess, build_cashier_args, wait_for_hands};
use crate::harness::TestEnvironment;

const STOP_MESSAGE: &str = "table stopped: too few cashiers have signed";

#[test]
fn logs_missing_checkpoint_signers_once() {
    let environment = TestEnvironment::new();
    let mut host = environment.start_host("host", &[]);
    let mut cashiers = ["first", "second"]
        .map(|home| CashierProcess::start_cashier(&environment, home, &["--host", &host.url]));
    let link = environment.create_table(&host, &build_cashier_args(&cashiers));
    let _bots = seat_two_bots(&environment, &link);
    wait_for_hands(&link, 1);

    cashiers[1].process.kill_and_wait();
    let line = host.process.wait_for_output(STOP_MESSAGE);
    assert!(line.contains("the last checkpoint"), "{line}");
    assert!(line.contains("signed=1 quorum=2"), "{line}");
    assert!(line.contains(&cashiers[1].url), "{line}");
    assert!(!line.contains(&cashiers[0].url), "{line}");

    // This connection wakes the table while it is stopped.
    environment.fetch_view(&link);
    assert_eq!(host.process.read_stderr().matches(STOP_MESSAGE).count(), 1);
    cashiers[1].restart_cashier(&environment, "");
    host.process.wait_for_output("table resumed");
}

#[test]
fn logs_missing_timeout_witnesses() {
    let environment = TestEnvironment::new();
    let mut host = environment.start_host("host", &[]);
    let mut cashiers =
        [CashierProcess::start_cashier(&environment, "cashier", &["--host", &host.url])];
    let timeouts = ["--clock", "5", "--bank", "0", "--grace", "0"];
    let link = environment
        .create_table(&host, &[&["--cashier", &cashiers[0].url][..], &timeouts].concat());
    let _bot = environment.spawn_bot(&link, "Ada", &[]);
    let mut player = environment.spawn_cutcard("alice", &["play", &link, "--name", "Alice"]);
    player.wait_for_output("Your turn");

    cashiers[0].process.kill_and_wait();
    // A running client would act by itself before the timeout.
    player.kill_and_wait();
    let line = host.process.wait_for_output(STOP_MESSAGE);
    assert!(line.contains("a player's timeout"), "{line}");
    assert!(line.contains(&cashiers[0].url), "{line}");
}
