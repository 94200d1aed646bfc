//! Tests the cards that were dealt face up against a uniform deal.
//!
//! Shown hands are excluded, because players choose what to show. A board card or a stud up card is
//! public whatever its value. Each is compared with a uniform draw from the cards not yet public,
//! so the differences between counts and expectations have mean zero, however the players choose to
//! end a hand.

use cutcard_rules::{Action, Card, Face, Hand, Receiver};
use serde::Serialize;
use statrs::distribution::{ChiSquared, ContinuousCDF};

use super::list_unseen_cards;
use crate::history::replay_actions;

/// The minimum expected count of each card for which the chi-square approximation holds.
const MIN_EXPECTED_COUNT: u64 = 5;

/// The uniformity tests of the face-up cards, for one deck size.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct DeckTest {
    /// The number of cards in the deck.
    pub deck: usize,
    /// The number of cards that were dealt face up.
    pub cards: u64,
    /// The minimum value of `cards`. Below it, the tests are `None`.
    pub needed: u64,
    /// The test of each card's count.
    pub by_card: Option<ChiSquare>,
    /// The test of each rank's count.
    pub by_rank: Option<ChiSquare>,
    /// The test of each suit's count.
    pub by_suit: Option<ChiSquare>,
}

/// Pearson's test of counts against their expectations.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct ChiSquare {
    /// The chi-square statistic.
    pub chi_square: f64,
    /// The degrees of freedom.
    pub degrees: usize,
    /// The probability that a uniform deal gives a statistic at least as large.
    pub p: f64,
}

#[derive(Clone, Debug)]
pub(super) struct OpenCards {
    count: u64,
    /// For each card, its count minus its expected count.
    excess: [f64; 52],
    /// The sum of the variances of `excess`.
    variance: f64,
}

impl Default for OpenCards {
    fn default() -> OpenCards {
        OpenCards { count: 0, excess: [0.0; 52], variance: 0.0 }
    }
}

impl OpenCards {
    pub fn add_hand(&mut self, hand: &Hand) {
        replay_actions(hand, |before, action, _| {
            let open: Vec<Card> = match *action {
                Action::DealBoard { ref cards } => cards.clone(),
                Action::DealHole { player, ref cards } if before.get_game().is_stud() => {
                    let deals = before
                        .list_pending_deals()
                        .into_iter()
                        .filter(|deal| deal.to == Receiver::Player(player));
                    let faces = deals.flat_map(|deal| deal.faces);
                    faces
                        .zip(cards)
                        .filter_map(|(face, card)| card.filter(|_| face == Face::Up))
                        .collect()
                }
                _ => return,
            };
            let mut pool = list_unseen_cards(before);
            for card in open {
                let probability = 1.0 / pool.len() as f64;
                pool.iter()
                    .for_each(|other| self.excess[usize::from(other.index())] -= probability);
                pool.retain(|&other| other != card);
                self.excess[usize::from(card.index())] += 1.0;
                self.count += 1;
                self.variance = self.variance + 1.0 - probability;
            }
        });
    }

    pub fn merge(&mut self, other: &OpenCards) {
        self.count += other.count;
        self.variance += other.variance;
        self.excess.iter_mut().zip(other.excess).for_each(|(sum, excess)| *sum += excess);
    }

    /// Tests the counts for a deck of `deck` cards. Returns `None` if no card was dealt face up.
    pub fn test_uniformity(&self, deck: usize) -> Option<DeckTest> {
        let needed = MIN_EXPECTED_COUNT * deck as u64;
        let test_groups = |groups: usize, group: fn(Card) -> u8| {
            let mut sums = [0.0; 52];
            Card::iter_all()
                .zip(self.excess)
                .for_each(|(card, excess)| sums[usize::from(group(card))] += excess);
            // By symmetry the variance is spread evenly over the `deck - 1` directions in which the
            // counts can move.
            let scale = self.variance / (deck - 1) as f64 * (deck / groups) as f64;
            let chi_square = sums.iter().map(|sum| sum * sum).sum::<f64>() / scale;
            let degrees = groups - 1;
            (self.count >= needed).then(|| ChiSquare {
                chi_square,
                degrees,
                p: compute_upper_tail(chi_square, degrees),
            })
        };
        let by_card = test_groups(deck, Card::index);
        let by_rank = test_groups(deck / 4, Card::rank);
        let by_suit = test_groups(4, Card::suit);
        (self.count > 0).then_some(DeckTest {
            deck,
            cards: self.count,
            needed,
            by_card,
            by_rank,
            by_suit,
        })
    }
}

/// Returns the probability that a chi-square variable with `degrees` degrees of freedom exceeds
/// `statistic`.
fn compute_upper_tail(statistic: f64, degrees: usize) -> f64 {
    ChiSquared::new(degrees as f64).expect("every test has at least two groups").sf(statistic)
}

#[cfg(test)]
mod tests {
    #[test]
    fn tail_matches_published_critical_values() {
        for (statistic, degrees, p) in [
            (7.815, 3, 0.05),
            (26.217, 12, 0.01),
            (68.669, 51, 0.05),
            (0.0, 51, 1.0),
            (999.0, 3, 0.0),
        ] {
            assert!(
                (super::compute_upper_tail(statistic, degrees) - p).abs() < 1e-4,
                "{statistic} on {degrees}"
            );
        }
    }
}
