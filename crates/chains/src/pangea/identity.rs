//! A Verus identity and its updates, as the daemon's RPC gives them.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

use super::Id;

/// One version of an identity.
#[derive(Clone, Debug, Deserialize)]
pub struct Identity {
    /// The first label of its name.
    pub name: String,
    /// The identity's i-address.
    pub identityaddress: Id,
    /// The id of the rest of its name.
    pub parent: Id,
    /// The addresses that can sign for it.
    pub primaryaddresses: Vec<String>,
    /// Its hashes, by key.
    #[serde(default)]
    pub contentmap: BTreeMap<String, Value>,
    /// What this update wrote, by key. Each update replaces all of it.
    #[serde(default)]
    pub contentmultimap: BTreeMap<Id, Value>,
    /// Its shielded address.
    pub privateaddress: Option<String>,
}

/// One update of an identity.
#[derive(Clone, Debug, Deserialize)]
pub struct Update {
    /// The identity as the update left it.
    pub identity: Identity,
    /// Height of the update's block. `getidentity` calls it `blockheight`.
    #[serde(alias = "blockheight")]
    pub height: u64,
}

/// The reply to `getidentityhistory`. Unlike the accumulated view, it shows values that were later
/// hidden.
#[derive(Clone, Debug, Deserialize)]
pub struct History {
    /// The identity's fully qualified name.
    pub fullyqualifiedname: String,
    /// The updates, oldest first.
    pub history: Vec<Update>,
}
