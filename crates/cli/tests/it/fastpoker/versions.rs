//! Transactions of version 1 (SIMD-0385) and later in a table's history.

use cutcard_chains::fastpoker::NOOP_PROGRAM;
use serde_json::{Value, json};

use super::crawl::start_node;
use super::node::Node;
use super::table::{TABLE, build_transaction, build_transactions, generate_hands};
use super::{list_checks, run_verify};

fn verify_table(node: &Node) -> Value {
    run_verify(&[&TABLE.to_string(), "--rpc", &node.url])
}

/// Version 1 has no address lookup tables, and carries its compute budget in `transactionConfig`.
fn convert_to_version_1(mut transaction: Value) -> Value {
    let loaded = transaction["meta"]["loadedAddresses"].take();
    transaction["meta"]["loadedAddresses"] = json!({ "writable": [], "readonly": [] });
    transaction["version"] = 1.into();
    let message = &mut transaction["transaction"]["message"];
    message["accountKeys"]
        .as_array_mut()
        .unwrap()
        .extend([&loaded["writable"][0], &loaded["readonly"][0]].map(Value::clone));
    message["transactionConfig"] = json!({
        "priorityFee": 5000, "computeUnitLimit": 200_000, "loadedAccountsDataSizeLimit": 65_536,
        "heapSize": null,
    });
    transaction
}

/// A version 2 transaction whose message has an unknown layout, and whose inner instruction holds
/// `data`.
fn build_unknown_layout(data: &[u8]) -> Value {
    let mut transaction = build_transaction(900, NOOP_PROGRAM, data);
    transaction["version"] = 2.into();
    transaction["transaction"]["message"] = json!({ "segments": [] });
    transaction
}

#[test]
fn reads_records_from_version_1() {
    let node = start_node(1);
    let later_hands = &generate_hands(2)[1..];
    node.lock_ledger().add_transactions(build_transactions(later_hands).map(convert_to_version_1));
    let result = verify_table(&node);
    assert_eq!(result["verdict"], "valid", "{result}");
    assert_eq!(result["hands"][1]["hand"], 2);
}

#[test]
fn ignores_forged_chunks_in_any_version() {
    let chunk = generate_hands(1)[0].report.to_chunks().unwrap()[0].encode();
    for version in [1, 2, 127] {
        let mut forged = convert_to_version_1(build_transaction(900, NOOP_PROGRAM, &chunk));
        forged["version"] = version.into();
        forged["transaction"]["message"]["instructions"][0]["programIdIndex"] = 0.into();
        let node = start_node(1);
        node.lock_ledger().add_transactions([forged]);
        let result = verify_table(&node);
        assert_eq!(result["verdict"], "valid", "{result}");
        assert_eq!(list_checks(&result, "warning"), ["forgery"]);
    }
}

#[test]
fn ignores_unknown_layout_without_records() {
    let node = start_node(1);
    node.lock_ledger().add_transactions([build_unknown_layout(b"unrelated data")]);
    assert_eq!(verify_table(&node)["verdict"], "valid");
}

#[test]
fn unknown_layout_with_chunk_is_incomplete() {
    let node = start_node(1);
    let chunk = generate_hands(1)[0].report.to_chunks().unwrap()[0].encode();
    node.lock_ledger().add_transactions([build_unknown_layout(&chunk)]);
    assert_eq!(list_checks(&verify_table(&node), "incomplete"), ["missing_transaction"]);
}
