//! A party's secret for one hand, and the responses that require it.
//!
//! Shares are computed only from a [`VerifiedTable`], and only for the cards that its open step
//! requires. An unverified [`ShuffleSource`] can obtain only a shuffle.

use cutcard_deck::referee::{Round, SealedSalt, derive_address};
use cutcard_deck::{Batch, Context, HandKey, KeyPost, OwnPosts, SharesPost};
use cutcard_rules::Card;
use rand::CryptoRng;

use super::event::DiscardEvents;
use super::referee::build_round;
use super::sealed::{Position, SealedState};
use super::{Deck, HandState, HiddenCard, ResponseContext, select_slots};
use crate::config::{DealMode, VerifiedTableConfig};
use crate::entry::{Body, Entry, StepResponse};
use crate::hand::{Decision, Step, compute_slot_mask};
use crate::primitives::{HOST, HandViolation, Hash, Id, Seed, Violation};

/// A table in which every signature and proof has been verified.
///
/// An unverified table must not implement this trait: a share of a forged deck could reveal a card.
pub(crate) trait VerifiedTable {
    fn config(&self) -> &VerifiedTableConfig;
    fn hand_number(&self) -> u64;
    fn step_hash(&self) -> Hash;
    fn get_hand_state(&self) -> Option<&HandState>;
    fn find_seat(&self, id: Id) -> Option<usize>;
    fn find_awaited_party(&self, id: Id) -> Option<usize>;
    fn build_proof_context(&self, author: Id, step_hash: Hash) -> Context;
}

/// A table whose proofs may be unverified, which is sufficient for a shuffle.
pub(crate) trait ShuffleSource {
    /// Returns the hand, the seat of `id` and the proof context, if a shuffle by `id` is pending.
    fn find_pending_shuffle(&self, id: Id) -> Option<(&HandState, usize, Context)>;
}

pub(crate) struct HandSecret {
    author: Id,
    key: HandKey,
    /// The salt for a referee deal. It becomes public, so it is a one-way hash of the seed.
    salt: Seed,
    pub own_posts: OwnPosts,
}

impl HandSecret {
    pub fn new(author: Id, seed: &Seed) -> Self {
        Self {
            author,
            key: HandKey::from_seed(&seed.0),
            salt: Seed(Hash::with_domain("cutcard/salt", seed).0),
            own_posts: OwnPosts::default(),
        }
    }

    /// Builds the hand key and its proof for the step `step_hash`.
    pub fn build_key_post(
        &self,
        table: &impl VerifiedTable,
        step_hash: Hash,
        rng: &mut impl CryptoRng,
    ) -> KeyPost {
        self.key.build_post(&table.build_proof_context(self.author, step_hash), rng)
    }

    fn compute_commitment(&self, round: &Round) -> Hash {
        Hash(round.commit_salt(&derive_address(&self.author.0), &self.salt.0))
    }

    /// Builds the response that joins the hand: a key, or a salt commitment.
    pub fn build_join_response(
        &self,
        table: &impl VerifiedTable,
        rng: &mut impl CryptoRng,
    ) -> StepResponse {
        match table.config().settings.deal {
            DealMode::Sealed => {
                StepResponse::Key(self.build_key_post(table, table.step_hash(), rng))
            }
            DealMode::Referee => StepResponse::Commit(
                self.compute_commitment(&build_round(table.config(), table.hand_number())),
            ),
        }
    }

    /// Whether `party` joined the hand with this secret, rather than one from another device.
    pub fn matches_party(&self, hand_state: &HandState, party: usize) -> bool {
        let key = match &hand_state.deck {
            Deck::Sealed(sealed) => sealed.deck.get_key(party),
            Deck::Referee(referee) if party == HOST => Some(&referee.host),
            Deck::Referee(referee) => {
                return referee.commits[party] == Some(self.compute_commitment(&referee.round));
            }
        };
        key.is_some_and(|key| key.to_bytes() == self.key.public_key().to_bytes())
    }

    pub fn decrypt_card(&self, hidden: &HiddenCard) -> Option<Card> {
        match hidden {
            HiddenCard::Encrypted(card) => card.decrypt_with_key(&self.key),
            HiddenCard::Delivered(delivered) => Card::new(
                delivered.card.open(delivered.position, &delivered.leaves, &self.salt.0).ok()?.card,
            ),
        }
    }

    /// Checks the sealed salt in `entry`, which only the host can decrypt. `table` must already
    /// have accepted `entry`.
    pub fn check_entry(&self, table: &impl VerifiedTable, entry: &Entry) -> Result<(), Violation> {
        match (
            table.get_hand_state().map(|hand_state| &hand_state.deck),
            &entry.body,
            table.find_seat(entry.author),
        ) {
            (
                Some(Deck::Referee(referee)),
                Body::Response { step_hash, response: StepResponse::Salt(salt) },
                Some(seat),
            ) => referee.check_sealed_salt(
                seat,
                &table.build_proof_context(entry.author, *step_hash),
                salt,
                &self.key,
            ),
            _ => Ok(()),
        }
    }

    /// Builds a shuffle if one is pending. Shuffling a forged deck leaks nothing, since no share is
    /// computed before the deck is verified.
    pub fn build_shuffle_response(
        &mut self,
        source: &impl ShuffleSource,
        rng: &mut impl CryptoRng,
    ) -> Option<StepResponse> {
        let (hand_state, party, context) = source.find_pending_shuffle(self.author)?;
        let Deck::Sealed(sealed) = &hand_state.deck else { return None };
        let (deck, joint_key) =
            sealed.deck.get_shuffle_input().filter(|_| self.matches_party(hand_state, party))?;
        Some(StepResponse::Shuffle(Box::new(
            self.own_posts.shuffle_deck(deck, &context, joint_key, rng),
        )))
    }

    /// Builds the pending response, if it requires no decision by the player.
    pub fn build_automatic_response(
        &mut self,
        table: &impl VerifiedTable,
        rng: &mut impl CryptoRng,
    ) -> Option<StepResponse> {
        let (hand_state, party) = self.find_pending_step(table)?;
        let context = table.build_proof_context(self.author, table.step_hash());
        match (&hand_state.deck, hand_state.step) {
            (_, Step::Tabling) => {
                Some(self.build_show_response(table, hand_state, party, u8::MAX, rng))
            }
            (Deck::Sealed(sealed), Step::Blind) => Some(StepResponse::Blinding(
                self.own_posts.blind_ciphertexts(&context, sealed.deck.get_blinding_inputs(), rng),
            )),
            (Deck::Sealed(sealed), Step::Tags | Step::Deal | Step::Release) => {
                Some(StepResponse::Shares(self.compute_shares(
                    table,
                    sealed,
                    &sealed.list_due_positions(hand_state.step, &hand_state.public, party),
                    rng,
                )))
            }
            (Deck::Referee(referee), Step::Salt) => {
                Some(StepResponse::Salt(SealedSalt::new(&context, &referee.host, &self.salt.0)))
            }
            (Deck::Referee(referee), step) if party == HOST => {
                referee.build_host_response(step, &hand_state.public, &self.key)
            }
            _ => None,
        }
    }

    /// Builds the response for `decision`. Fails if the rules do not allow it.
    pub fn build_decision_response(
        &mut self,
        table: &impl VerifiedTable,
        decision: &Decision,
        rng: &mut impl CryptoRng,
    ) -> Result<StepResponse, Violation> {
        let pending = self
            .find_pending_step(table)
            .and_then(|(hand_state, seat)| Some((hand_state, seat, hand_state.get_prompt()?)));
        let (hand_state, seat, prompt) = pending.ok_or(HandViolation::NoDecisionPending)?;
        let hand = hand_state.public.get_hand();
        let player = hand_state.public.get_player_index(seat);
        prompt.resolve_action(decision, player, hand)?;
        let card_count = hand.get_hole_cards(player).len();
        let response = match decision {
            Decision::Fold if hand_state.step == Step::Bet => {
                StepResponse::Fold(match &hand_state.deck {
                    Deck::Sealed(sealed) => self.compute_shares(
                        table,
                        sealed,
                        &sealed.list_fold_positions(&hand_state.public, seat)?,
                        rng,
                    ),
                    Deck::Referee(_) => SharesPost::default(),
                })
            }
            Decision::Fold | Decision::Muck => StepResponse::Muck,
            Decision::Call => StepResponse::Call,
            Decision::BringIn => StepResponse::BringIn,
            Decision::Raise { to } => StepResponse::Raise(*to),
            Decision::Discard { slots } => {
                StepResponse::Discard(compute_slot_mask(slots, card_count)?)
            }
            Decision::RunTwice { agree } => StepResponse::Vote(*agree),
            Decision::Show { slots } => self.build_show_response(
                table,
                hand_state,
                seat,
                slots.as_ref().map_or(Ok(u8::MAX), |slots| compute_slot_mask(slots, card_count))?,
                rng,
            ),
        };
        // A seat signs only one entry per step, so a trial application checks it first.
        let batch = &mut Batch::with_trusted_posts(&self.own_posts);
        let events = &mut DiscardEvents;
        hand_state.clone().apply_response(
            &response,
            &mut ResponseContext {
                party: seat,
                proof_context: table.build_proof_context(self.author, table.step_hash()),
                batch,
                events,
            },
        )?;
        Ok(response)
    }

    fn find_pending_step<'a>(
        &self,
        table: &'a impl VerifiedTable,
    ) -> Option<(&'a HandState, usize)> {
        let hand_state = table.get_hand_state()?;
        let party = table.find_awaited_party(self.author)?;
        self.matches_party(hand_state, party).then_some((hand_state, party))
    }

    /// Builds a show of the face-down cards in the mask `requested_slots`.
    fn build_show_response(
        &mut self,
        table: &impl VerifiedTable,
        hand_state: &HandState,
        seat: usize,
        requested_slots: u8,
        rng: &mut impl CryptoRng,
    ) -> StepResponse {
        let slots = requested_slots & hand_state.public.get_hidden_slots(seat);
        match &hand_state.deck {
            Deck::Sealed(sealed) => StepResponse::Show {
                slots,
                shares: self.compute_shares(
                    table,
                    sealed,
                    &select_slots(sealed.deck.get_hole_positions(seat), slots),
                    rng,
                ),
            },
            Deck::Referee(referee) => StepResponse::Reveal {
                slots,
                openings: referee.compute_openings(seat, slots, &self.salt.0),
            },
        }
    }

    fn compute_shares(
        &mut self,
        table: &impl VerifiedTable,
        sealed: &SealedState,
        cards: &[Position],
        rng: &mut impl CryptoRng,
    ) -> SharesPost {
        self.own_posts.compute_shares(
            &self.key,
            &table.build_proof_context(self.author, table.step_hash()),
            &sealed.deck.list_ciphertexts(cards),
            rng,
        )
    }
}
