//! Verifies a seat's pending entries, then stores and reports their effects.

use super::components::OwnEvent;
use super::{Notice, Output, Seat, StoredPage};
use crate::ledger::Page;
use crate::primitives::{RefereeViolation, Violation, encode};
use crate::roles::replica::{Progress, Replica};
use crate::state::{Event, InternalEvent};

impl Seat {
    /// Verifies all pending entries and queues their outputs. Returns `false` if verification
    /// failed or the seat has stopped.
    pub(super) fn verify_pending(&mut self) -> bool {
        if self.outputs.is_stopped() {
            return false;
        }
        let Some(replica) = &mut self.replica else { return true };
        let seat_index = replica.table().state().find_seat(self.identity.id());
        match replica.verify_pending() {
            Ok(Some(progress)) => self.handle_progress(progress, seat_index),
            Ok(None) => {}
            Err(error) => {
                self.handle_update_error(error);
                return false;
            }
        }
        !self.outputs.is_stopped()
    }

    /// Stores and reports `progress`. `seat_index` is this identity's seat before those entries.
    fn handle_progress(&mut self, progress: Progress, mut seat_index: Option<usize>) {
        let Progress { events, closed_page } = progress;
        // Reports are queued last, so that the driver stores the entries before it displays them.
        let mut reports = Vec::new();
        let mut has_invalid_card = false;
        for internal_event in events.0 {
            match internal_event {
                InternalEvent::DownCard { seat, card } if seat_index == Some(seat) => {
                    match self.signer.decrypt_card(&card) {
                        Some(card) => self.hand_view.add_down_card(card),
                        None => has_invalid_card = true,
                    }
                }
                InternalEvent::DownCard { .. } => {}
                InternalEvent::Timeout(timeout) => {
                    reports.extend(self.review_timeout(timeout).map(Output::Notice))
                }
                InternalEvent::Correction { id, old_stack, new_stack } if id == self.id() => {
                    self.apply_own_event(OwnEvent::Corrected { old_stack, new_stack });
                }
                InternalEvent::Correction { .. } => {}
                InternalEvent::Event(event) => {
                    reports.push(Output::Event(self.handle_event(event, &mut seat_index)))
                }
            }
        }
        let page = closed_page.as_ref().or(self.replica.as_ref().map(Replica::page));
        if let Some(request) = page.and_then(|page| self.requests.take_logged(page)) {
            reports.push(Output::Notice(Notice::Logged(request)));
        }
        let stored_page = closed_page.map(|page| self.finish_page(&page));
        self.store_log(stored_page);
        self.store_safeguards();
        reports.extend(self.review_table_state().into_iter().map(Output::Notice));
        self.outputs.extend(reports);
        if let Some(replica) = &self.replica
            && let Some(violation) = replica
                .table()
                .detect_withheld_salts()
                .or_else(|| self.build_invalid_card_violation(replica).filter(|_| has_invalid_card))
        {
            self.handle_update_error(replica.report_violation(violation));
        }
    }

    /// Applies `event` to the components and to `seat_index`. Returns the event to report.
    fn handle_event(&mut self, event: Event, seat_index: &mut Option<usize>) -> Event {
        self.safeguards.track_corrections(&event);
        match event {
            Event::HandEnded(record) => {
                return Event::HandEnded(self.hand_view.finish_hand(record, self.identity.id()));
            }
            Event::Seated { id, seat, .. } if id == self.id() => *seat_index = Some(seat),
            Event::Left { id, .. } if id == self.id() => _ = self.apply_own_event(OwnEvent::Left),
            _ => {}
        }
        event
    }

    /// Resets the per-page state of each component, and returns `page` as it is to be stored.
    fn finish_page(&mut self, page: &Page) -> StoredPage {
        self.signer.handle_page_close();
        self.persistence.handle_page_close();
        self.safeguards.handle_page_close();
        StoredPage {
            number: page.initial_state.page,
            bytes: encode(page),
            down_cards: self.hand_view.take_down_cards(),
        }
    }

    /// Returns the violation for a down card that fails to decrypt, or `None` if another device has
    /// the hand secret.
    fn build_invalid_card_violation(&self, replica: &Replica) -> Option<Violation> {
        let table = replica.table();
        let seat_index = table.state().find_seat(self.id())?;
        self.signer.matches_party(table.get_hand_state()?, seat_index).then(|| {
            Violation::from(RefereeViolation::OwnCardMismatch)
                .with_hand(table.hand_number())
                .with_host_author(table.config().host)
        })
    }
}
