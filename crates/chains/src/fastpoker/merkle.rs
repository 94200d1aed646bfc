//! The Keccak Merkle tree of a deck, and the proofs of its cards.

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use sha3::{Digest, Keccak256};

use super::Severity::Invalid;
use super::{Finding, Hash, card};

const DEPTH: usize = 6;
const LEAF_COUNT: usize = 1 << DEPTH;

fn hash_leaf(salt: &Hash, position: u8, card: u8) -> Hash {
    Keccak256::new().chain_update(salt).chain_update([position, card]).finalize().into()
}

fn hash_parent(children: &[Hash; 2]) -> Hash {
    Keccak256::digest(children.as_flattened()).into()
}

/// The proof that a card lies at a position of the committed deck.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Opening {
    /// The seat that showed it, or `None` for the board.
    pub seat: Option<u8>,
    /// Index in the deck, 0 to 51.
    pub position: u64,
    /// The card's byte, 0 to 51.
    pub card: u8,
    /// Six siblings, lowest first.
    #[serde(serialize_with = "write_hashes", deserialize_with = "read_hashes")]
    pub proof: Vec<Hash>,
}

fn write_hashes<S: Serializer>(hashes: &[Hash], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(hashes.iter().map(hex::encode))
}

fn read_hashes<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Hash>, D::Error> {
    #[derive(Deserialize)]
    struct Hex(#[serde(with = "hex")] Hash);
    Ok(Vec::<Hex>::deserialize(deserializer)?.into_iter().map(|hex| hex.0).collect())
}

/// A committed deck: 52 salted leaves, and 12 of zeros.
pub struct DeckTree {
    deck: [u8; 52],
    /// The root is node 1, and node `i` has the children `2i` and `2i + 1`.
    nodes: [Hash; 2 * LEAF_COUNT],
}

impl DeckTree {
    /// The tree of these card bytes, in this order.
    pub fn new(salt: &Hash, deck: [u8; 52]) -> Self {
        let mut nodes = [[0; 32]; 2 * LEAF_COUNT];
        for (position, card) in (0..).zip(deck) {
            nodes[LEAF_COUNT + usize::from(position)] = hash_leaf(salt, position, card);
        }
        for node in (1..LEAF_COUNT).rev() {
            nodes[node] = hash_parent(&[nodes[2 * node], nodes[2 * node + 1]]);
        }
        Self { deck, nodes }
    }

    /// Returns the root hash, which commits to the deck.
    pub fn get_root(&self) -> Hash {
        self.nodes[1]
    }

    /// Returns the proof of `card`, shown by `seat` or on the board, if the deck contains it.
    ///
    /// All leaves share one public salt, so the sibling hashes reveal the neighbouring cards.
    pub fn build_opening(&self, seat: Option<u8>, card: u8) -> Option<Opening> {
        let position = self.deck.iter().position(|&held| held == card)?;
        let proof =
            (0..DEPTH).map(|level| self.nodes[((LEAF_COUNT + position) >> level) ^ 1]).collect();
        Some(Opening { seat, position: position as u64, card, proof })
    }
}

/// Checks openings against one root. The proofs of a hand share most of their nodes, and each is
/// hashed once.
pub struct ProofChecker<'a> {
    root: &'a Hash,
    salt: &'a Hash,
    /// For each inner node, the children last seen and their hash.
    hashed: [Option<([Hash; 2], Hash)>; LEAF_COUNT],
}

impl<'a> ProofChecker<'a> {
    /// A checker for one hand.
    pub fn new(root: &'a Hash, salt: &'a Hash) -> Self {
        Self { root, salt, hashed: [None; LEAF_COUNT] }
    }

    /// Checks the position, the card, the proof's length, and that it leads to the root.
    pub fn check_opening(&mut self, opening: &Opening) -> Result<(), Finding> {
        let &Opening { position, card, ref proof, .. } = opening;
        let fail = |reason: &str| {
            Err(Invalid.build_finding(
                "merkle_proof",
                format!("the proof of {} at position {position} {reason}", card::format_card(card)),
            ))
        };
        if position >= 52 || card >= 52 {
            return fail("names a position or a card outside 0 to 51");
        }
        if proof.len() != DEPTH {
            return fail(&format!("has {} siblings, not {DEPTH}", proof.len()));
        }
        let mut node = LEAF_COUNT + position as usize;
        let mut hash = hash_leaf(self.salt, position as u8, card);
        for &sibling in proof {
            let children = if node.is_multiple_of(2) { [hash, sibling] } else { [sibling, hash] };
            node /= 2;
            hash = match &mut self.hashed[node] {
                Some((seen, hash)) if *seen == children => *hash,
                slot => slot.insert((children, hash_parent(&children))).1,
            };
        }
        if hash == *self.root { Ok(()) } else { fail("does not lead to the hand's root") }
    }
}
