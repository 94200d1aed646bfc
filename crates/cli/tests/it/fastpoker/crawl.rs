//! `verify --rpc` against a node on loopback.

use std::time::{Duration, Instant};

use cutcard_chains::fastpoker::{DuelState, NOOP_PROGRAM, ReportBuffer, Seeds};
use serde_json::{Value, json};

use super::node::Node;
use super::table::{
    TABLE, build_transaction, build_transactions, encode_slim_buffer, generate_hands,
};
use super::tampering::settle_mut;
use super::{
    ERROR_RESPONSE, NULL_RESPONSE, create_response_fault, create_transient_fault, list_checks,
    run_fastpoker, run_verify,
};

pub fn start_node(count: u64) -> Node {
    let hands = generate_hands(count);
    let node = Node::with_transactions(build_transactions(&hands));
    node.lock_ledger().max_page_size = Some(7);
    node.lock_ledger()
        .set_account(Seeds::SlimBuffer(TABLE), &encode_slim_buffer(hands.last().unwrap()));
    node
}

fn audit_node(node: &Node, extra_args: &[&str]) -> Value {
    run_verify(&[&[&TABLE.to_string(), "--rpc", &node.url], extra_args].concat())
}

#[test]
fn tolerates_transient_rpc_failures() {
    let node = start_node(10);
    let baseline = audit_node(&node, &[]);
    assert_eq!(&baseline["verdict"], &json!("valid"));
    assert_eq!(baseline["hands"].as_array().unwrap().len(), 10);
    assert_eq!(list_checks(&baseline, "unchecked"), ["merkle_proof"]);
    node.lock_ledger().fault = create_transient_fault();
    assert_eq!(audit_node(&node, &[]), baseline);
}

#[test]
fn completes_crawl_under_low_rate_limit() {
    let node = start_node(15);
    let mut window = (Instant::now(), 0);
    node.lock_ledger().max_page_size = None;
    node.lock_ledger().fault = Some(Box::new(move |_, _| {
        window = if window.0.elapsed() > Duration::from_millis(80) {
            (Instant::now(), 1)
        } else {
            (window.0, window.1 + 1)
        };
        (window.1 > 3).then(|| (429, String::new()))
    }));
    assert_eq!(audit_node(&node, &[])["verdict"], "valid");
}

#[test]
fn reads_accounts_at_derived_addresses() {
    let node = start_node(1);
    let rollup = Node::with_transactions([]);
    let payload = generate_hands(2)[1].report.encode_payload();
    let buffer = ReportBuffer {
        finalized: 1,
        unknown: [0; 2],
        capacity: 10_188,
        hand: 2,
        table: TABLE,
        payload,
        spare: vec![],
    };
    rollup.lock_ledger().set_account(Seeds::ReportBuffer(TABLE), &buffer.encode());
    assert_eq!(
        list_checks(&audit_node(&node, &["--rollup", &rollup.url]), "incomplete"),
        ["pending"]
    );

    let mut data = hex::decode("bb69d75c6a7fd3b8").unwrap();
    data.resize(415, 0);
    let six =
        DuelState { table: TABLE, seeded: 1, seeded_count: 6, ..DuelState::decode(&data).unwrap() };
    for (point_count, verdict) in [(6, "valid"), (7, "invalid")] {
        let points =
            std::array::from_fn(|seat| if seat < point_count { DuelState::POINT } else { 0 });
        node.lock_ledger()
            .set_account(Seeds::DuelState(TABLE), &DuelState { points, ..six.clone() }.encode());
        assert_eq!(audit_node(&node, &[])["verdict"], verdict);
    }
    node.lock_ledger().set_account(Seeds::DuelState(TABLE), &data[..400]);
    assert_eq!(list_checks(&audit_node(&node, &[]), "warning"), ["length"]);
}

#[test]
fn rpc_error_or_null_is_incomplete() {
    let is_method = |method: &'static str| move |request: &Value| request["method"] == method;
    let last_page = |request: &Value| request["params"][1]["before"].is_string();
    let cases = [
        (create_response_fault(ERROR_RESPONSE, last_page), "rpc_error"),
        (create_response_fault(NULL_RESPONSE, last_page), "rpc_error"),
        (create_response_fault(ERROR_RESPONSE, is_method("getAccountInfo")), "rpc_error"),
        (create_response_fault(r#"{"result":{}}"#, is_method("getAccountInfo")), "rpc_error"),
        (
            create_response_fault(r#"{"result":[{"signature":"1","err":{}}]}"#, last_page),
            "rpc_error",
        ),
        (create_response_fault(NULL_RESPONSE, is_method("getTransaction")), "missing_transaction"),
        (create_response_fault(ERROR_RESPONSE, is_method("getTransaction")), "missing_transaction"),
        (create_response_fault("<html>", is_method("getTransaction")), "missing_transaction"),
    ];
    // Both hands fit the first page, so nothing but the failure itself tells that something may be
    // missing.
    let node = start_node(2);
    for (fault, check) in cases {
        node.lock_ledger().fault = fault;
        let result = audit_node(&node, &[]);
        assert_eq!(result["verdict"], "incomplete", "{result}");
        assert!(list_checks(&result, "incomplete").contains(&check), "{result}");
    }
}

#[test]
fn stops_querying_failing_node() {
    let node = start_node(100);
    node.lock_ledger().max_page_size = None;
    node.lock_ledger().fault = Some(Box::new(|number, request| {
        assert!(number < 150);
        (request["method"] == "getTransaction").then(|| (403, String::new()))
    }));
    assert!(audit_node(&node, &[]).to_string().contains("unread transactions: 300"));
    assert_eq!(node.lock_ledger().served_count, 0);
}

#[test]
fn accepts_only_direct_program_calls() {
    let mut conflicting = generate_hands(1);
    settle_mut(&mut conflicting[0]).rake = 1;
    type Shape = fn(&mut Value, Value);
    // Key 0 is a stranger, key 1 the program and key 3 Noop.
    fn build_instruction(program: u8, height: impl Into<Value>) -> Value {
        json!({ "programIdIndex": program, "data": "", "stackHeight": height.into() })
    }
    fn set_inner_instructions(
        transaction: &mut Value,
        outer: u8,
        mut calls: Vec<Value>,
        mut noop: Value,
        height: impl Into<Value>,
    ) {
        noop["stackHeight"] = height.into();
        calls.push(noop);
        transaction["transaction"]["message"]["instructions"][0]["programIdIndex"] = outer.into();
        transaction["meta"]["innerInstructions"][0]["instructions"] = calls.into();
    }
    let cases: [(Shape, &str); 8] = [
        (|tx, noop| set_inner_instructions(tx, 0, vec![], noop, 2), "valid"),
        (|tx, noop| set_inner_instructions(tx, 0, vec![build_instruction(1, 2)], noop, 2), "valid"),
        (|tx, noop| set_inner_instructions(tx, 1, vec![build_instruction(0, 2)], noop, 3), "valid"),
        (
            |tx, noop| set_inner_instructions(tx, 0, vec![build_instruction(1, 2)], noop, 3),
            "invalid",
        ),
        (
            |tx, noop| {
                set_inner_instructions(
                    tx,
                    1,
                    vec![build_instruction(0, 2), build_instruction(0, 3)],
                    noop,
                    2,
                )
            },
            "invalid",
        ),
        (|tx, noop| set_inner_instructions(tx, 1, vec![], noop, Value::Null), "invalid"),
        (
            |tx, noop| {
                set_inner_instructions(
                    tx,
                    1,
                    vec![build_instruction(0, Value::Null)],
                    noop,
                    Value::Null,
                )
            },
            "incomplete",
        ),
        (
            |tx, noop| {
                tx["meta"]["innerInstructions"] = json!([]);
                tx["transaction"]["message"]["instructions"] =
                    json!([build_instruction(1, 1), noop]);
            },
            "valid",
        ),
    ];
    for (shape, verdict) in cases {
        let node = start_node(1);
        node.lock_ledger().add_transactions(
            (900..).zip(conflicting[0].report.to_chunks().unwrap()).map(|(slot, chunk)| {
                let mut transaction = build_transaction(slot, NOOP_PROGRAM, &chunk.encode());
                let noop = transaction["meta"]["innerInstructions"][0]["instructions"][0].take();
                shape(&mut transaction, noop);
                transaction
            }),
        );
        let result = audit_node(&node, &[]);
        assert_eq!(result["verdict"], verdict, "{result}");
        assert_eq!(
            list_checks(&result, "warning"),
            vec!["forgery"; if verdict == "valid" { 3 } else { 0 }]
        );
    }
}

#[test]
fn single_hand_audit_skips_earlier_history() {
    let node = start_node(40);
    let result = audit_node(&node, &["--hand", "38"]);
    assert_eq!(&result["verdict"], &json!("valid"));
    assert_eq!(&result["hands"][0]["hand"], &json!(38));
    assert_eq!(
        list_checks(&result, "unchecked"),
        ["merkle_proof"],
        "the chain is followed on to the SlimBuffer"
    );
    assert!(node.lock_ledger().served_count < 30);
}

#[test]
fn argument_errors_omit_api_key() {
    let table = TABLE.to_string();
    let url = "http://127.0.0.1/SECRETKEY";
    for args in [
        ["verify", url, "--rpc", url],
        ["verify", &table, "--rpc", "wss://SECRETKEY"],
        ["index", url, "--rpc", url],
    ] {
        assert_eq!(run_fastpoker(&args).0, 2);
    }
}
