//! Honest deals and re-deals, and the errors that need no malicious prover.

use cutcard_deck::{
    Batch, Blinding, Deck, JointKey, OwnPosts, ProofError, ProofKind, SharesPost, Signer,
    blind_ciphertexts,
};

use crate::table::{CounterRng, Table, build_context};

#[test]
fn deck_of_any_size_decrypts_to_its_cards() {
    let mut table = Table::new(2);
    for n in 2..=52 {
        let cards = Vec::from_iter(52 - n..52);
        let deck = table.shuffle_deck(&[0, 1], &cards);
        let mut opened = table.decrypt_cards(&[0, 1], deck.as_ciphertexts());
        assert!(n < 10 || opened != cards);
        opened.sort_unstable();
        assert_eq!(opened, cards);
    }
    table.verify();
}

#[test]
fn card_requires_one_share_per_key() {
    let mut table = Table::new(3);
    let deck = table.shuffle_deck(&[0, 1, 2], &[5, 6, 7]);
    let shares = table.collect_shares(&[0, 1, 2], deck.as_ciphertexts());
    let card = deck.as_ciphertexts()[0];
    let [a, b, c] = [0, 1, 2].map(|party| &shares[0][party]);
    assert!(card.decrypt_card([a, b, c]).is_some());
    assert_eq!(table.keys[2].decrypt_card(&card, [a, b]), card.decrypt_card([c, b, a]));
    assert_eq!(card.strip_shares([a]).decrypt_card([b, c]), card.decrypt_card([a, b, c]));
    for wrong in [vec![a, b], vec![a, b, b], vec![a, b, c, c], vec![a, b, &shares[1][2]]] {
        assert_eq!(card.decrypt_card(wrong), None);
    }
    assert_eq!(table.keys[1].decrypt_card(&card, [a, b]), None);
}

#[test]
fn redeal_excludes_exactly_hidden_cards() {
    let mut table = Table::new(4);
    let all = [0, 1, 2, 3];
    let live = [1, 2, 3];
    let cards = Vec::from_iter(0..52);
    let deck = table.shuffle_deck(&all, &cards);
    // The maximum number of hidden cards in a post, and a typical number.
    for count in [52, 6] {
        let leaver = table.collect_shares(&[0], &deck.as_ciphertexts()[..count]);
        let hidden: Vec<_> = deck
            .as_ciphertexts()
            .iter()
            .zip(&leaver)
            .map(|(card, shares)| card.strip_shares(shares))
            .collect();
        let fresh = table.shuffle_deck(&live, &cards);
        let blinded = table.blind_ciphertexts(&live, &[&hidden, fresh.as_ciphertexts()].concat());
        let shares = table.collect_shares(&live, &blinded);
        let tags: Vec<_> =
            blinded.iter().zip(&shares).map(|(card, shares)| card.decrypt_tag(shares)).collect();
        assert!(
            blinded.iter().zip(&shares).all(|(card, shares)| card.decrypt_card(shares).is_none()),
            "a tag is no card"
        );

        let remaining = fresh
            .as_ciphertexts()
            .iter()
            .zip(&tags[count..])
            .filter(|(_, tag)| !tags[..count].contains(tag));
        let stub: Vec<_> = remaining.map(|(card, _)| *card).collect();
        let mut all_cards = [
            table.decrypt_cards(&live, &stub),
            table.decrypt_cards(&all, &deck.as_ciphertexts()[..count]),
        ]
        .concat();
        all_cards.sort_unstable();
        assert_eq!(all_cards, cards);
    }
    table.verify();
}

#[test]
fn batch_reports_first_failure() {
    let mut table = Table::new(3);
    let deck = table.shuffle_deck(&[0, 1], &[1, 2, 3]);
    let joint = table.compute_joint_key(&[0, 1]);
    let signer = Signer::from_seed(&[1; 32]);
    let rng = &mut CounterRng(99);
    let key = &table.keys[2];
    let cards = deck.as_ciphertexts();
    let key_post = key.build_post(&build_context(2), rng);
    let shuffle = deck.build_shuffle_post(&build_context(2), &joint, rng);
    let shares = key.compute_shares(&build_context(2), cards, rng);
    let blinding = blind_ciphertexts(&build_context(2), cards, rng);
    let kinds = [
        ProofKind::Key,
        ProofKind::Signature,
        ProofKind::Shares,
        ProofKind::Shuffle,
        ProofKind::Blinding,
    ];

    // Each bit of `invalid_mask` corrupts one post, by flipping the lowest bit of its last
    // response.
    for invalid_mask in 0..32usize {
        fn corrupt_post<T: borsh::BorshSerialize + borsh::BorshDeserialize>(
            post: &T,
            flip: usize,
        ) -> T {
            let mut bytes = borsh::to_vec(post).unwrap();
            bytes.last_chunk_mut::<32>().unwrap()[0] ^= flip as u8 & 1;
            borsh::from_slice(&bytes).unwrap()
        }
        let mut batch = table.batch.clone();
        batch.add_key(&build_context(2), &corrupt_post(&key_post, invalid_mask)).unwrap();
        batch
            .add_signature(
                &signer.to_verifier(),
                b"call",
                &corrupt_post(&signer.sign(b"call"), invalid_mask >> 1),
            )
            .unwrap();
        batch
            .add_shares(
                &build_context(2),
                &key.public_key(),
                cards,
                &corrupt_post(&shares, invalid_mask >> 2),
            )
            .unwrap();
        batch
            .add_shuffle(
                &build_context(2),
                &joint,
                &deck,
                &corrupt_post(&shuffle, invalid_mask >> 3),
            )
            .unwrap();
        batch
            .add_blinding(&build_context(2), cards, &corrupt_post(&blinding, invalid_mask >> 4))
            .unwrap();
        let first = invalid_mask.trailing_zeros() as usize;
        let expected = kinds.get(first).map(|&kind| {
            let author = if kind == ProofKind::Signature {
                signer.public_key()
            } else {
                build_context(2).author
            };
            (table.batch.len() + first, ProofError::Unproven { kind, author })
        });
        assert_eq!(batch.find_first_failure(), expected);
    }
}

#[test]
fn skips_own_posts_only_in_same_context() {
    let mut table = Table::new(1);
    let deck = table.shuffle_deck(&[0], &[1, 2, 3]);
    let joint = table.compute_joint_key(&[0]);
    let key = &table.keys[0];
    let cards = deck.as_ciphertexts();
    let rng = &mut CounterRng(99);
    let mut own = OwnPosts::default();
    let shuffle = own.shuffle_deck(&deck, &build_context(0), &joint, rng);
    let shares = own.compute_shares(key, &build_context(0), cards, rng);
    let blinding = own.blind_ciphertexts(&build_context(0), cards, rng);
    let feed = |batch: &mut Batch, party| {
        (
            batch.add_shuffle(&build_context(party), &joint, &deck, &shuffle),
            batch.add_shares(&build_context(party), &key.public_key(), cards, &shares),
            batch.add_blinding(&build_context(party), cards, &blinding),
        )
    };
    let mut trusting = Batch::with_trusted_posts(&own);
    let mut plain = Batch::default();
    assert_eq!(feed(&mut trusting, 0), feed(&mut plain, 0));
    assert_eq!(trusting.len(), 0);
    assert_eq!(plain.len(), 3);
    assert_eq!(plain.verify(), Ok(()));

    assert!(feed(&mut trusting, 1).0.is_err());
    assert_eq!(trusting.len(), 2);
    assert!(trusting.verify().is_err());
}

#[test]
fn rejects_invalid_decks_and_key_lists() {
    assert_eq!(Deck::from_cards(&[1]), Err(ProofError::DeckSize(1)));
    assert_eq!(Deck::from_cards(&[0; 53]), Err(ProofError::DeckSize(53)));
    assert_eq!(Deck::from_cards(&[1, 52]), Err(ProofError::NoSuchCard(52)));
    assert_eq!(Deck::from_cards(&[1, 2, 1]), Err(ProofError::RepeatedCard(1)));
    let keys = Table::new(2).keys;
    assert_eq!(
        JointKey::new(&[0, 1, 0].map(|party| keys[party].public_key())),
        Err(ProofError::RepeatedKey)
    );
    assert_eq!(JointKey::new(&[]), Err(ProofError::KeysCancel));
    assert_eq!(Blinding::sum_blindings(&[]), Err(ProofError::BlindingsCancel));
}

#[test]
fn rejects_post_with_wrong_card_count() {
    let mut table = Table::new(1);
    let two = table.shuffle_deck(&[0], &[1, 2]);
    let three = table.shuffle_deck(&[0], &[1, 2, 3]);
    let context = &build_context(0);
    let joint = table.compute_joint_key(&[0]);
    let key = &table.keys[0];
    let rng = &mut CounterRng(99);
    let mut batch = Batch::default();
    let public = &key.public_key();
    let count = |expected, found| Some(ProofError::Count { expected, found });

    assert_eq!(
        batch
            .add_shuffle(context, &joint, &three, &two.build_shuffle_post(context, &joint, rng))
            .err(),
        count(3, 2)
    );
    assert_eq!(
        batch
            .add_shuffle(context, &joint, &two, &three.build_shuffle_post(context, &joint, rng))
            .err(),
        count(2, 3)
    );
    assert_eq!(
        batch
            .add_blinding(
                context,
                two.as_ciphertexts(),
                &blind_ciphertexts(context, three.as_ciphertexts(), rng)
            )
            .err(),
        count(2, 3)
    );
    assert_eq!(
        batch
            .add_shares(
                context,
                public,
                &[],
                &key.compute_shares(context, two.as_ciphertexts(), rng)
            )
            .err(),
        count(0, 2)
    );
    assert_eq!(
        batch.add_shares(context, public, two.as_ciphertexts(), &SharesPost::default()).err(),
        count(2, 0)
    );
    assert_eq!(key.compute_shares(context, &[], rng), SharesPost::default());
    assert_eq!(batch.add_shares(context, public, &[], &SharesPost::default()), Ok(vec![]));

    let many = &vec![two.as_ciphertexts()[0]; 105];
    assert_eq!(
        batch.add_shares(context, public, many, &key.compute_shares(context, many, rng)),
        Err(ProofError::TooMany(105))
    );
    assert_eq!(
        batch.add_blinding(context, many, &blind_ciphertexts(context, many, rng)),
        Err(ProofError::TooMany(105))
    );
    assert!(batch.is_empty());

    let mut blinding = |cards| {
        batch.add_blinding(context, cards, &blind_ciphertexts(context, cards, rng)).unwrap()
    };
    assert_eq!(
        Blinding::sum_blindings(&[
            blinding(three.as_ciphertexts()),
            blinding(two.as_ciphertexts())
        ])
        .err(),
        count(3, 2)
    );
    assert_eq!(Blinding::sum_blindings(&[blinding(&[])]), Ok(vec![]));
    assert_eq!(batch.verify(), Ok(()));
}

#[test]
fn encodes_unshuffled_identity_points() {
    let mut table = Table::new(1);
    let cards = [
        Deck::from_cards(&[8, 9]).unwrap().as_ciphertexts(),
        table.shuffle_deck(&[0], &[3, 4]).as_ciphertexts(),
    ]
    .concat();
    assert_eq!(table.decrypt_cards(&[0], &cards)[..2], [8, 9]);
    table.blind_ciphertexts(&[0], &cards);
    table.verify();
}
