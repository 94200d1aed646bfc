//! What users stored in format version 1 opens whole. The files in `tests/formats/v1` never change.
//!
//! They hold a closed table with a cashier, and a table in its second hand at which Alice is to act
//! against her own bot.

use std::process::Command;

use serde_json::json;

use crate::harness::{TestEnvironment, find_free_address};

const TABLE: &str = "d14c9a43ef2cd398d2c95caeb6ced691557b326d11e64f7f350bcc4914591726";
const HEAD: &str = "af6e8019d71eb920c4827289e9ad79b1d7b0289eeff2c3d4c4ec9e67ffcb6b73";
const CASHIERS_TABLE: &str = "703e7e3f95e4c31e7003a0c025f36a58b950cb130a9d044a6fad0ad6994bc15f";
const ALICES_CARDS: &str = "3c Ac";

pub fn load_v1_fixtures() -> TestEnvironment {
    let environment = TestEnvironment::new();
    let files = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/formats/v1/.");
    environment
        .spawn_command(Command::new("cp").args(["-R", files, "."]))
        .wait_for_exit()
        .expect_success();
    environment
}

#[test]
fn verifies_version_1_ledger() {
    let report = load_v1_fixtures().verify_ledger("table.ledger");
    assert_eq!(
        (&report["table"], &report["head"], &report["hands"]),
        (&TABLE.into(), &HEAD.into(), &1.into())
    );
}

#[test]
fn exports_version_1_seat_store_offline() {
    let environment = load_v1_fixtures();
    environment
        .run(
            "home",
            &[
                "export",
                &format!("http://{}/t/{TABLE}", find_free_address()),
                "--own-copy",
                "--out",
                "own",
            ],
        )
        .expect_success();
    assert_eq!(environment.verify_ledger("own")["head"], HEAD);
}

#[test]
fn resumes_version_1_open_hand() {
    let environment = load_v1_fixtures();
    let host = environment.start_host("operator", &["--data", "host"]);
    let link = format!("{}/t/{TABLE}", host.url);
    assert_eq!(environment.verify_ledger(&link)["head"], HEAD);
    assert_eq!(environment.verify_ledger(&format!("{}/t/{CASHIERS_TABLE}", host.url))["hands"], 1);

    let _bot = environment.spawn_cutcard("home", &["bot", &link, "--name", "Ada"]);
    let mut alice = environment.spawn_cutcard("home", &["play", &link]);
    ["call", "call", "call", "call", "show"].into_iter().for_each(|line| alice.write_line(line));
    assert_eq!(alice.wait_for_output("Alice shows "), ALICES_CARDS);
    environment.wait_for_hands(&link, 2);
    assert_eq!(environment.verify_ledger(&link)["redeals"], 0);
}

#[test]
fn reads_version_1_cashier_store() {
    let environment = load_v1_fixtures();
    let book = environment.run("cashier", &["cashier", "book", "--json"]).parse_json();
    let accounts = book[0]["accounts"].as_array().unwrap().iter();
    let lines: Vec<_> = accounts.map(|line| [&line["paid_in"], &line["paid_out"]]).collect();
    assert_eq!(
        (&book[0]["table"], json!(lines)),
        (&CASHIERS_TABLE.into(), json!([[200, 202], [200, 198]]))
    );
    let address = find_free_address();
    let mut cashier = environment.spawn_cutcard("cashier", &["cashier", "--listen", &address]);
    cashier.wait_for_output("serving at");
    assert_eq!(
        environment.verify_ledger(&format!("http://{address}/t/{CASHIERS_TABLE}"))["hands"],
        1
    );
}

#[test]
fn backs_up_and_restores_version_1_store() {
    let environment = load_v1_fixtures();
    environment
        .run("operator", &["store", "backup", "--data", "host", "--out", "backup"])
        .expect_success();
    environment
        .run("operator", &["store", "restore", "backup", "--data", "new", "--unchanged"])
        .expect_success();
    let host = environment.start_host("operator", &["--data", "new"]);
    assert_eq!(environment.verify_ledger(&format!("{}/t/{TABLE}", host.url))["head"], HEAD);
}
