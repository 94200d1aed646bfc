//! Shuffles by a malicious prover.

use std::collections::HashMap;
use std::sync::Arc;

use curve25519_dalek::constants::RISTRETTO_BASEPOINT_POINT as G;
use curve25519_dalek::{RistrettoPoint, Scalar};
use rand::SeedableRng;
use rand::rngs::StdRng;

use super::prove::{Nonces, Witness, build_proof};
use super::{EncodedShuffle, ShufflePost, build_input_transcript};
use crate::generators::CARD_POINTS;
use crate::point::{Point, decode_scalar};
use crate::sum::list_failing_equations;
use crate::transcript::{Stream, Transcript};
use crate::{
    Batch, Ciphertext, Context, Deck, HandKey, JointKey, ProofError, ProofKind, ciphertext,
};

const CONTEXT: Context = Context { table: [1; 32], hand: 2, author: [3; 32], step: [4; 32] };
const SIZES: [usize; 3] = [2, 7, 52];

fn build_stream(seed: u8) -> Stream {
    Transcript([seed; 32]).to_stream()
}

/// A prover's state, which a test can modify before it builds the proof.
struct MaliciousProver {
    key: JointKey,
    input: Deck,
    output: Vec<Ciphertext>,
    witness: Witness,
    nonces: Nonces,
}

impl MaliciousProver {
    fn new(n: usize) -> Self {
        let key = JointKey::new(&[HandKey::from_seed(&[5; 32]).public_key()]).unwrap();
        let input = Witness::new(n, &mut build_stream(0))
            .remask_deck(&Deck::from_cards(&Vec::from_iter(0..n as u8)).unwrap(), &key);
        let witness = Witness::new(n, &mut build_stream(1));
        let output = witness.remask_deck(&input, &key).as_ciphertexts().to_vec();
        Self { key, input, output, witness, nonces: Nonces::new(n, &mut build_stream(2)) }
    }

    fn build_post(&self) -> ShufflePost {
        let statement = build_input_transcript(&CONTEXT, &self.key, &self.input)
            .absorb(ciphertext::iter_words(&self.output));
        build_proof(
            statement,
            &self.key,
            &Deck(Arc::new(self.output.clone())),
            &self.witness,
            &self.nonces,
        )
    }

    fn verify_post(&self, post: &ShufflePost) -> Result<(), ProofError> {
        let mut batch = Batch::default();
        batch.add_shuffle(&CONTEXT, &self.key, &self.input, post)?;
        batch.verify()
    }

    /// Asserts that a batch rejects `post`, and that exactly `checks` fail: 1 to 5 are the
    /// equations, 6 is the first prefix product, and 7 is the last.
    #[track_caller]
    fn assert_failing_checks(&self, post: &ShufflePost, checks: &[usize]) {
        let claim = EncodedShuffle::new(&CONTEXT, &self.key, &self.input, post).decode().unwrap();
        let mut failing = list_failing_equations(|sum, weights| claim.add_equations(sum, weights));
        failing.extend(
            (6..)
                .zip(claim.check_product_boundaries())
                .filter(|(_, holds)| !holds)
                .map(|(check, _)| check),
        );
        assert_eq!(failing, checks, "{} cards", self.output.len());
        assert_eq!(
            self.verify_post(post),
            Err(ProofError::Unproven { kind: ProofKind::Shuffle, author: CONTEXT.author })
        );
    }
}

fn shift_point(point: &mut Point, offset: RistrettoPoint) {
    *point = Point::encode(point.value + offset);
}

#[test]
fn accepts_untampered_shuffle() {
    for prover in SIZES.map(MaliciousProver::new) {
        assert_eq!(prover.verify_post(&prover.build_post()), Ok(()));
    }
}

#[test]
fn each_commitment_equation_fails_alone() {
    for n in SIZES {
        let prover = MaliciousProver::new(n);
        // `r̃`, `s̃` and `r_m` each appear in one equation.
        for equation in 1..=3 {
            let mut post = prover.build_post();
            let response = &mut post.responses[3 * n + equation - 1];
            *response = (decode_scalar(response).unwrap() + Scalar::ONE).to_bytes();
            prover.assert_failing_checks(&post, &[equation]);
        }
    }
}

#[test]
fn corrupt_first_half_fails_equation_four() {
    for mut prover in SIZES.map(MaliciousProver::new) {
        shift_point(&mut prover.output[1].c1, G);
        prover.assert_failing_checks(&prover.build_post(), &[4]);
    }
}

#[test]
fn substituted_card_fails_equation_five() {
    for mut prover in SIZES.map(MaliciousProver::new) {
        shift_point(&mut prover.output[0].c2, CARD_POINTS[51].value - CARD_POINTS[0].value);
        prover.assert_failing_checks(&prover.build_post(), &[5]);
    }
}

#[test]
fn each_product_boundary_fails_alone() {
    for n in SIZES {
        for (index, check) in [(0, 6), (n - 1, 7)] {
            let mut prover = MaliciousProver::new(n);
            prover.nonces.delta[index] += Scalar::ONE;
            prover.assert_failing_checks(&prover.build_post(), &[check]);
        }
    }
}

#[test]
fn rejects_duplicated_card() {
    for mut prover in SIZES.map(MaliciousProver::new) {
        prover.output[1] = prover.output[0];
        prover.witness.rho[1] = prover.witness.rho[0];
        prover.assert_failing_checks(&prover.build_post(), &[4, 5]);
    }
}

#[test]
fn rejects_changes_that_cancel_in_sum() {
    for mut prover in SIZES.map(MaliciousProver::new) {
        shift_point(&mut prover.output[0].c2, G);
        shift_point(&mut prover.output[1].c2, -G);
        prover.assert_failing_checks(&prover.build_post(), &[5]);
    }
}

#[test]
fn rejects_unencrypted_output_card() {
    let mut prover = MaliciousProver::new(7);
    prover.input = Deck::from_cards(&Vec::from_iter(0..7)).unwrap();
    prover.witness.rho[4] = Scalar::ZERO;
    prover.output =
        prover.witness.remask_deck(&prover.input, &prover.key).as_ciphertexts().to_vec();
    assert_eq!(prover.verify_post(&prover.build_post()), Err(ProofError::Unmasked(4)));
}

#[test]
fn challenges_depend_on_prior_messages() {
    let prover = MaliciousProver::new(7);
    let post = prover.build_post();
    let honest = EncodedShuffle::new(&CONTEXT, &prover.key, &prover.input, &post);
    let changed = |context: &Context, key: &JointKey, input: &Deck, post: &ShufflePost| {
        let other = EncodedShuffle::new(context, key, input, post);
        assert_ne!(other.digest, honest.digest);
        (0..4).filter(|&i| other.challenges[i] != honest.challenges[i]).count()
    };
    let contexts = [
        Context { table: [0; 32], ..CONTEXT },
        Context { hand: 0, ..CONTEXT },
        Context { author: [0; 32], ..CONTEXT },
        Context { step: [0; 32], ..CONTEXT },
    ];
    for context in contexts {
        assert_eq!(changed(&context, &prover.key, &prover.input, &post), 4);
    }
    assert_eq!(changed(&CONTEXT, &JointKey(Point::encode(G)), &prover.input, &post), 4);
    for half in 0..14 {
        let mut input = prover.input.as_ciphertexts().to_vec();
        let card = &mut input[half / 2];
        shift_point(if half % 2 == 0 { &mut card.c1 } else { &mut card.c2 }, G);
        assert_eq!(changed(&CONTEXT, &prover.key, &Deck(Arc::new(input)), &post), 4);
    }
    let edited = |edit: &dyn Fn(&mut ShufflePost)| {
        let mut post = post.clone();
        edit(&mut post);
        changed(&CONTEXT, &prover.key, &prover.input, &post)
    };
    assert!((0..14).all(|i| edited(&|post| post.deck[i][9] ^= 1) == 4));
    assert_eq!(
        Vec::from_iter((0..8).map(|i| edited(&|post| post.commitments[i][9] ^= 1))),
        [4, 3, 1, 1, 1, 1, 1, 1]
    );
    assert!((0..25).all(|i| edited(&|post| post.responses[i][9] ^= 1) == 0));

    // A challenge with a zero top half would be a sign of fewer than 128 bits.
    assert!(honest.challenges.iter().all(|challenge| challenge.as_bytes()[16..] != [0; 16]));
}

/// The shuffles before and after the honest one are the same in every trial.
#[test]
fn one_honest_shuffler_gives_uniform_order() {
    const TRIALS: usize = 2400;
    let secret = HandKey::from_seed(&[5; 32]);
    let rng = &mut StdRng::seed_from_u64(1);
    let MaliciousProver { key, input, witness, .. } = MaliciousProver::new(4);
    let mut counts: HashMap<Vec<u8>, f64> = HashMap::new();
    for _ in 0..TRIALS {
        let deck = witness.remask_deck(&input.prove_shuffle(&CONTEXT, &key, rng).1, &key);
        *counts
            .entry(
                deck.as_ciphertexts()
                    .iter()
                    .map(|card| secret.decrypt_card(card, []).unwrap())
                    .collect(),
            )
            .or_default() += 1.0;
    }
    let expected = TRIALS as f64 / 24.0;
    let chi_square: f64 = counts.values().map(|count| (count - expected).powi(2) / expected).sum();
    println!("chi-square {chi_square:.1} on 23 degrees of freedom");
    assert_eq!(counts.len(), 24);
    assert!(chi_square < 49.7, "{chi_square} is above the 99.9th percentile");
}

#[test]
fn card_positions_are_uniform() {
    const TRIALS: usize = 5200;
    let mut stream = build_stream(3);
    let mut counts = [[0.0f64; 52]; 52];
    for _ in 0..TRIALS {
        let mut cards = Vec::from_iter(0..52u8);
        Witness::new(52, &mut stream).pi.apply(&mut cards);
        cards
            .iter()
            .enumerate()
            .for_each(|(position, &card)| counts[position][usize::from(card)] += 1.0);
    }
    let expected = TRIALS as f64 / 52.0;
    // Each trial fills every row and column once, which inflates the sum by 52/51.
    let chi_square =
        counts.as_flattened().iter().map(|n| (n - expected).powi(2) / expected).sum::<f64>() * 51.0
            / 52.0;
    println!("chi-square {chi_square:.0} on 2601 degrees of freedom");
    assert!(
        (2384.0..2830.0).contains(&chi_square),
        "{chi_square} is outside the 0.1th to 99.9th percentiles"
    );
}
