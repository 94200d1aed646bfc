//! Importing handwritten PHH.

use std::assert_matches;

use cutcard_histories::{ActionError, AmountError, MAX_HAND_BYTES, ReplayError};
use cutcard_protocol::Verdict::{Incomplete, Invalid, Valid};
use cutcard_rules::{ExpectedAction, RuleError, SetupError};

use crate::{format_stacks, get_message, replay_all, replay_one};

const HAND: &str = "variant = 'NT'
antes = [0, 0, 0]
blinds_or_straddles = [25, 50, 0]
min_bet = 50
starting_stacks = [1000, 1000, 1000]
actions = ['d dh p1 ????', 'd dh p2 ????', 'd dh p3 AsKs', 'p3 cbr 150', 'p1 f', 'p2 cc', \
    'd db 2c7d9h', 'p2 cc', 'p3 cbr 200', 'p2 f']
";

#[test]
fn computes_final_stacks() {
    for text in [HAND.to_owned(), format!("{HAND}finishing_stacks = [975, 850, 1175]")] {
        let replay = replay_one(&text);
        assert_eq!(
            (replay.verdict, format_stacks(&replay).as_str(), replay.action),
            (Valid, "975 850 1175", None)
        );
    }
}

#[test]
fn rejects_mismatched_recorded_stacks() {
    let replay = replay_one(&format!(
        "{HAND}players = ['Ann', 'Бо', '李']\nfinishing_stacks = [975, 851, 1174]"
    ));
    assert_eq!(
        (replay.verdict, format_stacks(&replay).as_str(), replay.action),
        (Invalid, "975 850 1175", None)
    );
    assert_eq!(get_message(&replay), "`finishing_stacks` gives Бо 851, but the rules give 850");
}

#[test]
fn rejects_winnings_paid_to_loser() {
    let replay = replay_one(include_str!("../data/wrong-winnings.phh"));
    assert_eq!(replay.verdict, Invalid);
    assert_eq!(get_message(&replay), "`winnings` gives Pim 202, but the rules give 0");
    assert_eq!(format_stacks(&replay), "202 98 0");
}

#[test]
fn checks_winnings_against_upper_bound() {
    // The pot is 325, and p3's bet of 200 is uncalled.
    for (winnings, expected) in [
        ("0, 0, 325", Valid),
        ("0, 0, 308.75", Valid),
        ("0, 0, 525", Valid),
        ("0, 0, 0", Valid),
        ("0, 0, 525.01", Invalid),
        ("0, 1, 324", Invalid),
        ("0, 325", Invalid),
        ("0, 0, -325", Invalid),
    ] {
        assert_eq!(
            replay_one(&format!("{HAND}winnings = [{winnings}]")).verdict,
            expected,
            "{winnings}"
        );
    }
}

#[test]
fn fractional_winnings_do_not_change_odd_chip() {
    let split_pot = "variant = 'NT'
antes = [0, 0, 0]
blinds_or_straddles = [1, 2, 0]
min_bet = 2
starting_stacks = [10, 10, 10]
actions = ['d dh p1 ????', 'd dh p2 ????', 'd dh p3 ????', 'p3 cbr 10', 'p1 f', 'p2 cc', \
    'p2 sm AsKs', 'p3 sm AhKh', 'd db 9c7d2c', 'd db 3d', 'd db Jd']
winnings = [0, 10.5, 10.5]";
    let replay = replay_one(split_pot);
    assert_eq!(replay.verdict, Valid);
    assert_eq!(format_stacks(&replay), "9 11 10");
}

/// Replaces `old` with `new` in `HAND`, and returns the error of the action at `index`.
#[track_caller]
fn get_action_error(old: &str, new: &str, index: usize) -> ActionError {
    let replay = replay_one(&HAND.replace(old, new));
    assert_eq!(replay.verdict, Invalid);
    assert_eq!(replay.action, Some(index));
    assert_matches!(replay.stacks, None);
    match replay.error {
        Some(ReplayError::Action { error, .. }) => error,
        other => panic!("expected an action error, found {other:?}"),
    }
}

#[test]
fn reports_illegal_action_index_and_rule() {
    for (old, new, index, expected) in [
        ("p3 cbr 150", "p3 cbr 99", 3, RuleError::BelowMinimum { to: 99, min: 100 }),
        ("'p2 cc', 'p3 cbr 200'", "'p3 cbr 200'", 7, RuleError::OutOfTurn(ExpectedAction::Bet(1))),
        ("2c7d9h", "2c7dAs", 6, RuleError::Duplicate("As".parse().unwrap())),
        ("'p2 f'", "'p2 f', 'p3 cc'", 10, RuleError::Over),
    ] {
        let error = get_action_error(old, new, index);
        assert_matches!(error, ActionError::Rule { error, .. } if error == expected);
    }
}

#[test]
fn reports_malformed_action_index() {
    assert_matches!(get_action_error("2c7d9h", "2c7d1x", 6), ActionError::InvalidCards(_));
    assert_matches!(get_action_error("p1 f", "p0 f", 4), ActionError::InvalidPlayer(_));
    assert_matches!(get_action_error("p1 f", "p1 folds", 4), ActionError::UnknownAction);
}

#[test]
fn action_message_quotes_input() {
    let replay = replay_one(&HAND.replace("p1 f", "p0 f"));
    let expected = "action 4, `p0 f`: `p0` is not a player; expected p1, p2 and so on";
    assert_eq!(get_message(&replay), expected);
}

#[test]
fn truncated_hand_is_incomplete() {
    let replay = replay_one(&HAND.replace(", 'p2 f'", ""));
    assert_eq!(
        (replay.verdict, get_message(&replay)),
        (Incomplete, "the hand stops early: p2 is to bet")
    );
}

#[test]
fn reports_malformed_field_name() {
    let get_error = |old: &str, new: &str, verdict| {
        let replay = replay_one(&HAND.replace(old, new));
        assert_eq!(replay.verdict, verdict, "{replay:?}");
        replay.error.unwrap()
    };
    assert_matches!(
        get_error("min_bet = 50\n", "", Incomplete),
        ReplayError::MissingField { key: "min_bet" }
    );
    assert_matches!(
        get_error("[1000, 1000,", "[inf, 1000,", Incomplete),
        ReplayError::UnknownAmount { key: "starting_stacks" }
    );
    assert_matches!(get_error("'NT'", "'XX'", Invalid), ReplayError::UnknownVariant(_));

    let replace_min_bet = |new| get_error("min_bet = 50", new, Invalid);
    assert_matches!(
        replace_min_bet("min_bet = '50'"),
        ReplayError::NotDecimal { key: "min_bet", .. }
    );
    assert_matches!(replace_min_bet("min_bet = -50"), ReplayError::NegativeAmount { .. });
    assert_matches!(
        replace_min_bet("min_bet = 0.30000000000000004"),
        ReplayError::FieldAmount { error: AmountError::TooManyDecimalPlaces(_), .. }
    );
    assert_matches!(
        replace_min_bet("min_bet = 50\nmin_bet = 60"),
        ReplayError::DuplicateField { key: "min_bet" }
    );
    assert_matches!(replace_min_bet("min_bet 50"), ReplayError::TomlSyntax { line: 4, .. });
    assert_matches!(
        replace_min_bet("min_bet = 50\n_cutcard_events = ['11 redeal']"),
        ReplayError::Event { error: ActionError::EventOutOfOrder, .. }
    );

    let replace_antes = |new: &str| get_error("[0, 0, 0]", new, Invalid);
    assert_matches!(
        replace_antes("[0, 0]"),
        ReplayError::Setup {
            error: SetupError::Length { list: "antes", length: 2, players: 3 },
            ..
        }
    );
    assert_matches!(replace_antes("[[0, 0, 0]]"), ReplayError::FieldType { key: "antes", .. });
    assert_matches!(replace_antes(&"[".repeat(100_000)), ReplayError::TomlSyntax { line: 2, .. });
}

#[test]
fn tolerates_file_formatting_variants() {
    let notes = "_notes = '''\n[2]\nPokerStars Hand #1: no\n'''\n_grid = [\n  [1],\n  [2]\n]\n\
        time = 12:00:00\n_a.b = { c = [1] }\n";
    for text in [
        HAND.replace('\n', "\r\n"),
        format!("\u{feff}{HAND}"),
        format!(
            "# A hand\n\n{}",
            HAND.replace("'p1 f',", "\n  'p1  f # too weak', # so it goes\n  '# a pause',\n")
        ),
        HAND.replace('\'', "\"").replace("1000", "1_000").replace("min_bet", "\"min_bet\""),
        HAND.replace("1000", "1e3").replace("= 50", "= 50.0"),
        format!("{notes}{HAND}[_more]\nvariant = 'FT'"),
        format!(
            "title = 'Friday'\n[ \"first hand\" ] # one\n{notes}{HAND}\
             [\"first hand\".more]\nantes = 1"
        ),
    ] {
        let replay = replay_one(&text);
        assert_eq!(
            (replay.verdict, format_stacks(&replay).as_str()),
            (Valid, "975 850 1175"),
            "{replay:?}\n{text}"
        );
    }
}

#[test]
fn splits_decimal_amounts_exactly() {
    let text = "variant = 'NT'
antes = [0, 0, 0]
blinds_or_straddles = [0.1, 0.2, 0]
min_bet = 0.2
starting_stacks = [0.3, 0.3, 10]
actions = ['d dh p1 ????', 'd dh p2 2c3d', 'd dh p3 2d3c', 'p3 cbr 0.45', 'p1 f', 'p2 cc', \
    'p2 sm -', 'p3 sm -', 'd db AsKsQs', 'd db Js', 'd db Ts']";
    assert_eq!(format_stacks(&replay_one(text)), "0.20 0.35 10.05");
    let below = replay_one(&text.replace("0.45", "0.35"));
    assert!(
        get_message(&below)
            .ends_with("raise to 35 is below the minimum of 40 (counting in units of 0.01)")
    );
}

#[test]
fn continues_after_invalid_hand() {
    let long = format!("{HAND}# {}\n", "x".repeat(3 * MAX_HAND_BYTES));
    let hands = [HAND, "variant = 'NT\n", HAND, "actions = ['p1 f',\n", HAND, &long, "", HAND];
    let text: String =
        hands.iter().enumerate().map(|(index, hand)| format!("[{index}]\n{hand}")).collect();
    let replays = replay_all(&text);
    let verdicts: Vec<_> = replays.iter().map(|replay| replay.verdict).collect();
    assert_eq!(verdicts, [Valid, Invalid, Valid, Invalid, Valid, Invalid, Incomplete, Valid]);
    assert_matches!(replays[1].error, Some(ReplayError::TomlSyntax { line: 9, .. }));
    assert_matches!(replays[5].error, Some(ReplayError::TooLong { .. }));
    assert_eq!(replays[7].hand.as_deref(), Some("7"));
}

#[test]
fn text_without_hand_yields_no_entries() {
    assert!(replay_all("").is_empty());
    assert!(replay_all("# nothing\nDear diary\n").is_empty());
}
