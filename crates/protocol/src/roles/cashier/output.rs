//! The outputs of a cashier, and the queue that holds them until the driver polls.

use std::collections::VecDeque;
use std::io;

use super::components::{ClosedPage, TimeViolation};
use crate::entry::Entry;
use crate::messages::{Mail, ToHost};
use crate::primitives::Violation;
use crate::state::Certificate;
use crate::table::LogPosition;

/// An action for the driver of a [`Cashier`](super::Cashier). Outputs must be handled in order.
#[derive(Debug)]
pub enum CashierOutput {
    /// In one transaction, durable before any later output: append `pages` and replace the
    /// snapshot.
    Persist {
        /// The pages that have closed since the last snapshot.
        pages: Vec<ClosedPage>,
        /// The state from which [`Cashier::new`](super::Cashier::new) resumes.
        snapshot: Vec<u8>,
    },
    /// Send this to the host.
    ToHost(Box<ToHost>),
    /// Send this on the connection to the cashier with this index in the table configuration.
    ToPeer(usize, Mail),
    /// Send this to every client that has logged in to this cashier.
    Broadcast(Mail),
    /// Send this to the other cashiers that have logged in to this cashier.
    BroadcastToPeers(Mail),
    /// Pay the amounts due by this checkpoint, and report them with
    /// [`Cashier::record_payment`](super::Cashier::record_payment).
    Pay(Box<Certificate>),
    /// Close the host connection for this reason, and open a new one.
    Reconnect(ReconnectReason),
    /// Log this warning for the operator.
    Warn(CashierWarning),
}

/// Why a cashier closes its host connection.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum ReconnectReason {
    #[error("the host's message cannot be read: {0}")]
    UndecodableMessage(io::Error),
    #[error(
        "the host's update starts at entry {} of page {}, but the local log ends at entry {} of \
         page {}",
        from.entries, from.page, tip.entries, tip.page
    )]
    SkippedEntries { from: LogPosition, tip: LogPosition },
    #[error("refused: {0}")]
    InvalidUpdate(Violation),
    /// The host is closing the connection. `reason` is its untrusted text.
    #[error("{reason}")]
    ClosedByHost { reason: String },
}

/// An event that a cashier's operator should know of.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum CashierWarning {
    /// `reason` is the host's untrusted text.
    #[error("the host refused an entry: {reason}")]
    EntryRefused { reason: String },
    #[error("the host has signed two histories; voting to close the table")]
    Fork,
    #[error("{0}; voting to close on the previous checkpoint")]
    TimeViolation(TimeViolation),
    #[error("a quorum has voted to close the table without its host")]
    ClosingQuorum,
}

#[derive(Default)]
pub(super) struct OutputQueue {
    outputs: VecDeque<CashierOutput>,
    /// `Some` if a snapshot must be persisted, with the pages that have closed since the last one.
    unpersisted_pages: Option<Vec<ClosedPage>>,
}

impl OutputQueue {
    /// Whether no output is queued. A persist request does not count.
    pub fn is_empty(&self) -> bool {
        self.outputs.is_empty()
    }

    pub fn pop(&mut self) -> Option<CashierOutput> {
        self.outputs.pop_front()
    }

    pub fn push(&mut self, output: CashierOutput) {
        self.outputs.push_back(output);
    }

    pub fn push_warning(&mut self, warning: CashierWarning) {
        self.push(CashierOutput::Warn(warning));
    }

    pub fn send_to_host(&mut self, message: ToHost) {
        self.push(CashierOutput::ToHost(Box::new(message)));
    }

    pub fn send_entry_to_peers(&mut self, entry: &Entry) {
        self.push(CashierOutput::BroadcastToPeers(Mail::Entry(Box::new(entry.clone()))));
    }

    /// Makes the cashier persist a snapshot before it returns any other output.
    pub fn request_persist(&mut self) {
        self.unpersisted_pages.get_or_insert_default();
    }

    /// Requests a snapshot, and persists `page` in the same transaction.
    pub fn persist_page(&mut self, page: ClosedPage) {
        self.unpersisted_pages.get_or_insert_default().push(page);
    }

    pub fn take_persist_request(&mut self) -> Option<Vec<ClosedPage>> {
        self.unpersisted_pages.take()
    }
}
