//! Verifies cashiers' signatures on a checkpoint.

use serde::Serialize;

use super::Checkpoint;
use crate::config::{EvmSignature, VerifiedTableConfig, recover_address};
use crate::entry::{Attestation, Body, Entry, Signers};
use crate::primitives::{AttestationViolation, Hash, Id, Violation, require};

impl Checkpoint {
    /// Checks that the `digest` that `cashier` attests is this checkpoint's, and that the escrow
    /// contract would accept `evm_signature`. Without an escrow there must be no such signature.
    pub(crate) fn check_attested(
        &self,
        config: &VerifiedTableConfig,
        cashier: Id,
        digest: Hash,
        evm_signature: Option<&EvmSignature>,
    ) -> Result<(), Violation> {
        require!(
            digest == self.compute_digest(),
            AttestationViolation::WrongCheckpoint { page: self.page }
        );
        let expected_signer = config
            .get_cashiers()
            .and_then(|cashiers| cashiers.members[cashiers.index_of(cashier)?].address);
        let signer = evm_signature
            .zip(self.compute_evm_digest(config))
            .and_then(|(signature, digest)| recover_address(digest, signature));
        require!(
            signer == expected_signer && evm_signature.is_some() == expected_signer.is_some(),
            AttestationViolation::InvalidEvmSignature { page: self.page }
        );
        Ok(())
    }

    /// Returns the index of the cashier that signed `entry`, if it attests this checkpoint.
    pub(crate) fn find_signer_index(
        &self,
        config: &VerifiedTableConfig,
        entry: &Entry,
    ) -> Option<usize> {
        let Body::Attest { attestation: Attestation::Checkpoint { digest, evm, .. }, .. } =
            &entry.body
        else {
            return None;
        };
        let cashier_index = config.find_cashier_index(entry.author)?;
        self.check_attested(config, entry.author, *digest, evm.as_deref()).ok()?;
        let is_signed =
            entry.author.has_signed(entry.compute_digest(config.id()), &entry.signature);
        is_signed.then_some(cashier_index)
    }
}

/// A checkpoint with its cashiers' attestations. Verifying it needs only the table configuration.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Certificate {
    /// The attested checkpoint.
    pub checkpoint: Checkpoint,
    /// One [`Attestation::Checkpoint`] entry for each signer.
    #[serde(rename = "words")]
    pub attestations: Vec<Entry>,
}

impl Certificate {
    /// Checks that every attestation is valid, and that their signers are a quorum.
    pub fn verify(&self, config: &VerifiedTableConfig) -> Result<(), Violation> {
        require!(
            config.get_cashiers().is_some() && self.checkpoint.table == config.id(),
            AttestationViolation::CertificateForOtherTable
        );
        let mut signers = Signers::default();
        for entry in &self.attestations {
            let cashier_index = self.checkpoint.find_signer_index(config, entry);
            require!(
                cashier_index.is_some_and(|index| signers.insert(index)),
                AttestationViolation::InvalidCertificateSignature
            );
        }
        require!(
            signers.is_quorum(config),
            AttestationViolation::CertificateBelowQuorum {
                signer_count: signers.len(),
                quorum: config.get_quorum()
            }
        );
        Ok(())
    }

    /// Iterates over the attestations' signatures for the escrow contract.
    pub fn evm_signatures(&self) -> impl Iterator<Item = &EvmSignature> {
        self.attestations.iter().filter_map(|entry| match &entry.body {
            Body::Attest { attestation: Attestation::Checkpoint { evm, .. }, .. } => evm.as_deref(),
            _ => None,
        })
    }

    /// Returns the sort key of this certificate. One with a higher rank supersedes it.
    pub fn get_rank(&self) -> (bool, u64) {
        (self.checkpoint.closing, self.checkpoint.page)
    }
}
