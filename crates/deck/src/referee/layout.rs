//! The assignment of deck positions to seats and to the board. No card is burned, and a fold
//! changes no position.

use std::ops::Range;

use crate::ProofError;

/// The games that the referee deal covers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Variant {
    /// Five-card draw.
    Draw = 0,
    /// Texas hold'em.
    Holdem = 1,
    /// Omaha.
    Omaha = 2,
    /// Seven-card stud.
    Stud = 3,
}

impl Variant {
    /// Returns the variant's encoding in a receipt.
    pub fn to_code(self) -> u8 {
        self as u8
    }

    /// The maximum number of players for one deck. The minimum is two.
    pub fn max_players(self) -> usize {
        [5, 9, 9, 7][self as usize]
    }

    fn hand_size(self) -> u8 {
        [5, 2, 4, 7][self as usize]
    }
}

/// The fixed positions of one game for a number of players. Seats count from 0 in the receipt's
/// order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    variant: Variant,
    players: u8,
}

impl Layout {
    /// Fails unless `players` is between 2 and [`Variant::max_players`].
    pub fn new(variant: Variant, players: usize) -> Result<Self, ProofError> {
        let most = variant.max_players();
        if !(2..=most).contains(&players) {
            return Err(ProofError::Players { most, found: players });
        }
        Ok(Self { variant, players: players as u8 })
    }

    /// Returns the positions of the hole cards of `seat` in dealing order, or `None` if `seat` is
    /// out of range.
    pub fn get_hand_positions(&self, seat: usize) -> Option<Range<u8>> {
        let seat = u8::try_from(seat).ok().filter(|&seat| seat < self.players)?;
        let size = self.variant.hand_size();
        Some(size * seat..size * (seat + 1))
    }

    /// Returns the positions of the flop, turn and river. The range is empty in draw and stud.
    pub fn get_board_positions(&self) -> Range<u8> {
        let size = if matches!(self.variant, Variant::Holdem | Variant::Omaha) { 5 } else { 0 };
        self.count_dealt_cards()..self.count_dealt_cards() + size
    }

    /// Returns the positions of the replacements of `seat` in order. Returns `None` unless the
    /// variant is draw and `seat` is in range.
    pub fn get_replacement_positions(&self, seat: usize) -> Option<Range<u8>> {
        let hand = self.get_hand_positions(seat).filter(|_| self.variant == Variant::Draw)?;
        Some(self.count_dealt_cards() + hand.start..self.count_dealt_cards() + hand.end)
    }

    /// Returns the positions that `seat` holds after discarding slot `k` for each set bit `k` of
    /// `mask`. Returns `None` if `mask` exceeds 31, or if
    /// [`get_replacement_positions`](Self::get_replacement_positions) does.
    pub fn get_positions_after_draw(&self, seat: usize, mask: u8) -> Option<[u8; 5]> {
        let held = self.get_hand_positions(seat)?.start;
        let drawn = self.get_replacement_positions(seat).filter(|_| mask < 32)?.start;
        let discarded_before = |slot: u8| (mask & ((1 << slot) - 1)).count_ones() as u8;
        Some([0, 1, 2, 3, 4].map(|slot| {
            if mask >> slot & 1 == 1 { drawn + discarded_before(slot) } else { held + slot }
        }))
    }

    fn count_dealt_cards(&self) -> u8 {
        self.variant.hand_size() * self.players
    }
}
