//! The start time and the finishing places of a sit-and-go.

use serde::Serialize;

use crate::primitives::{Id, Millis};

/// The data of a sit-and-go that has started.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct TournamentState {
    /// The time at which the first hand began.
    pub started: Option<Millis>,
    /// The eliminated players, in order of elimination.
    pub finishes: Vec<Finish>,
}

/// A player's result in a sit-and-go.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Finish {
    /// Public key of the player.
    pub id: Id,
    /// The finishing place, from 1. Tied players share the best of their places.
    pub place: u8,
}

/// Owns a [`TournamentState`], and makes every change to it.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct TournamentTracker(TournamentState);

impl_part!(TournamentTracker, TournamentState => TournamentState);

impl TournamentTracker {
    /// Records that a hand begins at `time`. The first hand starts the level clock.
    pub(super) fn record_hand_start(&mut self, time: Millis) {
        self.0.started.get_or_insert(time);
    }

    pub(super) fn record_finish(&mut self, id: Id, place: usize) {
        self.0.finishes.push(Finish { id, place: place as u8 });
    }
}
