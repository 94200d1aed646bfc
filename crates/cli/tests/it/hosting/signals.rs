//! SIGHUP, with and without `nohup`.

use std::process::Command;

use super::{seat_two_bots, send_http_request};
use crate::harness::{Process, TestEnvironment, find_free_address, get_binary_path};

fn spawn_with_nohup(environment: &TestEnvironment, home: &str, args: &[&str]) -> Process {
    environment.spawn_command(
        Command::new("nohup")
            .arg(get_binary_path())
            .args(args)
            .env("CUTCARD_HOME", environment.resolve_path(home)),
    )
}

#[test]
fn commands_ignore_sighup_under_nohup() {
    let environment = TestEnvironment::new();
    let mut host =
        spawn_with_nohup(&environment, "host", &["serve", "--listen", &find_free_address()]);
    let mut cashier =
        spawn_with_nohup(&environment, "cashier", &["cashier", "--listen", &find_free_address()]);
    let host_url = host.wait_for_output("serving at ");
    let cashier_url = cashier.wait_for_output("serving at ");
    let link =
        environment.run("host", &["table", "new", &host_url, "--pause", "0"]).expect_success();
    let mut bot = spawn_with_nohup(&environment, "Ada", &["bot", &link, "--name", "Ada"]);
    bot.wait_for_output("takes seat");

    for process in [&host, &cashier, &bot] {
        process.send_signal("HUP");
    }
    // These hands need both the host and the first bot.
    let mut opponent = environment.spawn_bot(&link, "Ben", &["--hands", "2"]);
    crate::harness::wait_until("two hands", || {
        assert!(host.is_running());
        assert!(bot.is_running());
        (!opponent.is_running()).then_some(())
    });
    opponent.wait_for_exit().expect_success();
    assert_eq!(send_http_request(&cashier_url, "GET /healthz", &[]).0, 200);

    for process in [bot, cashier, host] {
        process.send_signal("TERM");
        process.wait_for_exit().expect_success();
    }
}

#[test]
fn commands_stop_gracefully_on_sighup() {
    let environment = TestEnvironment::new();
    let host = environment.start_host("host", &[]);
    let mut cashier =
        environment.spawn_cutcard("cashier", &["cashier", "--listen", &find_free_address()]);
    cashier.wait_for_output("serving at");
    let [bot, _opponent] = seat_two_bots(&environment, &environment.create_table(&host, &[]));

    // A closing terminal can repeat the signal.
    bot.send_signal("HUP");
    bot.send_signal("HUP");
    assert!(bot.wait_for_exit().expect_success().contains("net"));
    for process in [cashier, host.process] {
        process.send_signal("HUP");
        process.wait_for_exit().expect_success();
    }
}
