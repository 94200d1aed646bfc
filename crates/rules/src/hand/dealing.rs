//! Deals, draws, and the accounting of which cards remain in the deck.

use super::{Hand, HoleCard, Move, Phase, PlayerSet, Step};
use crate::card::build_card_set;
use crate::{Card, Deal, Dealing, Face, Game, Receiver, RuleError};

/// The known state of the deck.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Deck {
    /// The bitmask of known cards that cannot be dealt.
    pub unavailable_cards: u64,
    /// The number of undealt cards.
    stub: u8,
}

impl Deck {
    pub fn new(game: Game) -> Deck {
        Deck { unavailable_cards: 0, stub: game.deck_size() as u8 }
    }
}

impl Hand {
    /// Returns the pending deals of this street or draw in order, including while a run-out waits
    /// for shows.
    pub fn list_pending_deals(&self) -> Vec<Deal> {
        match self.phase {
            Phase::Deal if self.boards.owed > 0 => {
                vec![Deal { to: Receiver::Board, faces: vec![Face::Up; self.boards.owed.into()] }]
            }
            Phase::Deal => {
                let deal = |player| Deal {
                    to: Receiver::Player(player),
                    faces: self.iter_owed_faces(player).collect(),
                };
                self.waiting.iter().map(deal).collect()
            }
            _ => Vec::new(),
        }
    }

    /// Returns the receiver and card count of the first of [`Hand::list_pending_deals`], without
    /// allocating.
    #[inline]
    pub fn next_deal(&self) -> Option<(Receiver, usize)> {
        (self.phase == Phase::Deal).then(|| match self.next_receiver() {
            Receiver::Board => (Receiver::Board, self.boards.owed.into()),
            Receiver::Player(player) => {
                (Receiver::Player(player), self.players[player].owed.into())
            }
        })
    }

    /// Returns the number of undealt cards. No cards are burned.
    pub fn get_stub_size(&self) -> usize {
        self.deck.stub.into()
    }

    /// Returns an upper bound on the cards still to be dealt for the live players. It includes a
    /// second run once that is agreed.
    ///
    /// The bound is exact once betting and drawing are over. Even then a forfeit can raise it, if
    /// stud then has enough cards not to need a shared one.
    pub fn count_cards_to_come(&self) -> usize {
        let live = self.live.len();
        let owed =
            self.live.iter().map(|player| usize::from(self.players[player].owed)).sum::<usize>();
        let hand_size = match self.get_game().get_streets()[0].dealing {
            Dealing::Hole(faces) => faces.len(),
            _ => 0,
        };
        let mut count = match self.phase {
            Phase::Showdown | Phase::Over => return 0,
            Phase::Discard => owed + self.waiting.len() * hand_size,
            Phase::Deal | Phase::Bet => owed + usize::from(self.boards.owed),
        };
        let streets = self.get_game().get_streets();
        for (index, street) in streets.iter().enumerate().skip(self.street() + 1) {
            count += match street.dealing {
                Dealing::Hole(_)
                    if index + 1 == streets.len()
                        && self.is_betting_over()
                        && self.would_exhaust_deck(count) =>
                {
                    1
                }
                Dealing::Hole(faces) => live * faces.len(),
                Dealing::Board(cards) => cards.into(),
                Dealing::Draw => live * hand_size,
            };
        }
        if self.boards.runs.is_second_pending() {
            count += 5 - self.boards.get_cards(1).len();
        }
        count
    }

    /// Returns whether all betting and drawing is over.
    #[inline]
    pub fn is_betting_over(&self) -> bool {
        match self.phase {
            Phase::Deal => {
                self.street > 0 && !self.with_chips.has_multiple() && !self.get_game().has_draws()
            }
            Phase::Discard | Phase::Bet => false,
            Phase::Showdown | Phase::Over => true,
        }
    }

    pub(super) fn is_run_out(&self) -> bool {
        self.phase == Phase::Deal
            && self.is_betting_over()
            && !self.get_untabled_players().is_empty()
    }

    #[inline]
    pub(super) fn next_receiver(&self) -> Receiver {
        if self.boards.owed > 0 {
            Receiver::Board
        } else {
            Receiver::Player(self.waiting.find_next_from(0))
        }
    }

    /// Iterates over the faces of the cards pending for `player` on this street, without
    /// allocating.
    #[inline]
    pub fn iter_owed_faces(&self, player: usize) -> impl Iterator<Item = Face> + use<> {
        let (owed, tabled) =
            self.players.get(player).map_or((0, false), |p| (usize::from(p.owed), p.tabled));
        let dealing = self.current_street().dealing;
        (1..=owed).rev().map(move |from_end| match dealing {
            _ if tabled => Face::Up,
            Dealing::Hole(faces) => faces[faces.len() - from_end],
            _ => Face::Down,
        })
    }

    /// Returns the state of the deck after a re-deal.
    fn compute_refilled_deck(&self) -> Deck {
        let mut unavailable = self.boards.get_card_set(0) | self.boards.get_card_set(1);
        let mut count = unavailable.count_ones() as usize;
        for (index, player) in self.get_dealt_players().iter().enumerate() {
            let live = self.is_live(index);
            for hole in player.get_hole_cards().iter().filter(|hole| live || hole.is_public()) {
                unavailable |= build_card_set(hole.card);
                count += 1;
            }
            if live {
                unavailable |= player.discards;
                count += usize::from(player.discarded);
            }
        }
        Deck {
            unavailable_cards: unavailable,
            stub: self.get_game().deck_size().saturating_sub(count) as u8,
        }
    }

    /// Returns whether, after `dealt_first` more cards, even a re-deal could not supply one card to
    /// each live player.
    fn would_exhaust_deck(&self, dealt_first: usize) -> bool {
        usize::from(self.compute_refilled_deck().stub) < dealt_first + self.live.len()
    }

    /// Returns whether seventh street is due and none of it has been dealt.
    pub(super) fn is_before_seventh_street(&self) -> bool {
        self.phase == Phase::Deal
            && self.get_game().is_stud()
            && self.is_last_street()
            && self.get_dealt_players().iter().all(|player| player.card_count < 7)
    }

    /// Decides whether seventh street is one shared card.
    pub(super) fn update_shared_card(&mut self) {
        if self.is_before_seventh_street() {
            self.share_seventh_street(self.would_exhaust_deck(0));
        }
    }

    pub(super) fn share_seventh_street(&mut self, shared: bool) {
        self.boards.owed = u8::from(shared);
        self.waiting = if shared { PlayerSet::NONE } else { self.live };
        self.live.iter().for_each(|player| self.players[player].owed = u8::from(!shared));
    }

    /// Adds `cards` to the bitmask `unavailable`. Fails on a duplicate, or on a card that is not in
    /// the game's deck.
    pub(super) fn add_unique_cards(
        &self,
        mut unavailable: u64,
        cards: impl Iterator<Item = Card>,
    ) -> Result<u64, RuleError> {
        for card in cards {
            if !self.get_game().contains_card(card) {
                return Err(RuleError::NotInDeck(card));
            }
            if unavailable & card.to_bitmask() != 0 {
                return Err(RuleError::Duplicate(card));
            }
            unavailable |= card.to_bitmask();
        }
        Ok(unavailable)
    }

    /// Removes `count` cards from the deck, of which `known` are identified.
    ///
    /// An imported history does not record when its dealer ran out of cards and reshuffled the
    /// muck. That dealer burned one card on each later street, so the muck is allowed back that
    /// much earlier.
    pub(super) fn draw_cards(
        &mut self,
        count: usize,
        known: impl Iterator<Item = Card>,
    ) -> Result<(), RuleError> {
        let mut deck = self.deck;
        if count + self.street() > self.get_stub_size() {
            let refilled = self.compute_refilled_deck();
            deck = if count > self.get_stub_size() {
                refilled
            } else {
                Deck { unavailable_cards: refilled.unavailable_cards, ..deck }
            };
        }
        self.deck = Deck {
            unavailable_cards: self.add_unique_cards(deck.unavailable_cards, known)?,
            stub: deck.stub.saturating_sub(count as u8),
        };
        Ok(())
    }

    pub(super) fn deal_hole(
        &mut self,
        index: usize,
        cards: &[Option<Card>],
    ) -> Result<Step, RuleError> {
        self.check_live(index)?;
        if self.phase != Phase::Deal || !self.waiting.contains(index) {
            return Err(self.build_out_of_turn_error());
        }
        Self::check_deal_size(cards.len(), self.players[index].owed)?;
        self.draw_cards(cards.len(), cards.iter().flatten().copied())?;
        let faces = self.iter_owed_faces(index);
        let player = &mut self.players[index];
        for (&card, face) in cards.iter().zip(faces) {
            // An imported history may omit even a tabled hand's card. The player must then show
            // again.
            let hidden = player.tabled && card.is_none();
            player.tabled &= !hidden;
            let face = if hidden { Face::Down } else { face };
            player.cards[usize::from(player.card_count)] = HoleCard { card, face, shown: false };
            player.card_count += 1;
            player.owed -= 1;
        }
        if player.owed == 0 {
            player.discards = 0;
            player.discarded = 0;
            self.waiting.remove(index);
        }
        Ok(Step { cards: cards.len() as u8, ..Step::new(Move::Deal, Some(index)) })
    }

    pub(super) fn check_discard_turn(&self, player: usize) -> Result<(), RuleError> {
        self.check_live(player)?;
        if self.phase == Phase::Discard && player == self.waiting.find_next_from(0) {
            Ok(())
        } else {
            Err(self.build_out_of_turn_error())
        }
    }

    pub(super) fn apply_discard(&mut self, index: usize, slots: u8) -> Result<Step, RuleError> {
        self.check_discard_turn(index)?;
        let player = &mut self.players[index];
        if slots >> player.card_count != 0 {
            return Err(RuleError::HandSize {
                given: slots.ilog2() as usize + 1,
                held: player.card_count.into(),
            });
        }
        let before = std::mem::take(&mut player.cards);
        for (slot, hole) in
            before.into_iter().enumerate().take(std::mem::take(&mut player.card_count).into())
        {
            if slots >> slot & 1 == 1 {
                player.discards |= build_card_set(hole.card);
            } else {
                player.cards[usize::from(player.card_count)] = hole;
                player.card_count += 1;
            }
        }
        let cards = slots.count_ones() as u8;
        player.owed = cards;
        player.discarded = cards;
        self.waiting.remove(index);
        Ok(Step {
            cards,
            ..Step::new(if cards == 0 { Move::StandPat } else { Move::Discard }, Some(index))
        })
    }

    pub(super) fn apply_redeal(&mut self) -> Step {
        self.deck = self.compute_refilled_deck();
        Step::new(Move::Redeal, None)
    }

    pub(super) fn check_deal_size(given: usize, due: u8) -> Result<(), RuleError> {
        if (1..=due.into()).contains(&given) {
            Ok(())
        } else {
            Err(RuleError::DealSize { given, due: due.into() })
        }
    }
}
