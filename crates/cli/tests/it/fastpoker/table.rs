//! A generated fast.poker table and its transactions. The benchmarks and the tests of
//! `cutcard-chains` use it too.

use cutcard_chains::fastpoker::{
    Action, Address, DeckTree, Event, GENESIS, Hash, NONE, NOOP_PROGRAM, Opening, PROGRAM, Report,
    Settle, SlimBuffer, base58, card, code, kind,
};
use cutcard_rules::Ranking;
use rand::rngs::StdRng;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};

pub const TABLE: Address = Address([9; 32]);

#[derive(Clone)]
pub struct Hand {
    pub report: Report,
    pub openings: Vec<Opening>,
}

pub fn get_wallet_address(seat: u8) -> Address {
    Address([100 + seat; 32])
}

/// Hands from genesis. Each has three players and three chunks, and two players show down: nine
/// proofs.
pub fn generate_hands(count: u64) -> Vec<Hand> {
    let mut rng = StdRng::seed_from_u64(7);
    let mut head = GENESIS;
    (1..=count).map(|hand| generate_hand(hand, &mut head, &mut rng)).collect()
}

fn generate_hand(hand: u64, head: &mut Hash, rng: &mut StdRng) -> Hand {
    let mut deck: [u8; 52] = std::array::from_fn(|card| card as u8);
    deck.shuffle(rng);
    let salt = rng.random();
    let bet = rng.random_range(10..1_000_000);
    let mut events = Vec::new();
    let mut pot = 0;
    let mut add = |kind, street, actor, code, amount| {
        pot += amount;
        let wallet = if actor == NONE { Address::default() } else { get_wallet_address(actor) };
        let operator = Address([50; 32]);
        events.push(Event::Action(Action {
            kind,
            street,
            actor,
            code,
            hand,
            amount,
            pot,
            wallet,
            operator,
            aux: 0,
        }));
    };
    (0..3).for_each(|seat| add(kind::ROSTER, 5, seat, 1, 0));
    add(kind::BLIND, 0, 0, 0, 5);
    add(kind::BLIND, 0, 1, 1, 10);
    add(kind::DEAL, 0, NONE, 0, 0);
    add(kind::PLAY, 0, 2, code::FOLD, 0);
    add(kind::PLAY, 0, 0, code::CALL, 5);
    add(kind::PLAY, 0, 1, code::CHECK, 0);
    for street in 1..=3 {
        add(kind::BOARD, street, NONE, 0, 0);
        add(kind::PLAY, street, 0, code::CHECK, 0);
        add(kind::PLAY, street, 1, code::BET, bet);
        add(kind::PLAY, street, 0, code::CALL, bet);
    }
    add(kind::CRANK, 7, NONE, 0, 0);
    let tree = DeckTree::new(&salt, deck);
    let mut settle = Settle {
        pot,
        board: [7, 8, 9, 11, 13].map(|index| deck[index]),
        ..Settle::new(hand, head, tree.get_root(), salt)
    };
    let [first, second] = [0, 1].map(|seat| {
        settle.shown[seat] = [deck[seat], deck[3 + seat]];
        let cards =
            settle.shown[seat].iter().chain(&settle.board).filter_map(|&byte| card::decode(byte));
        Ranking::High.compute_strength(&cards.collect::<Vec<_>>())
    });
    settle.winners = u16::from(first >= second) | u16::from(second >= first) << 1;
    *head = settle.rolling_hash;
    let openings = settle
        .iter_face_up_cards()
        .filter_map(|(seat, card)| tree.build_opening(seat, card))
        .collect();
    events.push(Event::Settle(settle));
    Hand { report: Report { table: TABLE, hand, events }, openings }
}

/// The SlimBuffer once this hand has settled.
pub fn encode_slim_buffer(Hand { report, .. }: &Hand) -> Vec<u8> {
    let rolling_hash = report.find_settle().expect("a made-up hand settles").rolling_hash;
    SlimBuffer { table: TABLE, bump: 255, hand: report.hand, rolling_hash }.encode()
}

/// A transaction in which the program calls `carrier`, which it finds through a lookup table.
pub fn build_transaction(slot: u64, carrier: &str, data: &[u8]) -> Value {
    let inner = json!({
        "programIdIndex": 3, "accounts": [], "data": base58::encode(data), "stackHeight": 2,
    });
    json!({
        "slot": slot,
        "blockTime": 1_784_000_000 + slot,
        "version": 0,
        "meta": {
            "err": null,
            "innerInstructions": [{ "index": 0, "instructions": [inner] }],
            "loadedAddresses": { "writable": [TABLE], "readonly": [carrier] },
        },
        "transaction": {
            "signatures": [base58::encode(&(!slot).to_le_bytes().repeat(8))],
            "message": {
                "accountKeys": [Address([50; 32]), PROGRAM],
                "instructions": [{ "programIdIndex": 1, "accounts": [2, 3], "data": "11111111" }],
            },
        },
    })
}

/// One transaction for each chunk, oldest first. Hand `n` starts at slot `100 * n`.
pub fn build_transactions(hands: &[Hand]) -> impl Iterator<Item = Value> {
    hands.iter().flat_map(|hand| hand.report.to_chunks().expect("a made-up hand fits")).map(
        |chunk| {
            build_transaction(
                100 * chunk.header.hand + u64::from(chunk.header.index),
                NOOP_PROGRAM,
                &chunk.encode(),
            )
        },
    )
}
