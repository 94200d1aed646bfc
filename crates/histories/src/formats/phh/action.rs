//! Parses and applies the strings in the fields `actions` and `_cutcard_events`.

use cutcard_rules::{Action, Card, Hand};

use crate::amount::{Amount, ChipUnit};
use crate::error::ActionError;
use crate::excerpt::Excerpt;
use crate::replay::require_known_board;

/// Splits an action at whitespace, ignoring its comment.
fn split_tokens(text: &str) -> impl Iterator<Item = &str> {
    text.split('#').next().unwrap_or_default().split_whitespace()
}

/// Returns the amount of a `cbr` action, if it is valid and can have a fraction.
pub(super) fn parse_fractional_amount(text: &str) -> Option<Amount> {
    text.contains(['.', '-']).then(|| Amount::parse(split_tokens(text).nth(2)?).ok())?
}

pub(super) fn apply_action(hand: &mut Hand, text: &str, unit: ChipUnit) -> Result<(), ActionError> {
    let mut tokens = split_tokens(text);
    let result = match std::array::from_fn::<_, 5, _>(|_| tokens.next().unwrap_or_default()) {
        ["", ..] => Ok(()),
        ["d", "dh", player, cards, ""] => hand
            .apply(Action::DealHole { player: parse_player(player)?, cards: parse_cards(cards)? }),
        ["d", "db", cards, "", ""] => {
            hand.apply(Action::DealBoard { cards: require_known_board(&parse_cards(cards)?)? })
        }
        [player, "f", "", ..] => hand.apply(Action::Fold { player: parse_player(player)? }),
        [player, "cc", "", ..] => hand.apply(Action::Call { player: parse_player(player)? }),
        [player, "pb", "", ..] => hand.apply(Action::BringIn { player: parse_player(player)? }),
        [player, "cbr", to, "", ..] => hand.apply(Action::Raise {
            player: parse_player(player)?,
            to: unit.to_chips(Amount::parse(to)?),
        }),
        [player, "sd", cards, "", ..] => {
            hand.discard_named(parse_player(player)?, &parse_cards(cards)?)
        }
        [player, "sm", "-", "", ..] => hand.show_named(parse_player(player)?, &[]),
        [player, "sm", cards, "", ..] => {
            let player = parse_player(player)?;
            let cards = parse_cards(cards)?;
            match cards.iter().any(Option::is_some) {
                // The winner of an uncontested pot keeps the cards hidden.
                false if hand.is_over() && hand.is_live(player) && !hand.is_tabled(player) => {
                    Ok(())
                }
                false if cards.is_empty() => hand.apply(Action::Muck { player }),
                _ => hand.show_named(player, &cards),
            }
        }
        _ => return Err(ActionError::UnknownAction),
    };
    result.map_err(|error| ActionError::Rule { error, unit })
}

/// Parses an event, and returns it after the index of the action that it precedes.
pub(super) fn parse_event(text: &str) -> Result<(usize, Action), ActionError> {
    let mut tokens = split_tokens(text);
    let index = tokens.next().and_then(|index| index.parse().ok());
    match (index, tokens.next()) {
        (Some(index), Some("forfeit")) => {
            let players = tokens.map(parse_player).collect::<Result<_, _>>()?;
            Ok((index, Action::Forfeit { players }))
        }
        (Some(index), Some("show"))
            if let (Some(player), Some(cards), None) =
                (tokens.next(), tokens.next(), tokens.next()) =>
        {
            Ok((index, Action::Show { player: parse_player(player)?, cards: parse_cards(cards)? }))
        }
        (Some(index), Some("redeal")) if tokens.next().is_none() => Ok((index, Action::Redeal)),
        (Some(index), Some("run_twice")) if tokens.next().is_none() => {
            Ok((index, Action::RunTwice))
        }
        _ => Err(ActionError::MalformedEvent),
    }
}

fn parse_player(token: &str) -> Result<usize, ActionError> {
    let number =
        token.strip_prefix('p').and_then(|number| number.parse::<usize>().ok()?.checked_sub(1));
    number.ok_or_else(|| ActionError::InvalidPlayer(Excerpt::new(token)))
}

/// Parses concatenated cards, such as `As??`. A card whose rank or suit is `?` is unknown.
fn parse_cards(token: &str) -> Result<Vec<Option<Card>>, ActionError> {
    let card = |letters: &[u8]| match *letters {
        [b'?', suit] if suit == b'?' || Card::from_ascii(b'A', suit).is_some() => Some(None),
        [rank, b'?'] => Card::from_ascii(rank, b's').map(|_| None),
        [rank, suit] => Card::from_ascii(rank, suit).map(Some),
        _ => None,
    };
    let cards: Option<_> = token.as_bytes().chunks(2).map(card).collect();
    cards.ok_or_else(|| ActionError::InvalidCards(Excerpt::new(token)))
}
