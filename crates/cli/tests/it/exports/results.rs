//! `cutcard stats` on the ledger of a sit-and-go.

use serde_json::{Value, json};

use crate::harness::{TestEnvironment, wait_until};

#[test]
fn stats_counts_sit_and_go_by_fee_and_prize() {
    let environment = TestEnvironment::new();
    let host = environment.start_host("host", &[]);
    let link = environment.create_table(
        &host,
        &["--seats", "2", "--sit-and-go", "15", "--stack", "4500", "--payouts", "1"],
    );
    let [_ann, bob] =
        ["Ann", "Bob"].map(|name| environment.spawn_bot(&link, name, &["--strategy", "call"]));
    environment.wait_for_hands(&link, 1);
    environment.run("auditor", &["export", &link, "--out", "early.ledger"]).expect_success();
    // The player who leaves finishes last, and the other wins the pool.
    bob.send_signal("INT");
    wait_until("the prize to be paid", || {
        let settlement =
            environment.run("auditor", &["table", "settle", &link, "--json"]).parse_json();
        settlement["balances"]
            .as_array()
            .unwrap()
            .iter()
            .any(|balance| balance["cashed_out"] == 30)
            .then_some(())
    });

    let stats =
        environment.run("auditor", &["stats", &link, "early.ledger", &link, "--json"]).parse_json();
    let get_row = |player: &Value| {
        json!([player["name"], player["net"], player["tournaments"], player["bb_per_100"]])
    };
    let rows = Vec::from_iter(stats["players"].as_array().unwrap().iter().map(get_row));
    assert_eq!(rows, [json!(["Ann", 15, 1, null]), json!(["Bob", -15, 1, null])]);
}
