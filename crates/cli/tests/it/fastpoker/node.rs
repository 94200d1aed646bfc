//! A mock Solana node on loopback that serves one table's history, with optional fault injection.
//! The benchmarks use it too.

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex, MutexGuard};
use std::thread;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use cutcard_chains::fastpoker::{Address, PROGRAM, Seeds};
use serde_json::{Value, json};

/// Receives each request and its number, and may override the response with a status and a body.
pub type Fault = Box<dyn FnMut(usize, &Value) -> Option<(u16, String)> + Send>;

#[derive(Default)]
pub struct Ledger {
    /// Each transaction's line in a listing, and its JSON, oldest first.
    history: Vec<(Value, String)>,
    /// The version of each transaction in `history`, or 0 for a legacy one.
    versions: Vec<u64>,
    signature_indices: HashMap<String, usize>,
    accounts: HashMap<String, Value>,
    request_count: usize,
    /// How many transactions have been served.
    pub served_count: usize,
    /// The longest page, if it is below what the client asks for.
    pub max_page_size: Option<usize>,
    pub latency: Duration,
    pub fault: Option<Fault>,
}

impl Ledger {
    pub fn add_transactions(&mut self, transactions: impl IntoIterator<Item = Value>) {
        for transaction in transactions {
            let signature = &transaction["transaction"]["signatures"][0];
            self.signature_indices
                .insert(signature.as_str().expect("a signature").into(), self.history.len());
            let listed = json!({
                "signature": signature, "slot": transaction["slot"],
                "err": transaction["meta"]["err"],
            });
            self.versions.push(transaction["version"].as_u64().unwrap_or(0));
            self.history.push((listed, transaction.to_string()));
        }
    }

    pub fn set_account(&mut self, seeds: Seeds, data: &[u8]) {
        let (address, _): (Address, _) = seeds.derive_address(PROGRAM.parse().expect("an address"));
        let account = json!({ "owner": PROGRAM, "data": [BASE64_STANDARD.encode(data), "base64"] });
        self.accounts.insert(address.to_string(), account);
    }

    fn handle_request(&mut self, request: &Value) -> (u16, String) {
        self.request_count += 1;
        if let Some(reply) =
            self.fault.as_mut().and_then(|fault| fault(self.request_count, request))
        {
            return reply;
        }
        let subject = &request["params"][0];
        let options = &request["params"][1];
        let find_index =
            |signature: &Value| self.signature_indices.get(signature.as_str()?).copied();
        let result = match request["method"].as_str() {
            Some("getSignaturesForAddress") => {
                let oldest = find_index(&options["until"]).map_or(0, |until| until + 1);
                let listed = &self.history
                    [oldest..find_index(&options["before"]).unwrap_or(self.history.len())];
                let limit = self
                    .max_page_size
                    .unwrap_or(1000)
                    .min(options["limit"].as_u64().unwrap_or(1000) as usize);
                json!(listed.iter().rev().take(limit).map(|(listed, _)| listed).collect::<Vec<_>>())
                    .to_string()
            }
            Some("getTransaction") if options["encoding"] == "json" => {
                let version = find_index(subject).map(|index| self.versions[index]);
                if version > options["maxSupportedTransactionVersion"].as_u64() {
                    let error =
                        json!({ "code": -32015, "message": "unsupported transaction version" });
                    return (200, json!({ "error": error }).to_string());
                }
                let found = find_index(subject)
                    .map_or("null".into(), |index| self.history[index].1.clone());
                self.served_count += 1;
                found
            }
            Some("getAccountInfo") => {
                json!({ "value": subject.as_str().and_then(|key| self.accounts.get(key)) })
                    .to_string()
            }
            _ => {
                return (
                    200,
                    json!({ "error": { "code": -32602, "message": "invalid params" } }).to_string(),
                );
            }
        };
        (200, format!(r#"{{"jsonrpc":"2.0","id":{},"result":{result}}}"#, request["id"]))
    }
}

pub struct Node {
    pub url: String,
    ledger: Arc<Mutex<Ledger>>,
}

impl Node {
    pub fn with_transactions(transactions: impl IntoIterator<Item = Value>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").expect("loopback has a free port");
        let url =
            format!("http://{}/?api-key=SECRETKEY", listener.local_addr().expect("it is bound"));
        let node = Self { url, ledger: Arc::default() };
        node.lock_ledger().add_transactions(transactions);
        let ledger = node.ledger.clone();
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let ledger = ledger.clone();
                thread::spawn(move || serve_connection(&stream, &ledger));
            }
        });
        node
    }

    pub fn lock_ledger(&self) -> MutexGuard<'_, Ledger> {
        self.ledger.lock().expect("the node has not panicked")
    }
}

fn serve_connection(mut stream: &TcpStream, ledger: &Mutex<Ledger>) -> io::Result<()> {
    let mut reader = BufReader::new(stream);
    loop {
        let head: Vec<String> = reader
            .by_ref()
            .lines()
            .map_while(Result::ok)
            .take_while(|line| !line.is_empty())
            .collect();
        let length =
            head.iter().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
        let mut body = vec![0; length.ok_or(io::ErrorKind::UnexpectedEof)?];
        reader.read_exact(&mut body)?;
        let request = serde_json::from_slice(&body)?;
        let ((status, reply), latency) = {
            let mut ledger = ledger.lock().expect("the node has not panicked");
            (ledger.handle_request(&request), ledger.latency)
        };
        thread::sleep(latency);
        stream.write_all(
            format!("HTTP/1.1 {status} -\r\ncontent-length: {}\r\n\r\n{reply}", reply.len())
                .as_bytes(),
        )?;
    }
}
