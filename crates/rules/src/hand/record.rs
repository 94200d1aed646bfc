//! The record of a hand, for histories and displays.

use serde::{Deserialize, Serialize};

use super::{Hand, Returned};
use crate::{Action, Chips, Setup};

/// The kind of an applied action, which distinguishes a check from a call and a bet from a raise.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Move {
    /// Cards were dealt to a player or the board.
    Deal,
    /// The bring-in was posted.
    BringIn,
    /// A player folded.
    Fold,
    /// A player checked.
    Check,
    /// A player called.
    Call,
    /// The first bet of a street.
    Bet,
    /// The first full bet of a street with a bring-in.
    Complete,
    /// A player raised an existing bet.
    Raise,
    /// No cards were discarded.
    StandPat,
    /// Cards were discarded.
    Discard,
    /// Cards were shown.
    Show,
    /// A hand was mucked.
    Muck,
    /// Players were timed out.
    Forfeit,
    /// The deck was refilled.
    Redeal,
    /// The players agreed on two boards.
    RunTwice,
}

/// The effect of one applied action.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "ActionEffect"))]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Step {
    /// The kind of action.
    pub kind: Move,
    /// The index of the player who acted or received cards, if there was exactly one.
    pub player: Option<usize>,
    /// The street, as an index into the game's streets.
    pub street: u8,
    /// 0 until the second board is dealt, and 1 from then on.
    pub run: u8,
    /// The number of cards dealt or discarded.
    pub cards: u8,
    /// The chips that the action added to the pot.
    pub added: Chips,
    /// The player's total bet on the street after the action.
    pub to: Chips,
    /// The increase in the bet to match.
    pub raised_by: Chips,
    /// Whether the action put the player all-in.
    pub all_in: bool,
}

impl Step {
    pub(super) fn new(kind: Move, player: Option<usize>) -> Step {
        Step {
            kind,
            player,
            street: 0,
            run: 0,
            cards: 0,
            added: 0,
            to: 0,
            raised_by: 0,
            all_in: false,
        }
    }
}

/// The forced bets that a player paid. A short stack pays less than the setup requires.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Posted {
    /// The ante, including any part that was returned unmatched.
    pub ante: Chips,
    /// The blind or straddle.
    pub blind: Chips,
    /// The live post of a new or returning player.
    pub post: Chips,
    /// The missed small blind, which is not part of a bet.
    pub dead_blind: Chips,
}

impl Posted {
    /// Pays the ante first, except that a big-blind ante follows the blind. A dead blind is paid
    /// last.
    pub(super) fn from_setup(setup: &Setup, player: usize) -> Posted {
        let mut stack = setup.stacks.get(player).copied().unwrap_or(0);
        let mut pay = |required: &[Chips]| {
            let paid = required.get(player).map_or(0, |&required| required.min(stack));
            stack -= paid;
            paid
        };
        let ante_last =
            !setup.ante_trimming && setup.antes.iter().filter(|&&ante| ante > 0).count() == 1;
        let (early, late): (&[Chips], &[Chips]) =
            if ante_last { (&[], &setup.antes) } else { (&setup.antes, &[]) };
        let ante = pay(early);
        let blind = pay(&setup.blinds);
        let post = pay(&setup.posts);
        Posted { ante: ante + pay(late), blind, post, dead_blind: pay(&setup.dead_blinds) }
    }
}

impl Hand {
    /// The applied actions, in order.
    pub fn actions(&self) -> &[Action] {
        &self.actions
    }

    /// The effect of each of [`Hand::actions`].
    pub fn steps(&self) -> &[Step] {
        &self.steps
    }

    /// Returns the forced bets that `player` paid.
    pub fn get_posted(&self, player: usize) -> Posted {
        Posted::from_setup(&self.setup, player)
    }

    /// The unmatched bets and antes that have been returned so far.
    pub fn returned(&self) -> &[Returned] {
        &self.returned
    }

    #[inline(always)]
    pub(super) fn record_action(&mut self, action: Action, step: Step) {
        if self.actions.capacity() == 0 {
            // Enough capacity for a hand that every player plays to the end.
            let capacity = 6 * self.player_count() + 4;
            self.actions.reserve(capacity);
            self.steps.reserve(capacity);
        }
        self.actions.push(action);
        self.steps.push(step);
    }
}
