//! The steps that a page goes through.

use std::fmt;

use serde::Serialize;

/// The responses that the table is waiting for. The host responds last in every step that includes
/// it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum Step {
    /// No hand has begun, and requests take effect at once.
    Lobby,
    /// Each invited seat posts a key, or for a referee a commit, or passes.
    Keys,
    /// For a referee, each seat seals its salt to the host.
    Salt,
    /// A referee commits to the whole deck.
    Receipt,
    /// One seat shuffles.
    Shuffle,
    /// In a re-deal, everyone blinds the new deck and the held cards.
    Blind,
    /// In a re-deal, everyone posts shares of the blinded cards.
    Tags,
    /// Each party posts shares of the cards being dealt, except its own face-down cards. In a
    /// referee deal, the host delivers the cards.
    Deal,
    /// One seat folds, calls or raises.
    Bet,
    /// One seat discards.
    Discard,
    /// Each live seat says whether to run it twice.
    Vote,
    /// Betting is over, and each live seat posts its shares of the cards to come.
    Release,
    /// Each live seat shows, before the rest of the cards come.
    Tabling,
    /// One seat shows or mucks.
    Showdown,
    /// An uncontested winner may show. The host need not wait for it.
    #[serde(rename = "offer")]
    OptionalShow,
    /// The hand is over, and a referee reveals the salts.
    #[serde(rename = "unveil")]
    RevealSalts,
    /// Only the page's close entry remains.
    Done,
}

impl Step {
    /// Whether several parties may be pending in the step at once.
    pub(crate) fn is_parallel(self) -> bool {
        use Step::*;
        matches!(self, Keys | Salt | Blind | Tags | Deal | Vote | Release | Tabling)
    }

    /// Whether the step only prepares the deck, so that there is nothing yet for a person to see.
    pub fn is_preparation(self) -> bool {
        matches!(
            self,
            Self::Keys | Self::Salt | Self::Receipt | Self::Shuffle | Self::Blind | Self::Tags
        )
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Lobby => "the next hand",
            Self::Keys => "a key",
            Self::Salt => "a salt",
            Self::Receipt => "the receipt",
            Self::RevealSalts => "the salts",
            Self::Shuffle => "a shuffle",
            Self::Blind => "a blinding",
            Self::Tags | Self::Release => "shares",
            Self::Deal => "shares or cards for the deal",
            Self::Bet => "a bet",
            Self::Discard => "a draw",
            Self::Vote => "a vote on running it twice",
            Self::Tabling => "the whole hand face up",
            Self::Showdown | Self::OptionalShow => "a show or a muck",
            Self::Done => "the result",
        })
    }
}
