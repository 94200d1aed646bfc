//! The parameters of each tool. Their doc comments are the descriptions that a model reads.

use cutcard_protocol::{Decision, Form};
use cutcard_rules::Chips;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ListTables {
    /// The address of a host whose directory of public tables to list too
    pub directory: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct OpenTable {
    /// The host's address, such as http://127.0.0.1:7352
    pub host_url: String,
    /// The game and house rules; anything can be left out. Give a model a long clock, such as 120
    #[serde(default)]
    #[serde(rename = "terms")]
    pub options: Form,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct JoinTable {
    /// The table's link
    pub link: String,
    /// The name to play under. The same name is the same player next time [default: agent]
    pub name: Option<String>,
    /// The chips to buy [default: the table's usual stack]
    pub buy_in: Option<Chips>,
    /// Leave after being dealt this many hands
    pub hands: Option<u64>,
    /// Accept raised stakes up to this big blind; above it you sit out
    /// [default: the stakes at which you join]
    pub max_big_blind: Option<Chips>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SelectTable {
    /// The table's link, if you are at more than one
    pub link: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct WaitForTurn {
    /// The table's link, if you are at more than one
    pub link: Option<String>,
    /// The most seconds to wait, up to 600 [default: 45]
    pub seconds: Option<u64>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Act {
    /// The table's link, if you are at more than one
    pub link: Option<String>,
    /// The `id` of the turn that this answers
    pub turn: u64,
    /// Such as {"action": "call"}, which also checks, or {"action": "raise", "to": 12}
    #[serde(deserialize_with = "deserialize_decision")]
    #[schemars(with = "Decision")]
    pub decision: Decision,
}

/// Accepts `4.0` for 4, as the protocol of external bots does.
fn deserialize_decision<'de, D: serde::Deserializer<'de>>(
    deserializer: D,
) -> Result<Decision, D::Error> {
    let mut value = Value::deserialize(deserializer)?;
    cutcard_client::exec::normalize_integers(&mut value);
    serde_json::from_value(value).map_err(serde::de::Error::custom)
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Say {
    /// The table's link, if you are at more than one
    pub link: Option<String>,
    /// One line of up to 280 characters, which everyone at the table sees
    pub text: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Verify {
    /// A table's link, or the path of a ledger file
    pub source: String,
}
