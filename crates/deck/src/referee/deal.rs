//! Derives a deck and its receipt from the players' salts.

use std::fmt;

use borsh::{BorshDeserialize, BorshSerialize};
use sha3::{Digest, Keccak256};
use zeroize::ZeroizeOnDrop;

use super::{Address, Hash, Salt, Variant};
use crate::{CARDS, ProofError};

/// One hiding commitment for each position of the deck.
pub type Leaves = [Hash; CARDS];

fn hash_keccak<'a>(parts: impl IntoIterator<Item = &'a [u8]>) -> Hash {
    let mut hash = Keccak256::new();
    parts.into_iter().for_each(|part| hash.update(part));
    hash.finalize().into()
}

/// Returns the EVM address for an Ed25519 `identity`: the last 20 bytes of its Keccak-256 hash.
pub fn derive_address(identity: &[u8; 32]) -> Address {
    let hash = hash_keccak([&identity[..]]);
    std::array::from_fn(|i| hash[12 + i])
}

/// The identifiers of the hand to which a deal belongs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Round {
    /// The contract that records the match.
    pub contract: Address,
    /// The match's number, big-endian. For a table, its id.
    pub match_id: [u8; 32],
    /// The hand's number.
    pub round: u64,
}

impl Round {
    /// Returns the commitment of `player` to `salt`.
    pub fn commit_salt(&self, player: &Address, salt: &Salt) -> Hash {
        hash_keccak([&b"FALKEN_POKER_V5_ENTROPY"[..], &self.encode_ids(), player, salt])
    }

    /// Derives the deck's seed from all players' `salts`, in any order.
    pub fn derive_seed(&self, salts: &[Salt]) -> Hash {
        let mut sorted: Vec<&[u8]> = salts.iter().map(|salt| &salt[..]).collect();
        sorted.sort_unstable();
        hash_keccak(
            [&b"FALKEN_POKER_V5"[..], &self.contract, &self.encode_ids()].into_iter().chain(sorted),
        )
    }

    /// Returns the host's commitment to the whole deal. `players` must be in seat order, and their
    /// number must be valid for a [`Layout`].
    ///
    /// [`Layout`]: super::Layout
    pub fn compute_receipt(&self, variant: Variant, players: &[Address], leaves: &Leaves) -> Hash {
        hash_keccak([
            &b"DUAL_ENTROPY_1_RECEIPT"[..],
            &self.contract,
            &self.encode_ids(),
            &[variant.to_code(), players.len() as u8],
            players.as_flattened(),
            leaves.as_flattened(),
        ])
    }

    /// `u256(match_id) ‖ u256(round)`.
    fn encode_ids(&self) -> [u8; 64] {
        let mut bytes = [0; 64];
        bytes[..32].copy_from_slice(&self.match_id);
        bytes[56..].copy_from_slice(&self.round.to_be_bytes());
        bytes
    }
}

/// Derives the deck from `seed` by a Fisher-Yates shuffle. A card's rank is `card % 13`, starting
/// at two, and its suit is `card / 13`.
pub fn shuffle_deck(seed: &Hash) -> [u8; CARDS] {
    let mut bytes = (0u32..).flat_map(|block| {
        hash_keccak([&b"DUAL_ENTROPY_1_SHUFFLE"[..], seed, &block.to_be_bytes()])
    });
    let mut deck = std::array::from_fn(|card| card as u8);
    for m in (2..=CARDS).rev() {
        // Rejecting the highest byte values leaves a multiple of `m` values, so the remainder is
        // unbiased.
        let byte = bytes.by_ref().map(usize::from).find(|&byte| byte < 256 - 256 % m);
        deck.swap(m - 1, byte.expect("the stream of bytes is endless") % m);
    }
    deck
}

/// The secret that hides the card at `position` in its leaf.
pub fn derive_blind(seed: &Hash, position: u8) -> Hash {
    hash_keccak([&b"DUAL_ENTROPY_1_BLIND"[..], seed, &[position]])
}

/// The commitment to one card.
pub fn compute_leaf(position: u8, card: u8, blind: &Hash) -> Hash {
    hash_keccak([&b"DUAL_ENTROPY_1_CARD"[..], &[position, card], blind])
}

/// A card with its blind, which anyone can check against the leaves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub struct Opening {
    /// The card index, from 0 to 51.
    pub card: u8,
    /// The secret that hides the card in its leaf.
    pub blind: Hash,
}

impl Opening {
    /// Returns the card, if it is in range and the leaf at `position` commits to it.
    pub fn verify(&self, position: u8, leaves: &Leaves) -> Result<u8, ProofError> {
        if leaves.get(usize::from(position))
            != Some(&compute_leaf(position, self.card, &self.blind))
        {
            return Err(ProofError::Leaf(position));
        }
        if usize::from(self.card) < CARDS {
            Ok(self.card)
        } else {
            Err(ProofError::NoSuchCard(self.card))
        }
    }
}

/// The deck and commitments derived from a seed. The secrets are zeroized on drop.
#[derive(Clone, ZeroizeOnDrop)]
pub struct Deal {
    seed: Hash,
    deck: [u8; CARDS],
    #[zeroize(skip)]
    leaves: Leaves,
}

impl Deal {
    /// Shuffles the deck from `seed`, and commits to every card.
    pub fn new(seed: &Hash) -> Self {
        let deck = shuffle_deck(seed);
        Self {
            seed: *seed,
            deck,
            leaves: std::array::from_fn(|p| {
                compute_leaf(p as u8, deck[p], &derive_blind(seed, p as u8))
            }),
        }
    }

    /// The cards, by position.
    pub fn deck(&self) -> &[u8; CARDS] {
        &self.deck
    }

    /// The commitments, which are public from the start.
    pub fn leaves(&self) -> &Leaves {
        &self.leaves
    }

    /// Returns the card at `position` with its blind, or `None` if `position` is out of range.
    pub fn get_opening(&self, position: u8) -> Option<Opening> {
        Some(Opening {
            card: *self.deck.get(usize::from(position))?,
            blind: derive_blind(&self.seed, position),
        })
    }
}

impl fmt::Debug for Deal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Deal").finish_non_exhaustive()
    }
}
