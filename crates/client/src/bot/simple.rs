//! Two baseline bots that ignore their cards.

use cutcard_protocol::{Ask, Decision};
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use super::{Bot, Sight, Spot};

/// Checks or calls, stands pat and always shows.
pub struct Caller;

impl Bot for Caller {
    fn decide(&mut self, spot: Spot<'_>) -> Decision {
        match spot.ask {
            Ask::Bet(choices) if choices.call.is_some() => Decision::Call,
            Ask::Offer => Decision::Show { slots: None },
            prompt => prompt.idle_decision(),
        }
    }
}

/// Makes any legal choice at random.
pub struct Random(StdRng);

impl Random {
    /// Returns a bot whose choices are determined by `seed`.
    pub fn new(seed: u64) -> Self {
        Self(StdRng::seed_from_u64(seed))
    }
}

impl Bot for Random {
    fn decide(&mut self, spot: Spot<'_>) -> Decision {
        let rng = &mut self.0;
        let Spot { sight: Sight { hand, cards, .. }, ask, .. } = spot;
        match ask {
            Ask::Bet(choices) => match (rng.random_range(0..10), choices.raise) {
                (0..2, Some(raise)) => Decision::Raise {
                    to: rng.random_range(raise.min..=raise.max.min(raise.min + hand.pot())),
                },
                (2..4, _) => ask.idle_decision(),
                _ => Caller.decide(spot),
            },
            Ask::Discard => Decision::Discard {
                slots: (0..cards.len() as u8).filter(|_| rng.random()).collect(),
            },
            Ask::RunTwice => Decision::RunTwice { agree: rng.random() },
            Ask::Showdown | Ask::Offer => ask.idle_decision(),
        }
    }

    fn reseed(&mut self, seed: u64) {
        *self = Self::new(seed);
    }
}
