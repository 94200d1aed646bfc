//! The text, JSON and Borsh encodings.

use cutcard_rules::{Action, Card, Game};
use serde_json::json;

use crate::script::*;

#[test]
fn cards_round_trip_as_text_and_bytes() {
    for card in Card::iter_all() {
        assert_eq!(card.to_string().parse(), Ok(card));
        assert_eq!(borsh::from_slice::<Card>(&[card.index()]).unwrap(), card);
    }
    assert_eq!(parse_cards("2cAcAs").into_iter().map(Card::index).collect::<Vec<_>>(), [0, 12, 51]);
    assert!(borsh::from_slice::<Card>(&[52]).is_err());
    assert!(["", "A", "1s", "é", "Ass"].iter().all(|text| text.parse::<Card>().is_err()));
}

#[test]
fn game_bytes_and_names_are_stable() {
    let codes = "NT FT NS PO FO/8 F7S F7S/8 FR N2L1D F2L3D FB PT NO FO PO/8 N7S P7S N5D P5D F5D";
    for (byte, code) in (0..).zip(codes.split(' ')) {
        let game: Game = borsh::from_slice(&[byte]).unwrap();
        assert_eq!(game.get_code(), code);
        for name in [code, &code.to_lowercase(), game.get_short_name(), game.get_name()] {
            assert_eq!(name.parse(), Ok(game));
        }
    }
    assert!(borsh::from_slice::<Game>(&[Game::ALL.len() as u8]).is_err());
    assert_eq!("Hold'em".parse(), Ok(Game::HOLDEM));
    assert!("bridge".parse::<Game>().unwrap_err().to_string().contains("razz (FR)"));
}

#[test]
fn serializes_actions_and_views_as_json() {
    let action = serde_json::to_value(Action::Raise { player: 1, to: 30 }).unwrap();
    assert_eq!(action, json!({ "kind": "raise", "player": 1, "to": 30 }));
    let hand = start_holdem(&[100; 2], "AsAh KsKh");
    let raise = json!({ "min": 20, "max": 100 });
    let choices = json!({ "player": 1, "fold": true, "call": 5, "bring_in": null, "raise": raise });
    assert_eq!(
        serde_json::to_value(hand.get_due()).unwrap(),
        json!({ "kind": "bet", "detail": choices })
    );
    let view = hand
        .play_actions("p2 cbr 100; p1 cc; p1 show; p2 show")
        .play_actions(DRY_BOARD)
        .build_view();
    let holding =
        &serde_json::to_value(&view).unwrap()["outcome"]["pots"][0]["awards"][0]["holding"];
    assert_eq!(
        (&holding["cards"][0], holding["cards"].as_array().unwrap().len()),
        (&json!("As"), 5)
    );
    assert!(holding["name"].as_str().unwrap().starts_with("pair of aces"));
}
