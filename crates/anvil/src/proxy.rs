//! A loopback JSON-RPC proxy that makes anvil behave like a rollup's node, and records each
//! request.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

use serde_json::{Value, json};

use crate::{Anvil, post_request};

/// The number of requests for the `latest` header after which [`Behavior::Base`] seals the mined
/// blocks.
const POLLS_PER_SEAL: u32 = 3;

/// The widest `eth_getLogs` range that [`Behavior::Arbitrum`] accepts.
const MAX_LOG_RANGE: u64 = 10_000;

/// How a [`Proxy`] differs from anvil.
#[derive(Clone, Copy, Debug)]
pub enum Behavior {
    /// Forwards requests unchanged.
    Ethereum,
    /// RPC heights differ from the contracts' `block.number`, and `eth_getLogs` has a range limit.
    Arbitrum {
        /// The RPC height less `block.number`.
        height_offset: i64,
    },
    /// A receipt is available before its block is sealed, and state is read from a replica that
    /// lags further.
    Base {
        /// Whether `eth_estimateGas` without a block uses the pending state instead of `latest`.
        estimates_on_pending: bool,
    },
}

/// A running proxy. It listens until the test process exits.
pub struct Proxy {
    address: SocketAddr,
    state: Arc<Mutex<State>>,
}

struct State {
    upstream: SocketAddr,
    behavior: Behavior,
    requests: Vec<Value>,
    sealed_height: u64,
    replica_height: u64,
    poll_count: u32,
}

impl Proxy {
    /// Starts a proxy in front of `anvil`, whose blocks so far count as sealed.
    pub fn start(anvil: &Anvil, behavior: Behavior) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").expect("loopback has a free port");
        let address = listener.local_addr().expect("the listener is bound");
        let height = parse_height(&anvil.call_method("eth_blockNumber", json!([])))
            .expect("the result is a height");
        let state = Arc::new(Mutex::new(State {
            upstream: anvil.address,
            behavior,
            requests: Vec::new(),
            sealed_height: height,
            replica_height: height,
            poll_count: 0,
        }));
        let proxy = Self { address, state: state.clone() };
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let state = state.clone();
                thread::spawn(move || serve_connection(&stream, &state));
            }
        });
        proxy
    }

    /// Returns the URL of the JSON-RPC endpoint.
    pub fn url(&self) -> String {
        format!("http://{}", self.address)
    }

    /// Clears the recorded requests, and returns the `params` of those for `method`.
    pub fn take_requests(&self, method: &str) -> Vec<Value> {
        let requests =
            std::mem::take(&mut self.state.lock().expect("the proxy has not panicked").requests);
        requests
            .iter()
            .filter(|request| request["method"] == method)
            .map(|request| request["params"].clone())
            .collect()
    }
}

fn serve_connection(mut stream: &TcpStream, state: &Mutex<State>) -> io::Result<()> {
    let mut reader = BufReader::new(stream);
    loop {
        let headers: Vec<_> = reader
            .by_ref()
            .lines()
            .map_while(Result::ok)
            .take_while(|line| !line.is_empty())
            .collect();
        let length = headers
            .iter()
            .find_map(|line| line.to_lowercase().strip_prefix("content-length: ")?.parse().ok());
        let mut body = vec![0; length.ok_or(io::ErrorKind::UnexpectedEof)?];
        reader.read_exact(&mut body)?;
        let request = serde_json::from_slice(&body)?;
        let response =
            state.lock().expect("the proxy has not panicked").handle_request(request)?.to_string();
        stream.write_all(
            format!("HTTP/1.1 200 OK\r\ncontent-length: {}\r\n\r\n{response}", response.len())
                .as_bytes(),
        )?;
    }
}

fn parse_height(value: &Value) -> Option<u64> {
    u64::from_str_radix(value.as_str()?.strip_prefix("0x")?, 16).ok()
}

fn encode_height(height: u64) -> Value {
    format!("{height:#x}").into()
}

/// Adds `offset` to `value` if it is a height, saturating at 0.
fn shift_height(value: Option<&mut Value>, offset: i64) {
    if let Some(value) = value
        && let Some(height) = parse_height(value)
    {
        *value = encode_height(height.saturating_add_signed(offset));
    }
}

/// Adds `offset` to each height in a header, a receipt or a list of logs.
fn shift_result(result: &mut Value, offset: i64) {
    match result {
        Value::Array(items) => items.iter_mut().for_each(|item| shift_result(item, offset)),
        Value::Object(fields) => {
            for (name, value) in fields {
                match name.as_str() {
                    "number" | "blockNumber" => shift_height(Some(value), offset),
                    _ => shift_result(value, offset),
                }
            }
        }
        _ => {}
    }
}

fn build_error(message: &str) -> Value {
    json!({ "error": { "code": -32000, "message": message } })
}

/// Whether the second parameter of `request` is a block.
fn reads_state(request: &Value) -> bool {
    let methods =
        ["eth_call", "eth_estimateGas", "eth_getBalance", "eth_getCode", "eth_getTransactionCount"];
    methods.iter().any(|method| request["method"] == *method)
}

impl State {
    fn handle_request(&mut self, request: Value) -> io::Result<Value> {
        self.requests.push(request.clone());
        match self.behavior {
            Behavior::Ethereum => self.forward_request(&request),
            Behavior::Arbitrum { height_offset } => self.emulate_arbitrum(request, height_offset),
            Behavior::Base { estimates_on_pending } => {
                self.emulate_base(request, estimates_on_pending)
            }
        }
    }

    fn forward_request(&self, request: &Value) -> io::Result<Value> {
        Ok(serde_json::from_str(&post_request(self.upstream, &request.to_string())?)?)
    }

    fn emulate_arbitrum(&self, mut request: Value, height_offset: i64) -> io::Result<Value> {
        if reads_state(&request) {
            shift_height(request.pointer_mut("/params/1"), -height_offset);
        } else if request["method"] == "eth_getBlockByNumber" {
            shift_height(request.pointer_mut("/params/0"), -height_offset);
        } else if request["method"] == "eth_getLogs" {
            let filter = &mut request["params"][0];
            let range = parse_height(&filter["fromBlock"]).zip(parse_height(&filter["toBlock"]));
            if range.is_none_or(|(first, last)| last.saturating_sub(first) >= MAX_LOG_RANGE) {
                return Ok(build_error("block range is too wide"));
            }
            shift_height(filter.get_mut("fromBlock"), -height_offset);
            shift_height(filter.get_mut("toBlock"), -height_offset);
        }
        let mut response = self.forward_request(&request)?;
        shift_result(&mut response, height_offset);
        Ok(response)
    }

    fn emulate_base(
        &mut self,
        mut request: Value,
        estimates_on_pending: bool,
    ) -> io::Result<Value> {
        if request["method"] == "eth_getBlockByNumber" {
            if request["params"][0] == "latest" {
                self.advance_sealed_height()?;
                request["params"][0] = encode_height(self.sealed_height);
            } else if parse_height(&request["params"][0]) > Some(self.sealed_height) {
                return Ok(json!({ "result": null }));
            }
        } else if reads_state(&request) {
            let block = &request["params"][1];
            match parse_height(block) {
                Some(height) if height > self.replica_height => {
                    self.replica_height = self.sealed_height;
                    return Ok(build_error("header not found"));
                }
                Some(_) => {}
                None if block.is_null() && estimates_on_pending => {}
                None => {
                    request["params"] =
                        json!([request["params"][0], encode_height(self.replica_height)])
                }
            }
        }
        self.forward_request(&request)
    }

    fn advance_sealed_height(&mut self) -> io::Result<()> {
        let request =
            json!({ "jsonrpc": "2.0", "id": 1, "method": "eth_blockNumber", "params": [] });
        let mined_height = parse_height(&self.forward_request(&request)?["result"])
            .ok_or(io::ErrorKind::InvalidData)?;
        self.poll_count = if mined_height > self.sealed_height { self.poll_count + 1 } else { 0 };
        if self.poll_count >= POLLS_PER_SEAL {
            self.sealed_height = mined_height;
            self.poll_count = 0;
        }
        Ok(())
    }
}
