//! `index`: following, resuming and serving.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use cutcard_chains::fastpoker::{MEMO_PROGRAM, Receipt};
use serde_json::{Value, json};

use super::crawl::start_node;
use super::node::Node;
use super::table::{
    TABLE, build_transaction, build_transactions, generate_hands, get_wallet_address,
};
use super::tampering::{build_receipt, settle_mut};
use super::{
    ERROR_RESPONSE, NULL_RESPONSE, TestFile, build_command, create_response_fault, list_checks,
    run_fastpoker, run_verify,
};

/// A running `index`.
pub struct Server {
    child: Child,
    url: String,
}

impl Server {
    pub fn start_index(database: &TestFile, extra_args: &[&str]) -> Self {
        let args =
            [&["index", "--database", database.get_path(), "--listen", "127.0.0.1:0"], extra_args]
                .concat();
        let mut child =
            build_command(&args).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let url = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self { child, url }
    }

    fn http_get(&self, path: &str) -> (u16, String) {
        let mut stream = TcpStream::connect(self.url[7..].trim_end_matches('/')).unwrap();
        let mut reply = String::new();
        stream.write_all(format!("GET {path} HTTP/1.0\r\n\r\n").as_bytes()).unwrap();
        stream.read_to_string(&mut reply).unwrap();
        (reply[9..12].parse().unwrap(), reply.split_once("\r\n\r\n").unwrap().1.into())
    }

    pub fn get_json(&self, path: &str) -> Value {
        serde_json::from_str(&self.http_get(path).1).unwrap()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.child.kill().and_then(|()| self.child.wait()).unwrap();
    }
}

/// Runs `index --once`, and returns its exit code and how many transactions the node served.
pub fn index_once(table: &str, node: &Node, database: &TestFile) -> (i32, usize) {
    let (code, _) = run_fastpoker(&[
        "index",
        table,
        "--rpc",
        &node.url,
        "--database",
        database.get_path(),
        "--once",
    ]);
    (code, std::mem::take(&mut node.lock_ledger().served_count))
}

#[test]
fn fetches_only_new_or_missed_transactions() {
    let node = start_node(10);
    let database = TestFile::with_contents("");
    let table = TABLE.to_string();
    let mut pages = 0;
    let mut request_count = 0;
    node.lock_ledger().fault = create_response_fault(ERROR_RESPONSE, move |request| {
        pages += usize::from(request["method"] == "getSignaturesForAddress");
        pages > 2 && request["method"] == "getSignaturesForAddress"
    });
    assert_eq!(index_once(&table, &node, &database), (3, 14));
    node.lock_ledger().add_transactions(build_transactions(&generate_hands(12)[10..]));
    node.lock_ledger().fault = create_response_fault(NULL_RESPONSE, move |request| {
        request_count += usize::from(request["method"] == "getTransaction");
        request_count == 1 && request["method"] == "getTransaction"
    });
    assert_eq!(index_once(&table, &node, &database), (3, 16 + 6 - 1));
    node.lock_ledger().fault = None;
    assert_eq!(index_once(&table, &node, &database), (0, 1));
    assert_eq!(index_once(&table, &node, &database), (0, 0));
    let server = Server::start_index(&database, &[]);
    for path in [
        format!("/hand-reports/table/{table}"),
        format!("/player/{}/hand-reports", get_wallet_address(2)),
    ] {
        let reports = server.get_json(&path)["handReports"].take();
        let verdicts: Vec<_> = reports
            .as_array()
            .unwrap()
            .iter()
            .map(|doc| json!([doc["handNumber"], doc["verdict"]]))
            .collect();
        assert_eq!(verdicts, (1..=12).rev().map(|hand| json!([hand, "valid"])).collect::<Vec<_>>());
    }
}

#[test]
fn running_index_picks_up_new_hands() {
    let node = start_node(1);
    let database = TestFile::with_contents("");
    let server = Server::start_index(
        &database,
        &[&TABLE.to_string(), "--rpc", &node.url, "--interval", "1"],
    );
    let start = Instant::now();
    for hand in 1..=2 {
        while server.http_get(&format!("/hand-report/{TABLE}/{hand}")).0 != 200 {
            assert!(start.elapsed() < Duration::from_secs(60));
            std::thread::sleep(Duration::from_millis(50));
        }
        node.lock_ledger()
            .add_transactions(build_transactions(&generate_hands(hand + 1)[hand as usize..]));
    }
}

#[test]
fn responses_include_verdict() {
    let mut hands = generate_hands(4);
    let database = TestFile::with_contents("");
    let table = TABLE.to_string();
    settle_mut(&mut hands[2]).rake = u64::MAX;
    let receipts =
        [(901, build_receipt(&hands[0])), (902, Receipt { hand: 4, ..build_receipt(&hands[1]) })];
    let memos = receipts
        .map(|(slot, receipt)| build_transaction(slot, MEMO_PROGRAM, receipt.encode().as_bytes()));
    assert_eq!(
        index_once(
            &table,
            &Node::with_transactions(build_transactions(&hands).chain(memos)),
            &database
        ),
        (0, 14)
    );
    let server = Server::start_index(&database, &[]);

    let report = &server.get_json(&format!("/hand-report/{table}/3/"))["handReport"];
    assert_eq!(list_checks(report, "invalid"), vec!["rake_exceeds_pot"]);
    assert_eq!(&report["record"]["rake"], &json!(u64::MAX));
    assert_eq!(report["settledAt"], "2026-07-14T03:38:22.000Z");
    assert_eq!(server.get_json(&format!("/hand-reports/table/{table}?limit=2"))["count"], 2);
    assert_eq!(
        server.get_json(&format!("/jackpots/hand/{table}/1"))["receipt"]["verdict"],
        "valid"
    );
    assert_eq!(
        list_checks(&server.get_json("/jackpots/recent")["receipts"][0], "invalid"),
        ["jackpot_binding"]
    );
    assert_eq!(server.get_json("/jackpots/leaderboard")["entries"][1]["handNumber"], 1);
    assert_eq!(
        [0, 1].map(|seat| server
            .get_json(&format!("/jackpots/wallet/{}", get_wallet_address(seat)))["count"]
            .take()),
        [2, 0]
    );
    let paths = [
        format!("/hand-report/{table}/9"),
        "/hand-report/x/1".into(),
        "/jackpots/leaderboard?view=x".into(),
    ];
    assert_eq!(paths.map(|path| server.http_get(&path).0), [404, 400, 400]);

    assert!(server.http_get("/").1.contains(&format!("?table={table}&amp;hand=4")));
    assert!(
        server.http_get(&format!("/verify?table={table}&hand=2")).1.contains("Hand 2 is valid")
    );
    assert!(
        server
            .http_get(&format!("/verify?table={table}&hand=3"))
            .1
            .contains("is more than the pot")
    );
    let (status, page) = server.http_get("/verify?table=%22%3E%3Cscript%3E&hand=1");
    assert_eq!(status, 400);
    assert!(!page.contains("<script"));

    let verify_from_indexer =
        |hand| run_verify(&[&table, "--indexer", &server.url, "--hand", hand]);
    assert_eq!(list_checks(&verify_from_indexer("2"), "incomplete"), ["payload_hash"]);
    assert_eq!(list_checks(&verify_from_indexer("3"), "invalid"), ["rake_exceeds_pot"]);
}

#[test]
fn leaves_foreign_file_unchanged() {
    let text = "my notes, which are no database\n".repeat(40);
    let node = start_node(1);
    let file = TestFile::with_contents(&text);
    assert_eq!(index_once(&TABLE.to_string(), &node, &file), (2, 0));
    assert_eq!(std::fs::read_to_string(file.get_path()).unwrap(), text);
}
