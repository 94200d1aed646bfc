//! The two ways of dealing cards.

use cutcard_rules::Game;
use serde::{Deserialize, Serialize};

use super::referee_variant::find_referee_variant;

/// How the cards are dealt.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub enum DealMode {
    /// Every player shuffles an encrypted deck. Nobody sees a card that is not theirs.
    #[default]
    Sealed,
    /// The host derives the deck from the players' salts. It sees every card, and folded hands
    /// become public.
    Referee,
}

impl DealMode {
    /// Returns the maximum seat count for `game`, or 0 if this mode cannot deal it.
    pub fn max_seats(self, game: Game) -> usize {
        match self {
            Self::Sealed => game.max_seats(),
            Self::Referee => find_referee_variant(game)
                .map_or(0, |variant| variant.max_players().min(game.max_seats())),
        }
    }

    /// Returns the warning that every view of a table with this mode must show, if any.
    pub fn get_warning(self) -> Option<&'static str> {
        (self == Self::Referee).then_some(
            "Referee deal: the host sees every card, and folded hands become public after each \
             hand.",
        )
    }
}
