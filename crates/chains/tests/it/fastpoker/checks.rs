//! The audit's checks, on generated hands that are then modified.

use cutcard_chains::fastpoker::Severity::{self, Incomplete, Invalid, Warning};
use cutcard_chains::fastpoker::{
    Accounts, Audit, Chunk, DeckTree, Duel, Event, GENESIS, NONE, Proofs, Receipt, Records, Scope,
    Sourced, base58, card, compute_rolling_hash,
};
use rand::rngs::StdRng;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};

use super::table::{Hand, TABLE, encode_slim_buffer, generate_hands};
use super::tampering::{build_receipt, settle_mut};

fn build_records(chunks: impl IntoIterator<Item = Chunk>) -> Records {
    let mut records = Records::new(TABLE);
    chunks.into_iter().for_each(|value| records.add_chunk(Sourced { value, source: None }));
    records
}

fn build_chunks(hands: &[Hand]) -> Vec<Chunk> {
    hands.iter().flat_map(|hand| hand.report.to_chunks().unwrap()).collect()
}

fn audit_hands(hands: &[Hand], scope: Scope, head: Option<&Hand>) -> Audit {
    let proofs = hands.iter().map(|hand| (hand.report.hand, hand.openings.clone())).collect();
    build_records(build_chunks(hands)).audit_hands(
        scope,
        &Accounts { slim_buffer: head.map(encode_slim_buffer), ..Accounts::default() },
        &proofs,
    )
}

fn audit_records(records: &Records) -> Audit {
    records.audit_hands(Scope::default(), &Accounts::default(), &Proofs::new())
}

/// Lists the findings of severity `Warning` or higher.
fn list_faults(audit: &Audit) -> Vec<(Severity, &str)> {
    audit
        .findings
        .iter()
        .filter(|f| f.severity >= Warning)
        .map(|f| (f.severity, &*f.check))
        .collect()
}

fn recompute_hash_chain(hands: &mut [Hand]) {
    hands.iter_mut().map(settle_mut).fold(GENESIS, |head, settle| {
        settle.rolling_hash = compute_rolling_hash(&head, settle.hand, &settle.root);
        settle.rolling_hash
    });
}

#[test]
fn base58_matches_reference_library() {
    let mut rng = StdRng::seed_from_u64(1);
    for length in (0..100).chain([881]) {
        let bytes: Vec<u8> =
            (0..length).map(|index| if index < length % 4 { 0 } else { rng.random() }).collect();
        let text = bs58::encode(&bytes).into_string();
        assert_eq!(base58::encode(&bytes), text);
        assert_eq!(base58::decode(&text), Some(bytes));
    }
    assert_eq!(["0", "2l", "é"].map(base58::decode), [None, None, None]);
}

#[test]
fn valid_table_has_no_findings() {
    let hands = generate_hands(20);
    let audit = audit_hands(&hands, Scope::default(), hands.last());
    assert_eq!(audit.findings, []);
    assert!(
        audit
            .hands
            .iter()
            .map(|hand| hand.report.as_ref().unwrap())
            .eq(hands.iter().map(|hand| &hand.report))
    );
}

#[test]
fn reports_each_kind_of_tampering() {
    type Change = fn(&mut Hand);
    let cases: [(Change, _); 13] = [
        (|hand| settle_mut(hand).winners ^= 3, (Invalid, "wrong_winner")),
        (|hand| settle_mut(hand).winners |= 4, (Invalid, "wrong_winner")),
        (|hand| settle_mut(hand).winners |= 1 << 8, (Invalid, "wrong_winner")),
        (
            |hand| {
                settle_mut(hand).winners ^= 3;
                settle_mut(hand).fold_win = 1;
            },
            (Invalid, "wrong_winner"),
        ),
        (|hand| settle_mut(hand).winners = 3, (Warning, "doubtful_winner")),
        (|hand| settle_mut(hand).pot += 1, (Warning, "pot_sum")),
        (|hand| settle_mut(hand).rake = u64::MAX, (Invalid, "rake_exceeds_pot")),
        (|hand| settle_mut(hand).shown[2] = settle_mut(hand).shown[0], (Invalid, "duplicate_card")),
        (|hand| settle_mut(hand).shown[2][0] = 52, (Invalid, "card_range")),
        (|hand| settle_mut(hand).rolling_hash[0] ^= 1, (Invalid, "chain_link")),
        (|hand| hand.openings[8].position += 256, (Invalid, "merkle_proof")),
        (|hand| hand.openings[8].proof[5][0] ^= 1, (Invalid, "merkle_proof")),
        (|hand| hand.openings[0].seat = Some(1), (Invalid, "opening_not_in_record")),
    ];
    for (change, fault) in cases {
        let mut hands = generate_hands(2);
        change(&mut hands[0]);
        assert_eq!(list_faults(&audit_hands(&hands, Scope::default(), None)), [fault]);
    }
}

#[test]
fn rejects_card_proved_at_two_positions() {
    let mut hands = generate_hands(1);
    let salt = settle_mut(&mut hands[0]).salt;
    let card = hands[0].openings[0].card;
    let tree = DeckTree::new(&salt, [card; 52]);
    settle_mut(&mut hands[0]).root = tree.get_root();
    recompute_hash_chain(&mut hands);
    let first = tree.build_opening(Some(0), card).unwrap();
    // The neighbour's proof differs only in its sibling, which is the first leaf.
    let mut others = [card; 52];
    others[1] = card ^ 1;
    let mut second = first.clone();
    second.position = 1;
    second.proof[0] = DeckTree::new(&salt, others).build_opening(None, card ^ 1).unwrap().proof[0];
    hands[0].openings = vec![first, second];
    assert_eq!(
        list_faults(&audit_hands(&hands, Scope::default(), None)),
        [(Invalid, "duplicate_card")]
    );
}

#[test]
fn checks_hash_chain_against_slim_buffer() {
    let all = generate_hands(5);
    let full_scope = Scope::default();
    let mut dropped = [&all[..1], &all[2..]].concat();
    assert_eq!(
        list_faults(&audit_hands(&dropped, full_scope, all.last())),
        [(Incomplete, "missing_hand")]
    );
    recompute_hash_chain(&mut dropped);
    let skipped = (Warning, "skipped_hand");
    assert_eq!(list_faults(&audit_hands(&dropped, full_scope, None)), [skipped]);
    assert_eq!(
        list_faults(&audit_hands(&dropped, full_scope, all.last())),
        [skipped, (Invalid, "slim_buffer_head")]
    );
    assert_eq!(
        list_faults(&audit_hands(&dropped, full_scope, Some(&all[1]))),
        [skipped, (Invalid, "slim_buffer_head")]
    );
    assert_eq!(
        list_faults(&audit_hands(&dropped, Scope::for_hand(4), all.last())),
        [(Invalid, "slim_buffer_head")]
    );
    assert_eq!(
        list_faults(&audit_hands(&all[..4], full_scope, all.last())),
        [(Incomplete, "behind_slim_buffer")]
    );
    let lagging = audit_hands(&all, full_scope, Some(&all[2]));
    assert_eq!(
        lagging.findings.iter().map(|f| f.severity).collect::<Vec<_>>(),
        [Severity::Unchecked]
    );
}

#[test]
fn audit_starts_from_given_hash() {
    let all = generate_hands(4);
    let after = |hand: usize| Scope {
        previous: Some(all[hand].report.find_settle().unwrap().rolling_hash),
        ..Scope::default()
    };
    assert_eq!(
        list_faults(&audit_hands(&all[2..], Scope::default(), None)),
        [(Incomplete, "missing_hand")]
    );
    assert_eq!(list_faults(&audit_hands(&all[2..], after(1), None)), []);
    assert_eq!(list_faults(&audit_hands(&all[2..], after(0), None)), [(Invalid, "chain_link")]);
    assert_eq!(audit_hands(&all, Scope::for_hand(3), all.last()).findings, []);
    assert_eq!(
        list_faults(&audit_hands(&all, Scope::for_hand(9), None)),
        [(Incomplete, "no_usable_chunk")]
    );
}

#[test]
fn rejects_only_conflicting_reports() {
    let mut hands = generate_hands(1);
    let genuine = build_chunks(&hands);
    assert_eq!(
        list_faults(&audit_records(&build_records([&genuine[..], &genuine].concat()))),
        [(Warning, "repeated_report")]
    );
    settle_mut(&mut hands[0]).rake = 1;
    assert_eq!(
        list_faults(&audit_records(&build_records([genuine, build_chunks(&hands)].concat()))),
        [(Invalid, "two_reports_for_one_hand")]
    );
}

#[test]
fn missing_or_corrupt_chunk_gives_no_report() {
    let mut chunks = build_chunks(&generate_hands(1));
    chunks[1].body[40] ^= 1;
    for (chunks, fault) in
        [(&chunks[..], (Invalid, "payload_hash")), (&chunks[..2], (Incomplete, "missing_chunk"))]
    {
        let audit = audit_records(&build_records(chunks.to_vec()));
        assert_eq!(list_faults(&audit), vec![fault]);
        assert_eq!(&audit.hands[0].report, &None);
    }
}

#[test]
fn bounds_search_among_junk_chunks() {
    let mut rng = StdRng::seed_from_u64(2);
    let mut among_junk = |hand: &Hand, copies, corrupt: fn(&mut [u8], &mut StdRng)| {
        let mut all = hand.report.to_chunks().unwrap();
        for mut junk in vec![all.clone(); copies].concat() {
            corrupt(&mut junk.body, &mut rng);
            all.push(junk);
        }
        all.shuffle(&mut rng);
        audit_records(&build_records(all))
    };
    let flip = |body: &mut [u8], rng: &mut StdRng| {
        body[rng.random_range(0..body.len())] ^= rng.random_range(1..=255)
    };
    let short = generate_hands(1).remove(0);
    let mut long = short.clone();
    long.report.events.splice(..0, vec![short.report.events[0].clone(); 490]);
    assert_eq!(list_faults(&among_junk(&short, 20, flip)), [(Warning, "junk_chunk")]);
    assert_eq!(
        list_faults(&among_junk(&long, 5, |body, rng| rng.fill(body))),
        [(Warning, "junk_chunk")]
    );
    // With a near copy at each of 64 indices, the search exceeds its step limit.
    assert_eq!(list_faults(&among_junk(&long, 1, flip)), [(Incomplete, "too_many_chunks")]);
}

#[test]
fn jackpot_requires_matching_hand_hash() {
    let hands = generate_hands(3);
    let good = build_receipt(&hands[1]);
    assert_eq!(Receipt::decode(good.encode().as_bytes()), Ok(good.clone()));
    for (value, bound) in [
        (good.clone(), true),
        (Receipt { hand: 1, ..good }, false),
        (Receipt { hand: 4, ..build_receipt(&hands[2]) }, false),
    ] {
        let mut records = build_records(build_chunks(&hands));
        records.add_receipt(Sourced { value, source: None });
        assert_eq!(
            list_faults(&audit_records(&records)).contains(&(Invalid, "jackpot_binding")),
            !bound
        );
    }
}

#[test]
fn checks_duel_stakes_and_points() {
    let bytes = |names: &str| {
        names.split(' ').map(|name| card::encode(name.parse().unwrap())).collect::<Vec<_>>()
    };
    let blank = Duel {
        hand: 1,
        seats: [0, 1],
        level: 4,
        board: [NONE; 5],
        holes: [[NONE; 2]; 2],
        ..Duel::default()
    };
    let start = Duel { stacks: [2000, 800], ..blank.clone() };
    let holes = ["As Ah", "Ks Kh"].map(|hole| bytes(hole).try_into().unwrap());
    let flags = Duel::CHIPS | Duel::BUSTED | Duel::POINT;
    let board = bytes("2c 7d 9h Jc 3s").try_into().unwrap();
    let end = Duel { loser: 1, flags, stake: 800, stacks: [2800, 0], board, holes, ..blank };
    let cases = [
        (end.clone(), vec![]),
        (
            Duel { stake: 700, stacks: [2700, 100], ..end.clone() },
            vec![(Invalid, "point_without_knockout")],
        ),
        (Duel { stacks: [2900, 0], ..end.clone() }, vec![(Invalid, "duel_stake")]),
        (
            Duel { stake: 100, stacks: [2100, 700], flags: Duel::CHIPS, ..end.clone() },
            vec![(Warning, "duel_stake")],
        ),
        (Duel { holes: [holes[1], holes[0]], ..end.clone() }, vec![(Invalid, "wrong_winner")]),
    ];
    for (end, expected) in cases {
        let mut hands = generate_hands(1);
        hands[0].report.events.splice(..0, [Event::Duel(start.clone()), Event::Duel(end)]);
        assert_eq!(list_faults(&audit_hands(&hands, Scope::default(), None)), expected);
    }
}

#[test]
fn mutated_payloads_round_trip() {
    let mut rng = StdRng::seed_from_u64(3);
    let mut decoded = 0;
    let mut hands = generate_hands(1);
    hands[0].report.events.insert(0, Event::Duel(Duel::default()));
    let genuine = hands[0].report.encode_payload();
    for _ in 0..1500 {
        let mut payload = genuine.clone();
        for _ in 0..rng.random_range(1..40) {
            // Most of what is checked lies in the duel and the settle event, at the two ends.
            let index = (rng.random_range(0..400) + payload.len() - 200) % payload.len();
            payload[index] = [0, 1, 255, rng.random()][rng.random_range(0..4)];
        }
        if let Ok(events) = Event::decode_all(&payload) {
            hands[0].report.events = events;
            assert_eq!(hands[0].report.encode_payload(), payload);
            assert!(!hands[0].report.format_history().is_empty());
            decoded += audit_hands(&hands, Scope::default(), None).hands.len();
        }
    }
    assert!(decoded > 500);
}
