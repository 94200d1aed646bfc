//! The seats, their occupants and their stacks.

use cutcard_rules::Chips;
use serde::Serialize;

use crate::primitives::{Id, Millis, Parties, RequestViolation, Violation};

/// A seated player.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Occupant {
    /// Public key of the player.
    pub id: Id,
    /// The player's chips before the current hand.
    pub stack: Chips,
    /// Whether the player is dealt no hands until they sit in.
    pub sitting_out: bool,
    /// Whether the player straddles when under the gun.
    pub straddle: bool,
    /// The time since which the player has been sitting out or without chips.
    pub idle_since: Option<Millis>,
}

impl Occupant {
    fn is_ready(&self) -> bool {
        !self.sitting_out && self.stack > 0
    }
}

/// A table's seats, by index. An empty seat is `None`.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Seating(Vec<Option<Occupant>>);

impl_part!(Seating, Vec<Option<Occupant>>);

impl Seating {
    pub(super) fn new(seat_count: usize) -> Self {
        Self(vec![None; seat_count])
    }

    pub(super) fn get_occupant(&self, seat: usize) -> Option<&Occupant> {
        self.0.get(seat)?.as_ref()
    }

    pub(super) fn expect_occupant(&self, seat: usize) -> &Occupant {
        self.get_occupant(seat).expect("the seat is occupied")
    }

    pub(super) fn iter_occupants(&self) -> impl Iterator<Item = (usize, &Occupant)> {
        self.0.iter().enumerate().filter_map(|(seat, occupant)| Some((seat, occupant.as_ref()?)))
    }

    pub(super) fn iter_occupied_seats(&self) -> impl Iterator<Item = usize> {
        self.iter_occupants().map(|(seat, _)| seat)
    }

    pub(super) fn count_occupants(&self) -> usize {
        self.0.iter().flatten().count()
    }

    pub(super) fn is_full(&self) -> bool {
        self.0.iter().all(Option::is_some)
    }

    pub(super) fn find_seat(&self, id: Id) -> Option<usize> {
        self.iter_occupants().find(|(_, occupant)| occupant.id == id).map(|(seat, _)| seat)
    }

    pub(super) fn require_seat(&self, id: Id) -> Result<usize, Violation> {
        self.find_seat(id).ok_or_else(|| RequestViolation::NotSeated.into())
    }

    pub(super) fn get_ready_seats(&self) -> Parties {
        self.iter_occupants()
            .filter(|(_, occupant)| occupant.is_ready())
            .map(|(seat, _)| seat)
            .collect()
    }

    /// Returns `requested_seat` if it is empty, or the first empty seat if none is requested.
    pub(super) fn select_seat(&self, requested_seat: Option<u8>) -> Result<usize, Violation> {
        match requested_seat {
            Some(seat) if matches!(self.0.get(usize::from(seat)), Some(None)) => Ok(seat.into()),
            Some(seat) => Err(RequestViolation::SeatUnavailable { seat }.into()),
            None => self
                .0
                .iter()
                .position(Option::is_none)
                .ok_or_else(|| RequestViolation::TableFull.into()),
        }
    }

    /// Returns the earliest `idle_since` among the occupants who are still idle.
    pub(super) fn find_earliest_idle_time(&self) -> Option<Millis> {
        let idle_occupants = self.0.iter().flatten().filter(|occupant| !occupant.is_ready());
        idle_occupants.filter_map(|occupant| occupant.idle_since).min()
    }

    /// Lists the seats that have been idle for at least `timeout` at time `now`.
    pub(super) fn list_absent_seats(&self, now: Millis, timeout: Millis) -> Vec<usize> {
        self.iter_occupants()
            .filter(|(_, occupant)| {
                occupant.idle_since.is_some_and(|since| now.saturating_sub(since) >= timeout)
            })
            .map(|(seat, _)| seat)
            .collect()
    }

    pub(super) fn occupy_seat(&mut self, seat: usize, id: Id, stack: Chips) {
        self.0[seat] =
            Some(Occupant { id, stack, sitting_out: false, straddle: false, idle_since: None });
    }

    /// Empties `seat`, and returns its former occupant.
    pub(super) fn vacate_seat(&mut self, seat: usize) -> Occupant {
        self.0[seat].take().expect("the seat is occupied")
    }

    /// Sets the stack of `seat`, and returns the previous stack.
    pub(super) fn replace_stack(&mut self, seat: usize, stack: Chips) -> Chips {
        std::mem::replace(&mut self.expect_occupant_mut(seat).stack, stack)
    }

    /// Reduces every stack to at most `maximum`.
    pub(super) fn cap_stacks(&mut self, maximum: Chips) {
        for occupant in self.0.iter_mut().flatten() {
            occupant.stack = occupant.stack.min(maximum);
        }
    }

    /// Sets whether `seat` sits out, and returns whether that changed.
    pub(super) fn set_sitting_out(&mut self, seat: usize, sitting_out: bool) -> bool {
        std::mem::replace(&mut self.expect_occupant_mut(seat).sitting_out, sitting_out)
            != sitting_out
    }

    pub(super) fn set_straddle(&mut self, seat: usize, straddle: bool) {
        self.expect_occupant_mut(seat).straddle = straddle;
    }

    /// Starts the idle timer of each idle occupant at `now`, and clears the other timers. A pause
    /// clears them all, since nobody can play during it.
    pub(super) fn update_idle_times(&mut self, now: Millis, is_paused: bool) {
        for occupant in self.0.iter_mut().flatten() {
            let is_idle = !occupant.is_ready() && !is_paused;
            occupant.idle_since = is_idle.then(|| occupant.idle_since.unwrap_or(now));
        }
    }

    fn expect_occupant_mut(&mut self, seat: usize) -> &mut Occupant {
        self.0[seat].as_mut().expect("the seat is occupied")
    }
}
