//! Tests of cashier processes, and the fixture that starts one.

#[cfg(target_os = "linux")]
mod host_clock;

use std::process::Command;

use cutcard_protocol::messages::{Login, Role, ToClient, ToHost};
use cutcard_protocol::{Identity, decode, encode};
use cutcard_transport::ConnectionSet;
use serde_json::Value;

use crate::harness::{Process, TestEnvironment, find_free_address, get_binary_path, wait_until};

/// A running `cutcard cashier`.
pub struct CashierProcess {
    pub url: String,
    pub process: Process,
    pub home: String,
    args: Vec<String>,
}

impl CashierProcess {
    pub fn start_cashier(environment: &TestEnvironment, home: &str, args: &[&str]) -> Self {
        let address = find_free_address();
        let args: Vec<_> = [&["cashier", "--listen", &address], args]
            .concat()
            .into_iter()
            .map(str::to_owned)
            .collect();
        Self {
            url: format!("http://{address}"),
            process: Self::spawn_process(environment, home, &args, ""),
            home: home.into(),
            args,
        }
    }

    fn spawn_process(
        environment: &TestEnvironment,
        home: &str,
        args: &[String],
        crash_at: &str,
    ) -> Process {
        let mut command = Command::new(get_binary_path());
        command
            .args(args)
            .env("CUTCARD_HOME", environment.resolve_path(home))
            .env("CUTCARD_CRASH_AT", crash_at);
        let mut process = environment.spawn_command(&mut command);
        if crash_at.is_empty() {
            process.wait_for_output("serving at");
        }
        process
    }

    /// Kills the cashier and restarts it. Unless `crash_at` is empty, the new process exits at that
    /// point of a payout.
    pub fn restart_cashier(&mut self, environment: &TestEnvironment, crash_at: &str) {
        self.process.kill_and_wait();
        self.process = Self::spawn_process(environment, &self.home, &self.args, crash_at);
    }

    /// Waits until the cashier holds no chips for its first table, and returns that table's
    /// statement.
    #[track_caller]
    pub fn wait_for_zero_balance(&self, environment: &TestEnvironment) -> Value {
        let read_statement =
            || environment.run(&self.home, &["cashier", "book", "--json"]).parse_json()[0].take();
        wait_until("the balance to be zero", || {
            Some(read_statement()).filter(|statement| statement["held"] == 0)
        })
    }
}

/// The flags that name three cashiers with a quorum of two, so that a test can stop one.
pub fn build_cashier_args(cashiers: &[CashierProcess]) -> Vec<&str> {
    cashiers
        .iter()
        .flat_map(|cashier| ["--cashier", &cashier.url])
        .chain(["--quorum", "2"])
        .collect()
}

/// Returns the id and the fields `names` of each of `accounts`, sorted by id.
pub fn extract_columns<const N: usize>(
    accounts: &Value,
    names: [&str; N],
) -> Vec<(String, [i64; N])> {
    let row = |account: &Value| {
        (
            account["id"].as_str().unwrap().to_owned(),
            names.map(|name| account[name].as_i64().unwrap()),
        )
    };
    let mut rows: Vec<_> = accounts.as_array().unwrap().iter().map(row).collect();
    rows.sort();
    rows
}

pub fn block_on<T>(future: impl Future<Output = T>) -> T {
    tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(future)
}

/// Waits until the table at `link` has finished `hands` hands. It reads only the open page's
/// initial state, which is cheap.
#[track_caller]
pub fn wait_for_hands(link: &str, hands: u64) {
    let fetch_initial_state = async || {
        let mut connections = ConnectionSet::open([link.parse::<cutcard_client::Link>().ok()]);
        loop {
            match decode(&connections.next_event().await.1?).unwrap() {
                ToClient::Hello { config, nonce, .. } => {
                    let identity = Identity::generate_random(&mut rand::rng());
                    let config = config.verify().unwrap();
                    connections.send_message(
                        0,
                        encode(&ToHost::Login(Login::new(
                            &identity,
                            &config,
                            nonce,
                            Role::Observer,
                            None,
                        ))),
                    );
                }
                ToClient::Update(update) => return update.initial_state,
                _ => {}
            }
        }
    };
    wait_until(&format!("{hands} hands"), || {
        block_on(fetch_initial_state()).filter(|state| state.hands >= hands)
    });
}

pub fn fetch_balances(environment: &TestEnvironment, source: &str) -> Value {
    environment.run("auditor", &["table", "settle", source, "--json"]).parse_json()["balances"]
        .take()
}

#[test]
fn pays_players_of_listed_table() {
    let environment = TestEnvironment::new();
    let directory = environment.start_host("directory", &["--directory"]);
    let host = environment.start_host("dealer", &[]);
    let mut cashier = CashierProcess::start_cashier(
        &environment,
        "cashier",
        &["--host", &host.url, "--directory", &directory.url],
    );
    environment
        .run("dealer", &["register", &directory.url, "--dealer", &host.url, "--name", "Room"])
        .expect_success();
    let listed = |section| {
        environment.run("anyone", &["list", section, &directory.url, "--json"]).parse_json()
    };
    let find = |section| listed(section)[0]["url"].as_str().unwrap().to_owned();

    let args = ["table", "new", &find("dealers"), "--pause", "0", "--cashier", &find("cashiers")];
    let opened = environment.run("dealer", &args).expect_success();
    environment
        .run("dealer", &["register", &directory.url, "--table", &opened, "--name", "Game"])
        .expect_success();
    let link = find("tables");
    let bots = [("Ada", "call"), ("Bob", "random"), ("Cy", "random")]
        .map(|(name, strategy)| environment.spawn_bot(&link, name, &["--strategy", strategy]));
    wait_for_hands(&link, 30);
    bots.iter().for_each(|bot| bot.send_signal("TERM"));
    bots.into_iter().for_each(|bot| drop(bot.wait_for_exit().expect_success()));

    let accounts = cashier.wait_for_zero_balance(&environment)["accounts"].take();
    assert_eq!(
        extract_columns(&accounts, ["paid_in", "paid_out"]),
        extract_columns(&fetch_balances(&environment, &link), ["paid_in", "cashed_out"])
    );
    let nets = extract_columns(&accounts, ["net"]);
    assert_eq!(nets.len(), 3);
    assert_eq!(nets.iter().map(|(_, [net])| net).sum::<i64>(), 0);
    let at_cashier = link.replace(&host.url, &cashier.url);
    assert!(environment.verify_ledger(&at_cashier)["hands"].as_u64().unwrap() >= 30);

    environment
        .run("anyone", &["dispute", "raise", &link, "--reason", "game_aborted"])
        .assert_exit(1, "no closed page has a pay-in");
    cashier.process.send_signal("TERM");
    wait_until("the cashier to stop", || (!cashier.process.is_running()).then_some(()));
    assert_eq!(listed("cashiers"), Value::Array(Vec::new()));
}

#[test]
#[cfg(debug_assertions)]
fn pays_once_if_cashier_dies_during_payout() {
    let environment = TestEnvironment::new();
    let host = environment.start_host("dealer", &[]);
    let mut cashier =
        CashierProcess::start_cashier(&environment, "cashier", &["--host", &host.url]);
    let link = environment.create_table(&host, &["--cashier", &cashier.url]);
    let mut bots = ["Ada", "Bob"].map(|name| environment.spawn_bot(&link, name, &["--hands", "2"]));
    bots.iter_mut().for_each(|bot| drop(bot.wait_for_output("takes seat")));
    bots.into_iter().for_each(|bot| drop(bot.wait_for_exit().expect_success()));
    cashier.wait_for_zero_balance(&environment);

    // Each point is reached on a first attempt, and again during the recovery from the point before
    // it.
    let points = ["before-intent", "before-payment", "after-payment", "before-result"];
    let rounds = points.iter().map(std::slice::from_ref).chain([&points[..]]);
    for (round, points) in (2..).zip(rounds) {
        let mut ada = environment.spawn_bot(&link, "Ada", &[]);
        ada.wait_for_output("takes seat");
        wait_until("the pay-in to be recorded", || {
            (environment.run("cashier", &["cashier", "book", "--json"]).parse_json()[0]["held"]
                == 200)
                .then_some(())
        });
        cashier.process.kill_and_wait();
        ada.send_signal("TERM");
        ada.wait_for_exit().expect_success();
        for point in points {
            cashier.restart_cashier(&environment, point);
            assert_eq!(cashier.process.wait_for_output("crashing at "), *point);
        }
        cashier.restart_cashier(&environment, "");
        let result = environment
            .run("Ada", &["dispute", "check", &link, "--bot", "Ada", "--wait", "--json"])
            .parse_json();
        let accounts = cashier.wait_for_zero_balance(&environment)["accounts"].take();
        let own_account = accounts
            .as_array()
            .unwrap()
            .iter()
            .find(|account| account["id"] == result["findings"][0]["player"])
            .unwrap();
        assert_eq!(own_account["payments"], round, "{points:?}");
        assert_eq!(own_account["paid_in"], 200 * round, "{points:?}");
        assert_eq!(
            extract_columns(&accounts, ["paid_out"]),
            extract_columns(&fetch_balances(&environment, &link), ["cashed_out"]),
            "{points:?}"
        );
        assert_eq!(result["outcome"], "paid");
    }
}

#[test]
fn refunds_balances_if_dealer_dies_mid_hand() {
    let environment = TestEnvironment::new();
    let mut host = environment.start_host("dealer", &[]);
    let cashiers = ["c1", "c2", "c3"]
        .map(|home| CashierProcess::start_cashier(&environment, home, &["--host", &host.url]));
    let link = environment.create_table(
        &host,
        &[&build_cashier_args(&cashiers)[..], &["--silence", "1", "--window", "2"]].concat(),
    );
    let [ada, bob] = ["Ada", "Bob"].map(|name| environment.spawn_bot(&link, name, &[]));
    wait_for_hands(&link, 2);
    environment
        .run("Bob", &["export", &link, "--format", "ledger", "--out", "older.ledger"])
        .expect_success();
    let older = environment.verify_ledger("older.ledger")["hands"].as_u64().unwrap();
    wait_for_hands(&link, older + 3);

    // A player who stops responding keeps the hand open.
    let mut cy = environment.spawn_cutcard("Cy", &["play", &link, "--name", "Cy"]);
    cy.wait_for_output("Your turn");
    let hands = environment.fetch_view(&link)["hands"].take();
    cy.write_line("f");
    wait_until("Cy to owe a bet in a later hand", || {
        let view = environment.fetch_view(&link);
        (view["hands"] != hands
            && view["step"] == "bet"
            && view["waiting_for"] == serde_json::json!([2]))
        .then_some(())
    });
    let finished = fetch_balances(&environment, &link);
    host.process.kill_and_wait();
    cy.kill_and_wait();

    let raise = ["dispute", "raise", &link, "--reason", "game_aborted", "--json", "--wait"];
    let result = environment
        .run("Bob", &[&raise[..], &["--bot", "Bob", "--ledger", "older.ledger"]].concat())
        .parse_json();
    assert_eq!(result["outcome"], "refunded", "{result}");
    let owed: Vec<_> = extract_columns(&finished, ["at_table", "cashed_out"])
        .into_iter()
        .map(|(id, [a, b])| (id, [a + b]))
        .collect();
    assert!(owed.contains(&(
        result["findings"][0]["player"].as_str().unwrap().into(),
        [result["chips"].as_i64().unwrap()]
    )));
    for cashier in &cashiers {
        assert_eq!(
            extract_columns(&cashier.wait_for_zero_balance(&environment)["accounts"], ["paid_out"]),
            owed
        );
    }
    assert!(
        environment
            .run("Cy", &["dispute", "check", &link, "--wait"])
            .expect_success()
            .starts_with("refunded: ")
    );
    [ada, bob]
        .into_iter()
        .for_each(|bot| bot.wait_for_exit().assert_exit(2, "the cashiers have closed the table"));
}

#[test]
fn cashier_catches_up_from_player_copy() {
    let environment = TestEnvironment::new();
    let mut host = environment.start_host("dealer", &[]);
    let mut cashiers = ["c1", "c2", "c3"]
        .map(|home| CashierProcess::start_cashier(&environment, home, &["--host", &host.url]));
    let link = environment.create_table(
        &host,
        &[&build_cashier_args(&cashiers)[..], &["--silence", "3600"]].concat(),
    );
    cashiers[0].process.kill_and_wait();
    let mut ada = environment.spawn_bot(&link, "Ada", &["--hands", "6"]);
    ada.wait_for_output("takes seat");
    [environment.spawn_bot(&link, "Bob", &["--hands", "6"]), ada]
        .into_iter()
        .for_each(|bot| drop(bot.wait_for_exit().expect_success()));
    host.process.kill_and_wait();
    cashiers.iter_mut().for_each(|cashier| cashier.process.kill_and_wait());
    cashiers[0].restart_cashier(&environment, "");

    environment
        .run("Ada", &["export", &link, "--own-copy", "--format", "ledger", "--out", "ada.ledger"])
        .expect_success();
    let raise = ["dispute", "raise", &link, "--bot", "Ada", "--reason", "game_aborted"];
    environment.run("Ada", &raise).assert_exit(3, "pending");
    let cashier_result = environment
        .run("Ada", &["dispute", "check", &link, "--bot", "Ada", "--json"])
        .parse_json()["findings"][0]
        .take();
    assert_eq!(
        cashier_result["head"],
        environment.verify_ledger("ada.ledger")["head"],
        "{cashier_result}"
    );
}

#[test]
fn rejects_invalid_cashier_configuration() {
    let environment = TestEnvironment::new();
    let host = environment.start_host("dealer", &[]);
    let cashier = CashierProcess::start_cashier(&environment, "cashier", &[]);
    let create_table =
        |flags: &[&str]| environment.run("dealer", &[&["table", "new", &host.url], flags].concat());
    create_table(&["--cashier", &cashier.url])
        .assert_exit(2, &format!("start it with --host {}", host.url));
    create_table(&["--cashier", &cashier.url, "--cashier", &cashier.url])
        .assert_exit(2, "named twice");
    create_table(&["--cashier", &cashier.url, "--quorum", "0"]).assert_exit(2, "quorum");
    create_table(&["--cashier", &host.url]).assert_exit(2, "the cashier at");
    environment
        .run("cashier", &["cashier", "--listen", &find_free_address()])
        .assert_exit(2, "another cashier is using");
    environment.run("nobody", &["cashier", "book"]).assert_exit(2, "no cashier's store");
    environment
        .run("dealer", &["dispute", "check", &create_table(&[]).expect_success()])
        .assert_exit(2, "no outside cashiers");
}

#[test]
fn three_cashiers_default_to_quorum_of_three() {
    let environment = TestEnvironment::new();
    let host = environment.start_host("dealer", &[]);
    let cashiers = ["c1", "c2", "c3"]
        .map(|home| CashierProcess::start_cashier(&environment, home, &["--host", &host.url]));
    let flags: Vec<_> = cashiers.iter().flat_map(|cashier| ["--cashier", &cashier.url]).collect();
    let link = environment.create_table(&host, &flags);
    assert_eq!(environment.fetch_view(&link)["terms"]["cashiers"]["quorum"], 3);
}
