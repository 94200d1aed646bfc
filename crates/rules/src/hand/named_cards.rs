//! Discards and shows in the form that hand histories use: cards by name and in any order,
//! including cards that were dealt as unknown.

use super::Hand;
use super::player::MAX_HOLE;
use crate::{Action, Card, RuleError};

impl Hand {
    /// Discards the `named` cards. A `None`, or a card that `player` is not known to hold, consumes
    /// one of the unknown hole cards.
    pub fn discard_named(
        &mut self,
        player: usize,
        named: &[Option<Card>],
    ) -> Result<(), RuleError> {
        if self.is_over() {
            return Err(RuleError::Over);
        }
        self.check_discard_turn(player)?;
        let (cards, taken) = self.assign_slots(player, named)?;
        let hole = self.get_hole_cards(player);
        let mut unknown =
            (0..hole.len()).filter(|&slot| hole[slot].card.is_none() && taken >> slot & 1 == 0);
        let mut slots = taken;
        for _ in named.iter().filter(|card| card.is_none()) {
            slots |= 1 << unknown.next().ok_or(RuleError::NoUnknownCard)?;
        }
        self.set_hole_cards(player, &cards[..hole.len()])?;
        self.apply(Action::Discard { player, slots })
    }

    /// Shows the `named` cards, or all known cards if `named` is empty.
    pub fn show_named(&mut self, player: usize, named: &[Option<Card>]) -> Result<(), RuleError> {
        self.check_live(player)?;
        let hole = self.get_hole_cards(player);
        let cards = match named {
            [] => hole.iter().map(|hole| hole.card).collect(),
            _ => self.assign_slots(player, named)?.0[..hole.len()].to_vec(),
        };
        self.apply(Action::Show { player, cards })
    }

    /// Assigns each `named` card to the slot that holds it, or else to the first unknown slot.
    /// Returns the cards by slot, and the bitmask of assigned slots.
    fn assign_slots(
        &self,
        player: usize,
        named: &[Option<Card>],
    ) -> Result<([Option<Card>; MAX_HOLE], u8), RuleError> {
        let hole = self.get_hole_cards(player);
        if named.len() > hole.len() {
            return Err(RuleError::HandSize { given: named.len(), held: hole.len() });
        }
        let mut cards = [None; MAX_HOLE];
        let mut taken = 0;
        for &card in named.iter().flatten() {
            if cards.contains(&Some(card)) {
                return Err(RuleError::Duplicate(card));
            }
            let free = |held| {
                (0..hole.len()).find(|&slot| hole[slot].card == held && cards[slot].is_none())
            };
            let slot = free(Some(card)).or_else(|| free(None)).ok_or(RuleError::NotHeld(card))?;
            cards[slot] = Some(card);
            taken |= 1 << slot;
        }
        Ok((cards, taken))
    }
}
