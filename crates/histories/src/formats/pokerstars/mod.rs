//! The text format of PokerStars hand histories, which trackers import.

mod header;
mod interpreter;
mod line;
mod names;
mod read;
mod write;

use cutcard_rules::{Game, Limit};
pub use write::format_hand;

use super::Format;
use crate::error::ReplayError;
use crate::replay::Replay;

/// The prefix of a line with data that the format cannot express. No exported name starts with it.
const ANNOTATION_PREFIX: &str = "# Cutcard: ";

/// The suffix of a line whose event occurred while hole cards were pending.
const DURING_DEAL: &str = " during the deal";

/// The importer of PokerStars text.
#[derive(Debug)]
pub(crate) struct PokerStars;

impl Format for PokerStars {
    fn is_header(&self, line: &str) -> bool {
        let title =
            line.trim_start().strip_prefix("PokerStars ").and_then(|rest| rest.split_once('#'));
        title.is_some_and(|(title, _)| title.ends_with("Hand ") || title.ends_with("Game "))
    }

    fn replay_hand(
        &self,
        text: &str,
        _first_line: u64,
        replay: &mut Replay,
    ) -> Result<(), ReplayError> {
        read::replay_hand(text, replay)
    }
}

/// Returns the name of `game` in a header line.
fn format_game_name(game: Game) -> String {
    // A code is the limit's letter and then the variant.
    let variant = match &game.get_code()[1..] {
        "T" => "Hold'em",
        "S" => "6+ Hold'em",
        "O" => "Omaha",
        "O/8" => "Omaha Hi/Lo",
        "7S" => "7 Card Stud",
        "7S/8" => "7 Card Stud Hi/Lo",
        "R" => "Razz",
        "2L1D" => "Single Draw 2-7 Lowball",
        "2L3D" => "Triple Draw 2-7 Lowball",
        "B" => "Badugi",
        "5D" => "5 Card Draw",
        _ => game.get_name(),
    };
    let limit = match game.get_limit() {
        Limit::No => "No Limit",
        Limit::Pot => "Pot Limit",
        Limit::Fixed => "Limit",
    };
    format!("{variant} {limit}")
}
