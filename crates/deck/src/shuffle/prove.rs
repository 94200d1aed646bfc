//! The shuffle prover. No code in this module branches on a secret or uses one as an index.

use std::iter::once;
use std::sync::Arc;

use curve25519_dalek::constants::RISTRETTO_BASEPOINT_POINT;
use curve25519_dalek::traits::{Identity, MultiscalarMul};
use curve25519_dalek::{RistrettoPoint, Scalar};
use rand::CryptoRng;
use zeroize::{Zeroize, Zeroizing};

use super::{ShufflePost, build_input_transcript, derive_challenges, iter_powers};
use crate::generators::BASES;
use crate::permutation::Permutation;
use crate::point::{Point, Word};
use crate::transcript::{Stream, Transcript, generate_random_word};
use crate::{Ciphertext, Context, Deck, JointKey, ciphertext};

type Secrets<T = Scalar> = Zeroizing<Vec<T>>;

impl Deck {
    /// Permutes and re-encrypts this deck, with a proof. The permutation is zeroized before the
    /// function returns.
    ///
    /// [`OwnPosts::shuffle_deck`](crate::OwnPosts::shuffle_deck) does the same, and also caches the
    /// output so that the author need not decode it.
    pub fn build_shuffle_post(
        &self,
        context: &Context,
        key: &JointKey,
        rng: &mut impl CryptoRng,
    ) -> ShufflePost {
        self.prove_shuffle(context, key, rng).0
    }

    pub(crate) fn prove_shuffle(
        &self,
        context: &Context,
        key: &JointKey,
        rng: &mut impl CryptoRng,
    ) -> (ShufflePost, Self) {
        let n = self.as_ciphertexts().len();
        let input_transcript = build_input_transcript(context, key, self);
        let secret = generate_random_word(rng);
        let witness = Witness::new(n, &mut input_transcript.derive_nonces(&secret, rng));
        let output = witness.remask_deck(self, key);
        let statement = input_transcript.absorb(ciphertext::iter_words(output.as_ciphertexts()));
        let nonces = Nonces::new(n, &mut statement.derive_nonces(&secret, rng));
        (build_proof(statement, key, &output, &witness, &nonces), output)
    }
}

/// `π` and `ρ`, with `C'_i = C_π(i) + Enc(0; ρ_i)`.
pub(super) struct Witness {
    pub pi: Permutation,
    pub rho: Secrets,
}

impl Witness {
    pub fn new(n: usize, stream: &mut Stream) -> Self {
        Self { pi: Permutation::generate_random(n, stream), rho: stream.generate_secrets(n) }
    }

    pub fn remask_deck(&self, input: &Deck, key: &JointKey) -> Deck {
        let c1 = self.permute_items(input.as_ciphertexts().iter().map(|card| card.c1.value));
        let c2 = self.permute_items(input.as_ciphertexts().iter().map(|card| card.c2.value));
        let remask = |(i, rho): (usize, &Scalar)| Ciphertext {
            c1: Point::encode(c1[i] + RistrettoPoint::mul_base(rho)),
            c2: Point::encode(c2[i] + rho * key.0.value),
        };
        Deck(Arc::new(self.rho.iter().enumerate().map(remask).collect()))
    }

    fn permute_items<T: subtle::ConditionallySelectable + Zeroize>(
        &self,
        items: impl Iterator<Item = T>,
    ) -> Secrets<T> {
        let mut items = collect_secrets(self.rho.len(), items);
        self.pi.apply(&mut items);
        items
    }

    /// Computes `com(π(i); r)` with additions only: with `G_i` moved to index `π(i)`, it is the sum
    /// of all suffix sums.
    fn commit_to_order(&self, r: &Scalar) -> RistrettoPoint {
        let mut bases = collect_secrets(self.rho.len(), BASES[1..].iter().copied());
        self.pi.apply_inverse(&mut bases);
        let mut suffix = Zeroizing::new(RistrettoPoint::identity());
        bases.iter().rev().fold(r * BASES[0], |total, base| {
            *suffix += base;
            total + *suffix
        })
    }
}

/// The prover's randomness.
pub(super) struct Nonces {
    pub d: Secrets,
    pub delta: Secrets,
    pub u: Secrets,
    /// `r`, `s`, `r_d`, `s_1`, `s_2`, `r_u` and `t`.
    pub blinds: Zeroizing<[Scalar; 7]>,
}

impl Nonces {
    pub fn new(n: usize, stream: &mut Stream) -> Self {
        let d = stream.generate_secrets(n);
        let mut delta = stream.generate_secrets(n);
        delta[0] = d[0];
        delta[n - 1] = Scalar::ZERO;
        Self {
            d,
            delta,
            u: stream.generate_secrets(n),
            blinds: Zeroizing::new(std::array::from_fn(|_| stream.next_scalar())),
        }
    }
}

/// Collects the first `n` items into a vector that never reallocates and is zeroized on drop.
fn collect_secrets<T: Zeroize>(n: usize, items: impl Iterator<Item = T>) -> Secrets<T> {
    let mut vector = Zeroizing::new(Vec::with_capacity(n));
    vector.extend(items.take(n));
    vector
}

/// The encoding of `com(values; r)`.
fn commit_vector(values: &[Scalar], r: &Scalar) -> Word {
    RistrettoPoint::multiscalar_mul(once(r).chain(values), &BASES[..=values.len()]).compress().0
}

/// `transcript` has absorbed the context, the key and both decks.
pub(super) fn build_proof(
    mut transcript: Transcript,
    key: &JointKey,
    output: &Deck,
    witness: &Witness,
    nonces: &Nonces,
) -> ShufflePost {
    let cards = output.as_ciphertexts();
    let n = cards.len();
    let Nonces { d, delta, u, blinds } = nonces;
    let [r, s, r_d, s_1, s_2, r_u, t] = &**blinds;

    let c_a = witness.commit_to_order(r).compress().0;
    let [x] = derive_challenges(&mut transcript, &[c_a]);

    let b = witness.permute_items(iter_powers(x, x));
    let c_b = commit_vector(&b, s);
    let [y, z] = derive_challenges(&mut transcript, &[c_b]);

    let pi = witness.permute_items(1..=n as u8);
    let a = collect_secrets(n, (0..n).map(|i| y * Scalar::from(pi[i]) + b[i] - z));
    let mut p = a.clone();
    for i in 1..n {
        p[i] = p[i - 1] * a[i];
    }
    let low = collect_secrets(n - 1, (1..n).map(|i| -(delta[i - 1] * d[i])));
    let high =
        collect_secrets(n - 1, (1..n).map(|i| delta[i] - a[i] * delta[i - 1] - p[i - 1] * d[i]));
    let mask = |base: &RistrettoPoint, half: fn(&Ciphertext) -> &RistrettoPoint| {
        RistrettoPoint::multiscalar_mul(
            once(t).chain(u.iter()),
            once(base).chain(cards.iter().map(half)),
        )
        .compress()
        .0
    };
    let commitments = vec![
        c_a,
        c_b,
        commit_vector(d, r_d),
        commit_vector(&low, s_1),
        commit_vector(&high, s_2),
        commit_vector(u, r_u),
        mask(&RISTRETTO_BASEPOINT_POINT, |card| &card.c1.value),
        mask(&key.0.value, |card| &card.c2.value),
    ];
    let [e] = derive_challenges(&mut transcript, &commitments[2..]);

    let mut responses = Vec::with_capacity(3 * n + 4);
    for (values, masks) in [(&a, d), (&p, delta), (&b, u)] {
        responses.extend((0..n).map(|i| (e * values[i] + masks[i]).to_bytes()));
    }
    let rho_b = Zeroizing::new((0..n).map(|i| witness.rho[i] * b[i]).sum::<Scalar>());
    responses.extend(
        [e * (y * r + s) + r_d, e * s_2 + s_1, e * s + r_u, t - e * *rho_b]
            .map(|last| last.to_bytes()),
    );
    ShufflePost { deck: ciphertext::iter_words(cards).copied().collect(), commitments, responses }
}
