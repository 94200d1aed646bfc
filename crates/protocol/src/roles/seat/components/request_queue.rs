//! A seat's unlogged requests, which are signed and sent one at a time.
//!
//! Two entries with the same page and counter exclude each other, so a request that is signed again
//! is never granted twice.

use std::collections::VecDeque;

use crate::config::Address;
use crate::entry::{Body, Entry, Request};
use crate::ledger::Page;
use crate::primitives::{Id, Signature};
use crate::table::Table;

#[derive(Default)]
pub(crate) struct RequestQueue {
    requests: VecDeque<Request>,
    /// The last entry signed for the first request.
    entry: Option<Entry>,
    payout_address: Option<Address>,
}

impl RequestQueue {
    pub fn set_payout_address(&mut self, address: Address) {
        self.payout_address = Some(address);
    }

    pub fn is_empty(&self) -> bool {
        self.requests.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = &Request> {
        self.requests.iter()
    }

    /// Appends `request`. A `Sit` is preceded by the `Payout` that an escrow table requires.
    pub fn push(&mut self, request: Request) {
        if let Some(address) = self.payout_address
            && matches!(request, Request::Sit(_))
        {
            self.requests.push_back(Request::Payout { address });
        }
        self.requests.push_back(request);
    }

    /// Removes the first request and its entry.
    pub fn pop(&mut self) -> Option<Request> {
        self.entry = None;
        self.requests.pop_front()
    }

    /// Removes and returns the first request, if `page` contains its entry.
    pub fn take_logged(&mut self, page: &Page) -> Option<Request> {
        let signature = self.entry.as_ref()?.signature;
        if page.entries.iter().any(|entry| entry.signature == signature) {
            self.pop()
        } else {
            None
        }
    }

    /// Replaces the queue by `request`, for which an earlier process signed `entry`.
    pub fn restore(&mut self, request: Request, entry: Entry) {
        self.requests = [request].into();
        self.entry = Some(entry);
    }

    /// Returns the body that `author` must sign for the first request to be valid at `table`.
    pub fn build_body(&self, table: &Table, author: Id) -> Option<Body> {
        Some(Body::Request {
            page: table.get_position().page,
            counter: table.next_counter(author),
            request: self.requests.front()?.clone(),
        })
    }

    /// Records the entry that was signed for [`RequestQueue::build_body`].
    pub fn record_entry(&mut self, entry: Entry) {
        self.entry = Some(entry);
    }

    /// Whether `signature` belongs to the first request's entry.
    pub fn has_signature(&self, signature: Signature) -> bool {
        self.entry.as_ref().is_some_and(|entry| entry.signature == signature)
    }

    /// Returns the first request's entry, if its page and counter are still current at `table`.
    pub fn find_in_flight(&self, table: &Table, author: Id) -> Option<&Entry> {
        self.entry.as_ref().filter(|entry| {
            matches!(entry.body, Body::Request { page, counter, .. }
                if page == table.get_position().page && counter == table.next_counter(author))
        })
    }

    /// Whether the cashiers relay the first request, and its entry is valid at `table`.
    pub fn is_relayed(&self, table: &Table) -> bool {
        matches!(self.requests.front(), Some(Request::Leave | Request::SitIn))
            && table.config().get_cashiers().is_some()
            && self.entry.as_ref().is_some_and(|entry| table.clone().apply(entry).is_ok())
    }
}
