//! The options for creating a table. The command line, the web client and agents share them and
//! their defaults.

use std::str::FromStr;

use cutcard_rules::{Chips, Game, LevelLength, Stakes, Tournament};
use serde::{Deserialize, Serialize};

use super::{DealMode, GameSettings, MAX_BUY_IN, Timeouts};
use crate::primitives::{ConfigViolation, Violation, require};

/// A small and a big blind, written `1/2`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(type = "string"))]
pub struct Blinds(pub Chips, pub Chips);

/// The error for text that is not two whole numbers separated by `/`.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{text:?} is not a small and a big blind in whole chips, such as 1/2")]
pub struct ParseBlindsError {
    /// The rejected text.
    pub text: String,
}

impl FromStr for Blinds {
    type Err = ParseBlindsError;

    fn from_str(text: &str) -> Result<Self, ParseBlindsError> {
        let blinds = text.split_once('/').and_then(|(small, big)| {
            Some(Self(small.trim().parse().ok()?, big.trim().parse().ok()?))
        });
        blinds.ok_or_else(|| ParseBlindsError { text: text.to_owned() })
    }
}

impl TryFrom<String> for Blinds {
    type Error = ParseBlindsError;

    fn try_from(text: String) -> Result<Self, ParseBlindsError> {
        text.parse()
    }
}

impl From<Blinds> for String {
    fn from(Blinds(small, big): Blinds) -> Self {
        format!("{small}/{big}")
    }
}

/// A table's settings, all optional. Times are in seconds.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[serde(default, deny_unknown_fields)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Form {
    /// The game, as a name or a PHH code; several are played in rotation [default: holdem]
    #[cfg_attr(feature = "clap", arg(long = "game", value_name = "G", value_delimiter = ','))]
    pub games: Vec<Game>,
    /// Hands of each game before the next [default: the number of seats]
    #[cfg_attr(feature = "clap", arg(long, value_name = "N"))]
    pub hands_per_game: Option<u32>,
    /// The number of seats [default: 6]
    #[cfg_attr(feature = "clap", arg(long, value_name = "N"))]
    pub seats: Option<u8>,
    /// The small and big blind, from which limit bets, stud antes and the bring-in follow [default:
    /// 1/2]
    #[cfg_attr(feature = "clap", arg(long, value_name = "S/B"))]
    #[cfg_attr(feature = "schema", schemars(with = "Option<String>"))]
    pub blinds: Option<Blinds>,
    /// What each player antes [default: 0]
    #[cfg_attr(feature = "clap", arg(long, value_name = "N"))]
    pub ante: Option<Chips>,
    /// Only the big blind antes, for the whole table; the ante is then one big blind unless it is
    /// given
    #[cfg_attr(feature = "clap", arg(long))]
    pub big_blind_ante: bool,
    /// The usual buy-in, or a sit-and-go's starting stack [default: 100 big blinds]
    #[cfg_attr(feature = "clap", arg(long, value_name = "N"))]
    pub stack: Option<Chips>,
    /// The least buy-in [default: a fifth of the stack]
    #[cfg_attr(feature = "clap", arg(long, value_name = "N"))]
    pub min_buy_in: Option<Chips>,
    /// The largest buy-in [default: twice the stack]
    #[cfg_attr(feature = "clap", arg(long, value_name = "N"))]
    pub max_buy_in: Option<Chips>,
    /// How the cards are dealt [default: sealed]
    #[cfg_attr(feature = "clap", arg(long, value_name = "MODE"))]
    pub deal: Option<DealMode>,
    /// Seconds for each turn [default: 30]
    #[cfg_attr(feature = "clap", arg(long, value_name = "S"))]
    pub clock: Option<u32>,
    /// Seconds in each player's time bank [default: as the clock]
    #[cfg_attr(feature = "clap", arg(long, value_name = "S"))]
    pub bank: Option<u32>,
    /// Seconds to reconnect once the clock and the bank are gone [default: 60]
    #[cfg_attr(feature = "clap", arg(long, value_name = "S"))]
    pub grace: Option<u32>,
    /// Seconds between hands [default: 4]
    #[cfg_attr(feature = "clap", arg(long, value_name = "S"))]
    pub pause: Option<u32>,
    /// Seconds that a player may sit out before being cashed out [default: 900]
    #[cfg_attr(feature = "clap", arg(long, value_name = "S"))]
    pub absence: Option<u32>,
    /// Newcomers wait for the owner's approval
    #[cfg_attr(feature = "clap", arg(long))]
    pub approve: bool,
    /// The player under the gun may straddle
    #[cfg_attr(feature = "clap", arg(long))]
    pub straddle: bool,
    /// All-in players may agree to run it twice
    #[cfg_attr(feature = "clap", arg(long))]
    pub run_it_twice: bool,
    /// Play a sit-and-go with this entry fee, in place of a cash game
    #[cfg_attr(feature = "clap", arg(long, value_name = "FEE"))]
    pub sit_and_go: Option<Chips>,
    /// A sit-and-go's blinds, level by level [default: doubling every second level]
    #[cfg_attr(feature = "clap", arg(long, value_name = "S/B,…", value_delimiter = ','))]
    #[cfg_attr(feature = "schema", schemars(with = "Vec<String>"))]
    pub levels: Vec<Blinds>,
    /// Hands in a level [default: 10]
    #[cfg_attr(feature = "clap", arg(long, value_name = "N"))]
    pub level_hands: Option<u32>,
    /// Seconds in a level, in place of a number of hands
    #[cfg_attr(feature = "clap", arg(long, value_name = "S"))]
    pub level_time: Option<u32>,
    /// The shares of the prizes, from first place down [default: 100, or 65,35 from five seats, or
    /// 50,30,20 from seven]
    #[cfg_attr(feature = "clap", arg(long, value_name = "N,…", value_delimiter = ','))]
    pub payouts: Vec<u32>,
}

impl Form {
    /// Builds the settings with a default for each omitted option, and validates them.
    pub fn terms(&self) -> Result<GameSettings, Violation> {
        let games = if self.games.is_empty() { vec![Game::HOLDEM] } else { self.games.clone() };
        let deal = self.deal.unwrap_or_default();
        let max_seats = games.iter().map(|&game| deal.max_seats(game)).min().unwrap_or(6);
        let seats = self.seats.unwrap_or(max_seats.min(6) as u8);
        let stakes =
            self.build_stakes(self.levels.first().copied().or(self.blinds).unwrap_or(Blinds(1, 2)));
        let stack = self.stack.unwrap_or_else(|| {
            let default_stack = stakes.big_blind.saturating_mul(100);
            default_stack
                .max(self.min_buy_in.unwrap_or(0))
                .min(self.max_buy_in.unwrap_or(MAX_BUY_IN))
        });
        let to_millis =
            |seconds: Option<u32>, default: u32| 1000 * u64::from(seconds.unwrap_or(default));
        let settings = GameSettings {
            games,
            hands_per_game: self.hands_per_game.unwrap_or(seats.into()),
            seats,
            stakes,
            stack,
            min_buy_in: self.min_buy_in.unwrap_or(stack.div_ceil(5)),
            max_buy_in: self.max_buy_in.unwrap_or(stack.saturating_mul(2).min(MAX_BUY_IN)),
            deal,
            anchor: None,
            timeouts: Timeouts {
                turn: to_millis(self.clock, 30),
                bank: to_millis(self.bank.or(self.clock), 30),
                grace: to_millis(self.grace, 60),
                pause: to_millis(self.pause, 4),
                absence: to_millis(self.absence, 900),
            },
            approve: self.approve,
            straddle: self.straddle,
            run_it_twice: self.run_it_twice,
            tournament: self.build_tournament(stack, stakes, seats)?,
            cashiers: None,
        };
        settings.check_validity()?;
        Ok(settings)
    }

    /// Builds stakes from the given blinds and this form's ante options.
    pub fn build_stakes(&self, Blinds(small_blind, big_blind): Blinds) -> Stakes {
        let ante = self.ante.unwrap_or(if self.big_blind_ante { big_blind } else { 0 });
        Stakes { small_blind, big_blind, ante, big_blind_ante: self.big_blind_ante }
    }

    fn build_tournament(
        &self,
        stack: Chips,
        stakes: Stakes,
        seats: u8,
    ) -> Result<Option<Tournament>, Violation> {
        let level_length =
            self.level_hands.map(LevelLength::Hands).or(self.level_time.map(LevelLength::Seconds));
        require!(
            self.level_hands.is_none() || self.level_time.is_none(),
            ConfigViolation::ConflictingLevelLengths
        );
        let Some(fee) = self.sit_and_go else {
            require!(
                self.levels.is_empty() && self.payouts.is_empty() && level_length.is_none(),
                ConfigViolation::LevelsWithoutTournament
            );
            return Ok(None);
        };
        let mut tournament = Tournament::build_standard(fee, stack, stakes, seats.into());
        tournament.level_length = level_length.unwrap_or(tournament.level_length);
        if !self.levels.is_empty() {
            tournament.levels =
                self.levels.iter().map(|&blinds| self.build_stakes(blinds)).collect();
        }
        if !self.payouts.is_empty() {
            tournament.payouts.clone_from(&self.payouts);
        }
        Ok(Some(tournament))
    }
}
