//! The states of a `bet` game.

use std::fmt;

use serde::{Deserialize, Serialize};

/// A game's state. It is written as its number, and prints as `bet`'s name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "u8", try_from = "u8")]
pub enum GameState {
    /// There is no game.
    Zeroized,
    /// Never written.
    TableActive,
    /// The table is open.
    TableStarted,
    /// Every seat is taken.
    PlayersJoined,
    /// The players' decks are in.
    ShuffledByPlayers,
    /// The dealer's decks are in.
    ShuffledByDealer,
    /// The cashier's decks are in.
    ShuffledByCashier,
    /// A street is being dealt.
    RevealCard,
    /// No longer written.
    RevealCardDone,
    /// A betting round.
    RoundBetting,
    /// Hands are being shown.
    Showdown,
    /// The dealer has ordered the payouts.
    SettlementPending,
    /// The game is over.
    SettlementComplete,
    /// The cashier has issued the payouts.
    SettledByCashier,
}

/// In the order of their numbers.
const STATES: [(GameState, &str); 14] = [
    (GameState::Zeroized, "G_ZEROIZED_STATE"),
    (GameState::TableActive, "G_TABLE_ACTIVE"),
    (GameState::TableStarted, "G_TABLE_STARTED"),
    (GameState::PlayersJoined, "G_PLAYERS_JOINED"),
    (GameState::ShuffledByPlayers, "G_DECK_SHUFFLING_P"),
    (GameState::ShuffledByDealer, "G_DECK_SHUFFLING_D"),
    (GameState::ShuffledByCashier, "G_DECK_SHUFFLING_B"),
    (GameState::RevealCard, "G_REVEAL_CARD"),
    (GameState::RevealCardDone, "G_REVEAL_CARD_P_DONE"),
    (GameState::RoundBetting, "G_ROUND_BETTING"),
    (GameState::Showdown, "G_SHOWDOWN"),
    (GameState::SettlementPending, "G_SETTLEMENT_PENDING"),
    (GameState::SettlementComplete, "G_SETTLEMENT_COMPLETE"),
    (GameState::SettledByCashier, "G_SETTLEMENT_COMPLETE_BY_CASHIER"),
];

impl fmt::Display for GameState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(STATES[*self as usize].1)
    }
}

impl From<GameState> for u8 {
    fn from(state: GameState) -> Self {
        state as Self
    }
}

impl TryFrom<u8> for GameState {
    type Error = String;

    fn try_from(number: u8) -> Result<Self, String> {
        STATES
            .get(usize::from(number))
            .map(|state| state.0)
            .ok_or_else(|| format!("there is no game state {number}"))
    }
}
