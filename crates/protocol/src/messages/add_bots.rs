//! An owner's request for house bots.

use serde::{Deserialize, Serialize};

use crate::config::VerifiedTableConfig;
use crate::primitives::{Hash, Identity, Signature};

/// A signed, idempotent request that the host seat house bots at a table.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct AddBotsRequest {
    /// The total number of house bots requested.
    pub bots: u8,
    /// The signature of the owner in the table's configuration.
    pub signature: Signature,
}

impl AddBotsRequest {
    /// Signs a request for `bots` house bots at `table`.
    pub fn new(owner: &Identity, table: Hash, bots: u8) -> Self {
        Self { bots, signature: owner.sign(Self::compute_digest(table, bots)) }
    }

    fn compute_digest(table: Hash, bots: u8) -> Hash {
        Hash::with_domain("cutcard/summons", &(table, bots))
    }

    /// Whether the owner in `config` signed the request.
    pub fn is_signed(&self, config: &VerifiedTableConfig) -> bool {
        config.owner.has_signed(Self::compute_digest(config.id(), self.bots), &self.signature)
    }
}
