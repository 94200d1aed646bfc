//! Detects a seat store that was restored from an older copy.
//!
//! Such a seat has forgotten responses that it sent. A second response to one step can reveal its
//! cards.

use borsh::{BorshDeserialize, BorshSerialize};

use crate::primitives::Millis;

/// A hand is resumed only if its store was written more recently than this.
const MAX_STORE_AGE: Millis = 15 * 60 * 1000;

/// The precision of the persisted write time, which bounds the extra writes that it causes.
const WRITE_TIME_PRECISION: Millis = 10_000;

/// How many responses a seat has signed in one page. It never decreases, in the derived order.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, BorshSerialize, BorshDeserialize,
)]
pub struct ResponseCount {
    /// The page index.
    pub page: u64,
    /// The responses signed in that page.
    pub count: u32,
}

/// The copy of the [`ResponseCount`] that a driver stores outside the store, where a restore does
/// not reach it.
#[derive(Clone, Copy, Debug)]
pub enum RuntimeCounter {
    /// The platform has no such storage, as in a browser. Only the store's age is checked.
    Unsupported,
    /// No counter exists, as after a reboot.
    Missing,
    /// The last value written.
    Found(ResponseCount),
}

/// Why a seat does not resume the hand in its store.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RollbackCause {
    /// The runtime counter exceeds the store's count.
    StoreBehind,
    /// The runtime counter does not exist.
    CounterMissing,
    /// The store's last write is 15 minutes old or older.
    StoreExpired,
}

/// The persisted part of the rollback check.
#[derive(Clone, Default, PartialEq, BorshSerialize, BorshDeserialize)]
pub(crate) struct RollbackGuard {
    /// Wall-clock time of the last write. `None` in a store that was written before this check
    /// existed.
    written_at: Option<Millis>,
    /// No response is signed in this page or an earlier one.
    last_forfeited_page: Option<u64>,
}

impl RollbackGuard {
    pub fn record_write(&mut self, wall_clock: Millis) {
        if self
            .written_at
            .is_none_or(|previous| previous.abs_diff(wall_clock) >= WRITE_TIME_PRECISION)
        {
            self.written_at = Some(wall_clock);
        }
    }

    pub fn is_forfeited(&self, page: u64) -> bool {
        self.last_forfeited_page.is_some_and(|last| page <= last)
    }

    /// Returns a count that no copy of the store reaches in a forfeited page, so that restoring it
    /// again changes nothing.
    pub fn get_minimum_count(&self) -> ResponseCount {
        self.last_forfeited_page
            .map_or_else(ResponseCount::default, |page| ResponseCount { page, count: u32::MAX })
    }

    /// Compares a resumed store with `counter`, and forfeits every page in which it may have lost a
    /// response.
    pub fn detect_rollback(
        &mut self,
        stored: ResponseCount,
        has_hand_secret: bool,
        counter: RuntimeCounter,
        wall_clock: Millis,
    ) -> Option<RollbackCause> {
        let stored = stored.max(self.get_minimum_count());
        let (cause, page) = match (counter, self.written_at) {
            (RuntimeCounter::Found(sent), _) if sent > stored => {
                (RollbackCause::StoreBehind, sent.page)
            }
            // Without a secret no card is at risk. Without a write time the store never had a
            // counter.
            _ if !has_hand_secret => return None,
            (_, None) => return None,
            (RuntimeCounter::Missing, _) => (RollbackCause::CounterMissing, stored.page),
            // A counter from an earlier hand does not cover this one, which may have been played
            // elsewhere.
            (RuntimeCounter::Found(sent), _) if sent.page < stored.page => {
                (RollbackCause::CounterMissing, stored.page)
            }
            (_, Some(written_at)) if written_at.abs_diff(wall_clock) >= MAX_STORE_AGE => {
                (RollbackCause::StoreExpired, stored.page)
            }
            _ => return None,
        };
        self.last_forfeited_page = self.last_forfeited_page.max(Some(page));
        Some(cause)
    }
}
