//! Side pots, splits, odd chips and forfeits.

use cutcard_rules::{Due, Game, Half, Hand, RuleError, Setup, Stakes};

use crate::script::*;

#[test]
fn awards_odd_chips_from_left_of_button() {
    let hand = start_holdem(&[100; 4], "4c5d 2c3c 2d3d 2h3h").play_actions(
        "p3 cbr 100; p4 cc; p1 f; p2 cc; p2 show; p3 show; p4 show; db AsKsQs; db Js; db Ts",
    );
    assert_eq!(hand.get_final_stacks(), [95, 102, 102, 101]);
}

#[test]
fn stud_odd_chip_goes_to_highest_card() {
    let hand = deal_hand(
        Setup { antes: vec![1; 3], ..build_setup("F7S", &[11; 3]) },
        "AhKd9c AsKh9d 2c2dTs",
    )
    .play_actions("p1 cbr 10; p2 cc; p3 f; p1 show; p2 show")
    .play_actions("dh p1 8d; dh p2 8c; dh p1 7h; dh p2 7c; dh p1 3s; dh p2 3h; dh p1 4s; dh p2 4h");
    assert_eq!(hand.get_final_stacks(), [11, 12, 10]);
}

#[test]
fn high_scoops_side_pot_without_low() {
    let hand = deal_hand(build_setup("PO/8", &[11, 30, 30]), "As2sKsKh 9s9dQcQh JsJhTcTd")
        .play_actions(
            "p3 cbr 30; p1 cc; p2 cc; p1 show; p2 show; p3 show; db 3c4d9h; db Qd; db 6c",
        );
    let awards = hand.outcome().unwrap().pots.iter().flat_map(|pot| &pot.awards);
    let named: Vec<_> = awards.map(|won| (won, won.holding.unwrap().format_name())).collect();
    let awards: Vec<_> =
        named.iter().map(|(won, name)| (won.player, won.amount, won.half, name.as_str())).collect();
    let queens = "three queens, nine kicker";
    assert_eq!(
        awards,
        [
            (1, 17, Half::High, queens),
            (0, 16, Half::Low, "6-4-3-2-A low"),
            (1, 38, Half::Whole, queens)
        ]
    );
}

#[test]
fn short_ante_wins_only_matched_amount() {
    let setup = Setup::new(
        Game::HOLDEM,
        Stakes { ante: 4, ..Stakes::from_blinds(5, 10) },
        vec![100, 100, 3],
    );
    let hand = deal_hand(setup, "QsQh KsKh AsAh")
        .play_actions("p1 f; p2 show; p3 show")
        .play_actions(DRY_BOARD);
    assert_eq!(hand.get_final_stacks(), [91, 103, 9]);
}

#[test]
fn big_blind_ante_joins_main_pot() {
    let stakes = Stakes { ante: 10, big_blind_ante: true, ..Stakes::from_blinds(5, 10) };
    let hand = deal_hand(Setup::new(Game::HOLDEM, stakes, vec![100, 14, 1]), "QsQh KsKh AsAh");
    assert_eq!((hand.get_posted(1).blind, hand.get_posted(1).ante), (10, 4));
    assert_eq!(
        hand.play_actions("p3 cc; p1 cc; p1 show; p2 show; p3 show")
            .play_actions(DRY_BOARD)
            .get_final_stacks(),
        [90, 18, 7]
    );
}

#[test]
fn run_twice_halves_each_pot() {
    let hand = start_holdem(&[101, 200, 200], "AsAh KsKh QsQh")
        .play_actions("p3 cbr 101; p1 cc; p2 cc; db 9c7d2c");
    assert_eq!(hand.expect_error("twice"), RuleError::CannotRunTwice);
    let hand = hand.play_actions("p2 cbr 99; p3 cc");
    assert_eq!((hand.count_cards_to_come(), hand.count_second_run_cards()), (2, 2));
    let hand = hand.play_actions("twice");
    assert_eq!(
        (hand.get_due(), hand.count_cards_to_come(), hand.count_second_run_cards()),
        (Due::RunOut, 4, 0)
    );
    let hand = hand.play_actions("p1 show; p2 show; p3 show; db 3h; db 4h; db Qd; db 5s");
    assert_eq!(hand.second_board().unwrap(), parse_cards("9c7d2cQd5s"));
    assert_eq!(hand.get_final_stacks(), [152, 99, 250]);
}

#[test]
fn side_pot_goes_to_last_player_to_muck() {
    let hand = start_holdem(&[100, 300, 300], "AsAh")
        .play_actions("p3 cbr 300; p1 cc; p2 cc")
        .play_actions(DRY_BOARD);
    assert_eq!(hand.play_actions("p1 show; p3 muck; p2 muck").get_final_stacks(), [300, 400, 0]);
}

#[test]
fn forfeited_blind_stays_in_pot() {
    assert_eq!(
        Hand::new(build_setup("NT", &[100, 100]))
            .unwrap()
            .play_actions("forfeit p1")
            .get_final_stacks(),
        [90, 110]
    );
}

#[test]
fn forfeit_respects_side_pot_limits() {
    assert_eq!(
        start_holdem(&[50, 1000], "").play_actions("p2 cbr 1000; forfeit p2").get_final_stacks(),
        [100, 950]
    );
}

#[test]
fn splits_unclaimed_pot_among_last_players() {
    let hand =
        start_holdem(&[100, 300, 300, 300], "").play_actions("p3 cbr 300; p4 cc; p1 cc; p2 cc");
    assert_eq!(
        hand.clone().play_actions("forfeit p2; forfeit p3 p4").get_final_stacks(),
        [400, 0, 300, 300]
    );
    assert_eq!(hand.play_actions("forfeit p1 p2 p3 p4").get_final_stacks(), [100, 300, 300, 300]);
}

#[test]
fn tabled_hand_stays_live() {
    let hand = start_holdem(&[100; 2], "").play_actions("p2 cbr 100; p1 cc; p1 show AsAh");
    assert_eq!(hand.expect_error("p1 muck"), RuleError::Tabled);
    assert_eq!(hand.play_actions("forfeit p1 p2").get_final_stacks(), [200, 0]);
}

#[test]
fn winner_may_show_cards_separately() {
    let hand = start_holdem(&[100; 2], "AsAh KsKh").play_actions("p2 f; p1 show ??Ah");
    let seen = |hand: &Hand, player: usize| -> Vec<_> {
        hand.build_view_for(None).players[player].hole.iter().map(|hole| hole.card).collect()
    };
    assert_eq!(
        (seen(&hand, 0), seen(&hand, 1)),
        (parse_optional_cards("??Ah"), parse_optional_cards("????"))
    );
    assert_eq!(hand.expect_error("p1 show Ah"), RuleError::AlreadyShown);
    assert_eq!(hand.expect_error("p2 show"), RuleError::NotLive);
    assert_eq!(seen(&hand.play_actions("p1 show As"), 0), parse_optional_cards("AsAh"));
}
