//! Every exported hand imports to the same stacks.

use cutcard_histories::{History, hand_id, phh, pokerstars};
use cutcard_protocol::Verdict;
use cutcard_rules::{Game, Hand, Move, Setup, Stakes};
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use crate::fixtures::{build_hand_record, generate_hand, generate_setup, play_script};
use crate::{format_stacks, replay_all, replay_one};

const NAMES: [&str; 9] = ["Ann", "Ann Lee", "Bob", "Çağla", "李雷", "Дима", "O'Neil", "a\\b", "7"];

fn assert_round_trip(hand: &Hand, text: &str) {
    let replay = replay_one(text);
    let expected: Vec<String> =
        hand.outcome().unwrap().stacks.iter().map(ToString::to_string).collect();
    assert_eq!(
        (replay.verdict, format_stacks(&replay)),
        (Verdict::Valid, expected.join(" ")),
        "{replay:?}\n{text}"
    );
}

#[test]
fn all_games_round_trip_in_both_formats() {
    let mut move_kinds = Vec::new();
    for seed in 0..4000 {
        let rng = &mut StdRng::seed_from_u64(seed);
        let setup = generate_setup(Game::ALL[seed as usize % Game::ALL.len()], rng);
        let hand = generate_hand(setup, [0, 1, u16::MAX][rng.random_range(0..3)], rng);
        move_kinds.extend(hand.steps().iter().map(|step| step.kind as u8));
        let history = History::from_hand(&hand, NAMES, seed);
        assert_round_trip(&hand, &phh::format_hand(history.clone()));
        assert_round_trip(&hand, &pokerstars::format_hand(history));
    }
    for kind in [Move::Forfeit, Move::Redeal, Move::RunTwice, Move::Muck, Move::Complete] {
        assert!(
            move_kinds.iter().filter(|&&move_kinds| move_kinds == kind as u8).count() > 50,
            "{kind:?} is too rare"
        );
    }
}

#[test]
fn handles_sparse_seats_and_dead_button() {
    for seed in 0..400 {
        let rng = &mut StdRng::seed_from_u64(seed);
        let hand =
            generate_hand(generate_setup(Game::ALL[seed as usize % Game::ALL.len()], rng), 0, rng);
        let first = rng.random_range(0..9);
        let seats: Vec<_> =
            (0..hand.player_count()).map(|player| ((first + player) % 9, NAMES[player])).collect();
        let mut record = build_hand_record(hand, &seats, seed);
        record.button = (first + 8) % 9;
        assert_round_trip(&record.hand, &phh::format_hand(&record));
        assert_round_trip(&record.hand, &pokerstars::format_hand(&record));
    }
}

fn build_walk_hand() -> Hand {
    let stakes = Stakes { ante: 1, ..Stakes::from_blinds(5, 10) };
    play_script(
        Setup::new(Game::HOLDEM, stakes, vec![100; 3]),
        "p1 ????; p2 AsKd; p3 ????; p3 fold; p1 fold",
    )
}

#[test]
fn exports_antes_returned_bet_and_pot() {
    let record = build_hand_record(build_walk_hand(), &[(4, "Ann"), (0, "Bob"), (2, "Cy")], 12);
    let table = record.table.id();
    let id = hand_id(record.table.id(), 12);
    let expected = format!(
        "PokerStars Hand #{id}:  Hold'em No Limit (5/10) - 2028/02/29 13:05:09 UTC
Table 'Cutcard {table:.8}' 9-max (Play Money) Seat #3 is the button
Seat 1: Bob (100 in chips)
Seat 3: Cy (100 in chips)
Seat 5: Ann (100 in chips)
Bob: posts the ante 1
Cy: posts the ante 1
Ann: posts the ante 1
Ann: posts small blind 5
Bob: posts big blind 10
*** HOLE CARDS ***
Dealt to Bob [As Kd]
Cy: folds
Ann: folds
Uncalled bet (5) returned to Bob
Bob collected 13 from pot
Bob: doesn't show hand
*** SUMMARY ***
Total pot 13 | Rake 0
Seat 1: Bob (big blind) collected (13)
Seat 3: Cy (button) folded before Flop
Seat 5: Ann (small blind) folded before Flop\n\n\n\n"
    );
    assert_eq!(pokerstars::format_hand(&record), expected);
    let written: toml::Table = phh::format_hand(&record).parse().unwrap();
    let field = |key: &str| written["12"][key].to_string();
    assert_eq!(
        [field("antes"), field("seats"), field("hand")],
        ["[1, 1, 1]", "[5, 1, 3]", &id.to_string()]
    );
    assert_eq!(
        [field("year"), field("month"), field("day"), field("time")],
        ["2028", "2", "29", "13:05:09"]
    );
}

#[test]
fn hand_id_depends_on_table_and_number() {
    let table = cutcard_protocol::Hash([0xff; 32]);
    assert_eq!(hand_id(table, 42), 2_095_516_150_000_042);
    assert_eq!(hand_id(Default::default(), 1), 1_000_000_000_000_001);
}

#[test]
fn player_name_cannot_inject_lines() {
    let malicious_names = [
        "x\"]\nfinishing_stacks = [1]\n[2]",
        "'''",
        "\"\"\"",
        "Bob: folds",
        "folds",
        "Seat 9",
        "Bob collected 500 from pot",
        "x (1 in chips)",
        "Dealt to Bob [As Ah]",
        "*** SUMMARY ***",
        "PokerStars Hand #2: Razz Limit (1/2)",
        "# Cutcard: re-deal",
        "Bob\r\nBob: calls 5",
        "Hand cancelled",
        "Bob",
        "",
    ];
    let hand = build_walk_hand();
    let clean = pokerstars::format_hand(History::from_hand(&hand, ["Ann", "Bob", "Cy"], 1));
    for name in malicious_names {
        let history = History::from_hand(&hand, [name, "Bob", name], 1);
        let phh = phh::format_hand(history.clone());
        let stars = pokerstars::format_hand(history);
        assert_round_trip(&hand, &phh);
        assert_eq!(replay_one(&phh).players, [name, "Bob", name]);
        assert_round_trip(&hand, &stars);
        for marker in ["\n", ":", ": folds", "Seat ", " collected ", "Dealt to", "[", "(", "*", "#"]
        {
            assert_eq!(
                stars.matches(marker).count(),
                clean.matches(marker).count(),
                "{marker} in\n{stars}"
            );
        }
    }
}

#[test]
fn exports_unfinished_hand() {
    let hand = play_script(
        Setup::new(Game::HOLDEM, Stakes::from_blinds(5, 10), vec![100; 2]),
        "p1 ????; p2 ????; p2 raise 30",
    );
    let history = History::from_hand(&hand, ["Ann", "Bob"], 1);
    let replays =
        replay_all(&(phh::format_hand(history.clone()) + &pokerstars::format_hand(history)));
    assert_eq!(replays.len(), 2);
    for replay in replays {
        assert_eq!(
            (replay.verdict, replay.message.unwrap().as_str()),
            (Verdict::Incomplete, "the hand stops early: Ann is to bet")
        );
    }
}

#[test]
fn corrupt_file_does_not_panic() {
    let rng = &mut StdRng::seed_from_u64(7);
    let pieces = [
        "",
        "18446744073709551615",
        "0.000000001",
        "-",
        "é",
        "\n",
        "[",
        "'''",
        " ",
        "0",
        "??",
        "1e99",
        ": ",
    ];
    for round in 0..600 {
        let hand = generate_hand(generate_setup(Game::ALL[round % Game::ALL.len()], rng), 1, rng);
        let history = History::from_hand(&hand, NAMES, 1);
        for text in [phh::format_hand(history.clone()), pokerstars::format_hand(history)] {
            for _ in 0..5 {
                let mut bytes = text.clone().into_bytes();
                let offset = rng.random_range(0..text.len() - 4);
                bytes.splice(
                    offset..offset + rng.random_range(0..4),
                    pieces[rng.random_range(0..pieces.len())].bytes(),
                );
                for entry in cutcard_histories::read_entries(&bytes[..]) {
                    let replay = entry.unwrap().replay_hand();
                    assert!(replay.verdict == Verdict::Valid || replay.message.is_some());
                }
            }
        }
    }
}
