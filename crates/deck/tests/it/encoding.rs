//! Corrupted posts are rejected without a panic.

use std::error::Error;

use cutcard_deck::{Batch, BlindingPost, ProofError, SharesPost, ShufflePost, blind_ciphertexts};
use rand::{Rng, RngExt};

use crate::table::{CounterRng, Table, build_context};

type Validator<'a> = &'a dyn Fn(&[u8]) -> Result<(), Box<dyn Error>>;

/// Calls `test` for each kind of post, with a valid encoding, the number of scalars at its end, and
/// a function that fully validates an encoding.
fn for_each_post_kind(test: impl Fn(Vec<u8>, usize, Validator)) {
    let mut table = Table::new(1);
    let deck = table.shuffle_deck(&[0], &[1, 2, 3]);
    let context = &build_context(0);
    let joint = table.compute_joint_key(&[0]);
    let key = &table.keys[0];
    let cards = deck.as_ciphertexts();
    let rng = &mut CounterRng(99);
    let posts = [
        (borsh::to_vec(&key.build_post(context, rng)), 1),
        (borsh::to_vec(&deck.build_shuffle_post(context, &joint, rng)), 13),
        (borsh::to_vec(&key.compute_shares(context, cards, rng)), 1),
        (borsh::to_vec(&blind_ciphertexts(context, cards, rng)), 1),
    ];
    for (kind, (post, scalars)) in posts.into_iter().enumerate() {
        let validate = |bytes: &[u8]| {
            let mut batch = Batch::default();
            match kind {
                0 => _ = batch.add_key(context, &borsh::from_slice(bytes)?)?,
                1 => _ = batch.add_shuffle(context, &joint, &deck, &borsh::from_slice(bytes)?)?,
                2 => {
                    _ = batch.add_shares(
                        context,
                        &key.public_key(),
                        cards,
                        &borsh::from_slice(bytes)?,
                    )?
                }
                _ => _ = batch.add_blinding(context, cards, &borsh::from_slice(bytes)?)?,
            }
            Ok(batch.verify()?)
        };
        let post = post.unwrap();
        validate(&post).unwrap();
        test(post, scalars, &validate);
    }
}

#[test]
fn rejects_post_with_flipped_bit() {
    for_each_post_kind(|mut post, _, validate| {
        for bit in 0..8 * post.len() {
            post[bit / 8] ^= 1 << (bit % 8);
            assert!(validate(&post).is_err(), "bit {bit} of {} bytes", post.len());
            post[bit / 8] ^= 1 << (bit % 8);
        }
    });
}

#[test]
fn rejects_truncated_or_padded_post() {
    for_each_post_kind(|post, _, validate| {
        assert!((0..post.len()).all(|length| validate(&post[..length]).is_err()));
        assert!(validate(&[&post[..], &[0]].concat()).is_err());
    });
}

#[test]
fn rejects_post_with_replaced_words() {
    for_each_post_kind(|post, _, validate| {
        let rng = &mut CounterRng(7);
        for _ in 0..300 {
            let mut bytes = post.clone();
            let (_, words) = bytes.as_rchunks_mut::<32>();
            for _ in 0..rng.random_range(1..4) {
                let [to, from] = [(); 2].map(|()| rng.random_range(0..words.len()));
                match rng.random_range(0..3) {
                    0 => words[to] = [0; 32],
                    1 => words[to] = words[from],
                    _ => rng.fill_bytes(&mut words[to][..31]),
                }
            }
            assert_eq!(validate(&bytes).is_ok(), bytes == post);
        }
    });
}

/// `word + addend`, both little-endian.
pub fn add_words(word: &[u8; 32], addend: &str) -> [u8; 32] {
    let addend = hex::decode(addend).unwrap();
    let mut carry = 0;
    std::array::from_fn(|i| {
        carry = (carry >> 8) + u16::from(word[i]) + u16::from(addend[i]);
        carry as u8
    })
}

pub const GROUP_ORDER: &str = "edd3f55c1a631258d69cf7a2def9de1400000000000000000000000000000010";
pub const FIELD_PRIME: &str = "edffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff7f";

#[test]
fn rejects_non_canonical_encodings() {
    for_each_post_kind(|post, scalars, validate| {
        let count = post.len() / 32;
        for index in 0..count {
            let (modulus, error) = if index < count - scalars {
                (FIELD_PRIME, ProofError::Point)
            } else {
                (GROUP_ORDER, ProofError::Scalar)
            };
            let mut bytes = post.clone();
            let word = &mut bytes.as_rchunks_mut().1[index];
            *word = add_words(word, modulus);
            assert_eq!(validate(&bytes).unwrap_err().downcast_ref(), Some(&error));
        }
    });
}

#[test]
fn rejects_out_of_range_count() {
    fn list_accepted_counts<T: borsh::BorshDeserialize>() -> Vec<u8> {
        (0..=255).filter(|&count| T::deserialize(&mut &vec![count; 50_000][..]).is_ok()).collect()
    }
    assert_eq!(list_accepted_counts::<ShufflePost>(), Vec::from_iter(2..=52));
    assert_eq!(list_accepted_counts::<SharesPost>(), Vec::from_iter(0..=104));
    assert_eq!(list_accepted_counts::<BlindingPost>(), Vec::from_iter(0..=104));
}
