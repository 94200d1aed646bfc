//! The sealed deal: the shares that each step requires, their release, and re-deals.

mod deck;

use std::sync::Arc;

use cutcard_deck::SharesPost;
use cutcard_rules::{Action, Deal, Face, Game, Hand, Receiver};

pub use self::deck::{EncryptedCard, Keys, Position, SealedDeck};
use super::{
    HandEvent, HandEventSink, HiddenCard, PendingStep, PublicHand, ResponseContext,
    build_unexpected_response_error, select_slots,
};
use crate::entry::StepResponse;
use crate::hand::Step;
use crate::primitives::{HOST, HandViolation, Violation, require};

#[derive(Clone)]
pub(super) struct SealedState {
    pub deck: Arc<SealedDeck>,
    /// The deals of the open deal step, taken from the top of the stub.
    pending_deals: Vec<Deal>,
    /// Whether the first shuffle has started, so that any later one is a re-deal.
    has_shuffled: bool,
    pub is_redealing: bool,
    /// Whether every live seat has released its shares of the cards to come.
    has_released: bool,
}

impl SealedState {
    pub fn new(keys: Arc<Keys>, game: Game) -> Self {
        Self {
            deck: Arc::new(SealedDeck::new(keys, game)),
            pending_deals: Vec::new(),
            has_shuffled: false,
            is_redealing: false,
            has_released: false,
        }
    }

    fn get_deck_mut(&mut self) -> &mut SealedDeck {
        Arc::make_mut(&mut self.deck)
    }

    pub fn get_shuffle_step(&self) -> Option<PendingStep> {
        self.deck.get_shuffle_step()
    }

    /// Starts a shuffle because the stub is missing, is exhausted, or is still encrypted to a seat
    /// that left. A re-deal starts only when a card is needed, so a hand that ends earlier has
    /// none.
    fn start_shuffle(
        &mut self,
        public: &PublicHand,
        events: &mut dyn HandEventSink,
    ) -> Result<PendingStep, Violation> {
        require!(!self.has_released, HandViolation::DeckExhausted);
        self.get_deck_mut().start_shuffle(public.get_live_seats())?;
        self.is_redealing = std::mem::replace(&mut self.has_shuffled, true);
        if self.is_redealing {
            events.push_hand_event(HandEvent::Redealing);
        }
        Ok(self.get_shuffle_step().expect("a stub has just been begun"))
    }

    /// Returns the deal step for the prefix of `deals` that the stub covers, or else the first step
    /// of a shuffle.
    pub fn plan_deal(
        &mut self,
        public: &PublicHand,
        mut deals: Vec<Deal>,
        events: &mut dyn HandEventSink,
    ) -> Result<PendingStep, Violation> {
        let mut remaining_count = self.deck.get_dealable_stub(public.get_live_seats()).len();
        let game = public.get_hand().get_game();
        let covered_count = deals
            .iter()
            .map_while(|deal| {
                remaining_count.checked_sub(deal.faces.len()).map(|rest| remaining_count = rest)
            })
            .count();
        if covered_count < deals.len() {
            if self.has_released && game.is_stud() && covered_count > 0 {
                // A timeout while tabling frees cards that only a re-deal could reach, so the last
                // card stays shared.
                deals = vec![Deal { to: Receiver::Board, faces: vec![Face::Up] }];
            } else if covered_count > 0 && game.has_draws() {
                // These seats draw now, so that their discards can go into the refill for the
                // others.
                deals.truncate(covered_count);
            } else {
                return self.start_shuffle(public, events);
            }
        }
        self.pending_deals = deals;
        Ok((
            Step::Deal,
            (0..=HOST)
                .filter(|&party| !self.list_due_positions(Step::Deal, public, party).is_empty())
                .collect(),
        ))
    }

    /// Returns the next step before the tabling of a run-out: a shuffle if the stub is too short,
    /// then the release of shares, then `None`.
    pub fn plan_release(
        &mut self,
        public: &PublicHand,
        events: &mut dyn HandEventSink,
    ) -> Result<Option<PendingStep>, Violation> {
        if self.has_released {
            Ok(None)
        } else if self.deck.get_dealable_stub(public.get_live_seats()).len()
            < public.get_hand().count_cards_to_come()
        {
            self.start_shuffle(public, events).map(Some)
        } else {
            Ok(Some((Step::Release, public.get_live_seats())))
        }
    }

    /// Returns the positions for which `party` must post shares in `step`. A deal excludes the
    /// party's own face-down cards.
    pub fn list_due_positions(
        &self,
        step: Step,
        public: &PublicHand,
        party: usize,
    ) -> Vec<Position> {
        match step {
            Step::Tags => self.deck.get_tag_positions().to_vec(),
            Step::Release => self.list_undealt_positions(public, public.get_hand()),
            Step::Deal => {
                let is_own_down_card = self.pending_deals.iter().flat_map(|deal| {
                    deal.faces.iter().map(|&face| {
                        face == Face::Down && public.get_receiver_seat(deal.to) == Some(party)
                    })
                });
                let cards = self
                    .deck
                    .get_dealable_stub(public.get_live_seats())
                    .iter()
                    .zip(is_own_down_card);
                cards
                    .filter(|&(&position, is_own_down_card)| {
                        !is_own_down_card && self.deck.get_missing_parties(position).contains(party)
                    })
                    .map(|(&position, _)| position)
                    .collect()
            }
            _ => Vec::new(),
        }
    }

    /// Returns the positions whose shares accompany a fold by `seat`. None is its own card.
    pub fn list_fold_positions(
        &self,
        public: &PublicHand,
        seat: usize,
    ) -> Result<Vec<Position>, Violation> {
        let mut hand_after_fold = public.get_hand().clone();
        hand_after_fold.apply(Action::Fold { player: public.get_player_index(seat) })?;
        Ok(self.list_undealt_positions(public, &hand_after_fold))
    }

    /// Returns the positions that can still be dealt in `hand`, which is the public hand or that
    /// hand after a fold.
    fn list_undealt_positions(&self, public: &PublicHand, hand: &Hand) -> Vec<Position> {
        let live_seats = public.get_live_seats();
        let mut count = hand.count_cards_to_come();
        if public.may_run_twice {
            count += hand.count_second_run_cards();
        }
        if count > 0 && hand.get_game().is_stud() && hand.player_count() * 7 > 52 {
            // A last card that is shared now becomes one card each if another seat drops out.
            count += live_seats.len();
        }
        self.deck.get_dealable_stub(live_seats).iter().take(count).copied().collect()
    }

    pub fn apply_response(
        &mut self,
        step: Step,
        response: &StepResponse,
        public: &mut PublicHand,
        context: &mut ResponseContext,
    ) -> Result<(), Violation> {
        let party = context.party;
        match (step, response) {
            (Step::Shuffle, StepResponse::Shuffle(shuffle)) => self.get_deck_mut().apply_shuffle(
                party,
                &context.proof_context,
                shuffle,
                context.batch,
            ),
            (Step::Blind, StepResponse::Blinding(blinding)) => self.get_deck_mut().apply_blinding(
                party,
                &context.proof_context,
                blinding,
                context.batch,
            ),
            (Step::Tags | Step::Deal | Step::Release, StepResponse::Shares(shares)) => {
                self.apply_shares(&self.list_due_positions(step, public, party), shares, context)
            }
            (Step::Bet, StepResponse::Fold(shares)) => {
                self.apply_shares(&self.list_fold_positions(public, party)?, shares, context)
            }
            (Step::Discard, &StepResponse::Discard(slots)) => {
                self.get_deck_mut().discard_cards(party, slots);
                Ok(())
            }
            (
                Step::Tabling | Step::Showdown | Step::OptionalShow,
                StepResponse::Show { slots, shares },
            ) => {
                let hole = self.deck.get_hole_positions(party).to_vec();
                self.apply_shares(&select_slots(&hole, *slots), shares, context)?;
                let cards = hole
                    .into_iter()
                    .map(|position| self.get_deck_mut().decrypt_card(position))
                    .collect::<Result<_, _>>()?;
                public.apply_action(
                    Action::Show { player: public.get_player_index(party), cards },
                    context.events,
                )
            }
            _ => Err(build_unexpected_response_error(step)),
        }
    }

    fn apply_shares(
        &mut self,
        due: &[Position],
        shares: &SharesPost,
        context: &mut ResponseContext,
    ) -> Result<(), Violation> {
        self.get_deck_mut().add_shares(
            context.party,
            due,
            &context.proof_context,
            shares,
            context.batch,
        )
    }

    /// Completes `step` after its last response.
    pub fn close_step(
        &mut self,
        step: Step,
        public: &mut PublicHand,
        events: &mut dyn HandEventSink,
    ) -> Result<(), Violation> {
        match step {
            Step::Tags => self.get_deck_mut().remove_held_cards()?,
            Step::Deal => self.complete_deal(public, events)?,
            Step::Release => self.has_released = true,
            _ => {}
        }
        if self.is_redealing && self.get_shuffle_step().is_none() {
            self.is_redealing = false;
            public.record.redeals += 1;
            public.apply_action(Action::Redeal, events)?;
        }
        Ok(())
    }

    fn complete_deal(
        &mut self,
        public: &mut PublicHand,
        events: &mut dyn HandEventSink,
    ) -> Result<(), Violation> {
        for Deal { to, faces } in std::mem::take(&mut self.pending_deals) {
            let seat = public.get_receiver_seat(to);
            let mut cards = Vec::new();
            for position in self.get_deck_mut().deal_cards(faces.len(), seat) {
                let card = self.get_deck_mut().decrypt_card(position)?;
                if let (None, Some(seat)) = (card, seat) {
                    events.push_hand_event(HandEvent::DownCard {
                        seat,
                        card: HiddenCard::Encrypted(self.deck.get_encrypted_card(position)),
                    });
                }
                cards.push(card);
            }
            public.deal_cards(to, cards, events)?;
        }
        Ok(())
    }

    /// Aborts an incomplete deal or shuffle after a required seat has timed out.
    pub fn abort_step(&mut self) {
        self.pending_deals.clear();
        self.is_redealing = false;
        self.get_deck_mut().abort_shuffle();
    }
}
