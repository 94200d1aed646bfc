//! A table's settings: the games, the stakes, the timeouts and the house rules.

use cutcard_rules::{Chips, Game, Stakes, Tournament};
use serde::{Deserialize, Serialize};

use super::{Cashiers, DealMode};
use crate::primitives::{ConfigViolation, Millis, Violation, require};

/// The largest buy-in that any table allows.
pub const MAX_BUY_IN: Chips = 1_000_000_000_000;

const DAY: Millis = 24 * 60 * 60 * 1000;

/// A table's time limits, in milliseconds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Timeouts {
    /// The time that a seat has for each step.
    pub turn: Millis,
    /// A seat's time bank, which is used after `turn` expires.
    pub bank: Millis,
    /// The time to reconnect after `bank` expires too.
    pub grace: Millis,
    /// The delay between the end of a hand and the first cards of the next.
    pub pause: Millis,
    /// How long a seat may sit out, or have no chips, before it is cashed out.
    pub absence: Millis,
}

/// The rules of play that a table's configuration fixes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct GameSettings {
    /// The games, played in rotation.
    pub games: Vec<Game>,
    /// Number of hands of one game before the next game.
    pub hands_per_game: u32,
    /// Number of seats.
    pub seats: u8,
    /// The initial stakes.
    pub stakes: Stakes,
    /// The buy-in of a seat request that specifies none.
    pub stack: Chips,
    /// The minimum buy-in for a player without chips.
    pub min_buy_in: Chips,
    /// The maximum stack that a buy-in or a top-up may produce.
    pub max_buy_in: Chips,
    /// How the cards are dealt.
    pub deal: DealMode,
    /// The address of the EVM contract at which a referee records each deal, if it does.
    #[serde(with = "anchor_address")]
    #[cfg_attr(feature = "typescript", ts(type = "string | null"))]
    pub anchor: Option<[u8; 20]>,
    /// The time limits.
    #[serde(rename = "clocks")]
    pub timeouts: Timeouts,
    /// Whether a new player needs the owner's approval.
    pub approve: bool,
    /// Whether the player under the gun may straddle.
    pub straddle: bool,
    /// Whether all-in players may agree to run it twice.
    pub run_it_twice: bool,
    /// The levels and prizes, if this is a sit-and-go.
    pub tournament: Option<Tournament>,
    /// The external cashiers, or `None` if the host alone tracks the balances.
    #[serde(default)]
    pub cashiers: Option<Box<Cashiers>>,
}

impl GameSettings {
    /// Checks that every setting is in range, and that the settings are compatible.
    pub fn check_validity(&self) -> Result<(), Violation> {
        require!(
            (1..=32).contains(&self.games.len()),
            ConfigViolation::GameCountOutOfRange { count: self.games.len() }
        );

        for game in &self.games {
            let maximum = self.deal.max_seats(*game);
            require!(maximum > 0, ConfigViolation::RefereeUnsupportedGame { game: *game });
            require!(
                (2..=maximum).contains(&self.seats.into()),
                ConfigViolation::SeatCountOutOfRange { game: *game, seats: self.seats, maximum }
            );
        }
        require!(self.hands_per_game > 0, ConfigViolation::ZeroHandsPerGame);
        let is_referee = self.deal == DealMode::Referee;
        require!(!(is_referee && self.run_it_twice), ConfigViolation::RefereeRunItTwice);
        require!(is_referee || self.anchor.is_none(), ConfigViolation::AnchorWithoutReferee);
        self.stakes.check_amounts().map_err(ConfigViolation::Setup)?;
        let minimum = self.min_buy_in;
        let stack = self.stack;
        let maximum = self.max_buy_in;
        require!(
            minimum > 0 && maximum <= MAX_BUY_IN,
            ConfigViolation::BuyInOutOfRange { maximum: MAX_BUY_IN }
        );
        require!(
            (minimum..=maximum).contains(&stack),
            ConfigViolation::StackOutsideBuyInLimits { stack, minimum, maximum }
        );
        let Timeouts { turn, bank, grace, pause, absence } = self.timeouts;
        require!(turn >= 1000, ConfigViolation::TurnTimeoutTooShort);
        require!(turn.max(bank).max(grace).max(absence) <= DAY, ConfigViolation::TimeoutTooLong);
        require!(pause <= 60_000, ConfigViolation::PauseTooLong);
        if let Some(tournament) = &self.tournament {
            tournament.check_settings().map_err(ConfigViolation::Setup)?;
            require!(
                tournament.buy_in.max(tournament.starting_stack) <= MAX_BUY_IN,
                ConfigViolation::TournamentBuyInTooLarge { maximum: MAX_BUY_IN }
            );
        }
        self.cashiers.as_ref().map_or(Ok(()), |cashiers| {
            cashiers.check_settings(self.deal, self.tournament.is_some())
        })
    }

    /// Returns the game of the hand that follows `hands` finished hands.
    pub fn get_game_after(&self, hands: u64) -> Game {
        self.games[(hands / u64::from(self.hands_per_game) % self.games.len() as u64) as usize]
    }
}

/// Serializes an optional address as hex without a prefix, or as null.
mod anchor_address {
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    #[derive(Serialize, Deserialize)]
    struct Hex(#[serde(with = "hex")] [u8; 20]);

    pub fn serialize<S: Serializer>(
        address: &Option<[u8; 20]>,
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        address.map(Hex).serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(
        deserializer: D,
    ) -> Result<Option<[u8; 20]>, D::Error> {
        Ok(Option::<Hex>::deserialize(deserializer)?.map(|Hex(address)| address))
    }
}
