//! Converts a hand's lines into actions. The format omits cards that were never seen, and those are
//! dealt as unknown.

use cutcard_rules::{Action, Card, Hand, Receiver, RuleError};

use super::line::{Annotation, Line, PlayerAction};
use crate::amount::{Amount, ChipUnit};
use crate::error::ActionError;
use crate::replay::require_known_board;

pub(super) struct LineInterpreter {
    pub hand: Hand,
    unit: ChipUnit,
    /// Each player's seat number.
    seats: Vec<usize>,
    /// The cards that `Dealt to` lines gave each player on this street, until they are dealt.
    pending_cards: Vec<Option<Vec<Option<Card>>>>,
    /// The last street that a heading or a discard started.
    started_street: Option<usize>,
    /// Whether the hand ended while hole cards were pending.
    ended_during_deal: bool,
    /// The players who timed out, and whose `folds` line has not been read yet.
    timed_out: Vec<usize>,
}

impl LineInterpreter {
    pub fn new(hand: Hand, unit: ChipUnit, seats: Vec<usize>) -> LineInterpreter {
        LineInterpreter {
            pending_cards: vec![None; hand.player_count()],
            hand,
            unit,
            seats,
            started_street: None,
            ended_during_deal: false,
            timed_out: Vec::new(),
        }
    }

    fn apply(&mut self, action: Action) -> Result<(), ActionError> {
        self.hand.apply(action).map_err(|error| ActionError::Rule { error, unit: self.unit })
    }

    pub fn handle_line(&mut self, line: Line) -> Result<(), ActionError> {
        let was_in_progress = !self.hand.is_over();
        let dealing = matches!(
            line,
            Line::Action(_, PlayerAction::Muck { dealing: true })
                | Line::Annotation(Annotation::Timeout { dealing: true, .. })
        );
        self.apply_line(line)?;
        self.ended_during_deal |= was_in_progress
            && dealing
            && self.hand.outcome().is_some_and(|outcome| !outcome.showdown);
        Ok(())
    }

    fn apply_line(&mut self, line: Line) -> Result<(), ActionError> {
        match line {
            Line::Street => {
                self.deal_hole_cards(true)?;
                self.started_street = Some(self.hand.street());
                Ok(())
            }
            Line::Dealt(player, cards) => match self.pending_cards[player].replace(cards) {
                None if self.started_street == Some(self.hand.street()) => Ok(()),
                _ => Err(ActionError::UnexpectedCards),
            },
            Line::Board { cards, twice } => {
                self.deal_hole_cards(true)?;
                if twice && self.hand.second_board().is_none() {
                    self.apply(Action::RunTwice)?;
                }
                self.apply(Action::DealBoard { cards: require_known_board(&cards)? })
            }
            // The timeout annotation has already removed this player.
            Line::Action(player, PlayerAction::Fold) if self.timed_out.contains(&player) => {
                self.timed_out.retain(|&other| other != player);
                Ok(())
            }
            Line::Action(player, action) => {
                self.deal_hole_cards(!matches!(action, PlayerAction::Muck { dealing: true }))?;
                self.apply_player_action(player, action)
            }
            Line::Annotation(Annotation::Timeout { seats, dealing }) => {
                self.deal_hole_cards(!dealing)?;
                let player = |seat| {
                    self.seats.iter().position(|&known| known == seat).ok_or(ActionError::EmptySeat)
                };
                self.timed_out = seats.into_iter().map(player).collect::<Result<_, _>>()?;
                self.apply(Action::Forfeit { players: self.timed_out.clone() })
            }
            Line::Annotation(Annotation::Redeal { dealing }) => {
                self.deal_hole_cards(!dealing)?;
                self.apply(Action::Redeal)
            }
            Line::Post(..) if !self.hand.actions().is_empty() => Err(ActionError::PostAfterDeal),
            Line::Post(..) | Line::Paid(..) | Line::Annotation(_) => Ok(()),
        }
    }

    /// Deals the pending hole cards: to every player if `include_unknown`, or else only to those
    /// who have a `Dealt to` line.
    pub fn deal_hole_cards(&mut self, include_unknown: bool) -> Result<(), ActionError> {
        let deals = if self.started_street == Some(self.hand.street()) {
            self.hand.list_pending_deals()
        } else {
            Vec::new()
        };
        for deal in deals {
            let Receiver::Player(player) = deal.to else { continue };
            let pending_cards = self.pending_cards[player].take();
            if include_unknown || pending_cards.is_some() {
                // In stud, an opponent's down cards come first and are omitted.
                let pending_cards = pending_cards.unwrap_or_default();
                let mut cards = vec![None; deal.faces.len().saturating_sub(pending_cards.len())];
                cards.extend(pending_cards);
                self.hand
                    .apply(Action::DealHole { player, cards })
                    .map_err(ActionError::PrecedingDeal)?;
            }
        }
        Ok(())
    }

    fn apply_player_action(
        &mut self,
        player: usize,
        action: PlayerAction,
    ) -> Result<(), ActionError> {
        let result = match action {
            PlayerAction::BringIn(amount) => {
                return self.apply_fixed_bet(Action::BringIn { player }, amount);
            }
            PlayerAction::Call(amount) => {
                return self.apply_fixed_bet(Action::Call { player }, amount);
            }
            PlayerAction::Raise(to) => {
                self.hand.apply(Action::Raise { player, to: self.unit.to_chips(to) })
            }
            PlayerAction::Fold => self.hand.apply(Action::Fold { player }),
            PlayerAction::Discard(cards) => {
                self.started_street = Some(self.hand.street());
                self.hand.discard_named(player, &cards)
            }
            // The format does not record which players had cards when the hand ended.
            PlayerAction::Show(_) if self.ended_during_deal => Ok(()),
            PlayerAction::Show(cards) => match self.hand.show_named(player, &cards) {
                // Hands are shown once for each board, and a player who has folded may show too.
                Err(RuleError::AlreadyShown | RuleError::NotLive) => Ok(()),
                // A player who shows only part of a hand has mucked it.
                Err(RuleError::PartlyShown) => self.hand.apply(Action::Muck { player }),
                shown => shown,
            },
            // Declining to show after an uncontested pot is not an action in the rules.
            PlayerAction::Muck { .. } if self.hand.is_over() && !self.hand.is_tabled(player) => {
                Ok(())
            }
            PlayerAction::Muck { .. } => self.hand.apply(Action::Muck { player }),
        };
        result.map_err(|error| ActionError::Rule { error, unit: self.unit })
    }

    /// Applies a call or bring-in, and checks that `recorded` is the amount that the rules require.
    fn apply_fixed_bet(&mut self, action: Action, recorded: Amount) -> Result<(), ActionError> {
        self.apply(action)?;
        match self.hand.steps().last().map_or(0, |step| step.added) {
            owed if owed == self.unit.to_chips(recorded) => Ok(()),
            owed => Err(ActionError::BetMismatch { expected: self.unit.to_amount(owed), recorded }),
        }
    }
}
