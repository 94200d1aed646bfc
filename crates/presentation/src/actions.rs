//! English text for the actions and the result of a hand.

use cutcard_protocol::HandRecord;
use cutcard_rules::{Action, Half, Hand, Move, Step};

use crate::line::{Segment, TextLine};

/// Describes `action` by the player called `name`, given its `effect` on the hand.
///
/// Returns `None` for a deal of unknown cards and for a timeout, which has an event of its own.
pub fn describe_action(name: &str, action: &Action, effect: &Step) -> Option<TextLine> {
    let start_line = |verb: &str| TextLine::from_player(name).with_text(verb);
    let line = match (action, effect.kind) {
        (Action::DealBoard { cards }, _) => {
            let label = if effect.run > 0 { "Second board: " } else { "Board: " };
            TextLine::from_text(label).with_cards(cards.iter().copied())
        }
        (Action::DealHole { cards, .. }, _) if cards.iter().any(Option::is_some) => {
            start_line(" is dealt ").with_cards(cards.iter().flatten().copied())
        }
        (Action::Show { cards, .. }, _) => {
            start_line(" shows ").with_cards(cards.iter().flatten().copied())
        }
        (_, Move::Deal | Move::Forfeit | Move::Show) => return None,
        (_, Move::BringIn) => start_line(" brings it in for ").with_chips(effect.added),
        (_, Move::Fold) => start_line(" folds"),
        (_, Move::Check) => start_line(" checks"),
        (_, Move::Call) => start_line(" calls ").with_chips(effect.added),
        (_, Move::Bet) => start_line(" bets ").with_chips(effect.to),
        (_, Move::Complete) => start_line(" completes to ").with_chips(effect.to),
        (_, Move::Raise) => start_line(" raises to ").with_chips(effect.to),
        (_, Move::StandPat) => start_line(" stands pat"),
        (_, Move::Discard) => start_line(&format!(" draws {}", effect.cards)),
        (_, Move::Muck) => start_line(" mucks"),
        (_, Move::Redeal) => {
            TextLine::from_text("The deck is new: folded hands and discards are back in it")
        }
        (_, Move::RunTwice) => TextLine::from_text("They run it twice"),
    };
    Some(if effect.all_in { line.with_text(" and is all-in") } else { line })
}

/// Describes who won each pot of `hand`, and with which cards. `get_name` maps a player index to a
/// name. The result is empty while the hand is in progress.
pub fn describe_awards<'a>(hand: &Hand, get_name: &dyn Fn(usize) -> &'a str) -> Vec<TextLine> {
    let Some(outcome) = hand.outcome() else { return Vec::new() };
    let has_side_pots = outcome.pots.iter().any(|pot| pot.index > 0);
    let mut lines = Vec::new();
    for pot in &outcome.pots {
        let pot_name = match pot.index {
            0 if has_side_pots => "the main pot".to_owned(),
            0 => "the pot".to_owned(),
            index => format!("side pot {index}"),
        };
        let board = match (hand.second_board(), pot.run) {
            (None, _) => "",
            (Some(_), 0) => " on the first board",
            (Some(_), _) => " on the second board",
        };
        for award in &pot.awards {
            let half = match award.half {
                Half::Whole => "",
                Half::High => "the high half of ",
                Half::Low => "the low half of ",
            };
            let line = TextLine::from_player(get_name(award.player))
                .with_text(" wins ")
                .with_chips(award.amount)
                .with_text(&format!(" from {half}{pot_name}{board}"));
            lines.push(match award.holding {
                Some(holding) => line
                    .with_text(" with ")
                    .with_text(&holding.format_name())
                    .with_segment(Segment::WinningCards(holding.list_cards())),
                None => line,
            });
        }
    }
    lines
}

/// Calls [`describe_awards`] with the hand and the names of `record`.
pub fn describe_record_awards(record: &HandRecord) -> Vec<TextLine> {
    describe_awards(&record.hand, &|player| record.players[player].name.as_str())
}

#[cfg(test)]
mod tests {
    use cutcard_rules::{Card, Game, Setup, Stakes};

    use super::*;

    const CARD_LIKE_NAME: &str = "Board: As Kd";

    fn parse_cards(text: &str) -> Vec<Card> {
        text.split(' ').map(|card| card.parse().unwrap()).collect()
    }

    fn start_heads_up() -> Hand {
        let setup = Setup::new(Game::HOLDEM, Stakes::from_blinds(5, 10), vec![1000, 1000]);
        let mut hand = Hand::new(setup).unwrap();
        for (player, cards) in ["As Kd", "2c 7h"].into_iter().enumerate() {
            let cards = parse_cards(cards).into_iter().map(Some).collect();
            hand.apply(Action::DealHole { player, cards }).unwrap();
        }
        hand
    }

    #[test]
    fn keeps_card_like_name_apart_from_cards() {
        let hand = start_heads_up();
        let line = describe_action(CARD_LIKE_NAME, &hand.actions()[1], &hand.steps()[1]).unwrap();
        let expected = [
            Segment::Player(CARD_LIKE_NAME.into()),
            Segment::Text(" is dealt ".into()),
            Segment::Cards(parse_cards("2c 7h")),
        ];
        assert_eq!(line.as_segments(), expected);
        assert_eq!(line.to_string(), "Board: As Kd is dealt 2c 7h");
    }

    #[test]
    fn describes_no_awards_during_hand() {
        assert_eq!(describe_awards(&start_heads_up(), &|_| "Ann"), []);
    }

    #[test]
    fn writes_winning_cards_in_parentheses() {
        let line = TextLine::from_player("Ann")
            .with_text(" wins ")
            .with_chips(1200)
            .with_segment(Segment::WinningCards(parse_cards("As Kd")));
        assert_eq!(line.to_string(), "Ann wins 1200 (As Kd)");
    }
}
