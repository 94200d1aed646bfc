//! The actions of a hand, and the description of which action is due.

use serde::{Deserialize, Serialize};

use crate::{Card, Chips, Face};

/// The next action that a hand requires.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(tag = "kind", content = "detail", rename_all = "snake_case")]
pub enum Due {
    /// The pending deals of this street or draw, in order. They may be applied in any order.
    Deal(Vec<Deal>),
    /// A player must fold, check, call, bet or raise.
    Bet(Choices),
    /// A player must discard or stand pat.
    Discard {
        /// The index of the player who discards.
        player: usize,
    },
    /// Betting and drawing are over, cards are still to come, and a live hand is not tabled. The
    /// players may agree to run it twice, and may show in any order. An imported history may also
    /// continue the deal without shows.
    RunOut,
    /// A player is next to show or muck. Another player may act first.
    Show {
        /// The index of the player who is next in showdown order.
        player: usize,
    },
    /// The hand has ended, and the pots have been awarded.
    Over,
}

/// The pending cards of one receiver.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Deal {
    /// The player or board that receives the cards.
    pub to: Receiver,
    /// The face of each card. Cards dealt to a tabled hand are face up.
    pub faces: Vec<Face>,
}

/// The destination of dealt cards.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Receiver {
    /// The hand of the player with this index.
    Player(usize),
    /// The community cards.
    Board,
}

/// The legal betting actions of the player whose turn it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Choices {
    /// The index of the player to act.
    pub player: usize,
    /// Whether the player may fold. False only while the bring-in is owed.
    pub fold: bool,
    /// The chips that a call adds; 0 is a check. Absent while the bring-in is owed.
    pub call: Option<Chips>,
    /// The bring-in, if it is owed.
    pub bring_in: Option<Chips>,
    /// The range of a bet or raise, if one is allowed.
    pub raise: Option<Raise>,
}

/// The legal range of a bet or raise, as the player's total for the street.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Raise {
    /// The minimum total, inclusive.
    pub min: Chips,
    /// The maximum total, inclusive.
    pub max: Chips,
}

/// An action in a hand. Players are indexed from 0, starting left of the button.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(tag = "kind", rename_all = "snake_case")]
#[allow(missing_docs, reason = "each variant documents its fields")]
pub enum Action {
    /// Deals `cards` to `player`. An unknown card is `None`.
    DealHole { player: usize, cards: Vec<Option<Card>> },
    /// Deals `cards` to the board.
    DealBoard { cards: Vec<Card> },
    /// Posts the bring-in.
    BringIn { player: usize },
    /// Folds, in turn.
    Fold { player: usize },
    /// Checks or calls. A player with too few chips goes all-in.
    Call { player: usize },
    /// Bets, completes or raises `to` a total for the street.
    Raise { player: usize, to: Chips },
    /// Discards hole card `k` for each set bit `k` of `slots`. The remaining cards retain their
    /// order, and replacements are appended.
    Discard { player: usize, slots: u8 },
    /// Tables a hand. `cards` has one entry for each hole card, in order, and may omit those that
    /// are already known. After the hand has ended, a live player shows only the given cards.
    Show { player: usize, cards: Vec<Option<Card>> },
    /// Concedes without showing, after the betting is over.
    Muck { player: usize },
    /// Folds `players` simultaneously, in any phase. Their chips stay in the pot, and tabled hands
    /// stay live.
    Forfeit { players: Vec<usize> },
    /// Returns to the deck every card that was never face up and is in no live hand, except the
    /// discards of players whose replacements are pending.
    Redeal,
    /// Deals the rest of the board twice, each time for half of each pot.
    RunTwice,
}
