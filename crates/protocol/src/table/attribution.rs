//! Attributes the violation of a rejected entry to its author, where the signature proves it.

use super::Table;
use crate::entry::{Body, Entry};
use crate::primitives::{EntryViolation, Id, Violation};

impl Table {
    /// Adds the hand number to `violation`, and the author of `entry` if they signed it for the
    /// current log position.
    pub(super) fn attribute_violation(&self, entry: &Entry, violation: Violation) -> Violation {
        let violation =
            if !entry.author.has_signed(entry.compute_digest(self.id()), &entry.signature) {
                Violation::from(EntryViolation::InvalidSignature {
                    index: self.entry_count,
                    page: self.state.page,
                })
            } else if !self.is_current(&entry.body) {
                self.build_stale_entry_error()
            } else if self.may_have_been_moved(entry) {
                violation
            } else {
                Violation {
                    author: Some(entry.author),
                    who: Some(self.format_author(entry.author)),
                    ..violation
                }
            };
        violation.with_hand(self.hand_number())
    }

    /// Whether `entry` could be a valid entry that another party moved or replayed. A request's
    /// author cannot know which entries will precede it, and all responses to a parallel step share
    /// one step hash.
    fn may_have_been_moved(&self, entry: &Entry) -> bool {
        match entry.body {
            Body::Request { .. } | Body::Attest { .. } => true,
            Body::Response { .. } => {
                self.get_step().is_parallel() && self.find_awaited_party(entry.author).is_none()
            }
            Body::HostAction { .. } => false,
        }
    }

    pub(super) fn build_stale_entry_error(&self) -> Violation {
        Violation::from(EntryViolation::WrongLogPosition {
            index: self.entry_count,
            page: self.state.page,
        })
    }

    fn format_author(&self, id: Id) -> String {
        match (self.state.find_account(id), self.state.find_seat(id)) {
            _ if id == self.config.host => "the host".into(),
            (Some(account), Some(seat)) => format!("{} (seat {})", account.name, seat + 1),
            (Some(account), None) => account.name.to_string(),
            (None, _) => format!("stranger {}", id.format_short()),
        }
    }

    pub(super) fn build_out_of_turn_error(&self) -> Violation {
        let names: Vec<_> = self
            .get_awaited_parties()
            .iter()
            .filter_map(|party| self.get_party_id(party))
            .map(|id| self.format_author(id))
            .collect();
        let awaited = if names.is_empty() { vec!["the host".into()] } else { names };
        EntryViolation::OutOfTurn { step: self.get_step(), awaited }.into()
    }
}
