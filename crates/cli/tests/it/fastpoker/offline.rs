//! `verify` and `show` on files.

use cutcard_chains::fastpoker::files;
use serde_json::{Value, json};

use super::table::{TABLE, build_transactions, encode_slim_buffer, generate_hands};
use super::{NULL_RESPONSE, TestFile, list_checks, run_fastpoker, run_verify};

fn format_chunk_file(count: u64) -> String {
    generate_hands(count)
        .iter()
        .map(|hand| files::write_chunks(&hand.report.to_chunks().unwrap()))
        .collect()
}

#[test]
fn reads_chunk_and_proof_file_variants() {
    let proofs: String = generate_hands(3)
        .iter()
        .map(|hand| files::write_proofs(hand.report.hand, &hand.openings))
        .collect();
    let audit = |chunks: &str, proofs: &str| {
        let chunks = TestFile::with_contents(chunks);
        let proofs = TestFile::with_contents(proofs);
        let slim = TestFile::with_contents(hex::encode(encode_slim_buffer(&generate_hands(3)[2])));
        run_verify(&[
            "--chunks",
            chunks.get_path(),
            "--proofs",
            proofs.get_path(),
            "--slim-buffer",
            slim.get_path(),
        ])
    };
    let clean = audit(&format_chunk_file(3), &proofs);
    assert_eq!(&clean["verdict"], &json!("valid"));
    assert_eq!(list_checks(&clean, "unchecked"), vec!["origin"]);
    let chunks = format!("\u{feff}# my table\n\n{}", format_chunk_file(3).to_uppercase())
        .replace('\n', " \r\n");
    assert_eq!(
        audit(&chunks, &format!("\u{feff}[{}]", proofs.trim().replace('\n', ",\r\n"))),
        clean
    );
}

#[test]
fn parse_error_names_file_and_line() {
    let file = TestFile::with_contents(format_chunk_file(1) + "hello\n");
    let (code, printed) = run_fastpoker(&["verify", "--chunks", file.get_path()]);
    assert_eq!(code, 2, "{printed}");
    assert!(printed.contains(file.get_path()), "{printed}");
    assert!(printed.contains("line 4 is not hex"), "{printed}");
}

#[test]
fn reads_bare_and_wrapped_transactions() {
    let audit = |text: String| {
        run_verify(&[
            &TABLE.to_string(),
            "--transactions",
            TestFile::with_contents(text).get_path(),
        ])
    };
    let all: Vec<Value> = build_transactions(&generate_hands(2)).collect();
    let replies: String = all
        .iter()
        .rev()
        .map(|tx| json!({ "jsonrpc": "2.0", "result": tx }).to_string() + "\n")
        .collect();
    let bare = audit(json!(all).to_string());
    assert_eq!(&bare["verdict"], &json!("valid"));
    assert_eq!(&bare["hands"][1]["hand"], &json!(2));
    assert_eq!(audit(replies.clone()), bare);
    assert_eq!(list_checks(&audit(replies + NULL_RESPONSE), "incomplete"), ["missing_transaction"]);
}

#[test]
fn rejects_empty_account_file() {
    let (code, printed) = run_fastpoker(&[
        "verify",
        "--chunks",
        TestFile::with_contents(format_chunk_file(1)).get_path(),
        "--slim-buffer",
        TestFile::with_contents("").get_path(),
    ]);
    assert_eq!(code, 2, "{printed}");
    assert!(printed.contains("is empty"), "{printed}");
}

#[test]
fn show_prints_hand_history() {
    let (code, printed) = run_fastpoker(&[
        "show",
        "--chunks",
        TestFile::with_contents(format_chunk_file(3)).get_path(),
        "--hand",
        "2",
    ]);
    assert_eq!(code, 0);
    for part in [
        "Hand 2 at table",
        "seat 0 posts the small blind, 5\n",
        "seat 2 folds\nseat",
        "River: ",
        "seat 1 shows",
        "valid: hand 2\n",
    ] {
        assert!(printed.replace("  ", "").contains(part), "{part} in {printed}");
    }
    assert!(!printed.contains("Hand 1 "));
}
