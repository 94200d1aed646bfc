//! The keys under which Pangea's roles write.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::{Id, NameError};

/// Maximum number of seats at a `bet` table.
pub(super) const SEATS: usize = 9;

const PREFIX: &str = "chips.vrsc::poker.";

/// A game, which in `bet` is one hand. It prints as 64 hex digits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct GameId(#[serde(with = "hex")] pub [u8; 32]);

impl fmt::Display for GameId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&hex::encode(self.0))
    }
}

impl FromStr for GameId {
    type Err = hex::FromHexError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        hex::FromHex::from_hex(text).map(Self)
    }
}

/// A key, which prints as `bet`'s short name. The values that Cutcard reads or writes have types in
/// [`payload`](super::payload).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(into = "String")]
pub enum Key {
    /// On a directory: the list of cashiers.
    Cashiers,
    /// On a directory: the list of dealers.
    Dealers,
    /// On a dealer: the payment of its registration fee.
    RegistrationInfo,
    /// On a table, cashier or player: the current [`GameId`].
    GameIds,
    /// On a dealer as its advert, and on a table for a game:
    /// [`TableInfo`](super::payload::TableInfo).
    TableInfo,
    /// On a table: [`PlayerInfo`](super::payload::PlayerInfo).
    PlayerInfo,
    /// On a table, cashier or player: [`GameInfo`](super::payload::GameInfo).
    GameInfo,
    /// On a table: [`BettingState`](super::payload::BettingState).
    BettingState,
    /// On a table: [`BoardCards`](super::payload::BoardCards).
    BoardCards,
    /// On a table: [`SettlementInfo`](super::payload::SettlementInfo).
    SettlementInfo,
    /// On a table: the dealer's blinders, or its [`Deck`](super::payload::Deck) for a seat from 0.
    DealerDeck(Option<u8>),
    /// On a table: a copy of the cashier's deck, which `bet` defines and never writes.
    BlinderDeck(Option<u8>),
    /// On a table: the masks that open a card, which `bet` no longer writes.
    RetiredCardMasks,
    /// On a cashier: its [`Deck`](super::payload::Deck) for a seat from 0.
    CashierDeck(Option<u8>),
    /// On a cashier: the masks that open one street.
    CardMasks,
    /// On a cashier: [`SettlementResult`](super::payload::SettlementResult).
    SettlementResult,
    /// On a cashier, for a game and a player: the result of a dispute.
    DisputeResult,
    /// On a player: [`JoinRequest`](super::payload::JoinRequest).
    JoinRequest,
    /// On a player: [`GameHistory`](super::payload::GameHistory).
    GameHistory,
    /// On a player: [`PlayerDeck`](super::payload::PlayerDeck).
    PlayerDeck,
    /// On a player: [`DecodedCards`](super::payload::DecodedCards).
    DecodedCard,
    /// On a player: [`BettingAction`](super::payload::BettingAction).
    BettingAction,
    /// On a player: [`HoleCards`](super::payload::HoleCards).
    HoleCards,
    /// On a player: a request for a refund or a payout.
    DisputeRequest,
    /// Cutcard's key, with the table id as its game suffix: [`Publication`](super::Publication).
    Publication,
    /// Verus's own: hides earlier values from the accumulated view.
    Removal,
}

impl Key {
    /// Iterates over every key, including each seat's decks.
    pub fn iter_all() -> impl Iterator<Item = Self> {
        use Key::*;
        let seats = std::iter::once(None).chain((0..SEATS as u8).map(Some));
        let lists = [Cashiers, Dealers, RegistrationInfo];
        let table =
            [GameIds, TableInfo, PlayerInfo, GameInfo, BettingState, BoardCards, SettlementInfo];
        let cashier = [RetiredCardMasks, CardMasks, SettlementResult, DisputeResult];
        let player = [
            JoinRequest,
            GameHistory,
            PlayerDeck,
            DecodedCard,
            BettingAction,
            HoleCards,
            DisputeRequest,
        ];
        let decks = seats.flat_map(|seat| [DealerDeck(seat), BlinderDeck(seat), CashierDeck(seat)]);
        lists
            .into_iter()
            .chain(table)
            .chain(cashier)
            .chain(player)
            .chain(decks)
            .chain([Publication, Removal])
    }

    /// Returns the fully qualified name, with `game` as a suffix if it is given.
    pub fn format_full_name(self, game: Option<GameId>) -> String {
        let prefix = match self {
            Self::RegistrationInfo | Self::Publication | Self::Removal => "",
            _ => PREFIX,
        };
        match game {
            Some(game) => format!("{prefix}{self}.{game}"),
            None => format!("{prefix}{self}"),
        }
    }

    /// The id on mainnet and its child chains. Only `registration_info` has another on testnet.
    pub fn compute_id(self, game: Option<GameId>) -> Id {
        Id::from_key_name(&self.format_full_name(game), "VRSC")
            .expect("the keys' names are well formed")
    }

    /// Returns the id of the cashier's result for the dispute of `player` in `game`.
    pub fn compute_dispute_result_id(
        game: GameId,
        player: &str,
        root: &str,
    ) -> Result<Id, NameError> {
        Id::from_key_name(
            &format!("{}.{player}", Self::DisputeResult.format_full_name(Some(game))),
            root,
        )
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let deck = |prefix, seat: Option<u8>| match seat {
            Some(seat) => format!("{prefix}_p{}_deck", u16::from(seat) + 1),
            None => format!("{prefix}_deck"),
        };
        let name = match *self {
            Self::DealerDeck(seat) => return f.pad(&deck("t_d", seat)),
            Self::BlinderDeck(seat) => return f.pad(&deck("t_b", seat)),
            Self::CashierDeck(seat) => return f.pad(&deck("c_b", seat)),
            Self::Cashiers => "cashiers",
            Self::Dealers => "dealers",
            Self::RegistrationInfo => "registration_info",
            Self::GameIds => "t_game_ids",
            Self::TableInfo => "t_table_info",
            Self::PlayerInfo => "t_player_info",
            Self::GameInfo => "t_game_info",
            Self::BettingState => "t_betting_state",
            Self::BoardCards => "t_board_cards",
            Self::SettlementInfo => "t_settlement_info",
            Self::RetiredCardMasks => "card_bv",
            Self::CardMasks => "c_card_bv",
            Self::SettlementResult => "c_settlement_result",
            Self::DisputeResult => "c_dispute_result",
            Self::JoinRequest => "p_join_request",
            Self::GameHistory => "p_game_history",
            Self::PlayerDeck => "player_deck",
            Self::DecodedCard => "p_decoded_card",
            Self::BettingAction => "p_betting_action",
            Self::HoleCards => "p_holecards_reveal",
            Self::DisputeRequest => "p_dispute_request",
            Self::Publication => "cutcard.vrsc::table",
            Self::Removal => "vrsc::identity.multimapremove",
        };
        f.pad(name)
    }
}

impl From<Key> for String {
    fn from(key: Key) -> Self {
        key.to_string()
    }
}

/// The name is not one of [`Key::iter_all`].
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{name}` is not one of Pangea's keys, such as t_table_info or p_betting_action")]
pub struct UnknownKeyError {
    /// The name that was given.
    pub name: String,
}

impl FromStr for Key {
    type Err = UnknownKeyError;

    /// Parses a short or a fully qualified name.
    fn from_str(name: &str) -> Result<Self, Self::Err> {
        let short = name.strip_prefix(PREFIX).unwrap_or(name);
        let key = Self::iter_all().find(|key| key.to_string() == short);
        key.ok_or_else(|| UnknownKeyError { name: name.into() })
    }
}
