//! The community cards, including the second board of a hand that is run twice.

use super::{Hand, Move, Step};
use crate::card::build_card_set;
use crate::house_rules::run_twice::{self, Runs};
use crate::{Card, Dealing, RuleError};

/// The board, and the second board of a hand that is run twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Boards {
    cards: [[Card; 5]; 2],
    lengths: [u8; 2],
    /// The number of board cards pending on this street.
    pub owed: u8,
    pub runs: Runs,
}

impl Default for Boards {
    fn default() -> Boards {
        Boards { cards: [[Card::LOWEST; 5]; 2], lengths: [0; 2], owed: 0, runs: Runs::default() }
    }
}

impl Boards {
    pub fn get_cards(&self, run: usize) -> &[Card] {
        &self.cards[run][..usize::from(self.lengths[run])]
    }

    pub fn get_card_set(&self, run: usize) -> u64 {
        build_card_set(self.get_cards(run).iter().copied())
    }
}

impl Hand {
    /// Returns the number of extra cards that a second run would need, or 0 if none can be agreed.
    pub fn count_second_run_cards(&self) -> usize {
        let is_possible =
            self.get_game().has_board() && !self.boards.runs.is_twice() && !self.is_over();
        if is_possible && !self.get_untabled_players().is_empty() {
            5 - self.board().len()
        } else {
            0
        }
    }

    /// Whether [`Action::RunTwice`](crate::Action::RunTwice) would be accepted now.
    pub fn can_run_twice(&self) -> bool {
        let is_street_undealt = self.current_street().dealing == Dealing::Board(self.boards.owed);
        let cards = self.count_second_run_cards();
        self.is_run_out()
            && is_street_undealt
            && run_twice::has_enough_cards(cards, self.get_stub_size())
    }

    pub(super) fn deal_board(&mut self, cards: &[Card]) -> Result<Step, RuleError> {
        // A card room shares seventh street as soon as the stub is short, whereas Cutcard re-deals
        // first. Both are accepted.
        let shared = self.is_before_seventh_street() && self.get_stub_size() < self.live.len();
        if self.boards.owed == 0 && !shared {
            return Err(self.build_out_of_turn_error());
        }
        Self::check_deal_size(cards.len(), self.boards.owed.max(1))?;
        self.draw_cards(cards.len(), cards.iter().copied())?;
        if shared {
            self.share_seventh_street(true);
        }
        let run = usize::from(self.boards.runs.get_current());
        let boards = &mut self.boards;
        for &card in cards {
            boards.cards[run][usize::from(boards.lengths[run])] = card;
            boards.lengths[run] += 1;
            boards.owed -= 1;
        }
        Ok(Step { cards: cards.len() as u8, ..Step::new(Move::Deal, None) })
    }

    pub(super) fn apply_run_twice(&mut self) -> Result<Step, RuleError> {
        if !self.can_run_twice() {
            return Err(RuleError::CannotRunTwice);
        }
        let boards = &mut self.boards;
        boards.cards[1] = boards.cards[0];
        boards.lengths[1] = boards.lengths[0];
        boards.runs.repeat_from(self.street);
        Ok(Step::new(Move::RunTwice, None))
    }
}
