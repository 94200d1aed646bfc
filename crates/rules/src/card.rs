//! The 52 cards, and their two-letter names.

use std::{fmt, io, str::FromStr};

use borsh::{BorshDeserialize, BorshSerialize};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

const RANKS: &[u8; 13] = b"23456789TJQKA";
const SUITS: &[u8; 4] = b"cdhs";

/// A playing card, written as rank and suit: `As`, `Td`, `2c`. Cards are ordered by
/// [`Card::index`].
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, BorshSerialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(type = "string"))]
pub struct Card(u8);

impl Card {
    pub(crate) const LOWEST: Card = Card(0);

    /// Returns the card with `index`, or `None` if `index` is 52 or more.
    pub const fn new(index: u8) -> Option<Card> {
        if index < 52 { Some(Card(index)) } else { None }
    }

    /// Iterates over all 52 cards in index order.
    pub fn iter_all() -> impl DoubleEndedIterator<Item = Card> + ExactSizeIterator + Clone {
        (0..52).map(Card)
    }

    /// Parses the ASCII letters `rank` and `suit`, ignoring case.
    pub fn from_ascii(rank: u8, suit: u8) -> Option<Card> {
        let rank = RANKS.iter().position(|&letter| letter == rank.to_ascii_uppercase())?;
        let suit = SUITS.iter().position(|&letter| letter == suit.to_ascii_lowercase())?;
        Some(Card((suit * 13 + rank) as u8))
    }

    /// `13 * suit + rank`.
    pub const fn index(self) -> u8 {
        self.0
    }

    /// 0 for a two, up to 12 for an ace.
    pub const fn rank(self) -> u8 {
        self.0 % 13
    }

    /// 0 to 3 for clubs, diamonds, hearts and spades. A higher suit wins a tie-break.
    pub const fn suit(self) -> u8 {
        self.0 / 13
    }

    /// Returns a key that orders cards by rank and then by suit. With `ace_low`, aces sort first.
    pub(crate) const fn get_sort_key(self, ace_low: bool) -> u8 {
        (if ace_low { (self.rank() + 1) % 13 } else { self.rank() }) * 4 + self.suit()
    }

    /// Returns the set that contains only this card. A card set is a `u64` with 13 bits for each
    /// suit.
    pub(crate) const fn to_bitmask(self) -> u64 {
        1 << self.0
    }
}

/// Returns the bitmask of `cards`.
pub(crate) fn build_card_set(cards: impl IntoIterator<Item = Card>) -> u64 {
    cards.into_iter().fold(0, |set, card| set | card.to_bitmask())
}

/// Iterates over the set bits of `set` as one-bit masks, lowest first.
pub(crate) fn iter_bits(mut set: u64) -> impl Iterator<Item = u64> + Clone {
    std::iter::from_fn(move || {
        let lowest = set.isolate_lowest_one();
        set ^= lowest;
        (lowest != 0).then_some(lowest)
    })
}

/// Iterates over the cards in the bitmask `set`, in index order.
pub(crate) fn iter_cards(set: u64) -> impl Iterator<Item = Card> + Clone {
    iter_bits(set).map(|bit| Card(bit.trailing_zeros() as u8))
}

/// The error for text that is not a card.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0:?} is not a card: write a rank (2-9, T, J, Q, K, A) and a suit (c, d, h, s)")]
pub struct ParseCardError(String);

impl FromStr for Card {
    type Err = ParseCardError;

    fn from_str(text: &str) -> Result<Card, ParseCardError> {
        match *text.as_bytes() {
            [rank, suit] => Card::from_ascii(rank, suit),
            _ => None,
        }
        .ok_or_else(|| ParseCardError(text.chars().take(16).collect()))
    }
}

impl fmt::Display for Card {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let letters = [RANKS[usize::from(self.rank())], SUITS[usize::from(self.suit())]];
        f.pad(std::str::from_utf8(&letters).map_err(|_| fmt::Error)?)
    }
}

impl fmt::Debug for Card {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Serialize for Card {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Card {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Card, D::Error> {
        <String as Deserialize>::deserialize(deserializer)?.parse().map_err(de::Error::custom)
    }
}

impl BorshDeserialize for Card {
    fn deserialize_reader<R: io::Read>(reader: &mut R) -> io::Result<Card> {
        Card::new(u8::deserialize_reader(reader)?).ok_or_else(|| {
            io::Error::new(io::ErrorKind::InvalidData, "a card's index must be below 52")
        })
    }
}

#[cfg(feature = "schema")]
impl schemars::JsonSchema for Card {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "Card".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({ "type": "string", "pattern": "^[2-9TJQKA][cdhs]$" })
    }
}
