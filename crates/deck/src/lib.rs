//! Encrypted decks that no party can read or reorder alone: keys, shuffles, shares and their
//! proofs.
//!
//! Cards are ElGamal ciphertexts on ristretto255 under the sum of every party's key. Parties
//! exchange *posts*: unvalidated bytes that hold a value and its proof. A [`Batch`] decodes each
//! post immediately, and verifies all the proofs together. `docs/specification/cryptography.md`
//! specifies the encodings.
//!
//! ```
//! use cutcard_deck::{Batch, Context, Deck, HandKey, JointKey};
//! # use rand::SeedableRng;
//! # let rng = &mut rand::rngs::StdRng::seed_from_u64(1);
//! let context = |seat| Context { table: [7; 32], hand: 1, author: [seat; 32], step: [0; 32] };
//! // Real seeds are random.
//! let alice = HandKey::from_seed(&[1; 32]);
//! let bob = HandKey::from_seed(&[2; 32]);
//!
//! // Both post a key, then shuffle in turn.
//! let mut batch = Batch::default();
//! let keys = [
//!     batch.add_key(&context(0), &alice.build_post(&context(0), rng))?,
//!     batch.add_key(&context(1), &bob.build_post(&context(1), rng))?,
//! ];
//! let joint = JointKey::new(&keys)?;
//! let mut deck = Deck::from_cards(&Vec::from_iter(0..52))?;
//! for seat in 0..2 {
//!     let post = deck.build_shuffle_post(&context(seat), &joint, rng);
//!     deck = batch.add_shuffle(&context(seat), &joint, &deck, &post)?;
//! }
//! batch.verify()?; // No share may be sent before this succeeds.
//!
//! // With Bob's share, only Alice can decrypt the top card.
//! let top = &deck.as_ciphertexts()[..1];
//! let post = bob.compute_shares(&context(1), top, rng);
//! let mut batch = Batch::default();
//! let shares = batch.add_shares(&context(1), &keys[1], top, &post)?;
//! batch.verify()?;
//! assert!(alice.decrypt_card(&top[0], &shares).is_some());
//! assert_eq!(top[0].decrypt_card(&shares), None);
//! # Ok::<(), cutcard_deck::ProofError>(())
//! ```

mod batch;
mod blinding;
mod ciphertext;
mod deck;
mod error;
mod exponent;
mod generators;
mod key;
mod own_posts;
mod permutation;
mod point;
pub mod referee;
mod shares;
mod shuffle;
pub mod signature;
mod sum;
mod transcript;

pub use batch::Batch;
pub use blinding::{Blinding, BlindingPost, blind_ciphertexts};
pub use ciphertext::{Ciphertext, Share, Tag};
pub use deck::Deck;
pub use error::{ProofError, ProofKind};
pub use key::{HandKey, JointKey, KeyPost, PublicKey};
pub use own_posts::OwnPosts;
pub use shares::SharesPost;
pub use shuffle::ShufflePost;
pub use signature::Signer;
pub use transcript::Context;

/// The number of cards in a full deck. A card is a number below this.
pub const CARDS: usize = 52;

/// The maximum number of ciphertexts in one shares or blinding post: a fresh deck plus an equal
/// number of hidden cards.
pub const MAX_CIPHERTEXTS: usize = 2 * CARDS;
