//! The peer's side of a six-player hold'em hand to showdown: six keys, six shuffles, and six shares
//! of 17 cards.
//!
//! Encoding and decoding are included; generating the public parameters is not. ziffle has no host
//! and no signatures. The player's time excludes verifying its own messages, although ziffle's
//! types require that.

use std::sync::OnceLock;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use ark_serialize::{CanonicalDeserialize, CanonicalSerialize};
use ark_std::rand::SeedableRng;
use ark_std::rand::rngs::StdRng;
use ziffle::{
    AggregatePublicKey, AggregateRevealToken, MaskedDeck, OwnershipProof, PublicKey, RevealToken,
    RevealTokenProof, Shuffle, ShuffleProof,
};

use crate::clock::{add_cpu_time, compute_median};

/// The peer's name in the table.
pub const NAME: &str = "ziffle 0.1.0";

const SEATS: usize = 6;
const PLAYER: usize = 3;
const CARDS: usize = 2 * SEATS + 5;
const CONTEXT: &[u8] = b"table 1, hand 1";

/// The CPU time of one hand.
#[derive(Clone, Copy, Default)]
pub struct Cost {
    /// For one of the players.
    pub player: Duration,
    /// For an auditor who verifies every message afterwards.
    pub auditor: Duration,
}

/// Returns the median cost of five hands. The result is cached for all benchmarks in this process.
pub fn measure_cost() -> Result<Cost> {
    static COST: OnceLock<Cost> = OnceLock::new();
    if let Some(cost) = COST.get() {
        return Ok(*cost);
    }
    let shuffle = Shuffle::default();
    let mut log = Vec::new();
    let hands = (0..5).map(|_| play_hand(&shuffle, &mut log)).collect::<Result<Vec<_>>>()?;
    let median = |part: fn(&Cost) -> Duration| compute_median(hands.iter().map(part));
    Ok(*COST.get_or_init(|| Cost {
        player: median(|hand| hand.player),
        auditor: median(|hand| hand.auditor),
    }))
}

/// Serializes and deserializes messages, and adds the CPU time to the party that would do the work.
struct MeteredChannel<'a> {
    /// The messages of the first run. Later runs rebuild only the player's messages.
    log: &'a mut Vec<Vec<u8>>,
    sent_count: usize,
    cost: Cost,
}

impl MeteredChannel<'_> {
    fn send_message<M: CanonicalSerialize + CanonicalDeserialize, T>(
        &mut self,
        seat: usize,
        make: impl FnOnce(&mut StdRng) -> M,
        verify: impl FnOnce(M) -> Option<T>,
    ) -> Result<T> {
        let rng = &mut StdRng::seed_from_u64(self.sent_count as u64);
        if seat == PLAYER || self.sent_count == self.log.len() {
            let mut bytes = Vec::new();
            let mut build_time = Duration::ZERO;
            add_cpu_time(&mut build_time, || make(rng).serialize_compressed(&mut bytes))
                .ok()
                .context("cannot encode")?;
            if seat == PLAYER {
                self.cost.player += build_time;
            }
            if self.sent_count == self.log.len() {
                self.log.push(bytes);
            }
        }
        let bytes = &self.log[self.sent_count][..];
        let mut verify_time = Duration::ZERO;
        let value =
            add_cpu_time(&mut verify_time, || verify(M::deserialize_compressed(bytes).ok()?));
        self.cost.auditor += verify_time;
        if seat != PLAYER {
            self.cost.player += verify_time;
        }
        self.sent_count += 1;
        value.context("ziffle rejected its own message")
    }

    fn add_shared_cost<T>(&mut self, work: impl FnOnce() -> T) -> T {
        let mut time = Duration::ZERO;
        let value = add_cpu_time(&mut time, work);
        self.cost = Cost { player: self.cost.player + time, auditor: self.cost.auditor + time };
        value
    }
}

fn play_hand(shuffle: &Shuffle<52>, log: &mut Vec<Vec<u8>>) -> Result<Cost> {
    let mut channel = MeteredChannel { log, sent_count: 0, cost: Cost::default() };
    let mut secrets = Vec::new();
    let mut keys = Vec::new();
    for seat in 0..SEATS {
        // The same seed as the message's own, so this is the key that `make` posts.
        secrets
            .push(shuffle.keygen(&mut StdRng::seed_from_u64(channel.sent_count as u64), CONTEXT));
        let make = |rng: &mut StdRng| {
            let (_, key, proof) = shuffle.keygen(rng, CONTEXT);
            (key, proof)
        };
        keys.push(channel.send_message(
            seat,
            make,
            |(key, proof): (PublicKey, OwnershipProof)| proof.verify(key, CONTEXT),
        )?);
    }
    let joint = channel.add_shared_cost(|| AggregatePublicKey::new(&keys));

    let mut deck = channel.send_message(
        0,
        |rng| shuffle.shuffle_initial_deck(rng, joint, CONTEXT),
        |(next, proof)| shuffle.verify_initial_shuffle(joint, next, proof, CONTEXT),
    )?;
    for seat in 1..SEATS {
        deck = channel.send_message(
            seat,
            |rng| shuffle.shuffle_deck(rng, joint, &deck, CONTEXT),
            |(next, proof): (MaskedDeck<52>, ShuffleProof<52>)| {
                shuffle.verify_shuffle(joint, &deck, next, proof, CONTEXT)
            },
        )?;
    }

    for position in 0..CARDS {
        let card = deck.get(position).context("the deck is short")?;
        let mut tokens = Vec::new();
        for (seat, (secret, key, _)) in secrets.iter().enumerate() {
            tokens.push(channel.send_message(
                seat,
                |rng| card.reveal_token(rng, secret, *key, CONTEXT),
                |(token, proof): (RevealToken, RevealTokenProof)| {
                    proof.verify(keys[seat], token, card, CONTEXT)
                },
            )?);
        }
        ensure!(
            channel
                .add_shared_cost(|| shuffle.reveal_card(AggregateRevealToken::new(&tokens), card))
                .is_some(),
            "no card"
        );
    }
    Ok(channel.cost)
}
