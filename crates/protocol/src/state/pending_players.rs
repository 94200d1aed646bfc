//! Seat requests that await the owner's approval.

use serde::Serialize;

use crate::entry::SeatRequest;
use crate::primitives::{Id, RequestViolation, Violation, require};

/// The maximum number of players who may await approval at once.
pub const MAX_PENDING_PLAYERS: usize = 32;

/// A player who awaits the owner's approval.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct PendingPlayer {
    /// Public key of the player.
    pub id: Id,
    /// The request that approval will grant.
    #[serde(flatten)]
    pub application: SeatRequest,
}

/// The players who await approval, oldest first.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct PendingPlayers(Vec<PendingPlayer>);

impl_part!(PendingPlayers, Vec<PendingPlayer>);

impl PendingPlayers {
    pub(super) fn find_request(&self, id: Id) -> Option<&SeatRequest> {
        self.0.iter().find(|player| player.id == id).map(|player| &player.application)
    }

    pub(super) fn add_player(&mut self, id: Id, request: &SeatRequest) -> Result<(), Violation> {
        require!(self.find_request(id).is_none(), RequestViolation::AlreadyPending);
        require!(
            self.0.len() < MAX_PENDING_PLAYERS,
            RequestViolation::TooManyPendingPlayers { maximum: MAX_PENDING_PLAYERS }
        );
        self.0.push(PendingPlayer { id, application: request.clone() });
        Ok(())
    }

    pub(super) fn remove_player(&mut self, id: Id) -> Option<PendingPlayer> {
        let index = self.0.iter().position(|player| player.id == id)?;
        Some(self.0.remove(index))
    }

    pub(super) fn clear(&mut self) {
        self.0.clear();
    }
}
