//! The outputs of a seat, and the queue that holds them until the driver polls.

use std::collections::VecDeque;

use super::{CashierShortfall, Consent, RollbackCause, Store, TimeoutCause};
use crate::entry::Request;
use crate::hand::{Ask, Decision, HandRecord};
use crate::messages::{Mail, ToHost};
use crate::primitives::{ChatText, Hash, Id, Millis, Name};
use crate::roles::replica::MisbehaviorEvidence;
use crate::state::Event;

/// An action for the driver of a [`Seat`](super::Seat). Outputs must be handled in order.
#[derive(Debug)]
pub enum Output {
    /// Change the seat's store.
    Store(Store),
    /// Send this to the host, once every earlier [`Output::Store`] is durable.
    Send(Box<ToHost>),
    /// Send `mail` to one of [`Seat::cashier_urls`](super::Seat::cashier_urls), once every earlier
    /// [`Output::Store`] is durable. Drop it if that cashier is not connected.
    Mail {
        /// The cashier's index in that list.
        cashier: usize,
        /// The message to encode and send.
        mail: Box<Mail>,
    },
    /// A verified table event. The record of a finished hand includes the player's own cards.
    Event(Event),
    /// Prompt the player, and pass the decision to
    /// [`Seat::submit_decision`](super::Seat::submit_decision).
    Decide(Box<Turn>),
    /// Information that concerns only this client.
    Notice(Notice),
    /// Close the host connection for this reason, and open a new one.
    Reconnect(String),
    /// Stop for this reason, which may be untrusted text from the host.
    Dismissed(String),
    /// Stop, alert the player, and save the evidence. The seat signs nothing more.
    Misbehavior(Box<MisbehaviorEvidence>),
}

/// A decision that the player owes.
#[derive(Clone, Debug)]
pub struct Turn {
    /// The step hash, which prevents a late decision from applying to another turn.
    pub id: Hash,
    /// The kind of decision, with its legal options.
    pub prompt: Ask,
    /// The hand so far, with the player's own cards.
    pub record: HandRecord,
    /// The player's index in `record`.
    pub player: usize,
}

/// Information for the user that is not in the ledger.
#[derive(Clone, Debug)]
#[allow(missing_docs, reason = "each variant documents its fields")]
pub enum Notice {
    /// The seat has received the whole log on a new connection to the host or, without one, to a
    /// cashier.
    CaughtUp,
    /// This request is in the log. It has taken effect, or waits for the hand to end.
    Logged(Request),
    /// The host refused `request`, or a response if that is `None`. `reason` is untrusted text.
    Refused { request: Option<Request>, reason: String },
    /// The turn timer expired, so the seat made this decision automatically.
    Idle(Decision),
    /// The hand was begun on another device, which alone has its secret.
    NoSecret,
    /// The stored hand is not resumed, because the store may be an older copy. The seat times out
    /// in it.
    HandForfeited(RollbackCause),
    /// A timeout of this `opponent`, or else of this seat, may be false, for this `cause`.
    SuspiciousTimeout { opponent: Option<Name>, cause: TimeoutCause },
    /// The stakes or the stack have risen. The seat passes until
    /// [`Seat::accept_consent`](super::Seat::accept_consent).
    ConsentRequired(Consent),
    /// The seat missed a hand because it reaches too few cashiers.
    TooFewCashiers(CashierShortfall),
    /// A tournament's ledger time has gained this `lead` on the seat's own clock.
    LedgerTimeAhead { lead: Millis },
    /// Identity `id` uses a `name` that the user first saw with `pinned_id`.
    NameMismatch { name: Name, id: Id, pinned_id: Id },
    /// Identity `id` uses a `name` that is blank, or looks like another at the table.
    AmbiguousName { name: Name, id: Id },
    /// A chat message from `author`, who has `name` at the table.
    Chat { author: Id, name: Option<Name>, text: ChatText },
}

/// The pending outputs, and whether the final one has been produced.
#[derive(Default)]
pub(super) struct OutputQueue {
    outputs: VecDeque<Output>,
    is_stopped: bool,
    /// The final output, while it waits for the seat to complete its work through the cashiers.
    deferred_stop: Option<Output>,
}

impl OutputQueue {
    pub fn is_empty(&self) -> bool {
        self.outputs.is_empty()
    }

    pub fn pop(&mut self) -> Option<Output> {
        self.outputs.pop_front()
    }

    pub fn push(&mut self, output: Output) {
        self.outputs.push_back(output);
    }

    pub fn extend(&mut self, outputs: Vec<Output>) {
        self.outputs.extend(outputs);
    }

    pub fn push_store(&mut self, store: Store) {
        self.push(Output::Store(store));
    }

    pub fn push_notice(&mut self, notice: Notice) {
        self.push(Output::Notice(notice));
    }

    pub fn send_to_host(&mut self, message: ToHost) {
        self.push(Output::Send(Box::new(message)));
    }

    pub fn send_to_cashier(&mut self, cashier_index: usize, message: Mail) {
        self.push(Output::Mail { cashier: cashier_index, mail: Box::new(message) });
    }

    pub fn discard_host_messages(&mut self) {
        self.outputs.retain(|output| !matches!(output, Output::Send(_)));
    }

    pub fn is_stopped(&self) -> bool {
        self.is_stopped
    }

    /// Discards pending host messages and prompts, and queues `final_output`.
    pub fn stop(&mut self, final_output: Output) {
        self.is_stopped = true;
        self.outputs.retain(|output| !matches!(output, Output::Send(_) | Output::Decide(_)));
        self.push(final_output);
    }

    pub fn has_deferred_stop(&self) -> bool {
        self.deferred_stop.is_some()
    }

    pub fn defer_stop(&mut self, final_output: Output) {
        self.deferred_stop = Some(final_output);
    }

    pub fn take_deferred_stop(&mut self) -> Option<Output> {
        self.deferred_stop.take()
    }
}
