//! Compares the rankings with two other evaluators: `rs_poker` for high hands, and `aya_poker` for
//! the rest.

use std::collections::BTreeMap;

use aya_poker::base::{Card as AyaCard, Hand as AyaHand};
use cutcard_rules::{Card, Game, Ranking, Strength};
use rand::{SeedableRng, rngs::StdRng, seq::SliceRandom};
use rs_poker::core::Rankable;

use crate::script::parse_cards;

/// Calls `visitor` with every extension of `hand` by `count` cards of `deck`.
fn for_each_hand(
    deck: &[Card],
    count: usize,
    hand: &mut Vec<Card>,
    visitor: &mut impl FnMut(&[Card]),
) {
    if count == 0 {
        return visitor(hand);
    }
    for (index, &card) in deck.iter().enumerate() {
        hand.push(card);
        for_each_hand(&deck[index + 1..], count - 1, hand, visitor);
        hand.pop();
    }
}

/// Maps each of an oracle's values to Cutcard's strength.
struct OracleComparison(Vec<Option<Option<Strength>>>);

impl OracleComparison {
    fn new() -> OracleComparison {
        OracleComparison(vec![None; 1 << 16])
    }

    fn record_hand(&mut self, hand: &[Card], ours: Option<Strength>, theirs: u16) {
        assert_eq!(*self.0[usize::from(theirs)].get_or_insert(ours), ours, "{hand:?}");
    }

    /// Checks that both evaluators order the hands identically, and returns the number of distinct
    /// values.
    fn count_classes(self) -> usize {
        let ours: Vec<_> = self.0.into_iter().flatten().collect();
        assert!(ours.is_sorted_by(|a, b| a < b));
        ours.len()
    }
}

/// Converts Cutcard's cards to the oracle's type.
fn build_aya_converter() -> impl Fn(&[Card]) -> AyaHand {
    let deck: Vec<AyaCard> =
        Card::iter_all().map(|card| card.to_string().parse().unwrap()).collect();
    move |hand| hand.iter().map(|card| deck[usize::from(card.index())]).collect()
}

fn count_classes(
    ranking: Ranking,
    deck: &[Card],
    size: usize,
    oracle: impl Fn(&AyaHand) -> u16,
) -> usize {
    let aya = build_aya_converter();
    let mut agreement = OracleComparison::new();
    for_each_hand(deck, size, &mut Vec::new(), &mut |hand| {
        agreement.record_hand(hand, ranking.compute_strength(hand), oracle(&aya(hand)))
    });
    agreement.count_classes()
}

fn build_full_deck() -> Vec<Card> {
    Card::iter_all().collect()
}

#[test]
fn high_ranking_matches_oracle() {
    let deck = build_full_deck();
    let theirs: Vec<rs_poker::core::Card> =
        deck.iter().map(|card| card.to_string().as_str().try_into().unwrap()).collect();
    for (size, expected) in [(5, 7462), (7, 4824)] {
        let mut classes = BTreeMap::new();
        let mut last = None;
        for_each_hand(&deck, size, &mut Vec::new(), &mut |hand| {
            let mut their_hand = [theirs[0]; 7];
            their_hand
                .iter_mut()
                .zip(hand)
                .for_each(|(slot, card)| *slot = theirs[usize::from(card.index())]);
            let pair @ (theirs, ours) =
                (their_hand[..size].rank(), Ranking::High.compute_strength(hand));
            if last.replace(pair) != Some(pair) {
                assert_eq!(*classes.entry(theirs).or_insert(ours), ours, "{hand:?}");
            }
        });
        assert!(classes.values().is_sorted_by(|a, b| a < b));
        assert_eq!(classes.len(), expected);
    }
}

#[test]
fn short_deck_ranking_matches_oracle() {
    let deck: Vec<Card> = "NS".parse::<Game>().unwrap().iter_deck().collect();
    let counts = [5, 7].map(|size| {
        count_classes(Ranking::ShortDeck, &deck, size, |hand| aya_poker::short_deck_rank(hand).0)
    });
    assert_eq!(counts[0], 1404);
}

#[test]
fn deuce_to_seven_matches_except_wheel() {
    let aya = build_aya_converter();
    let mut agreement = OracleComparison::new();
    let strength = |hand: &[Card]| Ranking::DeuceToSeven.compute_strength(hand);
    let wheels = ["Ac5d4h3s2c", "Ac5c4c3c2c"].map(|hand| strength(&parse_cards(hand)));
    for_each_hand(&build_full_deck(), 5, &mut Vec::new(), &mut |hand| {
        if [12, 0, 1, 2, 3].iter().all(|&rank| hand.iter().any(|card| card.rank() == rank)) {
            assert!(wheels.contains(&strength(hand)));
        } else {
            agreement.record_hand(hand, strength(hand), aya_poker::deuce_seven_rank(&aya(hand)).0);
        }
    });
    assert_eq!(agreement.count_classes(), 7462 - 2);
    for row in
        [["Ac6d4h3s2c", "Ac5d4h3s2c", "KcQdJhTs8c"], ["Ac6c4c3c2c", "Ac5c4c3c2c", "KcQcJcTc8c"]]
    {
        assert!(row.map(|hand| strength(&parse_cards(hand))).is_sorted_by(|a, b| a < b));
    }
}

#[test]
fn badugi_ranking_matches_oracle() {
    assert_eq!(
        count_classes(Ranking::Badugi, &build_full_deck(), 4, |hand| aya_poker::badugi_rank(hand)
            .0),
        1092
    );
}

#[test]
fn ace_to_five_ranking_matches_oracle() {
    let razz = |hand: &AyaHand| aya_poker::ace_five_rank(hand).0;
    let eight = |hand: &AyaHand| aya_poker::ace_five_rank(hand).to_lo_8_rank().0;
    assert_eq!(count_classes(Ranking::AceToFive, &build_full_deck(), 5, razz), 6175);
    assert_eq!(count_classes(Ranking::EightOrBetter, &build_full_deck(), 5, eight), 56 + 1);

    // Suits are irrelevant, so one hand represents each choice of seven ranks.
    let aya = build_aya_converter();
    let mut razzes = OracleComparison::new();
    let mut eights = OracleComparison::new();
    let mut hands = vec![Vec::new()];
    for rank in 0..13 {
        let suits =
            |count| (0..count).map(move |suit| Card::new((suit + rank) % 4 * 13 + rank).unwrap());
        let grown = |hand: Vec<Card>| {
            (0..=4).map(move |count| hand.iter().copied().chain(suits(count)).collect())
        };
        hands =
            hands.into_iter().flat_map(grown).filter(|hand: &Vec<Card>| hand.len() <= 7).collect();
    }
    hands.retain(|hand| hand.len() == 7);
    for hand in &hands {
        razzes.record_hand(hand, Ranking::AceToFive.compute_strength(hand), razz(&aya(hand)));
        eights.record_hand(hand, Ranking::EightOrBetter.compute_strength(hand), eight(&aya(hand)));
    }
    razzes.count_classes();
    assert_eq!((hands.len(), eights.count_classes()), (49_205, 56 + 1));
}

#[test]
fn omaha_ranking_matches_oracle() {
    let game: Game = "FO/8".parse().unwrap();
    let aya = build_aya_converter();
    let mut deck = build_full_deck();
    let mut rng = StdRng::seed_from_u64(4);
    let mut highs = OracleComparison::new();
    let mut lows = OracleComparison::new();
    for _ in 0..50_000 {
        deck.shuffle(&mut rng);
        let (hole, board) = deck[..9].split_at(4);
        let low = aya_poker::omaha_lo_rank(&aya(hole), &aya(board)).to_lo_8_rank().0;
        lows.record_hand(
            &deck[..9],
            game.compute_strength(Ranking::EightOrBetter, hole, board),
            low,
        );
        highs.record_hand(
            &deck[..9],
            game.compute_strength(Ranking::High, hole, board),
            aya_poker::omaha_rank(&aya(hole), &aya(board)).0,
        );
        let best = game.find_best_holding(Ranking::High, hole, board).unwrap().list_cards();
        assert_eq!((best.len(), best.iter().filter(|card| hole.contains(card)).count()), (5, 2));
    }
    assert!(highs.count_classes() > 2000);
    assert_eq!(lows.count_classes(), 56 + 1);
}

#[test]
fn best_cards_have_full_hand_strength() {
    use Ranking::*;
    let mut deck = build_full_deck();
    let mut rng = StdRng::seed_from_u64(5);
    for size in (1..=7).cycle().take(20_000) {
        deck.shuffle(&mut rng);
        for ranking in [High, ShortDeck, AceToFive, EightOrBetter, DeuceToSeven, Badugi] {
            let best = ranking
                .find_best_holding(&deck[..size])
                .and_then(|best| ranking.compute_strength(&best.list_cards()));
            assert_eq!(
                best,
                ranking.compute_strength(&deck[..size]),
                "{ranking:?} {:?}",
                &deck[..size]
            );
        }
    }
}

#[test]
fn formats_standard_hand_names() {
    use Ranking::*;
    for (ranking, hand, best, name) in [
        (High, "4dKs9cKh4sAd2c", "KsKh4s4dAd", "kings and fours, ace kicker"),
        (High, "Ad2c3c4h5s9dKd", "5s4h3c2cAd", "five-high straight"),
        (High, "AsKsQsJsTs9s", "AsKsQsJsTs", "royal flush"),
        (High, "6s6h6dAcAd", "6s6h6dAdAc", "sixes full of aces"),
        (High, "6s6h6d6cAd2c", "6s6h6d6cAd", "four sixes, ace kicker"),
        (High, "7c2d", "7c2d", "seven high, two kicker"),
        (ShortDeck, "Ad6c7c8h9s", "9s8h7c6cAd", "nine-high straight"),
        (AceToFive, "Ad2c3c4h5sKdKc", "5s4h3c2cAd", "5-4-3-2-A low"),
        (AceToFive, "AdAc3c3h5s5d7c", "AdAc7c5d3c", "pair of aces, seven kicker"),
        (DeuceToSeven, "Ad2c3c4h5s", "Ad5s4h3c2c", "A-5-4-3-2 low"),
        (Badugi, "Ad2c3h9s", "9s3h2cAd", "9-3-2-A badugi"),
        (Badugi, "Ad2d3h9s", "9s3hAd", "three-card 9-3-A"),
    ] {
        let holding = ranking.find_best_holding(&parse_cards(hand)).unwrap();
        assert_eq!(
            (holding.list_cards(), holding.format_name().as_str()),
            (parse_cards(best), name)
        );
    }
    assert_eq!(EightOrBetter.find_best_holding(&parse_cards("Ad2c3c4h9s")), None);
}
