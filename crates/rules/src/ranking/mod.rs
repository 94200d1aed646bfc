//! Hand rankings: comparing hands, and finding the cards that play.

mod holding;
mod name;
mod score;

use crate::card::{Card, build_card_set, iter_bits};
pub use holding::Holding;
#[cfg(feature = "schema")]
pub(crate) use holding::SerializedHolding;
use score::{Score, Wheel};

/// An ordering of poker hands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Ranking {
    /// The usual order, from high card to straight flush.
    High,
    /// The order for 36 cards: a flush beats a full house, and A-6-7-8-9 is the lowest straight.
    ShortDeck,
    /// The lowest hand wins. Aces are low; straights and flushes do not count.
    AceToFive,
    /// Ace-to-five, where only five different ranks up to an eight qualify.
    EightOrBetter,
    /// The lowest hand wins. Aces are high, straights and flushes count, and A-5-4-3-2 is no
    /// straight.
    DeuceToSeven,
    /// The most cards of different ranks and suits, and then the lowest. Aces are low.
    Badugi,
}

/// The kinds of five-card hand, in the usual order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Category {
    /// No pair, straight or flush.
    HighCard,
    /// Two cards of one rank.
    Pair,
    /// Two pairs.
    TwoPair,
    /// Three cards of one rank.
    Trips,
    /// Five ranks in a row.
    Straight,
    /// Five cards of one suit.
    Flush,
    /// Trips and a pair.
    FullHouse,
    /// Four cards of one rank.
    Quads,
    /// Five ranks in a row in one suit.
    StraightFlush,
}

/// The comparable value of a hand. Within one [`Ranking`] the greater strength wins, including in
/// low games.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Strength(u32);

/// The cards from which a player makes a hand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum CardPool {
    /// Any five cards of this bitmask.
    Any(u64),
    /// Exactly two hole cards and three of the board.
    Omaha { hole: u64, board: u64 },
}

impl Ranking {
    /// Returns the strength of the best hand in `cards`. Returns `None` unless there are 1 to 7
    /// cards, or if no low qualifies.
    pub fn compute_strength(self, cards: &[Card]) -> Option<Strength> {
        self.compute_pool_strength(CardPool::from_cards(cards)?)
    }

    /// Returns the best hand in `cards`. Returns `None` in the same cases as
    /// [`Ranking::compute_strength`].
    pub fn find_best_holding(self, cards: &[Card]) -> Option<Holding> {
        self.find_best_in_pool(CardPool::from_cards(cards)?)
    }

    /// Returns the category of the best hand in `cards`. A badugi is [`Category::HighCard`].
    pub fn compute_category(self, cards: &[Card]) -> Option<Category> {
        self.compute_strength(cards).map(|strength| self.decode_score(strength).get_category())
    }

    /// Whether low cards win.
    pub const fn is_low(self) -> bool {
        !matches!(self, Ranking::High | Ranking::ShortDeck)
    }

    pub(crate) const fn is_ace_low(self) -> bool {
        matches!(self, Ranking::AceToFive | Ranking::EightOrBetter | Ranking::Badugi)
    }

    pub(crate) fn compute_pool_strength(self, pool: CardPool) -> Option<Strength> {
        match pool {
            CardPool::Any(set) => self.compute_set_strength(set),
            CardPool::Omaha { .. } => {
                let mut best = None;
                pool.find_hand(|five| {
                    best = best.max(self.compute_set_strength(five));
                    false
                });
                best
            }
        }
    }

    pub(crate) fn find_best_in_pool(self, pool: CardPool) -> Option<Holding> {
        Some(Holding { ranking: self, pool, strength: self.compute_pool_strength(pool)? })
    }

    fn compute_set_strength(self, set: u64) -> Option<Strength> {
        Some(Strength(match self {
            Ranking::High => score::score_high(set, Wheel::FiveHigh).0,
            Ranking::ShortDeck => {
                score::score_high(set, Wheel::NineHigh).swap_flush_and_full_house().0
            }
            Ranking::AceToFive => {
                !find_lowest_score(set, |five| score::score_groups(score::rotate_aces_low(five))).0
            }
            Ranking::EightOrBetter => !score::score_eight_or_better(set)?.0,
            Ranking::DeuceToSeven => {
                !find_lowest_score(set, |five| score::score_high(five, Wheel::None)).0
            }
            Ranking::Badugi => {
                let ranks = score::find_badugi_ranks(score::rotate_aces_low(set));
                ranks.count_ones() << 13 | (ranks ^ score::SUIT_MASK)
            }
        }))
    }

    /// Inverts the mapping from score to strength in [`Ranking::compute_set_strength`].
    fn decode_score(self, Strength(strength): Strength) -> Score {
        match self {
            Ranking::High => Score(strength),
            Ranking::ShortDeck => Score(strength).swap_flush_and_full_house(),
            Ranking::AceToFive | Ranking::EightOrBetter | Ranking::DeuceToSeven => Score(!strength),
            Ranking::Badugi => Score(!strength & score::SUIT_MASK),
        }
    }
}

impl CardPool {
    fn from_cards(cards: &[Card]) -> Option<CardPool> {
        (1..=7).contains(&cards.len()).then(|| CardPool::Any(build_card_set(cards.iter().copied())))
    }

    /// Returns the first hand from this pool that satisfies `predicate`.
    fn find_hand(self, mut predicate: impl FnMut(u64) -> bool) -> Option<u64> {
        match self {
            CardPool::Any(set) => find_subset(set, set.count_ones().min(5), 0, &mut predicate),
            CardPool::Omaha { hole, board } => {
                let from_hole = hole.count_ones().min(2);
                let from_board = board.count_ones().min(3);
                let mut found = None;
                find_subset(hole, from_hole, 0, &mut |two| {
                    found = find_subset(board, from_board, two, &mut predicate);
                    found.is_some()
                });
                found
            }
        }
    }
}

/// Returns the first union of `taken` and `count` cards of `set` that satisfies `predicate`.
fn find_subset(
    mut set: u64,
    count: u32,
    taken: u64,
    predicate: &mut impl FnMut(u64) -> bool,
) -> Option<u64> {
    if count == 0 {
        return predicate(taken).then_some(taken);
    }
    let choices = (set.count_ones() + 1).saturating_sub(count);
    iter_bits(set).take(choices as usize).find_map(|bit| {
        set ^= bit;
        find_subset(set, count - 1, taken | bit, predicate)
    })
}

/// Returns the lowest `score` of any five cards of `set`.
fn find_lowest_score(set: u64, score: impl Fn(u64) -> Score) -> Score {
    let mut lowest = Score(u32::MAX);
    CardPool::Any(set).find_hand(|five| {
        lowest = lowest.min(score(five));
        false
    });
    lowest
}
