//! Rejects chat messages that the host has forged or replayed.

use std::collections::VecDeque;

use crate::messages::Chat;
use crate::primitives::{Hash, Signature};

/// How many recent messages are checked for duplicates.
const DEDUP_CAPACITY: usize = 256;

#[derive(Default)]
pub(crate) struct ChatFilter {
    /// The first page that the seat received. A message from an earlier page is a replay.
    first_page: u64,
    /// Newest first.
    recent_signatures: VecDeque<Signature>,
}

impl ChatFilter {
    pub fn set_first_page(&mut self, page: u64) {
        self.first_page = page;
    }

    /// Returns whether `chat` is new and signed for `table_id`. If so, it will not be admitted
    /// again.
    pub fn try_admit(&mut self, chat: &Chat, table_id: Hash) -> bool {
        let is_admitted = chat.page >= self.first_page
            && !self.recent_signatures.contains(&chat.signature)
            && chat.is_signed(table_id);
        if is_admitted {
            self.recent_signatures.truncate(DEDUP_CAPACITY - 1);
            self.recent_signatures.push_front(chat.signature);
        }
        is_admitted
    }
}
