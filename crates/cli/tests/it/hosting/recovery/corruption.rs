//! Stores and backups that are empty or corrupt.

use std::fs;

use cutcard_protocol::ledger::Page;

use crate::formats::load_v1_fixtures;
use crate::harness::{ProcessOutput, TestEnvironment, wait_until};

const HOST_STORE: &str = "host/host.sqlite";

/// Runs a server that is expected to exit, and fails at once if it starts instead.
fn run_server(environment: &TestEnvironment, home: &str, args: &[&str]) -> ProcessOutput {
    let mut server =
        environment.spawn_cutcard(home, &[args, &["--listen", "127.0.0.1:0"]].concat());
    wait_until("the server to exit", || {
        assert!(
            !(server.read_stdout() + &server.read_stderr()).contains("serving at"),
            "the server accepted its store"
        );
        (!server.is_running()).then_some(())
    });
    server.wait_for_exit()
}

fn serve_host(environment: &TestEnvironment) -> ProcessOutput {
    run_server(environment, "operator", &["serve", "--data", "host"])
}

fn run_backup(environment: &TestEnvironment, file: &str) -> ProcessOutput {
    environment.run("operator", &["store", "backup", "--data", "host", "--out", file])
}

/// The version 1 files, with the host's store as one file that has no log and no free pages.
fn create_compact_store() -> TestEnvironment {
    let environment = load_v1_fixtures();
    run_backup(&environment, "intact").expect_success();
    fs::remove_dir_all(environment.resolve_path("host")).unwrap();
    fs::create_dir(environment.resolve_path("host")).unwrap();
    fs::copy(environment.resolve_path("intact"), environment.resolve_path(HOST_STORE)).unwrap();
    environment
}

fn edit_file(environment: &TestEnvironment, file: &str, edit: impl FnOnce(&mut Vec<u8>)) {
    let mut bytes = fs::read(environment.resolve_path(file)).unwrap();
    edit(&mut bytes);
    fs::write(environment.resolve_path(file), bytes).unwrap();
}

/// Flips one bit, `offset` bytes after the start of each occurrence of `pattern`.
fn flip_bit(environment: &TestEnvironment, file: &str, pattern: &[u8], offset: usize) {
    edit_file(environment, file, |bytes| {
        let starts: Vec<_> =
            (0..bytes.len()).filter(|&start| bytes[start..].starts_with(pattern)).collect();
        assert!(!starts.is_empty(), "the pattern is not in {file}");
        starts.into_iter().for_each(|start| bytes[start + offset] ^= 1);
    });
}

/// The pages of the table that is in its second hand.
fn read_pages(environment: &TestEnvironment) -> Vec<Page> {
    let mut pages = Vec::new();
    let ledger = fs::File::open(environment.resolve_path("table.ledger")).unwrap();
    cutcard_protocol::audit::audit_ledger(ledger, |checked| pages.push(checked.page)).unwrap();
    pages
}

fn corrupt_first_entry(environment: &TestEnvironment, file: &str, page: &Page) {
    flip_bit(environment, file, &cutcard_protocol::encode(&page.entries[0].signature), 0);
}

#[test]
fn host_rejects_empty_store() {
    let environment = load_v1_fixtures();
    edit_file(&environment, HOST_STORE, Vec::clear);
    serve_host(&environment).assert_exit(2, "host/host.sqlite: the file is empty");
}

#[test]
fn host_rejects_corrupt_header() {
    let environment = create_compact_store();
    edit_file(&environment, HOST_STORE, |bytes| bytes[..100].fill(7));
    let outcome = serve_host(&environment);
    outcome.assert_exit(2, "host/host.sqlite: the file is damaged");
    outcome.assert_exit(2, "cutcard store restore");
}

#[test]
fn host_rejects_changed_identity() {
    let environment = create_compact_store();
    // In the row, the seed follows its name.
    flip_bit(&environment, HOST_STORE, b"\x4cidentity", 12);
    serve_host(&environment).assert_exit(2, "the host key that signed its configuration");
}

#[test]
fn new_store_keeps_identity_without_its_log() {
    let environment = TestEnvironment::new();
    let mut host = environment.start_host("operator", &["--data", "host"]);
    let get_host_info = |url: &str| crate::hosting::send_http_request(url, "GET /api/host", &[]);
    let expected = get_host_info(&host.url);
    host.process.kill_and_wait();
    fs::remove_file(environment.resolve_path("host/host.sqlite-wal")).unwrap();
    environment.restart_host(&mut host);
    assert_eq!(get_host_info(&host.url), expected);
}

#[test]
fn cashier_rejects_empty_store() {
    let environment = load_v1_fixtures();
    edit_file(&environment, "cashier/cashier.sqlite", Vec::clear);
    run_server(&environment, "cashier", &["cashier"])
        .assert_exit(2, "cashier.sqlite: the file is empty");
}

#[test]
fn index_error_names_cause_and_remedy() {
    let environment = TestEnvironment::new();
    fs::write(environment.resolve_path("index.sqlite"), [7; 4096]).unwrap();
    let outcome =
        run_server(&environment, "operator", &["fastpoker", "index", "--database", "index.sqlite"]);
    outcome.assert_exit(
        2,
        "index.sqlite: the file is damaged (file is not a database); delete it and index again",
    );
}

#[test]
fn backup_rejects_flipped_bit_in_each_page() {
    let environment = create_compact_store();
    let pages = read_pages(&environment);
    assert!(pages.len() > 1, "expected a closed page and an open one");
    fs::create_dir(environment.resolve_path("backups")).unwrap();
    for page in &pages {
        fs::copy(environment.resolve_path("intact"), environment.resolve_path(HOST_STORE)).unwrap();
        corrupt_first_entry(&environment, HOST_STORE, page);
        let outcome = run_backup(&environment, "backups/corrupt");
        outcome.assert_exit(2, "host/host.sqlite: the file is damaged");
        outcome.assert_exit(2, &format!("page {}: it does not verify", page.initial_state.page));
        assert_eq!(fs::read_dir(environment.resolve_path("backups")).unwrap().count(), 0);
    }
}

#[test]
fn backup_rejects_corrupt_initial_state() {
    let environment = create_compact_store();
    let head = read_pages(&environment)[1].initial_state.head;
    flip_bit(&environment, HOST_STORE, &head.0, 0);
    run_backup(&environment, "corrupt").assert_exit(2, "host/host.sqlite: the file is damaged");
}

#[test]
fn restore_rejects_corrupt_backup() {
    let environment = create_compact_store();
    corrupt_first_entry(&environment, "intact", &read_pages(&environment)[0]);
    environment
        .run("operator", &["store", "restore", "intact", "--data", "new"])
        .assert_exit(2, "intact: the file is damaged");
    assert!(!fs::exists(environment.resolve_path("new/host.sqlite")).unwrap());
}
