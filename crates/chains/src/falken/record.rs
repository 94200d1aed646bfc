//! One hand's record, and its JSON form.

use std::fmt;
use std::str::FromStr;

use alloy_primitives::{Address, B256, U256};
use cutcard_deck::referee::{self, Hash, Round, Salt, Variant};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Check, Failure};

/// One deal. A card is `13 × suit + rank`, with suits clubs, diamonds, hearts, spades and ranks
/// from the two.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Record {
    scheme: Scheme,
    /// The contract that the seed and the receipt name.
    pub contract: Address,
    /// The match id, which for a Cutcard table is the table id.
    pub match_id: MatchId,
    /// The hand's number, from 1.
    pub round: u64,
    /// The poker variant, which determines the deck layout.
    #[serde(with = "VariantName")]
    pub variant: Variant,
    /// The players, in seat order.
    pub players: Vec<Player>,
    /// In draw, one mask a seat: bit `k` discards slot `k`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub discards: Vec<u8>,
    /// The referee's commitment to the deal.
    pub receipt: B256,
    /// The cards that the referee claims to have dealt.
    #[serde(default)]
    pub claimed: Claimed,
}

/// One seat's contribution to the seed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Player {
    /// The player's address.
    pub address: Address,
    /// The commitment to the salt.
    pub commit: B256,
    /// The salt, if it was revealed.
    pub salt: Option<B256>,
}

/// What the referee said that it dealt. A hand that was not shown is `None`, and a list may stop
/// early.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Claimed {
    /// The seed that the referee claims to have used.
    pub seed: Option<B256>,
    /// Each seat's cards in the order dealt.
    pub hands: Vec<Option<Vec<u8>>>,
    /// The shared cards.
    pub board: Vec<u8>,
    /// In draw, each seat's slots after the draw.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub final_hands: Vec<Option<Vec<u8>>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
enum Scheme {
    #[serde(rename = "dual-entropy-1")]
    DualEntropy1,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Variant", rename_all = "lowercase")]
enum VariantName {
    Draw,
    Holdem,
    Omaha,
    Stud,
}

/// A match's number. It is written in decimal, and read from decimal or from a table id in hex.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct MatchId(pub U256);

/// The text is not a match id.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("a match id is a decimal number from 1 to 2^256 - 1, or 64 hex digits")]
pub struct MatchIdError;

/// Why a file holds no records at all.
#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    /// The file is not JSON.
    #[error("it is not JSON: {0}")]
    Json(serde_json::Error),
    /// A value lacks the expected `scheme`.
    #[error(
        "a record has \"scheme\": \"dual-entropy-1\", and this file has none, or something else \
        besides"
    )]
    Scheme,
}

impl Player {
    /// A seat whose salt is not revealed.
    pub fn new(address: referee::Address, commit: Hash) -> Self {
        Self { address: address.into(), commit: commit.into(), salt: None }
    }
}

impl Record {
    /// Creates the record of a hand before any bet: commitments and receipt only.
    pub fn new(round: Round, variant: Variant, players: Vec<Player>, receipt: Hash) -> Self {
        Self {
            scheme: Scheme::DualEntropy1,
            contract: round.contract.into(),
            match_id: round.match_id.into(),
            round: round.round,
            variant,
            claimed: Claimed { hands: vec![None; players.len()], ..Claimed::default() },
            players,
            discards: Vec::new(),
            receipt: receipt.into(),
        }
    }

    /// Adds the salts in seat order, and the seed if all are there.
    pub fn with_salts(mut self, salts: impl IntoIterator<Item = Option<Salt>>) -> Self {
        self.players
            .iter_mut()
            .zip(salts)
            .for_each(|(player, salt)| player.salt = salt.map(B256::from));
        self.claimed.seed =
            self.collect_salts().ok().map(|salts| self.to_round().derive_seed(&salts).into());
        self
    }

    /// Adds the cards that one seat was dealt.
    pub fn with_hand(mut self, seat: usize, cards: &[u8]) -> Self {
        *get_seat_entry_mut(&mut self.claimed.hands, self.players.len(), seat) = Some(cards.into());
        self
    }

    /// Adds the shared cards that were dealt.
    pub fn with_board(mut self, cards: &[u8]) -> Self {
        self.claimed.board = cards.into();
        self
    }

    /// Adds one seat's discard mask, and its slots after the draw if they are known.
    pub fn with_draw(mut self, seat: usize, mask: u8, cards: Option<&[u8]>) -> Self {
        *get_seat_entry_mut(&mut self.discards, self.players.len(), seat) = mask;
        *get_seat_entry_mut(&mut self.claimed.final_hands, self.players.len(), seat) =
            cards.map(Vec::from);
        self
    }

    /// Reads one record, an array of them, or one a line. A record with a faulty field is a
    /// `malformed` failure.
    pub fn read_all(json: &[u8]) -> Result<Vec<Result<Self, Failure>>, ReadError> {
        let json = json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(json);
        let mut records = Vec::new();
        for value in serde_json::Deserializer::from_slice(json).into_iter::<Value>() {
            let value = value.map_err(ReadError::Json)?;
            for value in value.as_array().map_or(std::slice::from_ref(&value), Vec::as_slice) {
                Scheme::deserialize(&value["scheme"]).map_err(|_| ReadError::Scheme)?;
                records.push(
                    serde_path_to_error::deserialize(value)
                        .map_err(|error| Check::Malformed.build_failure(error)),
                );
            }
        }
        if records.is_empty() { Err(ReadError::Scheme) } else { Ok(records) }
    }

    pub(super) fn to_round(&self) -> Round {
        Round {
            contract: self.contract.into(),
            match_id: self.match_id.0.to_be_bytes(),
            round: self.round,
        }
    }

    /// Returns every salt, or the lowest seat that lacks one.
    pub(super) fn collect_salts(&self) -> Result<Vec<Salt>, usize> {
        self.players
            .iter()
            .enumerate()
            .map(|(seat, player)| player.salt.map(|salt| salt.0).ok_or(seat))
            .collect()
    }
}

/// Returns the element of `list` for `seat`, growing the list if necessary. The audit rejects a
/// list that is longer than `players`.
fn get_seat_entry_mut<T: Clone + Default>(
    list: &mut Vec<T>,
    players: usize,
    seat: usize,
) -> &mut T {
    list.resize(list.len().max(players).max(seat + 1), T::default());
    &mut list[seat]
}

impl From<[u8; 32]> for MatchId {
    fn from(table: [u8; 32]) -> Self {
        Self(U256::from_be_bytes(table))
    }
}

impl fmt::Display for MatchId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl FromStr for MatchId {
    type Err = MatchIdError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let number = if text.bytes().all(|byte| byte.is_ascii_digit()) {
            U256::from_str_radix(text, 10).ok()
        } else {
            text.parse::<B256>().ok().map(|table| U256::from_be_bytes(table.0))
        };
        let number = number.filter(|number| !number.is_zero());
        number.map(Self).ok_or(MatchIdError)
    }
}

impl From<MatchId> for String {
    fn from(id: MatchId) -> Self {
        id.to_string()
    }
}

impl TryFrom<String> for MatchId {
    type Error = MatchIdError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}
