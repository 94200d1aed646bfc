//! `cutcard pangea`, against a mock Verus daemon.

#[path = "../../../rpc/tests/it/verus/daemon.rs"]
mod daemon;
#[path = "../../../rpc/tests/it/verus/game.rs"]
mod game;
#[path = "../../../rpc/tests/it/verus/publication.rs"]
mod publication;
mod table;

use std::process::Command;

use cutcard_chains::pangea::Publication;
use daemon::{Daemon, derive_id};
use game::{GAME, Game, TABLE, build_heads_up_game, format_player_name};
use publication::{OWN_IDENTITY, build_publication, publish_to_daemon, start_daemon_with};
use serde_json::{Value, json};

impl Daemon {
    /// Runs `cutcard pangea` against this daemon.
    pub fn run(&self, args: &[&str]) -> (i32, String) {
        let conf = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&conf, self.format_conf()).unwrap();
        run_pangea(&[args, &["--conf", conf.path().to_str().unwrap()]].concat(), None)
    }
}

/// The exit code, and standard output followed by standard error.
fn run_pangea(args: &[&str], url: Option<&str>) -> (i32, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_cutcard"));
    command.env_remove("CUTCARD_VERUS_RPC").envs(url.map(|url| ("CUTCARD_VERUS_RPC", url)));
    let output = command.arg("pangea").args(args).output().unwrap();
    (
        output.status.code().unwrap(),
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap(),
    )
}

#[test]
fn id_prints_only_the_address() {
    assert_eq!(
        run_pangea(&["id", "chips.vrsc::poker.dealers"], None),
        (0, "iSgEvATbNF3ZR6Kyj6nn8zVp3adPQxPnFJ\n".into())
    );
    assert_eq!(
        run_pangea(&["id", "sg777z@", "--root", "VRSCTEST"], None).1,
        "i6Q1xEn3MpbJA4vuy9aBdDuWwwXtTmD6hg\n"
    );
    assert_eq!(
        run_pangea(&["id", "a..b@"], None),
        (2, "error: `` cannot be part of a Verus name: it is empty\n".into())
    );
}

#[test]
fn print_reads_published_records() {
    let daemon = start_daemon_with(json!({}));
    let written = [build_publication(3, 2), build_publication(u64::MAX, 9)];
    for publication in &written {
        assert_eq!(publish_to_daemon(&daemon, publication).unwrap().len(), 64);
    }
    let printed: Value =
        serde_json::from_str(&daemon.run(&["print", OWN_IDENTITY, "--json"]).1).unwrap();
    let records = printed["records"].as_array().unwrap();
    for record in records {
        assert_eq!(record["key"], "cutcard.vrsc::table");
        assert_eq!(record["game"], "07".repeat(32));
    }
    let read = records
        .iter()
        .map(|record| serde_json::from_value::<Publication>(record["value"].clone()).unwrap());
    assert!(read.eq(written));
}

#[test]
fn print_escapes_control_characters() {
    let text =
        json!({ derive_id("vrsc::data.type.string").to_string(): "\u{1b}[2J\u{9b}\u{202e}" });
    let (code, text) = start_daemon_with(json!({ derive_id("note").to_string(): [text] }))
        .run(&["print", OWN_IDENTITY]);
    assert_eq!(code, 0, "{text}");
    assert!(text.is_ascii(), "{text}");
    assert!(!text.contains('\u{1b}'), "{text}");
    assert!(text.contains("[2J"), "{text}");
}

#[test]
fn errors_name_cause_and_omit_password() {
    let daemon = start_daemon_with(json!({}));
    assert!(daemon.run(&["print", "nobody@"]).1.contains("there is no identity `nobody@`"));
    assert!(daemon.run(&["audit", OWN_IDENTITY]).1.contains("has no such game"));
    assert!(run_pangea(&["print", OWN_IDENTITY], None).1.contains("--conf FILE"));

    let url = format!("http://user:hunter2@127.0.0.1:{}", daemon.port);
    let results = [
        (run_pangea(&["print", OWN_IDENTITY], Some(&url)), "refuses the RPC user or password"),
        (
            run_pangea(&["print", OWN_IDENTITY, "--rpc", &url.replace("http", "htp")], None),
            "must be an http",
        ),
        (run_pangea(&["print", "--help"], Some(&url)), "CUTCARD_VERUS_RPC"),
    ];
    for ((_, text), expected) in results {
        assert!(text.contains(expected), "{text}");
        assert!(!text.contains("hunter2"), "{text}");
    }
}

#[test]
fn valid_game_lists_unchecked_items() {
    let (code, text) =
        Daemon::with_chain(build_heads_up_game().build_chain()).run(&["audit", TABLE]);
    assert_eq!(code, 0);
    assert_eq!(text.matches("passed ").count(), 7);
    assert_eq!(text.lines().last(), Some("valid"));
    for expected in [
        "G_SETTLEMENT_COMPLETE",
        "note: p_1.poker@ (seat 1) got no option",
        "unchecked  the shuffle",
        "unchecked  shown",
    ] {
        assert!(text.contains(expected), "{expected}");
    }
}

#[test]
fn print_names_every_game_record() {
    let daemon = Daemon::with_chain(build_heads_up_game().build_chain());
    let (_, text) = daemon.run(&["print", &format_player_name(0), "--json"]);
    let printed: Value = serde_json::from_str(&text).unwrap();
    for record in printed["records"].as_array().unwrap() {
        assert!(record["key"].is_string());
        assert_eq!(record["game"], json!(GAME));
    }
    let (code, text) = daemon.run(&["print", TABLE, "--key", "t_game_info"]);
    assert_eq!(code, 0);
    assert_eq!(text.lines().count(), 4);
    assert!(
        text.ends_with("t_game_info.5a5a5a5a… G_SETTLEMENT_COMPLETE  {\"game_state\":12}\n"),
        "{text}"
    );
}

#[test]
fn audit_json_and_exit_code_match_verdict() {
    let wrong_winner = Game { winners: vec![0], payouts: vec![62, 38], ..build_heads_up_game() };
    let unshown = Game { holes: vec!["Kc Kd"], ..build_heads_up_game() };
    for (game, expected_code, outcome) in [
        (build_heads_up_game(), 0, "passed"),
        (wrong_winner, 1, "failed"),
        (unshown, 3, "unchecked"),
    ] {
        let (code, text) = Daemon::with_chain(game.build_chain()).run(&["audit", TABLE, "--json"]);
        let report: Value = serde_json::from_str(&text).expect(&text);
        assert_eq!(code, expected_code, "{text}");
        assert_eq!(report["checks"]["winner"], outcome, "{text}");
    }
}
