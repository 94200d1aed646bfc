//! A bot that plays few hands, raises strong ones, and calls by pot odds.

use cutcard_protocol::{Ask, Decision};
use cutcard_rules::{Choices, Move};
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;

use super::equity::{count_later_draws, estimate_equity, select_retained_slots};
use super::{Bot, Sight, Spot};

/// Plays any game by estimated equity. It is deterministic and never bluffs.
pub struct Tight;

impl Bot for Tight {
    fn decide(&mut self, Spot { sight, ask, .. }: Spot<'_>) -> Decision {
        let Sight { hand, cards, .. } = sight;
        match ask {
            Ask::Bet(choices) => choose_bet(sight, choices).unwrap_or_else(|| ask.idle_decision()),
            Ask::Discard => {
                let retained_slots = select_retained_slots(
                    hand.get_game(),
                    cards,
                    count_later_draws(hand.get_game(), hand.street()) == 0,
                );
                Decision::Discard {
                    slots: (0..cards.len() as u8)
                        .filter(|slot| retained_slots >> slot & 1 == 0)
                        .collect(),
                }
            }
            Ask::RunTwice => Decision::RunTwice { agree: true },
            Ask::Showdown | Ask::Offer => ask.idle_decision(),
        }
    }
}

/// Returns a raise or a call if the equity justifies one.
fn choose_bet(sight: Sight<'_>, choices: &Choices) -> Option<Decision> {
    let Sight { hand, player, cards, .. } = sight;
    // The seed depends only on the cards, so the estimate is constant within a street.
    let seed = cards
        .iter()
        .chain(hand.board())
        .fold(0u64, |seed, card| seed.rotate_left(6) ^ u64::from(card.index()));
    let equity = estimate_equity(sight, &mut Xoshiro256PlusPlus::seed_from_u64(seed))
        .powf(1.0 + estimate_bet_pressure(sight));

    let opponent_count =
        (0..hand.player_count()).filter(|&other| hand.is_live(other)).count() as f64 - 1.0;
    let average_equity = 1.0 / (opponent_count + 1.0);
    let call = choices.call.unwrap_or(0);
    let is_first_street = hand.street() == 0;
    let raise_threshold = if is_first_street {
        average_equity * (1.0 + 0.09 * opponent_count)
    } else {
        average_equity + 0.14
    };
    let call_threshold = if is_first_street {
        average_equity * (0.7 + 0.12 * opponent_count)
    } else {
        call as f64 / (hand.pot() + call) as f64
    };
    match choices.raise {
        Some(raise) if equity > raise_threshold => {
            let size = (hand.pot() + call) * if is_first_street { 4 } else { 3 } / 4;
            Some(Decision::Raise {
                to: (hand.get_bet(player) + call + size).clamp(raise.min, raise.max),
            })
        }
        _ => {
            // A call that is small relative to the pot needs no strong starting hand.
            let is_cheap = equity > 2.0 * call as f64 / (hand.pot() + call) as f64;
            (choices.call.is_some() && (equity > call_threshold || is_cheap))
                .then_some(Decision::Call)
        }
    }
}

/// Estimates the opponents' strength from their bets, from 0 for random hands to 2. Larger bets,
/// and bets on the current street, weigh more.
fn estimate_bet_pressure(Sight { hand, player, .. }: Sight<'_>) -> f64 {
    let mut pot = hand.pot() as f64;
    let mut pressure = 0.0;
    for step in hand.steps().iter().rev() {
        pot -= step.added as f64;
        if step.player != Some(player)
            && matches!(step.kind, Move::Bet | Move::Complete | Move::Raise)
        {
            let weight = if usize::from(step.street) == hand.street() { 1.0 } else { 0.4 };
            pressure += weight * (0.15 + 0.25 * (step.raised_by as f64 / pot.max(1.0)).min(2.0));
        }
    }
    pressure.min(2.0)
}
