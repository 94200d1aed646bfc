//! What each key holds, with `bet`'s field names.
//!
//! Amounts are table chips, 100 to the coin, unless they say coins. They are signed because `bet`
//! takes negative bets. Seats count from 0. A card is `13 × suit + rank`, with suits clubs,
//! diamonds, hearts, spades and ranks from the two.

use serde::{Deserialize, Serialize};

use super::{GameId, GameState};

/// 52 points or field elements, in hex.
pub type Deck = Vec<String>;

/// A coin amount in table chips, rounded as `bet` rounds it.
pub fn coins_to_chips(coins: f64) -> i64 {
    (coins * 100.0 + 0.5).floor() as i64
}

/// `t_table_info`: a table's settings.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TableInfo {
    /// Number of seats. A game starts when all are taken.
    pub max_players: u8,
    /// The big blind, in coins. `bet` ignores it.
    pub big_blind: f64,
    /// Minimum buy-in, in coins.
    pub min_stake: f64,
    /// Maximum buy-in, in coins.
    pub max_stake: f64,
    /// The table's name.
    pub table_id: String,
    /// The dealer's name.
    pub dealer_id: String,
    /// The cashier's name.
    pub cashier_id: String,
    /// The height at which the game opened.
    #[serde(default)]
    pub start_block: u64,
}

/// `t_player_info`: who sits where.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PlayerInfo {
    /// Number of occupied seats.
    pub num_players: u8,
    /// The players, by seat.
    pub player_info: Vec<Seating>,
    /// The chips paid in, by seat.
    pub payin_amounts: Vec<i64>,
}

/// One of [`PlayerInfo`], written as `<name>_<pay-in>_<seat>`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Seating {
    /// The player's name, which may have underscores of its own.
    pub name: String,
    /// The payment to the cashier.
    pub payin_tx: String,
    /// Zero-based seat index.
    pub seat: usize,
}

impl From<Seating> for String {
    fn from(Seating { name, payin_tx, seat }: Seating) -> Self {
        format!("{name}_{payin_tx}_{seat}")
    }
}

impl TryFrom<String> for Seating {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let mut parts = text.rsplitn(3, '_');
        match (parts.next().map(str::parse), parts.next(), parts.next()) {
            (Some(Ok(seat)), Some(tx), Some(name)) => {
                Ok(Self { name: name.into(), payin_tx: tx.into(), seat })
            }
            _ => Err(format!("`{text}` is not <name>_<pay-in>_<seat>")),
        }
    }
}

/// `t_game_info`: a game's progress.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GameInfo {
    /// The current stage.
    pub game_state: GameState,
    /// The input that the stage is waiting for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub game_state_info: Option<StateInfo>,
}

/// The details in [`GameInfo`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum StateInfo {
    /// While a street is dealt.
    Reveal {
        /// `hole`, `flop`, `turn` or `river`.
        phase: String,
        /// The cards to open.
        requests: Vec<CardRequest>,
    },
    /// As the first betting round opens.
    Betting {
        /// `betting`.
        method: String,
        /// `small_blind`.
        action: String,
        /// The seat to act.
        playerid: usize,
        /// The betting round.
        round: u8,
        /// All bets so far.
        pot: i64,
        /// The blind.
        min_amount: i64,
    },
    /// A form that `bet` no longer writes.
    Other(serde_json::Value),
}

/// A card that is to be opened.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CardRequest {
    /// The seat that gets it, or −1 for the board.
    pub player_id: i32,
    /// Its position in the deck.
    pub card_id: i32,
    /// 0 burn, 1 hole, 2 to 4 flop, 5 turn, 6 river.
    pub card_type: i32,
}

/// `t_betting_state`: the dealer's prompt for one turn.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BettingState {
    /// The seat to act.
    pub current_turn: usize,
    /// The betting round, 0 to 3.
    pub round: u8,
    /// All bets so far.
    pub pot: i64,
    /// `small_blind`, `big_blind` or `round_betting`.
    pub action: String,
    /// The seat that acted last.
    pub last_turn: i32,
    /// Start of the turn, in Unix seconds. With `round`, it identifies the turn.
    pub turn_start_time: i64,
    /// The height at which the turn began.
    pub turn_start_block: u64,
    /// Timeout in seconds. The seat is folded once both timeouts have elapsed.
    pub timeout_secs: u64,
    /// Timeout in blocks.
    pub timeout_blocks: u64,
    /// The blind, or the amount to call.
    pub min_amount: i64,
    /// This round's bets, by seat.
    pub bet_amounts: Vec<i64>,
    /// Stacks, by seat.
    pub player_funds: Vec<i64>,
    /// The actions offered.
    pub possibilities: Vec<String>,
    /// The last action, as the dealer took it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_action_str: Option<String>,
    /// The chips that it added.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_action_amount: Option<i64>,
    /// The seat that made the last action.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_action_player: Option<i32>,
}

/// `t_board_cards`: the board, with −1 for a card that is not known yet.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BoardCards {
    /// The first three cards.
    pub flop: [i32; 3],
    /// The fourth board card.
    pub turn: i32,
    /// The fifth board card.
    pub river: i32,
}

impl BoardCards {
    /// The five cards in order, where they are known.
    pub fn to_array(&self) -> [Option<i32>; 5] {
        let [a, b, c] = self.flop;
        [a, b, c, self.turn, self.river].map(|card| (card != -1).then_some(card))
    }
}

/// `t_settlement_info`: the dealer's order to pay.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SettlementInfo {
    /// The id of the game.
    pub game_id: GameId,
    /// `pending`, then `completed`.
    pub status: String,
    /// Sum of all bets.
    pub pot: i64,
    /// The winning seats.
    pub winners: Vec<usize>,
    /// Stack plus winnings, by seat.
    pub settle_amounts: Vec<i64>,
    /// The payees' names, by seat.
    pub player_ids: Vec<String>,
    /// The pay-in transaction ids, by seat.
    #[serde(default)]
    pub payin_txs: Vec<String>,
    /// The paying cashier's name.
    pub cashier_id: String,
    /// Copied from the cashier's result.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub payout_txs: Option<Vec<String>>,
}

/// `c_settlement_result`: what the cashier did.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SettlementResult {
    /// `completed`.
    pub status: String,
    /// By seat: a wallet's operation id, nothing, `pending` or `failed`.
    pub payout_txs: Vec<String>,
}

/// `p_join_request`: a player asks for a seat.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct JoinRequest {
    /// The dealer's name.
    pub dealer_id: String,
    /// The table's name.
    pub table_id: String,
    /// The cashier's name.
    pub cashier_id: String,
    /// The payment to the cashier.
    pub payin_tx: String,
}

/// `p_game_history`: a player's record of joining a game.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GameHistory {
    /// The payment to the cashier.
    pub payin_tx: String,
    /// The table's name.
    pub table_id: String,
    /// The dealer's name.
    pub dealer_id: String,
    /// The cashier's name.
    pub cashier_id: String,
    /// The height at which the player joined.
    pub join_block: u64,
    /// The pay-in, in coins.
    pub amount: f64,
    /// The id of the game.
    pub game_id: GameId,
}

/// `player_deck`: a player's points.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PlayerDeck {
    /// Zero-based seat index.
    pub id: i32,
    /// A public key in hex, which `bet` never uses.
    pub pubkey: String,
    /// One point for each card, in card order.
    pub cardinfo: Deck,
}

/// `p_decoded_card`: every card that a player has opened so far.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DecodedCards {
    /// The id of the game.
    pub game_id: GameId,
    /// In order of opening.
    pub decoded_cards: Vec<DecodedCard>,
}

/// One of [`DecodedCards`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DecodedCard {
    /// Its position in the deck.
    pub card_id: i32,
    /// As in [`CardRequest`].
    pub card_type: i32,
    /// Left out for a hole card.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub card_value: Option<i32>,
}

/// `p_betting_action`: a player's response to a prompt.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BettingAction {
    /// `fold`, `check`, `call`, `bet`, `raise`, `allin`, `small_blind` or `big_blind`.
    pub action: String,
    /// The chips added, not a total.
    pub amount: i64,
    /// Copy of [`BettingState::round`].
    pub round: u8,
    /// Copy of [`BettingState::turn_start_time`].
    pub turn_start_time: i64,
}

/// `p_holecards_reveal`: the cards that a player claims.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HoleCards {
    /// The id of the game.
    pub game_id: GameId,
    /// The claimed cards, which no proof binds to the deck.
    pub hole_cards: [i32; 2],
}
