//! The referee deal: salt commitments, sealed salts, the receipt, card deliveries, and the final
//! reveal of the salts.

mod host;

use std::sync::Arc;

use cutcard_deck::referee::{
    self, Layout, Leaves, Opening, Round, Salt, SealedCard, SealedSalt, Variant, derive_address,
};
use cutcard_deck::{Context, PublicKey};
use cutcard_rules::{Action, Card, Face, MAX_SEATS, Receiver};

use super::{
    HandEvent, HandEventSink, HiddenCard, PendingStep, PublicHand, ResponseContext,
    build_unexpected_response_error, select_slots,
};
use crate::config::{VerifiedTableConfig, find_referee_variant};
use crate::entry::{Delivery, StepResponse};
use crate::hand::{HandRecord, RefereeDeal, Step};
use crate::primitives::{HOST, Hash, Parties, RefereeViolation, Violation, require};

/// A face-down card, with the data that its seat needs to verify it.
pub(crate) struct DeliveredCard {
    pub position: u8,
    pub card: SealedCard,
    pub leaves: Arc<Leaves>,
}

#[derive(Clone)]
pub(super) struct RefereeState {
    pub round: Round,
    variant: Variant,
    pub host: PublicKey,
    pub commits: [Option<Hash>; MAX_SEATS],
    /// Each seat's sealed salt, with the proof context for which it was sealed.
    sealed_salts: [Option<(Context, SealedSalt)>; MAX_SEATS],
    leaves: Option<Arc<Leaves>>,
    /// The number of cards dealt to each seat. The last element counts the board.
    dealt_counts: [u8; MAX_SEATS + 1],
    holes: [Vec<u8>; MAX_SEATS],
    /// The position, seat and sealed value of each face-down card.
    delivered: Vec<(u8, usize, SealedCard)>,
    are_salts_revealed: bool,
}

/// A card that the host must deal.
struct Slot {
    position: u8,
    /// The seat, if the card goes to it face down.
    down_to: Option<usize>,
}

pub(super) fn build_round(config: &VerifiedTableConfig, hand: u64) -> Round {
    Round {
        contract: config.settings.anchor.unwrap_or_default(),
        match_id: config.id().0,
        round: hand,
    }
}

fn to_card(index: u8) -> Card {
    Card::new(index).expect("an opening that has been checked holds a card")
}

impl RefereeState {
    pub fn new(
        record: &HandRecord,
        host: PublicKey,
        commits: [Option<Hash>; MAX_SEATS],
    ) -> Result<Self, Violation> {
        Ok(Self {
            round: build_round(&record.table, record.number),
            variant: find_referee_variant(record.hand.get_game())
                .ok_or(RefereeViolation::UnsupportedGame)?,
            host,
            commits,
            sealed_salts: Default::default(),
            leaves: None,
            dealt_counts: Default::default(),
            holes: Default::default(),
            delivered: Vec::new(),
            are_salts_revealed: false,
        })
    }

    /// Returns the pending step that precedes or follows the betting, if any.
    pub fn get_deck_step(&self, public: &PublicHand) -> Option<PendingStep> {
        let unsalted: Parties = public
            .get_live_seats()
            .iter()
            .filter(|&seat| self.sealed_salts[seat].is_none())
            .collect();
        match (public.get_hand().is_over(), self.leaves.is_some()) {
            (false, false) if unsalted.is_empty() => {
                Some((Step::Receipt, Parties::from_party(HOST)))
            }
            (false, false) => Some((Step::Salt, unsalted)),
            (true, true) if !self.are_salts_revealed => {
                Some((Step::RevealSalts, Parties::from_party(HOST)))
            }
            _ => None,
        }
    }

    /// Returns the indexes of the players who submitted a salt, in the receipt's order.
    fn list_salted_players(&self, public: &PublicHand) -> Vec<usize> {
        (0..public.get_hand().player_count())
            .filter(|&player| self.sealed_salts[public.get_player_seat(player)].is_some())
            .collect()
    }

    fn compute_receipt(&self, public: &PublicHand, leaves: &Leaves) -> Hash {
        let addresses: Vec<_> = self
            .list_salted_players(public)
            .into_iter()
            .map(|player| derive_address(&public.record.players[player].id.0))
            .collect();
        Hash(self.round.compute_receipt(self.variant, &addresses, leaves))
    }

    /// Returns the cards of the pending deals, grouped by receiver.
    fn list_due_cards(&self, public: &PublicHand) -> Result<Vec<(Receiver, Vec<Slot>)>, Violation> {
        let players = self.list_salted_players(public);
        let layout = Layout::new(self.variant, players.len())?;
        let slots = |deal: &cutcard_rules::Deal| {
            let index = players.iter().position(|&player| deal.to == Receiver::Player(player));
            let player_positions = index.map(|index| {
                layout
                    .get_hand_positions(index)
                    .into_iter()
                    .chain(layout.get_replacement_positions(index))
                    .flatten()
                    .collect()
            });
            let positions: Vec<u8> =
                player_positions.unwrap_or_else(|| layout.get_board_positions().collect());
            let seat = public.get_receiver_seat(deal.to);
            let next =
                positions.into_iter().skip(self.dealt_counts[seat.unwrap_or(MAX_SEATS)].into());
            next.zip(&deal.faces)
                .map(|(position, &face)| Slot {
                    position,
                    down_to: seat.filter(|_| face == Face::Down),
                })
                .collect()
        };
        Ok(public
            .get_hand()
            .list_pending_deals()
            .iter()
            .map(|deal| (deal.to, slots(deal)))
            .collect())
    }

    pub fn apply_response(
        &mut self,
        step: Step,
        response: &StepResponse,
        public: &mut PublicHand,
        context: &mut ResponseContext,
    ) -> Result<(), Violation> {
        let seat = context.party;
        match (step, response, self.leaves.clone()) {
            (Step::Salt, StepResponse::Salt(salt), _) => {
                self.sealed_salts[seat] = Some((context.proof_context, *salt))
            }
            (Step::Receipt, StepResponse::Receipt { receipt, leaves }, _) => {
                require!(
                    *receipt == self.compute_receipt(public, leaves),
                    RefereeViolation::ReceiptMismatch
                );
                self.leaves = Some(Arc::new(**leaves));
                let players = self.list_salted_players(public);
                let commits = players
                    .iter()
                    .filter_map(|&player| Some(self.commits[public.get_player_seat(player)]?.0))
                    .collect();
                let deal = RefereeDeal {
                    round: self.round,
                    variant: self.variant,
                    players,
                    commits,
                    receipt: receipt.0,
                    salts: Vec::new(),
                };
                public.record.referee = Some(Arc::new(deal));
            }
            (Step::Deal, StepResponse::Cards(cards), Some(leaves)) => {
                self.apply_deliveries(cards, &leaves, public, context.events)?
            }
            (Step::Bet, StepResponse::Fold(shares), _) if shares.is_empty() => {}
            (Step::Discard, &StepResponse::Discard(slots), _) => {
                self.holes[seat] = select_slots(&self.holes[seat], !slots)
            }
            (
                Step::Tabling | Step::Showdown,
                StepResponse::Reveal { slots, openings },
                Some(leaves),
            ) => {
                let player = public.get_player_index(seat);
                let shown = select_slots(&self.holes[seat], *slots);
                require!(
                    openings.len() == shown.len(),
                    RefereeViolation::WrongOpeningCount {
                        actual: openings.len(),
                        expected: shown.len()
                    }
                );
                let opened = openings
                    .iter()
                    .zip(shown)
                    .map(|(opening, position)| opening.verify(position, &leaves).map(to_card));
                let mut opened = opened.collect::<Result<Vec<_>, _>>()?.into_iter();
                let cards = public
                    .get_hand()
                    .get_hole_cards(player)
                    .iter()
                    .map(|hole| hole.card.or_else(|| opened.next()))
                    .collect();
                public.apply_action(Action::Show { player, cards }, context.events)?;
            }
            (Step::RevealSalts, StepResponse::Salts(salts), Some(leaves)) => {
                self.verify_revealed_salts(salts, &leaves, public)?
            }
            _ => return Err(build_unexpected_response_error(step)),
        }
        Ok(())
    }

    fn apply_deliveries(
        &mut self,
        deliveries: &[Delivery],
        leaves: &Arc<Leaves>,
        public: &mut PublicHand,
        events: &mut dyn HandEventSink,
    ) -> Result<(), Violation> {
        let due = self.list_due_cards(public)?;
        let count: usize = due.iter().map(|(_, slots)| slots.len()).sum();
        require!(
            deliveries.len() == count,
            RefereeViolation::WrongDeliveryCount { actual: deliveries.len(), expected: count }
        );
        let mut deliveries = deliveries.iter();
        for (to, slots) in due {
            let seat = public.get_receiver_seat(to);
            let mut cards = Vec::new();
            for (Slot { position, down_to }, delivery) in slots.into_iter().zip(&mut deliveries) {
                cards.push(match (down_to, *delivery) {
                    (None, Delivery::Up(opening)) => {
                        Some(to_card(opening.verify(position, leaves)?))
                    }
                    (Some(seat), Delivery::Down(card)) => {
                        self.delivered.push((position, seat, card));
                        let card = HiddenCard::Delivered(DeliveredCard {
                            position,
                            card,
                            leaves: leaves.clone(),
                        });
                        events.push_hand_event(HandEvent::DownCard { seat, card });
                        None
                    }
                    _ => {
                        return Err(RefereeViolation::WrongCardFace { position }.into());
                    }
                });
                self.dealt_counts[seat.unwrap_or(MAX_SEATS)] += 1;
                if let Some(seat) = seat {
                    self.holes[seat].push(position);
                }
            }
            public.deal_cards(to, cards, events)?;
        }
        Ok(())
    }

    /// Whether `salt` matches both the commitment of `seat` and its `sealed` salt.
    fn is_valid_salt(
        &self,
        seat: usize,
        context: &Context,
        sealed: &SealedSalt,
        salt: &Salt,
    ) -> bool {
        self.commits[seat]
            == Some(Hash(self.round.commit_salt(&derive_address(&context.author), salt)))
            && SealedSalt::new(context, &self.host, salt) == *sealed
    }

    /// Derives the deck from `salts`, and checks the receipt and every delivery against it.
    fn verify_revealed_salts(
        &mut self,
        salts: &[Salt],
        leaves: &Leaves,
        public: &mut PublicHand,
    ) -> Result<(), Violation> {
        let players = self.list_salted_players(public);
        require!(
            salts.len() == players.len(),
            RefereeViolation::WrongSaltCount { actual: salts.len(), expected: players.len() }
        );
        let deal = referee::Deal::new(&self.round.derive_seed(salts));
        for (&player, salt) in players.iter().zip(salts) {
            let seat = public.get_player_seat(player);
            let name = &public.record.players[player].name;
            let is_valid = self.sealed_salts[seat]
                .is_some_and(|(context, sealed)| self.is_valid_salt(seat, &context, &sealed, salt));
            require!(is_valid, RefereeViolation::RevealedSaltMismatch { name: name.clone() });
        }
        require!(deal.leaves() == leaves, RefereeViolation::DeckMismatch);
        for (&player, salt) in players.iter().zip(salts) {
            let mut delivered = self
                .delivered
                .iter()
                .filter(|(_, seat, _)| *seat == public.get_player_seat(player));
            let matches_deck =
                delivered.all(|&(position, _, card)| deal.seal_card(position, salt) == Some(card));
            require!(
                matches_deck,
                RefereeViolation::DeliveredCardMismatch {
                    name: public.record.players[player].name.clone()
                }
            );
        }
        self.are_salts_revealed = true;
        if let Some(published) = &mut public.record.referee {
            Arc::make_mut(published).salts = salts.to_vec();
        }
        Ok(())
    }

    /// Returns the openings of the face-down cards of `seat` in the mask `slots`.
    pub fn compute_openings(&self, seat: usize, slots: u8, salt: &Salt) -> Vec<Opening> {
        let open_card = |position| {
            let (.., card) = self.delivered.iter().find(|(other, ..)| *other == position)?;
            card.open(position, self.leaves.as_ref()?, salt).ok()
        };
        select_slots(&self.holes[seat], slots).into_iter().filter_map(open_card).collect()
    }
}
