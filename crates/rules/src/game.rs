//! The supported games. Each is a variant and a betting limit, with a code and a name.

use std::{fmt, io, str::FromStr};

use borsh::{BorshDeserialize, BorshSerialize};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::card::{Card, build_card_set};
use crate::ranking::{CardPool, Holding, Ranking, Strength};
use crate::variant::*;
use Limit::{Fixed, No, Pot};

/// The betting structure.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Limit {
    /// No limit: a bet may be as large as the stack.
    No,
    /// Pot limit: a bet may be as large as the pot.
    Pot,
    /// Fixed limit: each street has one bet size.
    Fixed,
}

/// A variant with a betting limit. It is serialized as its code, and parsed from its code or a
/// name.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, BorshSerialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(type = "string"))]
pub struct Game(u8);

struct GameDefinition {
    code: &'static str,
    short_name: &'static str,
    name: &'static str,
    limit: Limit,
    variant: &'static Variant,
}

const fn row(
    code: &'static str,
    names: [&'static str; 2],
    limit: Limit,
    variant: &'static Variant,
) -> GameDefinition {
    GameDefinition { code, short_name: names[0], name: names[1], limit, variant }
}

/// A game's index in this table is its encoding in a ledger, so new games must be appended.
const GAME_DEFINITIONS: [GameDefinition; 20] = [
    row("NT", ["holdem", "No-limit hold'em"], No, &HOLDEM),
    row("FT", ["limit-holdem", "Fixed-limit hold'em"], Fixed, &HOLDEM),
    row("NS", ["short-deck", "No-limit short-deck hold'em"], No, &SHORT_DECK),
    row("PO", ["omaha", "Pot-limit Omaha"], Pot, &OMAHA),
    row("FO/8", ["omaha-hi-lo", "Fixed-limit Omaha hi-lo"], Fixed, &OMAHA_HIGH_LOW),
    row("F7S", ["stud", "Fixed-limit seven-card stud"], Fixed, &STUD),
    row("F7S/8", ["stud-hi-lo", "Fixed-limit seven-card stud hi-lo"], Fixed, &STUD_HIGH_LOW),
    row("FR", ["razz", "Fixed-limit razz"], Fixed, &RAZZ),
    row("N2L1D", ["single-draw", "No-limit 2-7 single draw"], No, &SINGLE_DRAW),
    row("F2L3D", ["triple-draw", "Fixed-limit 2-7 triple draw"], Fixed, &TRIPLE_DRAW),
    row("FB", ["badugi", "Fixed-limit badugi"], Fixed, &BADUGI),
    row("PT", ["pot-limit-holdem", "Pot-limit hold'em"], Pot, &HOLDEM),
    row("NO", ["no-limit-omaha", "No-limit Omaha"], No, &OMAHA),
    row("FO", ["limit-omaha", "Fixed-limit Omaha"], Fixed, &OMAHA),
    row("PO/8", ["pot-limit-omaha-hi-lo", "Pot-limit Omaha hi-lo"], Pot, &OMAHA_HIGH_LOW),
    row("N7S", ["no-limit-stud", "No-limit seven-card stud"], No, &STUD),
    row("P7S", ["pot-limit-stud", "Pot-limit seven-card stud"], Pot, &STUD),
    row("N5D", ["no-limit-draw", "No-limit five-card draw"], No, &DRAW),
    row("P5D", ["pot-limit-draw", "Pot-limit five-card draw"], Pot, &DRAW),
    row("F5D", ["draw", "Fixed-limit five-card draw"], Fixed, &DRAW),
];

impl Game {
    /// No-limit hold'em, the default.
    pub const HOLDEM: Game = Game(0);

    /// All games, starting with the eleven that PHH defines.
    pub const ALL: [Game; GAME_DEFINITIONS.len()] = {
        let mut all = [Game(0); GAME_DEFINITIONS.len()];
        let mut index = 0;
        while index < all.len() {
            all[index] = Game(index as u8);
            index += 1;
        }
        all
    };

    #[inline]
    fn get_definition(self) -> &'static GameDefinition {
        &GAME_DEFINITIONS[usize::from(self.0)]
    }

    #[inline]
    pub(crate) fn get_variant(self) -> &'static Variant {
        self.get_definition().variant
    }

    /// Returns the code, such as `NT` or `F7S/8`.
    pub fn get_code(self) -> &'static str {
        self.get_definition().code
    }

    /// Returns the display name, such as "No-limit hold'em".
    pub fn get_name(self) -> &'static str {
        self.get_definition().name
    }

    /// Returns the command-line name, such as `holdem`.
    pub fn get_short_name(self) -> &'static str {
        self.get_definition().short_name
    }

    /// Returns the betting structure.
    #[inline]
    pub fn get_limit(self) -> Limit {
        self.get_definition().limit
    }

    /// The maximum number of seats at a table.
    pub fn max_seats(self) -> usize {
        self.get_variant().max_seats
    }

    /// The maximum number of players in an imported hand. It may exceed [`Game::max_seats`].
    pub fn max_players(self) -> usize {
        self.get_variant().max_players
    }

    /// The streets, in order.
    pub fn get_streets(self) -> &'static [Street] {
        self.get_variant().streets
    }

    /// Returns the only ranking, or the high ranking followed by the low ranking.
    pub fn get_rankings(self) -> &'static [Ranking] {
        self.get_variant().rankings
    }

    /// Whether there is a flop.
    pub fn has_board(self) -> bool {
        self.get_streets().iter().any(|street| matches!(street.dealing, Dealing::Board(_)))
    }

    /// Whether the game uses up cards and a bring-in instead of a button and blinds.
    pub fn is_stud(self) -> bool {
        self.get_variant().opener == Opener::UpCards
    }

    /// Whether players discard and draw.
    pub fn has_draws(self) -> bool {
        self.get_streets().iter().any(|street| street.dealing == Dealing::Draw)
    }

    /// Iterates over the deck in index order: 52 cards, or 36 in short deck.
    pub fn iter_deck(self) -> impl Iterator<Item = Card> + Clone {
        Card::iter_all().filter(move |&card| self.contains_card(card))
    }

    /// The number of cards in the deck.
    pub fn deck_size(self) -> usize {
        52 - 4 * usize::from(self.get_variant().lowest_rank)
    }

    #[inline]
    pub(crate) fn contains_card(self, card: Card) -> bool {
        card.rank() >= self.get_variant().lowest_rank
    }

    /// Returns the strength of `hole` and `board` under `ranking`, applying the game's rule on how
    /// many hole cards play. Returns `None` if no low qualifies, if `hole` is empty, or if there
    /// are more cards than the game deals.
    pub fn compute_strength(
        self,
        ranking: Ranking,
        hole: &[Card],
        board: &[Card],
    ) -> Option<Strength> {
        ranking.compute_pool_strength(self.build_card_pool(hole, board)?)
    }

    /// Returns the best hand. Returns `None` in the same cases as [`Game::compute_strength`].
    pub fn find_best_holding(
        self,
        ranking: Ranking,
        hole: &[Card],
        board: &[Card],
    ) -> Option<Holding> {
        ranking.find_best_in_pool(self.build_card_pool(hole, board)?)
    }

    /// Names the best hand in `hole` and `board`, with the low after the high: "pair of aces, king
    /// kicker; 8-6-4-2-A low".
    pub fn describe_holding(self, hole: &[Card], board: &[Card]) -> String {
        let holdings = self
            .get_rankings()
            .iter()
            .filter_map(|&ranking| self.find_best_holding(ranking, hole, board));
        holdings.map(Holding::format_name).collect::<Vec<_>>().join("; ")
    }

    fn build_card_pool(self, hole: &[Card], board: &[Card]) -> Option<CardPool> {
        let variant = self.get_variant();
        let max_cards = if variant.two_from_hole { 9 } else { 7 };
        (!hole.is_empty() && hole.len() + board.len() <= max_cards).then(|| {
            variant.build_card_pool(
                build_card_set(hole.iter().copied()),
                build_card_set(board.iter().copied()),
            )
        })
    }
}

/// The error for text that is not a game.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0:?} is not a game; the games are {games}", games = format_game_list())]
pub struct ParseGameError(String);

fn format_game_list() -> String {
    GAME_DEFINITIONS.map(|row| format!("{} ({})", row.short_name, row.code)).join(", ")
}

impl FromStr for Game {
    type Err = ParseGameError;

    /// Parses a code or either name, ignoring case, spaces and punctuation.
    fn from_str(text: &str) -> Result<Game, ParseGameError> {
        fn normalize_name(text: &str) -> impl Iterator<Item = char> {
            text.chars().filter(|c| c.is_alphanumeric()).map(|c| c.to_ascii_lowercase())
        }
        let is_named = |game: &Game| {
            [game.get_code(), game.get_short_name(), game.get_name()]
                .into_iter()
                .any(|name| normalize_name(name).eq(normalize_name(text)))
        };
        Game::ALL
            .into_iter()
            .find(is_named)
            .ok_or_else(|| ParseGameError(text.chars().take(40).collect()))
    }
}

impl fmt::Display for Game {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.get_code())
    }
}

impl fmt::Debug for Game {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Serialize for Game {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.get_code())
    }
}

impl<'de> Deserialize<'de> for Game {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Game, D::Error> {
        <String as Deserialize>::deserialize(deserializer)?.parse().map_err(de::Error::custom)
    }
}

impl BorshDeserialize for Game {
    fn deserialize_reader<R: io::Read>(reader: &mut R) -> io::Result<Game> {
        let index = usize::from(u8::deserialize_reader(reader)?);
        Game::ALL
            .get(index)
            .copied()
            .ok_or_else(|| io::Error::new(io::ErrorKind::InvalidData, "unknown game"))
    }
}

#[cfg(feature = "schema")]
impl schemars::JsonSchema for Game {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "Game".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({ "type": "string", "enum": Game::ALL.map(Game::get_code) })
    }
}
