//! Audits of `bet` games read from a mock daemon.

use cutcard_chains::pangea::{Evidence, Records, audit_game};
use cutcard_protocol::Verdict::{self, Incomplete, Invalid, Valid};
use serde_json::{Value, json};

use super::daemon::{Chain, Daemon, derive_id};
use super::game::{
    CASHIER, GAME, Game, TABLE, build_heads_up_game, format_player_name, format_txid, parse_cards,
    write_record,
};

fn build_three_way_game(turns: &'static str, winners: &[usize], payouts: [i64; 3]) -> Game {
    let holes = vec!["Kc Kd", "Ac Ad", "Qc Qd"];
    Game {
        stakes: vec![50, 20, 50],
        turns,
        holes,
        winners: winners.into(),
        payouts: payouts.into(),
        ..build_heads_up_game()
    }
}

/// Asserts the `verdict`, the outcomes of the checks that did not pass, and that a finding contains
/// `message`.
#[track_caller]
fn assert_audit(chain: Chain, verdict: Verdict, outcomes: Value, message: &str) {
    let daemon = Daemon::with_chain(chain);
    let report =
        daemon.runtime.block_on(daemon.create_client().audit_game(TABLE, None, 0)).unwrap();
    let mut checks = json!(report.checks);
    checks.as_object_mut().unwrap().retain(|_, outcome| outcome != "passed");
    assert_eq!(checks, outcomes, "{report:?}");
    assert_eq!(report.verdict, verdict, "{report:?}");
    assert!(json!(report.findings).to_string().contains(message), "{report:?}");
}

/// Changes the last version of one of a writer's keys in place, as if it had been written so.
fn modify_record(chain: &mut Chain, writer: &str, key: &str, change: impl FnOnce(&mut Value)) {
    let key = derive_id(&format!("chips.vrsc::poker.{key}.{GAME}")).to_string();
    let mut updates = chain.identities.get_mut(&derive_id(writer)).unwrap().iter_mut().rev();
    let stored = &mut updates
        .find_map(|update| update["identity"]["contentmultimap"].get_mut(&key))
        .unwrap()[0];
    let mut value =
        serde_json::from_slice(&hex::decode(stored.as_str().unwrap()).unwrap()).unwrap();
    change(&mut value);
    *stored = json!(hex::encode(value.to_string()));
}

#[test]
fn accepts_folds_timeouts_and_odd_chips() {
    let walk = build_three_way_game("0 bet 1, 1 bet 2, 2 timeout, 0 fold", &[1], [49, 21, 50]);
    assert_audit(walk.build_chain(), Valid, json!({}), "timed out");
    let turns = "0 bet 1, 1 bet 2, 2 call, 0 fold / 0 check, 1 check, 2 check / 1 check, 2 check \
    / 1 check, 2 check";
    let split =
        Game { board: "Ts Js Qs Ks As", ..build_three_way_game(turns, &[1, 2], [49, 20, 50]) };
    assert_audit(split.build_chain(), Valid, json!({}), "the cashier keeps the 1 odd chips");
    let shove = Game {
        turns: "0 bet 1, 1 bet 2, 0 allin 49, 1 call / 0 check /  / ",
        payouts: vec![0, 100],
        ..build_heads_up_game()
    };
    assert_audit(shove.build_chain(), Valid, json!({}), "prompted with nothing to decide");
}

#[test]
fn reports_illegal_bets() {
    for (turns, message) in [
        (
            "0 bet 1, 1 bet 2, 0 raise 2, 1 call",
            "round 0, p_0.poker@ (seat 0): raise to 3 is below the minimum of 4",
        ),
        ("0 bet 1, 1 bet 2, 0 raise -5", "`raise` of -5 is no bet"),
        ("0 bet 1, 1 bet 2, 0 check", "puts in 0 with 1 to call"),
        ("0 bet 1, 1 bet 0", "posted 0 for a blind of 2"),
        ("0 bet 1, 1 bet 2, 0 call / 1 check", "it was the turn of p_0"),
        ("0 bet 1, 1 bet 2, 0 raise 9 / 0 check", "ended round 0 before p_1"),
        ("0 bet 1, 1 bet 2, 0 fold / 0 bet 5", "puts in 5 with no turn"),
        ("0 bet 1, 1 bet 2, 0 silent", "before the timeout"),
    ] {
        assert_audit(
            Game { turns, ..build_heads_up_game() }.build_chain(),
            Invalid,
            json!({ "bets": "failed", "winner": "unchecked" }),
            message,
        );
    }
    for (field, value, message) in [
        ("player_funds", json!([38, 40]), "the dealer has stacks of [38, 40]"),
        ("last_action_str", json!("fold"), "took a timely `check` for a fold"),
    ] {
        let mut chain = build_heads_up_game().build_chain();
        modify_record(&mut chain, TABLE, "t_betting_state", |prompt| prompt[field] = value);
        assert_audit(chain, Invalid, json!({ "bets": "failed", "winner": "unchecked" }), message);
    }
}

#[test]
fn rejects_wrong_winner_or_side_pot() {
    let wrong = Game { winners: vec![0], payouts: vec![62, 38], ..build_heads_up_game() };
    assert_audit(wrong.build_chain(), Invalid, json!({ "winner": "failed" }), "it should be [1]");
    let all_in = |payouts| {
        build_three_way_game("0 bet 1, 1 bet 2, 2 allin 50, 0 call, 1 call /  /  / ", &[1], payouts)
            .build_chain()
    };
    assert_audit(all_in([60, 60, 0]), Valid, json!({}), "");
    assert_audit(
        all_in([0, 120, 0]),
        Invalid,
        json!({ "winner": "failed" }),
        "gets 120 chips, and is due 60",
    );
}

#[test]
fn rejects_board_mismatch_or_repeated_card() {
    let mut chain = build_heads_up_game().build_chain();
    modify_record(&mut chain, &format_player_name(0), "p_decoded_card", |it| {
        it["decoded_cards"][5]["card_value"] = json!(parse_cards("Kh")[0])
    });
    assert_audit(
        chain,
        Invalid,
        json!({ "board": "failed" }),
        "saw Kh as the river, and the table 3d",
    );
    let twice = Game { holes: vec!["Kc Kd", "Ac Js"], ..build_heads_up_game() };
    assert_audit(
        twice.build_chain(),
        Invalid,
        json!({ "cards": "failed", "winner": "unchecked" }),
        "both have Js",
    );
    let mut chain = build_heads_up_game().build_chain();
    modify_record(&mut chain, &format_player_name(0), "p_holecards_reveal", |it| {
        it["hole_cards"][0] = json!(52)
    });
    assert_audit(
        chain,
        Invalid,
        json!({ "cards": "failed", "winner": "unchecked" }),
        "has card 52",
    );
}

#[test]
fn rejects_inconsistent_payouts() {
    let overpaid = Game { payouts: vec![38, 5000], ..build_heads_up_game() };
    assert_audit(
        overpaid.build_chain(),
        Invalid,
        json!({ "payouts": "failed", "winner": "failed" }),
        "pays out 5038 chips, and 100 were",
    );

    let mut chain = build_heads_up_game().build_chain();
    chain.transactions.get_mut(&format_txid(1)).unwrap()["vout"][0]["value"] = json!(0.1);
    assert_audit(
        chain,
        Invalid,
        json!({ "payouts": "failed" }),
        "got 50 chips, and paid the cashier for 10",
    );

    let mut chain = build_heads_up_game().build_chain();
    modify_record(&mut chain, TABLE, "t_player_info", |it| {
        it["player_info"][1] = json!(format!("{}_{}_1", format_player_name(1), format_txid(0)))
    });
    assert_audit(chain, Invalid, json!({ "payouts": "failed" }), "cite the same pay-in");

    let mut chain = build_heads_up_game().build_chain();
    modify_record(&mut chain, CASHIER, "c_settlement_result", |it| {
        it["payout_txs"][1] = json!("failed")
    });
    assert_audit(chain, Invalid, json!({ "payouts": "failed" }), "did not pay p_1");
}

#[test]
fn rejects_revised_record() {
    let mut chain = build_heads_up_game().build_chain();
    write_record(
        &mut chain,
        &format_player_name(1),
        "p_holecards_reveal",
        json!({ "game_id": GAME, "hole_cards": parse_cards("Ah As") }),
    );
    assert_audit(
        chain,
        Invalid,
        json!({ "revisions": "failed" }),
        "p_1.poker@ changed its p_holecards_reveal",
    );

    let mut chain = build_heads_up_game().build_chain();
    modify_record(&mut chain, TABLE, "t_settlement_info", |order| order["pot"] = json!(1));
    assert_audit(
        chain,
        Invalid,
        json!({ "revisions": "failed" }),
        "t1.poker@ changed its t_settlement_info",
    );
}

#[test]
fn reports_missing_data_as_unchecked() {
    let open = ["bets", "board", "cards", "winner", "payouts"]
        .map(|check| (check.to_owned(), json!("unchecked")));
    let unfinished =
        Game { turns: "0 bet 1, 1 bet 2, 0 silent", payouts: vec![], ..build_heads_up_game() };
    assert_audit(unfinished.build_chain(), Incomplete, Value::from_iter(open), "is still to act");

    let unshown = Game { holes: vec!["Kc Kd"], ..build_heads_up_game() };
    assert_audit(
        unshown.build_chain(),
        Incomplete,
        json!({ "winner": "unchecked" }),
        "every live hand",
    );

    let mut chain = build_heads_up_game().build_chain();
    chain.transactions.clear();
    assert_audit(chain, Incomplete, json!({ "payouts": "unchecked" }), "was not found");

    let mut chain = build_heads_up_game().build_chain();
    chain.identities.remove(&derive_id(&format_player_name(1)));
    let faults = json!({
        "records": "unchecked", "bets": "unchecked", "board": "unchecked", "winner": "unchecked",
    });
    assert_audit(chain, Incomplete, faults, "the identity of p_1.poker@ (seat 1) was not found");
}

#[test]
fn late_response_leaves_winner_unchecked() {
    let mut chain =
        Game { winners: vec![0], payouts: vec![62, 38], ..build_heads_up_game() }.build_chain();
    modify_record(&mut chain, TABLE, "t_betting_state", |prompt| {
        prompt["timeout_blocks"] = json!(1)
    });
    assert_audit(
        chain,
        Incomplete,
        json!({ "winner": "unchecked" }),
        "unless a late answer was a timeout",
    );
}

/// Sets each field of each record of a game in turn to values that no honest writer would.
#[test]
fn mutated_records_do_not_panic() {
    let chain = build_three_way_game(
        "0 bet 1, 1 bet 2, 2 allin 50, 0 call, 1 call /  /  / ",
        &[1],
        [60, 60, 0],
    )
    .build_chain();
    let records = |name: &str| {
        let history =
            json!({ "fullyqualifiedname": name, "history": chain.identities[&derive_id(name)] });
        Records::decode(&serde_json::from_value(history).unwrap(), &[GAME])
    };
    let others = (0..3)
        .map(format_player_name)
        .chain([CASHIER.into()])
        .map(|name| (name.clone(), records(&name)))
        .collect();
    let honest =
        Evidence { game: GAME, table: records(TABLE), others, pay_ins: Default::default() };
    fn iter_fields_mut(evidence: &mut Evidence) -> impl Iterator<Item = &mut Value> {
        let writers = evidence.others.values_mut().chain([&mut evidence.table]);
        let records = writers.flat_map(|writer| &mut writer.records);
        records
            .filter_map(|record| record.value.as_object_mut())
            .flat_map(|fields| fields.values_mut())
    }
    let numbers = [0, 9, 255, -1, i64::MAX, i64::MIN].map(Value::from);
    let lists = numbers.each_ref().map(|number| json!([number, number, number]));
    let mut invalid = 0;
    for field in 0..iter_fields_mut(&mut honest.clone()).count() {
        for value in numbers.iter().chain(&lists).chain([&json!([]), &json!("raise")]) {
            let mut evidence = honest.clone();
            *iter_fields_mut(&mut evidence).nth(field).unwrap() = value.clone();
            invalid += usize::from(audit_game(&evidence).verdict == Invalid);
        }
    }
    assert!(invalid > 100, "{invalid}");
}
