//! Every case of the fast.poker vectors.

use cutcard_chains::fastpoker::{
    Chunk, DeckTree, DuelState, Event, GENESIS, Receipt, Report, ReportBuffer, Seeds, Settle,
    SlimBuffer, files,
};
use serde_json::{Value, json};

use super::index::{Server, index_once};
use super::node::Node;
use super::table::build_transaction;
use super::vectors::{
    as_array, as_array_of_length, as_str, decode_hash, decode_hex, load_vectors, parse_string,
};

use super::{
    ERROR_RESPONSE, NULL_RESPONSE, TestFile, create_response_fault, create_transient_fault,
    list_checks, run_verify,
};

fn write_chunk_file<'a>(hands: impl IntoIterator<Item = &'a Value>) -> TestFile {
    TestFile::with_contents(
        hands
            .into_iter()
            .flat_map(|hand| as_array(&hand["chunks_hex"]))
            .map(as_str)
            .collect::<Vec<_>>()
            .join("\n"),
    )
}

/// The verdict is the expected one, and so is the first check that leads to it.
fn assert_expected(case: &Value, result: &Value) {
    let (verdict, reason) =
        match (as_str(&case["expected"]["verdict"]), case["expected"]["reason"].as_str()) {
            ("ok", _) => ("valid", None),
            (_, Some("pot_sum")) => {
                assert_eq!(list_checks(result, "warning"), ["pot_sum"]);
                ("valid", None)
            }
            ("pending", _) => ("incomplete", Some("pending")),
            ("absent" | "incomplete", reason) => ("incomplete", reason),
            (_, reason) => ("invalid", reason),
        };
    let first = list_checks(result, verdict)
        .into_iter()
        .find(|&check| reason != Some("pending") || check != "no_usable_chunk");
    assert_eq!(as_str(&result["verdict"]), verdict, "{}: {result}", case["name"]);
    assert_eq!(first, reason, "{}: {result}", case["name"]);
}

#[test]
#[ignore = "reads the outside data sets: cargo xtask test-data DIR"]
fn valid_hands_verify_and_round_trip() {
    for (name, count) in [("chain", 6), ("duel", 3)] {
        let file = load_vectors(name);
        let hands = as_array_of_length(&file["hands"], count);
        let mut proofs = String::new();
        for hand in hands {
            let events = Event::decode_all(&decode_hex(&hand["payload_hex"])).unwrap();
            let report = Report {
                table: parse_string(&file["table"]),
                hand: parse_string(&hand["hand_number"]),
                events,
            };
            assert_eq!(report.encode_payload(), decode_hex(&hand["payload_hex"]));
            let chunks: Vec<_> = report.to_chunks().unwrap().iter().map(Chunk::encode).collect();
            assert_eq!(
                chunks,
                as_array(&hand["chunks_hex"]).iter().map(decode_hex).collect::<Vec<_>>()
            );
            let settle = report.find_settle().unwrap();
            let deck: Vec<u8> = serde_json::from_value(hand["deck"].clone()).unwrap();
            let tree = DeckTree::new(&settle.salt, deck.try_into().unwrap());
            let openings: Vec<_> = settle
                .iter_face_up_cards()
                .filter_map(|(seat, card)| tree.build_opening(seat, card))
                .collect();
            assert_eq!(tree.get_root(), settle.root);
            assert_eq!(&json!(openings), &hand["openings"]);
            proofs += &files::write_proofs(report.hand, &openings);
        }
        let chunks = write_chunk_file(hands);
        let proofs = TestFile::with_contents(proofs);
        let slim = TestFile::with_contents(as_str(&file["slim_buffer_hex"]));
        let files = [
            "--chunks",
            chunks.get_path(),
            "--proofs",
            proofs.get_path(),
            "--slim-buffer",
            slim.get_path(),
        ];
        let result = run_verify(
            &[&files[..], &["--previous", as_str(&hands[0]["prev_rolling_hash"])]].concat(),
        );
        assert_eq!(as_array_of_length(&result["findings"], 1)[0]["check"].as_str(), Some("origin"));
        assert_eq!(as_str(&result["verdict"]), "valid");
        for (actual, expected) in as_array_of_length(&result["hands"], count).iter().zip(hands) {
            assert_eq!(actual["payload_sha256"], expected["payload_sha256"]);
        }
    }
}

#[test]
#[ignore = "reads the outside data sets: cargo xtask test-data DIR"]
fn detects_tampered_reports() {
    for case in as_array_of_length(&load_vectors("tampered")["cases"], 34) {
        let hand =
            u64::from_le_bytes(decode_hex(&case["chunks_hex"][0])[37..45].try_into().unwrap());
        let chunks = write_chunk_file([case]);
        let proofs = TestFile::with_contents(json!({ "hand": hand, "openings": case["openings"] }));
        let table = as_str(&case["table"]);
        let previous = as_str(&case["prev_rolling_hash"]);
        assert_expected(
            case,
            &run_verify(&[
                table,
                "--chunks",
                chunks.get_path(),
                "--proofs",
                proofs.get_path(),
                "--previous",
                previous,
            ]),
        );
        let records = files::read_chunks(
            &std::fs::read_to_string(chunks.get_path()).unwrap(),
            table.parse().ok(),
        )
        .unwrap();
        for evidence in records.hands.values() {
            for assembled in evidence.assemble_reports() {
                assert!(assembled.report.to_chunks().unwrap().iter().eq(
                    assembled.chunk_indices.iter().map(|&index| &evidence.chunks[index].value)
                ));
            }
        }
    }
}

#[test]
#[ignore = "reads the outside data sets: cargo xtask test-data DIR"]
fn detects_tampered_chains() {
    let file = load_vectors("chain_tampered");
    for case in as_array_of_length(&file["cases"], 5) {
        let chunks = as_array(&case["links"]).iter().map(|link| {
            let blank = Settle::new(
                parse_string(&link["hand_number"]),
                &GENESIS,
                decode_hash(&link["merkle_root"]),
                [0; 32],
            );
            let settle = Settle {
                rolling_hash: decode_hash(&link["rolling_hash"]),
                winners: 1,
                fold_win: 1,
                ..blank
            };
            let report = Report {
                table: parse_string(&file["table"]),
                hand: settle.hand,
                events: vec![Event::Settle(settle)],
            };
            files::write_chunks(&report.to_chunks().unwrap())
        });
        let chunks = TestFile::with_contents(chunks.collect::<String>());
        let slim = TestFile::with_contents(as_str(&file["slim_buffer_hex"]));
        let result = run_verify(&["--chunks", chunks.get_path(), "--slim-buffer", slim.get_path()]);
        assert_expected(case, &result);
        if let Some(hand) = case["expected"].get("at_hand") {
            let first = as_array(&result["hands"])
                .iter()
                .find(|hand| hand["verdict"] == "invalid")
                .unwrap();
            assert_eq!(first["hand"].to_string(), hand.to_string().replace('"', ""));
        }
    }
}

#[test]
#[ignore = "reads the outside data sets: cargo xtask test-data DIR"]
fn matches_account_vectors() {
    let chain = load_vectors("chain");
    let duel = load_vectors("duel");
    for case in as_array_of_length(&load_vectors("accounts")["cases"], 8) {
        let data = decode_hex(&case["data_hex"]);
        let (flag, file, hands, reencoded) = match as_str(&case["type"]) {
            "SlimBuffer" => (
                "--slim-buffer",
                &chain,
                6,
                SlimBuffer::decode(&data).map(|account| account.encode()),
            ),
            "SngDuelState" => {
                ("--duel-state", &duel, 3, DuelState::decode(&data).map(|account| account.encode()))
            }
            _ => (
                "--report-buffer",
                &chain,
                0,
                ReportBuffer::decode(&data).map(|account| account.encode()),
            ),
        };
        match case["expected"]["reason"].as_str() {
            Some(check @ ("discriminator" | "length" | "cursor")) => {
                assert_eq!(reencoded.unwrap_err().check, check, "{}", case["name"]);
            }
            _ => assert_eq!(reencoded, Ok(data), "{}", case["name"]),
        }
        let chunks = write_chunk_file(&as_array(&file["hands"])[..hands]);
        let account = TestFile::with_contents(as_str(&case["data_hex"]));
        let table = as_str(&file["table"]);
        let previous = as_str(&file["hands"][0]["prev_rolling_hash"]);
        assert_expected(
            case,
            &run_verify(&[
                table,
                "--chunks",
                chunks.get_path(),
                flag,
                account.get_path(),
                "--previous",
                previous,
            ]),
        );
    }
}

fn start_unreliable_node(transactions: impl IntoIterator<Item = Value>) -> Node {
    let mut transactions = Vec::from_iter(transactions);
    transactions.sort_by_key(|transaction| transaction["slot"].as_u64());
    let node = Node::with_transactions(transactions);
    node.lock_ledger().max_page_size = Some(2);
    node.lock_ledger().fault = create_transient_fault();
    node
}

#[test]
#[ignore = "reads the outside data sets: cargo xtask test-data DIR"]
fn matches_rpc_vectors() {
    for case in as_array_of_length(&load_vectors("rpc_cases")["cases"], 10) {
        let node = start_unreliable_node(as_array(&case["transactions"]).to_vec());
        let result = run_verify(&[as_str(&case["table"]), "--rpc", &node.url]);
        assert_expected(case, &result);
        assert_eq!(result["hands"][0]["payload_sha256"], case["expected"]["payload_sha256"]);
        assert_eq!(
            list_checks(&result, "warning").contains(&"forgery"),
            as_str(&case["name"]).starts_with("stranger")
        );
        let saved = TestFile::with_contents(&case["transactions"]);
        assert_expected(
            case,
            &run_verify(&[as_str(&case["table"]), "--transactions", saved.get_path()]),
        );
    }
}

#[test]
#[ignore = "reads the outside data sets: cargo xtask test-data DIR"]
fn index_matches_reference_indexer() {
    let file = load_vectors("rpc_chain");
    let chain = load_vectors("chain");
    let database = TestFile::with_contents("");
    let table = as_str(&file["table"]);
    let node = start_unreliable_node(file["getTransaction"].as_object().unwrap().values().cloned());
    node.lock_ledger().set_account(
        Seeds::SlimBuffer(parse_string(&file["table"])),
        &decode_hex(&chain["slim_buffer_hex"]),
    );
    let result = run_verify(&[table, "--rpc", &node.url]);
    assert_eq!(as_str(&result["verdict"]), "valid");
    assert_eq!(list_checks(&result, "unchecked"), vec!["merkle_proof"]);
    for (actual, expected) in
        as_array_of_length(&result["hands"], 6).iter().zip(as_array(&file["hands"]))
    {
        assert_eq!(as_str(&actual["verdict"]), "valid");
        assert_eq!(&actual["payload_sha256"], &expected["payload_sha256"]);
    }
    assert_eq!(index_once(table, &node, &database).0, 0);
    let server = Server::start_index(&database, &[]);
    for hand in as_array(&chain["hands"]) {
        let path = format!("/hand-report/{table}/{}", as_str(&hand["hand_number"]));
        let mut actual = server.get_json(&path)["handReport"].take();
        for added in ["verdict", "findings", "firstSeenAt", "updatedAt"] {
            actual.as_object_mut().unwrap().remove(added).unwrap();
        }
        assert_eq!(actual, hand["peer"]);
    }
    let oldest = file["getSignaturesForAddress"][18]["signature"].clone();
    for (body, fails_listing) in
        [(NULL_RESPONSE, false), (ERROR_RESPONSE, false), (ERROR_RESPONSE, true)]
    {
        let oldest = oldest.clone();
        let predicate = move |call: &Value| {
            oldest
                == if fails_listing { &call["params"][1]["before"] } else { &call["params"][0] }
                    .clone()
        };
        node.lock_ledger().fault = create_response_fault(body, predicate);
        assert_eq!(run_verify(&[table, "--rpc", &node.url])["verdict"], "incomplete");
    }
}

#[test]
#[ignore = "reads the outside data sets: cargo xtask test-data DIR"]
fn matches_jackpot_vectors() {
    let duel = load_vectors("duel");
    let table = as_str(&duel["table"]);
    let previous = as_str(&duel["hands"][0]["prev_rolling_hash"]);
    let chunks =
        (1..).zip(as_array(&duel["hands"]).iter().flat_map(|hand| as_array(&hand["chunks_hex"])));
    let reports: Vec<_> = chunks
        .map(|(slot, chunk)| {
            build_transaction(slot, cutcard_chains::fastpoker::NOOP_PROGRAM, &decode_hex(chunk))
        })
        .collect();
    for case in as_array_of_length(&load_vectors("jackpot")["cases"], 8) {
        let node = start_unreliable_node(reports.iter().chain([&case["transaction"]]).cloned());
        let database = TestFile::with_contents("");
        let result = run_verify(&[table, "--rpc", &node.url, "--previous", previous]);
        let absent = case["expected"]["verdict"] == "absent";
        assert_expected(if absent { &duel["hands"][0] } else { case }, &result);
        let receipt = Receipt::decode(as_str(&case["memo"]).as_bytes());
        assert_eq!(receipt.is_err(), case["expected"]["reason"] == "malformed");
        if let Ok(receipt) = receipt {
            assert_eq!(receipt.encode(), case["memo"]);
        }

        node.lock_ledger().fault = None;
        index_once(table, &node, &database);
        let server = Server::start_index(&database, &[]);
        let served = server.get_json("/jackpots/recent");
        for actual in as_array_of_length(&served["receipts"], usize::from(!absent)) {
            // `peer` is the indexer's parsed receipt; its routes turn the three amounts into
            // numbers.
            for (name, expected) in case["peer"].as_object().unwrap() {
                assert_eq!(
                    actual[name].to_string().replace('"', ""),
                    expected.to_string().replace('"', ""),
                    "{name}"
                );
            }
        }
        for hand in as_array(&duel["hands"]) {
            let actual =
                server.get_json(&format!("/hand-report/{table}/{}", as_str(&hand["hand_number"])));
            assert_eq!(
                actual["handReport"]["record"]["actions"],
                hand["peer"]["record"]["actions"]
            );
        }
    }
}
