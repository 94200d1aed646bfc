//! The shuffle verifier: decoding and two immediate scalar checks, then five equations for a batch.

use std::sync::Arc;

use curve25519_dalek::Scalar;

use super::{ShufflePost, build_input_transcript, derive_challenges, iter_powers};
use crate::point::{Point, decode_all, decode_scalar};
use crate::sum::EquationSum;
use crate::transcript::Transcript;
use crate::{Ciphertext, Context, Deck, JointKey, ProofError};

/// A post that has been hashed together with its statement, but not yet decoded.
pub(crate) struct EncodedShuffle<'a> {
    key: &'a JointKey,
    input: &'a Deck,
    post: &'a ShufflePost,
    /// `x`, `y`, `z` and `e`.
    pub challenges: [Scalar; 4],
    /// The hash of the statement and the whole proof.
    pub digest: Transcript,
}

impl<'a> EncodedShuffle<'a> {
    pub fn new(
        context: &Context,
        key: &'a JointKey,
        input: &'a Deck,
        post: &'a ShufflePost,
    ) -> Self {
        let mut transcript = build_input_transcript(context, key, input).absorb(&post.deck);
        let [x] = derive_challenges(&mut transcript, &post.commitments[..1]);
        let [y, z] = derive_challenges(&mut transcript, &post.commitments[1..2]);
        let [e] = derive_challenges(&mut transcript, &post.commitments[2..]);
        Self {
            key,
            input,
            post,
            challenges: [x, y, z, e],
            digest: transcript.absorb(&post.responses),
        }
    }

    pub fn decode(&self) -> Result<ShuffleClaim, ProofError> {
        let Self { key, input, post, challenges, .. } = *self;
        if post.card_count() != input.as_ciphertexts().len() {
            return Err(ProofError::Count {
                expected: input.as_ciphertexts().len(),
                found: post.card_count(),
            });
        }
        let responses = decode_all(&post.responses, decode_scalar)?;
        let commitments = decode_all(&post.commitments, Point::decode)?;
        let cards = decode_all(post.deck.as_chunks().0, |[c1, c2]| {
            Ok(Ciphertext { c1: Point::decode(c1)?, c2: Point::decode(c2)? })
        })?;
        if let Some(position) = cards.iter().position(|card| card.c1.is_identity()) {
            return Err(ProofError::Unmasked(position));
        }
        let output = Deck(Arc::new(cards));
        Ok(ShuffleClaim {
            key: key.0,
            input: input.clone(),
            output,
            commitments,
            responses,
            challenges,
        })
    }
}

/// A decoded shuffle whose proof is still to be checked.
#[derive(Clone)]
pub(crate) struct ShuffleClaim {
    key: Point,
    input: Deck,
    pub output: Deck,
    commitments: Vec<Point>,
    responses: Vec<Scalar>,
    challenges: [Scalar; 4],
}

impl ShuffleClaim {
    /// `ã`, `p̃` and `m`.
    fn get_response_vectors(&self) -> [&[Scalar]; 3] {
        let n = self.input.as_ciphertexts().len();
        [0, 1, 2].map(|k| &self.responses[k * n..][..n])
    }

    /// Returns whether the first prefix product satisfies `p̃_1 = ã_1`, and whether the last
    /// satisfies `p̃_n = e·Π(y·i + x^i − z)`.
    pub fn check_product_boundaries(&self) -> [bool; 2] {
        let [x, y, z, e] = self.challenges;
        let [a, p, _] = self.get_response_vectors();
        let mut linear = -z;
        let product = iter_powers(x, x).take(p.len()).fold(e, |product, power| {
            linear += y;
            product * (linear + power)
        });
        [p[0] == a[0], p[p.len() - 1] == product]
    }

    /// Adds the five equations, each times its weight:
    ///
    /// 1. `e(y·c_A + c_B − z·ΣG_i) + c_d = com(ã; r̃)`
    /// 2. `e·c_Δ + c_δ = com(e·p̃_(i+1) − p̃_i·ã_(i+1); s̃)`
    /// 3. `e·c_B + c_u = com(m; r_m)`
    /// 4. `e·Σ x^i·C_i + E = Σ m_i·C'_i + Enc(0; τ)` in the first halves
    /// 5. and in the second halves.
    pub fn add_equations<'a>(
        &'a self,
        sum: &mut EquationSum<'a>,
        [w1, w2, w3, w4, w5]: [Scalar; 5],
    ) {
        let [x, y, z, e] = self.challenges;
        let [a, p, m] = self.get_response_vectors();
        let n = m.len();
        let [r, s, r_m, tau] = [0, 1, 2, 3].map(|k| self.responses[3 * n + k]);

        let w1e = w1 * e;
        let w2e = w2 * e;
        for (scalar, commitment) in
            [w1e * y, w1e + w3 * e, w1, w2, w2e, w3, w4, w5].into_iter().zip(&self.commitments)
        {
            sum.push(scalar, commitment);
        }

        let bases = sum.get_base_scalars_mut(n);
        bases[0] -= w1 * r + w2 * s + w3 * r_m;
        let w1ez = w1e * z;
        for i in 0..n {
            bases[i + 1] -= w1ez + w1 * a[i] + w3 * m[i];
        }
        for i in 1..n {
            bases[i] -= w2e * p[i] - w2 * p[i - 1] * a[i];
        }

        sum.g -= w4 * tau;
        sum.add_shared_term(-(w5 * tau), &self.key);
        let mut halves = |weight: Scalar, half: fn(&Ciphertext) -> &Point| {
            for (card, power) in
                self.input.as_ciphertexts().iter().zip(iter_powers(weight * e * x, x))
            {
                sum.add_shared_term(power, half(card));
            }
            let minus_weight = -weight;
            for (card, m) in self.output.as_ciphertexts().iter().zip(m) {
                sum.add_shared_term(minus_weight * m, half(card));
            }
        };
        halves(w4, |card| &card.c1);
        halves(w5, |card| &card.c2);
    }
}
