//! The referee deal: players commit to salts, and the host derives the deck from them. The host
//! sees every card.
//!
//! The hashes are the profile `dual-entropy-1` of FALKEN's commit-reveal scheme. They use
//! Keccak-256, so that an EVM contract can check them. `docs/specification/cryptography.md` says
//! which parts are FALKEN's and which are ours.
//!
//! ```
//! use cutcard_deck::referee::{Deal, Layout, Round, SealedSalt, Variant};
//! use cutcard_deck::{Context, HandKey};
//!
//! let round = Round { contract: [0; 20], match_id: [7; 32], round: 1 };
//! let context = Context { table: [7; 32], hand: 1, author: [1; 32], step: [0; 32] };
//! // Real seeds and salts are random.
//! let host = HandKey::from_seed(&[9; 32]);
//! let address = [1; 20];
//! let salt = [2; 32];
//!
//! // A player commits, and after all players have committed, encrypts the salt to the host.
//! let commitment = round.commit_salt(&address, &salt);
//! let sealed = SealedSalt::new(&context, &host.public_key(), &salt);
//! let received = sealed.open(&context, &host)?;
//! assert_eq!(round.commit_salt(&address, &received), commitment);
//!
//! // The host publishes the leaves, and encrypts each card under its owner's salt.
//! let deal = Deal::new(&round.derive_seed(&[*received, [3; 32]]));
//! let position = Layout::new(Variant::Holdem, 2)?.get_hand_positions(0).unwrap().start;
//! let delivery = deal.seal_card(position, &received).unwrap();
//! assert_eq!(delivery.open(position, deal.leaves(), &salt)?.card, deal.deck()[0]);
//! # Ok::<(), cutcard_deck::ProofError>(())
//! ```

mod deal;
mod delivery;
mod layout;

pub use self::deal::{
    Deal, Leaves, Opening, Round, compute_leaf, derive_address, derive_blind, shuffle_deck,
};
pub use self::delivery::{SealedCard, SealedSalt};
pub use self::layout::{Layout, Variant};

/// An EVM address.
pub type Address = [u8; 20];

/// A player's random contribution to one hand's deck.
pub type Salt = [u8; 32];

/// A Keccak-256 hash.
pub type Hash = [u8; 32];
