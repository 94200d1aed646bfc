//! `cutcard arena` and `cutcard stats` as commands.

use std::fs;

use cutcard_rules::Game;

use super::{extract_column, get_example_command, run_arena};
use crate::harness::TestEnvironment;

#[test]
fn plain_hands_of_every_game_replay() {
    let environment = TestEnvironment::new();
    let mut histories = String::new();
    for game in Game::ALL {
        // Full tables of calling and randomly drawing bots exhaust the deck, and short stacks go
        // all-in.
        let table = format!("--game {game} --seats {} --stack 40 --run-it-twice", game.max_seats());
        let bots = if game.has_board() {
            "--strategy random,tight"
        } else {
            "--strategy call,random,call,random,random"
        };
        let report = run_arena(
            &environment,
            &format!("--deal plain {table} {bots} --hands 60 --seed 1 --out h.phhs"),
            &[],
        )
        .parse_json();
        assert_eq!(
            extract_column(&report["bots"], "net")
                .iter()
                .map(|net| net.as_i64().unwrap())
                .sum::<i64>(),
            0
        );
        let lines = environment.run("home", &["replay", "--json", "h.phhs"]).expect_success();
        assert_eq!(lines.matches(r#""verdict":"valid""#).count(), 60, "{game}");
        histories += &fs::read_to_string(environment.resolve_path("h.phhs")).unwrap();
    }
    assert_eq!(
        ["??", "redeal", "run_twice"].map(|marker| histories.contains(marker)),
        [false, true, true]
    );
}

#[test]
fn seeded_match_ignores_thread_count() {
    let environment = TestEnvironment::new();
    let play = |seed: u32, threads: u32| {
        let flags = format!(
            "--deal plain --strategy random,call,random --hands 700 --seed {seed} \
             --threads {threads}"
        );
        let report = run_arena(&environment, &format!("{flags} --out h.phhs --chart h.svg"), &[])
            .expect_success();
        (
            report,
            fs::read(environment.resolve_path("h.phhs")).unwrap(),
            fs::read(environment.resolve_path("h.svg")).unwrap(),
        )
    };
    let single_threaded = play(5, 1);
    assert!(single_threaded == play(5, 2));
    assert!(single_threaded == play(5, 5));
    assert!(single_threaded.1 != play(6, 1).1);
    assert_eq!(String::from_utf8(single_threaded.2).unwrap().matches("<polyline").count(), 3);
}

#[test]
fn duplicate_self_play_scores_zero() {
    let environment = TestEnvironment::new();
    let example = get_example_command();
    let matches: [(&str, &[&str]); 5] = [
        ("--strategy tight --hands 120", &[]),
        ("--strategy tight --hands 60 --game stud --seats 3", &[]),
        ("--strategy tight --hands 30 --game triple-draw --seats 2", &[]),
        ("--strategy call --hands 600 --game omaha-hi-lo", &[]),
        ("--seats 2 --hands 100", &[&example]),
    ];
    for (flags, programs) in matches {
        let nets = |extra_flags| {
            extract_column(
                &run_arena(
                    &environment,
                    &format!("--deal plain --seed 1 {flags}{extra_flags}"),
                    programs,
                )
                .parse_json()["bots"],
                "net",
            )
        };
        assert!(nets(" --duplicate").iter().all(|net| net == 0), "{flags}");
        assert!(nets("").iter().any(|net| net != 0), "{flags}");
    }
}

#[test]
fn stats_aggregates_verified_matches() {
    let environment = TestEnvironment::new();
    let [first, second] = [("sealed", "badugi"), ("referee", "holdem")].map(|(deal, game)| {
        let flags = format!("--deal {deal} --game {game} --seats 3 --hands 8 --out {deal}.ledger");
        let report = run_arena(&environment, &flags, &[]).parse_json();
        assert_eq!(environment.verify_ledger(&format!("{deal}.ledger"))["hands"], 8);
        report["bots"].as_array().unwrap().clone()
    });
    let stats = environment
        .run("home", &["stats", "sealed.ledger", "referee.ledger", "sealed.ledger", "--json"])
        .parse_json();
    assert_eq!(stats["hands"], 16);
    assert_eq!(extract_column(&stats["players"], "hands"), [16, 16, 16]);
    for (first, second) in first.iter().zip(&second) {
        let row = stats["players"]
            .as_array()
            .unwrap()
            .iter()
            .find(|row| row["name"] == first["name"])
            .unwrap();
        assert_eq!(row["net"], first["net"].as_i64().unwrap() + second["net"].as_i64().unwrap());
        assert!(row["name"] != "call" || row["pfr"] == 0.0);
    }
}

#[test]
fn stats_rejects_forked_ledgers() {
    let environment = TestEnvironment::new();
    for opponent in ["random", "tight"] {
        run_arena(
            &environment,
            &format!(
                "--seats 2 --strategy call,{opponent} --hands 3 --seed 1 --out {opponent}.ledger"
            ),
            &[],
        )
        .expect_success();
    }
    environment
        .run("home", &["stats", "random.ledger", "tight.ledger"])
        .assert_exit(2, "differ in hand");
}

#[test]
fn invalid_arguments_preserve_output_file() {
    let environment = TestEnvironment::new();
    fs::write(environment.resolve_path("old"), "old").unwrap();
    for (flags, expected_message) in [
        ("--duplicate", "needs --deal plain"),
        ("--out hands.phhs", "cutcard export"),
        ("--seats 2 --strategy call,call,call --out old", "2 seats take 1 to 2 bots, not 3"),
        ("--deal referee --game badugi", "a referee deals"),
        ("--out old --chart old", "the same file"),
    ] {
        run_arena(&environment, flags, &[]).assert_exit(2, expected_message);
    }
    run_arena(&environment, "--hands 1", &[" "]).assert_exit(2, "the command is empty");
    assert_eq!(fs::read_to_string(environment.resolve_path("old")).unwrap(), "old");
}

#[test]
fn interrupted_match_reports_played_hands() {
    let environment = TestEnvironment::new();
    let program = format!("echo started >&2; exec {}", get_example_command());
    let flags = [
        "arena",
        "--json",
        "--deal",
        "plain",
        "--hands",
        "999999999",
        "--seats",
        "2",
        "--out",
        "h.phhs",
    ];
    let mut process = environment
        .spawn_cutcard("home", &[&flags[..], &["--exec", &program, "--strategy", "call"]].concat());
    process.wait_for_output("started");
    process.send_signal("INT");
    let report: serde_json::Value =
        serde_json::from_str(&process.wait_for_exit().expect_success()).unwrap();
    assert_eq!(
        report["hands"],
        fs::read_to_string(environment.resolve_path("h.phhs"))
            .unwrap()
            .matches("variant =")
            .count()
    );
}
