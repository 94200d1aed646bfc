//! The bet sizes that a client offers as presets.

use cutcard_rules::{Chips, Choices, Hand};
use serde::Serialize;

/// A legal size for a bet or raise.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct BetSize {
    /// The text of its button, such as "½ pot".
    pub label: &'static str,
    /// The player's total bet on this street.
    pub to: Chips,
    /// Whether it takes the player's whole stack.
    pub is_all_in: bool,
}

impl BetSize {
    /// Lists the distinct preset sizes that `choices` allows, in ascending order. A fraction of the
    /// pot is computed after the call, and rounded down.
    pub fn list_presets(hand: &Hand, choices: &Choices) -> Vec<Self> {
        let Some(raise) = choices.raise else { return Vec::new() };
        let bet = hand.get_bet(choices.player);
        let call = choices.call.unwrap_or(0);
        let all_in_total = bet + hand.get_stack(choices.player);
        let build_size = |label, to| Self { label, to, is_all_in: to == all_in_total };
        let compute_total = |quarters: Chips| bet + call + (hand.pot() + call) * quarters / 4;
        let max_label = match raise.max {
            to if to == all_in_total => "All-in",
            to if to == compute_total(4) => "Pot",
            _ => "Max",
        };
        let pot_fractions = [("½ pot", 2), ("¾ pot", 3), ("Pot", 4)]
            .into_iter()
            .map(|(label, quarters)| build_size(label, compute_total(quarters)))
            .filter(|size| size.to > raise.min);
        let mut sizes = vec![build_size("Min", raise.min)];
        sizes.extend(pot_fractions);
        sizes.retain(|size| size.to < raise.max);
        sizes.dedup_by_key(|size| size.to);
        sizes.push(build_size(max_label, raise.max));
        sizes
    }
}

#[cfg(test)]
mod tests {
    use cutcard_rules::{Action, Game, Setup, Stakes};

    use super::*;

    fn list_opening_presets(game: &str, stack: Chips) -> Vec<BetSize> {
        let game: Game = game.parse().unwrap();
        let setup = Setup::new(game, Stakes::from_blinds(5, 10), vec![1000, 1000, stack]);
        let mut hand = Hand::new(setup).unwrap();
        for player in 0..3 {
            hand.apply(Action::DealHole { player, cards: vec![None; 2] }).unwrap();
        }
        BetSize::list_presets(&hand, &hand.get_choices().unwrap())
    }

    fn list_opening_sizes(game: &str, stack: Chips) -> Vec<(&'static str, Chips)> {
        list_opening_presets(game, stack).into_iter().map(|size| (size.label, size.to)).collect()
    }

    #[test]
    fn marks_only_whole_stack_as_all_in() {
        let list_all_in_totals = |game| -> Vec<Chips> {
            let presets = list_opening_presets(game, 333);
            presets.iter().filter(|size| size.is_all_in).map(|size| size.to).collect()
        };
        assert_eq!(list_all_in_totals("NT"), [333]);
        assert_eq!(list_all_in_totals("PT").len(), 0);
    }

    #[test]
    fn offers_legal_sizes_and_exact_all_in() {
        let presets = [("Min", 20), ("½ pot", 22), ("¾ pot", 28), ("Pot", 35)];
        assert_eq!(list_opening_sizes("NT", 333), [&presets[..], &[("All-in", 333)]].concat());
        assert_eq!(list_opening_sizes("PT", 333), presets);
        assert_eq!(list_opening_sizes("NT", 28), [("Min", 20), ("½ pot", 22), ("All-in", 28)]);
        assert_eq!(list_opening_sizes("NT", 14), [("All-in", 14)]);
        assert_eq!(list_opening_sizes("NT", 10), []);
    }
}
