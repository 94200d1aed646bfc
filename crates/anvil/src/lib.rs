//! A local EVM chain for tests: Foundry's `anvil` on a free loopback port, stopped when it is
//! dropped.
//!
//! `cargo xtask test` and `cargo xtask contracts` install it. Every function panics on failure.

mod proxy;

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::{fs, thread};

use serde_json::{Value, json};

pub use self::proxy::{Behavior, Proxy};

/// The id of every chain that [`Anvil`] starts.
pub const CHAIN_ID: u64 = 31337;

/// A running chain that mines each transaction at once, in a block of its own.
pub struct Anvil {
    process: Child,
    address: SocketAddr,
    keys: Vec<[u8; 32]>,
}

impl Anvil {
    /// Starts a fresh chain.
    pub fn start() -> Self {
        let mut process = Command::new(find_binary())
            .args(["--host", "127.0.0.1", "--port", "0", "--accounts", "16", "--color", "never"])
            .stdout(Stdio::piped())
            .spawn()
            .expect("anvil starts");
        let mut banner = BufReader::new(process.stdout.take().expect("the output is piped"));
        let mut keys = Vec::new();
        let address = banner.by_ref().lines().map_while(Result::ok).find_map(|line| {
            keys.extend(
                line.split_once(") 0x")
                    .and_then(|(_, key)| <[u8; 32] as hex::FromHex>::from_hex(key).ok()),
            );
            line.strip_prefix("Listening on ")?.parse().ok()
        });
        // anvil logs every request, and would block on a full pipe.
        thread::spawn(move || io::copy(&mut banner, &mut io::sink()));
        Self { process, address: address.expect("anvil says where it listens"), keys }
    }

    /// Returns the URL of the JSON-RPC endpoint.
    pub fn url(&self) -> String {
        format!("http://{}", self.address)
    }

    /// The secret key of one of 16 funded accounts.
    pub fn get_secret_key(&self, account: usize) -> [u8; 32] {
        self.keys[account]
    }

    /// Mines empty blocks.
    pub fn mine_blocks(&self, blocks: u64) {
        self.call_method("anvil_mine", json!([blocks]));
    }

    /// Advances the chain's clock by `seconds`, and mines a block.
    pub fn advance_time(&self, seconds: u32) {
        self.call_method("evm_increaseTime", json!([seconds]));
        self.mine_blocks(1);
    }

    /// Replaces the newest `depth` blocks with as many empty ones.
    pub fn reorg_blocks(&self, depth: u64) {
        self.call_method("anvil_rollback", json!([depth]));
        // An empty block with the same time as the one that it replaces would have the same hash.
        self.call_method("evm_increaseTime", json!([1]));
        self.mine_blocks(depth);
    }

    /// Deploys an ERC-20 token, gives `amount` of its units to `holder`, and returns its address.
    pub fn deploy_token(&self, holder: [u8; 20], amount: u128) -> [u8; 20] {
        let artifact: Value =
            serde_json::from_str(include_str!("../contracts/Token.json")).expect("it is JSON");
        let token =
            self.send_transaction(Value::Null, &artifact["creation"])["contractAddress"].take();
        // mint(address,uint256)
        self.send_transaction(
            token.clone(),
            &json!(format!("0x40c10f19{:0>64}{amount:064x}", hex::encode(holder))),
        );
        hex::FromHex::from_hex(&token.as_str().expect("an address")[2..]).expect("an address")
    }

    /// Calls any JSON-RPC method, and returns its result.
    pub fn call_method(&self, method: &str, params: Value) -> Value {
        let body =
            json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params }).to_string();
        let mut reply: Value = serde_json::from_str(&self.post_raw(&body)).expect("JSON");
        assert!(reply["error"].is_null(), "{method}: {reply}");
        reply["result"].take()
    }

    /// Posts `body` unchanged, and returns the response's body.
    pub fn post_raw(&self, body: &str) -> String {
        post_request(self.address, body).expect("anvil answers")
    }

    fn send_transaction(&self, to: Value, data: &Value) -> Value {
        let from = self.call_method("eth_accounts", json!([]))[15].take();
        self.call_method(
            "eth_sendTransactionSync",
            json!([{ "from": from, "to": to, "data": data }]),
        )
    }
}

impl Drop for Anvil {
    fn drop(&mut self) {
        // These calls fail only if the process has already exited.
        self.process.kill().ok();
        self.process.wait().ok();
    }
}

/// Posts `body` to the chain at `address`, and returns the response's body.
fn post_request(address: SocketAddr, body: &str) -> io::Result<String> {
    let mut stream = TcpStream::connect(address)?;
    let head = format!(
        "POST / HTTP/1.0\r\nContent-Type: application/json\r\nContent-Length: {}",
        body.len()
    );
    stream.write_all(format!("{head}\r\n\r\n{body}").as_bytes())?;
    let response = io::read_to_string(stream)?;
    Ok(response.split_once("\r\n\r\n").ok_or(io::ErrorKind::UnexpectedEof)?.1.to_owned())
}

/// Finds the native binary, because killing npm's wrapper would leave the chain running.
fn find_binary() -> PathBuf {
    let packages =
        Path::new(env!("CARGO_MANIFEST_DIR")).join("../../contracts/node_modules/@foundry-rs");
    let name = Path::new("bin/anvil").with_extension(std::env::consts::EXE_EXTENSION);
    let mut paths = fs::read_dir(packages)
        .into_iter()
        .flatten()
        .flatten()
        .map(|package| package.path().join(&name));
    paths.find(|path| path.is_file()).expect("anvil is not installed: run `cargo xtask contracts`")
}
