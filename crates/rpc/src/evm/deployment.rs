//! Deployment and verification of contracts at their deterministic addresses.

use alloy_primitives::{Address, U256};
use cutcard_chains::{Contract, DEPLOYER};

use super::{Chain, Error, Receipt, Wallet};

impl Chain {
    /// Deploys `contract` at its deterministic address. Returns `None` if it is already deployed.
    pub async fn deploy_contract(
        &self,
        wallet: &Wallet,
        contract: &Contract,
    ) -> Result<Option<Receipt>, Error> {
        if self.get_code(contract.address).await? == contract.runtime {
            return Ok(None);
        }
        if self.get_code(DEPLOYER).await?.is_empty() {
            return Err(Error::NoDeployer);
        }
        let receipt =
            self.send_transaction(wallet, DEPLOYER, U256::ZERO, &contract.deployment).await?;
        self.check_contract(contract, contract.address).await?;
        Ok(Some(receipt))
    }

    /// Checks that `address` is the deterministic address of `contract`, and that it has the
    /// expected code.
    pub async fn check_contract(&self, contract: &Contract, address: Address) -> Result<(), Error> {
        if address != contract.address {
            return Err(Error::WrongAddress {
                name: contract.name,
                expected: contract.address,
                found: address,
            });
        }
        if self.get_code(address).await? == contract.runtime {
            Ok(())
        } else {
            Err(Error::NotDeployed(contract.name))
        }
    }
}
