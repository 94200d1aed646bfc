//! Unknown cards, duplicates, draws and running out of cards.

use cutcard_rules::{Card, Deal, Due, Face, Hand, HandView, Receiver, RuleError};

use crate::script::*;

fn parse_card(name: &str) -> Card {
    name.parse().unwrap()
}

#[test]
fn rejects_duplicate_cards() {
    let hand = start_holdem(&[100; 3], "AsAh ???? QsQh").play_actions("p3 f; p1 cbr 100; p2 cc");
    assert_eq!(hand.expect_error("db 2c2c3c"), RuleError::Duplicate(parse_card("2c")));
    assert_eq!(hand.expect_error("db Qs2c3c"), RuleError::Duplicate(parse_card("Qs")));
    assert_eq!(hand.expect_error("p2 show AsKs"), RuleError::Duplicate(parse_card("As")));
    assert_eq!(hand.expect_error("p1 show AsKs"), RuleError::NotHeld(parse_card("Ks")));
    assert_eq!(hand.expect_error("p2 show Ks"), RuleError::PartlyShown);
}

#[test]
fn redeal_restores_only_dead_down_cards() {
    let hand = deal_hand(build_setup("F7S", &[100; 3]), "AsAh2c KsKh3c QsQh4c")
        .play_actions("p1 pb; p2 f; p3 cc; redeal");
    assert_eq!(hand.get_stub_size(), 52 - 7);
    assert_eq!(hand.expect_error("dh p1 3c"), RuleError::Duplicate(parse_card("3c")));
    assert_eq!(hand.expect_error("dh p1 Qs"), RuleError::Duplicate(parse_card("Qs")));
    assert_eq!(hand.play_actions("dh p1 Ks").get_hole_cards(0)[3].card, Some(parse_card("Ks")));
}

#[test]
fn short_deck_has_no_low_cards() {
    let hand = Hand::new(build_setup("NS", &[100; 2])).unwrap();
    assert_eq!(
        (hand.get_stub_size(), hand.expect_error("dh p1 6c5c")),
        (36, RuleError::NotInDeck(parse_card("5c")))
    );
}

#[test]
fn accepts_named_discards_in_any_order() {
    let hand = deal_hand(build_setup("N2L1D", &[100; 2]), "As??Kd??2c").call_round();
    assert_eq!(hand.expect_error("p1 sd ??????"), RuleError::NoUnknownCard);
    assert_eq!(hand.expect_error("p1 sd AsAs"), RuleError::Duplicate(parse_card("As")));
    let hand = hand.play_actions("p1 sd KdQhAs; p2 sd");
    assert_eq!(hand.expect_error("dh p1 Qh"), RuleError::Duplicate(parse_card("Qh")));
    let held: Vec<_> = hand
        .play_actions("dh p1 3c4c; dh p1 5d")
        .get_hole_cards(0)
        .iter()
        .map(|hole| hole.card)
        .collect();
    assert_eq!(held, parse_optional_cards("??2c3c4c5d"));
}

#[test]
fn reuses_discards_only_after_stub_empties() {
    let all = "??????????";
    let hand = deal_hand(
        build_setup("F2L3D", &[100; 6]),
        &format!("AsAhAdAcKs {all} {all} {all} {all} QsQhQdQcJs"),
    )
    .call_round()
    .play_actions(&format!(
        "p1 sd AsAhAdAcKs; p2 sd {all}; p3 sd {all}; p4 sd {all}; p5 sd {all}; p6 sd Qs"
    ))
    .play_actions(&format!("dh p1 {all}"));
    assert_eq!(hand.expect_error("dh p2 As"), RuleError::Duplicate(parse_card("As")));
    let hand = hand.play_actions(&format!("dh p2 {all}; dh p3 {all}; dh p4 {all}"));
    assert_eq!(hand.get_stub_size(), 2);
    assert_eq!(hand.expect_error("dh p5 Qs????????"), RuleError::Duplicate(parse_card("Qs")));
    assert_eq!(hand.clone().play_actions("redeal").get_stub_size(), 22);
    assert_eq!(hand.play_actions("dh p5 As????????").get_stub_size(), 17);
}

/// Returns an eight-handed stud hand in which seventh street is due.
fn play_to_seventh_street(deck: &mut impl Iterator<Item = Card>) -> Hand {
    (0..4).fold(Hand::new(build_setup("F7S", &[1000; 8])).unwrap(), |hand, _| {
        hand.deal_street(deck).call_round()
    })
}

#[test]
fn shares_seventh_street_as_last_resort() {
    let shared = Due::Deal(vec![Deal { to: Receiver::Board, faces: vec![Face::Up] }]);
    let mut deck = Card::iter_all();
    let eight = play_to_seventh_street(&mut deck);
    assert_eq!((eight.get_due(), eight.count_cards_to_come()), (shared.clone(), 1));
    assert_eq!(eight.clone().play_actions("forfeit p1").get_due(), shared);
    let six = eight.clone().play_actions("forfeit p1 p2");
    assert_eq!(
        (six.list_pending_deals().len(), six.count_cards_to_come(), six.get_stub_size()),
        (6, 6, 4)
    );
    assert_eq!(six.clone().play_actions("redeal").get_stub_size(), 8);
    assert_eq!(
        six.play_actions("db As").board(),
        [parse_card("As")],
        "a card room shares one as soon as the stub is short"
    );
    assert!(matches!(
        eight.play_actions("forfeit p1 p2 p3 p4").expect_error("db As"),
        RuleError::OutOfTurn(_)
    ));
}

#[test]
fn stud_hand_reshows_only_unknown_cards() {
    let hand = deal_hand(build_setup("F7S", &[2; 2]), "????2c ????3c").play_actions(
        "p1 show AsAh2c; p2 show KsKh3c; dh p1 4d; dh p2 5d; dh p1 7h; dh p2 8h; dh p1 9s; \
         dh p2 Ts; dh p1 Jd",
    );
    assert_eq!(hand.clone().play_actions("dh p2 Qd; p2 show").get_final_stacks(), [4, 0]);
    let hand = hand.play_actions("dh p2 ??");
    assert_eq!(hand.get_due(), Due::Show { player: 1 });
    assert_eq!(hand.play_actions("p2 show Kd").get_final_stacks(), [0, 4]);
}

#[test]
fn view_hides_opponent_down_cards() {
    let hand = start_holdem(&[100; 2], "AsAh KsKh").play_actions("p2 cbr 30");
    let view = hand.build_view_for(Some(0));
    assert_eq!(view.players[0].holding.as_deref(), Some("pair of aces"));
    assert_eq!(
        view.players[1].last_action.map(|step| (step.added, step.to, step.raised_by)),
        Some((25, 30, 20))
    );
    let json = serde_json::to_string(&view).unwrap();
    assert!(json.contains("As"));
    assert!(!json.contains("Ks"));
    assert!(!json.contains("kings"));
}

#[test]
fn sets_hole_cards_without_showing() {
    let mut hand =
        start_holdem(&[100; 3], "").play_actions("p3 f; redeal; p1 cc; p2 cc; db AsKs2d");
    assert_eq!(
        hand.set_hole_cards(0, &parse_optional_cards("As9c")),
        Err(RuleError::Duplicate(parse_card("As")))
    );
    hand.set_hole_cards(0, &parse_optional_cards("Ah9c")).unwrap();
    hand.set_hole_cards(2, &parse_optional_cards("As7d")).unwrap();
    let first_cards =
        |view: HandView| view.players.iter().map(|player| player.hole[0].card).collect::<Vec<_>>();
    assert_eq!(first_cards(hand.build_view()), parse_optional_cards("Ah??As"));
    assert_eq!(first_cards(hand.build_view_for(None)), [None; 3]);
}
