//! Stakes in the escrow, with real processes on a local chain.

mod chain_access;
mod fixture;
mod malicious_cashier;

use cutcard_chains::U256;
use cutcard_chains::escrow::{CONTRACT, Stage};
use cutcard_protocol::Event;
use cutcard_protocol::audit::audit_ledger;
use fixture::{DEPOSIT, EscrowFixture, PLAYERS, get_fault_hand_count, get_payout_address};
use serde_json::json;

use crate::cashiers::{extract_columns, fetch_balances, wait_for_hands};
use crate::harness::{Process, wait_until};

#[test]
fn withdraws_exact_amount_at_open_table() {
    let mut fixture = EscrowFixture::open(false, &[]);
    fixture
        .run_escrow("Ada", "deposit", &["5"])
        .assert_exit(2, "Any 2 of these 3 cashiers together can take all");
    assert_eq!(fixture.fetch_balance(CONTRACT.address), U256::ZERO);
    fixture
        .environment
        .spawn_bot(&fixture.link, "Cy", &[])
        .wait_for_exit()
        .assert_exit(2, "make a deposit");

    fixture.play_hands(30);
    fixture
        .run_escrow(
            "Ada",
            "deposit",
            &["5", "--yes", "--payout", &get_payout_address("Bob").to_string()],
        )
        .assert_exit(2, "cannot change");
    for name in PLAYERS {
        let check = ["dispute", "check", &fixture.link, "--bot", name, "--wait"];
        assert!(fixture.environment.run(name, &check).expect_success().starts_with("paid"));
    }
    fixture.cashiers[0].restart_cashier(&fixture.environment, "");
    for name in PLAYERS {
        fixture.run_escrow(name, "withdraw", &[]).assert_exit(0, "300 have not been played");
        assert_eq!(
            fixture.run_escrow(name, "withdraw", &["--unplayed"]).expect_success(),
            "Withdrew 300"
        );
    }
    assert_eq!(fixture.run_escrow("Ada", "withdraw", &[]).expect_success(), "Withdrew 0");
    let settlement = fetch_balances(&fixture.environment, &fixture.link);
    fixture.assert_paid_by(&settlement);
    let book = fixture.cashiers[0].wait_for_zero_balance(&fixture.environment)["accounts"].take();
    assert_eq!(extract_columns(&book, ["net"]), extract_columns(&settlement, ["net"]));

    // An exit at a table that is alive is cancelled, even though the chain has its newest
    // checkpoint.
    fixture.anvil.advance_time(3601);
    wait_until("an exit to start", || {
        let outcome = fixture.run_escrow("Ada", "exit", &[]);
        fixture.anvil.advance_time(if outcome.stderr.contains("Started the exit") {
            0
        } else {
            3601
        });
        outcome.stderr.contains("Started the exit").then_some(())
    });
    fixture.wait_for_stage(|stage| matches!(stage, Stage::Open { .. }));
}

#[test]
fn pays_token_and_rake_with_cashier_down() {
    let rake_address = get_payout_address("(the rake)").to_string();
    let mut fixture = EscrowFixture::open(
        true,
        &[
            "--blinds",
            "2/4",
            "--ante",
            "8",
            "--stack",
            "400",
            "--rake",
            "1000",
            "--rake-to",
            &rake_address,
        ],
    );
    fixture.cashiers[2].process.kill_and_wait();
    fixture.play_hands(get_fault_hand_count());
    fixture.close_and_withdraw();
    fixture.run_escrow("dealer", "withdraw", &["--rake"]).expect_success();
    let settlement = fetch_balances(&fixture.environment, &fixture.link);
    assert!(settlement[2]["net"].as_i64().unwrap() > 0, "{settlement}");
    fixture.assert_paid_by(&settlement);
}

#[test]
fn cashiers_refund_stack_and_deposit() {
    let mut fixture = EscrowFixture::open(false, &["--silence", "3", "--window", "1"]);
    PLAYERS.into_iter().for_each(|name| drop(fixture.run_deposit(name).expect_success()));
    fixture.anvil.mine_blocks(3);
    let mut ada = fixture.environment.spawn_bot(&fixture.link, "Ada", &[]);
    ada.wait_for_output("takes seat");
    ada.kill_and_wait();
    let raise =
        ["dispute", "raise", &fixture.link, "--bot", "Ada", "--reason", "no_payout", "--wait"];
    fixture
        .environment
        .run("Ada", &[&raise[..], &["--stay"]].concat())
        .assert_exit(1, "200 are still at the table");
    let output = fixture.environment.run("Ada", &raise).expect_success();
    assert!(output.starts_with("paid: 200"), "{output}");
    assert_eq!(
        fixture.run_escrow("Ada", "withdraw", &["--unplayed"]).expect_success(),
        format!("Withdrew {DEPOSIT}")
    );

    // The ledger has no account for Bob.
    fixture.host.process.kill_and_wait();
    assert_eq!(
        fixture.run_escrow("Bob", "withdraw", &["--unplayed"]).expect_success(),
        format!("Withdrew {DEPOSIT}")
    );
    assert_eq!(fixture.fetch_balance(CONTRACT.address), U256::ZERO);
}

#[test]
fn players_exit_without_host_or_cashiers() {
    let mut fixture = EscrowFixture::open(false, &[]);
    let mut bots = fixture.seat_players(&[]);
    wait_for_hands(&fixture.link, get_fault_hand_count() + 2);
    fixture.host.process.kill_and_wait();
    fixture.cashiers.iter_mut().for_each(|cashier| cashier.process.kill_and_wait());
    bots.iter_mut().for_each(Process::kill_and_wait);

    // All that is left is Bob's own copy, and at most its last hand lacks a checkpoint.
    fixture
        .environment
        .run(
            "Bob",
            &["export", &fixture.link, "--own-copy", "--format", "ledger", "--out", "bob.ledger"],
        )
        .expect_success();
    let mut certified = None;
    let report = audit_ledger(
        &std::fs::read(fixture.environment.resolve_path("bob.ledger")).unwrap()[..],
        |checked| {
            if checked.events.iter().any(|event| matches!(event, Event::Checkpointed(_))) {
                let initial_state = &checked.page.initial_state;
                certified = Some((
                    initial_state.hands,
                    json!(
                        initial_state.compute_settlement(&checked.table.config().settings).balances
                    ),
                ));
            }
        },
    );
    let (hands, settlement) = certified.unwrap();
    let played = report.unwrap().hands;
    assert!(hands + 1 >= played, "{hands} of {played}");
    assert!(hands >= get_fault_hand_count(), "{hands} of {played}");
    assert_eq!(fixture.run_escrow("Bob", "withdraw", &[]).expect_success(), "Withdrew 0");

    wait_until("the exit to start", || {
        fixture.anvil.advance_time(3601);
        fixture
            .run_escrow("Bob", "exit", &[])
            .expect_success()
            .contains("An exit is under way")
            .then_some(())
    });
    fixture.run_deposit("Bob").assert_exit(2, "an exit is under way");
    fixture.anvil.advance_time(3601);
    PLAYERS
        .into_iter()
        .for_each(|name| drop(fixture.run_escrow(name, "withdraw", &[]).expect_success()));
    fixture.assert_paid_by(&settlement);
}

#[test]
fn ignores_deposit_lost_in_reorganisation() {
    let mut fixture = EscrowFixture::open(false, &["--silence", "1", "--window", "1"]);
    fixture.run_deposit("Bob").expect_success();
    fixture.anvil.mine_blocks(3);
    fixture.run_deposit("Ada").expect_success();
    fixture.anvil.mine_blocks(2);
    let mut ada = fixture.environment.spawn_bot(&fixture.link, "Ada", &[]);
    wait_until("Ada's receipt to be open", || {
        let output = fixture
            .environment
            .run("auditor", &["export", &fixture.link, "--format", "json", "--out", "ledger.json"]);
        (output.exit_code == Some(0)
            && std::fs::read_to_string(fixture.environment.resolve_path("ledger.json"))
                .unwrap()
                .contains("Ada"))
        .then_some(())
    });
    // Bob's seat shows that the cashiers have read the chain with her deposit on it, one block
    // short.
    let mut bob = fixture.environment.spawn_bot(&fixture.link, "Bob", &[]);
    bob.wait_for_output("takes seat");
    fixture.anvil.reorg_blocks(3);
    fixture.anvil.mine_blocks(10);
    fixture.cashiers[0].restart_cashier(&fixture.environment, "");
    wait_until("Ada's receipt to expire", || (!ada.is_running()).then_some(()));
    ada.wait_for_exit().assert_exit(2, "have not confirmed a pay-in of 200");
    assert_eq!(fixture.fetch_status("Ada")["account"]["deposited"], 0);
    assert_eq!(
        fetch_balances(&fixture.environment, &fixture.link)
            .as_array()
            .unwrap()
            .iter()
            .map(|it| &it["name"])
            .collect::<Vec<_>>(),
        [&json!("Bob")]
    );

    // The host goes silent, and the cashiers close the vault.
    fixture.host.process.kill_and_wait();
    fixture.cashiers[2].process.kill_and_wait();
    fixture
        .environment
        .run(
            "Bob",
            &["dispute", "raise", &fixture.link, "--bot", "Bob", "--reason", "game_aborted"],
        )
        .assert_exit(3, "pending");
    wait_until("the closing checkpoint", || {
        bob.read_stderr().contains("the cashiers have closed").then_some(())
    });
    fixture.cashiers[0].restart_cashier(&fixture.environment, "");
    let output = fixture
        .environment
        .run("Bob", &["dispute", "check", &fixture.link, "--bot", "Bob", "--wait"])
        .expect_success();
    assert!(output.starts_with("refunded: 200"), "{output}");
    assert_eq!(
        fixture.run_escrow("Bob", "withdraw", &[]).expect_success(),
        format!("Withdrew {DEPOSIT}")
    );
}

#[test]
#[cfg(debug_assertions)]
fn releases_once_if_cashier_dies_submitting() {
    let mut fixture = EscrowFixture::open(false, &[]);
    fixture.run_deposit("Ada").expect_success();
    fixture.anvil.mine_blocks(3);
    fixture.cashiers[2].process.kill_and_wait();
    let mut ada = fixture.environment.spawn_bot(&fixture.link, "Ada", &[]);
    ada.wait_for_output("takes seat");
    // The second cashier still signs, but has no coin for gas.
    fixture.anvil.call_method(
        "anvil_setBalance",
        json!([fixture::get_wallet(&fixture.anvil, "c2").address(), "0x0"]),
    );
    fixture.cashiers[0].restart_cashier(&fixture.environment, "before-release");
    ada.send_signal("TERM");
    ada.wait_for_exit().expect_success();
    fixture.cashiers[0].process.wait_for_output("crashing at before-release");
    assert_eq!(fixture.fetch_status("Ada")["account"]["withdrawable"], 0);
    fixture.cashiers[0].restart_cashier(&fixture.environment, "after-release");
    fixture.cashiers[0].process.wait_for_output("crashing at after-release");
    fixture.cashiers[0].restart_cashier(&fixture.environment, "");

    let output = fixture
        .environment
        .run("Ada", &["dispute", "check", &fixture.link, "--bot", "Ada", "--wait"])
        .expect_success();
    assert!(output.starts_with("paid: 200"), "{output}");
    assert_eq!(
        fixture.cashiers[0].wait_for_zero_balance(&fixture.environment)["accounts"][0]["payments"],
        1
    );
    assert_eq!(
        fixture.anvil.call_method(
            "eth_getTransactionCount",
            json!([fixture::get_wallet(&fixture.anvil, "c1").address(), "latest"])
        ),
        "0x1"
    );
    assert_eq!(fixture.run_escrow("Ada", "withdraw", &[]).expect_success(), "Withdrew 200");
}
