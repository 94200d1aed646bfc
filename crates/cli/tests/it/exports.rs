//! `cutcard export` in the formats that other programs read, and the warning that every view of a
//! referee table has.

mod links;
mod results;

use std::collections::BTreeSet;

use serde_json::Value;

use crate::harness::TestEnvironment;

const WARNING: &str = "the host sees every card";

fn run_arena(environment: &TestEnvironment, game: &str, flags: &str) -> String {
    let text = format!(
        "arena --game {game} --seats 3 --strategy random --strategy call --seed 5 --out t.ledger {flags}"
    );
    let outcome = environment.run("host", &text.split_whitespace().collect::<Vec<_>>());
    assert_eq!(outcome.exit_code, Some(0), "{outcome:#?}");
    outcome.stderr
}

/// Exports to a file named as the format, and gives its text.
fn run_export(environment: &TestEnvironment, source: &str, format: &str, flags: &[&str]) -> String {
    environment
        .run("nobody", &[&["export", source, "--format", format, "--out", format], flags].concat())
        .expect_success();
    std::fs::read_to_string(environment.resolve_path(format)).unwrap()
}

fn parse_json_lines(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// The text that follow `start`, wherever it stands.
fn find_tokens_after<'a>(text: &'a str, start: &str) -> Vec<&'a str> {
    text.split(start)
        .skip(1)
        .map(|rest| rest.split(|c: char| !c.is_alphanumeric() && c != '?').next().unwrap())
        .collect()
}

#[test]
fn histories_include_only_own_hole_cards() {
    let environment = TestEnvironment::new();
    let host = environment.start_host("host", &[]);
    let link = environment.create_table(&host, &["--seats", "2"]);
    let bots = ["Ann", "Bob"]
        .map(|name| environment.spawn_bot(&link, name, &["--strategy", "random", "--hands", "4"]));
    bots.into_iter().for_each(|bot| drop(bot.wait_for_exit().expect_success()));
    let [ann, bob] = ["Ann", "Bob"].map(|name| environment.resolve_path(name));

    let public = run_export(&environment, &link, "phh", &[]);
    let anns = run_export(&environment, &link, "phh", &["--home", &ann]);
    let dealt = |text: &str| text.matches("d dh p").count() - text.matches(" ????'").count();
    assert_eq!([dealt(&public), dealt(&anns)], [0, 4]);
    for hand in anns.split("variant = ").skip(1) {
        let other = if hand.contains(r#"players = ["Ann""#) { "p2" } else { "p1" };
        assert!(hand.contains(&format!("d dh {other} ????")), "{hand}");
    }
    let at_home = |flags: &[&str]| {
        dealt(
            &environment
                .run("Ann", &[&["export", &link, "--format", "phh", "--out", "-"], flags].concat())
                .expect_success(),
        )
    };
    assert_eq!(
        [at_home(&[]), at_home(&["--own-copy"])],
        [0, 0],
        "CUTCARD_HOME alone asks for no cards"
    );
    assert_eq!(at_home(&["--own-cards"]), 4);
    let get_notices = |flags: &[&str]| {
        environment
            .run(
                "Ann",
                &[&["export", &link, "--format", "pokerstars", "--out", "-"], flags].concat(),
            )
            .stderr
    };
    assert!(get_notices(&[]).contains("add --own-cards"));
    assert_eq!(get_notices(&["--own-cards"]), "");
    let bobs = run_export(&environment, &link, "pokerstars", &["--home", &bob]);
    assert_eq!(find_tokens_after(&bobs, "Dealt to "), ["Bob"; 4]);

    let ids = find_tokens_after(&public, "hand = ");
    assert!(ids == find_tokens_after(&anns, "hand = "));
    assert!(ids == find_tokens_after(&bobs, "PokerStars Hand #"));
    assert_eq!(BTreeSet::from_iter(ids).len(), 4);
    let stacks = |file| {
        let hands = parse_json_lines(
            &environment.run("nobody", &["replay", file, "--json"]).expect_success(),
        );
        hands.iter().map(|hand| hand["stacks"].clone()).collect::<Vec<_>>()
    };
    assert_eq!(stacks("phh"), stacks("pokerstars"));
    assert!(!public.contains(WARNING));

    for format in ["falken", "hrv1"] {
        environment
            .run("nobody", &["export", &link, "--format", format, "--out", "phh"])
            .assert_exit(2, "it is for --deal referee");
    }
    assert_eq!(std::fs::read_to_string(environment.resolve_path("phh")).unwrap(), anns);
}

#[test]
fn falken_export_verifies_unless_tampered() {
    let environment = TestEnvironment::new();
    for game in ["holdem", "omaha", "stud", "draw"] {
        run_arena(&environment, game, "--deal referee --hands 8");
        let mut records = parse_json_lines(&run_export(&environment, "t.ledger", "falken", &[]));
        let report =
            environment.run("nobody", &["falken", "verify", "falken", "--json"]).parse_json();
        assert!(report["verdict"] == "valid", "{game}: {report}");
        assert!(report["hands"].as_array().unwrap().len() == 8, "{game}: {report}");

        let list = if game == "draw" { "final_hands" } else { "hands" };
        let mut hands =
            records.iter_mut().flat_map(|record| record["claimed"][list].as_array_mut().unwrap());
        hands.find_map(Value::as_array_mut).expect("someone shows").swap(0, 1);
        std::fs::write(environment.resolve_path("falken"), Value::from(records).to_string())
            .unwrap();
        environment
            .run("nobody", &["falken", "verify", "falken"])
            .assert_exit(1, "is not what the deck gives");
    }
    environment
        .run("nobody", &["export", "t.ledger", "--format", "hrv1", "--out", "-"])
        .assert_exit(2, "for hold'em");
}

#[test]
fn hrv1_export_proves_only_open_cards() {
    let environment = TestEnvironment::new();
    run_arena(&environment, "holdem", "--deal referee --hands 20 --ante 1");
    let text = run_export(&environment, "t.ledger", "hrv1", &[]);
    let report = environment
        .run("nobody", &["fastpoker", "verify", "--chunks", "hrv1", "--json"])
        .parse_json();
    assert!(report["verdict"] == "valid", "{report}");
    assert!(report["hands"].as_array().unwrap().len() == 20, "{report}");
    let checks: Vec<_> =
        report["findings"].as_array().unwrap().iter().map(|finding| &finding["check"]).collect();
    assert_eq!(checks, ["origin", "slim_buffer_head"]);

    let records = parse_json_lines(&run_export(&environment, "t.ledger", "falken", &[]));
    let hands = || records.iter().flat_map(|record| record["claimed"]["hands"].as_array().unwrap());
    let boards = records.iter().map(|record| &record["claimed"]["board"]);
    let open: usize = hands().chain(boards).filter_map(Value::as_array).map(Vec::len).sum();
    assert!(hands().any(Value::is_null));
    assert_eq!(text.matches("\"position\"").count(), open);

    std::fs::write(
        environment.resolve_path("hrv1"),
        text.replacen("\"position\":6", "\"position\":7", 1),
    )
    .unwrap();
    environment
        .run("nobody", &["fastpoker", "verify", "--chunks", "hrv1"])
        .assert_exit(1, "does not lead to the hand's root");
}

#[test]
fn referee_table_output_includes_warning() {
    let environment = TestEnvironment::new();
    assert!(run_arena(&environment, "holdem", "--deal referee --hands 2").contains(WARNING));
    for format in ["json", "phh", "pokerstars", "falken", "hrv1"] {
        assert!(run_export(&environment, "t.ledger", format, &[]).contains(WARNING), "{format}");
    }
    environment.run("nobody", &["replay", "phh", "pokerstars"]).expect_success();

    let host = environment.start_host("host", &[]);
    let link = environment.create_table(&host, &["--deal", "referee"]);
    let bots = ["Ann", "Bob"].map(|name| environment.spawn_bot(&link, name, &["--hands", "1"]));
    bots.into_iter().for_each(|bot| bot.wait_for_exit().assert_exit(0, WARNING));
    let views: [&[&str]; 5] = [
        &["table", "new", &host.url, "--deal", "referee"],
        &["table", "show", &link],
        &["verify", &link],
        &["show", &link],
        &["export", &link, "--out", "copy.ledger"],
    ];
    views.into_iter().for_each(|text| environment.run("host", text).assert_exit(0, WARNING));
    environment.spawn_cutcard("spectator", &["play", &link, "--watch"]).wait_for_output(WARNING);
}
