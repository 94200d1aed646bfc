//! Importing PokerStars text from other sources than Cutcard.

use std::assert_matches;

use cutcard_histories::{ActionError, ReplayError};
use cutcard_protocol::Verdict::{Incomplete, Invalid, Valid};

use crate::{format_stacks, get_message, replay_all, replay_one};

const CASH: &str =
    "PokerStars Zoom Hand #77:  Hold'em No Limit ($0.25/$0.50 USD) - 2020/01/02 3:04:05 ET
Table 'Ten' 6-max Seat #2 is the button
Seat 1: Ann (the cat) ($50 in chips) 
Seat 2: Bo: b ($20.10 in chips) 
Seat 4: Bo ($50 in chips) 
Seat 5: Away ($9 in chips) is sitting out
Bo: posts small blind $0.25
Ann (the cat): posts big blind $0.50
Away: sits out 
*** HOLE CARDS ***
Dealt to Bo [7c 2d]
Bo: b: raises $19.60 to $20.10 and is all-in
Dee said, \"Bo: calls $5\"
Bo has timed out
Bo: folds 
Ann (the cat): calls $19.60
*** FLOP *** [2c 7d 9h]
*** TURN *** [2c 7d 9h] [Js]
*** RIVER *** [2c 7d 9h Js] [3s]
*** SHOW DOWN ***
Ann (the cat): shows [As Ah] (a pair of Aces)
Bo: b: shows [Ks Kh] (a pair of Kings)
Ann (the cat) collected $38.45 from pot
*** SUMMARY ***
Total pot $40.45 | Rake $2 
Board [2c 7d 9h Js 3s]
";

#[test]
fn computes_cash_stacks_before_rake() {
    for text in
        [CASH.to_owned(), format!("\u{feff}{}", CASH.replace('\n', "\r\n").replace('$', "€"))]
    {
        let replay = replay_one(&text);
        assert_eq!(
            (replay.verdict, format_stacks(&replay).as_str()),
            (Valid, "49.75 70.35 0"),
            "{replay:?}"
        );
        assert_eq!(replay.players, ["Bo", "Ann (the cat)", "Bo: b"]);
        assert_eq!(
            (replay.hand.as_deref(), get_message(&replay)),
            (Some("77"), "the stacks are before a rake of 2")
        );
    }
}

#[test]
fn handles_partial_show_and_uncalled_bet() {
    let partly_shown = CASH.replace("[Ks Kh] (a pair of Kings)", "[Ks]");
    let overbet = CASH
        .replace("$20.10 in chips", "$60 in chips")
        .replace("$19.60 to $20.10", "$59.50 to $60");
    let overbet = overbet
        .replace("$19.60", "$49.50")
        .replace("$38.45", "$98.25")
        .replace("$40.45", "$100.25");
    for (text, expected) in [(partly_shown, "49.75 70.35 0"), (overbet, "49.75 100.25 10")] {
        let replay = replay_one(&text);
        assert_eq!(
            (replay.verdict, format_stacks(&replay).as_str()),
            (Valid, expected),
            "{replay:?}"
        );
    }
}

#[test]
fn rejects_illegal_action_or_wrong_payout() {
    let get_error = |old: &str, new: &str, action| {
        let replay = replay_one(&CASH.replace(old, new));
        assert_eq!(replay.verdict, Invalid, "{replay:?}");
        assert_eq!(replay.action, action, "{replay:?}");
        replay.error.unwrap()
    };
    for (new, amount) in [("calls $19", "19"), ("checks", "0")] {
        assert_matches!(
            get_error("calls $19.60", new, Some(6)),
            ReplayError::Action { error: ActionError::BetMismatch { expected, recorded }, .. }
                if [expected.to_string(), recorded.to_string()] == ["19.60", amount]
        );
    }
    assert_matches!(
        get_error("Bo: folds", "Zed: folds", Some(5)),
        ReplayError::Action { error: ActionError::UnseatedPlayer, .. }
    );
    assert_matches!(
        get_error("Ann (the cat) collected", "Bo: b collected", None),
        ReplayError::PayoutMismatch { .. }
    );
    for (old, new) in [("$38.45", "$38.44"), ("Total pot $40.45", "Total pot $41")] {
        assert_matches!(
            get_error(old, new, None),
            ReplayError::PotMismatch { expected, .. } if expected.to_string() == "40.45"
        );
    }
}

#[test]
fn continues_after_incomplete_hand() {
    let cut = |at: &str| CASH.split(at).next().unwrap();
    let text = [
        cut("*** TURN"),
        cut("*** SUMMARY"),
        &CASH.replace("Hold'em No", "5 Card Omaha Pot"),
        CASH,
    ]
    .join("\n\n");
    let verdicts: Vec<_> = replay_all(&text).iter().map(|replay| replay.verdict).collect();
    assert_eq!(verdicts, [Incomplete, Incomplete, Incomplete, Valid]);
}

#[test]
fn reads_stud_hand_in_mixed_tournament() {
    let replay = replay_one(
        "PokerStars Hand #5: Tournament #9, $1+$0.10 USD HORSE (Razz Limit) - Level II (40/80) \
         - 2020/01/02 3:04:05 ET
Table '9 1' 8-max
Seat 1: Ann (500 in chips)
Seat 2: Bob (500 in chips)
Ann: posts the ante 8
Bob: posts the ante 8
*** 3rd STREET ***
Dealt to Ann [Ac 2c 3c]
Dealt to Bob [Kd]
Bob: brings in for 12
Ann: raises 28 to 40
Bob: calls 28
*** 4th STREET ***
Dealt to Ann [Ac 2c 3c] [4c]
Dealt to Bob [Kd] [Qd]
Ann: bets 40
Bob: folds
Uncalled bet (40) returned to Ann
Ann collected 96 from pot
*** SUMMARY ***
Total pot 96 | Rake 0",
    );
    assert_eq!((replay.verdict, format_stacks(&replay).as_str()), (Valid, "548 452"), "{replay:?}");
}
