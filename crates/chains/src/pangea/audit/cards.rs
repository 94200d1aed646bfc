//! Whether the cards that were reported can all be true.

use std::collections::BTreeMap;

use cutcard_rules::Card;

use super::{Check, Findings, Game};

const BOARD_CARD_NAMES: [&str; 5] =
    ["first flop card", "second flop card", "third flop card", "turn", "river"];

/// The `card_type` of the first flop card.
const FLOP_CARD_TYPE: i32 = 2;

/// The reported cards, once none is out of range or repeated.
pub(super) struct Cards {
    pub board: Option<[Card; 5]>,
    pub holes: Vec<Option<[Card; 2]>>,
}

fn decode_card(value: i32) -> Option<Card> {
    Card::new(value.try_into().ok()?)
}

fn format_card(value: i32) -> String {
    decode_card(value).map_or(format!("card {value}"), |card| card.to_string())
}

pub(super) fn check_board(game: &Game, findings: &mut Findings) {
    if game.ended.is_none() {
        findings.add_unchecked(Check::Board, "the game has not ended");
    }
    for ((card_name, published), card_type) in
        BOARD_CARD_NAMES.into_iter().zip(game.board).zip(FLOP_CARD_TYPE..)
    {
        let mut first = published.map(|value| ("the table".to_owned(), value));
        for player in &game.players {
            let reported = player
                .decoded
                .iter()
                .rfind(|it| it.card_type == card_type)
                .and_then(|it| it.card_value);
            match (reported, &first) {
                (Some(value), Some((other, expected))) if value != *expected => {
                    let value = format_card(value);
                    let expected = format_card(*expected);
                    findings.add_failure(
                        Check::Board,
                        format!("{player} saw {value} as the {card_name}, and {other} {expected}"),
                    );
                }
                (Some(value), None) => first = Some((player.to_string(), value)),
                (None, _) if published.is_some() => {
                    findings.add_unchecked(
                        Check::Board,
                        format!("{player} has not reported the {card_name}"),
                    );
                }
                _ => {}
            }
        }
    }
}

pub(super) fn check_duplicates(game: &Game, findings: &mut Findings) -> Option<Cards> {
    if game.ended.is_none() {
        findings.add_unchecked(Check::Cards, "the game has not ended");
    }
    let board = game.board.into_iter().flatten().map(|value| ("the board".to_owned(), value));
    let holes = game
        .players
        .iter()
        .flat_map(|it| it.hole.into_iter().flatten().map(|value| (it.to_string(), value)));
    let mut holders = BTreeMap::new();
    let failures: Vec<String> = board
        .chain(holes)
        .filter_map(|(holder, value)| match decode_card(value) {
            None => Some(format!("{holder} has card {value}, and cards are 0 to 51")),
            Some(card) => holders
                .insert(card, holder.clone())
                .map(|other| format!("{other} and {holder} both have {card}")),
        })
        .collect();
    failures.iter().for_each(|failure| findings.add_failure(Check::Cards, failure));
    failures.is_empty().then(|| Cards {
        board: decode_all_cards(game.board),
        holes: game.players.iter().map(|player| decode_all_cards(player.hole?.map(Some))).collect(),
    })
}

fn decode_all_cards<const N: usize>(values: [Option<i32>; N]) -> Option<[Card; N]> {
    values.into_iter().map(|value| decode_card(value?)).collect::<Option<Vec<_>>>()?.try_into().ok()
}
