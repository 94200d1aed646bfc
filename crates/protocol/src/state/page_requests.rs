//! The requests in the open page: each author's count, and the queue for the end of the hand.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Event, EventBuffer, TableState};
use crate::config::VerifiedTableConfig;
use crate::entry::Request;
use crate::primitives::{EntryViolation, Id, RequestViolation, Violation, require};

/// The maximum number of requests by one author in a page.
const MAX_REQUESTS_PER_AUTHOR: u32 = 32;

/// The maximum number of requests in a page by all authors who are neither seated nor the owner.
const MAX_UNSEATED_REQUESTS: u32 = 64;

/// The requests in the open page. Clones share the data until one of them changes.
#[derive(Clone, Default)]
pub(crate) struct PageRequests(Arc<PageRequestsInner>);

#[derive(Clone, Default)]
struct PageRequestsInner {
    counters: BTreeMap<Id, u32>,
    unseated_request_count: u32,
    queue: Vec<(Id, Request)>,
    /// The state with `queue` applied, against which the next request is validated.
    preview: Option<TableState>,
}

impl PageRequests {
    pub fn get_request_count(&self, author: Id) -> u32 {
        self.0.counters.get(&author).copied().unwrap_or(0)
    }

    pub fn get_queue(&self) -> &[(Id, Request)] {
        &self.0.queue
    }

    /// Counts a request by `author`, after checking its `counter` and the page's limits.
    pub fn record_request(
        &mut self,
        state: &TableState,
        author: Id,
        counter: u32,
    ) -> Result<(), Violation> {
        let expected = self.get_request_count(author);
        require!(counter == expected, EntryViolation::WrongRequestCounter { counter, expected });
        require!(
            counter < MAX_REQUESTS_PER_AUTHOR,
            RequestViolation::TooManyRequests { maximum: MAX_REQUESTS_PER_AUTHOR }
        );
        let inner = Arc::make_mut(&mut self.0);
        if state.find_seat(author).is_none() && author != state.owner {
            require!(
                inner.unseated_request_count < MAX_UNSEATED_REQUESTS,
                RequestViolation::TooManyUnseatedRequests
            );
            inner.unseated_request_count += 1;
        }
        inner.counters.insert(author, counter + 1);
        Ok(())
    }

    /// Queues `request` for the end of the hand, unless it is invalid for every result of the hand.
    pub fn enqueue_request(
        &mut self,
        config: &VerifiedTableConfig,
        state: &TableState,
        author: Id,
        request: &Request,
        events: &mut EventBuffer,
    ) -> Result<(), Violation> {
        let inner = Arc::make_mut(&mut self.0);
        let preview = inner.preview.get_or_insert_with(|| {
            // The final stacks are unknown, so assume the smallest that stay in play.
            let mut preview = state.clone();
            preview.seats.cap_stacks(1);
            preview
        });
        // A pending player who withdraws has no name afterwards.
        let previous_name = preview.find_name(author).cloned();
        preview.apply_request(config, author, request, &mut EventBuffer::default())?;
        events.push_event(Event::Queued {
            name: preview.find_name(author).cloned().or(previous_name),
            request: request.clone(),
        });
        inner.queue.push((author, request.clone()));
        Ok(())
    }

    /// Applies the queue to `state` in order. A request that the hand has made invalid expires.
    pub fn apply_queued(
        &self,
        config: &VerifiedTableConfig,
        state: &mut TableState,
        events: &mut EventBuffer,
    ) {
        for (author, request) in self.get_queue() {
            if let Err(violation) = state.apply_request(config, *author, request, events) {
                events.push_event(Event::RequestExpired {
                    id: *author,
                    name: state.find_name(*author).cloned(),
                    reason: violation.format_message(),
                });
            }
        }
    }
}
