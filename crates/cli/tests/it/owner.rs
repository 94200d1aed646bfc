//! `cutcard table`: the owner's orders, and settling up.

use serde_json::Value;

use crate::harness::{TestEnvironment, wait_until};

fn find_seat<'a>(view: &'a Value, name: &str) -> Option<&'a Value> {
    view["seats"].as_array().unwrap().iter().find(|seat| seat["name"] == name)
}

#[test]
fn owner_commands_cover_table_lifecycle() {
    let environment = TestEnvironment::new();
    let host = environment.start_host("host", &[]);
    let link = environment.create_table(&host, &["--approve"]);
    let order = |who: &str, arguments: &[&str]| {
        environment.run(who, &[&["table", arguments[0], &link], &arguments[1..]].concat())
    };
    let when = |what: &str, holds: &dyn Fn(&Value) -> bool| {
        wait_until(what, || Some(environment.fetch_view(&link)).filter(holds))
    };

    order("host", &["pause"]).expect_success();
    let [ada, formula, cy] = ["Ada", "=1+1", "Cy"]
        .map(|name| environment.spawn_bot(&link, name, &["--max-big-blind", "10"]));
    let view = when("three applicants", &|view| view["applicants"].as_array().unwrap().len() == 3);
    assert_eq!(find_seat(&view, "Ada"), None);
    order("stranger", &["approve", "Ada"]).assert_exit(2, "only the table's owner");
    order("host", &["approve", "Nobody"]).assert_exit(2, "nobody at this table is called Nobody");
    ["Ada", "=1+1", "Cy"]
        .into_iter()
        .for_each(|name| drop(order("host", &["approve", name]).expect_success()));

    order("host", &["correct", "Ada", "150"]).expect_success();
    order("host", &["stakes", "5/10"]).expect_success();
    let view = environment.fetch_view(&link);
    assert_eq!(find_seat(&view, "Ada").unwrap()["stack"], 150);
    assert_eq!((&view["stakes"]["big_blind"], &view["hands"]), (&10.into(), &0.into()));

    order("host", &["resume"]).expect_success();
    environment.wait_for_hands(&link, 3);
    order("host", &["remove", "Cy"]).expect_success();
    cy.wait_for_exit().expect_success();
    assert_eq!(find_seat(&environment.fetch_view(&link), "Cy"), None);

    let mut dee = environment.spawn_cutcard("dee", &["play", &link, "--name", "Dee"]);
    when("Dee to apply", &|view| !view["applicants"].as_array().unwrap().is_empty());
    order("host", &["pause"]).expect_success();
    order("host", &["approve", "Dee"]).expect_success();
    dee.wait_for_output("Dee takes seat");
    order("host", &["hand-over", "Dee"]).expect_success();
    order("host", &["close"]).assert_exit(2, "only the table's owner");
    order("dee", &["close"]).expect_success();
    [ada, formula, dee]
        .into_iter()
        .for_each(|player| drop(player.wait_for_exit().expect_success()));

    assert_eq!(environment.fetch_view(&link)["closed"], true);
    environment.verify_ledger(&link);
    let settlement = order("anyone", &["settle", "--json"]).parse_json();
    let paid = |side: &str, name: &Value| -> i64 {
        let debts = settlement["debts"].as_array().unwrap().iter();
        debts.filter(|debt| debt[side] == *name).map(|debt| debt["chips"].as_i64().unwrap()).sum()
    };
    for line in settlement["balances"].as_array().unwrap() {
        assert_eq!(line["at_table"], 0);
        assert_eq!(
            line["net"],
            paid("to", &line["name"]) - paid("from", &line["name"]),
            "{settlement}"
        );
    }
    let csv = order("anyone", &["settle", "--csv"]).expect_success();
    assert!(csv.contains("'=1+1"), "{csv}");
    assert!(!csv.contains(",="), "{csv}");
    assert!(!csv.contains("\n="), "{csv}");
}

#[test]
fn sit_and_go_pays_single_winner() {
    let environment = TestEnvironment::new();
    let host = environment.start_host("host", &[]);
    let settings = [
        "--sit-and-go",
        "10",
        "--seats",
        "3",
        "--stack",
        "40",
        "--blinds",
        "5/10",
        "--level-hands",
        "1",
    ];
    let link = environment.create_table(&host, &settings);
    let bots = ["Ada", "Ben", "Cy"].map(|name| environment.spawn_bot(&link, name, &[]));
    bots.into_iter().for_each(|bot| drop(bot.wait_for_exit().expect_success()));
    environment.verify_ledger(&link);
    let settlement = environment.run("anyone", &["table", "settle", &link, "--json"]).parse_json();
    let mut nets: Vec<_> = settlement["balances"]
        .as_array()
        .unwrap()
        .iter()
        .map(|line| line["net"].as_i64())
        .collect();
    nets.sort();
    assert_eq!(nets, [Some(-10), Some(-10), Some(20)]);
}

#[test]
fn rejects_invalid_game_settings() {
    let environment = TestEnvironment::new();
    let host = environment.start_host("host", &[]);
    for (settings, cause) in [
        (&["--seats", "10"][..], "seats 2 to 9, not 10"),
        (&["--blinds", "0.5/1"], "whole chips"),
        (&["--game", "snap"], "snap"),
        (&["--stack", "5", "--min-buy-in", "10"], "outside the buy-in limits"),
        (&["--deal", "referee", "--game", "triple-draw"], "a referee deals"),
        (&["--seats", "0"], "seats 2 to 9, not 0"),
    ] {
        environment
            .run("host", &[&["table", "new", &host.url], settings].concat())
            .assert_exit(2, cause);
    }
}
