//! A Cutcard table under Pangea's keys: `cutcard show` and `cutcard pangea publish`.

use cutcard_chains::pangea::payload::{BettingAction, PlayerDeck, PlayerInfo, SettlementInfo};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::{OWN_IDENTITY, start_daemon_with};
use crate::cashiers::CashierProcess;
use crate::harness::TestEnvironment;

fn play_match(flags: &str) -> TestEnvironment {
    let environment = TestEnvironment::new();
    let command = format!("arena --seats 3 --hands 2 --seed 1 --out t.ledger {flags}");
    environment.run("host", &command.split_whitespace().collect::<Vec<_>>()).expect_success();
    environment
}

/// Every value that a key had on an identity in hand 1.
fn read_key_values<T: DeserializeOwned>(
    environment: &TestEnvironment,
    id: &str,
    key: &str,
) -> Vec<T> {
    let view = environment
        .run(
            "host",
            &["show", "t.ledger", "--hand", "1", "--id", id, "--key", key, "--all", "--json"],
        )
        .parse_json();
    let records = view["identities"][0]["records"].as_array().cloned().unwrap_or_default();
    records
        .into_iter()
        .map(|mut record| serde_json::from_value(record["value"].take()).unwrap())
        .collect()
}

#[test]
fn hand_maps_to_pangea_states_and_payloads() {
    let environment = play_match("--strategy call");
    let states = read_key_values::<Value>(&environment, "table", "t_game_info");
    let states: Vec<_> = states.iter().map(|info| &info["game_state"]).collect();
    assert_eq!(states, [2, 3, 4, 7, 9, 7, 9, 7, 9, 7, 9, 10, 11, 12]);
    assert_eq!(
        read_key_values::<Value>(&environment, "cashier", "t_game_info"),
        [json!({ "game_state": 13 })]
    );

    let seats = read_key_values::<PlayerInfo>(&environment, "table", "t_player_info").remove(0);
    let order = read_key_values::<SettlementInfo>(&environment, "table", "t_settlement_info")
        .pop()
        .unwrap();
    assert_eq!(&order.status[..], "completed");
    assert_eq!(order.pot, 6);
    assert_eq!(order.settle_amounts.iter().sum::<i64>(), seats.payin_amounts.iter().sum::<i64>());
    for (seat, name) in order.player_ids.iter().enumerate() {
        let added: i64 = read_key_values::<BettingAction>(&environment, name, "p_betting_action")
            .iter()
            .map(|it| it.amount)
            .sum();
        let deck = read_key_values::<PlayerDeck>(&environment, name, "player_deck").remove(0);
        assert_eq!(added, 2);
        assert_eq!(deck.id as usize, seat);
        assert_eq!(deck.pubkey.len(), 64);
        assert_eq!(deck.cardinfo.len(), 52);
        assert_eq!(read_key_values::<Value>(&environment, name, "p_holecards_reveal").len(), 1);
        let decoded = read_key_values::<Value>(&environment, name, "p_decoded_card").pop().unwrap();
        let known: Vec<_> = decoded["decoded_cards"]
            .as_array()
            .unwrap()
            .iter()
            .map(|it| it["card_value"].is_u64())
            .collect();
        assert_eq!(known, [false, false, true, true, true, true, true]);
    }

    assert!(
        environment.run("host", &["show", "t.ledger"]).expect_success().starts_with("hand 2, ")
    );
    environment.run("host", &["show", "t.ledger", "--hand", "3"]).assert_exit(2, "no hand 3");
    environment
        .run("host", &["show", "t.ledger", "--id", "Zed"])
        .assert_exit(2, "only: dealer, table, cashier");
}

#[test]
fn idle_table_shows_seated_players() {
    let environment = TestEnvironment::new();
    let host = environment.start_host("host", &[]);
    let link = environment.create_table(&host, &[]);
    assert!(environment.run("host", &["show", &link]).expect_success().contains("G_TABLE_STARTED"));
    let mut bot = environment.spawn_bot(&link, "Ann", &[]);
    bot.wait_for_output("takes seat");
    assert!(
        environment
            .run("host", &["show", &link, "--id", "ann"])
            .expect_success()
            .contains("p_join_request")
    );
}

#[test]
fn external_cashier_settles_under_own_key() {
    let environment = TestEnvironment::new();
    let daemon = start_daemon_with(json!({}));
    let host = environment.start_host("host", &[]);
    let cashier = CashierProcess::start_cashier(&environment, "cashier", &["--host", &host.url]);
    let link = environment.create_table(&host, &["--cashier", &cashier.url]);
    let key = environment.run("cashier", &["id"]).expect_success();
    let bots = ["Ann", "Bob"].map(|name| environment.spawn_bot(&link, name, &["--hands", "2"]));
    bots.into_iter().for_each(|bot| drop(bot.wait_for_exit().expect_success()));
    environment.run("host", &["export", &link, "--out", "t.ledger"]).expect_success();

    assert_eq!(read_key_values::<Value>(&environment, &key, "c_settlement_result").len(), 1);
    assert_eq!(
        read_key_values::<Value>(&environment, "table", "t_table_info")[0]["cashier_id"],
        key
    );
    assert_eq!(daemon.run(&["publish", &link, OWN_IDENTITY]).0, 0);
    assert!(daemon.run(&["print", OWN_IDENTITY]).1.contains(&format!(r#""cashiers":["{key}"]"#)));
}

#[test]
fn publishes_head_of_verified_ledger() {
    let environment = play_match("--deal referee");
    let daemon = start_daemon_with(json!({}));
    let path = environment.resolve_path("t.ledger");
    let report = environment.verify_ledger("t.ledger");
    assert_eq!(daemon.run(&["publish", &path, OWN_IDENTITY]).0, 0);

    let ledger = std::fs::read(&path).unwrap();
    std::fs::write(&path, &ledger[..ledger.len() - 1]).unwrap();
    assert_eq!(daemon.run(&["publish", &path, OWN_IDENTITY]).0, 3);

    let printed: Value =
        serde_json::from_str(&daemon.run(&["print", OWN_IDENTITY, "--json"]).1).unwrap();
    let [record] = &printed["records"].as_array().unwrap()[..] else { panic!("{printed}") };
    assert_eq!(
        [&record["value"]["table"], &record["value"]["head"]],
        [&report["table"], &report["head"]]
    );
}
