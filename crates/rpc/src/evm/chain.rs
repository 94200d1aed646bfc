//! A connection to one node: blocks, balances and read-only calls.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use alloy_primitives::{Address, B256, Bytes, U64, U128, U256};
use alloy_sol_types::SolCall;
use backon::{ConstantBuilder, Retryable};
use cutcard_chains::escrow;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};
use serde_json::{Value, json};
use tokio::time::{Instant, sleep};

use super::{Error, ReplyError};
use crate::jsonrpc::{self, Client, Endpoint, Limits};

/// How long one node behind a load balancer may lag behind another.
const MAX_NODE_LAG: Duration = Duration::from_secs(30);

/// The delay before a request to a lagging node is repeated.
pub(super) const RETRY_DELAY: Duration = Duration::from_millis(200);

/// A connection to an EVM node, shared by its clones. Responses are not verified, so the node must
/// be trusted.
///
/// After [`Self::send_transaction`] has returned, reads of the newest state include that
/// transaction.
#[derive(Clone)]
pub struct Chain {
    client: Arc<Client>,
    id: u64,
    last_write: Arc<Mutex<Option<Write>>>,
}

/// A block whose state later reads must include.
#[derive(Clone, Copy)]
struct Write {
    height: u64,
    /// After this time, a lower head is treated as a reorganisation instead of lag.
    expires_at: Instant,
}

/// A block's header.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Block {
    /// Block height.
    #[serde(deserialize_with = "deserialize_quantity")]
    pub number: u64,
    /// Block hash.
    pub hash: B256,
    /// Block timestamp, in Unix seconds.
    #[serde(deserialize_with = "deserialize_quantity")]
    pub timestamp: u64,
    pub(super) base_fee_per_gas: Option<U128>,
}

pub(super) fn deserialize_quantity<'de, D: Deserializer<'de>>(field: D) -> Result<u64, D::Error> {
    Ok(U64::deserialize(field)?.to())
}

/// The block parameter for `height`, or for the newest block.
pub(super) fn encode_block_parameter(height: Option<u64>) -> Value {
    height.map_or(json!("latest"), |height| json!(U64::from(height)))
}

/// Whether an error `message` says that the node lacks the requested block. Nodes share no error
/// code for that.
fn is_unknown_block(message: &str) -> bool {
    let message = message.to_lowercase();
    ["header not found", "block not found", "unknown block"]
        .iter()
        .any(|text| message.contains(text))
}

impl Chain {
    /// Connects to `endpoint`, and queries its chain id.
    pub async fn connect(endpoint: Endpoint) -> Result<Self, Error> {
        let client = Client::new(endpoint, Limits::default())?;
        let id = client.call_method::<U64>("eth_chainId", json!([])).await?.to();
        Ok(Self { client: Arc::new(client), id, last_write: Arc::default() })
    }

    /// Returns the chain id that the node reported.
    pub fn id(&self) -> u64 {
        self.id
    }

    /// Returns the newest block, waiting if the node lags behind a recent write.
    pub async fn get_latest_block(&self) -> Result<Block, Error> {
        loop {
            let head: Block =
                self.send_request("eth_getBlockByNumber", json!(["latest", false])).await?;
            if self.get_minimum_height().is_none_or(|minimum| head.number >= minimum) {
                return Ok(head);
            }
            sleep(RETRY_DELAY).await;
        }
    }

    /// Makes later reads include the state of the block at `height`.
    pub(super) fn record_write(&self, height: u64) {
        let height = self.get_minimum_height().map_or(height, |minimum| minimum.max(height));
        let write = Write { height, expires_at: Instant::now() + MAX_NODE_LAG };
        *self.last_write.lock().unwrap_or_else(PoisonError::into_inner) = Some(write);
    }

    fn get_minimum_height(&self) -> Option<u64> {
        let last_write = *self.last_write.lock().unwrap_or_else(PoisonError::into_inner);
        last_write.filter(|write| Instant::now() < write.expires_at).map(|write| write.height)
    }

    /// The height at which to read the newest state after a recent write, or `None` if `latest`
    /// will do. A lagging node answers `latest` with stale state, whereas it rejects a height that
    /// it lacks.
    pub(super) async fn get_pinned_height(&self) -> Result<Option<u64>, Error> {
        match self.get_minimum_height() {
            Some(_) => Ok(Some(self.get_latest_block().await?.number)),
            None => Ok(None),
        }
    }

    /// Returns the block at height `number`, if the node has it.
    pub async fn get_block(&self, number: u64) -> Result<Option<Block>, Error> {
        self.send_request("eth_getBlockByNumber", json!([U64::from(number), false])).await
    }

    /// Returns the balance of `owner` in the ERC-20 `token`, or in the native coin if `token` is
    /// zero.
    pub async fn get_balance(&self, token: Address, owner: Address) -> Result<U256, Error> {
        if token.is_zero() {
            let block = encode_block_parameter(self.get_pinned_height().await?);
            self.send_request("eth_getBalance", json!([owner, block])).await
        } else {
            self.call_contract(token, &escrow::abi::Erc20::balanceOfCall { owner }, None).await
        }
    }

    /// Executes a read-only `call` at height `block`, or in the newest block.
    pub async fn call_contract<C: SolCall>(
        &self,
        to: Address,
        call: &C,
        block: Option<u64>,
    ) -> Result<C::Return, Error> {
        let block = encode_block_parameter(if block.is_some() {
            block
        } else {
            self.get_pinned_height().await?
        });
        let data = Bytes::from(call.abi_encode());
        let reply: Bytes =
            self.send_request("eth_call", json!([{ "to": to, "data": data }, block])).await?;
        C::abi_decode_returns_validate(&reply)
            .map_err(|_| ReplyError::CallResult { contract: to, function: C::SIGNATURE }.into())
    }

    pub(super) async fn get_code(&self, address: Address) -> Result<Bytes, Error> {
        let block = encode_block_parameter(self.get_pinned_height().await?);
        self.send_request("eth_getCode", json!([address, block])).await
    }

    pub(super) async fn send_request<T: DeserializeOwned>(
        &self,
        method: &str,
        params: Value,
    ) -> Result<T, Error> {
        let deadline = Instant::now() + MAX_NODE_LAG;
        let is_node_lagging = |error: &jsonrpc::Error| {
            matches!(error, jsonrpc::Error::Rpc { message, .. } if is_unknown_block(message))
                && Instant::now() < deadline
        };
        let result = (|| self.client.call_method(method, &params))
            .retry(ConstantBuilder::new().with_delay(RETRY_DELAY).without_max_times())
            .when(is_node_lagging)
            .await;
        result.map_err(|error| match error {
            jsonrpc::Error::Rpc { code, message } if code == 3 || message.contains("revert") => {
                // Some nodes append a custom error's raw bytes.
                Error::Reverted(
                    message
                        .trim_start_matches("execution reverted: ")
                        .replace(char::is_control, ""),
                )
            }
            error => error.into(),
        })
    }
}
