//! `tests/data/sealed.json` pins every generator, hash and encoding. `cargo xtask backends` checks
//! it on each backend.

use cutcard_deck::referee::{Deal, SealedSalt};
use cutcard_deck::{Ciphertext, Deck, Signer};
use serde_json::{Value, json};

use crate::table::{Table, build_context};

fn encode_hex(value: &impl borsh::BorshSerialize) -> String {
    hex::encode(borsh::to_vec(value).unwrap())
}

/// Three parties shuffle 52 cards and open two. Party 0 leaves; the others re-deal those two and
/// three more.
fn build_hand_vector() -> Value {
    let mut table = Table::new(3);
    let all = [0, 1, 2];
    let live = [1, 2];
    let deck = table.shuffle_deck(&all, &Vec::from_iter(0..52));
    let top = &deck.as_ciphertexts()[..2];
    let shares = table.collect_shares(&all, top);
    let cards: Vec<u8> =
        top.iter().zip(&shares).map(|(card, shares)| card.decrypt_card(shares).unwrap()).collect();

    let fresh_cards = [&cards[..], &[0, 1, 2]].concat();
    let mut ciphertexts: Vec<Ciphertext> =
        top.iter().zip(&shares).map(|(card, shares)| card.strip_shares(&shares[..1])).collect();
    ciphertexts.extend(table.shuffle_deck(&live, &fresh_cards).as_ciphertexts());
    let blinded = table.blind_ciphertexts(&live, &ciphertexts);
    let shares = table.collect_shares(&live, &blinded);
    let tags: Vec<_> =
        blinded.iter().zip(&shares).map(|(card, shares)| card.decrypt_tag(shares)).collect();
    let struck: Vec<_> = tags[..2]
        .iter()
        .map(|tag| tags[2..].iter().position(|fresh| fresh == tag).unwrap())
        .collect();

    let signer = Signer::from_seed(&[0x20; 32]);
    for message in [b"call", b"fold"] {
        signer.to_verifier().verify(message, &signer.sign(message)).unwrap();
        table.batch.add_signature(&signer.to_verifier(), message, &signer.sign(message)).unwrap();
    }
    table.verify();

    let context = build_context(0);
    let salt = [0x30; 32];
    let seed = [0x40; 32];
    let card_points = Deck::from_cards(&Vec::from_iter(0..52)).unwrap();
    let post = |(kind, party, bytes): &(_, usize, Vec<u8>)| {
        let author = hex::encode(build_context(*party).author);
        json!({ "kind": kind, "author": author, "bytes": hex::encode(bytes) })
    };
    let card_points = card_points.as_ciphertexts().iter();
    let sealed_salt = SealedSalt::new(&context, &table.keys[2].public_key(), &salt);
    let sealed_card = Deal::new(&seed).seal_card(3, &salt).unwrap();
    json!({
        "context": {
            "table": hex::encode(context.table),
            "hand": context.hand,
            "step": hex::encode(context.step),
        },
        "card_points": Vec::from_iter(card_points.map(|card| hex::encode(card.to_bytes()[1]))),
        "posts": Vec::from_iter(table.log.iter().map(post)),
        "top_cards": cards,
        "redeal": { "fresh_cards": fresh_cards, "struck_positions": struck },
        "signature": {
            "key": hex::encode(signer.public_key()),
            "message": "call",
            "bytes": hex::encode(signer.sign(b"call")),
        },
        "referee": {
            "salt": hex::encode(salt),
            "sealed_by_party_0_to_party_2": encode_hex(&sealed_salt),
            "seed": hex::encode(seed),
            "sealed_card_at_position_3": encode_hex(&sealed_card),
        },
    })
}

#[test]
fn matches_pinned_hand_vector() {
    let actual = build_hand_vector();
    if serde_json::from_str::<Value>(include_str!("../data/sealed.json")).unwrap() != actual {
        let path = concat!(env!("CARGO_TARGET_TMPDIR"), "/sealed.json");
        std::fs::write(path, format!("{actual:#}\n")).unwrap();
        panic!("the hand differs from tests/data/sealed.json; the actual output is in {path}");
    }
}
