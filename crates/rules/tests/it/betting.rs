//! Turn order, bet sizes, and reopening of the betting.

use cutcard_rules::{Card, Due, Hand, MAX_CHIPS, Move, RuleError, Setup, SetupError};

use crate::script::*;

#[test]
fn short_all_in_does_not_reopen_betting() {
    let hand = start_holdem(&[1000, 35, 1000], "").play_actions("p3 cbr 30; p1 cc; p2 cbr 35");
    assert_eq!(hand.expect_choices().raise, None);
}

#[test]
fn cumulative_short_all_ins_reopen_betting() {
    let hand = start_holdem(&[40, 50, 1000, 1000], "")
        .play_actions("p3 cbr 30; p4 cc; p1 cbr 40; p2 cbr 50");
    assert_eq!(hand.expect_choices().raise, build_raise_range(70, 1000));
}

#[test]
fn short_open_does_not_reopen_after_check() {
    let hand =
        start_holdem(&[1000, 13, 1000], "").call_round().play_actions("db 9c7d2c; p1 cc; p2 cbr 3");
    assert_eq!(hand.expect_choices().raise, build_raise_range(13, 990));
    assert_eq!(hand.play_actions("p3 cc").expect_error("p1 cbr 13"), RuleError::NotReopened);
}

#[test]
fn fixed_limit_half_bet_counts_as_full() {
    let flop = |stack| {
        deal_hand(build_setup("FT", &[1000, stack, 1000]), "")
            .call_round()
            .play_actions("db 9c7d2c; p1 cbr 10")
    };
    let half = flop(25).play_actions("p2 cbr 15");
    assert_eq!(half.expect_choices().raise, build_raise_range(25, 25));
    assert_eq!(half.play_actions("p3 cc").expect_choices().raise, build_raise_range(25, 25));
    let less = flop(24).play_actions("p2 cbr 14");
    assert_eq!(less.expect_choices().raise, build_raise_range(20, 20));
    assert_eq!(less.play_actions("p3 cc").expect_choices().raise, None);
}

#[test]
fn fixed_limit_caps_at_four_raises() {
    let hand = deal_hand(build_setup("FT", &[1000; 2]), "")
        .play_actions("p2 cbr 20; p1 cbr 30; p2 cbr 40; p1 cbr 50");
    assert_eq!(hand.expect_error("p2 cbr 60"), RuleError::Capped);
    let hand = hand
        .play_actions("p2 cc; db 9c7d2c; p1 cbr 10; p2 cbr 20; p1 cbr 30; p2 cbr 40; p1 cbr 50");
    assert_eq!(hand.expect_error("p2 cbr 60"), RuleError::Capped);
    assert_eq!(hand.play_actions("p2 cc; db 3h").expect_choices().raise, build_raise_range(20, 20));
}

#[test]
fn pot_limit_counts_call_and_full_blinds() {
    let hand = deal_hand(build_setup("PO", &[1000; 3]), "");
    assert_eq!(hand.expect_choices().raise, build_raise_range(20, 35));
    assert_eq!(hand.play_actions("p3 cbr 35").expect_choices().raise, build_raise_range(60, 115));
    assert_eq!(
        deal_hand(build_setup("PO", &[1000, 4, 1000]), "").expect_choices().raise,
        build_raise_range(20, 35)
    );
}

#[test]
fn short_big_blind_is_called_in_full() {
    assert_eq!(start_holdem(&[1000, 4, 1000], "").expect_choices().call, Some(10));
}

#[test]
fn last_player_matches_only_all_ins() {
    assert_eq!(start_holdem(&[7, 1000], "").expect_choices().call, Some(2));
    assert_eq!(start_holdem(&[4, 1000], "").get_due(), Due::RunOut);
    assert_eq!(
        start_holdem(&[1000, 1000, 8], "").play_actions("p3 cc; p1 f").get_due(),
        Due::RunOut
    );
}

#[test]
fn straddle_acts_last_and_sets_min_raise() {
    let hand = deal_hand(Setup { blinds: vec![5, 10, 20, 0], ..build_setup("NT", &[1000; 4]) }, "");
    assert_eq!(
        (hand.expect_choices().player, hand.expect_choices().raise),
        (3, build_raise_range(40, 1000))
    );
    assert_eq!(hand.play_actions("p4 cc; p1 cc; p2 cc").expect_choices().call, Some(0));
}

#[test]
fn post_is_live_and_dead_blind_is_not() {
    let posts = Setup {
        posts: vec![0, 0, 0, 10],
        dead_blinds: vec![0, 0, 0, 5],
        ..build_setup("NT", &[1000; 4])
    };
    let hand = deal_hand(posts, "").play_actions("p3 cc");
    assert_eq!((hand.expect_choices().call, hand.get_stack(3), hand.pot()), (Some(0), 985, 40));
}

#[test]
fn worst_up_card_posts_bring_in() {
    let opener =
        |game, holes| deal_hand(build_setup(game, &[1000; 3]), holes).expect_choices().player;
    assert_eq!(opener("F7S", "????2d ????2c ????As"), 1);
    assert_eq!(opener("FR", "????Kh ????Ks ????As"), 1);
    assert_eq!(
        deal_hand(build_setup("F7S", &[1000, 2, 1000]), "????2d ????2c ????As")
            .expect_choices()
            .player,
        2
    );
}

#[test]
fn bring_in_has_no_option() {
    let hand = deal_hand(build_setup("F7S", &[1000; 3]), "????2c ????9c ????As");
    assert_eq!(hand.expect_error("p1 f"), RuleError::BringInOwed(5));
    assert_eq!(hand.expect_choices().raise, build_raise_range(10, 10));
    let called = hand.play_actions("p1 pb; p2 cc");
    assert!(matches!(called.clone().play_actions("p3 cc").get_due(), Due::Deal(_)));
    let completed = called.play_actions("p3 cbr 10");
    assert_eq!(
        (completed.steps()[5].kind, completed.expect_choices().raise),
        (Move::Complete, build_raise_range(20, 20))
    );
}

#[test]
fn bring_in_moves_after_forfeit() {
    let hand = deal_hand(build_setup("F7S", &[1000; 3]), "????2c ????9c ????3s")
        .play_actions("forfeit p1");
    assert_eq!((hand.expect_choices().player, hand.expect_choices().bring_in), (1, Some(5)));
}

#[test]
fn best_up_cards_open_without_double_bet() {
    let fourth = |game, up| {
        deal_hand(build_setup(game, &[1000; 3]), "????2c ????Kh ????Ks")
            .call_round()
            .play_actions(up)
            .expect_choices()
    };
    let pair = fourth("F7S", "dh p1 2d; dh p2 Ah; dh p3 Qs");
    assert_eq!((pair.player, pair.raise), (0, build_raise_range(10, 10)));
    assert_eq!(fourth("F7S", "dh p1 3d; dh p2 Qs; dh p3 Qh").player, 2);
    assert_eq!(fourth("FR", "dh p1 2d; dh p2 Ah; dh p3 Qs").player, 1);
}

#[test]
fn unknown_up_card_lets_anyone_open() {
    let hand =
        deal_hand(build_setup("F7S", &[1000; 3]), "????2c ?????? ????As").play_actions("p2 pb");
    assert_eq!(hand.expect_error("p1 cc").to_string(), "out of turn: p3 is to bet");
}

#[test]
fn last_raiser_or_opener_shows_first() {
    let mut deck = Card::iter_all();
    let river = (0..3)
        .fold(start_holdem(&[1000; 3], ""), |hand, _| hand.call_round().deal_street(&mut deck));
    assert_eq!(river.clone().call_round().get_due(), Due::Show { player: 0 });
    assert_eq!(
        river.play_actions("p1 cc; p2 cbr 10").call_round().get_due(),
        Due::Show { player: 1 }
    );
}

#[test]
fn rejects_invalid_setup() {
    let error = |setup| Hand::new(setup).unwrap_err();
    assert_eq!(
        error(build_setup("NT", &[10])).to_string(),
        "No-limit hold'em takes 2 to 10 players, not 1"
    );
    assert_eq!(error(build_setup("NT", &[10, 0])), SetupError::Zero("a starting stack"));
    assert_eq!(
        error(build_setup("NT", &[10, MAX_CHIPS + 1])),
        SetupError::TooLarge("a starting stack")
    );
    assert_eq!(
        error(Setup { antes: vec![1], ..build_setup("NT", &[9; 2]) }).to_string(),
        "there are 1 antes for 2 players"
    );
    assert_eq!(
        error(Setup { min_bet: 0, ..build_setup("NT", &[9; 2]) }),
        SetupError::Zero("a bet size")
    );
    assert!(matches!(
        error(Setup { bring_in: 11, ..build_setup("FR", &[9; 2]) }),
        SetupError::BringInAboveBet { .. }
    ));
}
