//! The events that applying entries emits.

use std::sync::Arc;

use cutcard_rules::{Action, Chips};

use super::TableState;
use crate::entry::{OwnerCommand, Receipt, Request};
use crate::hand::{HandEvent, HandEventSink, HandRecord, HiddenCard, Step};
use crate::primitives::{Hash, Id, Name};

/// A change at a table, for display and logging.
#[derive(Clone, Debug)]
#[allow(missing_docs, reason = "each variant documents its fields")]
pub enum Event {
    /// The named player has requested a seat, and awaits the owner's approval.
    SeatRequested(Name),
    /// A player took `seat` with `stack`.
    Seated { id: Id, name: Name, seat: usize, stack: Chips },
    /// A player bought `chips` more.
    ToppedUp { name: Name, chips: Chips },
    /// A player left their seat, and was paid `chips`.
    Left { id: Id, name: Name, chips: Chips },
    /// The named player sat out.
    SatOut(Name),
    /// The named player sat in.
    SatIn(Name),
    /// A player turned straddling `on` or off.
    Straddles { name: Name, on: bool },
    /// The owner's `command` took effect. `subject` is the name of its target player.
    CommandApplied { command: OwnerCommand, subject: Option<Name> },
    /// A `request` was queued for the end of the hand.
    Queued { name: Option<Name>, request: Request },
    /// A queued or unpaid request of player `id` was rejected for `reason`.
    RequestExpired { id: Id, name: Option<Name>, reason: String },
    /// A request for chips awaits the cashiers' signatures on this receipt.
    ReceiptOpened(Receipt),
    /// A confirmed receipt expired, and was refunded to its player.
    Refunded(Receipt),
    /// A quorum of cashiers has signed the checkpoint of this page.
    Checkpointed(u64),
    /// A `cashier` reports that it has paid a `player` this `total` so far.
    Paid { cashier: Id, player: Id, total: Chips },
    /// A winner paid `chips` in rake.
    Raked { name: Name, chips: Chips },
    /// A sit-and-go has started.
    Started,
    /// A player finished the sit-and-go in `place`, from 1.
    Placed { id: Id, name: Name, place: usize },
    /// A player was paid a sit-and-go `prize`.
    Prize { name: Name, prize: Chips },
    /// All hand keys and the blinds have been posted.
    HandBegan(Arc<HandRecord>),
    /// An `action` was applied for the player with `name`, with `effect` as its result.
    Played { name: Option<Name>, action: Action, effect: cutcard_rules::Step },
    /// A player did not respond in time, so they forfeit the hand and sit out.
    TimedOut { id: Id, name: Name },
    /// The live seats have started a re-deal.
    Redealing,
    /// The host has closed a hand, and its result is verified.
    HandEnded(Arc<HandRecord>),
    /// A page has closed, and this is the next page's initial state.
    PageClosed(Arc<TableState>),
}

/// An [`Event`], or a detail that only the affected seat needs.
pub(crate) enum InternalEvent {
    Event(Event),
    DownCard { seat: usize, card: HiddenCard },
    Timeout(TimeoutRecord),
    Correction { id: Id, old_stack: Chips, new_stack: Chips },
}

/// One seat's timeout, with the step that it failed to answer.
pub(crate) struct TimeoutRecord {
    pub step_hash: Hash,
    pub step: Step,
    pub id: Id,
    pub name: Name,
}

/// The events emitted so far, in order.
#[derive(Default)]
pub(crate) struct EventBuffer(pub Vec<InternalEvent>);

impl EventBuffer {
    pub fn push(&mut self, event: InternalEvent) {
        self.0.push(event);
    }

    pub fn push_event(&mut self, event: Event) {
        self.push(InternalEvent::Event(event));
    }

    pub fn append_buffer(&mut self, mut other: Self) {
        self.0.append(&mut other.0);
    }

    pub fn into_events(self) -> Vec<Event> {
        self.0
            .into_iter()
            .filter_map(
                |event| {
                    if let InternalEvent::Event(event) = event { Some(event) } else { None }
                },
            )
            .collect()
    }
}

impl HandEventSink for EventBuffer {
    fn push_hand_event(&mut self, event: HandEvent) {
        match event {
            HandEvent::Began(record) => self.push_event(Event::HandBegan(record)),
            HandEvent::Played { name, action, effect } => {
                self.push_event(Event::Played { name, action, effect })
            }
            HandEvent::Redealing => self.push_event(Event::Redealing),
            HandEvent::DownCard { seat, card } => self.push(InternalEvent::DownCard { seat, card }),
        }
    }
}
