//! Monte Carlo estimation of equity against unknown hands, in any game.

use cutcard_rules::{Card, Category, Dealing, Game, Ranking, Strength};
use rand::RngExt;
use rand::rngs::Xoshiro256PlusPlus;

use super::Sight;

/// The number of deals in one estimate, which gives a standard error of about 0.04.
const SAMPLE_COUNT: u32 = 120;

/// The rank of an eight, counting from the two.
const EIGHT: u8 = 6;

/// A hand that is completed with random cards. `used` is the bit mask of unavailable cards.
struct SampledHand<'a> {
    cards: &'a mut Vec<Card>,
    used: u64,
}

fn to_card_mask<'a>(cards: impl IntoIterator<Item = &'a Card>) -> u64 {
    cards.into_iter().fold(0, |mask, card| mask | 1 << card.index())
}

impl<'a> SampledHand<'a> {
    fn from_known_cards(known: &[Card], cards: &'a mut Vec<Card>, used: u64) -> Self {
        cards.clear();
        cards.extend_from_slice(known);
        Self { cards, used }
    }

    fn fill_to_size(&mut self, size: usize, rng: &mut Xoshiro256PlusPlus) {
        while self.cards.len() < size {
            let index = rng.random_range(0..52);
            if self.used >> index & 1 == 0 {
                self.used |= 1 << index;
                self.cards.extend(Card::new(index));
            }
        }
    }

    fn simulate_draws(
        &mut self,
        game: Game,
        size: usize,
        draw_count: usize,
        rng: &mut Xoshiro256PlusPlus,
    ) {
        self.fill_to_size(size, rng);
        for remaining_draws in (0..draw_count).rev() {
            let mut retained_slots =
                select_retained_slots(game, self.cards, remaining_draws == 0).reverse_bits();
            self.cards.retain(|_| {
                retained_slots = retained_slots.rotate_left(1);
                retained_slots & 1 == 1
            });
            self.fill_to_size(size, rng);
        }
    }
}

/// Counts the draws after `street`.
pub(super) fn count_later_draws(game: Game, street: usize) -> usize {
    game.get_streets()[street + 1..].iter().filter(|street| street.dealing == Dealing::Draw).count()
}

/// Estimates the player's share of the pot if every live hand reaches the showdown.
///
/// Each opponent is dealt from a separate deck without the known cards, so no game exhausts the
/// deck.
pub(super) fn estimate_equity(
    Sight { hand, player, cards, .. }: Sight<'_>,
    rng: &mut Xoshiro256PlusPlus,
) -> f64 {
    let game = hand.get_game();
    let board = hand.board();
    let iter_visible_cards =
        |other: usize| hand.get_hole_cards(other).iter().filter_map(|hole| hole.card);
    let others = (0..hand.player_count()).filter(|&other| other != player);
    let opponent_cards: Vec<Vec<Card>> = others
        .clone()
        .filter(|&other| hand.is_live(other))
        .map(|other| iter_visible_cards(other).collect())
        .collect();
    let visible_cards: Vec<Card> = others.flat_map(iter_visible_cards).collect();
    let deck = game.iter_deck().fold(0u64, |mask, card| mask | 1 << card.index());
    let dead_cards = !deck | to_card_mask(visible_cards.iter().chain(cards).chain(board));

    let hole_size = if game.is_stud() { 7 - board.len() } else { cards.len() };
    let board_size = if game.is_stud() {
        board.len()
    } else if game.has_board() {
        5
    } else {
        0
    };
    let own_draw_count = count_later_draws(game, hand.street());
    let opponent_draw_count = count_later_draws(game, 0).min(2);
    let mut sampled_board = Vec::new();
    let mut hole = Vec::new();
    let mut equity_sum = 0.0;
    for _ in 0..SAMPLE_COUNT {
        let mut sampled_board =
            SampledHand::from_known_cards(board, &mut sampled_board, dead_cards);
        sampled_board.fill_to_size(board_size, rng);
        let mut own = SampledHand::from_known_cards(cards, &mut hole, sampled_board.used);
        own.simulate_draws(game, hole_size, own_draw_count, rng);
        let used = own.used;
        let mut showdown = Showdown::new(compute_strengths(game, own.cards, sampled_board.cards));
        for known in &opponent_cards {
            let mut opponent = SampledHand::from_known_cards(known, &mut hole, used);
            opponent.simulate_draws(game, hole_size, opponent_draw_count, rng);
            showdown.add_opponent(compute_strengths(game, opponent.cards, sampled_board.cards));
            if showdown.is_lost() {
                break;
            }
        }
        equity_sum += showdown.compute_pot_share();
    }
    equity_sum / f64::from(SAMPLE_COUNT)
}

fn compute_strengths(game: Game, hole: &[Card], board: &[Card]) -> [Option<Strength>; 2] {
    [0, 1].map(|half| game.compute_strength(*game.get_rankings().get(half)?, hole, board))
}

/// The comparison of one hand with the opponents added so far, for the high and low halves.
struct Showdown {
    own_strengths: [Option<Strength>; 2],
    /// For each half, the number of tied hands including this one, or 0 if it is beaten or does not
    /// qualify.
    tie_counts: [u8; 2],
    has_low: bool,
}

impl Showdown {
    fn new(own: [Option<Strength>; 2]) -> Self {
        Self {
            own_strengths: own,
            tie_counts: own.map(|half| half.is_some().into()),
            has_low: own[1].is_some(),
        }
    }

    fn add_opponent(&mut self, opponent: [Option<Strength>; 2]) {
        self.has_low |= opponent[1].is_some();
        for ((tie_count, own), opponent) in
            self.tie_counts.iter_mut().zip(self.own_strengths).zip(opponent)
        {
            *tie_count = if *tie_count == 0 || opponent > own {
                0
            } else {
                *tie_count + u8::from(opponent == own)
            };
        }
    }

    fn is_lost(&self) -> bool {
        self.tie_counts == [0, 0]
    }

    fn compute_pot_share(&self) -> f64 {
        let [high, low] = self
            .tie_counts
            .map(|tie_count| if tie_count == 0 { 0.0 } else { 1.0 / f64::from(tie_count) });
        if self.has_low { (high + low) / 2.0 } else { high }
    }
}

/// Returns the bit mask of the slots to retain at a draw.
pub(super) fn select_retained_slots(game: Game, cards: &[Card], is_last_draw: bool) -> u8 {
    let ranking = game.get_rankings()[0];
    let all_slots = (1 << cards.len()) - 1;
    let slots = |predicate: &dyn Fn(usize, Card) -> bool| {
        cards
            .iter()
            .enumerate()
            .fold(0u8, |bits, (slot, &card)| bits | u8::from(predicate(slot, card)) << slot)
    };
    let highest_rank = cards.iter().map(|card| card.rank()).max().unwrap_or(0);
    match (ranking, ranking.compute_category(cards).unwrap_or(Category::HighCard)) {
        (Ranking::Badugi, _) => select_badugi_slots(cards, is_last_draw),
        (Ranking::DeuceToSeven, Category::HighCard)
            if highest_rank <= EIGHT + 1 + u8::from(is_last_draw) =>
        {
            all_slots
        }
        (Ranking::DeuceToSeven, _) => {
            let is_first =
                |slot, card: Card| cards.iter().take(slot).all(|other| other.rank() != card.rank());
            let low = slots(&|slot, card| {
                card.rank() <= EIGHT + u8::from(is_last_draw) && is_first(slot, card)
            });
            // Five such cards that make no low are a straight or a flush.
            if low == all_slots { slots(&|_, card| card.rank() < highest_rank) } else { low }
        }
        (_, Category::HighCard) => {
            let four_flush = slots(&|_, card| {
                cards.iter().filter(|other| other.suit() == card.suit()).count() == 4
            });
            if four_flush == 0 { slots(&|_, card| card.rank() == highest_rank) } else { four_flush }
        }
        (_, Category::Pair | Category::TwoPair | Category::Trips) => {
            slots(&|_, card| cards.iter().filter(|other| other.rank() == card.rank()).count() > 1)
        }
        _ => all_slots,
    }
}

/// Selects any badugi at the last draw, and otherwise the largest and lowest subset that could be
/// part of a strong one.
fn select_badugi_slots(cards: &[Card], is_last_draw: bool) -> u8 {
    let score_slots = |slots: u8| {
        let mut ranks = 0u16;
        let mut suits = 0u8;
        for (_, card) in cards.iter().enumerate().filter(|(slot, _)| slots >> slot & 1 == 1) {
            ranks |= 1 << ((card.rank() + 1) % 13);
            suits |= 1 << card.suit();
        }
        let count = slots.count_ones();
        // Counting from the ace: a whole badugi up to a jack, and part of one up to a nine.
        let limit = if count < 4 { 9 } else { 11 + 2 * u8::from(is_last_draw) };
        (ranks.count_ones() == count && suits.count_ones() == count && ranks >> limit == 0)
            .then_some((count, !ranks))
    };
    (0..1 << cards.len()).max_by_key(|&slots| score_slots(slots)).unwrap_or(0)
}
