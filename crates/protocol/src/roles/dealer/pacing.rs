//! Decides when a hand begins and an idle page closes, so that players' requests can be logged
//! first.

use std::collections::BTreeSet;

use crate::primitives::{Id, Millis};
use crate::state::TableState;
use crate::table::Table;

/// How long an idle table waits after a request, for further requests.
const REQUEST_DEBOUNCE: Millis = 1_000;

/// How long after a page's first request the debounce ends, however many requests follow.
const MAX_REQUEST_DEBOUNCE: Millis = 3 * REQUEST_DEBOUNCE;

/// How long the next hand waits for a rebuy, or for a request that has missed its page.
const REQUEST_GRACE_PERIOD: Millis = 1_000;

/// The minimum interval between two grace periods for late requests.
const REQUEST_GRACE_INTERVAL: Millis = 5_000;

/// How often an idle table closes a page while a receipt is open, or its cashiers answer an exit.
const IDLE_PAGE_INTERVAL: Millis = 3_000;

/// How long before the end of the pause the next hand requests keys. Until then a player can leave
/// without owing a blind.
const SHUFFLE_LEAD_TIME: Millis = 1_200;

pub(super) struct Pacing {
    debounce_until: Millis,
    /// The players whose requests the next hand waits for.
    expected_requesters: BTreeSet<Id>,
    last_request_grace_at: Millis,
    /// When the page opened, or received its first request if the table was idle.
    page_opened_at: Millis,
    hand_ended_at: Option<Millis>,
    /// When the pause after the last hand ends.
    first_cards_at: Millis,
}

impl Pacing {
    pub fn new(now: Millis) -> Self {
        Self {
            debounce_until: now + REQUEST_DEBOUNCE,
            expected_requesters: BTreeSet::new(),
            last_request_grace_at: 0,
            page_opened_at: now,
            hand_ended_at: None,
            first_cards_at: 0,
        }
    }

    pub fn expects_requests(&self) -> bool {
        !self.expected_requesters.is_empty()
    }

    /// Makes the next hand wait for `author`, whose request missed its page. If a hand takes less
    /// than a round trip, the request would otherwise miss every page.
    pub fn handle_late_request(&mut self, author: Id, now: Millis) {
        if now >= self.last_request_grace_at + REQUEST_GRACE_INTERVAL {
            self.last_request_grace_at = now;
            self.expected_requesters.insert(author);
        }
    }

    pub fn handle_timely_request(&mut self, author: Id) {
        self.expected_requesters.remove(&author);
    }

    /// Restarts the debounce after an idle `table` has logged a request.
    pub fn restart_debounce(&mut self, table: &Table, now: Millis) {
        if table.count_non_routine_entries() == 1 {
            self.page_opened_at = now;
        }
        self.debounce_until =
            (now + REQUEST_DEBOUNCE).min(self.page_opened_at + MAX_REQUEST_DEBOUNCE);
    }

    pub fn handle_hand_start(&mut self) {
        self.expected_requesters.clear();
    }

    /// Starts the pause between hands once the hand at `table` has an outcome.
    pub fn observe_hand(&mut self, table: &Table, now: Millis) {
        if self.hand_ended_at.is_none()
            && table.get_hand().is_some_and(|record| record.hand.outcome().is_some())
        {
            self.hand_ended_at = Some(now);
        }
    }

    /// Handles the close of the page that began with `previous_state` and resulted in `table`.
    pub fn handle_page_close(
        &mut self,
        previous_state: &TableState,
        table: &Table,
        connected: &BTreeSet<Id>,
        now: Millis,
    ) {
        self.page_opened_at = now;
        let Some(hand_ended_at) = self.hand_ended_at.take() else {
            self.expected_requesters.clear();
            return;
        };
        self.first_cards_at = hand_ended_at + table.config().settings.timeouts.pause;
        // A connected player who has just lost their stack is likely to rebuy.
        let had_no_chips = |id| {
            previous_state
                .iter_occupants()
                .any(|(_, occupant)| occupant.id == id && occupant.stack == 0)
        };
        for (_, occupant) in table.state().iter_occupants() {
            if occupant.stack == 0 && !had_no_chips(occupant.id) && connected.contains(&occupant.id)
            {
                self.expected_requesters.insert(occupant.id);
            }
        }
    }

    /// Returns when the table stops waiting for further requests.
    pub fn get_request_deadline(&self) -> Millis {
        let grace_until =
            if self.expects_requests() { self.page_opened_at + REQUEST_GRACE_PERIOD } else { 0 };
        self.debounce_until.max(grace_until)
    }

    /// Returns the earliest time at which the next hand may begin.
    pub fn get_begin_time(&self) -> Millis {
        self.get_request_deadline().max(self.first_cards_at.saturating_sub(SHUFFLE_LEAD_TIME))
    }

    /// Returns when to close a page without requests, if the cashiers need pages to advance.
    pub fn get_idle_close_time(&self) -> Millis {
        self.page_opened_at + IDLE_PAGE_INTERVAL
    }

    pub fn first_cards_at(&self) -> Millis {
        self.first_cards_at
    }
}
