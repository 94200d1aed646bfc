//! Queues and signs a seat's requests.

use super::{Notice, Seat};
use crate::config::Address;
use crate::entry::{OwnerCommand, Request};

impl Seat {
    /// Sets the address to which the escrow pays this player. The seat requests it before each
    /// `Sit`.
    pub fn set_payout(&mut self, address: Address) {
        self.requests.set_payout_address(address);
    }

    /// Queues `request`. The seat signs it again for each page until it is logged or refused.
    ///
    /// `Sit` accepts the current stakes. `SitIn` confirms a suspicious timeout, and is held while
    /// the seat could post no key. A correction is interpreted as a difference from the displayed
    /// stack, and is applied between hands.
    pub fn submit_request(&mut self, request: Request) {
        if !self.intercept_request(&request) {
            self.requests.push(request);
        }
    }

    /// Returns the requests that have not taken effect: first those that wait for a receipt or for
    /// the hand to end, then those that are not logged.
    pub fn iter_pending_requests(&self) -> impl Iterator<Item = &Request> {
        let awaiting_receipt = self
            .get_table()
            .and_then(|table| table.state().funding.as_ref()?.find_pending_request(self.id()));
        let awaiting_hand_end = self
            .get_table()
            .into_iter()
            .flat_map(|table| table.get_queued_requests())
            .filter(|(author, _)| *author == self.id())
            .map(|(_, request)| request);
        awaiting_receipt
            .into_iter()
            .chain(awaiting_hand_end)
            .chain(self.requests.iter())
            .chain(self.safeguards.corrections().iter_requests())
    }

    /// Whether every request has been logged or refused, held corrections included.
    pub fn has_sent_all_requests(&self) -> bool {
        self.requests.is_empty() && self.safeguards.corrections().is_idle()
    }

    /// Records the user's intent in `request`. Returns whether it is held, and must not be sent
    /// now.
    fn intercept_request(&mut self, request: &Request) -> bool {
        let id = self.id();
        let Some(replica) = &self.replica else { return false };
        let table = replica.table();
        match request {
            // Taking a seat accepts the stakes on display.
            Request::Sit(_) if table.state().find_seat(id).is_none() => {
                self.safeguards.accept_stakes(table.state().stakes);
            }
            Request::SitIn if table.state().find_seat(id).is_some() => {
                self.safeguards.confirm_timeout();
                // Sitting in without a key to post would only delay the other players' hands.
                let is_blocked = self.is_key_blocked();
                self.safeguards.set_sit_in_deferred(is_blocked);
                return is_blocked;
            }
            Request::SitOut | Request::Leave => self.safeguards.set_sit_in_deferred(false),
            Request::OwnerCommand { command: OwnerCommand::Pause } => {
                self.safeguards.corrections_mut().cancel_resume()
            }
            _ => return self.safeguards.corrections_mut().try_hold(table, id, request),
        }
        false
    }

    /// Signs the first queued request, unless its last entry can still be logged.
    pub(super) fn sign_request(&mut self) {
        let id = self.id();
        if self.requests.is_empty()
            || self
                .get_table()
                .is_some_and(|table| self.requests.find_in_flight(table, id).is_some())
            || !self.verify_pending()
        {
            return;
        }
        if let Some(body) = self.get_table().and_then(|table| self.requests.build_body(table, id)) {
            let entry = self.sign_and_send(body);
            self.requests.record_entry(entry);
        }
    }

    /// Handles the host's refusal of the first queued request.
    pub(super) fn handle_refused_request(&mut self, reason: String) {
        // A relayed request stays queued, and the cashiers measure how long it goes unlogged.
        if self.get_table().is_some_and(|table| self.requests.is_relayed(table)) {
            return;
        }
        let request = self.requests.pop();
        if request == Some(Request::OwnerCommand { command: OwnerCommand::Pause }) {
            // Held corrections wait for this pause, and would otherwise request it indefinitely.
            self.safeguards.corrections_mut().clear();
        }
        self.outputs.push_notice(Notice::Refused { request, reason });
    }
}
