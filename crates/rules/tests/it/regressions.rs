//! Regression tests for bugs reported in other poker engines.

use cutcard_rules::{Choices, Due, Game, Hand, Owed, Ranking, RuleError, Setup, Stakes};

use crate::button::Table;
use crate::script::*;

/// claudijo/poker-ts#18
#[test]
fn all_in_player_stays_eligible() {
    let hand = start_holdem(&[100, 300, 300], "AsAh KsKh QsQh")
        .play_actions("p3 cbr 100; p1 cc; p2 cc; db 9c7d2c; p2 cbr 50; p3 cc")
        .play_actions("db 3h; p2 cc; p3 cc; db 4h; p2 cc; p3 cc")
        .play_actions("p2 show; p3 show; p1 show");
    assert_eq!(hand.get_final_stacks(), [300, 250, 150]);
}

/// datamllab/rlcard#286
#[test]
fn resolves_ties_per_pot() {
    let hand = start_holdem(&[100, 100, 300, 300], "AsKs AhKh AdQd JsTs")
        .play_actions("p3 cbr 300; p4 cc; p1 cc; p2 cc; p1 show; p2 show; p3 show; p4 show")
        .play_actions(DRY_BOARD);
    assert_eq!(hand.get_final_stacks(), [200, 200, 400, 0]);
}

/// uoftcprg/pokerkit#45
#[test]
fn full_all_in_does_not_add_to_short_one() {
    let setup = Setup::new(Game::HOLDEM, Stakes::from_blinds(1, 2), vec![19, 200, 16, 200]);
    let hand = deal_hand(setup, "").play_actions("p3 cbr 16; p4 cc; p1 cbr 19; p2 cc");
    assert_eq!(
        hand.expect_choices(),
        Choices { player: 3, fold: true, call: Some(3), bring_in: None, raise: None }
    );
    assert_eq!(hand.expect_error("p4 cbr 33"), RuleError::NotReopened);
}

/// uoftcprg/pokerkit#40
#[test]
fn min_raise_ignores_opponent_stack() {
    let setup = Setup::new(Game::HOLDEM, Stakes::from_blinds(10, 20), vec![200, 1000]);
    let hand = deal_hand(setup, "").play_actions("p2 cbr 100; p1 cbr 180");
    assert_eq!(hand.expect_choices().raise, build_raise_range(260, 1000));
    assert_eq!(hand.play_actions("p2 cbr 260; p1 cc").get_stack(1), 800);
}

/// uoftcprg/pokerkit#44
#[test]
fn deuce_to_seven_wheel_is_not_straight() {
    let [pair, wheel, king] = ["2c2d7h8s9c", "Ac5d4h3s2c", "Kc5d4h3s2c"]
        .map(|hand| Ranking::DeuceToSeven.compute_strength(&parse_cards(hand)));
    assert!(pair < wheel);
    assert!(wheel < king);
}

/// ishikota/PyPokerEngine#82
#[test]
fn heads_up_button_posts_small_blind() {
    for leaver in 0..3 {
        let mut table = Table::default();
        let before = table.deal_hand(&[0, 1, 2], &[]);
        table.button.vacate_seat(leaver);
        let lineup =
            table.deal_hand(&(0..3).filter(|&seat| seat != leaver).collect::<Vec<_>>(), &[]);
        assert_ne!(lineup.big_blind, before.big_blind);
        assert_eq!((lineup.seats[1], &lineup.setup.blinds[..]), (lineup.button, &[10, 5][..]));
        let hand = deal_hand(lineup.setup, "");
        assert_eq!(hand.expect_choices().player, 1);
        assert_eq!(hand.play_actions("p2 cc; p1 cc; db 9c7d2c").expect_choices().player, 0);
    }
}

/// hippich/Bitcoin-Poker-Room#52
#[test]
fn big_blind_skips_sitting_out_player() {
    let mut table = Table::default();
    table.deal_hand(&[0, 1, 2], &[]);
    assert_eq!([(); 4].map(|()| table.deal_hand(&[0, 2], &[1]).big_blind.unwrap()), [0, 2, 0, 2]);
}

/// hippich/Bitcoin-Poker-Room#96
#[test]
fn owes_only_missed_small_blind() {
    let mut table = Table::default();
    assert_eq!(table.deal_hand(&[0, 1, 2, 3, 4], &[]).big_blind, Some(2));
    table.deal_hand(&[0, 1, 3, 4], &[2]);
    table.deal_hand(&[0, 1, 3, 4], &[2]);
    assert_eq!(table.button.get_owed_blinds(2), Owed { small_blind: true, big_blind: false });
    let lineup = table.deal_hand(&[0, 1, 2, 3, 4], &[]);
    let player = lineup.seats.iter().position(|&seat| seat == 2).unwrap();
    let hand = Hand::new(lineup.setup).unwrap();
    assert_eq!(
        (hand.get_posted(player).dead_blind, hand.get_bet(player), hand.get_stack(player)),
        (5, 0, 995)
    );
}

/// Jberczel/holdem#1
#[test]
fn straight_flush_requires_same_cards() {
    assert_eq!(
        Ranking::High.find_best_holding(&parse_cards("9cThJhQhKh2h3h")).unwrap().format_name(),
        "king-high flush"
    );
}

/// riddlesio/issues#98
#[test]
fn all_in_raise_requires_response() {
    let hand = start_holdem(&[1880, 2000], "").play_actions("p2 cbr 180; p1 cbr 1880");
    assert_eq!(
        hand.get_due(),
        Due::Bet(Choices { player: 1, fold: true, call: Some(1700), bring_in: None, raise: None })
    );
    assert_eq!(hand.expect_error("db 9c7d2c").to_string(), "out of turn: p2 is to bet");
}

/// hippich/Bitcoin-Poker-Room#70
#[test]
fn offers_short_all_in_raise() {
    let hand = start_holdem(&[1000, 39], "").play_actions("p2 cc; p1 cc; db 9c7d2c; p1 cbr 22");
    assert_eq!(
        hand.expect_choices(),
        Choices {
            player: 1,
            fold: true,
            call: Some(22),
            bring_in: None,
            raise: build_raise_range(29, 29)
        }
    );
}

/// predatorray/mental-texas-holdem#33
#[test]
fn does_not_rank_folded_hand() {
    let hand = start_holdem(&[100; 3], "AsAh KsKh QsQh")
        .play_actions("p3 cbr 100; p1 f; p2 cc; p2 show; p3 show")
        .play_actions(DRY_BOARD);
    assert_eq!(hand.get_final_stacks(), [95, 205, 0]);
}

/// google-deepmind/open_spiel#1042
#[test]
fn accepts_every_listed_choice() {
    let hand = start_holdem(&[1200, 1200], "").play_actions("p2 cbr 300; p1 cbr 900");
    let raise = build_raise_range(1200, 1200);
    assert_eq!(
        hand.expect_choices(),
        Choices { player: 1, fold: true, call: Some(600), bring_in: None, raise }
    );
    let after = ["p2 f", "p2 cc", "p2 cbr 1200"]
        .map(|action| hand.clone().play_actions(action).get_stack(1));
    assert_eq!(after, [900, 300, 0]);
}

/// charlestudor/PokerNowLogConverter#9
#[test]
fn records_antes_uncalled_bet_and_pot() {
    let setup =
        Setup::new(Game::HOLDEM, Stakes { ante: 1, ..Stakes::from_blinds(5, 10) }, vec![100; 3]);
    let hand = deal_hand(setup, "").play_actions("p3 f; p1 f");
    let outcome = hand.outcome().unwrap();
    assert_eq!([0, 1, 2].map(|player| hand.get_posted(player).ante), [1, 1, 1]);
    assert_eq!(
        (outcome.returned[0].player, outcome.returned[0].amount, outcome.pots[0].amount),
        (1, 5, 13)
    );
}
