//! The reasons why a hand rejects an action.

use std::fmt;

use crate::{Card, Chips, Receiver};

/// The action that a hand required when it rejected another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ExpectedAction {
    /// Cards for a player or the board.
    Deal(Receiver),
    /// A betting action by the player with this index.
    Bet(usize),
    /// A discard by the player with this index.
    Discard(usize),
    /// A show or muck at the showdown.
    Show,
}

impl fmt::Display for ExpectedAction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            ExpectedAction::Deal(Receiver::Board) => write!(f, "the board is to be dealt"),
            ExpectedAction::Deal(Receiver::Player(player)) => {
                write!(f, "p{} is to be dealt", player.saturating_add(1))
            }
            ExpectedAction::Bet(player) => write!(f, "p{} is to bet", player.saturating_add(1)),
            ExpectedAction::Discard(player) => {
                write!(f, "p{} is to discard", player.saturating_add(1))
            }
            ExpectedAction::Show => write!(f, "hands are to be shown or mucked"),
        }
    }
}

/// The rule that an action breaks.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum RuleError {
    #[error("the hand is over")]
    Over,
    #[error("the hand has only {players} players")]
    NoSuchPlayer { players: usize },
    #[error("the player is out of the hand")]
    NotLive,
    #[error("a player who is all-in has no more turns to bet")]
    AllIn,
    #[error("out of turn: {0}")]
    OutOfTurn(ExpectedAction),
    #[error("the bring-in of {0} must be posted or completed")]
    BringInOwed(Chips),
    #[error("no bring-in is owed")]
    NoBringIn,
    #[error("raise to {to} is below the minimum of {min}")]
    BelowMinimum { to: Chips, min: Chips },
    #[error("raise to {to} is above the limit of {max}")]
    AboveLimit { to: Chips, max: Chips },
    #[error("raise to {to} is above the player's all-in of {all_in}")]
    AboveStack { to: Chips, all_in: Chips },
    #[error("the player has no chips beyond the call, and cannot raise")]
    NoChipsToRaise,
    #[error("no opponent has chips to call a raise")]
    NobodyToRaise,
    #[error("the betting is capped at a bet and four raises")]
    Capped,
    #[error("a short all-in does not reopen the betting: the player may only call or fold")]
    NotReopened,
    #[error("wrong number of cards: {given} dealt where {due} are due")]
    DealSize { given: usize, due: usize },
    #[error("wrong number of cards: {given} named where the player holds {held}")]
    HandSize { given: usize, held: usize },
    #[error("{0} has been dealt already")]
    Duplicate(Card),
    #[error("{0} is not in this game's deck")]
    NotInDeck(Card),
    #[error("the player does not hold {0}")]
    NotHeld(Card),
    #[error("an unknown card is named, but the player holds no more unknown cards")]
    NoUnknownCard,
    #[error("all of a hand's cards must be shown to contest the pot")]
    PartlyShown,
    #[error("these cards are shown already")]
    AlreadyShown,
    #[error("a tabled hand cannot be mucked")]
    Tabled,
    #[error("a forfeit must name a player")]
    EmptyForfeit,
    #[error(
        "the board can be run twice only once, after all betting is over and before all hands \
         are tabled"
    )]
    CannotRunTwice,
}
