//! Forged keys, shares, blindings and signatures, individually and across a batch.

use borsh::BorshDeserialize;
use curve25519_dalek::RistrettoPoint;
use curve25519_dalek::constants::RISTRETTO_BASEPOINT_POINT as G;
use curve25519_dalek::traits::{Identity, VartimeMultiscalarMul};
use rand::SeedableRng;
use rand::rngs::StdRng;

use super::*;
use crate::ciphertext::iter_words;
use crate::point::{Point, Word, decode_scalar};
use crate::sum::list_failing_equations;
use crate::{HandKey, Signer};

const CONTEXT: Context = Context { table: [1; 32], hand: 2, author: [3; 32], step: [4; 32] };

fn build_key(seed: u8) -> HandKey {
    HandKey::from_seed(&[seed; 32])
}

fn build_ciphertexts() -> [Ciphertext; 2] {
    [10, 20].map(|seed| Ciphertext { c1: build_key(seed).public, c2: build_key(seed + 1).public })
}

fn build_proof_error(kind: ProofKind) -> Result<(), ProofError> {
    Err(ProofError::Unproven { kind, author: CONTEXT.author })
}

/// Returns a shares or blinding post, and its weights. The post claims the key `public`, is
/// computed with `secret`, and has `errors` added to its first two images.
fn forge_post<T: BorshDeserialize>(
    kind: ProofKind,
    public: Point,
    secret: Scalar,
    errors: [RistrettoPoint; 2],
) -> (T, Vec<Scalar>) {
    let ciphertexts = build_ciphertexts();
    let (label, mut post, bases): (_, Vec<Word>, Vec<_>) = match kind {
        ProofKind::Shares => {
            ("shares", vec![], ciphertexts.iter().map(|ciphertext| ciphertext.c1.value).collect())
        }
        _ => (
            "blinding",
            vec![public.bytes],
            iter_halves(&ciphertexts).map(|half| half.value).collect(),
        ),
    };
    let error = |j: usize| errors.get(j).copied().unwrap_or_default();
    let images: Vec<Word> =
        bases.iter().enumerate().map(|(j, base)| (secret * base + error(j)).compress().0).collect();
    let transcript = Transcript::for_post(label, &CONTEXT, 2)
        .absorb([&public.bytes].into_iter().chain(iter_words(&ciphertexts)))
        .absorb(&images);
    let weights: Vec<_> = transcript.to_stream().iter_weights().take(bases.len()).collect();
    let nonce = Scalar::from(77u8);
    let commitments = [G, RistrettoPoint::vartime_multiscalar_mul(&weights, &bases)]
        .map(|base| (nonce * base).compress().0);
    let response = nonce + transcript.absorb(&commitments).to_stream().next_scalar() * secret;
    post.extend(images.into_iter().chain(commitments).chain([response.to_bytes()]));
    (borsh::from_slice(&[&[2], post.as_flattened()].concat()).unwrap(), weights)
}

/// Returns which of a forged post's two equations fail, and the result of the batch.
fn verify_forged_post(
    kind: ProofKind,
    public: Point,
    secret: Scalar,
    errors: [RistrettoPoint; 2],
) -> (Vec<usize>, Result<(), ProofError>) {
    let mut batch = Batch::default();
    if kind == ProofKind::Shares {
        batch
            .add_shares(
                &CONTEXT,
                &PublicKey(public),
                &build_ciphertexts(),
                &forge_post(kind, public, secret, errors).0,
            )
            .unwrap();
    } else {
        batch
            .add_blinding(
                &CONTEXT,
                &build_ciphertexts(),
                &forge_post(kind, public, secret, errors).0,
            )
            .unwrap();
    }
    let Claim::Exponent(claim) = batch.pending[0].claim.clone() else {
        panic!("another kind of claim")
    };
    (list_failing_equations(|sum, weights| claim.add_equations(sum, weights)), batch.verify())
}

#[test]
fn each_exponent_equation_fails_alone() {
    let public = build_key(1).public;
    let secret = *build_key(1).secret;
    let zero = RistrettoPoint::identity();
    for kind in [ProofKind::Shares, ProofKind::Blinding] {
        assert_eq!(verify_forged_post(kind, public, secret, [zero; 2]), (vec![], Ok(())));
        assert_eq!(
            verify_forged_post(kind, public, *build_key(2).secret, [zero; 2]),
            (vec![1], build_proof_error(kind))
        );
        assert_eq!(
            verify_forged_post(kind, public, secret, [zero, G]),
            (vec![2], build_proof_error(kind))
        );
    }
}

#[test]
fn image_errors_cannot_cancel() {
    let public = build_key(1).public;
    let secret = *build_key(1).secret;
    let zero = RistrettoPoint::identity();
    let honest = [
        (
            ProofKind::Shares,
            forge_post::<SharesPost>(ProofKind::Shares, public, secret, [zero; 2]).1,
        ),
        (
            ProofKind::Blinding,
            forge_post::<BlindingPost>(ProofKind::Blinding, public, secret, [zero; 2]).1,
        ),
    ];
    for (kind, weights) in honest {
        for weight in &weights {
            assert_ne!(weight.as_bytes()[14..16], [0; 2]);
            assert_eq!(weight.as_bytes()[16..], [0; 16]);
        }
        assert_eq!(
            verify_forged_post(kind, public, secret, [G, -G]),
            (vec![2], build_proof_error(kind))
        );
        // These would cancel if the weights did not depend on the images.
        assert_eq!(
            verify_forged_post(kind, public, secret, [weights[1] * G, -weights[0] * G]),
            (vec![2], build_proof_error(kind))
        );
    }
}

/// Adds `offset` to the scalar at the end of `bytes`.
fn shift_response(bytes: &mut [u8], offset: Scalar) {
    let response = bytes.last_chunk_mut().unwrap();
    *response = (decode_scalar(response).unwrap() + offset).to_bytes();
}

/// Shifts two responses so that the errors cancel under the honest batch's weights, and under equal
/// weights.
fn assert_responses_cannot_cancel(
    kind: ProofKind,
    author: [u8; 32],
    batch_with: impl Fn([Scalar; 2]) -> Batch,
) {
    let honest = batch_with([Scalar::ZERO; 2]);
    let weights: Vec<_> = honest.compute_weight_seed().to_stream().iter_weights().take(2).collect();
    let forged = batch_with([weights[1], -weights[0]]);
    assert!(
        are_all_valid(&forged.pending, &mut weights.into_iter()),
        "the errors do cancel under the old weights"
    );
    assert_eq!(honest.verify(), Ok(()));
    for batch in [forged, batch_with([Scalar::ONE, -Scalar::ONE])] {
        assert_eq!(batch.find_first_failure(), Some((0, ProofError::Unproven { kind, author })));
    }
}

#[test]
fn key_proof_errors_cannot_cancel() {
    assert_responses_cannot_cancel(ProofKind::Key, CONTEXT.author, |shifts| {
        let mut batch = Batch::default();
        for (seed, shift) in (0..).zip(shifts) {
            let mut bytes =
                borsh::to_vec(&build_key(seed).build_post(&CONTEXT, &mut StdRng::seed_from_u64(1)))
                    .unwrap();
            shift_response(&mut bytes, shift);
            batch.add_key(&CONTEXT, &borsh::from_slice(&bytes).unwrap()).unwrap();
        }
        batch
    });
}

#[test]
fn signature_errors_cannot_cancel() {
    let signer = Signer::from_seed(&[1; 32]);
    assert_responses_cannot_cancel(ProofKind::Signature, signer.public_key(), |shifts| {
        let mut batch = Batch::default();
        for (message, shift) in [b"call", b"fold"].into_iter().zip(shifts) {
            let mut signature = signer.sign(message);
            shift_response(&mut signature, shift);
            batch.add_signature(&signer.to_verifier(), message, &signature).unwrap();
        }
        batch
    });
}

#[test]
fn weights_depend_on_responses() {
    let rng = &mut StdRng::seed_from_u64(1);
    let cards = build_ciphertexts();
    let shares = borsh::to_vec(&build_key(1).compute_shares(&CONTEXT, &cards, rng)).unwrap();
    let blinding = borsh::to_vec(&crate::blind_ciphertexts(&CONTEXT, &cards, rng)).unwrap();
    let seeds = [[0u8, 0], [1, 0], [0, 1]].map(|shifts| {
        let mut shares = shares.clone();
        let mut blinding = blinding.clone();
        let mut batch = Batch::default();
        shift_response(&mut shares, shifts[0].into());
        shift_response(&mut blinding, shifts[1].into());
        batch
            .add_shares(
                &CONTEXT,
                &build_key(1).public_key(),
                &cards,
                &borsh::from_slice(&shares).unwrap(),
            )
            .unwrap();
        batch.add_blinding(&CONTEXT, &cards, &borsh::from_slice(&blinding).unwrap()).unwrap();
        batch.compute_weight_seed()
    });
    assert_ne!(seeds[0], seeds[1]);
    assert_ne!(seeds[0], seeds[2]);
}

#[test]
fn rejects_rogue_key() {
    // The attacker would know the secret of the joint key, but not the secret of the key that it
    // posts.
    let rogue = HandKey {
        public: Point::encode(build_key(2).public.value - build_key(1).public.value),
        ..build_key(2)
    };
    let mut batch = Batch::default();
    batch.add_key(&CONTEXT, &rogue.build_post(&CONTEXT, &mut StdRng::seed_from_u64(1))).unwrap();
    assert_eq!(batch.verify(), build_proof_error(ProofKind::Key));
}

#[test]
fn rejects_zero_and_zero_sum_secrets() {
    let plus = build_key(1);
    let minus = HandKey::from_secret(-*build_key(1).secret);
    let zero = HandKey::from_secret(Scalar::ZERO);
    let mut batch = Batch::default();
    assert_eq!(
        batch.add_key(&CONTEXT, &zero.build_post(&CONTEXT, &mut StdRng::seed_from_u64(1))),
        Err(ProofError::IdentityKey)
    );
    assert_eq!(
        JointKey::new(&[plus.public_key(), minus.public_key()]),
        Err(ProofError::KeysCancel)
    );

    let mut blinding = |key: &HandKey| {
        let (post, _) =
            forge_post(ProofKind::Blinding, key.public, *key.secret, Default::default());
        batch.add_blinding(&CONTEXT, &build_ciphertexts(), &post)
    };
    assert_eq!(blinding(&zero), Err(ProofError::IdentityKey));
    assert_eq!(
        Blinding::sum_blindings(&[blinding(&plus).unwrap(), blinding(&minus).unwrap()]),
        Err(ProofError::BlindingsCancel)
    );
    assert_eq!(batch.verify(), Ok(()));
}

#[test]
fn all_challenge_bits_depend_on_transcript() {
    let streams = || (0..64).map(|count| Transcript::for_post("test", &CONTEXT, count).to_stream());
    let varying_bits = |values: Vec<Scalar>| {
        let bit = |value: &Scalar, index: usize| value.as_bytes()[index / 8] >> (index % 8) & 1;
        (0..256)
            .filter(|&index| values.iter().any(|value| bit(value, index) != bit(&values[0], index)))
            .count()
    };
    assert_eq!(varying_bits(streams().map(|mut stream| stream.next_scalar()).collect()), 252);
    assert_eq!(
        varying_bits(streams().map(|mut stream| stream.iter_weights().nth(5).unwrap()).collect()),
        128
    );
}
