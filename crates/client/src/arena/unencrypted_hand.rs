//! One hand dealt from an unencrypted deck. The `Hand` that bots receive never contains a hidden
//! card, so it cannot leak one.

use std::time::Duration;

use cutcard_protocol::{Ask, Decision};
use cutcard_rules::{Action, Card, Due, Face, Hand, MAX_SEATS, Receiver, RuleError, Setup};
use rand::rngs::StdRng;

use super::ArenaError;
use super::card_buffer::CardBuffer;
use crate::bot::retry_decision;
use crate::{Bot, HandMetadata, Sight, Spot};

pub(super) struct UnencryptedHand {
    public_hand: Hand,
    /// The same hand with every card known, if a history is recorded.
    full_hand: Option<Hand>,
    hole_cards: [CardBuffer<7>; MAX_SEATS],
    /// Each player's discards that have not been replaced yet.
    discards: [CardBuffer<7>; MAX_SEATS],
    stub: CardBuffer<52>,
    rng: StdRng,
}

impl UnencryptedHand {
    #[inline]
    pub fn new(setup: Setup, rng: StdRng, records_history: bool) -> Result<Self, ArenaError> {
        let public_hand = Hand::new(setup)?;
        let full_hand = records_history.then(|| public_hand.clone());
        let stub = if public_hand.get_game().deck_size() == 52 {
            CardBuffer::FULL
        } else {
            CardBuffer::from_cards(public_hand.get_game().iter_deck())
        };
        Ok(Self {
            public_hand,
            full_hand,
            hole_cards: [CardBuffer::EMPTY; MAX_SEATS],
            discards: [CardBuffer::EMPTY; MAX_SEATS],
            stub,
            rng,
        })
    }

    pub fn public_hand(&self) -> &Hand {
        &self.public_hand
    }

    pub fn full_hand(&self) -> Option<&Hand> {
        self.full_hand.as_ref()
    }

    /// Plays the hand to its end. `bots` are ordered from the button's left.
    pub fn play_to_end(
        &mut self,
        bots: &mut [Box<dyn Bot>],
        metadata: &HandMetadata,
        turn_timeout: Duration,
        mut may_run_twice: bool,
    ) -> Result<(), ArenaError> {
        let mut play_turn = |this: &mut Self, player: usize, prompt: &Ask| {
            this.play_turn(&mut *bots[player], player, prompt, metadata, turn_timeout)
        };
        loop {
            if let Some(choices) = self.public_hand.get_choices() {
                play_turn(self, choices.player, &Ask::from_choices(choices, &self.public_hand))?;
                continue;
            }
            if let Some((receiver, count)) = self.public_hand.next_deal() {
                if self.public_hand.is_betting_over() {
                    if std::mem::take(&mut may_run_twice) && self.public_hand.can_run_twice() {
                        let votes = self
                            .list_untabled_players()
                            .into_iter()
                            .map(|player| play_turn(self, player, &Ask::RunTwice));
                        if !votes.collect::<Result<Vec<_>, _>>()?.contains(&false) {
                            self.apply_action(Action::RunTwice)?;
                        }
                    }
                    self.list_untabled_players()
                        .into_iter()
                        .try_for_each(|player| self.show_cards(player))?;
                }
                self.deal_cards(receiver, count)?;
                continue;
            }
            match self.public_hand.get_due() {
                Due::Discard { player } => play_turn(self, player, &Ask::Discard)?,
                Due::Show { player } => play_turn(self, player, &Ask::Showdown)?,
                Due::Over | Due::Bet(_) | Due::Deal(_) | Due::RunOut => break,
            };
        }
        bots.iter_mut()
            .enumerate()
            .for_each(|(player, bot)| bot.hand_ended(self.build_observation(player, metadata)));
        Ok(())
    }

    /// Plays one turn. Returns whether the decision was to run it twice.
    fn play_turn(
        &mut self,
        bot: &mut dyn Bot,
        player: usize,
        prompt: &Ask,
        metadata: &HandMetadata,
        turn_timeout: Duration,
    ) -> Result<bool, ArenaError> {
        let mut agrees_to_run_twice = false;
        let result = retry_decision(prompt, |refused, default_decision| match default_decision {
            Some(decision) => {
                agrees_to_run_twice = false;
                self.apply_any_decision(player, prompt, decision)
            }
            None => {
                let decision = &bot.decide(Spot {
                    sight: self.build_observation(player, metadata),
                    ask: prompt,
                    clock: turn_timeout,
                    refused,
                });
                agrees_to_run_twice = matches!(decision, Decision::RunTwice { agree: true });
                self.apply_decision(player, prompt, decision)
            }
        });
        result
            .map(|()| agrees_to_run_twice)
            .map_err(|reason| ArenaError::DefaultDecisionRefused { reason })
    }

    fn build_observation<'a>(&'a self, player: usize, metadata: &'a HandMetadata) -> Sight<'a> {
        Sight {
            hand: &self.public_hand,
            player,
            cards: self.hole_cards[player].as_slice(),
            metadata,
        }
    }

    fn list_untabled_players(&self) -> Vec<usize> {
        let hand = &self.public_hand;
        (0..hand.player_count())
            .filter(|&player| hand.is_live(player) && !hand.is_tabled(player))
            .collect()
    }

    #[inline(always)]
    fn apply_action(&mut self, action: Action) -> Result<(), RuleError> {
        if let Some(full_hand) = &mut self.full_hand {
            full_hand.apply(action.clone())?;
        }
        self.public_hand.apply(action)
    }

    fn show_cards(&mut self, player: usize) -> Result<(), RuleError> {
        self.apply_action(Action::Show {
            player,
            cards: self.hole_cards[player].as_slice().iter().copied().map(Some).collect(),
        })
    }

    /// Applies `decision`, with a fast path for calls, which are the most frequent.
    #[inline(always)]
    fn apply_decision(
        &mut self,
        player: usize,
        prompt: &Ask,
        decision: &Decision,
    ) -> Result<(), String> {
        match (prompt, decision) {
            (Ask::Bet(_), Decision::Call) if self.full_hand.is_none() => {
                self.public_hand.check_or_call(player).map_err(|error| error.to_string())
            }
            _ => self.apply_any_decision(player, prompt, decision),
        }
    }

    fn apply_any_decision(
        &mut self,
        player: usize,
        prompt: &Ask,
        decision: &Decision,
    ) -> Result<(), String> {
        let result = match prompt
            .resolve_action(decision, player, &self.public_hand)
            .map_err(|refusal| refusal.format_message())?
        {
            None => Ok(()),
            Some(Action::Show { .. }) => self.show_cards(player),
            Some(action @ Action::Discard { slots, .. }) => self.apply_action(action).map(|()| {
                let previous_cards =
                    std::mem::replace(&mut self.hole_cards[player], CardBuffer::EMPTY);
                for (slot, &card) in previous_cards.as_slice().iter().enumerate() {
                    [&mut self.hole_cards[player], &mut self.discards[player]]
                        [usize::from(slots >> slot & 1)]
                    .push(card);
                }
            }),
            Some(action) => self.apply_action(action),
        };
        result.map_err(|error| error.to_string())
    }

    fn deal_cards(&mut self, receiver: Receiver, count: usize) -> Result<(), RuleError> {
        if self.stub.len() < count {
            self.refill_stub()?;
        }
        let dealt = self.stub.draw_cards(count, &mut self.rng);
        let Receiver::Player(player) = receiver else {
            let cards = dealt.to_vec();
            return self.apply_action(Action::DealBoard { cards });
        };
        dealt.iter().for_each(|&card| self.hole_cards[player].push(card));
        self.discards[player].clear();
        if let Some(full_hand) = &mut self.full_hand {
            full_hand.apply(Action::DealHole {
                player,
                cards: dealt.iter().copied().map(Some).collect(),
            })?;
        }
        let faces = self.public_hand.iter_owed_faces(player);
        let cards = dealt
            .iter()
            .zip(faces)
            .map(|(&card, face)| (face == Face::Up).then_some(card))
            .collect();
        self.public_hand.apply(Action::DealHole { player, cards })
    }

    /// Rebuilds the stub, as [`Action::Redeal`] defines it.
    fn refill_stub(&mut self) -> Result<(), RuleError> {
        let hand = &self.public_hand;
        let is_unavailable = |card: &Card| {
            (0..hand.player_count()).any(|player| match hand.is_live(player) {
                true => {
                    self.hole_cards[player].as_slice().contains(card)
                        || self.discards[player].as_slice().contains(card)
                }
                false => hand.get_hole_cards(player).iter().any(|hole| hole.card == Some(*card)),
            })
        };
        self.stub = CardBuffer::from_cards(
            hand.get_game()
                .iter_deck()
                .filter(|card| !is_unavailable(card) && !hand.board().contains(card)),
        );
        self.apply_action(Action::Redeal)
    }
}
