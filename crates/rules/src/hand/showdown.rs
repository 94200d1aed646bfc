//! Showing, mucking, and identifying cards that were dealt as unknown.

use super::{Hand, Move, PlayerSet, Status, Step};
use crate::{Card, RuleError};

impl Hand {
    /// Identifies unknown cards of `player` without showing them, for example for that player's own
    /// view or export. `cards` has one entry for each hole card, in order. This is not an action,
    /// and is not recorded.
    pub fn set_hole_cards(
        &mut self,
        player: usize,
        cards: &[Option<Card>],
    ) -> Result<(), RuleError> {
        if player >= self.player_count() {
            return Err(RuleError::NoSuchPlayer { players: self.player_count() });
        }
        let hole = self.get_hole_cards(player);
        if cards.len() != hole.len() {
            return Err(RuleError::HandSize { given: cards.len(), held: hole.len() });
        }
        let named = || hole.iter().zip(cards).filter_map(|(hole, &card)| Some((hole.card, card?)));
        if let Some((_, card)) = named().find(|&(held, card)| held.is_some_and(|held| held != card))
        {
            return Err(RuleError::NotHeld(card));
        }
        let new_cards = named().filter(|(held, _)| held.is_none()).map(|(_, card)| card);
        // The cards of a player who is out may have been returned to the deck and dealt again, so
        // they are not checked for duplicates.
        if self.is_live(player) {
            self.deck.unavailable_cards =
                self.add_unique_cards(self.deck.unavailable_cards, new_cards)?;
        }
        for (hole, &card) in self.players[player].cards.iter_mut().zip(cards) {
            hole.card = hole.card.or(card);
        }
        Ok(())
    }

    pub(super) fn get_untabled_players(&self) -> PlayerSet {
        self.live.filter_by(|player| !self.players[player].tabled)
    }

    fn check_showdown(&self, player: usize) -> Result<(), RuleError> {
        self.check_live(player)?;
        if self.is_betting_over() { Ok(()) } else { Err(self.build_out_of_turn_error()) }
    }

    pub(super) fn apply_show(
        &mut self,
        index: usize,
        cards: &[Option<Card>],
    ) -> Result<Step, RuleError> {
        self.check_showdown(index)?;
        let is_over = self.is_over();
        let hole = self.get_hole_cards(index);
        let is_revealed = |card: &Option<Card>| !is_over || card.is_some();
        if cards.len() == hole.len() {
            if !is_over && hole.iter().zip(cards).any(|(hole, card)| hole.card.or(*card).is_none())
            {
                return Err(RuleError::PartlyShown);
            }
            if !hole.iter().zip(cards).any(|(hole, card)| !hole.shown && is_revealed(card)) {
                return Err(RuleError::AlreadyShown);
            }
        }
        self.set_hole_cards(index, cards)?;
        let player = &mut self.players[index];
        player.cards.iter_mut().zip(cards).for_each(|(hole, card)| hole.shown |= is_revealed(card));
        player.tabled =
            player.get_hole_cards().iter().all(|hole| hole.is_public() && hole.card.is_some());
        Ok(Step::new(Move::Show, Some(index)))
    }

    pub(super) fn apply_muck(&mut self, player: usize) -> Result<Step, RuleError> {
        self.check_showdown(player)?;
        if self.is_tabled(player) {
            return Err(RuleError::Tabled);
        }
        self.remove_players(PlayerSet::from_player(player), Status::Mucked);
        self.update_shared_card();
        Ok(Step::new(Move::Muck, Some(player)))
    }
}
