//! The location and the posted shares of every card in a sealed hand.

use std::sync::Arc;

use cutcard_deck::{
    Batch, Blinding, BlindingPost, Ciphertext, Context, Deck, HandKey, JointKey, PublicKey, Share,
    SharesPost, ShufflePost,
};
use cutcard_rules::{Card, Game, MAX_SEATS};

use crate::hand::{Step, select_slots};
use crate::primitives::{HOST, HandViolation, Parties, Violation, require};

/// A card's ciphertext and the decryption shares posted for it.
#[derive(Clone)]
pub struct EncryptedCard {
    ciphertext: Ciphertext,
    /// The key holders that have not posted a share.
    missing_parties: Parties,
    shares: Vec<(usize, Share)>,
}

impl EncryptedCard {
    fn iter_shares(&self) -> impl Iterator<Item = &Share> {
        self.shares.iter().map(|(_, share)| share)
    }

    /// Decrypts the card with `key`, whose share must be the only one missing.
    pub fn decrypt_with_key(&self, key: &HandKey) -> Option<Card> {
        key.decrypt_card(&self.ciphertext, self.iter_shares()).and_then(Card::new)
    }
}

/// Each party's key for the hand, if it has one.
pub type Keys = [Option<PublicKey>; HOST + 1];

/// An index into [`SealedDeck::cards`].
pub type Position = usize;

/// The progress of building a stub. A re-deal follows the shuffles with blinding and tags, which
/// remove the cards that live seats hold.
#[derive(Clone)]
enum ShuffleState {
    Shuffles {
        joint_key: JointKey,
        deck: Deck,
        pending_parties: Parties,
        hidden: Vec<Ciphertext>,
    },
    /// `inputs` holds the shuffled deck's `fresh_count` ciphertexts, then the hidden cards.
    Blinding {
        inputs: Vec<Ciphertext>,
        fresh_count: usize,
        blindings: Vec<Blinding>,
        pending_parties: Parties,
    },
    Tags {
        fresh: Vec<Ciphertext>,
        blinded: Vec<Position>,
    },
}

/// The encrypted deck of one hand. It has no poker rules: the caller selects what to deal.
#[derive(Clone)]
pub struct SealedDeck {
    keys: Arc<Keys>,
    /// The parties whose keys encrypt the stub.
    key_holders: Parties,
    cards: Vec<Arc<EncryptedCard>>,
    stub: Vec<Position>,
    holes: [Vec<Position>; MAX_SEATS],
    /// Each seat's discards, until it has drawn their replacements.
    discards: [Vec<Position>; MAX_SEATS],
    /// The game's cards that have never been face up.
    unseen: Vec<u8>,
    shuffle_state: Option<ShuffleState>,
}

impl SealedDeck {
    /// Creates a deck with an empty stub.
    pub fn new(keys: Arc<Keys>, game: Game) -> Self {
        Self {
            keys,
            key_holders: Parties::default(),
            cards: Vec::new(),
            stub: Vec::new(),
            holes: Default::default(),
            discards: Default::default(),
            unseen: game.iter_deck().map(Card::index).collect(),
            shuffle_state: None,
        }
    }

    pub fn get_key(&self, party: usize) -> Option<&PublicKey> {
        self.keys[party].as_ref()
    }

    /// Starts building a stub from the cards that were never face up and that none of `live_seats`
    /// holds.
    pub fn start_shuffle(&mut self, live_seats: Parties) -> Result<(), Violation> {
        self.key_holders = live_seats.with_party(HOST);
        self.stub.clear();
        let joint_key = JointKey::new(
            &self.key_holders.iter().filter_map(|party| self.keys[party]).collect::<Vec<_>>(),
        )?;
        let held =
            live_seats.iter().flat_map(|seat| self.holes[seat].iter().chain(&self.discards[seat]));
        let hidden = held
            .map(|&position| &self.cards[position])
            .filter(|card| !card.missing_parties.is_empty())
            .map(|card| {
                let departed =
                    card.shares.iter().filter(|(party, _)| !self.key_holders.contains(*party));
                card.ciphertext.strip_shares(departed.map(|(_, share)| share))
            });
        let hidden = hidden.collect();
        self.shuffle_state = Some(ShuffleState::Shuffles {
            joint_key,
            deck: Deck::from_cards(&self.unseen)?,
            pending_parties: live_seats,
            hidden,
        });
        Ok(())
    }

    /// Aborts the shuffle in progress.
    pub fn abort_shuffle(&mut self) {
        self.shuffle_state = None;
    }

    /// Returns the next step of the shuffle in progress, and its pending parties.
    pub fn get_shuffle_step(&self) -> Option<(Step, Parties)> {
        Some(match self.shuffle_state.as_ref()? {
            ShuffleState::Shuffles { pending_parties, .. } => {
                (Step::Shuffle, pending_parties.iter().take(1).collect())
            }
            ShuffleState::Blinding { pending_parties, .. } => (Step::Blind, *pending_parties),
            ShuffleState::Tags { .. } => (Step::Tags, self.key_holders),
        })
    }

    /// Returns the input of the pending shuffle, and the joint key that encrypts it.
    pub fn get_shuffle_input(&self) -> Option<(&Deck, &JointKey)> {
        match &self.shuffle_state {
            Some(ShuffleState::Shuffles { deck, joint_key, .. }) => Some((deck, joint_key)),
            _ => None,
        }
    }

    /// Returns the inputs of the pending blinding step.
    pub fn get_blinding_inputs(&self) -> &[Ciphertext] {
        match &self.shuffle_state {
            Some(ShuffleState::Blinding { inputs, .. }) => inputs,
            _ => &[],
        }
    }

    /// Returns the positions of the blinded ciphertexts whose tags are pending.
    pub fn get_tag_positions(&self) -> &[Position] {
        match &self.shuffle_state {
            Some(ShuffleState::Tags { blinded, .. }) => blinded,
            _ => &[],
        }
    }

    pub fn apply_shuffle(
        &mut self,
        seat: usize,
        context: &Context,
        post: &ShufflePost,
        batch: &mut Batch,
    ) -> Result<(), Violation> {
        let Some(ShuffleState::Shuffles { joint_key, deck, pending_parties, hidden }) =
            &mut self.shuffle_state
        else {
            return Err(HandViolation::NoShuffleDue.into());
        };
        *deck = batch.add_shuffle(context, joint_key, deck, post)?;
        *pending_parties = pending_parties.without_parties(Parties::from_party(seat));
        if pending_parties.is_empty() {
            let deck = deck.clone();
            let hidden = std::mem::take(hidden);
            if hidden.is_empty() {
                self.finish_shuffle(deck.as_ciphertexts().iter().copied());
            } else {
                let inputs = [deck.as_ciphertexts(), &hidden].concat();
                let fresh_count = deck.as_ciphertexts().len();
                self.shuffle_state = Some(ShuffleState::Blinding {
                    inputs,
                    fresh_count,
                    blindings: Vec::new(),
                    pending_parties: self.key_holders,
                });
            }
        }
        Ok(())
    }

    pub fn apply_blinding(
        &mut self,
        party: usize,
        context: &Context,
        post: &BlindingPost,
        batch: &mut Batch,
    ) -> Result<(), Violation> {
        let Some(ShuffleState::Blinding { inputs, fresh_count, blindings, pending_parties }) =
            &mut self.shuffle_state
        else {
            return Err(HandViolation::NoBlindingDue.into());
        };
        blindings.push(batch.add_blinding(context, inputs, post)?);
        *pending_parties = pending_parties.without_parties(Parties::from_party(party));
        if pending_parties.is_empty() {
            let fresh = inputs[..*fresh_count].to_vec();
            let sums = Blinding::sum_blindings(blindings)?;
            self.shuffle_state =
                Some(ShuffleState::Tags { fresh, blinded: self.add_ciphertexts(sums) });
        }
        Ok(())
    }

    /// Builds the stub from the shuffled cards whose tags match no hidden card. All tag shares must
    /// have been posted.
    pub fn remove_held_cards(&mut self) -> Result<(), Violation> {
        let Some(ShuffleState::Tags { fresh, blinded }) = self.shuffle_state.take() else {
            return Err(HandViolation::NoTagsDue.into());
        };
        let tags: Vec<_> = blinded
            .iter()
            .map(|&position| {
                self.cards[position].ciphertext.decrypt_tag(self.cards[position].iter_shares())
            })
            .collect();
        let (fresh_tags, hidden_tags) = tags.split_at(fresh.len());
        let appears_once = |tag| fresh_tags.iter().filter(|fresh| *fresh == tag).count() == 1;
        require!(hidden_tags.iter().all(appears_once), HandViolation::HeldCardNotUnique);
        // Nothing refers to the blinded ciphertexts any more, and they are the newest.
        self.cards.truncate(self.cards.len() - blinded.len());
        self.finish_shuffle(
            fresh
                .into_iter()
                .zip(fresh_tags)
                .filter(|(_, tag)| !hidden_tags.contains(tag))
                .map(|(card, _)| card),
        );
        Ok(())
    }

    fn finish_shuffle(&mut self, stub: impl IntoIterator<Item = Ciphertext>) {
        self.stub = self.add_ciphertexts(stub);
        self.shuffle_state = None;
    }

    fn add_ciphertexts(
        &mut self,
        ciphertexts: impl IntoIterator<Item = Ciphertext>,
    ) -> Vec<Position> {
        let first_position = self.cards.len();
        let missing_parties = self.key_holders;
        self.cards.extend(ciphertexts.into_iter().map(|ciphertext| {
            Arc::new(EncryptedCard { ciphertext, missing_parties, shares: Vec::new() })
        }));
        (first_position..self.cards.len()).collect()
    }

    /// Returns the prefix of the stub that `live_seats` and the host can decrypt. It ends at the
    /// first card for which a departed seat released no share.
    pub fn get_dealable_stub(&self, live_seats: Parties) -> &[Position] {
        let is_decryptable = |position: &&Position| {
            self.cards[**position]
                .missing_parties
                .without_host()
                .without_parties(live_seats)
                .is_empty()
        };
        &self.stub[..self.stub.iter().take_while(is_decryptable).count()]
    }

    pub fn get_hole_positions(&self, seat: usize) -> &[Position] {
        &self.holes[seat]
    }

    /// Returns the parties that have not posted a share of the card at `position`.
    pub fn get_missing_parties(&self, position: Position) -> Parties {
        self.cards[position].missing_parties
    }

    pub fn get_encrypted_card(&self, position: Position) -> Arc<EncryptedCard> {
        self.cards[position].clone()
    }

    pub fn list_ciphertexts(&self, positions: &[Position]) -> Vec<Ciphertext> {
        positions.iter().map(|&position| self.cards[position].ciphertext).collect()
    }

    /// Adds the shares in `post`, which must cover exactly `positions`, for `party`.
    pub fn add_shares(
        &mut self,
        party: usize,
        positions: &[Position],
        context: &Context,
        post: &SharesPost,
        batch: &mut Batch,
    ) -> Result<(), Violation> {
        let key = self.get_key(party).ok_or(HandViolation::MissingKey)?;
        let shares = batch.add_shares(context, key, &self.list_ciphertexts(positions), post)?;
        for (&position, share) in positions.iter().zip(shares) {
            let card = Arc::make_mut(&mut self.cards[position]);
            require!(card.missing_parties.contains(party), HandViolation::DuplicateShare);
            card.missing_parties = card.missing_parties.without_parties(Parties::from_party(party));
            card.shares.push((party, share));
        }
        Ok(())
    }

    /// Decrypts the card at `position`, or returns `None` if a share is missing.
    pub fn decrypt_card(&mut self, position: Position) -> Result<Option<Card>, Violation> {
        let encrypted = &self.cards[position];
        if !encrypted.missing_parties.is_empty() {
            return Ok(None);
        }
        let card = encrypted.ciphertext.decrypt_card(encrypted.iter_shares()).and_then(Card::new);
        let card = card.ok_or(HandViolation::UndecryptableCard)?;
        self.unseen.retain(|&index| index != card.index());
        Ok(Some(card))
    }

    /// Moves the top `count` cards of the stub to the seat `to`, or to the board if it is `None`.
    pub fn deal_cards(&mut self, count: usize, to: Option<usize>) -> Vec<Position> {
        let dealt: Vec<_> = self.stub.drain(..count).collect();
        if let Some(seat) = to {
            self.holes[seat].extend(&dealt);
            self.discards[seat].clear();
        }
        dealt
    }

    pub fn discard_cards(&mut self, seat: usize, slots: u8) {
        self.discards[seat] = select_slots(&self.holes[seat], slots);
        self.holes[seat] = select_slots(&self.holes[seat], !slots);
    }
}
