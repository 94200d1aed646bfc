//! Parses the commands that a player types.

use std::fmt;
use std::str::FromStr;

use cutcard_presentation::View;
use cutcard_protocol::{Ask, ChatText, Decision, Request};
use cutcard_rules::{Card, Chips, Raise};

pub const HELP: &str = "\
On your turn:  f(old)  c(all or check)  r(aise) N  m(ax)  b(ring in)  d(iscard) CARDS  p(at)  \
s(how) [CARDS]  muck  y  n
At any time:   table  say TEXT  topup [N]  out  in  accept  straddle on|off  sit  leave  quit  help
`leave` cashes out after this hand. `quit` keeps your seat; run the same command to return.";

/// Why a line is not a valid command.
#[derive(Debug)]
pub enum ParseError {
    InvalidChips { text: String },
    CannotRaise,
    CannotCheck,
    NotBetting,
    NoCards,
    CardNotHeld { name: String },
    MissingDiscards,
    InvalidChat(<ChatText as FromStr>::Err),
    UnknownCommand,
}

impl fmt::Display for ParseError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::InvalidChips { text } => write!(f, "{text:?} is not a whole number of chips"),
            Self::CannotRaise => f.write_str("you cannot raise now"),
            Self::CannotCheck => f.write_str("you cannot check now"),
            Self::NotBetting => f.write_str("it is not your turn to bet"),
            Self::NoCards => f.write_str("you hold no cards"),
            Self::CardNotHeld { name } => write!(f, "you do not hold {name:?}"),
            Self::MissingDiscards => f.write_str("name the cards to discard, or type `pat`"),
            Self::InvalidChat(error) => write!(f, "{error}"),
            Self::UnknownCommand => f.write_str("unknown command; type `help` for the list"),
        }
    }
}

/// A parsed line of input.
pub enum TerminalCommand {
    Decide(Decision),
    Request(Request),
    Chat(ChatText),
    Sit,
    Accept,
    Table,
    Help,
    Quit,
}

fn parse_chips(text: &str) -> Result<Chips, ParseError> {
    text.parse().map_err(|_| ParseError::InvalidChips { text: text.to_owned() })
}

fn get_raise_range(view: &View) -> Result<Raise, ParseError> {
    match &view.prompt {
        Some(Ask::Bet(choices)) => choices.raise.ok_or(ParseError::CannotRaise),
        _ => Err(ParseError::NotBetting),
    }
}

/// Returns the slot indexes of the cards in `names`, which are separated by spaces or commas.
fn parse_slots(view: &View, names: &str) -> Result<Vec<u8>, ParseError> {
    let hand = view.hand.as_ref().ok_or(ParseError::NoCards)?;
    let player_index =
        hand.players.iter().position(|player| player.id == view.you).ok_or(ParseError::NoCards)?;
    let find_slot = |name: &str| {
        let has_name = |card: Card| card.to_string().eq_ignore_ascii_case(&name.replace("10", "T"));
        let slot = hand.play.players[player_index]
            .hole
            .iter()
            .position(|hole| hole.card.is_some_and(has_name));
        slot.map(|slot| slot as u8).ok_or_else(|| ParseError::CardNotHeld { name: name.to_owned() })
    };
    names.split([' ', ',']).filter(|name| !name.is_empty()).map(find_slot).collect()
}

impl TerminalCommand {
    /// Parses `line` in the context of `view`. Returns `None` for an empty line.
    pub fn parse_line(line: &str, view: &View) -> Result<Option<Self>, ParseError> {
        let (keyword, argument) =
            line.trim().split_once(char::is_whitespace).unwrap_or((line.trim(), ""));
        let can_check = matches!(&view.prompt, Some(Ask::Bet(choices)) if choices.call == Some(0));
        Ok(Some(match (keyword.to_lowercase().as_str(), argument.trim()) {
            ("", _) => return Ok(None),
            ("f" | "fold", "") => Self::Decide(Decision::Fold),
            ("k" | "check", "") if !can_check && view.prompt.is_some() => {
                return Err(ParseError::CannotCheck);
            }
            ("c" | "k" | "call" | "check", "") => Self::Decide(Decision::Call),
            ("b" | "bring", "" | "in") => Self::Decide(Decision::BringIn),
            ("r" | "raise" | "bet", "") => {
                Self::Decide(Decision::Raise { to: get_raise_range(view)?.min })
            }
            ("r" | "raise" | "bet", to) => Self::Decide(Decision::Raise {
                to: parse_chips(to.trim_start_matches("to").trim())?,
            }),
            ("m" | "max" | "allin" | "all-in", "") => {
                Self::Decide(Decision::Raise { to: get_raise_range(view)?.max })
            }
            ("d" | "discard", "") => return Err(ParseError::MissingDiscards),
            ("d" | "discard", names) => {
                Self::Decide(Decision::Discard { slots: parse_slots(view, names)? })
            }
            ("p" | "pat", "") => Self::Decide(Decision::Discard { slots: Vec::new() }),
            ("s" | "show", "") => Self::Decide(Decision::Show { slots: None }),
            ("s" | "show", names) => {
                Self::Decide(Decision::Show { slots: Some(parse_slots(view, names)?) })
            }
            ("muck", "") => Self::Decide(Decision::Muck),
            ("y" | "yes", "") => Self::Decide(Decision::RunTwice { agree: true }),
            ("n" | "no", "") => Self::Decide(Decision::RunTwice { agree: false }),
            ("topup" | "rebuy", "") => Self::Request(Request::TopUp { chips: view.settings.stack }),
            ("topup" | "rebuy", amount) => {
                Self::Request(Request::TopUp { chips: parse_chips(amount)? })
            }
            ("out", "") | ("sit", "out") => Self::Request(Request::SitOut),
            ("in" | "back", "") | ("sit", "in") => Self::Request(Request::SitIn),
            ("straddle", switch @ ("" | "on" | "off")) => {
                Self::Request(Request::Straddle { on: switch != "off" })
            }
            ("leave", "") => Self::Request(Request::Leave),
            ("say", text) => Self::Chat(text.parse().map_err(ParseError::InvalidChat)?),
            ("sit", "") => Self::Sit,
            ("accept", "") => Self::Accept,
            ("t" | "table", "") => Self::Table,
            ("h" | "help" | "?", _) => Self::Help,
            ("q" | "quit", "") => Self::Quit,
            _ => return Err(ParseError::UnknownCommand),
        }))
    }
}
