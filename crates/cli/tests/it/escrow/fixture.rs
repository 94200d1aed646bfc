//! A table with an escrow, its host and its cashiers, on a local chain.

use cutcard_anvil::{Anvil, Behavior, Proxy};
use cutcard_chains::escrow::{CONTRACT, Stage};
use cutcard_chains::{Address, U256};
use cutcard_client::cashiers;
use cutcard_rpc::evm::{Chain, Cost, Escrow, Wallet};
use serde_json::Value;

use crate::cashiers::{CashierProcess, block_on, build_cashier_args};
use crate::harness::{HostProcess, Process, ProcessOutput, TestEnvironment, wait_until};

pub const CHIP_SIZE: u128 = 1_000_000_007;
pub const DEPOSIT: i64 = 500;
pub const PLAYERS: [&str; 2] = ["Ada", "Bob"];

/// The owner of each anvil account, by index. The players' payout addresses pay no gas, so they
/// hold exactly their payouts.
pub const KEY_OWNERS: [&str; 6] = ["c1", "c2", "c3", "Ada", "Bob", "dealer"];

/// A table for money with 2 of 3 cashiers.
pub struct EscrowFixture {
    pub cashiers: [CashierProcess; 3],
    pub host: HostProcess,
    pub link: String,
    token: Address,
    /// The node that the cashiers and the commands use.
    pub proxy: Proxy,
    pub anvil: Anvil,
    pub environment: TestEnvironment,
}

pub fn get_wallet(anvil: &Anvil, name: &str) -> Wallet {
    Wallet::from_secret(
        &anvil.get_secret_key(KEY_OWNERS.iter().position(|&key| key == name).unwrap()),
    )
    .unwrap()
}

pub fn get_payout_address(player: &str) -> Address {
    Address::repeat_byte(player.as_bytes()[0])
}

/// Returns the number of hands to play. Thirty take too long in a debug build, so they run only if
/// `CUTCARD_BIN` is set.
pub fn get_fault_hand_count() -> u64 {
    if std::env::var_os("CUTCARD_BIN").is_some() { 30 } else { 6 }
}

impl EscrowFixture {
    pub fn open(in_token: bool, flags: &[&str]) -> Self {
        Self::open_on_chain(Behavior::Ethereum, in_token, flags)
    }

    pub fn open_on_chain(behavior: Behavior, in_token: bool, flags: &[&str]) -> Self {
        let environment = TestEnvironment::new();
        let anvil = Anvil::start();
        std::fs::write(environment.resolve_path("password"), "open sesame\n").unwrap();
        for name in KEY_OWNERS {
            let keystore =
                get_wallet(&anvil, name).to_keystore(b"open sesame", Cost::Test, &mut rand::rng());
            std::fs::write(environment.resolve_path(&format!("{name}.json")), keystore).unwrap();
        }
        let holder = get_wallet(&anvil, "dealer").address();
        let token = if in_token {
            anvil.deploy_token(holder.into(), 10_000 * CHIP_SIZE).into()
        } else {
            Address::ZERO
        };
        let proxy = Proxy::start(&anvil, behavior);
        let rpc = proxy.url();
        let host = environment.start_host("dealer", &[]);
        let cashier_processes = ["c1", "c2", "c3"].map(|home| {
            let keystore = format!("{home}.json");
            let chain = [
                "--rpc",
                &rpc,
                "--keystore",
                &keystore,
                "--password-file",
                "password",
                "--poll",
                "300",
            ];
            CashierProcess::start_cashier(
                &environment,
                home,
                &[&["--host", &host.url][..], &chain].concat(),
            )
        });
        let chip = CHIP_SIZE.to_string();
        let asset = token.to_string();
        let escrow_args =
            ["--chip-size", &chip, "--token", &asset, "--depth", "3", "--exit-timeout", "3600"];
        let link = environment.create_table(
            &host,
            &[
                &build_cashier_args(&cashier_processes)[..],
                &escrow_args,
                &["--exit-window", "3600"],
                flags,
            ]
            .concat(),
        );
        let fixture =
            Self { cashiers: cashier_processes, host, link, token, proxy, anvil, environment };
        fixture.run_escrow("dealer", "deposit", &["1", "--yes"]).assert_exit(2, "not deployed");
        let chain = ["--rpc", &rpc, "--keystore", "dealer.json", "--password-file", "password"];
        let deployed = fixture
            .environment
            .run("dealer", &[&["escrow", "deploy"][..], &chain].concat())
            .expect_success();
        assert_eq!(deployed, CONTRACT.address.to_string());
        fixture
    }

    /// Runs `cutcard escrow` as `name`. The dealer holds all tokens, so at a token table that key
    /// pays for everyone.
    pub fn run_escrow(&self, name: &str, command: &str, args: &[&str]) -> ProcessOutput {
        let rpc = self.proxy.url();
        let keystore = format!("{}.json", if self.token.is_zero() { name } else { "dealer" });
        let chain = ["--rpc", &rpc, "--keystore", &keystore, "--password-file", "password"];
        let bot: &[&str] = if PLAYERS.contains(&name) { &["--bot", name] } else { &[] };
        self.environment.run(name, &[&["escrow", command, &self.link], args, bot, &chain].concat())
    }

    pub fn run_deposit(&self, name: &str) -> ProcessOutput {
        self.run_escrow(
            name,
            "deposit",
            &[
                &DEPOSIT.to_string(),
                "--payout",
                &get_payout_address(name).to_string(),
                "--yes",
                "--no-wait",
            ],
        )
    }

    pub fn fetch_status(&self, name: &str) -> Value {
        self.run_escrow(name, "status", &["--json"]).parse_json()
    }

    /// Both players deposit and sit down.
    pub fn seat_players(&self, flags: &[&str]) -> [Process; 2] {
        PLAYERS.into_iter().for_each(|name| drop(self.run_deposit(name).expect_success()));
        self.anvil.mine_blocks(3);
        PLAYERS.map(|name| self.environment.spawn_bot(&self.link, name, flags))
    }

    pub fn play_hands(&self, hands: u64) {
        for bot in self.seat_players(&["--hands", &hands.to_string()]) {
            assert!(bot.wait_for_exit().expect_success().starts_with(&format!("{hands} hands")));
        }
    }

    pub fn fetch_balance(&self, address: Address) -> U256 {
        block_on(async {
            Chain::connect(self.anvil.url().parse().unwrap())
                .await
                .unwrap()
                .get_balance(self.token, address)
                .await
                .unwrap()
        })
    }

    /// Asserts that each payout address holds its deposit plus its net in `settlement`, and that
    /// the contract holds nothing.
    #[track_caller]
    pub fn assert_paid_by(&self, settlement: &Value) {
        for line in settlement.as_array().unwrap() {
            let name = line["name"].as_str().unwrap();
            let net = line["net"].as_i64().unwrap();
            let chips = if PLAYERS.contains(&name) { DEPOSIT + net } else { net };
            assert_eq!(
                self.fetch_balance(get_payout_address(name)),
                U256::from(chips as u128 * CHIP_SIZE),
                "{name}"
            );
        }
        assert_eq!(self.fetch_balance(CONTRACT.address), U256::ZERO);
    }

    #[track_caller]
    pub fn wait_for_stage(&self, predicate: impl Fn(Stage) -> bool) {
        let config = block_on(cashiers::fetch_table_config(&self.link.parse().unwrap())).unwrap();
        let stage = async || {
            let chain = Chain::connect(self.anvil.url().parse().unwrap()).await.unwrap();
            Escrow::from_config(chain, &config).await.unwrap().get_status().await.unwrap().stage
        };
        wait_until("the vault's next stage", || predicate(block_on(stage())).then_some(()));
    }

    /// The owner closes the table, the cashiers close the vault, and both players withdraw.
    pub fn close_and_withdraw(&self) {
        self.environment.run("dealer", &["table", "close", &self.link]).expect_success();
        self.wait_for_stage(|stage| stage == Stage::Closed);
        PLAYERS
            .into_iter()
            .for_each(|name| drop(self.run_escrow(name, "withdraw", &[]).expect_success()));
    }
}
