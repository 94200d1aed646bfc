//! A compiled EVM contract, and the one address at which it is trusted.

use alloy_primitives::{Address, B256, Bytes, address};
use serde::Deserialize;

/// The deterministic deployment proxy, which anyone can put at this address on any chain. It runs
/// `CREATE2` on its calldata: a salt, then creation code.
pub const DEPLOYER: Address = address!("0x4e59b44847b379578588920cA78FbF26c0B4956C");

/// A contract as `cargo xtask contracts` compiled it.
#[derive(Debug)]
pub struct Contract {
    /// The name used in error messages.
    pub name: &'static str,
    /// The address on every chain. Matching runtime code is not sufficient, because another
    /// constructor could install the same code over forged storage. A `CREATE2` address also
    /// commits to the constructor.
    pub address: Address,
    /// The code that must be found at the address.
    pub runtime: Bytes,
    /// The calldata that makes [`DEPLOYER`] create it.
    pub deployment: Bytes,
}

impl Contract {
    pub(crate) fn from_artifact(name: &'static str, artifact: &str) -> Self {
        #[derive(Deserialize)]
        struct Artifact {
            creation: Bytes,
            runtime: Bytes,
        }
        let Artifact { creation, runtime } =
            serde_json::from_str(artifact).expect("xtask wrote the artifact");
        let address = DEPLOYER.create2_from_code(B256::ZERO, &creation);
        Self {
            name,
            address,
            runtime,
            deployment: [B256::ZERO.as_slice(), &creation].concat().into(),
        }
    }
}
