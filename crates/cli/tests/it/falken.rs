//! `cutcard falken verify`, on files and on anvil.

#[path = "../../../rpc/tests/it/evm/record.rs"]
mod record;

use std::process::Command;

use cutcard_anvil::Anvil;
use cutcard_chains::B256;
use cutcard_chains::falken::Record;
use cutcard_chains::falken::anchor::Anchor::markOverdueCall;
use cutcard_chains::falken::anchor::CONTRACT;
use cutcard_deck::referee::Variant;
use cutcard_rpc::evm::{Anchor, Chain, Wallet};
use record::{TABLE, build_record};
use serde_json::{Value, json};

/// The exit code, and standard output followed by standard error.
fn run_verify(args: &[&str]) -> (i32, String) {
    let output = Command::new(env!("CARGO_BIN_EXE_cutcard"))
        .args(["falken", "verify"])
        .args(args)
        .output()
        .unwrap();
    (
        output.status.code().unwrap(),
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap(),
    )
}

fn verify_text(text: &str, flags: &[&str]) -> (i32, String) {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    run_verify(&[&[file.path().to_str().unwrap()], flags].concat())
}

/// The exit code, verdict, check and seat.
fn summarize_report((code, text): (i32, String)) -> Value {
    let report: Value = serde_json::from_str(&text).expect(&text);
    json!([code, report["verdict"], report["check"], report["seat"]])
}

#[test]
fn accepts_object_array_and_json_lines() {
    let variants = [Variant::Draw, Variant::Holdem, Variant::Omaha, Variant::Stud];
    let hands = variants.map(|variant| json!(build_record(1, variant, 5)));
    assert_eq!(
        summarize_report(verify_text(&hands[0].to_string(), &["--json"])),
        json!([0, "valid", null, null])
    );
    let lines: String = hands.iter().map(|hand| format!("{hand}\r\n")).collect();
    for text in [format!("\u{feff}{:#}", json!(hands)), lines] {
        let (code, text) = verify_text(&text, &[]);
        assert_eq!(code, 0);
        assert_eq!(
            text.lines().last(),
            Some("valid: 4 of 4 deals check out, with 125 claimed cards")
        );
    }
}

#[test]
fn reports_check_for_each_fault() {
    let honest = json!(build_record(2, Variant::Draw, 3));
    let other_hash = json!(B256::repeat_byte(1));
    let other_card = honest["claimed"]["hands"][0][0].clone();
    for (pointer, value, expected) in [
        ("/players/2/salt", other_hash.clone(), json!([1, "invalid", "commit_mismatch", 2])),
        ("/players/1/salt", Value::Null, json!([3, "incomplete", "incomplete", 1])),
        ("/claimed/seed", other_hash.clone(), json!([1, "invalid", "seed_mismatch", null])),
        ("/receipt", other_hash, json!([1, "invalid", "receipt_mismatch", null])),
        ("/claimed/hands/1/4", other_card, json!([1, "invalid", "card_mismatch", null])),
        ("/claimed/board", json!([7]), json!([1, "invalid", "card_mismatch", null])),
        ("/discards/2", json!(1), json!([1, "invalid", "card_mismatch", null])),
        ("/discards", json!([]), json!([1, "invalid", "malformed", null])),
        ("/claimed/hands/0/0", json!(-1), json!([1, "invalid", "malformed", null])),
        ("/players", json!([]), json!([1, "invalid", "malformed", null])),
        ("/match_id", json!(""), json!([1, "invalid", "malformed", null])),
    ] {
        let mut record = honest.clone();
        *record.pointer_mut(pointer).unwrap() = value;
        assert_eq!(
            summarize_report(verify_text(&json!([honest, record]).to_string(), &["--json"])),
            expected,
            "{pointer}"
        );
    }
}

#[test]
fn error_names_malformed_field() {
    let mut record = json!(build_record(1, Variant::Holdem, 2));
    record["players"][1]["salt"] = json!("0x1234");
    let (_, text) = verify_text(&record.to_string(), &[]);
    assert!(text.starts_with("record 1: invalid: players[1].salt: "), "{text}");
}

#[test]
fn rejects_unrecognized_file() {
    for text in ["", "[]", "{", r#"{"scheme": "other"}"#, "7", &"[".repeat(100_000)] {
        let (code, text) = verify_text(text, &["--json"]);
        assert_eq!(code, 2, "{text}");
        assert!(text.starts_with("error: cannot read"), "{text}");
    }
}

struct AnchorFixture {
    anvil: Anvil,
    anchor: Anchor,
    host: Wallet,
}

impl AnchorFixture {
    async fn set_up() -> Self {
        let anvil = Anvil::start();
        let host = Wallet::from_secret(&anvil.get_secret_key(0)).unwrap();
        let chain = Chain::connect(anvil.url().parse().unwrap()).await.unwrap();
        chain.deploy_contract(&host, &CONTRACT).await.unwrap();
        Self { anchor: Anchor::connect(chain, CONTRACT.address).await.unwrap(), anvil, host }
    }

    async fn anchor_record(&self, record: &Record) {
        self.anchor.begin_hand(&self.host, record, 600).await.unwrap();
        self.anchor.reveal_salts(&self.host, self.host.address(), record).await.unwrap();
    }

    fn run_verify(&self, flags: &[&str]) -> (i32, String) {
        let url = self.anvil.url();
        let contract = CONTRACT.address.to_string();
        let id = hex::encode(TABLE);
        run_verify(&[&["--rpc", &url, "--contract", &contract, "--match", &id], flags].concat())
    }

    /// The newest block with its calldata, its logs, and every storage slot that its transaction
    /// wrote.
    fn dump_latest_block(&self) -> String {
        let block = self.anvil.call_method("eth_getBlockByNumber", json!(["latest", true]));
        let hash = &block["transactions"][0]["hash"];
        let tracer = json!({ "tracer": "prestateTracer", "tracerConfig": { "diffMode": true } });
        let storage = self.anvil.call_method("debug_traceTransaction", json!([hash, tracer]));
        assert!(storage["post"][format!("{:#x}", CONTRACT.address)]["storage"].is_object());
        format!(
            "{block}{storage}{}",
            self.anvil.call_method("eth_getTransactionReceipt", json!([hash]))
        )
    }
}

#[tokio::test]
async fn verifies_hands_from_chain() {
    let fixture = AnchorFixture::set_up().await;
    let mut history = String::new();
    for round in 1..=10 {
        let record = build_record(round, Variant::Holdem, if round == 1 { 2 } else { 6 });
        let salts: Vec<_> =
            record.players.iter().map(|player| hex::encode(player.salt.unwrap())).collect();
        let begun = fixture.anchor.begin_hand(&fixture.host, &record, 600).await.unwrap();
        history += &fixture.dump_latest_block();
        assert!(history.contains(&hex::encode(record.receipt)));
        assert!(!salts.iter().any(|salt| history.contains(salt)));

        let revealed = fixture
            .anchor
            .reveal_salts(&fixture.host, fixture.host.address(), &record)
            .await
            .unwrap();
        history += &fixture.dump_latest_block();
        assert!(salts.iter().all(|salt| history.contains(salt)));
        println!(
            "gas for {} players: begin {}, reveal {}",
            salts.len(),
            begun.gas_used,
            revealed.gas_used
        );
    }
    let (code, text) = fixture.run_verify(&[]);
    assert_eq!(code, 0, "{text}");
    assert!(text.contains("valid: 10 of 10 deals check out"), "{text}");
}

#[tokio::test]
async fn reports_misbehaving_referee() {
    let fixture = AnchorFixture::set_up().await;
    let AnchorFixture { anvil, anchor, host } = &fixture;
    let referee = fixture.host.address();
    let assert_verify_output = |code, expected: &str| {
        let result = fixture.run_verify(&[]);
        assert_eq!(result.0, code, "{result:?}");
        assert!(result.1.contains(expected), "{result:?}");
    };
    assert_verify_output(3, "no hand is anchored");

    let first = build_record(1, Variant::Stud, 3);
    anchor.begin_hand(host, &first, 600).await.unwrap();
    assert_verify_output(
        3,
        &format!("round 1: incomplete: referee {referee} has not revealed the salts"),
    );
    anvil.advance_time(601);
    assert_verify_output(3, &format!("referee {referee} missed the deadline"));
    let call = markOverdueCall { referee, matchId: first.match_id.0, round: 1 };
    let node = Chain::connect(anvil.url().parse().unwrap()).await.unwrap();
    node.send_call(host, CONTRACT.address, &call).await.unwrap();

    let mut changed = first.clone();
    changed.players[1].salt = Some(B256::ZERO);
    let error = anchor.reveal_salts(host, referee, &changed).await.unwrap_err().to_string();
    assert_eq!(error, "the contract refuses: the salt of seat 1 does not give its commit");
    anchor.reveal_salts(host, referee, &first).await.unwrap();
    assert_verify_output(0, "revealed the salts late");

    fixture.anchor_record(&build_record(3, Variant::Draw, 3)).await;
    assert_verify_output(3, &format!("round 2: incomplete: referee {referee} anchored nothing"));
    let mut forged = build_record(4, Variant::Omaha, 9);
    forged.receipt = first.receipt;
    fixture.anchor_record(&forged).await;
    assert_verify_output(1, &format!("round 4: invalid: referee {referee}"));
    assert_eq!(
        summarize_report(fixture.run_verify(&["--json"])),
        json!([1, "invalid", "receipt_mismatch", null])
    );
}

#[tokio::test]
async fn separates_referees_with_same_match_id() {
    let fixture = AnchorFixture::set_up().await;
    let record = build_record(1, Variant::Holdem, 2);
    let other_referee = Wallet::from_secret(&fixture.anvil.get_secret_key(1)).unwrap();
    fixture.anchor.begin_hand(&other_referee, &record, 600).await.unwrap();
    fixture.anchor_record(&record).await;
    let (code, text) = fixture.run_verify(&[]);
    assert_eq!(code, 2, "{text}");
    assert!(text.contains("--referee"), "{text}");
    assert!(text.contains(&other_referee.address().to_string()), "{text}");
    assert_eq!(fixture.run_verify(&["--referee", &fixture.host.address().to_string()]).0, 0);
}

mod external_datasets {
    use super::*;

    #[test]
    #[ignore = "reads the outside data sets: cargo xtask test-data DIR"]
    fn records_match_verdicts_and_round_trip() {
        let directory =
            std::env::var("CUTCARD_DATA").expect("CUTCARD_DATA names the data set directory");
        let mut count = 0;
        for name in ["v5_hands", "v5_verdicts"] {
            let file: Value = serde_json::from_slice(
                &std::fs::read(format!("{directory}/falken/{name}.json")).unwrap(),
            )
            .unwrap();
            for case in file["cases"].as_array().unwrap() {
                let record = &case["record"];
                let seat = &case["expected"]["seat"];
                let expected = match case["expected"]["verdict"].as_str().unwrap() {
                    "ok" => json!([0, "valid", null, null]),
                    "incomplete" => json!([3, "incomplete", "incomplete", seat]),
                    check => json!([1, "invalid", check, seat]),
                };
                assert_eq!(
                    summarize_report(verify_text(&record.to_string(), &["--json"])),
                    expected,
                    "{}",
                    case["id"]
                );
                if name == "v5_hands" {
                    assert_eq!(
                        json!(serde_json::from_value::<Record>(record.clone()).unwrap()),
                        *record
                    );
                }
                count += 1;
            }
        }
        assert_eq!(count, 246);
    }
}
