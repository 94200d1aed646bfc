//! Tests against third-party reference hands, which are not in the repository.

use std::path::Path;

use cutcard_histories::{ActionError, Replay, ReplayError};
use cutcard_protocol::Verdict;
use cutcard_rules::RuleError;
use toml::Value;

use crate::{format_stacks, replay_all};

/// Loads and replays the hands in the files whose names start with `prefix`. With `hide_stacks`,
/// the importer does not see the recorded stacks.
fn load_hands(prefix: &str, hide_stacks: bool) -> Vec<(Value, Replay)> {
    let directory =
        Path::new(&std::env::var_os("CUTCARD_DATA").expect("CUTCARD_DATA names the data sets"))
            .join("phh");
    let mut hands = Vec::new();
    for file in std::fs::read_dir(directory).unwrap().map(Result::unwrap) {
        if file.file_name().to_string_lossy().starts_with(prefix) {
            let text = std::fs::read_to_string(file.path()).unwrap();
            let mut tables: toml::Table = text.parse().unwrap();
            let replays = replay_all(&if hide_stacks {
                text.replace("finishing_stacks", "_hidden")
            } else {
                text
            });
            hands.extend(
                replays
                    .into_iter()
                    .map(|replay| (tables.remove(replay.hand.as_ref().unwrap()).unwrap(), replay)),
            );
            assert!(tables.is_empty(), "hands were skipped");
        }
    }
    hands
}

fn join_values(list: &Value) -> String {
    list.as_array().unwrap().iter().map(ToString::to_string).collect::<Vec<_>>().join(" ")
}

#[test]
#[ignore = "reads the external datasets: cargo xtask test-data DIR"]
fn reference_hands_match_recorded_stacks() {
    for (prefix, min_count) in
        [("real-pluribus", 7000), ("real-wsop", 97), ("gen-", 1400), ("legal-but-misjudged", 4)]
    {
        for hide_stacks in [false, true] {
            let hands: Vec<_> = load_hands(prefix, hide_stacks)
                .into_iter()
                .filter(|(hand, _)| hand.get("_quirks").is_none())
                .collect();
            assert!(hands.len() >= min_count, "{prefix} has {} hands", hands.len());
            for (hand, replay) in hands {
                assert_eq!(
                    (replay.verdict, format_stacks(&replay)),
                    (Verdict::Valid, join_values(&hand["finishing_stacks"])),
                    "{replay:?}\n{hand}"
                );
            }
        }
    }
}

#[test]
#[ignore = "reads the external datasets: cargo xtask test-data DIR"]
fn rejects_illegal_hands_at_action_index() {
    let hands = load_hands("illegal", false);
    assert!(hands.len() >= 84);
    for (hand, replay) in hands {
        let index = hand["_illegal_index"].as_integer().unwrap() as usize;
        assert_eq!(
            (replay.verdict, replay.action),
            (Verdict::Invalid, Some(index)),
            "{replay:?}\n{hand}"
        );
    }
}

/// Returns the dataset's marks under which PokerKit accepts an action that `replay` rejected.
fn get_marks_for_error(replay: &Replay) -> &'static [&'static str] {
    let Some(ReplayError::Action { error: ActionError::Rule { error, .. }, .. }) = &replay.error
    else {
        return &[];
    };
    match error {
        RuleError::NotReopened => &["reopen", "limit_short"],
        RuleError::BelowMinimum { .. } | RuleError::AboveLimit { .. } => {
            &["limit_short", "straddle_min_raise", "short_forced_bet"]
        }
        RuleError::OutOfTurn(_)
        | RuleError::AllIn
        | RuleError::AboveStack { .. }
        | RuleError::Over
        | RuleError::NoChipsToRaise
        | RuleError::NobodyToRaise => &["idle_check", "stud_tie", "short_forced_bet", "short_ante"],
        _ => &[],
    }
}

#[test]
#[ignore = "reads the external datasets: cargo xtask test-data DIR"]
fn marked_hands_differ_only_as_marked() {
    let mut outcomes = std::collections::BTreeMap::<&str, usize>::new();
    for (hand, replay) in load_hands("gen-", true) {
        let Some(marks) = hand.get("_quirks").map(join_values) else { continue };
        let marked = |expected: &[&str]| expected.iter().any(|mark| marks.contains(mark));
        let expected_stacks =
            join_values(hand.get("_book_stacks").unwrap_or(&hand["finishing_stacks"]));
        let chips = |stacks: &str| {
            stacks.split(' ').map(|stack| stack.parse::<i64>().unwrap()).collect::<Vec<_>>()
        };
        let differs_by_odd_chips = || {
            chips(&expected_stacks)
                .iter()
                .zip(chips(&format_stacks(&replay)))
                .all(|(expected_stacks, actual)| (expected_stacks - actual).abs() <= 2)
        };
        let outcome = match replay.verdict {
            Verdict::Valid
                if format_stacks(&replay) == expected_stacks
                    && hand.get("_book_stacks").is_some() =>
            {
                "the corrected stacks"
            }
            Verdict::Valid if format_stacks(&replay) == expected_stacks => "the recorded stacks",
            Verdict::Valid if marked(&["stud_odd_chip"]) && differs_by_odd_chips() => {
                "stud's odd chip by suit"
            }
            Verdict::Valid if marked(&["short_forced_bet", "short_ante"]) => {
                "a short forced bet owed in full"
            }
            Verdict::Invalid if marked(get_marks_for_error(&replay)) => {
                "an action that the rules reject"
            }
            Verdict::Incomplete if marked(&["short_forced_bet"]) => "a call that the rules require",
            _ => panic!("{replay:?}\n{hand}"),
        };
        *outcomes.entry(outcome).or_default() += 1;
    }
    println!("{outcomes:#?}");
    assert!(outcomes["the corrected stacks"] > 0);
    assert!(outcomes.values().sum::<usize>() >= 453);
}
