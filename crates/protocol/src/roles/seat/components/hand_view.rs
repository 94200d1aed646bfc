//! The player's private view of a hand: the public record plus their own down cards.

use std::sync::Arc;

use cutcard_rules::Card;

use crate::hand::HandRecord;
use crate::primitives::Id;

#[derive(Default)]
pub(crate) struct HandView {
    /// The player's decrypted cards in the open page, in the order dealt.
    down_cards: Vec<Card>,
    last_hand: Option<Arc<HandRecord>>,
}

impl HandView {
    pub fn add_down_card(&mut self, card: Card) {
        self.down_cards.push(card);
    }

    pub fn take_down_cards(&mut self) -> Vec<Card> {
        std::mem::take(&mut self.down_cards)
    }

    /// Returns `record` with the down cards filled in for `own_id`, or `None` if they do not fit
    /// it.
    pub fn add_own_cards(&self, record: &HandRecord, own_id: Id) -> Option<HandRecord> {
        record.with_known_cards(own_id, &self.down_cards)
    }

    /// Retains `record` as the last hand, and returns it with the down cards filled in.
    pub fn finish_hand(&mut self, record: Arc<HandRecord>, own_id: Id) -> Arc<HandRecord> {
        let record = self.add_own_cards(&record, own_id).map_or(record, Arc::new);
        self.last_hand.insert(record).clone()
    }

    /// Returns `current_hand` once it has cards, and until then the last hand.
    pub fn get_visible_hand(
        &self,
        current_hand: Option<&HandRecord>,
        own_id: Id,
    ) -> Option<Arc<HandRecord>> {
        let Some(record) = current_hand.filter(|record| !record.hand.actions().is_empty()) else {
            return self.last_hand.clone();
        };
        Some(Arc::new(self.add_own_cards(record, own_id).unwrap_or_else(|| record.clone())))
    }
}
