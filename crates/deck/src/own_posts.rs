//! A cache of a party's own posts, so that it need not decode and verify them when it receives them
//! back.

use std::sync::Arc;

use rand::CryptoRng;

use crate::blinding::prove_blinding;
use crate::transcript::Transcript;
use crate::{
    Blinding, BlindingPost, Ciphertext, Context, Deck, HandKey, JointKey, Share, SharesPost,
    ShufflePost, shuffle,
};

/// Builds posts and caches their decoded values. It holds no secrets. Use a new one for each hand.
///
/// A batch from [`Batch::with_trusted_posts`](crate::Batch::with_trusted_posts) returns the cached
/// value for a post whose bytes, context and statement all match. It verifies any other post in
/// full.
#[derive(Clone, Debug, Default)]
pub struct OwnPosts {
    decks: Vec<(Transcript, Deck)>,
    shares: Vec<(Transcript, Arc<[Share]>)>,
    blindings: Vec<(Transcript, Blinding)>,
}

impl OwnPosts {
    /// Like [`Deck::build_shuffle_post`], but caches the output deck.
    pub fn shuffle_deck(
        &mut self,
        deck: &Deck,
        context: &Context,
        key: &JointKey,
        rng: &mut impl CryptoRng,
    ) -> ShufflePost {
        let (post, output) = deck.prove_shuffle(context, key, rng);
        self.decks.push((shuffle::EncodedShuffle::new(context, key, deck, &post).digest, output));
        post
    }

    /// Like [`HandKey::compute_shares`], but caches the shares.
    pub fn compute_shares(
        &mut self,
        key: &HandKey,
        context: &Context,
        ciphertexts: &[Ciphertext],
        rng: &mut impl CryptoRng,
    ) -> SharesPost {
        let (post, shares) = key.prove_shares(context, ciphertexts, rng);
        if !post.is_empty() {
            self.shares.push((
                post.bind_statement(context, &key.public_key(), ciphertexts).compute_digest(),
                shares.into(),
            ));
        }
        post
    }

    /// Like [`blind_ciphertexts`](crate::blind_ciphertexts), but caches the blinding.
    pub fn blind_ciphertexts(
        &mut self,
        context: &Context,
        ciphertexts: &[Ciphertext],
        rng: &mut impl CryptoRng,
    ) -> BlindingPost {
        let (post, blinding) = prove_blinding(context, ciphertexts, rng);
        self.blindings.push((post.bind_statement(context, ciphertexts).compute_digest(), blinding));
        post
    }

    pub(crate) fn find_blinding(&self, digest: Transcript) -> Option<Blinding> {
        find_by_digest(&self.blindings, digest).cloned()
    }

    pub(crate) fn find_deck(&self, digest: Transcript) -> Option<Deck> {
        find_by_digest(&self.decks, digest).cloned()
    }

    pub(crate) fn find_shares(&self, digest: Transcript) -> Option<Vec<Share>> {
        find_by_digest(&self.shares, digest).map(|shares| shares.to_vec())
    }
}

fn find_by_digest<T>(posts: &[(Transcript, T)], digest: Transcript) -> Option<&T> {
    posts.iter().find(|(known, _)| *known == digest).map(|(_, value)| value)
}
