//! A fixed-capacity list of cards.

use cutcard_rules::Card;
use rand::RngExt;
use rand::rngs::StdRng;

/// Up to `CAPACITY` cards in order, stored without allocation.
#[derive(Clone, Copy)]
pub(super) struct CardBuffer<const CAPACITY: usize> {
    cards: [Card; CAPACITY],
    count: usize,
}

impl<const CAPACITY: usize> CardBuffer<CAPACITY> {
    pub const EMPTY: Self = Self { cards: [Card::new(0).unwrap(); CAPACITY], count: 0 };

    #[inline]
    pub fn from_cards(cards: impl Iterator<Item = Card>) -> Self {
        let mut buffer = Self::EMPTY;
        let mut count = 0;
        for (slot, card) in buffer.cards.iter_mut().zip(cards) {
            *slot = card;
            count += 1;
        }
        buffer.count = count;
        buffer
    }

    #[inline]
    pub fn as_slice(&self) -> &[Card] {
        &self.cards[..self.count]
    }

    #[inline]
    pub fn push(&mut self, card: Card) {
        self.cards[self.count] = card;
        self.count += 1;
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.count
    }

    #[inline]
    pub fn clear(&mut self) {
        self.count = 0;
    }

    /// Removes and returns `count` random cards, by a partial Fisher-Yates shuffle.
    #[inline]
    pub fn draw_cards(&mut self, count: usize, rng: &mut StdRng) -> &[Card] {
        for _ in 0..count {
            let index = rng.random_range(0..self.count as u32) as usize;
            self.count -= 1;
            self.cards.swap(index, self.count);
        }
        &self.cards[self.count..][..count]
    }
}

impl CardBuffer<52> {
    pub const FULL: Self = {
        let mut buffer = Self::EMPTY;
        while let Some(card) = Card::new(buffer.count as u8) {
            buffer.cards[buffer.count] = card;
            buffer.count += 1;
        }
        buffer
    };
}
