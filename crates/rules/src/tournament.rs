//! A sit-and-go: blind levels, places and prizes.

use borsh::{BorshDeserialize, BorshSerialize};
use serde::{Deserialize, Serialize};

use crate::{Chips, MAX_CHIPS, MAX_SEATS, SetupError, Stakes};

/// The maximum number of levels in a schedule.
pub const MAX_LEVELS: usize = 100;

/// The duration of each level.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, BorshSerialize, BorshDeserialize, Serialize, Deserialize,
)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum LevelLength {
    /// A number of hands.
    Hands(u32),
    /// A number of seconds.
    Seconds(u32),
}

/// The settings of a sit-and-go.
#[derive(Clone, Debug, PartialEq, Eq, BorshSerialize, BorshDeserialize, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Tournament {
    /// The chips that each player pays into the prize pool.
    pub buy_in: Chips,
    /// The tournament chips with which each player starts.
    pub starting_stack: Chips,
    /// The stakes of each level. The last level lasts until the end.
    pub levels: Vec<Stakes>,
    /// The duration of each level.
    pub level_length: LevelLength,
    /// The shares of the pool, from first place down, in any unit: `[65, 35]`, or `[2, 1]`.
    pub payouts: Vec<u32>,
}

impl Tournament {
    /// Returns the default settings. Levels last ten hands, and rise from `first` until the big
    /// blind is a fifth of all chips. One place is paid for up to four `seats`, two (65/35) for up
    /// to six, and otherwise three (50/30/20).
    pub fn build_standard(
        buy_in: Chips,
        starting_stack: Chips,
        first: Stakes,
        seats: usize,
    ) -> Tournament {
        let all_chips = starting_stack.saturating_mul(seats as Chips).min(MAX_CHIPS);
        let mut levels = vec![first];
        // The multipliers are 2, 3, 4, 6, 8, 12…, so the blinds double every two levels and stay
        // integers.
        for multiplier in (0..48).flat_map(|doublings| [2 << doublings, 3 << doublings]) {
            if levels[levels.len() - 1].big_blind >= all_chips / 5 {
                break;
            }
            let [small_blind, big_blind, ante] = [first.small_blind, first.big_blind, first.ante]
                .map(|chips| chips.saturating_mul(multiplier).min(MAX_CHIPS));
            levels.push(Stakes { small_blind, big_blind, ante, ..first });
        }
        let payouts = match seats {
            ..=4 => vec![100],
            5 | 6 => vec![65, 35],
            _ => vec![50, 30, 20],
        };
        Tournament { buy_in, starting_stack, levels, level_length: LevelLength::Hands(10), payouts }
    }

    /// Checks that the tournament can be played at a full table.
    pub fn check_settings(&self) -> Result<(), SetupError> {
        let counts = [
            ("levels", self.levels.len(), MAX_LEVELS),
            ("paid places", self.payouts.len(), MAX_SEATS),
        ];
        if let Some((what, count, most)) =
            counts.into_iter().find(|&(_, count, most)| count == 0 || count > most)
        {
            return Err(SetupError::Count { what, count, most });
        }
        self.levels.iter().try_for_each(Stakes::check_amounts)?;
        if self.starting_stack == 0 {
            Err(SetupError::Zero("the starting stack"))
        } else if self.starting_stack.max(self.buy_in) > MAX_CHIPS / MAX_SEATS as Chips {
            Err(SetupError::TooLarge("a full table's stacks or buy-ins"))
        } else if matches!(self.level_length, LevelLength::Hands(0) | LevelLength::Seconds(0)) {
            Err(SetupError::Zero("the length of a level"))
        } else if self.payouts.contains(&0) {
            Err(SetupError::Zero("a share of the prizes"))
        } else if !self.payouts.is_sorted_by(|above, below| above >= below) {
            Err(SetupError::RisingPayouts)
        } else {
            Ok(())
        }
    }

    /// Returns the index in `levels` of the next hand's level.
    pub fn get_level_index(&self, hands_played: u64, seconds_elapsed: u64) -> usize {
        let (passed, length) = match self.level_length {
            LevelLength::Hands(length) => (hands_played, length),
            LevelLength::Seconds(length) => (seconds_elapsed, length),
        };
        (passed / u64::from(length.max(1))).min(self.levels.len().saturating_sub(1) as u64) as usize
    }

    /// Returns the one-based places of the players eliminated in one hand, given their
    /// `starting_stacks` and the number of `survivors`. The larger stack finishes higher, and equal
    /// stacks share the best of their places.
    pub fn compute_places(starting_stacks: &[Chips], survivors: usize) -> Vec<usize> {
        let place = |stack| {
            survivors
                .saturating_add(1 + starting_stacks.iter().filter(|&other| other > stack).count())
        };
        starting_stacks.iter().map(place).collect()
    }

    /// Returns each entrant's prize, given all entrants' `places`. The prizes sum exactly to the
    /// buy-ins.
    ///
    /// Tied players share the prizes of the places that they cover. Odd chips go one each to the
    /// best places, and in a tie to those listed first. With fewer entrants than paid places, the
    /// top shares divide the whole pool.
    pub fn compute_prizes(&self, places: &[usize]) -> Vec<Chips> {
        let pool = self.buy_in.saturating_mul(places.len() as Chips);
        let shares = &self.payouts[..self.payouts.len().min(places.len())];
        let total = shares.iter().map(|&share| u128::from(share)).sum::<u128>().max(1);
        let mut by_place: Vec<Chips> = shares
            .iter()
            .map(|&share| (u128::from(pool) * u128::from(share) / total) as Chips)
            .collect();
        let odd_chips = pool - by_place.iter().sum::<Chips>();
        by_place.iter_mut().zip(0..odd_chips).for_each(|(prize, _)| *prize += 1);

        let mut order: Vec<usize> = (0..places.len()).collect();
        order.sort_by_key(|&entrant| places[entrant]);
        let mut prizes = vec![0; places.len()];
        let mut by_place = by_place.into_iter();
        for tied in order.chunk_by(|&a, &b| places[a] == places[b]) {
            let sum = by_place.by_ref().take(tied.len()).sum::<Chips>();
            let count = tied.len() as Chips;
            for (&entrant, nth) in tied.iter().zip(0..) {
                prizes[entrant] = sum / count + Chips::from(nth < sum % count);
            }
        }
        prizes
    }

    /// Divides the remaining `prizes`, from first place down, among an equal number of `stacks` by
    /// the Independent Chip Model: each place goes to a player not yet placed, with probability
    /// proportional to the stack. No stack gets more than the first prize. Odd chips go to the
    /// largest fractions, and then to the lowest index.
    ///
    /// # Panics
    ///
    /// For more than [`MAX_SEATS`] stacks.
    pub fn compute_icm_chop(prizes: &[Chips], stacks: &[Chips]) -> Vec<Chips> {
        const PROBABILITY_SCALE: u128 = 1 << 60;
        let count = stacks.len();
        // The probability that each set of players, as a bitmask, takes the top places.
        let mut probabilities = [0; 1 << MAX_SEATS];
        let mut equity = vec![0; count];
        probabilities[0] = PROBABILITY_SCALE;
        for placed in 0..1_usize << count {
            let rest = (0..count).filter(|player| placed >> player & 1 == 0);
            let weight = |player: usize| u128::from(stacks[player].max(1));
            let chips: u128 = rest.clone().map(weight).sum();
            let prize = prizes.get(placed.count_ones() as usize).copied().unwrap_or(0);
            for player in rest {
                let probability = probabilities[placed] * weight(player) / chips;
                probabilities[placed | 1 << player] += probability;
                equity[player] += probability * u128::from(prize);
            }
        }
        let mut shares: Vec<Chips> =
            equity.iter().map(|equity| (equity / PROBABILITY_SCALE) as Chips).collect();
        let odd_chips = prizes.iter().take(count).sum::<Chips>() - shares.iter().sum::<Chips>();
        let mut order: Vec<usize> = (0..count).collect();
        order.sort_by_key(|&player| std::cmp::Reverse(equity[player] % PROBABILITY_SCALE));
        order.into_iter().zip(0..odd_chips).for_each(|(player, _)| shares[player] += 1);
        shares
    }
}
