//! The actions with which the host begins a hand, enforces a timeout and closes a page.

use cutcard_deck::KeyPost;
use cutcard_rules::Chips;
use serde::Serialize;

use crate::primitives::{Millis, Parties, serialize_hex};

/// An action that only the host may take.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum HostAction {
    /// Begin a hand, by opening the step in which the ready seats post keys.
    Begin {
        /// The host's Unix time.
        time: Millis,
        /// The host's own key for the hand.
        #[serde(serialize_with = "serialize_hex")]
        key: KeyPost,
    },
    /// Time out every seat that has not responded to the current step.
    Timeout {
        /// The seats that have not responded.
        seats: Parties,
    },
    /// Close the page.
    Close {
        /// The host's Unix time.
        time: Millis,
        /// The hand's final stacks, from the button's left. Empty if there was no hand.
        stacks: Vec<Chips>,
    },
}
