//! Scores a card set with bit operations on its four suits, so no lookup tables are needed.

use super::Category::{self, *};
use crate::card::iter_bits;

/// The thirteen ranks of one suit.
pub(super) const SUIT_MASK: u32 = 0x1fff;
/// The lowest rank of every suit.
pub(super) const TWOS_MASK: u64 = 1 | 1 << 13 | 1 << 26 | 1 << 39;

/// A category, the bitmask of its ranks and the bitmask of kickers, packed so that a higher hand
/// compares greater.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Score(pub u32);

/// The straight, if any, in which the ace plays low.
#[derive(Clone, Copy)]
pub(super) enum Wheel {
    None,
    FiveHigh,
    NineHigh,
}

impl Score {
    fn new(category: Category, main: u32, kickers: u32) -> Score {
        Score((category as u32) << 26 | main << 13 | kickers)
    }

    pub fn get_category(self) -> Category {
        [HighCard, Pair, TwoPair, Trips, Straight, Flush, FullHouse, Quads, StraightFlush]
            [(self.0 >> 26) as usize]
    }

    pub fn get_main_ranks(self) -> u32 {
        self.0 >> 13 & SUIT_MASK
    }

    pub fn get_kickers(self) -> u32 {
        self.0 & SUIT_MASK
    }

    pub fn swap_flush_and_full_house(self) -> Score {
        match self.get_category() {
            Flush => Score::new(FullHouse, self.get_main_ranks(), self.get_kickers()),
            FullHouse => Score::new(Flush, self.get_main_ranks(), self.get_kickers()),
            _ => self,
        }
    }
}

fn split_suits(set: u64) -> [u32; 4] {
    [0, 13, 26, 39].map(|shift| (set >> shift) as u32 & SUIT_MASK)
}

/// Returns the `count` highest bits of `ranks`.
fn take_top_ranks(mut ranks: u32, count: u32) -> u32 {
    for _ in count..ranks.count_ones() {
        ranks &= ranks - 1;
    }
    ranks
}

/// Returns the bit of the top rank of the best straight in `ranks`.
fn find_straight(ranks: u32, wheel: Wheel) -> Option<u32> {
    let low_ace = match wheel {
        Wheel::None => 0,
        Wheel::FiveHigh => ranks >> 12,
        Wheel::NineHigh => ranks >> 12 << 4,
    };
    let row = ranks << 1 | low_ace;
    (row & row >> 1 & row >> 2 & row >> 3 & row >> 4).checked_ilog2().map(|lowest| 8 << lowest)
}

/// Moves each ace below its two.
pub(super) fn rotate_aces_low(set: u64) -> u64 {
    (set & !(TWOS_MASK << 12)) << 1 | (set >> 12 & TWOS_MASK)
}

/// Scores the highest hand in `set`, ignoring straights and flushes.
pub(super) fn score_groups(set: u64) -> Score {
    let [c, d, h, s] = split_suits(set);
    let any = c | d | h | s;
    let twice = (c & d) | (h & s) | ((c | d) & (h | s));
    let thrice = (c & d & (h | s)) | (h & s & (c | d));
    let quads = c & d & h & s;
    let with_kickers =
        |category, main: u32, count| Score::new(category, main, take_top_ranks(any & !main, count));
    if twice == 0 {
        with_kickers(HighCard, 0, 5)
    } else if quads != 0 {
        with_kickers(Quads, quads, 1)
    } else if twice.is_power_of_two() {
        if thrice == 0 { with_kickers(Pair, twice, 3) } else { with_kickers(Trips, thrice, 2) }
    } else if thrice == 0 {
        with_kickers(TwoPair, take_top_ranks(twice, 2), 1)
    } else {
        let trips = take_top_ranks(thrice, 1);
        Score::new(FullHouse, trips, take_top_ranks(twice ^ trips, 1))
    }
}

/// Scores the highest hand in `set`. With at most seven cards, a straight or flush excludes a full
/// house and quads, so those need no check.
pub(super) fn score_high(set: u64, wheel: Wheel) -> Score {
    let suits @ [c, d, h, s] = split_suits(set);
    if let Some(suited) = suits.into_iter().find(|suit| suit.count_ones() >= 5) {
        return match find_straight(suited, wheel) {
            Some(rank) => Score::new(StraightFlush, rank, 0),
            None => Score::new(Flush, 0, take_top_ranks(suited, 5)),
        };
    }
    find_straight(c | d | h | s, wheel)
        .map_or_else(|| score_groups(set), |rank| Score::new(Straight, rank, 0))
}

/// The five lowest different ranks, with aces low, if none is above an eight.
pub(super) fn score_eight_or_better(set: u64) -> Option<Score> {
    let [c, d, h, s] = split_suits(rotate_aces_low(set));
    let ranks = (c | d | h | s) & 0xff;
    let spare = ranks.count_ones().checked_sub(5)?;
    Some(Score::new(HighCard, 0, ranks ^ take_top_ranks(ranks, spare)))
}

/// Returns the ranks of the best badugi: the most distinct ranks from distinct suits, and among
/// those the lowest.
pub(super) fn find_badugi_ranks(set: u64) -> u32 {
    fn extend_badugi(taken: u32, suits: &[u32]) -> u32 {
        let Some((&suit, rest)) = suits.split_first() else { return taken };
        iter_bits(u64::from(suit & !taken))
            .map(|rank| extend_badugi(taken | rank as u32, rest))
            .fold(extend_badugi(taken, rest), |a, b| {
                std::cmp::min_by_key(a, b, |&ranks| (ranks.count_zeros(), ranks))
            })
    }
    extend_badugi(0, &split_suits(set))
}
