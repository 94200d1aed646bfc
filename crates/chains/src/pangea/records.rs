//! All that an identity has written, with its keys named and its values decoded.

use std::collections::{BTreeSet, HashMap};
use std::sync::LazyLock;

use serde::Serialize;
use serde_json::Value;

use super::{GameId, History, Id, Key};

const ROOTS: [&str; 2] = ["VRSC", "VRSCTEST"];

/// The type of every value that `bet` and Cutcard write.
pub(super) static BYTES_TYPE: LazyLock<String> =
    LazyLock::new(|| compute_data_type_id("bytevector"));
static TEXT_TYPE: LazyLock<String> = LazyLock::new(|| compute_data_type_id("string"));

fn compute_data_type_id(name: &str) -> String {
    Id::from_key_name(&format!("vrsc::data.type.{name}"), "VRSC")
        .expect("the name is well formed")
        .to_string()
}

/// One value that was written under one key.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Record {
    /// Height of the update that wrote it.
    pub height: u64,
    /// The key's address.
    pub address: Id,
    /// The key, unless it is one that neither Pangea nor Cutcard defines.
    pub key: Option<Key>,
    /// The game in the key's suffix.
    pub game: Option<GameId>,
    /// Its JSON if the bytes are JSON, other bytes in hex, text as it is, and any other type as the
    /// daemon gave it.
    pub value: Value,
}

/// An identity's records, oldest first. A value that only repeats its key's last one is left out.
#[derive(Clone, Debug, Serialize)]
pub struct Records {
    /// The identity's fully qualified name.
    pub name: String,
    /// Its id, if it has been updated at all.
    pub address: Option<Id>,
    /// The decoded values, oldest first.
    pub records: Vec<Record>,
}

impl Records {
    /// Decodes `history`. A key's address is a hash that includes its game id, so candidate ids are
    /// taken from the identity's own records and from `games`.
    pub fn decode(history: &History, games: &[GameId]) -> Self {
        let mut records: Vec<Record> = Vec::new();
        let mut latest = HashMap::new();
        let game_ids = Key::GameIds.compute_id(None);
        for update in &history.history {
            for (&address, values) in &update.identity.contentmultimap {
                for value in values.as_array().map_or(std::slice::from_ref(values), Vec::as_slice) {
                    let value = decode_value(value, address != game_ids);
                    if latest.get(&address).is_none_or(|&last: &usize| records[last].value != value)
                    {
                        latest.insert(address, records.len());
                        records.push(Record {
                            height: update.height,
                            address,
                            key: None,
                            game: None,
                            value,
                        });
                    }
                }
            }
        }
        let names = build_key_index(&records, games);
        for record in &mut records {
            if let Some(&(key, game)) = names.get(&record.address) {
                record.key = Some(key);
                record.game = game;
            }
        }
        let address = history.history.last().map(|update| update.identity.identityaddress);
        Self { name: history.fullyqualifiedname.clone(), address, records }
    }

    /// The versions of one key, oldest first.
    pub fn iter_versions(&self, key: Key, game: Option<GameId>) -> impl Iterator<Item = &Record> {
        self.records.iter().filter(move |record| record.key == Some(key) && record.game == game)
    }

    /// The games that it has announced, oldest first.
    pub fn list_games(&self) -> Vec<GameId> {
        self.iter_versions(Key::GameIds, None)
            .filter_map(|record| extract_game_id(&record.value))
            .collect()
    }
}

fn decode_value(value: &Value, may_be_json: bool) -> Value {
    let wrapped = |kind: &str| value.as_object().filter(|object| object.len() == 1)?.get(kind);
    match wrapped(&BYTES_TYPE).unwrap_or(value).as_str().map(hex::decode) {
        Some(Ok(bytes)) => {
            let json = serde_json::from_slice(&bytes)
                .ok()
                .filter(|json: &Value| json.is_object() || json.is_array());
            json.filter(|_| may_be_json).unwrap_or_else(|| hex::encode(bytes).into())
        }
        _ => wrapped(&TEXT_TYPE).unwrap_or(value).clone(),
    }
}

fn extract_game_id(value: &Value) -> Option<GameId> {
    value.as_str()?.parse().ok()
}

/// Indexes every key that `records` could be stored under, by address.
fn build_key_index(records: &[Record], games: &[GameId]) -> HashMap<Id, (Key, Option<GameId>)> {
    let mut names = HashMap::new();
    let mut games: BTreeSet<_> = games.iter().copied().collect();
    for Record { value, .. } in records {
        games.extend(
            extract_game_id(value)
                .or_else(|| extract_game_id(&value["game_id"]))
                .or_else(|| extract_game_id(&value["table"])),
        );
        if let (Some(game), Some(player)) =
            (extract_game_id(&value["game_id"]), value["player_id"].as_str())
        {
            let ids =
                ROOTS.iter().flat_map(|root| Key::compute_dispute_result_id(game, player, root));
            names.extend(ids.map(|id| (id, (Key::DisputeResult, Some(game)))));
        }
    }
    let registrations = ROOTS
        .iter()
        .flat_map(|root| Id::from_key_name(&Key::RegistrationInfo.format_full_name(None), root));
    names.extend(registrations.map(|id| (id, (Key::RegistrationInfo, None))));
    for game in games.into_iter().map(Some).chain([None]) {
        names.extend(Key::iter_all().map(|key| (key.compute_id(game), (key, game))));
    }
    names
}
