//! A host that anchors a referee table on anvil, as real processes.

use std::sync::{Arc, Mutex};

use alloy_sol_types::SolCall;
use axum::http::StatusCode;
use cutcard_anvil::Anvil;
use cutcard_chains::falken::anchor::Anchor::{beginCall, revealCall};
use cutcard_chains::falken::anchor::CONTRACT;
use cutcard_rpc::evm::{Cost, Wallet};
use serde_json::{Value, json};

use crate::harness::{HostProcess, Process, ProcessOutput, TestEnvironment, wait_until};

/// The state of the proxy between the host and anvil.
#[derive(Default)]
struct ProxyState {
    /// Every request that the host has made.
    requests: String,
    /// The proxy fails each request that contains this text.
    failure_pattern: Option<String>,
}

struct AnchoringFixture {
    host: HostProcess,
    anvil: Arc<Anvil>,
    proxy: Arc<Mutex<ProxyState>>,
    environment: TestEnvironment,
    _runtime: tokio::runtime::Runtime,
}

fn write_keystore(environment: &TestEnvironment, secret: [u8; 32]) {
    let keystore = Wallet::from_secret(&secret).unwrap().to_keystore(
        b"open sesame",
        Cost::Test,
        &mut rand::rng(),
    );
    std::fs::write(environment.resolve_path("keystore.json"), keystore).unwrap();
    std::fs::write(environment.resolve_path("password"), "\u{feff}open sesame\r\n").unwrap();
}

const KEYSTORE_ARGS: [&str; 4] =
    ["--anchor-keystore", "keystore.json", "--anchor-password-file", "password"];

impl AnchoringFixture {
    fn set_up() -> Self {
        let environment = TestEnvironment::new();
        let anvil = Arc::new(Anvil::start());
        let proxy = Arc::<Mutex<ProxyState>>::default();
        let chain = Arc::downgrade(&anvil);
        let state = proxy.clone();
        let forward_request = async move |body: String| {
            let mut state = state.lock().unwrap();
            state.requests += &body;
            let is_allowed =
                state.failure_pattern.as_ref().is_none_or(|pattern| !body.contains(pattern));
            chain
                .upgrade()
                .filter(|_| is_allowed)
                .map(|chain| chain.post_raw(&body))
                .ok_or(StatusCode::BAD_GATEWAY)
        };
        let runtime = tokio::runtime::Runtime::new().unwrap();
        let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
        let url = format!("http://{}/APIKEY", listener.local_addr().unwrap());
        runtime.spawn(async {
            axum::serve(listener, axum::Router::new().fallback(forward_request)).await
        });
        write_keystore(&environment, anvil.get_secret_key(0));
        let host = environment
            .start_host("host", &[&["--open", "--anchor-rpc", &url], &KEYSTORE_ARGS[..]].concat());
        Self { host, anvil, proxy, environment, _runtime: runtime }
    }

    fn create_table(&self) -> String {
        self.environment.create_table(
            &self.host,
            &["--deal", "referee", "--anchor", "--seats", "2", "--clock", "600"],
        )
    }

    fn set_failure_pattern(&self, pattern: Option<&str>) {
        self.proxy.lock().unwrap().failure_pattern = pattern.map(str::to_owned);
    }

    fn has_received(&self, pattern: &str) -> bool {
        self.proxy.lock().unwrap().requests.contains(pattern)
    }

    fn run_verify(&self, link: &str) -> ProcessOutput {
        let url = self.anvil.url();
        let contract = CONTRACT.address.to_string();
        let id = link.rsplit('/').next().unwrap();
        self.environment.run(
            "auditor",
            &["falken", "verify", "--rpc", &url, "--contract", &contract, "--match", id, "--json"],
        )
    }

    fn wait_until_valid(&self, link: &str, hands: usize) {
        let valid = |outcome: &ProcessOutput| {
            outcome.exit_code == Some(0) && outcome.parse_json()["hands"][hands - 1].is_object()
        };
        wait_until("the chain to have every salt", || Some(self.run_verify(link)).filter(valid));
    }

    /// Each finished hand's receipt and salts, in hex, from the ledger.
    fn export_deals(&self, link: &str) -> Vec<(String, Vec<String>)> {
        let digits = |value: &Value| value.as_str().unwrap()[2..].to_owned();
        let deal = |line: &str| {
            let record: Value = serde_json::from_str(line).unwrap();
            let salts =
                record["players"].as_array().unwrap().iter().map(|player| digits(&player["salt"]));
            (digits(&record["receipt"]), salts.collect())
        };
        self.environment
            .run("auditor", &["export", link, "--format", "falken", "--out", "-"])
            .expect_success()
            .lines()
            .map(deal)
            .collect()
    }

    /// Every block's calldata and logs, and each storage slot that was written.
    fn dump_chain(&self) -> String {
        let tracer = json!({ "tracer": "prestateTracer", "tracerConfig": { "diffMode": true } });
        let blocks = (1..).map(|number| {
            self.anvil.call_method("eth_getBlockByNumber", json!([format!("{number:#x}"), true]))
        });
        let dump_block = |block: Value| {
            let hash = &block["transactions"][0]["hash"];
            let storage = self.anvil.call_method("debug_traceTransaction", json!([hash, tracer]));
            format!(
                "{block}{storage}{}",
                self.anvil.call_method("eth_getTransactionReceipt", json!([hash]))
            )
        };
        blocks.take_while(|block| !block.is_null()).map(dump_block).collect()
    }
}

fn wait_for_turn(alice: &Process, hand: u64) {
    let prompted = || {
        alice
            .read_stdout()
            .split_once(&format!("Hand {hand}:"))?
            .1
            .contains("Your turn")
            .then_some(())
    };
    wait_until("Alice's turn", prompted);
}

#[test]
fn anchors_receipts_before_revealing_salts() {
    let fixture = AnchoringFixture::set_up();
    let environment = &fixture.environment;
    let link = fixture.create_table();
    let _bot = environment.spawn_bot(&link, "bot", &["--hands", "10"]);
    let mut alice = environment.spawn_cutcard("alice", &["play", &link, "--name", "Alice"]);
    // The bot never folds, so each hand lasts until Alice does.
    let in_play = (1..=10).map(|hand| {
        wait_for_turn(&alice, hand);
        let seen = (fixture.dump_chain(), fixture.proxy.lock().unwrap().requests.clone());
        alice.write_line("fold");
        seen
    });
    let in_play: Vec<_> = in_play.collect();
    fixture.wait_until_valid(&link, 10);

    let deals = fixture.export_deals(&link);
    let final_chain = fixture.dump_chain();
    assert_eq!(deals.len(), 10);
    for ((receipt, salts), (chain, requests)) in deals.iter().zip(in_play) {
        assert!(chain.contains(receipt));
        assert!(chain.contains("\"storage\""));
        for salt in salts {
            assert!(!chain.contains(salt));
            assert!(!requests.contains(salt));
            assert!(final_chain.contains(salt));
        }
    }
    assert!(alice.read_stdout().contains("the host sees every card"));
    let logs = fixture.anvil.call_method("eth_getLogs", json!([{ "fromBlock": "0x0" }]));
    let gas = logs.as_array().unwrap().iter().map(|log| {
        let receipt =
            fixture.anvil.call_method("eth_getTransactionReceipt", json!([log["transactionHash"]]));
        u64::from_str_radix(&receipt["gasUsed"].as_str().unwrap()[2..], 16).unwrap()
    });
    println!("gas a hand, heads-up: {}", gas.sum::<u64>() / 10);
}

#[test]
fn anchoring_survives_outage_and_restart() {
    let mut fixture = AnchoringFixture::set_up();
    let begin = hex::encode(beginCall::SELECTOR);
    let reveal = hex::encode(revealCall::SELECTOR);
    fixture.set_failure_pattern(Some("method"));
    let link = fixture.create_table();
    let _bot = fixture.environment.spawn_bot(&link, "bot", &["--hands", "1"]);
    let mut alice = fixture.environment.spawn_cutcard("alice", &["play", &link, "--name", "Alice"]);
    fixture.host.process.wait_for_output("cannot anchor hand 1");
    assert!(!fixture.host.process.read_stderr().contains("APIKEY"));

    fixture.set_failure_pattern(Some(&format!("0x{begin}")));
    fixture.environment.restart_host(&mut fixture.host);
    fixture.host.process.wait_for_output("cannot anchor hand 1");
    assert_eq!(fixture.environment.fetch_view(&link)["step"], "deal");

    fixture.set_failure_pattern(Some(&format!("0x{reveal}")));
    wait_for_turn(&alice, 1);
    alice.kill_and_wait();
    fixture.environment.restart_host(&mut fixture.host);
    let mut alice = fixture.environment.spawn_cutcard("alice", &["play", &link]);
    alice.wait_for_output("Your turn");
    assert!(!fixture.has_received(&format!("0x{reveal}")));
    alice.write_line("fold");
    fixture.host.process.wait_for_output("cannot reveal the salts");
    fixture.run_verify(&link).assert_exit(3, "has not revealed the salts");

    // The host must reveal the salts even though no player reconnects.
    alice.kill_and_wait();
    fixture.host.process.kill_and_wait();
    fixture.set_failure_pattern(None);
    fixture.environment.restart_host(&mut fixture.host);
    fixture.wait_until_valid(&link, 1);
    fixture.environment.verify_ledger(&link);

    let stranger = fixture
        .environment
        .run("stranger", &["table", "new", &fixture.host.url, "--deal", "referee", "--anchor"]);
    stranger.assert_exit(2, "only its operator may open an anchored table");
}

#[test]
fn rejects_incomplete_anchoring_options() {
    let environment = TestEnvironment::new();
    let host = environment.start_host("host", &[]);
    let new = |flags: &[&str]| {
        environment.run("host", &[&["table", "new", &host.url, "--anchor"], flags].concat())
    };
    new(&[]).assert_exit(2, "only a referee deal can be anchored");
    new(&["--deal", "referee"]).assert_exit(2, "this host cannot anchor");

    write_keystore(&environment, [1; 32]);
    std::fs::write(environment.resolve_path("password"), "wrong").unwrap();
    let serve = |flags: &[&str]| {
        environment.run("other", &[&["serve", "--anchor-rpc", &host.url], flags].concat())
    };
    serve(&[]).assert_exit(2, "give --anchor-keystore");
    serve(&KEYSTORE_ARGS[..2]).assert_exit(2, "needs a password");
    serve(&KEYSTORE_ARGS).assert_exit(2, "the password is wrong");
}
