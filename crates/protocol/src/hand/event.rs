//! The events that a hand produces.

use std::sync::Arc;

use cutcard_rules::Action;

use super::{HandRecord, HiddenCard};
use crate::primitives::Name;

/// A change to a hand in progress.
pub(crate) enum HandEvent {
    /// All keys are posted, and so are the blinds.
    Began(Arc<HandRecord>),
    /// The rules applied `action`. `name` is the acting or receiving player, if there is one.
    Played { name: Option<Name>, action: Action, effect: cutcard_rules::Step },
    /// The live seats started a re-deal.
    Redealing,
    /// `seat` received a face-down card.
    DownCard { seat: usize, card: HiddenCard },
}

/// Receives a hand's events in order.
pub(crate) trait HandEventSink {
    fn push_hand_event(&mut self, event: HandEvent);
}

/// Drops every event, for a trial application of a response.
pub(super) struct DiscardEvents;

impl HandEventSink for DiscardEvents {
    fn push_hand_event(&mut self, _: HandEvent) {}
}
