//! The registration of a table with a cashier.

use serde::{Deserialize, Serialize};

use crate::config::Address;
use crate::primitives::{Hash, Id, Identity, Signature};

/// The response to `GET /api/cashier`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CashierInfo {
    /// The cashier's public key.
    pub id: Id,
    /// The cashier's format version.
    pub version: u16,
    /// The chain on which the cashier signs for escrows, if any.
    pub chain: Option<ChainInfo>,
}

/// A cashier's chain and signing address.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct ChainInfo {
    /// The EVM chain id.
    pub id: u64,
    /// The address with which the cashier signs.
    pub address: Address,
}

/// A table link signed by its owner, so that nobody else can redirect the table's cashiers to
/// another host address.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CashierRegistration {
    /// The table's link.
    pub link: String,
    /// The owner in the table's configuration.
    pub owner: Id,
    /// The owner's signature on `link`.
    pub signature: Signature,
}

impl CashierRegistration {
    /// Signs `link` as `owner`.
    pub fn new(owner: &Identity, link: String) -> Self {
        Self { owner: owner.id(), signature: owner.sign(Self::compute_digest(&link)), link }
    }

    fn compute_digest(link: &str) -> Hash {
        Hash::with_domain("cutcard/enrolment", &link)
    }

    /// Whether `owner` signed `link`.
    pub fn is_signed(&self) -> bool {
        self.owner.has_signed(Self::compute_digest(&self.link), &self.signature)
    }
}
