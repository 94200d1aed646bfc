//! The fast.poker test vectors that need no process.

use cutcard_chains::fastpoker::indexer::HandReply;
use cutcard_chains::fastpoker::{
    Accounts, Address, DeckTree, Opening, PROGRAM, ProofChecker, Records, Scope, Seeds, card,
};
use serde_json::{Value, json};

use super::vectors::{
    as_array, as_array_of_length, decode_hash, decode_hex, load_vectors, parse_string,
};

#[test]
#[ignore = "reads the outside data sets: cargo xtask test-data DIR"]
fn matches_proof_card_and_address_vectors() {
    let merkle = load_vectors("merkle");
    let salt = decode_hash(&merkle["hand_salt"]);
    let deck = serde_json::from_value::<Vec<u8>>(merkle["deck"].clone()).unwrap();
    assert_eq!(
        DeckTree::new(&salt, deck.try_into().unwrap()).get_root(),
        decode_hash(&merkle["root"])
    );
    for case in as_array_of_length(&merkle["cases"], 16) {
        let opening: Opening = serde_json::from_value(case.clone()).unwrap();
        let valid =
            ProofChecker::new(&decode_hash(&case["root"]), &salt).check_opening(&opening).is_ok();
        assert_eq!(valid, case["expected"]["valid"], "{}", case["name"]);
    }
    for case in as_array_of_length(&load_vectors("cards")["cases"], 54) {
        assert_eq!(card::format_card(case["byte"].as_u64().unwrap() as u8), case["label"]);
    }
    let assert_derived = |seeds: Seeds, expected: &Value| {
        let (address, bump) = seeds.derive_address(PROGRAM.parse().unwrap());
        assert_eq!(&json!({ "address": address, "bump": bump }), expected);
        address
    };
    let pda = load_vectors("pda");
    assert_derived(
        Seeds::PoolTable(assert_derived(Seeds::Pool(1, 0), &pda["sng"]["pool"]), 1),
        &pda["sng"]["table"],
    );
    for case in as_array_of_length(&pda["cases"], 5) {
        let table =
            assert_derived(Seeds::Table(decode_hash(&case["table_id_hex"])), &case["table"]);
        assert_derived(Seeds::SlimBuffer(table), &case["slim_buffer"]);
        assert_derived(Seeds::ReportBuffer(table), &case["hand_report_buf"]);
        assert_derived(Seeds::ReportFlush(table), &case["hand_report_flush"]);
        assert_derived(Seeds::DuelState(table), &case["sng_duel"]);
        assert_derived(Seeds::DeckState(table), &case["deck_state"]);
    }
}

#[test]
#[ignore = "reads the outside data sets: cargo xtask test-data DIR"]
fn indexer_json_decodes_to_same_hands() {
    for file in ["chain", "duel"].map(load_vectors) {
        let mut records = Records::for_indexer_reports(parse_string::<Address>(&file["table"]));
        for hand in as_array(&file["hands"]) {
            let reply: HandReply =
                serde_json::from_value(json!({ "handReport": hand["peer"] })).unwrap();
            records.add_indexer_report(parse_string(&hand["hand_number"]), reply).unwrap();
        }
        let scope = Scope {
            previous: Some(decode_hash(&file["hands"][0]["prev_rolling_hash"])),
            ..Scope::default()
        };
        let audit = records.audit_hands(scope, &Accounts::default(), &Default::default());
        assert_eq!(audit.verdict.to_string(), "incomplete");
        assert_eq!(audit.hands.len(), as_array(&file["hands"]).len());
        for (actual, expected) in audit.hands.iter().zip(as_array(&file["hands"])) {
            assert_eq!(
                actual.report.as_ref().unwrap().encode_payload(),
                decode_hex(&expected["payload_hex"])
            );
            assert_eq!(actual.findings, []);
        }
    }
}
