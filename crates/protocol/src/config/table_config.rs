//! The configuration that heads every ledger: the host, the owner and the settings.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Cashiers, EscrowSettings, GameSettings};
use crate::primitives::{
    ConfigViolation, FormatVersion, Hash, Id, Identity, Signature, Violation, require,
};

/// The immutable definition of a table. Its hash is the table id, so a link commits to all of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct TableConfig {
    /// The identity that orders the log and reports the time.
    pub host: Id,
    /// The initial owner.
    pub owner: Id,
    /// The games and the house rules.
    #[serde(rename = "terms")]
    pub settings: GameSettings,
    /// Random bytes, so that no two tables share an id.
    pub nonce: Hash,
}

impl TableConfig {
    /// Computes the table id in format 1. [`VerifiedTableConfig::id`] is the id in any format.
    pub fn id(&self) -> Hash {
        self.compute_id(FormatVersion::V1)
    }

    fn compute_id(&self, version: FormatVersion) -> Hash {
        Hash::with_format(version, "cutcard/charter", self)
    }

    /// Returns the external cashiers, if the table has any.
    pub fn get_cashiers(&self) -> Option<&Cashiers> {
        self.settings.cashiers.as_deref()
    }

    /// Returns the index of `id` among the table's cashiers.
    pub fn find_cashier_index(&self, id: Id) -> Option<usize> {
        self.get_cashiers()?.index_of(id)
    }

    /// Returns the escrow's settings, if the stakes are in one.
    pub fn get_escrow(&self) -> Option<&EscrowSettings> {
        self.get_cashiers()?.escrow.as_ref()
    }

    /// Returns the number of cashier signatures required, which is 0 without cashiers.
    pub fn get_quorum(&self) -> usize {
        self.get_cashiers().map_or(0, |cashiers| cashiers.quorum.into())
    }
}

/// A table configuration with its host's signature.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct SignedTableConfig {
    /// The configuration, which is not yet verified.
    #[serde(rename = "charter")]
    pub config: TableConfig,
    /// The host's signature on the table id.
    pub signature: Signature,
}

impl SignedTableConfig {
    /// Signs `config` in format 1 as its `host`.
    pub fn new(config: TableConfig, host: &Identity) -> Self {
        Self::sign_in_format(FormatVersion::V1, config, host)
    }

    fn sign_in_format(version: FormatVersion, config: TableConfig, host: &Identity) -> Self {
        Self { signature: host.sign(config.compute_id(version)), config }
    }

    /// As [`SignedTableConfig::verify_in_format`], for data that names no version: format 1.
    pub fn verify(self) -> Result<VerifiedTableConfig, Violation> {
        self.verify_in_format(FormatVersion::V1)
    }

    /// Checks the settings and the host's signature. The signature covers `format_version`, so a
    /// table cannot be presented in another format.
    pub fn verify_in_format(
        self,
        format_version: FormatVersion,
    ) -> Result<VerifiedTableConfig, Violation> {
        let id = self.config.compute_id(format_version);
        require!(
            self.config.host.has_signed(id, &self.signature),
            ConfigViolation::InvalidHostSignature
        );
        self.config.settings.check_validity()?;
        Ok(VerifiedTableConfig(Arc::new(VerifiedData { id, format_version, signed: self })))
    }
}

/// A verified table configuration, with the table's id and format. Clones share the data.
#[derive(Clone, Debug)]
pub struct VerifiedTableConfig(Arc<VerifiedData>);

#[derive(Debug)]
struct VerifiedData {
    id: Hash,
    format_version: FormatVersion,
    signed: SignedTableConfig,
}

impl VerifiedTableConfig {
    /// Returns the table id.
    pub fn id(&self) -> Hash {
        self.0.id
    }

    /// Returns the format of the table's ledger.
    pub fn format_version(&self) -> FormatVersion {
        self.0.format_version
    }

    /// Returns the configuration with the host's signature, as a ledger's header has it.
    pub fn as_signed(&self) -> &SignedTableConfig {
        &self.0.signed
    }
}

impl std::ops::Deref for VerifiedTableConfig {
    type Target = TableConfig;

    fn deref(&self) -> &TableConfig {
        &self.as_signed().config
    }
}

/// An owner's signed request that a host create a table. Repeating it creates no second table.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct CreateTableRequest {
    /// The configuration that the host is asked to sign.
    #[serde(rename = "charter")]
    pub config: TableConfig,
    /// The owner's signature on `config`.
    pub signature: Signature,
}

impl CreateTableRequest {
    /// Signs a request that `host` create a table with `settings`.
    pub fn new(
        owner: &Identity,
        host: Id,
        settings: GameSettings,
        rng: &mut impl rand::CryptoRng,
    ) -> Self {
        let mut nonce = Hash::default();
        rng.fill_bytes(&mut nonce.0);
        let config = TableConfig { host, owner: owner.id(), settings, nonce };
        Self { signature: owner.sign(Self::compute_digest(&config)), config }
    }

    fn compute_digest(config: &TableConfig) -> Hash {
        Hash::with_format(FormatVersion::LATEST, "cutcard/petition", config)
    }

    /// Checks the request, and signs its configuration as `host` in the latest format.
    pub fn sign_as_host(self, host: &Identity) -> Result<VerifiedTableConfig, Violation> {
        let Self { config, signature } = self;
        require!(config.host == host.id(), ConfigViolation::WrongHost);
        require!(
            config.owner.has_signed(Self::compute_digest(&config), &signature),
            ConfigViolation::InvalidOwnerSignature
        );
        SignedTableConfig::sign_in_format(FormatVersion::LATEST, config, host)
            .verify_in_format(FormatVersion::LATEST)
    }
}
