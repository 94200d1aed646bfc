//! Domain-separated SHA-256, which produces every digest that is signed.

use std::{fmt, io, str::FromStr};

use borsh::{BorshDeserialize, BorshSerialize};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::FormatVersion;

/// A SHA-256 hash. A table id is the hash of the table's configuration.
#[derive(
    Clone,
    Copy,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    BorshSerialize,
    BorshDeserialize,
    Serialize,
    Deserialize,
)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(type = "string"))]
pub struct Hash(#[serde(with = "hex")] pub [u8; 32]);

/// The version in every input of [`Hash::with_domain`]. Stored names and seeds depend on it, so it
/// never changes.
const FIXED_DOMAIN_VERSION: u16 = 1;

impl Hash {
    /// Hashes `value` under `domain`, for a use that no table's format affects, such as a file name
    /// or a seed. The result is the same in every release.
    pub fn with_domain(domain: &str, value: &impl BorshSerialize) -> Self {
        Self::with_version_number(FIXED_DOMAIN_VERSION, domain, value)
    }

    /// Hashes `value` under `domain`, as a part of a ledger in format `version`.
    pub(crate) fn with_format(
        version: FormatVersion,
        domain: &str,
        value: &impl BorshSerialize,
    ) -> Self {
        match version {
            // The Borsh encoding of each ledger type is its format 1 encoding.
            FormatVersion::V1 => Self::with_version_number(version.to_number(), domain, value),
        }
    }

    /// Computes `sha256(domain ‖ version ‖ value)`, each in its Borsh encoding. `domain` has a
    /// length prefix, so no two domains share an input.
    fn with_version_number(version: u16, domain: &str, value: &impl BorshSerialize) -> Self {
        let mut hasher = Hasher(Sha256::new());
        borsh::to_writer(&mut hasher, &(domain, version, value)).expect("the value is encodable");
        Self(hasher.0.finalize().into())
    }

    /// Computes the chain's head after `page`, from the previous head and the page's final
    /// `log_hash`.
    pub(crate) fn compute_next_head(self, page: u64, log_hash: Hash) -> Self {
        Self(
            Sha256::new()
                .chain_update(self.0)
                .chain_update(page.to_le_bytes())
                .chain_update(log_hash.0)
                .finalize()
                .into(),
        )
    }
}

/// Streams an encoding into SHA-256 without buffering it.
struct Hasher(Sha256);

impl io::Write for Hasher {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.update(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl fmt::Display for Hash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&hex::encode(self.0))
    }
}

impl fmt::Debug for Hash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl FromStr for Hash {
    type Err = hex::FromHexError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        hex::FromHex::from_hex(text).map(Self)
    }
}
