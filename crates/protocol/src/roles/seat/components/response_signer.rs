//! Holds a seat's hand secret, builds responses from it, and records the last one signed.

use cutcard_deck::OwnPosts;
use cutcard_rules::Card;
use rand::CryptoRng;

use super::rollback::ResponseCount;
use crate::entry::{Body, Entry, StepResponse};
use crate::hand::{Decision, HandSecret, HandState, HiddenCard};
use crate::primitives::{Hash, Id, Seed, Signature, Violation};
use crate::table::{Table, UnverifiedTable};

/// Each method that needs the hand secret returns `None` if this device does not have it.
#[derive(Default)]
pub(crate) struct ResponseSigner {
    secret: Option<HandSecret>,
    /// The last response signed. A second response to its step could reveal the player's cards.
    last_response: Option<Entry>,
    response_count: ResponseCount,
}

impl ResponseSigner {
    pub fn has_secret(&self) -> bool {
        self.secret.is_some()
    }

    pub fn restore_secret(&mut self, author: Id, seed: &Seed) {
        self.secret = Some(HandSecret::new(author, seed));
    }

    pub fn discard_secret(&mut self) {
        self.secret = None;
    }

    /// Whether the party at `seat_index` joined `hand` with this device's secret.
    pub fn matches_party(&self, hand: &HandState, seat_index: usize) -> bool {
        self.secret.as_ref().is_some_and(|secret| secret.matches_party(hand, seat_index))
    }

    /// Returns the proofs that this seat created, and therefore need not verify.
    pub fn get_own_posts(&self) -> Option<&OwnPosts> {
        self.secret.as_ref().map(|secret| &secret.own_posts)
    }

    pub fn decrypt_card(&self, card: &HiddenCard) -> Option<Card> {
        self.secret.as_ref()?.decrypt_card(card)
    }

    /// Derives a new hand secret from `seed`, and returns the response to the key step.
    pub fn join_hand(
        &mut self,
        author: Id,
        seed: &Seed,
        table: &Table,
        rng: &mut impl CryptoRng,
    ) -> StepResponse {
        self.secret.insert(HandSecret::new(author, seed)).build_join_response(table, rng)
    }

    pub fn build_shuffle_response(
        &mut self,
        table: &UnverifiedTable,
        rng: &mut impl CryptoRng,
    ) -> Option<StepResponse> {
        self.secret.as_mut()?.build_shuffle_response(table, rng)
    }

    /// Also returns `None` if the open step needs the player's decision.
    pub fn build_automatic_response(
        &mut self,
        table: &Table,
        rng: &mut impl CryptoRng,
    ) -> Option<StepResponse> {
        self.secret.as_mut()?.build_automatic_response(table, rng)
    }

    pub fn build_decision_response(
        &mut self,
        table: &Table,
        decision: &Decision,
        rng: &mut impl CryptoRng,
    ) -> Option<Result<StepResponse, Violation>> {
        Some(self.secret.as_mut()?.build_decision_response(table, decision, rng))
    }

    pub fn record_response(&mut self, entry: Entry) {
        self.last_response = Some(entry);
        self.response_count.count += 1;
    }

    /// Returns the last response, if it was signed for `step_hash`.
    pub fn find_response(&self, step_hash: Hash) -> Option<&Entry> {
        self.last_response.as_ref().filter(|entry| {
            matches!(entry.body, Body::Response { step_hash: signed, .. } if signed == step_hash)
        })
    }

    /// Whether `signature` belongs to the last response.
    pub fn has_signature(&self, signature: Signature) -> bool {
        self.last_response.as_ref().is_some_and(|entry| entry.signature == signature)
    }

    pub fn response_count(&self) -> ResponseCount {
        self.response_count
    }

    pub fn reset_response_count(&mut self, page: u64) {
        self.response_count = ResponseCount { page, count: 0 };
    }

    pub fn handle_page_close(&mut self) {
        self.secret = None;
        self.last_response = None;
    }
}
