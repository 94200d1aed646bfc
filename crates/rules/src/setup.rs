//! The initial state of a hand: the table's stakes, and each player's forced bets.

use borsh::{BorshDeserialize, BorshSerialize};
use serde::{Deserialize, Serialize};

use crate::game::{Game, Limit};

/// An amount of chips.
pub type Chips = u64;

/// The maximum starting stack or stake. It keeps every sum within a hand exact in a JavaScript
/// number.
pub const MAX_CHIPS: Chips = 100_000_000_000_000;

/// The maximum number of players in a hand of any game.
pub const MAX_PLAYERS: usize = 10;

/// The maximum number of seats at a table.
pub const MAX_SEATS: usize = 9;

/// A table's stakes. The bet sizes of every game are derived from them, so that a table can rotate
/// games.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    BorshSerialize,
    BorshDeserialize,
    Serialize,
    Deserialize,
)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Stakes {
    /// The small blind, which is at most the big blind.
    pub small_blind: Chips,
    /// The big blind, which is also the minimum bet, and the small bet of fixed-limit games.
    pub big_blind: Chips,
    /// Each player's ante, or with `big_blind_ante` the single ante that the big blind posts.
    #[serde(default)]
    pub ante: Chips,
    /// Whether only the big blind antes.
    #[serde(default)]
    pub big_blind_ante: bool,
}

impl Stakes {
    /// Returns stakes with the given blinds and no ante.
    pub const fn from_blinds(small_blind: Chips, big_blind: Chips) -> Stakes {
        Stakes { small_blind, big_blind, ante: 0, big_blind_ante: false }
    }

    /// Checks that every game can be dealt at these stakes.
    pub fn check_amounts(&self) -> Result<(), SetupError> {
        if self.big_blind == 0 {
            Err(SetupError::Zero("the big blind"))
        } else if self.small_blind > self.big_blind {
            Err(SetupError::SmallBlindAboveBig { small: self.small_blind, big: self.big_blind })
        } else {
            check_bounds("twice the big blind", &[self.big_bet()])?;
            check_bounds("the ante", &[self.ante])
        }
    }

    /// Whether any forced bet of any game can be larger at these stakes than at `other`.
    pub fn is_higher_than(&self, other: &Stakes) -> bool {
        let is_ante_spread = self.ante > 0 && other.big_blind_ante && !self.big_blind_ante;
        self.small_blind > other.small_blind
            || self.big_blind > other.big_blind
            || self.ante > other.ante
            || is_ante_spread
            || self.stud_ante() > other.stud_ante()
    }

    /// The bet on the later streets of fixed-limit games: twice the big blind.
    pub fn big_bet(&self) -> Chips {
        self.big_blind.saturating_mul(2)
    }

    /// Each player's ante in stud: `ante` if every player pays it, or else a fifth of the big
    /// blind, at least 1.
    pub fn stud_ante(&self) -> Chips {
        if self.ante > 0 && !self.big_blind_ante { self.ante } else { (self.big_blind / 5).max(1) }
    }

    /// The bring-in of stud: the small blind, but at most half the big blind and at least 1.
    pub fn bring_in(&self) -> Chips {
        self.small_blind.min(self.big_blind / 2).max(1)
    }
}

/// The usual notation: "1/2", or "1/2, ante 1".
impl std::fmt::Display for Stakes {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}/{}", self.small_blind, self.big_blind)?;
        match self.ante {
            0 => Ok(()),
            ante if self.big_blind_ante => write!(f, ", big-blind ante {ante}"),
            ante => write!(f, ", ante {ante}"),
        }
    }
}

/// The parameters of a hand, which are fixed before its first card.
///
/// Player 0 is left of the button, and the last player has the button. Each list has the amount
/// required of each player in that order, including heads-up. An empty list means all zeros.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Setup {
    /// The game to play.
    pub game: Game,
    /// The starting stacks.
    pub stacks: Vec<Chips>,
    /// Antes, which are not part of a bet.
    pub antes: Vec<Chips>,
    /// Blinds and straddles. The player after the largest acts first.
    pub blinds: Vec<Chips>,
    /// Live bets that new or returning players post on top of `blinds`. They do not change who acts
    /// first.
    pub posts: Vec<Chips>,
    /// Missed small blinds, which go to the main pot and are not part of a bet.
    pub dead_blinds: Vec<Chips>,
    /// The bring-in of stud.
    pub bring_in: Chips,
    /// The bet on the early streets of a fixed-limit game.
    pub small_bet: Chips,
    /// The bet on the late streets of a fixed-limit game.
    pub big_bet: Chips,
    /// The minimum bet of a no-limit or pot-limit game.
    pub min_bet: Chips,
    /// Whether antes are layered into side pots as bets are. If not, they all go to the main pot.
    pub ante_trimming: bool,
}

impl Setup {
    /// Returns a setup in which players 0 and 1 post the blinds, or heads-up the button posts the
    /// small blind.
    pub fn new(game: Game, stakes: Stakes, stacks: Vec<Chips>) -> Setup {
        let (small, big) = if stacks.len() == 2 { (1, 0) } else { (0, 1) };
        Setup::with_blinds_at(game, stakes, stacks, Some(small), big)
    }

    /// Returns a setup in which the players `small` and `big` post the blinds. `None` is a dead
    /// small blind.
    pub(crate) fn with_blinds_at(
        game: Game,
        stakes: Stakes,
        stacks: Vec<Chips>,
        small: Option<usize>,
        big: usize,
    ) -> Setup {
        let is_stud = game.is_stud();
        let is_fixed_limit = game.get_limit() == Limit::Fixed;
        let amount_if = |amount: Chips, condition: bool| if condition { amount } else { 0 };
        let ante = |player| {
            if is_stud {
                stakes.stud_ante()
            } else {
                amount_if(stakes.ante, !stakes.big_blind_ante || player == big)
            }
        };
        let blind = |player| match player {
            _ if is_stud => 0,
            _ if player == big => stakes.big_blind,
            _ => amount_if(stakes.small_blind, Some(player) == small),
        };
        Setup {
            game,
            antes: (0..stacks.len()).map(ante).collect(),
            blinds: (0..stacks.len()).map(blind).collect(),
            stacks,
            posts: Vec::new(),
            dead_blinds: Vec::new(),
            bring_in: amount_if(stakes.bring_in(), is_stud),
            small_bet: amount_if(stakes.big_blind, is_fixed_limit),
            big_bet: amount_if(stakes.big_bet(), is_fixed_limit),
            min_bet: amount_if(stakes.big_blind, !is_fixed_limit),
            ante_trimming: is_stud || !stakes.big_blind_ante,
        }
    }

    /// Checks that a hand can start from this setup.
    pub fn check_consistency(&self) -> Result<(), SetupError> {
        let players = self.stacks.len();
        if !(2..=self.game.max_players()).contains(&players) {
            return Err(SetupError::Players {
                game: self.game,
                players,
                most: self.game.max_players(),
            });
        }
        if self.stacks.contains(&0) {
            return Err(SetupError::Zero("a starting stack"));
        }
        check_bounds("a starting stack", &self.stacks)?;
        let lists = [
            ("antes", "an ante", &self.antes),
            ("blinds", "a blind", &self.blinds),
            ("posts", "a post", &self.posts),
            ("dead blinds", "a dead blind", &self.dead_blinds),
        ];
        for (list, item, amounts) in lists {
            if !amounts.is_empty() && amounts.len() != players {
                return Err(SetupError::Length { list, length: amounts.len(), players });
            }
            check_bounds(item, amounts)?;
        }
        check_bounds("a bet size", &[self.bring_in, self.small_bet, self.big_bet, self.min_bet])?;
        let bet = self.get_bet_size(false);
        if bet == 0 || self.get_bet_size(true) == 0 {
            Err(SetupError::Zero("a bet size"))
        } else if self.game.is_stud()
            && self.blinds.iter().chain(&self.posts).any(|&blind| blind > 0)
        {
            Err(SetupError::NotInGame { game: self.game, what: "blinds" })
        } else if !self.game.is_stud() && self.bring_in > 0 {
            Err(SetupError::NotInGame { game: self.game, what: "bring-in" })
        } else if self.bring_in > bet {
            Err(SetupError::BringInAboveBet { bring_in: self.bring_in, bet })
        } else {
            Ok(())
        }
    }

    /// Returns the size of a full opening bet. `is_late_street` selects the big bet in fixed limit.
    pub(crate) fn get_bet_size(&self, is_late_street: bool) -> Chips {
        match self.game.get_limit() {
            Limit::Fixed if is_late_street => self.big_bet,
            Limit::Fixed => self.small_bet,
            Limit::No | Limit::Pot => self.min_bet,
        }
    }
}

fn check_bounds(what: &'static str, amounts: &[Chips]) -> Result<(), SetupError> {
    if amounts.iter().all(|&amount| amount <= MAX_CHIPS) {
        Ok(())
    } else {
        Err(SetupError::TooLarge(what))
    }
}

/// The reason why a setup, stakes or a tournament is invalid.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum SetupError {
    #[error("{} takes 2 to {most} players, not {players}", game.get_name())]
    Players { game: Game, players: usize, most: usize },
    #[error("there are {length} {list} for {players} players")]
    Length { list: &'static str, length: usize, players: usize },
    #[error("{0} must be at least 1")]
    Zero(&'static str),
    #[error("{0} must be at most {MAX_CHIPS} chips")]
    TooLarge(&'static str),
    #[error("the small blind of {small} is above the big blind of {big}")]
    SmallBlindAboveBig { small: Chips, big: Chips },
    #[error("the bring-in of {bring_in} is above the bet of {bet}")]
    BringInAboveBet { bring_in: Chips, bet: Chips },
    #[error("{} has no {what}", game.get_name())]
    NotInGame { game: Game, what: &'static str },
    #[error("seat {0} is listed twice, or is out of range")]
    Seat(usize),
    #[error("a tournament needs 1 to {most} {what}, not {count}")]
    Count { what: &'static str, count: usize, most: usize },
    #[error("a place cannot be paid more than the one above it")]
    RisingPayouts,
}
