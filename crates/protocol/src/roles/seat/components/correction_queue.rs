//! Applies the owner's stack corrections between hands.
//!
//! A `Correct` command carries a total, and one that is logged during a hand overwrites that hand's
//! result. A request is valid for a whole page, so only a paused table guarantees that no hand
//! begins first. The queue therefore stores a difference, pauses the table, sends the total, and
//! resumes the table.

use std::collections::VecDeque;

use borsh::{BorshDeserialize, BorshSerialize};
use cutcard_rules::Chips;

use crate::config::MAX_BUY_IN;
use crate::entry::{OwnerCommand, Request};
use crate::primitives::Id;
use crate::table::Table;

#[derive(Clone, PartialEq, BorshSerialize, BorshDeserialize)]
struct HeldCorrection {
    /// The request as the owner entered it.
    request: Request,
    player: Id,
    difference: i64,
}

#[derive(Clone, Default, PartialEq, BorshSerialize, BorshDeserialize)]
pub(crate) struct CorrectionQueue {
    held: VecDeque<HeldCorrection>,
    /// Whether this queue paused the table, and so must resume it.
    must_resume: bool,
}

fn build_request(command: OwnerCommand) -> Request {
    Request::OwnerCommand { command }
}

impl CorrectionQueue {
    /// Holds `request` if it is a correction that the table could grant to `author`. Returns
    /// whether it did.
    pub fn try_hold(&mut self, table: &Table, author: Id, request: &Request) -> bool {
        let &Request::OwnerCommand { command: OwnerCommand::Correct { player, stack } } = request
        else {
            return false;
        };
        let settings = &table.config().settings;
        let is_allowed = author == table.state().owner
            && settings.tournament.is_none()
            && settings.cashiers.is_none()
            && stack <= MAX_BUY_IN;
        // Any other correction goes to the host unchanged, which refuses it with the reason.
        let Some(displayed_stack) = table.get_displayed_stack(player).filter(|_| is_allowed) else {
            return false;
        };
        // Both totals refer to the displayed stack, so the later one replaces the earlier one.
        self.held.retain(|held| held.player != player);
        let difference = stack as i64 - displayed_stack as i64;
        self.held.push_back(HeldCorrection { request: request.clone(), player, difference });
        true
    }

    pub fn iter_requests(&self) -> impl Iterator<Item = &Request> {
        self.held.iter().map(|held| &held.request)
    }

    pub fn is_idle(&self) -> bool {
        self.held.is_empty() && !self.must_resume
    }

    pub fn clear(&mut self) {
        *self = Self::default();
    }

    /// Leaves the table paused afterwards, because the owner has asked for a pause too.
    pub fn cancel_resume(&mut self) {
        self.must_resume = false;
    }

    /// Returns the next command to send. Call it only when all earlier requests have been logged or
    /// refused.
    pub fn poll_request(&mut self, table: &Table, author: Id) -> Option<Request> {
        let state = table.state();
        let has_pause_queued = table
            .get_queued_requests()
            .iter()
            .any(|(_, request)| *request == build_request(OwnerCommand::Pause));
        if state.paused || author != state.owner || state.closed {
            // If the table has a new owner or has closed, the host refuses the command and the user
            // sees why.
            let Some(held) = self.held.pop_front() else {
                return std::mem::take(&mut self.must_resume)
                    .then(|| build_request(OwnerCommand::Resume));
            };
            let current_stack = table.get_displayed_stack(held.player).unwrap_or(0);
            let stack = Chips::saturating_add_signed(current_stack, held.difference);
            Some(build_request(OwnerCommand::Correct { player: held.player, stack }))
        } else if self.held.is_empty() {
            self.must_resume = false;
            None
        } else if has_pause_queued {
            None
        } else {
            self.must_resume = true;
            Some(build_request(OwnerCommand::Pause))
        }
    }
}
