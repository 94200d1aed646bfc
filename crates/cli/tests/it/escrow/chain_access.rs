//! The commands and the cashiers on rollups, across restarts, and at a table that cannot be played.

use cutcard_anvil::Behavior;
use cutcard_chains::escrow::{CHECKPOINT_INTERVAL_SECONDS, CONTRACT, Stage};
use cutcard_chains::{B256, U256};
use cutcard_client::cashiers;
use cutcard_rpc::evm::{Chain, Escrow};
use serde_json::json;

use super::fixture::{DEPOSIT, EscrowFixture, PLAYERS, get_payout_address, get_wallet};
use crate::cashiers::{block_on, wait_for_hands};
use crate::harness::{Process, wait_until};

/// Deposits for both players, and seats Ada. The third cashier is stopped, so the other two have
/// read both deposits.
fn seat_first_player(fixture: &mut EscrowFixture) -> Process {
    fixture.cashiers[2].process.kill_and_wait();
    for player in ["Ada", "Bob"] {
        fixture.run_deposit(player).expect_success();
    }
    fixture.anvil.mine_blocks(3);
    let mut ada = fixture.environment.spawn_bot(&fixture.link, "Ada", &[]);
    ada.wait_for_output("takes seat");
    ada
}

#[test]
fn deploys_deposits_and_withdraws_on_base() {
    let fixture =
        EscrowFixture::open_on_chain(Behavior::Base { estimates_on_pending: true }, true, &[]);
    fixture.run_deposit("Ada").expect_success();
    fixture.anvil.mine_blocks(3);
    assert_eq!(
        fixture.run_escrow("Ada", "withdraw", &["--unplayed"]).expect_success(),
        format!("Withdrew {DEPOSIT}")
    );
}

#[test]
fn cashier_resumes_deposit_scan_on_arbitrum() {
    let mut fixture =
        EscrowFixture::open_on_chain(Behavior::Arbitrum { height_offset: 1_000_000 }, false, &[]);
    let _ada = seat_first_player(&mut fixture);
    fixture.cashiers[0].process.kill_and_wait();
    let first_scan = fixture.proxy.take_requests("eth_getLogs");
    fixture.cashiers[0].restart_cashier(&fixture.environment, "");
    fixture.environment.spawn_bot(&fixture.link, "Bob", &[]).wait_for_output("takes seat");
    // A cashier's first query searches for the opening, and only a scan from the start repeats it.
    let opened_topic = &first_scan[0][0]["topics"][0];
    let queries = fixture.proxy.take_requests("eth_getLogs");
    assert!(queries.iter().all(|query| query[0]["topics"][0] != *opened_topic), "{queries:?}");
}

#[test]
fn cashier_discards_stored_scan_after_reorganisation() {
    let mut fixture = EscrowFixture::open(false, &[]);
    let _ada = seat_first_player(&mut fixture);
    fixture.cashiers[0].process.kill_and_wait();
    fixture.cashiers[1].process.kill_and_wait();
    let first_scan = fixture.proxy.take_requests("eth_getLogs");
    // Another deposit takes the number of Bob's, so only the block hash shows that the stored scan
    // is stale.
    fixture.anvil.reorg_blocks(4);
    let config = block_on(cashiers::fetch_table_config(&fixture.link.parse().unwrap())).unwrap();
    block_on(async {
        let chain = Chain::connect(fixture.anvil.url().parse().unwrap()).await.unwrap();
        let escrow = Escrow::from_config(chain, &config).await.unwrap();
        escrow
            .deposit_chips(
                &get_wallet(&fixture.anvil, "dealer"),
                B256::repeat_byte(9),
                get_payout_address("Cy"),
                1,
            )
            .await
            .unwrap();
    });
    fixture.cashiers[0].restart_cashier(&fixture.environment, "");
    let query = wait_until("an event query", || {
        fixture.proxy.take_requests("eth_getLogs").into_iter().next()
    });
    assert_eq!(
        query[0]["topics"][0], first_scan[0][0]["topics"][0],
        "the scan starts with the search for the opening"
    );
}

#[test]
fn cashier_submits_changed_balances_hourly() {
    // The rake changes the balances even if a pot is split.
    let rake_address = get_payout_address("(the rake)").to_string();
    let fixture =
        EscrowFixture::open(false, &["--ante", "10", "--rake", "1000", "--rake-to", &rake_address]);
    let _bots = fixture.seat_players(&["--strategy", "call"]);
    wait_for_hands(&fixture.link, 2);
    assert_eq!(fixture.fetch_status(PLAYERS[0])["page_on_chain"], json!(null));
    fixture.anvil.advance_time(CHECKPOINT_INTERVAL_SECONDS as u32);
    let status = wait_until("a checkpoint on the chain", || {
        Some(fixture.fetch_status(PLAYERS[0])).filter(|status| status["page_on_chain"].is_u64())
    });
    assert_eq!(status["account"]["withdrawable"], 0);
}

#[test]
fn rejects_deposit_while_host_is_unreachable() {
    let mut fixture = EscrowFixture::open(false, &[]);
    // The first deposit stores the table's configuration, so the second needs no host to read it.
    fixture.run_deposit("Ada").expect_success();
    fixture.host.process.kill_and_wait();
    fixture.run_deposit("Ada").assert_exit(2, "is not serving this table");
    assert_eq!(fixture.fetch_status("Ada")["account"]["deposited"], DEPOSIT);
}

#[test]
fn rejects_deposit_without_cashier_quorum() {
    let mut fixture = EscrowFixture::open(false, &[]);
    fixture.cashiers[1].process.kill_and_wait();
    fixture.cashiers[2].process.kill_and_wait();
    fixture.run_deposit("Ada").assert_exit(2, "1 cashiers confirm this table, and it needs 2");
    assert_eq!(fixture.fetch_balance(CONTRACT.address), U256::ZERO);
}

#[test]
fn rejects_deposit_at_closed_table() {
    let fixture = EscrowFixture::open(false, &[]);
    fixture.run_deposit("Ada").expect_success();
    fixture.environment.run("dealer", &["table", "close", &fixture.link]).expect_success();
    fixture.wait_for_stage(|stage| stage == Stage::Closed);
    fixture.run_deposit("Ada").assert_exit(2, "the table has closed");
}
