//! Verus names, and the decoding of what identities hold.

use std::assert_matches;

use cutcard_chains::pangea::payload::{self, Seating};
use cutcard_chains::pangea::{GameId, GameState, History, Id, Key, NameError, Records};
use serde::Deserialize;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

fn derive_id(name: &str) -> Id {
    Id::from_name(name, "VRSC").unwrap()
}

/// Returns the `x…` address under which the daemon indexes `id`.
fn format_index_address(id: Id) -> String {
    const INDEX_VERSION: u8 = 137;
    let body = [&[INDEX_VERSION][..], &id.0].concat();
    let checksum = Sha256::digest(Sha256::digest(&body));
    bs58::encode([&body[..], &checksum[..4]].concat()).into_string()
}

fn decode(multimap: Value) -> Records {
    let address = derive_id("p1@");
    let parent = derive_id("VRSC@");
    let identity = json!({
        "name": "p1", "identityaddress": address, "parent": parent, "primaryaddresses": [],
        "contentmultimap": multimap,
    });
    let history = json!({
        "fullyqualifiedname": "p1.VRSC@", "history": [{ "identity": identity, "height": 5 }],
    });
    Records::decode(&History::deserialize(history).unwrap(), &[])
}

#[test]
fn derives_known_addresses_from_names() {
    assert_eq!(derive_id("VRSC@").to_string(), "i5w5MuNik5NtLcYmNzcvaoixooEebB6MGV");
    assert_eq!(derive_id("chips@").to_string(), "iJ3WZocnjG9ufv7GKUA4LijQno5gTMb7tP");
    assert_eq!(
        derive_id("vrsc::data.type.bytevector").to_string(),
        "iKMhRLX1JHQihVZx2t2pAWW2uzmK6AzwW3"
    );
    assert_eq!(derive_id("Chips.VRSC@"), derive_id("chips@"));
    assert_eq!(derive_id("chips.vrsc.@"), derive_id("chips@"));
    assert_eq!(derive_id("data.type.string"), derive_id("vrsc::data.type.string.vrsc"));
    assert_eq!(derive_id(&"a".repeat(64)), derive_id(&"a".repeat(70)));
}

#[test]
fn rejects_invalid_name_or_address() {
    for name in ["", "@", "a..b@", " a@", "a/b@", "a  b@", "a\tb@", "::x", "a::", "a::b::c"] {
        assert_matches!(Id::from_name(name, "VRSC"), Err(NameError::Label { .. }), "{name}");
    }
    assert_eq!(Id::from_name("a@b@", "VRSC"), Err(NameError::SecondAt));
    assert_eq!("i5w5MuNik5NtLcYmNzcvaoixooEebB6MGV".parse(), Ok(derive_id("VRSC@")));
    for text in [
        "i5w5MuNik5NtLcYmNzcvaoixooEebB6MGW",
        &format_index_address(derive_id("VRSC@")),
        "",
        &"z".repeat(99),
    ] {
        assert!(text.parse::<Id>().is_err(), "{text}");
    }
}

#[test]
fn keys_round_trip_by_address_and_name() {
    let game = GameId([7; 32]);
    let mut multimap = json!({ Key::GameIds.compute_id(None).to_string(): [game] });
    for key in Key::iter_all() {
        assert_eq!(key.to_string().parse(), Ok(key));
        multimap[key.compute_id(Some(game)).to_string()] = json!([hex::encode("{}")]);
    }
    let records = decode(multimap);
    assert_eq!(records.list_games(), [game]);
    assert!(Key::iter_all().all(|key| records.iter_versions(key, Some(game)).count() == 1));
    assert_eq!(
        Key::DealerDeck(Some(0)).compute_id(Some(game)),
        derive_id(&format!("chips.vrsc::poker.t_d_p1_deck.{game}"))
    );
}

#[test]
fn identifies_dispute_result_from_payload() {
    let game = GameId([7; 32]);
    let value = hex::encode(json!({ "game_id": game, "player_id": "p1.poker@" }).to_string());
    let key = derive_id(&format!("chips.vrsc::poker.c_dispute_result.{game}.p1.poker"));
    let records = decode(json!({ key.to_string(): [value] }));
    assert_eq!(records.iter_versions(Key::DisputeResult, Some(game)).count(), 1);
}

#[test]
fn decodes_bare_and_wrapped_values() {
    let bytes = derive_id("vrsc::data.type.bytevector").to_string();
    let text = derive_id("vrsc::data.type.string").to_string();
    let values = json!([
        hex::encode("[1]"),
        { bytes: hex::encode_upper("[2]") },
        { text: "abcd" },
        "00ff",
        { "x": 1 },
    ]);
    let records = decode(json!({ derive_id("other").to_string(): values }));
    let values: Vec<_> =
        records.records.into_iter().map(|record| (record.key, record.value)).collect();
    assert_eq!(
        values,
        [json!([1]), json!([2]), json!("abcd"), json!("00ff"), json!({ "x": 1 })]
            .map(|it| (None, it))
    );
}

#[test]
fn decodes_bet_payloads() {
    let seating = Seating::deserialize(json!("sg_d.poker@_abc_3")).unwrap();
    assert_eq!(seating.name.as_str(), "sg_d.poker@");
    assert_eq!(seating.payin_tx.as_str(), "abc");
    assert_eq!(seating.seat, 3);
    assert_eq!(payload::coins_to_chips(0.499_999_999), 50);
    for number in 0..14 {
        assert_eq!(u8::from(GameState::try_from(number).unwrap()), number);
    }
    assert_eq!(GameState::try_from(13).unwrap().to_string(), "G_SETTLEMENT_COMPLETE_BY_CASHIER");
    assert!(GameState::try_from(14).is_err());
}

mod external_datasets {
    use cutcard_chains::pangea::Update;

    use super::*;

    fn load_list(file: &str, field: &str) -> Vec<Value> {
        let directory =
            std::env::var("CUTCARD_DATA").expect("CUTCARD_DATA names the data set directory");
        let json: Value =
            serde_json::from_slice(&std::fs::read(format!("{directory}/pangea/{file}")).unwrap())
                .unwrap();
        json[field].as_array().unwrap().clone()
    }

    fn assert_other_forms_match(id: Id, expected: &Value) {
        let reversed = hex::encode(id.0.into_iter().rev().collect::<Vec<_>>());
        assert!(
            expected.get("indexid").is_none_or(|index| *index == format_index_address(id)),
            "{expected}"
        );
        assert!(expected.get("hash160result").is_none_or(|hash| *hash == reversed), "{expected}");
    }

    #[test]
    #[ignore = "reads the outside data sets: cargo xtask test-data DIR"]
    fn matches_published_name_address_pairs() {
        let pairs = load_list("vdxf.json", "vectors");
        assert!(pairs.len() > 300);
        for pair in pairs {
            let text = |field: &str| pair[field].as_str().unwrap();
            let id = match text("kind") {
                "key" => Id::from_key_name(text("name"), text("root")).unwrap(),
                "identity" => Id::from_identity_name(text("name"), text("root")).unwrap(),
                _ => text("parent").parse::<Id>().unwrap().derive_child(text("name")),
            };
            assert_eq!(id.to_string(), text("id"), "{pair}");
            assert_other_forms_match(id, &pair);
        }
    }

    #[test]
    #[ignore = "reads the outside data sets: cargo xtask test-data DIR"]
    fn decodes_captured_replies() {
        let mut values = Vec::new();
        for capture in load_list("captured-rpc.json", "captures") {
            let name = capture["command"].as_str().unwrap().rsplit(' ').next().unwrap();
            let result = &capture["result"];
            if result.get("vdxfid").is_some() {
                assert_eq!(result["vdxfid"], derive_id(name).to_string());
                assert_other_forms_match(derive_id(name), result);
            } else {
                let history = vec![Update::deserialize(result).unwrap()];
                let records =
                    Records::decode(&History { fullyqualifiedname: name.into(), history }, &[]);
                assert_eq!(records.address, Id::from_name(name, "VRSCTEST").ok());
                values.extend(records.records.into_iter().map(|record| (record.key, record.value)));
            }
        }
        let expected = ["sg777_d", "biz_d", "02cf30c7cdcc4c3e0000803f6f12833a"];
        assert_eq!(values, expected.map(|value| (Some(Key::Dealers), json!(value))));
    }
}
