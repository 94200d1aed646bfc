//! A post is valid only for its own context and statement.

use cutcard_deck::{Batch, Context, ProofError, blind_ciphertexts};

use crate::table::{CounterRng, Table, build_context};

fn verify_batch<T>(
    add: impl FnOnce(&mut Batch) -> Result<T, ProofError>,
) -> Result<(), ProofError> {
    let mut batch = Batch::default();
    add(&mut batch)?;
    batch.verify()
}

#[test]
fn rejects_post_in_other_context() {
    let mut table = Table::new(2);
    let deck = table.shuffle_deck(&[0, 1], &[1, 2, 3]);
    let original = build_context(0);
    let joint = table.compute_joint_key(&[0, 1]);
    let key = &table.keys[0];
    let cards = deck.as_ciphertexts();
    let rng = &mut CounterRng(99);
    let key_post = key.build_post(&original, rng);
    let shuffle = deck.build_shuffle_post(&original, &joint, rng);
    let shares = key.compute_shares(&original, cards, rng);
    let blinding = blind_ciphertexts(&original, cards, rng);
    let accepted = |context: &Context| {
        [
            verify_batch(|batch| batch.add_key(context, &key_post)),
            verify_batch(|batch| batch.add_shuffle(context, &joint, &deck, &shuffle)),
            verify_batch(|batch| batch.add_shares(context, &key.public_key(), cards, &shares)),
            verify_batch(|batch| batch.add_blinding(context, cards, &blinding)),
        ]
        .map(|verdict| verdict.is_ok())
    };
    assert_eq!(accepted(&original), [true; 4]);
    assert_eq!(accepted(&Context { table: [9; 32], ..original }), [false; 4]);
    assert_eq!(accepted(&Context { hand: original.hand + (1 << 40), ..original }), [false; 4]);
    assert_eq!(accepted(&Context { author: [9; 32], ..original }), [false; 4]);
    assert_eq!(accepted(&Context { step: [9; 32], ..original }), [false; 4]);
}

#[test]
fn rejects_post_for_other_statement() {
    let mut table = Table::new(2);
    let deck = table.shuffle_deck(&[0, 1], &[1, 2, 3]);
    let other_deck = table.shuffle_deck(&[0, 1], &[1, 2, 3]);
    let stripped = deck.as_ciphertexts()[0]
        .strip_shares(&table.collect_shares(&[1], &deck.as_ciphertexts()[..1])[0]);
    let original = &build_context(0);
    let joint = table.compute_joint_key(&[0, 1]);
    let key = &table.keys[0];
    let rng = &mut CounterRng(99);

    let shuffle = deck.build_shuffle_post(original, &joint, rng);
    assert!(
        verify_batch(|batch| batch.add_shuffle(original, &joint, &other_deck, &shuffle)).is_err()
    );
    assert!(
        verify_batch(|batch| batch.add_shuffle(
            original,
            &table.compute_joint_key(&[0]),
            &deck,
            &shuffle
        ))
        .is_err()
    );

    let [a, b, c] = [0, 1, 2].map(|position| deck.as_ciphertexts()[position]);
    let shares = key.compute_shares(original, &[a, b], rng);
    let blinding = blind_ciphertexts(original, &[a, b], rng);
    assert!(
        verify_batch(|batch| batch.add_shares(
            original,
            &table.keys[1].public_key(),
            &[a, b],
            &shares
        ))
        .is_err()
    );
    for moved in [[b, a], [a, c], [stripped, b]] {
        assert!(
            verify_batch(|batch| batch.add_shares(original, &key.public_key(), &moved, &shares))
                .is_err()
        );
        assert!(verify_batch(|batch| batch.add_blinding(original, &moved, &blinding)).is_err());
    }
}
