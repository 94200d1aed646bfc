//! One host on SQLite: its metrics and log, shutdown, suspension, a second host on its store, and a
//! full disk.

use cutcard_protocol::messages::ToHost;
use cutcard_protocol::{Body, Entry, Kind, Request, SeatRequest};
use serde_json::Value;

use super::raw_client::RawClient;
use super::{
    assert_extends, export_own_copy, fetch_metric, replace_host, seat_two_bots, send_http_request,
};
use crate::harness::{Process, TestEnvironment, wait_until};

#[test]
fn reports_metrics_and_logs_no_secrets() {
    let environment = TestEnvironment::new();
    let host = environment.start_host("host", &["--log-format", "json", "--log-level", "debug"]);
    let link = environment.create_table(&host, &[]);
    let _bots = seat_two_bots(&environment, &link);
    environment.wait_for_hands(&link, 2);
    let (status, text) = send_http_request(&host.url, "GET /metrics", &[]);
    assert_eq!(status, 200);
    assert!(text.contains("# TYPE cutcard_store_seconds histogram"), "{text}");
    assert!(text.ends_with("# EOF\n"), "{text}");
    assert!(fetch_metric(&host.url, "hands_total") >= 2, "{text}");
    assert!(fetch_metric(&host.url, "connections") >= 3, "{text}");
    assert_eq!(["tables", "healthy"].map(|name| fetch_metric(&host.url, name)), [1, 1]);

    let operator_link =
        environment.run("host", &["store", "operator-link", &host.url]).expect_success();

    let spectator = RawClient::join_as_spectator(&link);
    host.process.send_signal("TERM");
    spectator.assert_closed_with("the host is stopping");
    let output = host.process.wait_for_exit();
    let lines: Vec<Value> =
        output.stderr.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let messages: Vec<_> = lines.iter().map(|line| line["message"].as_str().unwrap()).collect();
    assert_eq!(output.exit_code, Some(0));
    assert_eq!(messages, ["listening", "table opened", "table started", "stopping"]);
    // Links, keys and the operator's token are all 64 hex digits.
    let longest_hex_run = (output.stdout + &output.stderr + &text)
        .split(|character: char| !character.is_ascii_hexdigit())
        .map(str::len)
        .max();
    assert!(longest_hex_run < Some(32));
    assert_eq!(
        environment.start_host("host", &[]).process.wait_for_output("#operator="),
        operator_link.split_once("#operator=").unwrap().1
    );
}

#[test]
fn full_disk_stops_table_without_data_loss() {
    let environment = TestEnvironment::new();
    let mut host = environment.start_host("host", &["--max-store", "1"]);
    let link = environment.create_table(&host, &[]);
    let mut bots = seat_two_bots(&environment, &link);
    bots.iter_mut()
        .for_each(|bot| drop(bot.wait_for_output("the host's disk is full; nothing is lost")));
    host.process.wait_for_output("the host's disk is full");
    wait_until("the host to report it", || {
        (send_http_request(&host.url, "GET /healthz", &[]).0 == 503).then_some(())
    });
    let hand_count = environment.verify_ledger(&link)["hands"].as_u64().unwrap();

    host.process.kill_and_wait();
    let mut unlimited_host =
        environment.spawn_cutcard("host", &["serve", "--listen", super::extract_address(&link)]);
    unlimited_host.wait_for_output("serving at");
    environment.wait_for_hands(&link, hand_count + 2);
    assert!(hand_count > 0);
    assert!(bots.iter_mut().all(Process::is_running));
    drop(bots);
    assert_extends(&environment, &link, &[export_own_copy(&environment, &link, "Ada")]);
}

#[test]
fn hosts_sharing_store_cannot_fork_table() {
    let environment = TestEnvironment::new();
    let first = environment.start_host("host", &["--data", "data"]);
    let link = environment.create_table(&first, &[]);
    for store in [["--data", "data"], ["--database", "sqlite://data/host.sqlite"]] {
        let args = [&["serve", "--listen", "127.0.0.1:0"], &store[..]].concat();
        environment.run("other", &args).assert_exit(2, "another host is using");
    }

    std::fs::remove_file(environment.resolve_path("data/host.lock")).unwrap();
    let second = environment.start_host("host", &["--data", "data"]);
    // The second host has only claimed the table, so nothing but the fence can refuse the first
    // one's write.
    let mut stale = RawClient::join_as_spectator(&link);
    let _newer = RawClient::join_as_spectator(&replace_host(&second.url, &link));
    let request = Request::Sit(SeatRequest {
        name: "Eve".parse().unwrap(),
        kind: Kind::Bot,
        seat: None,
        buy_in: None,
    });
    let body = Body::Request { page: 0, counter: 0, request };
    stale.send_message(&ToHost::Entry(Entry::sign(&stale.identity, stale.config.id(), body)));
    stale.assert_closed_with("has taken the table over");
    assert_eq!(fetch_metric(&first.url, "entries_total"), 0);

    let mut bots = [("Ada", &first), ("Ben", &second)]
        .map(|(name, host)| environment.spawn_bot(&replace_host(&host.url, &link), name, &[]));
    bots.iter_mut().for_each(|bot| drop(bot.wait_for_output("takes seat")));
    assert!(bots.iter_mut().all(Process::is_running));
    drop(bots);
    environment.verify_ledger(&link);
}

#[test]
fn host_suspension_causes_no_timeout() {
    let environment = TestEnvironment::new();
    let mut host = environment.start_host("host", &[]);
    let link = environment.create_table(&host, &["--clock", "8", "--bank", "0", "--grace", "0"]);
    let _ada = environment.spawn_bot(&link, "Ada", &[]);
    let mut alice = environment.spawn_cutcard("alice", &["play", &link, "--name", "Alice"]);
    alice.wait_for_output("Your turn");
    alice.send_signal("STOP");
    host.process.send_signal("STOP");
    // This sleep is the subject of the test: the suspension outlasts the 8 s turn timer.
    std::thread::sleep(std::time::Duration::from_secs(10));
    host.process.send_signal("CONT");
    host.process.wait_for_output("table task stalled");
    assert_eq!(fetch_metric(&host.url, "hands_total"), 0);
    // The reset turn timer expires normally.
    wait_until("Alice to be timed out", || {
        (fetch_metric(&host.url, "hands_total") == 1).then_some(())
    });
}
