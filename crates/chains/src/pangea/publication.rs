//! What Cutcard writes to a Verus identity about one of its tables.

use alloy_primitives::B256;
use cutcard_protocol::Table;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::{Value, json};

use super::records::BYTES_TYPE;
use super::{GameId, History, Identity, Key, Records, Update};

/// Maximum size of a serialized identity, in bytes.
pub const IDENTITY_LIMIT: usize = 5872;

/// A table's public keys, and its ledger's head after one page.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Publication {
    /// The table id.
    #[serde(with = "hex")]
    pub table: [u8; 32],
    /// The last page that the head covers.
    pub page: u64,
    /// The ledger's head.
    #[serde(with = "hex")]
    pub head: [u8; 32],
    /// The host's Ed25519 key.
    #[serde(with = "hex")]
    pub host: [u8; 32],
    /// The cashiers' keys.
    #[serde(serialize_with = "serialize_unprefixed_hex")]
    pub cashiers: Vec<B256>,
    /// The keys of the players who are seated.
    #[serde(serialize_with = "serialize_unprefixed_hex")]
    pub players: Vec<B256>,
}

fn serialize_unprefixed_hex<S: Serializer>(
    keys: &[B256],
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(keys.iter().map(hex::encode))
}

/// Why a publication cannot be written to an identity.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum PublishError {
    /// The identity would have this size, which exceeds the limit. The daemon would only report
    /// invalid JSON.
    #[error(
        "the identity would take about {0} bytes, and Verus allows {IDENTITY_LIMIT}: publish \
        fewer keys"
    )]
    TooLarge(usize),
    /// The update would take another program's records out of the identity's current view.
    #[error(
        "the identity holds other records, which an update would replace: publish to one that is \
        kept for Cutcard"
    )]
    InUse,
}

impl Publication {
    /// Returns the publication of the last closed page of `table`, if it has one.
    pub fn from_table(table: &Table) -> Option<Self> {
        let state = table.state();
        Some(Self {
            table: table.id().0,
            page: state.page.checked_sub(1)?,
            head: state.head.0,
            host: table.config().host.0,
            cashiers: table
                .config()
                .get_cashiers()
                .iter()
                .flat_map(|all| &all.members)
                .map(|one| one.id.0.into())
                .collect(),
            players: state.iter_occupants().map(|(_, occupant)| occupant.id.0.into()).collect(),
        })
    }

    /// Builds the argument of `updateidentity` that writes this publication to the identity
    /// `current`.
    pub fn build_update(&self, current: &Identity) -> Result<Value, PublishError> {
        let history = vec![Update { identity: current.clone(), height: 0 }];
        let existing =
            Records::decode(&History { fullyqualifiedname: String::new(), history }, &[]);
        if existing.records.iter().any(|record| record.key != Some(Key::Publication)) {
            return Err(PublishError::InUse);
        }
        let payload = json!(self).to_string();
        let size = estimate_base_size(current) + ENTRY_BYTES + payload.len();
        if size > IDENTITY_LIMIT {
            return Err(PublishError::TooLarge(size));
        }
        let key = Key::Publication.compute_id(Some(GameId(self.table))).to_string();
        let multimap = json!({ key: { BYTES_TYPE.as_str(): hex::encode(payload) } });
        Ok(json!({ "name": current.name, "parent": current.parent, "contentmultimap": multimap }))
    }
}

/// An entry's key, type, version and lengths.
const ENTRY_BYTES: usize = 51;

/// Returns an upper bound on the size of `identity` without its multimap: a signer may be a full
/// public key, and each hash is stored with its key.
fn estimate_base_size(identity: &Identity) -> usize {
    let signers = 34 * identity.primaryaddresses.len();
    let shielded = if identity.privateaddress.is_some() { 43 } else { 0 };
    125 + identity.name.len() + signers + 52 * identity.contentmap.len() + shielded
}
