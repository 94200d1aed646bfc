//! The constant data that the web client loads once: games, warnings and check descriptions.

use cutcard_protocol::DealMode;
use cutcard_rules::{Game, Limit};
use serde::Serialize;

use crate::checks::{CHECK_DESCRIPTIONS, CheckDescription};

/// The names and seat limits of a game.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct GameInfo {
    code: Game,
    /// The full name, such as "Fixed-limit seven-card stud".
    name: &'static str,
    /// The first part of `name`, such as "Fixed-limit".
    limit_name: &'static str,
    /// The rest of `name`, such as "seven-card stud".
    variant_name: &'static str,
    max_sealed_seats: usize,
    max_referee_seats: usize,
    is_stud: bool,
}

impl From<Game> for GameInfo {
    fn from(game: Game) -> Self {
        let name = game.get_name();
        let limit_name = match game.get_limit() {
            Limit::No => "No-limit",
            Limit::Pot => "Pot-limit",
            Limit::Fixed => "Fixed-limit",
        };
        Self {
            code: game,
            name,
            limit_name,
            variant_name: name.strip_prefix(limit_name).unwrap_or(name).trim_ascii_start(),
            max_sealed_seats: DealMode::Sealed.max_seats(game),
            max_referee_seats: DealMode::Referee.max_seats(game),
            is_stud: game.is_stud(),
        }
    }
}

/// The data that is the same at every table.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Catalog {
    games: Vec<GameInfo>,
    /// The warning that every view of a referee's table must show.
    referee_warning: Option<&'static str>,
    checks: Vec<CheckDescription>,
}

/// Lists every game and every kind of check.
pub fn build_catalog() -> Catalog {
    Catalog {
        games: Game::ALL.into_iter().map(GameInfo::from).collect(),
        referee_warning: DealMode::Referee.get_warning(),
        checks: CHECK_DESCRIPTIONS.to_vec(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn game_name_is_limit_then_variant() {
        for game in build_catalog().games {
            assert_eq!(format!("{} {}", game.limit_name, game.variant_name), game.name);
        }
    }
}
