//! A hand in progress. The rules determine the next action, and the deck determines which parties
//! must respond to carry it out.

mod decision;
mod entrants;
mod event;
mod record;
mod referee;
mod sealed;
mod secret;

use std::sync::Arc;

use cutcard_deck::{Batch, Context};
use cutcard_rules::{Action, Card, Deal, Due, Hand, Receiver};

pub use self::decision::*;
pub(crate) use self::entrants::Entrants;
pub(crate) use self::event::{HandEvent, HandEventSink};
pub use self::record::*;
use self::referee::{DeliveredCard, RefereeState};
use self::sealed::{EncryptedCard, SealedState};
pub(crate) use self::secret::{HandSecret, ShuffleSource, VerifiedTable};
use crate::entry::StepResponse;
pub use crate::primitives::Step;
use crate::primitives::{HOST, HandViolation, Parties, Violation, require};

/// A step and the parties that must respond to it.
type PendingStep = (Step, Parties);

/// A face-down card, which only the secret of its seat can decrypt.
pub(crate) enum HiddenCard {
    Encrypted(Arc<EncryptedCard>),
    Delivered(DeliveredCard),
}

/// The state that differs between the sealed deal and the referee deal.
#[derive(Clone)]
enum Deck {
    Sealed(SealedState),
    Referee(Arc<RefereeState>),
}

/// The public state of a hand.
#[derive(Clone)]
pub(crate) struct PublicHand {
    pub record: HandRecord,
    /// Whether the players may still agree to run it twice.
    may_run_twice: bool,
}

/// The author of one response, with the inputs for verifying it and the sink for its events.
pub(crate) struct ResponseContext<'a> {
    pub party: usize,
    pub proof_context: Context,
    pub batch: &'a mut Batch,
    pub events: &'a mut dyn HandEventSink,
}

#[derive(Clone)]
pub(crate) struct HandState {
    pub public: PublicHand,
    pub step: Step,
    pub pending_parties: Parties,
    deck: Deck,
    voted: Parties,
    refused_twice: Parties,
    is_optional_show_done: bool,
}

impl PublicHand {
    fn get_hand(&self) -> &Hand {
        &self.record.hand
    }

    fn get_player_seat(&self, player: usize) -> usize {
        self.record.players[player].seat
    }

    fn get_receiver_seat(&self, receiver: Receiver) -> Option<usize> {
        if let Receiver::Player(player) = receiver {
            Some(self.get_player_seat(player))
        } else {
            None
        }
    }

    fn get_player_index(&self, seat: usize) -> usize {
        self.record
            .players
            .iter()
            .position(|player| player.seat == seat)
            .expect("only players owe a step")
    }

    fn filter_seats(&self, predicate: impl Fn(usize) -> bool) -> Parties {
        (0..self.record.players.len())
            .filter(|&player| predicate(player))
            .map(|player| self.get_player_seat(player))
            .collect()
    }

    /// Returns the seats that have neither folded nor mucked.
    pub fn get_live_seats(&self) -> Parties {
        self.filter_seats(|player| self.get_hand().is_live(player))
    }

    /// Returns a bit mask of the hole cards of `seat` that are not public.
    fn get_hidden_slots(&self, seat: usize) -> u8 {
        let hole = self.get_hand().get_hole_cards(self.get_player_index(seat)).iter().enumerate();
        hole.filter(|(_, hole)| hole.card.is_none()).map(|(slot, _)| 1 << slot).sum()
    }

    /// Applies `action` to the hand, and emits [`HandEvent::Played`].
    fn apply_action(
        &mut self,
        action: Action,
        events: &mut dyn HandEventSink,
    ) -> Result<(), Violation> {
        self.record.hand.apply(action.clone())?;
        let effect = *self.get_hand().steps().last().expect("an action has just been played");
        events.push_hand_event(HandEvent::Played {
            name: effect.player.map(|player| self.record.players[player].name.clone()),
            action,
            effect,
        });
        Ok(())
    }

    /// Deals `cards` to the receiver `to`. Face-down cards are `None`.
    fn deal_cards(
        &mut self,
        to: Receiver,
        cards: Vec<Option<Card>>,
        events: &mut dyn HandEventSink,
    ) -> Result<(), Violation> {
        match to {
            Receiver::Player(player) => {
                self.apply_action(Action::DealHole { player, cards }, events)
            }
            Receiver::Board => self.apply_action(
                Action::DealBoard { cards: cards.into_iter().flatten().collect() },
                events,
            ),
        }
    }
}

/// Returns the elements of `items` whose bits are set in the mask `slots`.
fn select_slots<T: Copy>(items: &[T], slots: u8) -> Vec<T> {
    items
        .iter()
        .enumerate()
        .filter(|(slot, _)| slots >> slot & 1 == 1)
        .map(|(_, &item)| item)
        .collect()
}

fn build_unexpected_response_error(step: Step) -> Violation {
    Violation::from(HandViolation::UnexpectedResponse { step })
}

impl HandState {
    pub fn new(
        record: HandRecord,
        entrants: &Entrants,
        events: &mut dyn HandEventSink,
    ) -> Result<Self, Violation> {
        events.push_hand_event(HandEvent::Began(Arc::new(record.clone())));
        let mut state = Self {
            deck: entrants.build_deck(&record)?,
            public: PublicHand { may_run_twice: record.table.settings.run_it_twice, record },
            step: Step::Keys,
            pending_parties: Parties::default(),
            voted: Parties::default(),
            refused_twice: Parties::default(),
            is_optional_show_done: false,
        };
        state.open_step(events)?;
        Ok(state)
    }

    /// Sets the next step and the parties that must respond to it.
    fn open_step(&mut self, events: &mut dyn HandEventSink) -> Result<(), Violation> {
        let deck_step = match &self.deck {
            Deck::Sealed(sealed) => sealed.get_shuffle_step(),
            Deck::Referee(referee) => referee.get_deck_step(&self.public),
        };
        let to_parties = |player| Parties::from_party(self.public.get_player_seat(player));
        (self.step, self.pending_parties) = match (deck_step, self.public.get_hand().get_due()) {
            (Some(pending_step), _) => pending_step,
            (None, Due::Deal(deals)) => self.plan_deal(deals, events)?,
            (None, Due::Bet(choices)) => (Step::Bet, to_parties(choices.player)),
            (None, Due::Discard { player }) => (Step::Discard, to_parties(player)),
            (None, Due::RunOut) => self.plan_run_out(events)?,
            (None, Due::Show { player }) => (Step::Showdown, to_parties(player)),
            (None, Due::Over) => self.plan_optional_show(),
        };
        Ok(())
    }

    fn plan_deal(
        &mut self,
        deals: Vec<Deal>,
        events: &mut dyn HandEventSink,
    ) -> Result<PendingStep, Violation> {
        match &mut self.deck {
            Deck::Sealed(sealed) => sealed.plan_deal(&self.public, deals, events),
            Deck::Referee(_) => Ok((Step::Deal, Parties::from_party(HOST))),
        }
    }

    /// Returns the next step of a run-out: the vote on running it twice, then the release of
    /// shares, then the tabling. Tabling comes last so that no seat can withhold its shares after
    /// seeing the other hands.
    fn plan_run_out(&mut self, events: &mut dyn HandEventSink) -> Result<PendingStep, Violation> {
        let live_seats = self.public.get_live_seats();
        if self.public.may_run_twice && self.public.get_hand().can_run_twice() {
            if !live_seats.without_parties(self.voted).is_empty() {
                return Ok((Step::Vote, live_seats.without_parties(self.voted)));
            }
            if live_seats.without_parties(self.refused_twice) == live_seats {
                self.public.apply_action(Action::RunTwice, events)?;
            }
        }
        self.public.may_run_twice = false;
        if let Deck::Sealed(sealed) = &mut self.deck
            && let Some(pending_step) = sealed.plan_release(&self.public, events)?
        {
            return Ok(pending_step);
        }
        let hand = self.public.get_hand();
        Ok((
            Step::Tabling,
            self.public.filter_seats(|player| hand.is_live(player) && !hand.is_tabled(player)),
        ))
    }

    /// Returns the optional show of an uncontested winner, or [`Step::Done`]. A referee deal has no
    /// optional show, since the revealed salts have already published the deck.
    fn plan_optional_show(&self) -> PendingStep {
        let live_seats = self.public.get_live_seats();
        let can_show = live_seats.len() == 1
            && live_seats.iter().all(|seat| self.public.get_hidden_slots(seat) != 0);
        match self.deck {
            Deck::Sealed(_) if can_show && !self.is_optional_show_done => {
                (Step::OptionalShow, live_seats)
            }
            _ => (Step::Done, Parties::default()),
        }
    }

    /// Applies the `response` of a pending party. Returns whether it closed the step.
    pub fn apply_response(
        &mut self,
        response: &StepResponse,
        context: &mut ResponseContext,
    ) -> Result<bool, Violation> {
        let party = context.party;
        if let Some(action) = self.resolve_response(response, context)? {
            self.public.apply_action(action, context.events)?;
        }
        self.pending_parties = self.pending_parties.without_parties(Parties::from_party(party));
        if !self.pending_parties.is_empty() {
            return Ok(false);
        }
        self.is_optional_show_done |= self.step == Step::OptionalShow;
        if let Deck::Sealed(sealed) = &mut self.deck {
            sealed.close_step(self.step, &mut self.public, context.events)?;
        }
        self.open_step(context.events).map(|()| true)
    }

    /// Applies the cryptographic part of `response` to the deck, and returns the action that
    /// remains for the rules.
    fn resolve_response(
        &mut self,
        response: &StepResponse,
        context: &mut ResponseContext,
    ) -> Result<Option<Action>, Violation> {
        let step = self.step;
        let seat = context.party;
        let player = || self.public.get_player_index(seat);
        let action = match (step, response) {
            (Step::Bet, StepResponse::Call) => return Ok(Some(Action::Call { player: player() })),
            (Step::Bet, StepResponse::BringIn) => {
                return Ok(Some(Action::BringIn { player: player() }));
            }
            (Step::Bet, &StepResponse::Raise(to)) => {
                return check_long_hand(self.public.get_hand(), to)
                    .map(|()| Some(Action::Raise { player: player(), to }));
            }
            (Step::Showdown, StepResponse::Muck) => {
                return Ok(Some(Action::Muck { player: player() }));
            }
            (Step::OptionalShow, StepResponse::Muck) => return Ok(None),
            (Step::Vote, &StepResponse::Vote(agrees)) => {
                self.voted = self.voted.with_party(seat);
                self.refused_twice =
                    if agrees { self.refused_twice } else { self.refused_twice.with_party(seat) };
                return Ok(None);
            }
            // The remaining responses also change the deck, which validates them below.
            (Step::Bet, StepResponse::Fold(_)) => Some(Action::Fold { player: player() }),
            (Step::Discard, &StepResponse::Discard(slots)) => {
                Some(Action::Discard { player: player(), slots })
            }
            (
                Step::Tabling | Step::Showdown | Step::OptionalShow,
                &StepResponse::Show { slots, .. } | &StepResponse::Reveal { slots, .. },
            ) => {
                let hidden_slots = self.public.get_hidden_slots(seat);
                require!(
                    slots != 0 && slots & !hidden_slots == 0,
                    HandViolation::ShowsUnavailableCards
                );
                require!(
                    slots == hidden_slots || step == Step::OptionalShow,
                    HandViolation::IncompleteShow
                );
                None
            }
            _ => None,
        };
        match &mut self.deck {
            Deck::Sealed(sealed) => {
                sealed.apply_response(step, response, &mut self.public, context)?
            }
            Deck::Referee(referee) => {
                Arc::make_mut(referee).apply_response(step, response, &mut self.public, context)?
            }
        }
        Ok(action)
    }

    /// Forfeits the hands of the pending seats, and aborts any incomplete deal or shuffle.
    pub fn apply_timeout(&mut self, events: &mut dyn HandEventSink) -> Result<(), Violation> {
        let players = self
            .pending_parties
            .without_host()
            .iter()
            .map(|seat| self.public.get_player_index(seat))
            .collect();
        self.public.apply_action(Action::Forfeit { players }, events)?;
        if let Deck::Sealed(sealed) = &mut self.deck {
            sealed.abort_step();
        }
        self.open_step(events)
    }

    /// Returns the decision that the open step requires, if any.
    pub fn get_prompt(&self) -> Option<Ask> {
        match self.step {
            Step::Bet => self
                .public
                .get_hand()
                .get_choices()
                .map(|choices| Ask::from_choices(choices, self.public.get_hand())),
            Step::Discard => Some(Ask::Discard),
            Step::Vote => Some(Ask::RunTwice),
            Step::Showdown => Some(Ask::Showdown),
            Step::OptionalShow => Some(Ask::Offer),
            _ => None,
        }
    }

    /// Whether a re-deal is in progress.
    pub fn is_redealing(&self) -> bool {
        matches!(&self.deck, Deck::Sealed(sealed) if sealed.is_redealing)
    }

    /// Whether the open step deals the hand's first cards.
    pub fn is_first_deal(&self) -> bool {
        self.step == Step::Deal && self.public.get_hand().actions().is_empty()
    }
}
