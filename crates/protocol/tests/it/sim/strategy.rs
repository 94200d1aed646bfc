//! The strategies of simulated players.

use cutcard_protocol::{Ask, Decision, Turn};
use cutcard_rules::Choices;
use rand::RngExt;
use rand::rngs::StdRng;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Strategy {
    /// Checks or calls, draws two, and shows.
    Calls,
    /// Like `Calls`, but discards every card.
    DrawsAll,
    /// Raises as much as it can, and runs it twice.
    Shoves,
    Folds,
    /// Chooses a random legal decision.
    Random,
    /// Leaves the decision to the test, or to the turn timeout.
    Manual,
}

impl Strategy {
    pub(super) fn choose_decision(self, turn: &Turn, rng: &mut StdRng) -> Option<Decision> {
        let hole_slots = 0..turn.record.hand.get_hole_cards(turn.player).len() as u8;
        let roll = rng.random_range(0..20);
        Some(match (self, &turn.prompt) {
            (Self::Manual, _) => return None,
            (Self::Folds, Ask::Bet(Choices { fold: true, .. })) => Decision::Fold,
            (Self::Shoves, Ask::Bet(Choices { raise: Some(raise), .. })) => {
                Decision::Raise { to: raise.max }
            }
            (Self::Random, Ask::Bet(Choices { fold: true, .. })) if roll < 2 => Decision::Fold,
            (Self::Random, Ask::Bet(Choices { raise: Some(raise), .. })) if roll < 6 => {
                Decision::Raise { to: if roll == 2 { raise.max } else { raise.min } }
            }
            (_, Ask::Bet(Choices { bring_in: Some(_), .. })) => Decision::BringIn,
            (_, Ask::Bet(_)) => Decision::Call,
            (Self::DrawsAll, Ask::Discard) => Decision::Discard { slots: hole_slots.collect() },
            (Self::Random, Ask::Discard) => {
                Decision::Discard { slots: hole_slots.filter(|_| rng.random_ratio(2, 3)).collect() }
            }
            (_, Ask::Discard) => Decision::Discard { slots: vec![0, 2] },
            (_, Ask::RunTwice) => Decision::RunTwice { agree: self != Self::Random || roll > 4 },
            (Self::Random, Ask::Showdown) if roll < 4 => Decision::Muck,
            (Self::Random, Ask::Offer) if roll < 8 => {
                Decision::Show { slots: (roll < 4).then(|| vec![0]) }
            }
            (_, Ask::Showdown) => Decision::Show { slots: None },
            (_, Ask::Offer) => Decision::Muck,
        })
    }
}
