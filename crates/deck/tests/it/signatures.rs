//! Single and batch verification of Ed25519 accept the same signatures.

use curve25519_dalek::constants::EIGHT_TORSION;
use curve25519_dalek::edwards::CompressedEdwardsY;
use curve25519_dalek::{EdwardsPoint, Scalar};
use cutcard_deck::signature::{Signer, Verifier};
use cutcard_deck::{Batch, ProofError, ProofKind};
use sha2::{Digest, Sha512};

use crate::encoding::{FIELD_PRIME, GROUP_ORDER, add_words};

/// Returns whether `signature` is accepted, and asserts that batches of several sizes agree with
/// the single check.
fn is_accepted(key: &Verifier, message: &[u8], signature: &[u8; 64]) -> bool {
    let single_result = key.verify(message, signature);
    assert!(
        single_result.is_ok()
            || single_result
                == Err(ProofError::Unproven { kind: ProofKind::Signature, author: key.to_bytes() })
    );
    let other = Signer::from_seed(&[9; 32]);
    for others in [0, 1, 4] {
        let mut batch = Batch::default();
        let added = batch.add_signature(key, message, signature);
        (0..others).for_each(|n| {
            batch.add_signature(&other.to_verifier(), &[n], &other.sign(&[n])).unwrap()
        });
        assert_eq!(added.and(batch.verify()), single_result);
    }
    single_result.is_ok()
}

/// A signature whose equation holds up to torsion, for any encodings of `aB + T` and `rB + T'`.
fn sign(a: u8, key: [u8; 32], r: u8, r_bytes: [u8; 32]) -> [u8; 64] {
    let k = Scalar::from_hash(
        Sha512::new().chain_update(r_bytes).chain_update(key).chain_update(b"call"),
    );
    [r_bytes, (Scalar::from(r) + k * Scalar::from(a)).to_bytes()].as_flattened().try_into().unwrap()
}

fn multiply_base_point(n: u8) -> EdwardsPoint {
    EdwardsPoint::mul_base(&n.into())
}

#[test]
fn matches_rfc_8032_vector_two() {
    let seed =
        hex::decode("4ccd089b28ff96da9db6c346ec114e0f5b8a319f35aba624da8cf6ed4fb8a6fb").unwrap();
    let signer = Signer::from_seed(&seed.try_into().unwrap()).clone();
    assert_eq!(
        hex::encode(signer.public_key()),
        "3d4017c3e843895a92b70aa74d1b7ebc9c982ccf2ec4968cc0cd55f12af4660c"
    );
    assert_eq!(
        hex::encode(signer.sign(&[0x72])),
        "92a009a9f0d4cab8720e820b5f642540a2b27b5416503f8fb3762223ebdb69da\
         085ac1e43e15996e458f3613d0f11d8c387b2eaeb4302aeeb00d291612bb0c00"
    );
    assert!(is_accepted(
        &Verifier::new(&signer.public_key()).unwrap(),
        &[0x72],
        &signer.sign(&[0x72])
    ));
}

#[test]
fn rejects_altered_key_message_or_bit() {
    let signer = Signer::from_seed(&[1; 32]);
    let signature = signer.sign(b"call");
    assert!(!is_accepted(&signer.to_verifier(), b"fold", &signature));
    assert!(!is_accepted(&Signer::from_seed(&[2; 32]).to_verifier(), b"call", &signature));
    for bit in 0..512 {
        let mut flipped = signature;
        flipped[bit / 8] ^= 1 << (bit % 8);
        assert!(!is_accepted(&signer.to_verifier(), b"call", &flipped));
    }
}

#[test]
fn batch_matches_single_check_on_torsion() {
    for in_key in EIGHT_TORSION {
        let key = (multiply_base_point(5) + in_key).compress().0;
        for (in_r, r) in EIGHT_TORSION.iter().flat_map(|torsion| [(torsion, 0), (torsion, 7)]) {
            let signature = sign(5, key, r, (multiply_base_point(r) + in_r).compress().0);
            assert!(is_accepted(&Verifier::new(&key).unwrap(), b"call", &signature));
        }
    }
}

#[test]
fn rejects_non_canonical_s_or_r() {
    let key = Verifier::new(&multiply_base_point(5).compress().0).unwrap();
    let identity = multiply_base_point(0).compress().0;
    let mut signature = sign(5, key.to_bytes(), 0, identity);
    assert!(is_accepted(&key, b"call", &signature));
    let s = signature.last_chunk_mut().unwrap();
    *s = add_words(s, GROUP_ORDER);
    assert!(!is_accepted(&key, b"call", &signature));

    let mut negative_zero = identity;
    negative_zero[31] |= 0x80;
    for r in [add_words(&identity, FIELD_PRIME), negative_zero] {
        assert_eq!(CompressedEdwardsY(r).decompress(), Some(multiply_base_point(0)));
        assert!(!is_accepted(&key, b"call", &sign(5, key.to_bytes(), 0, r)));
    }
}

#[test]
fn rejects_weak_or_non_canonical_key() {
    for point in EIGHT_TORSION {
        assert_eq!(Verifier::new(&point.compress().0), Err(ProofError::SigningKey));
    }
    let small = |y: u8| std::array::from_fn(|i| if i == 0 { y } else { 0 });
    assert_eq!(Verifier::new(&small(2)), Err(ProofError::SigningKey));
    assert!(Verifier::new(&small(3)).is_ok());
    assert!(
        (0..19)
            .all(|y| Verifier::new(&add_words(&small(y), FIELD_PRIME))
                == Err(ProofError::SigningKey))
    );
}
