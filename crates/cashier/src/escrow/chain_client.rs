//! The cashier's node and key.

use std::sync::Arc;
use std::time::Duration;

use cutcard_chains::escrow::Terms;
use cutcard_protocol::funding::{Address, ChainInfo, EvmSignature, EvmSigner};
use cutcard_protocol::{Id, VerifiedTableConfig};
use cutcard_rpc::evm::{Chain, Wallet};

use crate::error::Error;

/// A cashier's connection to a chain.
#[derive(Clone)]
pub struct ChainClient {
    /// The node, whose responses are trusted.
    pub chain: Chain,
    /// Signs checkpoints, and pays the gas to submit them.
    pub wallet: Arc<Wallet>,
    /// The interval between reads of each table's vault.
    pub poll_interval: Duration,
}

impl ChainClient {
    pub(crate) fn get_chain_info(&self) -> ChainInfo {
        ChainInfo { id: self.chain.id(), address: Address(self.wallet.address().into()) }
    }

    /// Returns `client` with the terms of the table's vault, or `None` if the table has no escrow.
    /// Fails unless `client` has the chain and the key that `config` lists for `cashier_id`.
    pub(crate) fn resolve_escrow_terms(
        client: Option<&Self>,
        config: &VerifiedTableConfig,
        cashier_id: Id,
    ) -> Result<Option<(Self, Terms)>, Error> {
        let Some((cashiers, escrow)) = config.get_cashiers().zip(config.get_escrow()) else {
            return Ok(None);
        };
        let expected_address = cashiers
            .members
            .iter()
            .find(|member| member.id == cashier_id)
            .and_then(|member| member.address);
        let client = client
            .filter(|client| {
                let info = client.get_chain_info();
                info.id == escrow.chain_id && Some(info.address) == expected_address
            })
            .ok_or(Error::WrongChainAccount {
                chain_id: escrow.chain_id,
                address: expected_address.unwrap_or(Address::ZERO),
            })?;
        Ok(Some((client.clone(), Terms::from_config(config)?)))
    }

    /// Creates the function that signs checkpoints for the vault with `terms`.
    pub(crate) fn create_signer(&self, terms: Terms) -> EvmSigner {
        let wallet = self.wallet.clone();
        let chain_id = self.chain.id();
        Box::new(move |checkpoint| {
            EvmSignature(wallet.sign_checkpoint(chain_id, &terms.convert_checkpoint(checkpoint)).0)
        })
    }
}
