//! Bots at a served table.

use std::fs;

use cutcard_client::Home;

use super::exec::write_bot_script;
use super::{extract_column, get_example_command};
use crate::harness::{TestEnvironment, wait_until};

#[allow(dead_code, reason = "only `play` is tested here")]
#[path = "../../../../../examples/bot.rs"]
mod rust_example;

#[test]
fn python_example_plays_verified_hands() {
    let environment = TestEnvironment::new();
    let host = environment.start_host("host", &[]);
    // Stacks of five big blinds force frequent rebuys.
    let link = environment.create_table(&host, &["--stack", "10"]);
    let _opponent = environment.spawn_bot(&link, "Opponent", &[]);
    let summary = environment
        .run("host", &["bot", &link, "--exec", &get_example_command(), "--hands", "200"])
        .expect_success();
    assert!(summary.starts_with("200 hands"), "{summary}");

    environment
        .run("auditor", &["export", &link, "--format", "ledger", "--out", "table.ledger"])
        .expect_success();
    let stats = environment.run("auditor", &["stats", "table.ledger", "--json"]).parse_json();
    assert_eq!(stats["verdict"], "valid", "{stats}");
    assert_eq!(stats["hands"], 200, "{stats}");
    let view = environment.fetch_view(&link);
    let balances = &view["sheet"]["balances"];
    assert!(
        extract_column(balances, "paid_in").iter().any(|chips| chips.as_u64().unwrap() > 10),
        "no player rebought"
    );
    assert!(
        !extract_column(balances, "id").contains(&view["owner"]),
        "the bot used the person's identity"
    );
}

#[test]
fn rust_example_plays_at_table() {
    let environment = TestEnvironment::new();
    let host = environment.start_host("host", &[]);
    let link = environment.create_table(&host, &[]);
    let _opponent = environment.spawn_bot(&link, "Opponent", &[]);
    rust_example::play(&link, &Home::new(environment.resolve_path("pairs")), 3).unwrap();
    assert_eq!(environment.verify_ledger(&link)["hands"], 3);
}

#[test]
fn killed_bot_resumes_with_same_cards() {
    let environment = TestEnvironment::new();
    let mut host = environment.start_host("host", &[]);
    let [other_link, link] = [(); 2].map(|()| environment.create_table(&host, &["--clock", "600"]));
    let _opponent = environment.spawn_bot(&link, "Opponent", &[]);
    let body = "print('sees', turn['hand'], turn['cards'], file=sys.stderr, flush=True)
        while not os.path.exists('go') and os.path.exists('a.py'): time.sleep(0.02)
        call_or_show()";
    let args = ["--exec", &write_bot_script(&environment, "a.py", body), "--hands", "1"];
    // Another bot holds the first identity for this name, and releases it before the restart.
    let mut same_name_bot = environment.spawn_bot(&other_link, "Ada", &[]);
    same_name_bot.wait_for_output("takes seat");
    let observed_cards = environment.spawn_bot(&link, "Ada", &args).wait_for_output("sees");
    drop(same_name_bot);

    let mut restarted_bot = environment.spawn_bot(&link, "Ada", &args);
    assert_eq!(restarted_bot.wait_for_output("sees"), observed_cards);
    environment.restart_host(&mut host);
    restarted_bot.wait_for_output("reconnecting");
    fs::write(environment.resolve_path("go"), "").unwrap();
    assert!(restarted_bot.wait_for_exit().expect_success().starts_with("1 hand"));
    let report = environment.verify_ledger(&link);
    assert!(report["hands"].as_u64().unwrap() >= 1);
    assert_eq!(report["redeals"], 0);
    assert_eq!(
        extract_column(&environment.fetch_view(&link)["sheet"]["balances"], "name").len(),
        2
    );
}

#[test]
fn crashed_program_leaves_table() {
    let environment = TestEnvironment::new();
    let host = environment.start_host("host", &[]);
    let link = environment.create_table(&host, &[]);
    let _opponent = environment.spawn_bot(&link, "Opponent", &[]);
    let outcome = environment.spawn_bot(&link, "Ada", &["--exec", "exit 1"]).wait_for_exit();
    assert!(outcome.stderr.contains("it crashed"), "{outcome:#?}");
    assert!(outcome.stderr.contains("Ada leaves"), "{outcome:#?}");
    wait_until("one seat to be left", || {
        (environment.fetch_view(&link)["seats"].to_string().matches("name").count() == 1)
            .then_some(())
    });
}
