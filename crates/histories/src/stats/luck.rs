//! All-in luck: the chips that tabled hands won, minus their equity before the remaining cards were
//! dealt.

use cutcard_rules::{Action, Card, Hand, Move, Receiver};
use rand::SeedableRng;
use rand::rngs::StdRng;
use rand::seq::SliceRandom;

use super::list_unseen_cards;
use crate::history::replay_actions;

/// The number of random run-outs that estimate the equity when more than two cards remain.
const SAMPLE_COUNT: usize = 1000;

/// Returns each player's luck in chips, if all live hands were tabled with cards to come. `seed`
/// makes the sampling deterministic.
pub(super) fn compute_luck(hand: &Hand, seed: u64) -> Option<Vec<f64>> {
    let tabled = find_tabled_state(hand)?;
    let mut stub = list_unseen_cards(&tabled);
    let count = tabled.count_cards_to_come();
    let mut sums = vec![0u128; hand.player_count()];
    let mut runs = 0u32;
    let mut deal = |cards: &[Card]| {
        let ended = run_out(tabled.clone(), cards)?;
        sums.iter_mut()
            .enumerate()
            .for_each(|(player, sum)| *sum += u128::from(ended.get_stack(player)));
        runs += 1;
        Some(())
    };
    // The order of two cards matters only if they go to different players or boards.
    let ordered = !tabled.get_game().has_board() || tabled.second_board().is_some();
    match count {
        1 => stub.iter().try_for_each(|&card| deal(&[card]))?,
        2 => {
            let pairs =
                stub.iter().flat_map(|&first| stub.iter().map(move |&second| [first, second]));
            pairs
                .filter(|[first, second]| first < second || ordered && first > second)
                .try_for_each(|pair| deal(&pair))?;
        }
        _ => {
            let mut rng = StdRng::seed_from_u64(seed);
            (0..SAMPLE_COUNT).try_for_each(|_| deal(stub.partial_shuffle(&mut rng, count).0))?;
        }
    }
    let luck =
        |(player, sum): (usize, u128)| hand.get_stack(player) as f64 - sum as f64 / f64::from(runs);
    (runs > 0).then(|| sums.into_iter().enumerate().map(luck).collect())
}

/// Returns the state just before the first deal at which every live hand was tabled.
fn find_tabled_state(hand: &Hand) -> Option<Hand> {
    let show = hand.steps().iter().position(|step| step.kind == Move::Show)?;
    hand.steps()[show..].iter().find(|step| step.kind == Move::Deal)?;
    let mut found = None;
    replay_actions(hand, |before, _, step| {
        let all_tabled = (0..before.player_count())
            .all(|player| before.is_tabled(player) || !before.is_live(player));
        if found.is_none() && step.kind == Move::Deal && all_tabled {
            found = Some(before.clone());
        }
    });
    found
}

/// Deals `cards` in order until `hand` ends.
fn run_out(mut hand: Hand, mut cards: &[Card]) -> Option<Hand> {
    while let Some((receiver, count)) = hand.next_deal() {
        let dealt = cards.split_off(..count)?;
        let action = match receiver {
            Receiver::Board => Action::DealBoard { cards: dealt.to_vec() },
            Receiver::Player(player) => {
                Action::DealHole { player, cards: dealt.iter().copied().map(Some).collect() }
            }
        };
        hand.apply(action).ok()?;
    }
    hand.is_over().then_some(hand)
}
