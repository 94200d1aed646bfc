//! Process tests of a player's protections against the owner, the host and a restored backup.

use std::process::Command;

use serde_json::Value;

use crate::harness::{TestEnvironment, wait_until};

fn run_owner_command(environment: &TestEnvironment, link: &str, arguments: &[&str]) -> String {
    environment
        .run("host", &[&["table", arguments[0], link], &arguments[1..]].concat())
        .expect_success()
}

fn wait_for_view(
    environment: &TestEnvironment,
    link: &str,
    description: &str,
    predicate: impl Fn(&Value) -> bool,
) -> Value {
    wait_until(description, || Some(environment.fetch_view(link)).filter(&predicate))
}

fn count_seats(view: &Value, predicate: impl Fn(&Value) -> bool) -> usize {
    view["seats"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|seat| !seat.is_null() && predicate(seat))
        .count()
}

#[test]
fn owner_cannot_create_a_debt() {
    let environment = TestEnvironment::new();
    let host = environment.start_host("host", &[]);
    let link = environment.create_table(&host, &["--blinds", "1/2"]);
    let mut bots = ["Ada", "Ben"].map(|name| environment.spawn_bot(&link, name, &[]));
    environment.wait_for_hands(&link, 2);
    run_owner_command(&environment, &link, &["correct", "Ada", "1000000000"]);
    run_owner_command(&environment, &link, &["correct", "Ben", "1000000000"]);
    run_owner_command(&environment, &link, &["stakes", "500000000/1000000000"]);
    for bot in &mut bots {
        bot.wait_for_output("The stakes are now 500000000/1000000000");
    }
    wait_for_view(&environment, &link, "a bot to sit out", |view| {
        count_seats(view, |seat| seat["sitting_out"] == true) > 0
    });
    let hand_count = environment.fetch_view(&link)["hands"].as_i64().unwrap();
    run_owner_command(&environment, &link, &["close"]);
    wait_for_view(&environment, &link, "the table to close", |view| view["closed"] == true);

    assert_eq!(environment.verify_ledger(&link)["hands"], hand_count);
    let settlement = environment.run("auditor", &["table", "settle", &link, "--json"]).parse_json();
    for balance in settlement["balances"].as_array().unwrap() {
        // Bots that only call lose one big blind a hand at most.
        assert!(balance["net"].as_i64().unwrap().abs() <= 2 * hand_count, "{settlement}");
    }
}

#[test]
fn terminal_player_accepts_raised_stakes() {
    let environment = TestEnvironment::new();
    let host = environment.start_host("host", &[]);
    let link = environment.create_table(&host, &[]);
    let mut alice = environment.spawn_cutcard("alice", &["play", &link, "--name", "Alice"]);
    alice.wait_for_output("Alice takes seat");
    run_owner_command(&environment, &link, &["stakes", "5/10"]);
    alice.wait_for_output("Type `accept`");
    let _bot = environment.spawn_bot(&link, "Ada", &[]);
    alice.wait_for_output("Alice sits out");
    assert_eq!(environment.fetch_view(&link)["hands"], 0);
    alice.write_line("accept");
    assert!(alice.wait_for_output("Hand 1: ").ends_with("5/10"));
}

#[test]
fn bot_refuses_table_above_max_big_blind() {
    let environment = TestEnvironment::new();
    let host = environment.start_host("host", &[]);
    let link = environment.create_table(&host, &["--blinds", "5/10"]);
    environment
        .spawn_bot(&link, "Ada", &["--max-big-blind", "4"])
        .wait_for_exit()
        .assert_exit(2, "5/10");
}

#[test]
fn restarted_bot_accepts_no_increase() {
    let environment = TestEnvironment::new();
    let host = environment.start_host("host", &[]);
    let link = environment.create_table(&host, &[]);
    let mut bot = environment.spawn_bot(&link, "Ada", &[]);
    bot.wait_for_output("Ada takes seat");
    run_owner_command(&environment, &link, &["stakes", "50/100"]);
    bot.wait_for_output("The stakes are now 50/100");
    bot.kill_and_wait();
    let mut bot = environment.spawn_bot(&link, "Ada", &[]);
    bot.wait_for_output("The stakes are now 50/100");
    let _opponent = environment.spawn_bot(&link, "Ben", &[]);
    let view = wait_for_view(&environment, &link, "Ada to sit out", |view| {
        view["seats"][0]["sitting_out"] == true
    });
    assert_eq!(view["hands"], 0);
}

#[test]
fn restored_home_forfeits_open_hand() {
    let environment = TestEnvironment::new();
    let host = environment.start_host("host", &[]);
    let link = environment.create_table(&host, &[]);
    let _bot = environment.spawn_bot(&link, "Ada", &[]);
    let mut alice = environment.spawn_cutcard("alice", &["play", &link, "--name", "Alice"]);
    alice.wait_for_output("Your turn");
    alice.kill_and_wait();
    environment
        .spawn_command(Command::new("cp").args(["-Rp", "alice", "backup"]))
        .wait_for_exit()
        .expect_success();

    let mut alice = environment.spawn_cutcard("alice", &["play", &link]);
    alice.wait_for_output("Your turn");
    alice.write_line("call");
    alice.wait_for_output("Board: ");
    alice.kill_and_wait();
    std::fs::remove_dir_all(environment.resolve_path("alice")).unwrap();
    std::fs::rename(environment.resolve_path("backup"), environment.resolve_path("alice")).unwrap();

    let mut alice = environment.spawn_cutcard("alice", &["play", &link]);
    alice.wait_for_output("restored from an older copy");
    alice.wait_for_output("Type `help`");
    alice.write_line("quit");
    assert!(!alice.wait_for_exit().expect_success().contains("Your turn"));
}

#[test]
fn terminal_warns_of_name_used_by_another_identity() {
    let environment = TestEnvironment::new();
    let host = environment.start_host("host", &[]);
    for (bob_home, expected_warning) in [("bob", false), ("bob", false), ("impostor", true)] {
        let link = environment.create_table(&host, &[]);
        run_owner_command(&environment, &link, &["pause"]);
        let mut alice = environment.spawn_cutcard("alice", &["play", &link, "--name", "Alice"]);
        alice.wait_for_output("Alice takes seat");
        let _bob = environment.spawn_cutcard(bob_home, &["play", &link, "--name", "Bob"]);
        alice.wait_for_output("Bob takes seat");
        assert_eq!(
            alice.wait_for_exit().expect_success().contains("is not the Bob whom you met first"),
            expected_warning
        );
    }
}
