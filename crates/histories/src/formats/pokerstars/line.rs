//! Parses one line between a hand's seat list and its summary.

use cutcard_rules::Card;

use super::{ANNOTATION_PREFIX, DURING_DEAL};
use crate::amount::{Amount, AmountError};
use crate::error::ActionError;
use crate::excerpt::Excerpt;

/// A line that affects the hand. A player is an index into the seat list.
#[derive(Debug)]
pub(super) enum Line {
    Post(usize, Post, Amount),
    /// The heading of a street that deals hole cards.
    Street,
    Board {
        cards: Vec<Option<Card>>,
        twice: bool,
    },
    /// The new cards of a player. The line may omit down cards.
    Dealt(usize, Vec<Option<Card>>),
    Action(usize, PlayerAction),
    /// A player collects a pot, or an uncalled bet is returned.
    Paid(usize, Amount),
    Annotation(Annotation),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Post {
    Ante,
    Small,
    Big,
    SmallAndBig,
    Straddle,
}

#[derive(Debug)]
pub(super) enum PlayerAction {
    BringIn(Amount),
    Fold,
    /// A check is a call of zero.
    Call(Amount),
    Raise(Amount),
    Discard(Vec<Option<Card>>),
    Show(Vec<Option<Card>>),
    Muck {
        dealing: bool,
    },
}

/// A line that Cutcard adds, which starts with `ANNOTATION_PREFIX`.
#[derive(Debug)]
pub(super) enum Annotation {
    Blinds(Vec<Amount>),
    Posts(Vec<Amount>),
    DeadBlinds(Vec<Amount>),
    Trimming(bool),
    BringIn(Amount),
    Timeout { seats: Vec<usize>, dealing: bool },
    Redeal { dealing: bool },
}

impl Line {
    /// Parses `text`, given the seated players' `names`. Returns `None` for a line that does not
    /// affect the hand, such as chat.
    pub fn parse(text: &str, names: &[&str]) -> Result<Option<Line>, ActionError> {
        if let Some(annotation) = text.strip_prefix(ANNOTATION_PREFIX) {
            return Annotation::parse(annotation)
                .map(|annotation| Some(Line::Annotation(annotation)));
        }
        // The longest matching name wins, because one name may be a prefix of another.
        let match_name = |text: &'_ str, next: &str| {
            let is_match = |&seat: &usize| {
                text.strip_prefix(names[seat]).is_some_and(|rest| rest.starts_with(next))
            };
            (0..names.len())
                .filter(is_match)
                .max_by_key(|&seat| names[seat].len())
                .map(|seat| (seat, names[seat].len() + next.len()))
        };
        if let Some((seat, offset)) = match_name(text, ": ") {
            return parse_player_line(seat, &text[offset..]);
        }
        if let Some((seat, offset)) = match_name(text, " collected ") {
            return Ok(Some(Line::Paid(seat, extract_amount(&text[offset..])?)));
        }
        if let Some(rest) = text.strip_prefix("Dealt to ").filter(|rest| rest.ends_with(']')) {
            let (seat, _) = match_name(rest, " [").ok_or(ActionError::UnseatedPlayer)?;
            return Ok(Some(Line::Dealt(seat, parse_last_cards(&rest[names[seat].len()..])?)));
        }
        if let Some((bet, name)) =
            text.strip_prefix("Uncalled bet (").and_then(|rest| rest.split_once(") returned to "))
        {
            return Ok(Some(Line::Paid(
                names.iter().position(|&known| known == name).ok_or(ActionError::UnseatedPlayer)?,
                extract_amount(bet)?,
            )));
        }
        if let Some((heading, rest)) =
            text.strip_prefix("*** ").and_then(|rest| rest.split_once(" ***"))
        {
            return Ok(match heading {
                _ if rest.contains('[') => Some(Line::Board {
                    cards: parse_last_cards(rest)?,
                    twice: heading.starts_with("FIRST"),
                }),
                _ if heading.ends_with("DOWN") => None,
                _ => Some(Line::Street),
            });
        }
        // An action by an unlisted name is an error, unless it is quoted in chat.
        match text.rsplit_once(": ").filter(|_| !text.contains(" said, \"")) {
            Some((_, text)) if matches!(parse_player_line(0, text), Ok(Some(_))) => {
                Err(ActionError::UnseatedPlayer)
            }
            _ => Ok(None),
        }
    }

    /// Returns the player to whom the line refers.
    pub fn player_mut(&mut self) -> Option<&mut usize> {
        match self {
            Line::Post(player, ..)
            | Line::Dealt(player, _)
            | Line::Action(player, _)
            | Line::Paid(player, _) => Some(player),
            Line::Street | Line::Board { .. } | Line::Annotation(_) => None,
        }
    }

    pub fn extract_amount(&self) -> Option<Amount> {
        match *self {
            Line::Post(_, _, amount) | Line::Paid(_, amount) => Some(amount),
            Line::Action(
                _,
                PlayerAction::BringIn(amount)
                | PlayerAction::Call(amount)
                | PlayerAction::Raise(amount),
            ) => Some(amount),
            _ => None,
        }
    }
}

/// Parses the `text` after a player's name and the colon.
fn parse_player_line(seat: usize, text: &str) -> Result<Option<Line>, ActionError> {
    const POSTS: [(&str, Post); 5] = [
        ("the ante ", Post::Ante),
        ("small blind ", Post::Small),
        ("big blind ", Post::Big),
        ("small & big blinds ", Post::SmallAndBig),
        ("straddle ", Post::Straddle),
    ];
    let (verb, rest) = text.split_once(' ').unwrap_or((text, ""));
    let after =
        |marker: &str| extract_amount(rest.split_once(marker).map_or(rest, |(_, after)| after));
    let action = match verb {
        "posts" => {
            let post =
                POSTS.iter().find_map(|&(prefix, post)| Some((post, rest.strip_prefix(prefix)?)));
            let (post, rest) = post.ok_or(ActionError::UnknownPost)?;
            return Ok(Some(Line::Post(seat, post, extract_amount(rest)?)));
        }
        "brings" | "brings-in" => PlayerAction::BringIn(after("for ")?),
        "folds" => PlayerAction::Fold,
        "checks" => PlayerAction::Call(Amount::default()),
        "calls" => PlayerAction::Call(extract_amount(rest)?),
        "bets" => PlayerAction::Raise(extract_amount(rest)?),
        "raises" | "completes" => PlayerAction::Raise(after("to ")?),
        "stands" => PlayerAction::Discard(Vec::new()),
        "discards" if rest.contains('[') => PlayerAction::Discard(parse_last_cards(rest)?),
        "discards" => {
            let count = rest.split(' ').next().and_then(|count| count.parse::<u8>().ok());
            PlayerAction::Discard(vec![None; count.ok_or(ActionError::MissingDiscardCount)?.into()])
        }
        "shows" => PlayerAction::Show(parse_last_cards(rest)?),
        "mucks" => PlayerAction::Muck { dealing: rest.ends_with(DURING_DEAL) },
        _ => return Ok(None),
    };
    Ok(Some(Line::Action(seat, action)))
}

impl Annotation {
    fn parse(text: &str) -> Result<Annotation, ActionError> {
        let (text, dealing) =
            text.strip_suffix(DURING_DEAL).map_or((text, false), |text| (text, true));
        let (keyword, numbers) =
            text.split_at(text.find(|c: char| c.is_ascii_digit()).unwrap_or(text.len()));
        let amounts =
            || numbers.split_whitespace().map(Amount::parse).collect::<Result<Vec<_>, _>>();
        Ok(match keyword.trim_end() {
            "blinds" => Annotation::Blinds(amounts()?),
            "posts" => Annotation::Posts(amounts()?),
            "dead blinds" => Annotation::DeadBlinds(amounts()?),
            "antes are trimmed" => Annotation::Trimming(true),
            "antes are not trimmed" => Annotation::Trimming(false),
            "bring-in" => Annotation::BringIn(extract_amount(numbers)?),
            "timeout of seat" => {
                let seats = numbers.split_whitespace().map(str::parse).collect::<Result<_, _>>();
                Annotation::Timeout {
                    seats: seats.map_err(|_| ActionError::InvalidSeatNumber)?,
                    dealing,
                }
            }
            "re-deal" => Annotation::Redeal { dealing },
            _ => return Err(ActionError::UnknownAnnotation),
        })
    }
}

/// Parses the amount at the start of `text`, after any currency symbol.
pub(super) fn extract_amount(text: &str) -> Result<Amount, AmountError> {
    Amount::parse(
        text.split_whitespace().next().unwrap_or_default().trim_start_matches(is_currency),
    )
}

pub(super) fn is_currency(c: char) -> bool {
    "$€£¥₹₽".contains(c)
}

/// Parses the cards in the last pair of square brackets in `text`.
fn parse_last_cards(text: &str) -> Result<Vec<Option<Card>>, ActionError> {
    let inside = text.rsplit_once('[').and_then(|(_, rest)| rest.split_once(']'));
    let (inside, _) = inside.ok_or_else(|| ActionError::MissingCards(Excerpt::new(text)))?;
    let card = |name: &str| match name {
        "??" | "Xx" => Ok(None),
        _ => Ok(Some(name.parse::<Card>()?)),
    };
    inside.split_whitespace().map(card).collect()
}
