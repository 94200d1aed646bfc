//! A player's best hand. Its cards and name are computed on demand, because they cost more than the
//! rest of a showdown.

use serde::Serialize;

use super::{CardPool, Category, Ranking, Strength, find_subset, name, score};
use crate::card::{Card, iter_cards};

/// A player's best hand: the cards that play, and its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(as = "SerializedHolding"))]
#[serde(into = "SerializedHolding")]
pub struct Holding {
    pub(super) ranking: Ranking,
    pub(super) pool: CardPool,
    pub(super) strength: Strength,
}

impl Holding {
    /// Returns the best five cards (fewer in badugi, or before five are dealt), most significant
    /// first.
    pub fn list_cards(self) -> Vec<Card> {
        let Self { ranking, pool, strength } = self;
        let score = ranking.decode_score(strength);
        let has_strength = |set| ranking.compute_set_strength(set) == Some(strength);
        let set = match (ranking, pool) {
            (Ranking::Badugi, CardPool::Any(set)) => {
                find_subset(set, score.get_kickers().count_ones(), 0, &mut { has_strength })
            }
            _ => pool.find_hand(has_strength),
        };
        let set = set.expect("the strength is that of some of the pool's cards");
        let mut cards: Vec<Card> = iter_cards(set).collect();
        let straight = matches!(score.get_category(), Category::Straight | Category::StraightFlush);
        let ace_low = ranking.is_ace_low() || (straight && score.get_main_ranks() < 1 << 12);
        cards.sort_unstable_by_key(|card| {
            let same_rank_count = (set >> card.rank() & score::TWOS_MASK).count_ones();
            std::cmp::Reverse((same_rank_count, card.get_sort_key(ace_low)))
        });
        cards
    }

    /// Returns a name such as "kings and fours, ace kicker".
    pub fn format_name(self) -> String {
        name::format_score(self.ranking, self.ranking.decode_score(self.strength))
    }
}

/// A player's best hand: the cards that play, and its name.
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "Holding"))]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "Holding"))]
pub(crate) struct SerializedHolding {
    /// The best five cards (fewer in badugi, or before five are dealt), most significant first.
    cards: Vec<Card>,
    /// The name of the hand, such as "kings and fours, ace kicker".
    name: String,
}

impl From<Holding> for SerializedHolding {
    fn from(holding: Holding) -> Self {
        Self { cards: holding.list_cards(), name: holding.format_name() }
    }
}
