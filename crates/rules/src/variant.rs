//! The variants as data: the cards of each street, the opener, and the rankings.

use serde::{Deserialize, Serialize};

use crate::ranking::{CardPool, Ranking};
use Face::{Down, Up};

/// The visibility of a dealt card.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Face {
    /// Visible only to its owner.
    #[default]
    Down,
    /// Visible to every player.
    Up,
}

/// The cards of a street.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dealing {
    /// One card with each of these faces, to each live player.
    Hole(&'static [Face]),
    /// This number of cards to the board.
    Board(u8),
    /// Each live player discards, and is dealt the same number of replacements.
    Draw,
}

/// A deal and the round of betting after it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Street {
    /// The display name, such as "flop" or "fourth street".
    pub name: &'static str,
    /// The cards that are dealt before the betting.
    pub dealing: Dealing,
    /// Whether fixed-limit play uses the big bet.
    pub big_bet: bool,
}

impl Street {
    const fn with_small_bet(name: &'static str, dealing: Dealing) -> Street {
        Street { name, dealing, big_bet: false }
    }

    const fn with_big_bet(name: &'static str, dealing: Dealing) -> Street {
        Street { name, dealing, big_bet: true }
    }
}

/// The rule that selects the first player to bet.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Opener {
    Position,
    UpCards,
}

/// The deal and the rankings of a game, independent of its betting limit.
pub(crate) struct Variant {
    pub streets: &'static [Street],
    pub opener: Opener,
    /// One ranking, or the high one and then the low one.
    pub rankings: &'static [Ranking],
    /// Whether a hand is exactly two hole cards and three of the board.
    pub two_from_hole: bool,
    /// The rank of the deck's lowest card.
    pub lowest_rank: u8,
    /// The maximum number of seats at a table.
    pub max_seats: usize,
    /// The maximum number of players for whom the deck has enough cards.
    pub max_players: usize,
}

impl Variant {
    pub fn build_card_pool(&self, hole: u64, board: u64) -> CardPool {
        if self.two_from_hole {
            CardPool::Omaha { hole, board }
        } else {
            CardPool::Any(hole | board)
        }
    }
}

const fn build_flop_streets(hole: &'static [Face]) -> [Street; 4] {
    [
        Street::with_small_bet("preflop", Dealing::Hole(hole)),
        Street::with_small_bet("flop", Dealing::Board(3)),
        Street::with_big_bet("turn", Dealing::Board(1)),
        Street::with_big_bet("river", Dealing::Board(1)),
    ]
}

const fn build_triple_draw_streets(hole: &'static [Face]) -> [Street; 4] {
    [
        Street::with_small_bet("predraw", Dealing::Hole(hole)),
        Street::with_small_bet("first draw", Dealing::Draw),
        Street::with_big_bet("second draw", Dealing::Draw),
        Street::with_big_bet("third draw", Dealing::Draw),
    ]
}

const HIGH_LOW: &[Ranking] = &[Ranking::High, Ranking::EightOrBetter];

pub(crate) const HOLDEM: Variant = Variant {
    streets: &build_flop_streets(&[Down; 2]),
    opener: Opener::Position,
    rankings: &[Ranking::High],
    two_from_hole: false,
    lowest_rank: 0,
    max_seats: 9,
    max_players: 10,
};
pub(crate) const SHORT_DECK: Variant =
    Variant { rankings: &[Ranking::ShortDeck], lowest_rank: 4, ..HOLDEM };
pub(crate) const OMAHA: Variant =
    Variant { streets: &build_flop_streets(&[Down; 4]), two_from_hole: true, ..HOLDEM };
pub(crate) const OMAHA_HIGH_LOW: Variant = Variant { rankings: HIGH_LOW, ..OMAHA };

pub(crate) const STUD: Variant = Variant {
    streets: &[
        Street::with_small_bet("third street", Dealing::Hole(&[Down, Down, Up])),
        Street::with_small_bet("fourth street", Dealing::Hole(&[Up])),
        Street::with_big_bet("fifth street", Dealing::Hole(&[Up])),
        Street::with_big_bet("sixth street", Dealing::Hole(&[Up])),
        Street::with_big_bet("seventh street", Dealing::Hole(&[Down])),
    ],
    opener: Opener::UpCards,
    max_seats: 8,
    max_players: 8,
    ..HOLDEM
};
pub(crate) const STUD_HIGH_LOW: Variant = Variant { rankings: HIGH_LOW, ..STUD };
pub(crate) const RAZZ: Variant = Variant { rankings: &[Ranking::AceToFive], ..STUD };

pub(crate) const DRAW: Variant = Variant {
    streets: &[
        Street::with_small_bet("predraw", Dealing::Hole(&[Down; 5])),
        Street::with_big_bet("draw", Dealing::Draw),
    ],
    max_seats: 6,
    max_players: 9,
    ..HOLDEM
};
pub(crate) const SINGLE_DRAW: Variant =
    Variant { rankings: &[Ranking::DeuceToSeven], max_seats: 7, ..DRAW };
pub(crate) const TRIPLE_DRAW: Variant =
    Variant { streets: &build_triple_draw_streets(&[Down; 5]), max_seats: 6, ..SINGLE_DRAW };
pub(crate) const BADUGI: Variant = Variant {
    streets: &build_triple_draw_streets(&[Down; 4]),
    rankings: &[Ranking::Badugi],
    max_players: 10,
    ..DRAW
};
