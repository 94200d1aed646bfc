//! Writes the deals and the players' actions, up to the showdown.

use cutcard_rules::{Action, Card, Hand, Move, Receiver, Step};

use super::{RUN_LABELS, Writer, format_all_in_suffix, join_with_spaces, write_line};
use crate::formats::pokerstars::{ANNOTATION_PREFIX, DURING_DEAL};
use crate::history::{iter_discarded_cards, replay_actions};

impl Writer<'_> {
    /// Writes the actions before the showdown, and returns the players who mucked at the showdown.
    pub(super) fn write_actions(&mut self) -> Vec<usize> {
        let hand = self.hand;
        let showdown =
            hand.steps().iter().rposition(|step| !matches!(step.kind, Move::Show | Move::Muck));
        let mut action_count = 0;
        let mut mucks = Vec::new();
        replay_actions(hand, |before, action, step| {
            match *action {
                Action::Muck { player } if Some(action_count) > showdown && !is_dealing(before) => {
                    mucks.push(player)
                }
                _ => self.write_action(before, action, step),
            }
            action_count += 1;
            self.write_returned_bets(action_count);
        });
        mucks
    }

    fn write_action(&mut self, before: &Hand, action: &Action, step: &Step) {
        let name = step.player.map(|player| self.names[player].clone()).unwrap_or_default();
        let &Step { added, to, raised_by, .. } = step;
        let all_in = format_all_in_suffix(step.all_in);
        let timing = if is_dealing(before) { DURING_DEAL } else { "" };
        match *action {
            Action::DealHole { player, ref cards } => {
                self.write_heading(step.street);
                // A street's cards may come in several actions. Only the last one writes a line.
                if before.list_pending_deals().iter().any(|deal| {
                    deal.to == Receiver::Player(player) && deal.faces.len() == cards.len()
                }) {
                    self.write_dealt_cards(before, player, cards, step);
                }
            }
            Action::DealBoard { ref cards } => self.write_board(before, cards, step),
            Action::BringIn { .. } => write_line!(self, "{name}: brings in for {added}{all_in}"),
            Action::Fold { .. } => write_line!(self, "{name}: folds"),
            Action::Call { .. } if added == 0 => write_line!(self, "{name}: checks"),
            Action::Call { .. } => write_line!(self, "{name}: calls {added}{all_in}"),
            Action::Raise { .. } if raised_by == to => {
                write_line!(self, "{name}: bets {to}{all_in}")
            }
            Action::Raise { .. } => write_line!(self, "{name}: raises {raised_by} to {to}{all_in}"),
            Action::Discard { player, slots } => {
                self.write_heading(step.street);
                let known: Option<Vec<Card>> =
                    iter_discarded_cards(before, player, slots).collect();
                let named = known
                    .map_or_else(String::new, |cards| format!(" [{}]", join_with_spaces(cards)));
                match step.cards {
                    0 => write_line!(self, "{name}: stands pat"),
                    1 => write_line!(self, "{name}: discards 1 card{named}"),
                    count => write_line!(self, "{name}: discards {count} cards{named}"),
                }
            }
            Action::Muck { .. } => write_line!(self, "{name}: mucks hand{timing}"),
            Action::Forfeit { ref players } => {
                let is_forfeiting = |player: &usize| {
                    players.contains(player)
                        && before.is_live(*player)
                        && !before.is_tabled(*player)
                };
                let forfeiting: Vec<usize> =
                    (0..before.player_count()).filter(is_forfeiting).collect();
                if !forfeiting.is_empty() {
                    write_line!(
                        self,
                        "{ANNOTATION_PREFIX}timeout of seat {}{timing}",
                        join_with_spaces(
                            forfeiting.iter().map(|&p| self.history.get_seat_number(p))
                        )
                    );
                }
                for player in forfeiting {
                    write_line!(self, "{0} has timed out\n{0}: folds", self.names[player]);
                }
            }
            Action::Redeal => write_line!(self, "{ANNOTATION_PREFIX}re-deal{timing}"),
            // The format writes shows only at the showdown, and marks two runs in the street
            // headings.
            Action::Show { .. } | Action::RunTwice => {}
        }
    }

    /// Writes the heading of a `street` that deals hole cards, unless it was already written.
    fn write_heading(&mut self, street: u8) {
        if self.street.replace(street) == Some(street) {
            return;
        }
        let game = self.hand.get_game();
        let headings: &[&str] = match game.get_streets().len() {
            _ if game.is_stud() => {
                &["3rd STREET", "4th STREET", "5th STREET", "6th STREET", "RIVER"]
            }
            _ if game.has_board() => &["HOLE CARDS"],
            2 => &["DEALING HANDS"],
            _ => &["DEALING HANDS", "FIRST DRAW", "SECOND DRAW", "THIRD DRAW"],
        };
        if let Some(heading) = headings.get(usize::from(street)) {
            write_line!(self, "*** {heading} ***");
        }
    }

    /// Writes the known cards that `player` held before this street, and those that it added.
    fn write_dealt_cards(
        &mut self,
        before: &Hand,
        player: usize,
        last: &[Option<Card>],
        step: &Step,
    ) {
        let this_street =
            |earlier: &&Step| earlier.street == step.street && earlier.player == step.player;
        let earlier =
            before.steps().iter().filter(this_street).filter(|earlier| earlier.kind == Move::Deal);
        let held = before.get_hole_cards(player).len()
            - earlier.map(|earlier| usize::from(earlier.cards)).sum::<usize>();
        let cards: Vec<Option<Card>> = before
            .get_hole_cards(player)
            .iter()
            .map(|hole| hole.card)
            .chain(last.iter().copied())
            .collect();
        let [old, new] =
            [&cards[..held], &cards[held..]].map(|cards| join_with_spaces(cards.iter().flatten()));
        match (old.is_empty(), new.is_empty()) {
            (_, true) => {}
            (true, false) => write_line!(self, "Dealt to {} [{new}]", self.names[player]),
            (false, false) => write_line!(self, "Dealt to {} [{old}] [{new}]", self.names[player]),
        }
    }

    fn write_board(&mut self, before: &Hand, new: &[Card], step: &Step) {
        let old = before.second_board().filter(|_| step.run == 1).unwrap_or(before.board());
        let run =
            if before.second_board().is_some() { RUN_LABELS[usize::from(step.run)] } else { "" };
        match old.len() + new.len() {
            _ if before.get_game().is_stud() => {
                write_line!(self, "*** RIVER *** [{}]", join_with_spaces(new))
            }
            3 => {
                write_line!(self, "*** {run}FLOP *** [{}]", join_with_spaces(old.iter().chain(new)))
            }
            4 => write_line!(
                self,
                "*** {run}TURN *** [{}] [{}]",
                join_with_spaces(old),
                join_with_spaces(new)
            ),
            5 => write_line!(
                self,
                "*** {run}RIVER *** [{}] [{}]",
                join_with_spaces(old),
                join_with_spaces(new)
            ),
            _ => {}
        }
    }
}

/// Returns whether hole cards are pending.
fn is_dealing(hand: &Hand) -> bool {
    matches!(hand.next_deal(), Some((Receiver::Player(_), _)))
}
