//! Complete games between host, bot and terminal processes.

use crate::harness::TestEnvironment;

#[test]
fn bot_hands_verify_and_conserve_chips() {
    let environment = TestEnvironment::new();
    let host = environment.start_host("host", &[]);
    let link = environment.create_table(&host, &[]);
    // All three are dealt the same fifty hands only if none is dealt before the last has sat down.
    environment.run("host", &["table", "pause", &link]).expect_success();
    let mut bots =
        [("Ada", "call"), ("Ben", "random"), ("Cy", "random")].map(|(name, strategy)| {
            environment.spawn_bot(&link, name, &["--strategy", strategy, "--hands", "50"])
        });
    bots.iter_mut().for_each(|bot| drop(bot.wait_for_output("takes seat")));
    environment.run("host", &["table", "resume", &link]).expect_success();
    let summaries = bots.map(|bot| bot.wait_for_exit().expect_success());

    environment
        .run("auditor", &["export", &link, "--format", "ledger", "--out", "table.ledger"])
        .expect_success();
    drop(host);
    assert!(environment.verify_ledger("table.ledger")["hands"].as_u64().unwrap() >= 50);

    let settlement =
        environment.run("auditor", &["table", "settle", "table.ledger", "--json"]).parse_json();
    let balances = settlement["balances"].as_array().unwrap();
    let sum =
        |field: &str| balances.iter().map(|balance| balance[field].as_i64().unwrap()).sum::<i64>();
    assert!(sum("paid_in") >= 600);
    assert_eq!(sum("cashed_out") + sum("at_table"), sum("paid_in"));
    for (name, summary) in ["Ada", "Ben", "Cy"].into_iter().zip(summaries) {
        let net = balances.iter().find(|balance| balance["name"] == name).unwrap()["net"]
            .as_i64()
            .unwrap();
        assert!(
            summary.ends_with(&format!("net {net:+}")),
            "{name} reported {summary:?}, but the settlement has {net}"
        );
    }
}

#[test]
fn terminal_explains_rejected_bet() {
    let environment = TestEnvironment::new();
    let host = environment.start_host("host", &[]);
    let link = environment.create_table(&host, &["--clock", "600"]);
    let mut alice = environment.spawn_cutcard("alice", &["play", &link, "--name", "Alice"]);
    alice.wait_for_output("Alice takes seat 1 with 200");
    let _bot = environment.spawn_bot(&link, "Ada", &[]);
    assert!(alice.wait_for_output("Your turn").contains("(r)aise to 4..200"));
    alice.write_line("raise 3");
    alice.wait_for_output("below the minimum of 4");
    alice.write_line("say good luck");
    alice.wait_for_output("<Alice> good luck");
    alice.write_line("raise 10");
    alice.wait_for_output("Ada calls");
    alice.write_line("leave");
    alice.write_line("fold");
    alice.wait_for_output("Alice leaves with 190");
    alice.wait_for_exit().expect_success();
    assert_eq!(environment.verify_ledger(&link)["hands"], 1);
}

#[test]
fn verify_classifies_invalid_ledger_files() {
    let environment = TestEnvironment::new();
    let host = environment.start_host("host", &[]);
    let link = environment.create_table(&host, &[]);
    let bots = ["Ada", "Ben"].map(|name| environment.spawn_bot(&link, name, &["--hands", "3"]));
    bots.into_iter().for_each(|bot| drop(bot.wait_for_exit().expect_success()));
    environment.run("auditor", &["export", &link, "--out", "original"]).expect_success();
    let original = std::fs::read(environment.resolve_path("original")).unwrap();
    let verify = |bytes: &[u8]| {
        std::fs::write(environment.resolve_path("modified"), bytes).unwrap();
        environment.run("auditor", &["verify", "modified"])
    };
    verify(&original).assert_exit(0, "valid: 3 hands passed");
    verify(&original[..original.len() / 2]).assert_exit(3, "incomplete: hand 1 passed");
    let mut corrupted = original.clone();
    corrupted[original.len() / 2] ^= 1;
    verify(&corrupted).assert_exit(1, "hand 2");
    verify(b"variant = 'NT'").assert_exit(2, "not a Cutcard ledger");
    environment.run("auditor", &["verify", "missing"]).assert_exit(2, "cannot open missing");

    let page = environment.run("auditor", &["verify", &link, "--page", "1", "--json"]).parse_json();
    assert_eq!(page["verdict"], "valid");
    assert_eq!(page["hands"], 1);
    assert!(page["unchecked"][0].as_str().unwrap().contains("starts at page 1"));
}
