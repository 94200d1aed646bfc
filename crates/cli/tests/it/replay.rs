//! `cutcard replay`.

use std::process::Command;

use serde_json::{Value, json};

const HAND: &str = "variant = 'NT'
antes = [0, 0]
blinds_or_straddles = [0.05, 0.10]
min_bet = 0.10
starting_stacks = [10, 10]
players = ['Ann', \"Bob\\u001b[2J\"]
actions = ['d dh p1 ????', 'd dh p2 ????', 'p2 cbr 0.30', 'p1 f']
";

/// Replays one file for each text, and gives the exit code, the output and the errors.
fn run_replay(texts: &[&str], flags: &[&str]) -> (i32, String, String) {
    let directory = tempfile::tempdir().unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_cutcard"));
    command.current_dir(&directory).arg("replay").args(flags);
    for (index, text) in texts.iter().enumerate() {
        std::fs::write(directory.path().join(format!("{index}.phhs")), text).unwrap();
        command.arg(format!("{index}.phhs"));
    }
    let output = command.output().unwrap();
    (
        output.status.code().unwrap(),
        String::from_utf8(output.stdout).unwrap(),
        String::from_utf8(output.stderr).unwrap(),
    )
}

#[test]
fn exit_code_reflects_worst_verdict() {
    let illegal = HAND.replace("0.30", "0.15");
    let short = HAND.replace(", 'p1 f'", "");
    let (code, output, _) = run_replay(&[HAND, &illegal, &short], &["--json"]);
    let core = |line: Value| json!([line["verdict"], line["stacks"], line["action"], line["file"]]);
    let lines: Vec<Value> =
        output.lines().map(|line| core(serde_json::from_str(line).unwrap())).collect();
    let expected = [
        json!(["valid", [9.9, 10.1], null, "0.phhs"]),
        json!(["invalid", null, 2, "1.phhs"]),
        json!(["incomplete", null, null, "2.phhs"]),
    ];
    assert_eq!((code, &lines[..]), (1, &expected[..]));
    assert_eq!((run_replay(&[HAND, &short], &[]).0, run_replay(&[HAND], &[]).0), (3, 0));
}

#[test]
fn summary_escapes_player_names() {
    let expected = "0.phhs:1: valid (hand 7, No-limit hold'em): Ann 9.90, Bob\\u{1b}[2J 10.10\n\
        1 hand: 1 valid, 0 invalid, 0 incomplete\n";
    assert_eq!(run_replay(&[&format!("[7]\n{HAND}")], &[]).1, expected);
}

#[test]
fn output_order_ignores_thread_count() {
    let text: String = (0..5000).map(|number| format!("[{number}]\n{HAND}")).collect();
    let one = run_replay(&[&text], &["--json", "--threads", "1"]);
    let all = run_replay(&[&text], &["--json"]);
    let names =
        all.1.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()["hand"].clone());
    assert!(one == all);
    assert!(names.eq((0..5000).map(|number| json!(number.to_string()))));
}

#[test]
fn continues_after_unreadable_file() {
    let (code, output, errors) = run_replay(&["Dear diary", HAND], &["--json", "absent.phh"]);
    assert_eq!((code, output.lines().count()), (2, 1));
    assert!(errors.contains("cannot read absent.phh"), "{errors}");
    assert!(errors.contains("0.phhs: it holds no hand"), "{errors}");
}
