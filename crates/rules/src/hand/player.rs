//! One player's chips and cards, and sets of players.

use serde::{Deserialize, Serialize};

use crate::card::{build_card_set, iter_bits};
use crate::{Card, Chips, Face, MAX_PLAYERS};

/// The maximum number of hole cards in any game.
pub(super) const MAX_HOLE: usize = 7;

/// A card in a player's hand.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct HoleCard {
    /// The card, if it is known.
    pub card: Option<Card>,
    /// Whether the card was dealt face up or face down.
    pub face: Face,
    /// Whether its owner has shown it.
    pub shown: bool,
}

impl HoleCard {
    /// Whether the card is visible to every player.
    pub fn is_public(&self) -> bool {
        self.shown || self.face == Face::Up
    }
}

/// A player's state in a hand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// Live, with chips behind.
    Active,
    /// Live, with every chip in the pot.
    AllIn,
    /// Folded in turn.
    Folded,
    /// Conceded without showing, after the betting.
    Mucked,
    /// Folded by a timeout.
    Forfeited,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Player {
    pub stack: Chips,
    /// The bet on this street.
    pub bet: Chips,
    /// The bets of earlier streets plus a trimmed ante. Side pots are computed from it.
    pub collected: Chips,
    /// The bet to match at the end of this player's last turn.
    pub faced: Chips,
    /// The bitmask of known discards whose replacements are pending.
    pub discards: u64,
    /// The number of those discards, including unknown ones.
    pub discarded: u8,
    pub cards: [HoleCard; MAX_HOLE],
    pub card_count: u8,
    /// The number of cards pending for the player on this street.
    pub owed: u8,
    pub tabled: bool,
    /// The one-based order in which the player left the hand, and the resulting status.
    pub exit: Option<(u8, Status)>,
}

impl Player {
    pub fn get_hole_cards(&self) -> &[HoleCard] {
        &self.cards[..usize::from(self.card_count)]
    }

    /// Returns the bitmask of the player's known cards.
    pub fn get_known_cards(&self) -> u64 {
        build_card_set(self.get_hole_cards().iter().filter_map(|hole| hole.card))
    }

    /// Returns the player's total bet on this street after going all-in.
    pub fn get_all_in_amount(&self) -> Chips {
        self.bet + self.stack
    }

    /// Removes up to `amount` from the stack, and returns the chips removed.
    pub fn take_chips(&mut self, amount: Chips) -> Chips {
        let taken = amount.min(self.stack);
        self.stack -= taken;
        taken
    }
}

/// A bitmask of player indices.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct PlayerSet(u16);

impl PlayerSet {
    pub const NONE: PlayerSet = PlayerSet(0);

    pub fn from_count(count: usize) -> PlayerSet {
        PlayerSet((1 << count) - 1)
    }

    pub fn from_player(player: usize) -> PlayerSet {
        PlayerSet(1 << player)
    }

    pub fn contains(self, player: usize) -> bool {
        player < MAX_PLAYERS && self.0 >> player & 1 == 1
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn has_multiple(self) -> bool {
        self.0 & self.0.wrapping_sub(1) != 0
    }

    pub fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    pub fn insert(&mut self, player: usize) {
        self.0 |= 1 << player;
    }

    pub fn remove(&mut self, player: usize) {
        *self = self.without_player(player);
    }

    pub fn without_player(self, player: usize) -> PlayerSet {
        PlayerSet(self.0 & !(1 << player))
    }

    pub fn iter(self) -> impl Iterator<Item = usize> + Clone {
        iter_bits(self.0.into()).map(|bit| bit.trailing_zeros() as usize)
    }

    pub fn filter_by(self, predicate: impl Fn(usize) -> bool) -> PlayerSet {
        PlayerSet(self.iter().fold(0, |set, player| set | u16::from(predicate(player)) << player))
    }

    /// Returns the first member clockwise, starting at `player`. The set must not be empty.
    pub fn find_next_from(self, player: usize) -> usize {
        let later = self.0 >> player << player;
        (if later == 0 { self.0 } else { later }).trailing_zeros() as usize
    }
}
