//! Checkpoint construction, EIP-712 hashing and quorum selection.

use std::collections::BTreeMap;

use alloy_primitives::{Address, B256, FixedBytes};
use alloy_sol_types::{SolStruct, eip712_domain};
use cutcard_protocol::funding;
use k256::ecdsa::VerifyingKey;

use super::abi::Escrow::submitCall;
use super::{CONTRACT, Checkpoint, Line, Terms};

/// An ECDSA signature in EVM encoding: `r`, low `s`, then 27 or 28.
pub type Signature = FixedBytes<65>;

/// Why the escrow would refuse a checkpoint.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum CheckpointError {
    /// Two lines have the same identity and payout address.
    #[error("the checkpoint lists {0} twice")]
    Repeated(B256),
    /// A line's payout address can never be paid.
    #[error("the payout address of {0} is zero or the escrow's own")]
    Unpayable(B256),
    /// Balances and cash-outs do not equal the pay-ins.
    #[error("balances and cash-outs add up to {out} chips, but {paid_in} were paid in")]
    Unbalanced {
        /// The sum of balances and cash-outs.
        out: u128,
        /// The sum of pay-ins.
        paid_in: u128,
    },
    /// The checkpoint names the vault of other terms.
    #[error("the checkpoint is for another table, or for other terms")]
    OtherVault,
    /// The quorum is not reached.
    #[error("{signed} cashiers have signed the checkpoint, and it needs {quorum}")]
    TooFewSignatures {
        /// Number of distinct cashiers that signed.
        signed: usize,
        /// Number of signatures required.
        quorum: u8,
    },
}

/// A checkpoint with a quorum of cashier signatures, sorted by signer address as the contract
/// requires.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SignedCheckpoint(submitCall);

impl Checkpoint {
    /// Sorts `lines` into canonical order, so that every cashier signs the same bytes, and checks
    /// that they balance.
    pub fn new(
        vault: B256,
        page: u64,
        head: B256,
        closing: bool,
        mut lines: Vec<Line>,
    ) -> Result<Self, CheckpointError> {
        let account = |line: &Line| (line.identity, line.payout);
        lines.sort_unstable_by_key(account);
        if let Some(pair) = lines.windows(2).find(|pair| account(&pair[0]) == account(&pair[1])) {
            return Err(CheckpointError::Repeated(pair[0].identity));
        }
        if let Some(line) = lines.iter().find(|line| !can_be_paid(line.payout)) {
            return Err(CheckpointError::Unpayable(line.identity));
        }
        let out =
            lines.iter().map(|line| u128::from(line.balance) + u128::from(line.cashedOut)).sum();
        let paid_in = lines.iter().map(|line| u128::from(line.paidIn)).sum();
        if out != paid_in {
            return Err(CheckpointError::Unbalanced { out, paid_in });
        }
        Ok(Self { vault, page, head, closing, lines })
    }

    /// Returns the EIP-712 digest that cashiers sign. It binds `chain_id`, the contract and,
    /// through the vault id, the table. It is derived from the Solidity types, and equals
    /// [`funding::Checkpoint::compute_evm_digest`], which needs a table configuration and no ABI
    /// library.
    pub fn compute_digest(&self, chain_id: u64) -> B256 {
        self.eip712_signing_hash(&eip712_domain! {
            name: "Cutcard escrow",
            version: "1",
            chain_id: chain_id,
            verifying_contract: CONTRACT.address,
        })
    }

    /// Selects a quorum from `signatures`. Invalid, duplicate and non-cashier signatures are
    /// skipped, so a malicious cashier cannot invalidate the quorum of the others.
    pub fn collect_quorum(
        self,
        chain_id: u64,
        terms: &Terms,
        signatures: &[Signature],
    ) -> Result<SignedCheckpoint, CheckpointError> {
        if self.vault != terms.compute_vault_id() {
            return Err(CheckpointError::OtherVault);
        }
        let digest = self.compute_digest(chain_id);
        let signed = signatures
            .iter()
            .filter_map(|signature| Some((recover_address(digest, signature)?, signature)));
        let cashiers: BTreeMap<_, _> =
            signed.filter(|(signer, _)| terms.cashiers.contains(signer)).collect();
        if cashiers.len() < terms.quorum.into() {
            return Err(CheckpointError::TooFewSignatures {
                signed: cashiers.len(),
                quorum: terms.quorum,
            });
        }
        let signatures =
            cashiers.into_values().take(terms.quorum.into()).map(|signature| (*signature).into());
        Ok(SignedCheckpoint(submitCall { checkpoint: self, signatures: signatures.collect() }))
    }
}

impl SignedCheckpoint {
    /// Returns the signed checkpoint.
    pub fn get_checkpoint(&self) -> &Checkpoint {
        &self.0.checkpoint
    }

    /// Returns the arguments of the contract's `submit`.
    pub fn as_submit_call(&self) -> &submitCall {
        &self.0
    }
}

/// Returns whether the escrow can pay `address`. A ledger must reject any other payout address,
/// because one such line makes the contract reject every checkpoint.
pub fn can_be_paid(address: Address) -> bool {
    address != Address::ZERO && address != CONTRACT.address
}

/// Returns the EVM address of `key`.
pub fn derive_address(key: &VerifyingKey) -> Address {
    funding::Address::from_public_key(key).0.into()
}

fn recover_address(digest: B256, signature: &Signature) -> Option<Address> {
    funding::recover_address(digest.0, &funding::EvmSignature(signature.0))
        .map(|address| address.0.into())
}
