//! Batch verification of proofs and signatures.

use std::fmt;

use curve25519_dalek::Scalar;

use crate::ciphertext::iter_halves;
use crate::exponent::{ExponentClaim, check_count};
use crate::key::{KeyClaim, decode_key};
use crate::shuffle::{self, ShuffleClaim};
use crate::signature::{SignatureClaim, Verifier};
use crate::sum::EquationSum;
use crate::transcript::Transcript;
use crate::{
    Blinding, BlindingPost, Ciphertext, Context, Deck, JointKey, KeyPost, OwnPosts, ProofError,
    ProofKind, PublicKey, Share, SharesPost, ShufflePost,
};

/// Proofs and signatures that are queued for verification together.
///
/// Each `add_*` method decodes its post, performs the inexpensive checks and returns the value.
/// **The value must not be trusted until [`verify`](Self::verify) succeeds.** A method that fails
/// leaves the batch unchanged.
#[derive(Clone, Default)]
#[must_use = "nothing is checked until `verify` is called"]
pub struct Batch {
    pending: Vec<PendingProof>,
    own_posts: OwnPosts,
}

#[derive(Clone)]
struct PendingProof {
    kind: ProofKind,
    author: [u8; 32],
    /// The hash of the statement and the whole proof.
    digest: Transcript,
    claim: Claim,
}

#[derive(Clone)]
enum Claim {
    Key(Box<KeyClaim>),
    Shuffle(Box<ShuffleClaim>),
    Exponent(Box<ExponentClaim>),
    Signature(Box<SignatureClaim>),
}

impl Batch {
    /// Returns an empty batch that skips decoding and verification for the posts in `own`.
    pub fn with_trusted_posts(own: &OwnPosts) -> Self {
        Self { pending: Vec::new(), own_posts: own.clone() }
    }

    /// Skips decoding and verification from now on for the posts that are currently in `own`.
    pub fn trust_posts(&mut self, own: &OwnPosts) {
        self.own_posts.clone_from(own);
    }

    /// Adds a hand key and its proof of possession. Rejects the identity point.
    pub fn add_key(&mut self, context: &Context, post: &KeyPost) -> Result<PublicKey, ProofError> {
        let (claim, digest) = KeyClaim::decode(context, post)?;
        let key = PublicKey(claim.key);
        self.defer_claim(ProofKind::Key, context.author, digest, Claim::Key(claim.into()));
        Ok(key)
    }

    /// Adds a shuffle of `input`, and returns the new deck. Rejects a shuffle that leaves a card
    /// unencrypted.
    pub fn add_shuffle(
        &mut self,
        context: &Context,
        key: &JointKey,
        input: &Deck,
        post: &ShufflePost,
    ) -> Result<Deck, ProofError> {
        let encoded = shuffle::EncodedShuffle::new(context, key, input, post);
        if let Some(deck) = self.own_posts.find_deck(encoded.digest) {
            return Ok(deck);
        }
        let claim = encoded.decode()?;
        if claim.check_product_boundaries() != [true; 2] {
            return Err(ProofError::Unproven { kind: ProofKind::Shuffle, author: context.author });
        }
        let output = claim.output.clone();
        self.defer_claim(
            ProofKind::Shuffle,
            context.author,
            encoded.digest,
            Claim::Shuffle(claim.into()),
        );
        Ok(output)
    }

    /// Adds the shares of `ciphertexts` by the owner of `key`, and returns them in the same order.
    pub fn add_shares(
        &mut self,
        context: &Context,
        key: &PublicKey,
        ciphertexts: &[Ciphertext],
        post: &SharesPost,
    ) -> Result<Vec<Share>, ProofError> {
        check_count(ciphertexts.len(), post.len())?;
        if post.is_empty() {
            return Ok(Vec::new());
        }
        let encoded = post.bind_statement(context, key, ciphertexts);
        let digest = encoded.compute_digest();
        if let Some(shares) = self.own_posts.find_shares(digest) {
            return Ok(shares);
        }
        let claim =
            encoded.decode(key.0, ciphertexts.iter().map(|ciphertext| ciphertext.c1).collect())?;
        let shares = claim.images.iter().copied().map(Share).collect();
        self.defer_claim(ProofKind::Shares, context.author, digest, Claim::Exponent(claim.into()));
        Ok(shares)
    }

    /// Adds a blinding of `ciphertexts`. Rejects a blinding factor of zero.
    pub fn add_blinding(
        &mut self,
        context: &Context,
        ciphertexts: &[Ciphertext],
        post: &BlindingPost,
    ) -> Result<Blinding, ProofError> {
        check_count(ciphertexts.len(), post.ciphertext_count())?;
        let encoded = post.bind_statement(context, ciphertexts);
        let digest = encoded.compute_digest();
        if let Some(blinding) = self.own_posts.find_blinding(digest) {
            return Ok(blinding);
        }
        let key = decode_key(&post.key)?;
        let claim = encoded.decode(key, iter_halves(ciphertexts).copied().collect())?;
        let blinding = Blinding::new(key, &claim.images);
        self.defer_claim(
            ProofKind::Blinding,
            context.author,
            digest,
            Claim::Exponent(claim.into()),
        );
        Ok(blinding)
    }

    /// Adds a signature, which is verified by the same rule as in [`Verifier::verify`].
    pub fn add_signature(
        &mut self,
        key: &Verifier,
        message: &[u8],
        signature: &[u8; 64],
    ) -> Result<(), ProofError> {
        let claim = SignatureClaim::decode(key, message, signature)?;
        self.defer_claim(
            ProofKind::Signature,
            key.to_bytes(),
            claim.compute_digest(),
            Claim::Signature(claim.into()),
        );
        Ok(())
    }

    /// The number of queued proofs and signatures. An empty `SharesPost` and a trusted post add
    /// none.
    pub fn len(&self) -> usize {
        self.pending.len()
    }

    /// Whether the queue is empty.
    pub fn is_empty(&self) -> bool {
        self.pending.is_empty()
    }

    /// Verifies everything that was added. Returns [`ProofError::Unproven`] for the first invalid
    /// proof or signature.
    pub fn verify(self) -> Result<(), ProofError> {
        self.find_first_failure().map_or(Ok(()), |(_, error)| Err(error))
    }

    /// Like [`verify`](Self::verify), but also returns the index of the invalid item, which is the
    /// value of [`len`](Self::len) just before it was added.
    pub fn find_first_failure(self) -> Option<(usize, ProofError)> {
        if self.is_empty() {
            return None;
        }
        let seed = self.compute_weight_seed();
        if are_all_valid(&self.pending, &mut seed.to_stream().iter_weights()) {
            return None;
        }
        let mut stream = seed.to_stream();
        let mut weights = stream.iter_weights();
        // The weighted sum was not zero, so if all earlier items are valid, the last is invalid.
        let last = self.len() - 1;
        let index =
            (0..last).find(|&i| !are_all_valid(&self.pending[i..=i], &mut weights)).unwrap_or(last);
        let PendingProof { kind, author, .. } = self.pending[index];
        Some((index, ProofError::Unproven { kind, author }))
    }

    /// Hashes every queued statement and proof, so that a prover cannot choose errors that cancel
    /// under the weights.
    fn compute_weight_seed(&self) -> Transcript {
        Transcript::new("batch", self.pending.iter().map(|pending| &pending.digest.0[..]))
    }

    fn defer_claim(&mut self, kind: ProofKind, author: [u8; 32], digest: Transcript, claim: Claim) {
        self.pending.push(PendingProof { kind, author, digest, claim });
    }
}

impl fmt::Debug for Batch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.pending.iter().map(|pending| pending.kind)).finish()
    }
}

/// Uses one multiscalar multiplication for the proofs, and one for the signatures, which are in a
/// different group.
fn are_all_valid(pending: &[PendingProof], weights: &mut impl Iterator<Item = Scalar>) -> bool {
    fn take_weights<const N: usize>(weights: &mut impl Iterator<Item = Scalar>) -> [Scalar; N] {
        std::array::from_fn(|_| weights.next().expect("the stream of weights is endless"))
    }
    let count_points = |pending: &PendingProof| match &pending.claim {
        Claim::Key(_) => 2,
        Claim::Shuffle(claim) => 3 * claim.output.as_ciphertexts().len(),
        Claim::Exponent(claim) => claim.images.len() + 4,
        Claim::Signature(_) => 0,
    };
    let mut sum = EquationSum::with_capacity(pending.iter().map(count_points).sum());
    let mut signatures = Vec::new();
    for PendingProof { claim, .. } in pending {
        match claim {
            Claim::Key(claim) => claim.add_equations(&mut sum, take_weights(weights)),
            Claim::Shuffle(claim) => claim.add_equations(&mut sum, take_weights(weights)),
            Claim::Exponent(claim) => claim.add_equations(&mut sum, take_weights(weights)),
            Claim::Signature(claim) => signatures.push(&**claim),
        }
    }
    SignatureClaim::are_all_valid(&signatures, weights)
        && (signatures.len() == pending.len() || sum.equals_identity())
}

#[cfg(test)]
mod tests;
