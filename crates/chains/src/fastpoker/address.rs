//! Solana addresses, and those that the fast.poker program derives.

use std::fmt;
use std::str::FromStr;

use borsh::{BorshDeserialize, BorshSerialize};
use curve25519_dalek::edwards::CompressedEdwardsY;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use sha2::{Digest, Sha256};

use super::base58;

/// The fast.poker program on mainnet.
pub const PROGRAM: &str = "PokerXYdXL2SKNnfGbv1WE7vJHipTpNsfZbZeVvoJLn";
/// SPL Noop, which carries report chunks.
pub const NOOP_PROGRAM: &str = "noopb9bkMVfRPU8AsbpTUg8AQkHtKwMYZiFUjNRtMmV";
/// SPL Memo, which carries jackpot receipts.
pub const MEMO_PROGRAM: &str = "MemoSq4gqABAXKb96qnH8TysNcWxMyWCqXgDLGmfcHr";
/// MagicBlock's delegation program, which owns a table's accounts while it plays.
pub const DELEGATION_PROGRAM: &str = "DELeGGvXpWV2fqJUhqcF5ZSYMS4JTLjteaAMARRSaeSh";

/// The address of a wallet, an account or a program. The default, all zeros, means none.
#[derive(
    Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, BorshSerialize, BorshDeserialize,
)]
pub struct Address(pub [u8; 32]);

/// The text is not an address. The error omits it, because it may be a URL with an API key, passed
/// as the wrong argument.
#[derive(Debug, thiserror::Error)]
#[error("a Solana address is 32 bytes in base58, such as {PROGRAM}")]
pub struct AddressError;

impl FromStr for Address {
    type Err = AddressError;

    fn from_str(text: &str) -> Result<Self, AddressError> {
        let bytes = Some(text.trim()).filter(|text| text.len() <= 44).and_then(base58::decode);
        bytes.and_then(|bytes| bytes.try_into().ok()).map(Self).ok_or(AddressError)
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&base58::encode(&self.0))
    }
}

impl fmt::Debug for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Serialize for Address {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Address {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        <String as Deserialize>::deserialize(deserializer)?
            .parse()
            .map_err(serde::de::Error::custom)
    }
}

/// The seeds of a program-derived address. An [`Address`] field is the table's, unless stated
/// otherwise.
#[derive(Clone, Copy, Debug)]
pub enum Seeds {
    /// The table with this id.
    Table([u8; 32]),
    /// The head of the rolling chain.
    SlimBuffer(Address),
    /// The report that is being written.
    ReportBuffer(Address),
    /// How far that report has been copied to Solana.
    ReportFlush(Address),
    /// A sit-and-go's bounty points.
    DuelState(Address),
    /// The private deck.
    DeckState(Address),
    /// A seat.
    Seat(Address, u8),
    /// A seat's private cards.
    SeatCards(Address, u8),
    /// The sit-and-go pool of a game type and a tier.
    Pool(u8, u8),
    /// A table of the pool at this address, by index.
    PoolTable(Address, u8),
}

impl Seeds {
    /// Returns the address and its bump seed: the first hash, counting down from 255, that is not
    /// an Ed25519 point and so has no secret key.
    pub fn derive_address(self, program: Address) -> (Address, u8) {
        let (name, key, rest): (&str, &[u8], &[u8]) = match &self {
            Self::Table(id) => ("table", id, &[]),
            Self::SlimBuffer(table) => ("slim_buffer", &table.0, &[]),
            Self::ReportBuffer(table) => ("hand_report_buf", &table.0, &[]),
            Self::ReportFlush(table) => ("hand_report_flush", &table.0, &[]),
            Self::DuelState(table) => ("sng_duel", &table.0, &[]),
            Self::DeckState(table) => ("deck_state", &table.0, &[]),
            Self::Seat(table, seat) => ("seat", &table.0, &[*seat]),
            Self::SeatCards(table, seat) => ("seat_cards", &table.0, &[*seat]),
            Self::Pool(game, tier) => ("sng_pool", &[], &[*game, *tier]),
            Self::PoolTable(pool, index) => ("sng_table", &pool.0, &[*index]),
        };
        let hash = |bump| {
            Sha256::digest(
                [name.as_bytes(), key, rest, &[bump], &program.0, b"ProgramDerivedAddress"]
                    .concat(),
            )
        };
        (0..=u8::MAX)
            .rev()
            .map(|bump| (Address(hash(bump).into()), bump))
            .find(|(address, _)| CompressedEdwardsY(address.0).decompress().is_none())
            .expect("half of all hashes are off the curve")
    }
}
