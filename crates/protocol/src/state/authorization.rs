//! Rejects the commands with which an owner who also plays could take other players' money.

use super::TableState;
use crate::entry::{OwnerCommand, Request};
use crate::primitives::{CommandViolation, Violation, require};

impl TableState {
    /// Rejects `request` if it is such a command. Nothing in a hand changes the result, so the
    /// check also holds for a queued request.
    pub(crate) fn check_command_allowed(&self, request: &Request) -> Result<(), Violation> {
        match request {
            // The last remaining player would win first prize.
            Request::OwnerCommand { command: OwnerCommand::Remove { .. } } => {
                require!(self.tournament.is_none(), CommandViolation::TournamentRemoval);
            }
            // Clients join each hand automatically, so the owner could raise the blinds only for
            // the hands in which others post them.
            Request::OwnerCommand { command: OwnerCommand::Stakes { .. } } => {
                require!(self.funding.is_none(), CommandViolation::StakesChangeWithCashiers);
            }
            _ => {}
        }
        Ok(())
    }
}
