//! Host processes: limits, failures, backups, and clusters on PostgreSQL.

mod balancer;
mod cluster;
mod lifecycle;
mod limits;
mod postgres;
mod quorum;
#[allow(dead_code, reason = "the host's own tests use the rest")]
#[path = "../../../../host/tests/it/raw_client.rs"]
mod raw_client;
mod recovery;
#[cfg(unix)]
mod signals;

use self::raw_client::{extract_address, fetch_metric, send_http_request};
use crate::harness::{Process, TestEnvironment};

/// Returns `link` with its host replaced by `url`.
fn replace_host(url: &str, link: &str) -> String {
    format!("{url}{}", &link[link.find("/t/").unwrap()..])
}

fn count_hands(environment: &TestEnvironment, link: &str) -> u64 {
    environment.fetch_view(link)["hands"].as_u64().unwrap()
}

/// Starts the bots Ada and Ben, and waits until both are seated.
fn seat_two_bots(environment: &TestEnvironment, link: &str) -> [Process; 2] {
    let mut bots = ["Ada", "Ben"].map(|name| environment.spawn_bot(link, name, &[]));
    bots.iter_mut().for_each(|bot| drop(bot.wait_for_output("takes seat")));
    bots
}

/// Exports the local copy of the player `name` to `NAME.ledger`, and returns that file name.
fn export_own_copy(environment: &TestEnvironment, link: &str, name: &str) -> String {
    let file = format!("{name}.ledger");
    environment.run(name, &["export", link, "--own-copy", "--out", &file]).expect_success();
    file
}

/// Asserts that the host's ledger verifies, is consistent with each of `files`, and contains all of
/// their hands.
#[track_caller]
fn assert_extends(environment: &TestEnvironment, link: &str, files: &[String]) {
    environment.run("auditor", &["export", link, "--out", "host.ledger"]).expect_success();
    let host_report = environment.verify_ledger("host.ledger");
    assert_eq!(host_report["redeals"], 0);
    for file in files {
        let open = |name: &str| std::fs::File::open(environment.resolve_path(name)).unwrap();
        let comparison =
            cutcard_protocol::fork::compare_ledgers(open(file), open("host.ledger")).unwrap();
        assert_eq!(comparison, cutcard_protocol::fork::Comparison::Consistent, "{file}");
        assert!(
            environment.verify_ledger(file)["last_hand"].as_u64()
                <= host_report["last_hand"].as_u64(),
            "{file}"
        );
    }
}
