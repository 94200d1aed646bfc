//! Posts must not leak secrets. These tests detect known kinds of leak; they do not prove that
//! there is none.

use std::collections::HashSet;
use std::path::Path;

use curve25519_dalek::ristretto::CompressedRistretto;
use curve25519_dalek::{RistrettoPoint, Scalar};
use cutcard_deck::{Ciphertext, Deck, Signer, blind_ciphertexts};

use crate::table::{CounterRng, Table, build_context};

fn encode_words(post: &impl borsh::BorshSerialize) -> Vec<[u8; 32]> {
    borsh::to_vec(post).unwrap().as_rchunks().1.to_vec()
}

fn decode_point(word: &[u8; 32]) -> RistrettoPoint {
    CompressedRistretto(*word).decompress().unwrap()
}

#[test]
fn shuffle_does_not_link_output_to_input() {
    const N: usize = 8;
    let mut table = Table::new(1);
    let input = table.shuffle_deck(&[0], &Vec::from_iter(0..N as u8));
    let joint = table.compute_joint_key(&[0]);
    let words = encode_words(&input.build_shuffle_post(&build_context(0), &joint, &mut table.rng));
    let output = &words[..2 * N];
    let commitments = &words[2 * N..][..8];
    let responses = &words[2 * N + 8..];

    // Map each proof field to candidate points: itself, or its multiple of `G` or `X`. Then take
    // their sums and differences.
    let mut fields = vec![RistrettoPoint::default()];
    fields.extend(commitments.iter().map(decode_point));
    for scalar in responses.iter().map(|word| Scalar::from_canonical_bytes(*word).unwrap()) {
        fields
            .extend([RistrettoPoint::mul_base(&scalar), scalar * decode_point(&joint.to_bytes())]);
    }
    let combined =
        fields.iter().flat_map(|a| fields.iter().flat_map(move |b| [a + b, a - b, -a - b]));
    let candidates: HashSet<_> = combined.map(|point| point.compress().0).collect();
    for before in input.as_ciphertexts().iter().flat_map(Ciphertext::to_bytes) {
        assert!(output.iter().all(|after| {
            !candidates.contains(&(decode_point(after) - decode_point(&before)).compress().0)
        }));
    }

    // A mask that two cards shared would link them too.
    let masks = output.iter().flat_map(|after| {
        input
            .as_ciphertexts()
            .iter()
            .map(|card| decode_point(after) - decode_point(&card.to_bytes()[0]))
    });
    assert_eq!(masks.map(|mask| mask.compress().0).collect::<HashSet<_>>().len(), 2 * N * N);
}

#[test]
fn coalition_cannot_decrypt_folded_cards() {
    let mut table = Table::new(4);
    let deck = table.shuffle_deck(&[0, 1, 2, 3], &Vec::from_iter(0..52));
    let (hole, stub) = deck.as_ciphertexts().split_at(2);
    // Seat 0 folds and releases every other position. The others pool their keys.
    let released = table.collect_shares(&[0], stub);
    for card in hole {
        let rest = card.strip_shares(&table.collect_shares(&[1, 2, 3], &[*card])[0]);
        assert_eq!(rest.decrypt_card([]), None);
        assert!(released.iter().all(|share| rest.decrypt_card(share).is_none()));
        assert!(table.keys[0].decrypt_card(&rest, []).is_some());
    }
}

#[test]
fn repeating_rng_does_not_repeat_nonce() {
    let mut table = Table::new(2);
    let decks = [
        table.shuffle_deck(&[0], &[1, 2]),
        table.shuffle_deck(&[0], &[1, 2]),
        Deck::from_cards(&[1, 2]).unwrap(),
    ];
    let mut seen = HashSet::new();
    let mut assert_all_new =
        |words: &[[u8; 32]]| assert!(words.iter().all(|word| seen.insert(*word)));
    for context in [0, 1].map(build_context) {
        for key in &table.keys {
            assert_all_new(&encode_words(&key.build_post(&context, &mut CounterRng(0)))[1..]);
            for deck in &decks[..2] {
                assert_all_new(
                    &encode_words(&key.compute_shares(
                        &context,
                        deck.as_ciphertexts(),
                        &mut CounterRng(0),
                    ))[2..],
                );
            }
        }
        for deck in &decks {
            // The first response is posted twice, as `ã_1` and `p̃_1`.
            let mut shuffle = encode_words(&deck.build_shuffle_post(
                &context,
                &table.compute_joint_key(&[0]),
                &mut CounterRng(0),
            ));
            shuffle.remove(12);
            assert_all_new(&shuffle);
            assert_all_new(
                &encode_words(&blind_ciphertexts(
                    &context,
                    deck.as_ciphertexts(),
                    &mut CounterRng(0),
                ))[..1],
            );
        }
    }
}

#[test]
fn debug_output_omits_secrets() {
    let key = &Table::new(1).keys[0];
    let signer = Signer::from_seed(&[1; 32]);
    assert_eq!(
        format!("{key:?}"),
        format!("HandKey {{ public: {}, .. }}", hex::encode(key.public_key().to_bytes()))
    );
    assert_eq!(
        format!("{signer:?}"),
        format!("Signer {{ public: {:?}, .. }}", hex::encode(signer.public_key()))
    );
}

/// A new variable-time call must be added to this list, after checking that only public values
/// reach it.
#[test]
fn vartime_calls_match_allowlist() {
    fn collect_vartime_calls(path: &Path, calls: &mut Vec<String>) {
        if path.is_dir() {
            path.read_dir()
                .unwrap()
                .for_each(|entry| collect_vartime_calls(&entry.unwrap().path(), calls));
        } else if !path.ends_with("tests.rs") {
            let text = std::fs::read_to_string(path).unwrap();
            let name = path.file_name().unwrap().display();
            let call = |rest: &str| format!("{name}: {}", rest.split([',', ')']).next().unwrap());
            calls.extend(text.split("vartime_").skip(1).map(call));
        }
    }
    let mut calls = Vec::new();
    collect_vartime_calls(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), &mut calls);
    calls.sort();
    let allowlist = [
        "exponent.rs: multiscalar_mul(weights",
        "signature.rs: double_scalar_mul_basepoint(&self.k",
        "signature.rs: total(",
        "sum.rs: multiscalar_mul(self.scalars",
        "sum.rs: total(",
        "sum.rs: total(self",
    ];
    assert_eq!(calls, allowlist);
}
