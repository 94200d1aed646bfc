//! A fixture of honest parties, which serializes and deserializes every post.

use std::convert::Infallible;

use borsh::{BorshDeserialize, BorshSerialize};
use cutcard_deck::{
    Batch, Blinding, Ciphertext, Context, Deck, HandKey, JointKey, Share, blind_ciphertexts,
};
use rand::{TryCryptoRng, TryRng};
use sha2::{Digest, Sha256};

/// A generator that outputs `SHA-256` of a counter. Unlike `StdRng`, its output never changes
/// between library versions.
pub struct CounterRng(pub u64);

impl TryRng for CounterRng {
    type Error = Infallible;

    fn try_next_u32(&mut self) -> Result<u32, Infallible> {
        rand::rand_core::utils::next_word_via_fill(self)
    }

    fn try_next_u64(&mut self) -> Result<u64, Infallible> {
        rand::rand_core::utils::next_word_via_fill(self)
    }

    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), Infallible> {
        for chunk in bytes.chunks_mut(32) {
            chunk.copy_from_slice(&Sha256::digest(self.0.to_le_bytes())[..chunk.len()]);
            self.0 += 1;
        }
        Ok(())
    }
}

impl TryCryptoRng for CounterRng {}

pub fn build_context(party: usize) -> Context {
    Context { table: [0xa0; 32], hand: 258, author: [party as u8; 32], step: [0xb0; 32] }
}

pub struct Table {
    pub keys: Vec<HandKey>,
    pub batch: Batch,
    pub rng: CounterRng,
    /// Each post's kind, author and bytes.
    pub log: Vec<(&'static str, usize, Vec<u8>)>,
}

impl Table {
    /// Creates `parties` parties, each of which posts its key.
    pub fn new(parties: usize) -> Self {
        let keys =
            (0..parties).map(|party| HandKey::from_seed(&[0x10 + party as u8; 32])).collect();
        let mut table = Self { keys, batch: Batch::default(), rng: CounterRng(0), log: Vec::new() };
        for party in 0..parties {
            let post = table.keys[party].build_post(&build_context(party), &mut table.rng);
            let post = table.send_post("key", party, post);
            assert_eq!(
                table.batch.add_key(&build_context(party), &post),
                Ok(table.keys[party].public_key())
            );
        }
        table
    }

    fn send_post<T: BorshSerialize + BorshDeserialize>(
        &mut self,
        kind: &'static str,
        party: usize,
        post: T,
    ) -> T {
        self.log.push((kind, party, borsh::to_vec(&post).unwrap()));
        borsh::from_slice(&self.log.last().unwrap().2).unwrap()
    }

    pub fn compute_joint_key(&self, parties: &[usize]) -> JointKey {
        JointKey::new(
            &parties.iter().map(|&party| self.keys[party].public_key()).collect::<Vec<_>>(),
        )
        .unwrap()
    }

    /// Each of `parties` shuffles, under their joint key.
    pub fn shuffle_deck(&mut self, parties: &[usize], cards: &[u8]) -> Deck {
        let joint = self.compute_joint_key(parties);
        parties.iter().fold(Deck::from_cards(cards).unwrap(), |deck, &party| {
            let post = deck.build_shuffle_post(&build_context(party), &joint, &mut self.rng);
            let post = self.send_post("shuffle", party, post);
            self.batch.add_shuffle(&build_context(party), &joint, &deck, &post).unwrap()
        })
    }

    /// For each ciphertext, the shares of `parties` in order.
    pub fn collect_shares(
        &mut self,
        parties: &[usize],
        ciphertexts: &[Ciphertext],
    ) -> Vec<Vec<Share>> {
        let mut all = vec![Vec::new(); ciphertexts.len()];
        for &party in parties {
            let post =
                self.keys[party].compute_shares(&build_context(party), ciphertexts, &mut self.rng);
            let post = self.send_post("shares", party, post);
            let shares = self
                .batch
                .add_shares(
                    &build_context(party),
                    &self.keys[party].public_key(),
                    ciphertexts,
                    &post,
                )
                .unwrap();
            all.iter_mut().zip(shares).for_each(|(list, share)| list.push(share));
        }
        all
    }

    pub fn decrypt_cards(&mut self, parties: &[usize], ciphertexts: &[Ciphertext]) -> Vec<u8> {
        let shares = self.collect_shares(parties, ciphertexts);
        ciphertexts
            .iter()
            .zip(&shares)
            .map(|(ciphertext, shares)| ciphertext.decrypt_card(shares).unwrap())
            .collect()
    }

    /// The sum of the blindings of `parties`.
    pub fn blind_ciphertexts(
        &mut self,
        parties: &[usize],
        ciphertexts: &[Ciphertext],
    ) -> Vec<Ciphertext> {
        let blinding = |&party: &usize| {
            let post = blind_ciphertexts(&build_context(party), ciphertexts, &mut self.rng);
            let post = self.send_post("blinding", party, post);
            self.batch.add_blinding(&build_context(party), ciphertexts, &post).unwrap()
        };
        Blinding::sum_blindings(&parties.iter().map(blinding).collect::<Vec<_>>()).unwrap()
    }

    pub fn verify(&mut self) {
        assert_eq!(std::mem::take(&mut self.batch).verify(), Ok(()));
    }
}
