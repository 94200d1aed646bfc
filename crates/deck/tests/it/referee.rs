//! The referee deal: vectors computed with viem, and the private deliveries.

use cutcard_deck::referee::{self, Deal, Layout, Opening, Round, SealedCard, SealedSalt, Variant};
use cutcard_deck::{Context, HandKey, ProofError};
use serde_json::{Value, json};

fn parse_bytes<const N: usize>(text: &Value) -> [u8; N] {
    hex::decode(&text.as_str().unwrap()[2..]).unwrap().try_into().unwrap()
}

fn parse_round(case: &Value) -> Round {
    let mut match_id = [0; 32];
    for digit in case["match_id"].as_str().unwrap().bytes() {
        match_id.iter_mut().rev().fold(u16::from(digit - b'0'), |carry, byte| {
            let [high, low] = (u16::from(*byte) * 10 + carry).to_be_bytes();
            *byte = low;
            high.into()
        });
    }
    Round {
        contract: case.get("contract").map_or([0; 20], parse_bytes),
        match_id,
        round: case["round"].as_u64().unwrap(),
    }
}

fn check_all(json: &str, check: fn(&Value)) {
    let file: Value = serde_json::from_str(json).unwrap();
    let cases = file["cases"].as_array().unwrap();
    assert!(cases.len() >= 4);
    cases.iter().for_each(check);
}

fn check_commit(case: &Value) {
    let commit =
        parse_round(case).commit_salt(&parse_bytes(&case["player"]), &parse_bytes(&case["salt"]));
    assert_eq!(commit, parse_bytes(&case["commit"]), "{}", case["id"]);
}

fn check_seed_and_deck(case: &Value) {
    let seed = parse_round(case).derive_seed(
        &case["salts"].as_array().unwrap().iter().map(parse_bytes).collect::<Vec<_>>(),
    );
    assert_eq!(seed, parse_bytes(&case["seed"]), "{}", case["id"]);
    assert_eq!(json!(referee::shuffle_deck(&seed)[..]), case["deck"], "{}", case["id"]);
}

fn check_hand(case: &Value) {
    let record = &case["record"];
    let expected = &case["expected"];
    let id = &case["id"];
    let variant = match record["variant"].as_str().unwrap() {
        "draw" => Variant::Draw,
        "holdem" => Variant::Holdem,
        "omaha" => Variant::Omaha,
        _ => Variant::Stud,
    };
    let players = record["players"].as_array().unwrap();
    let (addresses, salts): (Vec<_>, Vec<_>) = players
        .iter()
        .map(|player| (parse_bytes::<20>(&player["address"]), parse_bytes::<32>(&player["salt"])))
        .unzip();
    let deal = Deal::new(&parse_round(record).derive_seed(&salts));
    assert_eq!(deal.get_opening(0).unwrap().blind, parse_bytes(&expected["blind_0"]), "{id}");
    assert_eq!(deal.leaves()[51], parse_bytes(&expected["leaf_51"]), "{id}");
    assert_eq!(
        parse_round(record).compute_receipt(variant, &addresses, deal.leaves()),
        parse_bytes(&record["receipt"]),
        "{id}"
    );

    let layout = Layout::new(variant, players.len()).unwrap();
    let cards = |positions: Vec<u8>| {
        json!(positions.iter().map(|&p| deal.deck()[usize::from(p)]).collect::<Vec<_>>())
    };
    let claimed = &record["claimed"];
    assert_eq!(cards(layout.get_board_positions().collect()), claimed["board"], "{id}");
    for seat in 0..players.len() {
        assert_eq!(
            cards(layout.get_hand_positions(seat).unwrap().collect()),
            claimed["hands"][seat],
            "{id}"
        );
        if variant == Variant::Draw {
            let mask = record["discards"][seat].as_u64().unwrap() as u8;
            assert_eq!(
                cards(layout.get_positions_after_draw(seat, mask).unwrap().into()),
                claimed["final_hands"][seat],
                "{id}"
            );
        }
    }
}

#[test]
fn matches_fixture_vectors() {
    check_all(include_str!("../data/v5_commit.json"), check_commit);
    check_all(include_str!("../data/v5_seed_deck.json"), check_seed_and_deck);
    check_all(include_str!("../data/v5_hands.json"), check_hand);
}

mod external_datasets {
    use super::*;

    #[test]
    #[ignore = "reads the external datasets: cargo xtask test-data DIR"]
    fn matches_external_vectors() {
        let directory = std::path::PathBuf::from(
            std::env::var_os("CUTCARD_DATA").expect("CUTCARD_DATA is not set"),
        );
        let read = |name| std::fs::read_to_string(directory.join("falken").join(name)).unwrap();
        check_all(&read("v5_commit.json"), check_commit);
        check_all(&read("v5_seed_deck.json"), check_seed_and_deck);
        check_all(&read("v5_hands.json"), check_hand);
    }
}

#[test]
fn layout_is_disjoint_and_limits_players() {
    for variant in [Variant::Draw, Variant::Holdem, Variant::Omaha, Variant::Stud] {
        let most = variant.max_players();
        let layout = Layout::new(variant, most).unwrap();
        let ranges = (0..=most)
            .flat_map(|seat| {
                [layout.get_hand_positions(seat), layout.get_replacement_positions(seat)]
            })
            .flatten();
        let mut positions: Vec<u8> = ranges.flatten().chain(layout.get_board_positions()).collect();
        positions.sort_unstable();
        assert!(positions.len() <= 52, "{variant:?}");
        assert_eq!(positions, Vec::from_iter(0..positions.len() as u8), "{variant:?}");
        assert_eq!(layout.get_hand_positions(most), None);
        assert_eq!(layout.get_hand_positions(256), None);
        assert_eq!(layout.get_positions_after_draw(0, 32), None);
        for found in [0, 1, most + 1, 258] {
            assert_eq!(Layout::new(variant, found), Err(ProofError::Players { most, found }));
        }
    }
}

const CONTEXT: Context = Context { table: [1; 32], hand: 2, author: [3; 32], step: [4; 32] };

/// Iterates over every value whose encoding differs from that of `value` in one bit.
fn iter_bit_flips<T: borsh::BorshSerialize + borsh::BorshDeserialize>(
    value: &T,
) -> impl Iterator<Item = T> {
    let bytes = borsh::to_vec(value).unwrap();
    (0..8 * bytes.len()).map(move |bit| {
        let mut bytes = bytes.clone();
        bytes[bit / 8] ^= 1 << (bit % 8);
        borsh::from_slice(&bytes).unwrap()
    })
}

#[test]
fn sealed_salt_is_bound_to_host_and_context() {
    let host = HandKey::from_seed(&[5; 32]);
    let salt = [6; 32];
    let sealed = SealedSalt::new(&CONTEXT, &host.public_key(), &salt);
    assert_eq!(*sealed.open(&CONTEXT, &host).unwrap(), salt);
    assert!(!borsh::to_vec(&sealed).unwrap().windows(4).any(|window| window == [6; 4]));
    assert_eq!(sealed.open(&CONTEXT, &HandKey::from_seed(&[7; 32])), Err(ProofError::Salt));
    assert_eq!(sealed.open(&Context { author: [8; 32], ..CONTEXT }, &host), Err(ProofError::Salt));
    assert_eq!(sealed.open(&Context { hand: 3, ..CONTEXT }, &host), Err(ProofError::Salt));
    for altered in iter_bit_flips(&sealed) {
        assert_eq!(altered.open(&CONTEXT, &host), Err(ProofError::Salt));
    }
}

#[test]
fn sealed_card_is_bound_to_seat_and_index() {
    let deal = Deal::new(&[1; 32]);
    let salt = [2; 32];
    let sealed: SealedCard = deal.seal_card(9, &salt).unwrap();
    assert_eq!(sealed.open(9, deal.leaves(), &salt).ok(), deal.get_opening(9));
    assert_eq!(sealed.open(9, deal.leaves(), &[3; 32]), Err(ProofError::Leaf(9)));
    assert_eq!(sealed.open(8, deal.leaves(), &salt), Err(ProofError::Leaf(8)));
    assert_eq!(sealed.open(52, deal.leaves(), &salt), Err(ProofError::Leaf(52)));
    assert_eq!(sealed.open(9, Deal::new(&[4; 32]).leaves(), &salt), Err(ProofError::Leaf(9)));
    assert_eq!(deal.seal_card(52, &salt), None);
    for altered in iter_bit_flips(&sealed) {
        assert_eq!(altered.open(9, deal.leaves(), &salt), Err(ProofError::Leaf(9)));
    }
}

#[test]
fn rejects_leaf_with_invalid_card() {
    let opening = Opening { card: 52, blind: [1; 32] };
    assert_eq!(
        opening.verify(0, &[referee::compute_leaf(0, 52, &opening.blind); 52]),
        Err(ProofError::NoSuchCard(52))
    );
}
