//! Running it twice: after an all-in, the rest of the board is dealt twice, and each board decides
//! half of each contested pot.

use crate::Chips;

/// Whether a hand is run twice, and which run is being dealt.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Runs {
    current: u8,
    /// The first street that is dealt twice. `None` unless the players have agreed to two runs.
    first_repeated_street: Option<u8>,
}

impl Runs {
    /// Returns 0 until the second run starts, and 1 from then on.
    #[inline]
    pub fn get_current(self) -> u8 {
        self.current
    }

    #[inline]
    pub fn is_twice(self) -> bool {
        self.first_repeated_street.is_some()
    }

    /// Returns whether a second run is agreed but has not started.
    pub fn is_second_pending(self) -> bool {
        self.is_twice() && self.current == 0
    }

    /// Records the agreement to deal `street` and all later streets twice.
    pub fn repeat_from(&mut self, street: u8) {
        self.first_repeated_street = Some(street);
    }

    /// Starts the second run if it is pending, and returns its first street.
    #[inline]
    pub fn start_second(&mut self) -> Option<u8> {
        let street = self.first_repeated_street.filter(|_| self.current == 0)?;
        self.current = 1;
        Some(street)
    }

    /// Returns the part of a contested pot of `total` chips that each run decides. The first run
    /// gets the odd chip.
    #[inline]
    pub fn split_pot(self, total: Chips) -> [Chips; 2] {
        let second = if self.is_twice() { total / 2 } else { 0 };
        [total - second, second]
    }
}

/// Returns whether a stub of `stub_size` cards can supply two runs of `run_size` cards each.
pub(crate) fn has_enough_cards(run_size: usize, stub_size: usize) -> bool {
    run_size > 0 && 2 * run_size <= stub_size
}
