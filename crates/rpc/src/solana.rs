//! The Solana JSON-RPC methods that a crawl uses, all at the commitment `finalized`.

use cutcard_chains::fastpoker::{AccountInfo, Address, Signature, Transaction};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::json;

use crate::jsonrpc::{Client, Error};

/// Maximum number of signatures in one response.
pub const MAX_PAGE_SIZE: usize = 1000;

/// A Solana node.
pub struct Node(pub Client);

/// One transaction in an address's history.
#[derive(Debug, Deserialize)]
pub struct SignatureInfo {
    /// The first signature, which identifies the transaction.
    pub signature: Signature,
    /// Present if it failed.
    pub err: Option<IgnoredAny>,
}

impl Node {
    /// Lists the transactions that reference `address`, newest first, between the exclusive bounds
    /// `before` and `until`. Providers return short pages, so only an empty page marks the end.
    pub async fn list_signatures(
        &self,
        address: Address,
        before: Option<&str>,
        until: Option<&str>,
    ) -> Result<Vec<SignatureInfo>, Error> {
        let mut options = json!({ "commitment": "finalized", "limit": MAX_PAGE_SIZE });
        for (name, signature) in [("before", before), ("until", until)] {
            if let Some(signature) = signature {
                options[name] = signature.into();
            }
        }
        self.0.call_method("getSignaturesForAddress", (address, options)).await
    }

    /// Returns the transaction with `signature`, of any version, if the node has it.
    pub async fn get_transaction(&self, signature: &str) -> Result<Option<Transaction>, Error> {
        // The node refuses a transaction above this version, and anyone can send one that lists a
        // table. The node decodes the wire format itself, and `Transaction` tolerates a message
        // layout that it does not know.
        let options = json!({
            "commitment": "finalized",
            "encoding": "json",
            "maxSupportedTransactionVersion": u8::MAX,
        });
        self.0.call_method("getTransaction", (signature, options)).await
    }

    /// Returns the data of the account at `address`, if it exists and belongs to `program`.
    pub async fn get_account_data(
        &self,
        address: Address,
        program: Address,
    ) -> Result<Option<Vec<u8>>, Error> {
        let options = json!({ "commitment": "finalized", "encoding": "base64" });
        Ok(self
            .0
            .call_method::<AccountInfo>("getAccountInfo", (address, options))
            .await?
            .into_data(program))
    }
}
