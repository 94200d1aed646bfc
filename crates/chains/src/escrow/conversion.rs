//! Conversion of a table's configuration and checkpoints to the contract's types.

use alloy_primitives::{Address, B256};
use cutcard_protocol::VerifiedTableConfig;
use cutcard_protocol::funding::{self, Certificate};

use super::{CONTRACT, Checkpoint, CheckpointError, Line, Signature, SignedCheckpoint, Terms};

/// Why a table's escrow configuration cannot be used.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum EscrowConfigError {
    /// The table uses play chips.
    #[error("this table has no escrow")]
    NoEscrow,
    /// The configuration names an unknown contract, which could steal deposits.
    #[error("the charter names the contract {0}, and Cutcard's escrow is at \
    {expected}", expected = CONTRACT.address)]
    OtherContract(Address),
    /// The node or the wallet is on another chain.
    #[error("the table is on chain {expected}, and this is chain {found}")]
    OtherChain {
        /// Chain id in the table configuration.
        expected: u64,
        /// Chain id that the node reports.
        found: u64,
    },
    /// The contract's address has no code, or other code.
    #[error("Cutcard's escrow contract is not deployed on this chain")]
    OtherCode,
}

fn to_evm_address(address: funding::Address) -> Address {
    address.0.into()
}

impl Terms {
    /// Returns the terms of the vault of `config`.
    pub fn from_config(config: &VerifiedTableConfig) -> Result<Self, EscrowConfigError> {
        let (cashiers, escrow) =
            config.get_cashiers().zip(config.get_escrow()).ok_or(EscrowConfigError::NoEscrow)?;
        if to_evm_address(escrow.contract) != CONTRACT.address {
            return Err(EscrowConfigError::OtherContract(to_evm_address(escrow.contract)));
        }
        Ok(Self {
            table: config.id().0.into(),
            token: to_evm_address(escrow.token),
            chipSize: escrow.chip_size,
            timeout: escrow.timeout,
            window: escrow.window,
            quorum: cashiers.quorum,
            cashiers: cashiers
                .members
                .iter()
                .filter_map(|member| member.address)
                .map(to_evm_address)
                .collect(),
        })
    }

    /// Like [`Self::from_config`], but also checks the node's `chain_id`, and the `code` that it
    /// returns for [`CONTRACT`]'s address. Call it before any deposit.
    pub fn from_config_checked(
        config: &VerifiedTableConfig,
        chain_id: u64,
        code: &[u8],
    ) -> Result<Self, EscrowConfigError> {
        let terms = Self::from_config(config)?;
        let expected = config.get_escrow().map_or(0, |escrow| escrow.chain_id);
        match chain_id {
            found if found != expected => Err(EscrowConfigError::OtherChain { expected, found }),
            _ if code != &CONTRACT.runtime[..] => Err(EscrowConfigError::OtherCode),
            _ => Ok(terms),
        }
    }

    /// Converts a ledger's `checkpoint` to the contract's type.
    pub fn convert_checkpoint(&self, checkpoint: &funding::Checkpoint) -> Checkpoint {
        let line = |line: &funding::CheckpointAccount| Line {
            identity: line.id.0.into(),
            payout: to_evm_address(line.payout),
            balance: line.balance,
            paidIn: line.paid_in,
            cashedOut: line.cashed_out,
            refunded: line.refunded,
        };
        let funding::Checkpoint { page, head, closing, accounts: ref lines, .. } = *checkpoint;
        Checkpoint {
            vault: self.compute_vault_id(),
            page,
            head: B256::from(head.0),
            closing,
            lines: lines.iter().map(line).collect(),
        }
    }

    /// Converts a ledger's `certificate` to a checkpoint that can be submitted.
    pub fn convert_certificate(
        &self,
        chain_id: u64,
        certificate: &Certificate,
    ) -> Result<SignedCheckpoint, CheckpointError> {
        let Checkpoint { vault, page, head, closing, lines } =
            self.convert_checkpoint(&certificate.checkpoint);
        let signatures: Vec<Signature> =
            certificate.evm_signatures().map(|signature| signature.0.into()).collect();
        Checkpoint::new(vault, page, head, closing, lines)?.collect_quorum(
            chain_id,
            self,
            &signatures,
        )
    }
}
