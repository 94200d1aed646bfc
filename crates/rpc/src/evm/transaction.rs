//! Signing an EIP-1559 transaction, sending it, and waiting for its receipt.

use std::time::Duration;

use alloy_consensus::{SignableTransaction, TxEip1559};
use alloy_primitives::{Address, B256, Bytes, U64, U128, U256, keccak256};
use alloy_sol_types::SolCall;
use backon::{BackoffBuilder, ExponentialBuilder};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::{sleep, timeout};

use super::chain::{deserialize_quantity, encode_block_parameter};
use super::{Chain, Error, Log, ReplyError, Wallet};
use crate::jsonrpc;

pub(super) const RECEIPT_TIMEOUT: Duration = Duration::from_secs(300);
const MIN_POLL_DELAY: Duration = Duration::from_millis(2);
const MAX_POLL_DELAY: Duration = Duration::from_secs(1);

/// A transaction that was mined and succeeded. A reorganisation may still undo it.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Receipt {
    /// Hash of the signed transaction.
    pub transaction_hash: B256,
    /// Height of the block that contains it.
    #[serde(deserialize_with = "deserialize_quantity")]
    pub block_number: u64,
    /// Total gas consumed.
    #[serde(deserialize_with = "deserialize_quantity")]
    pub gas_used: u64,
    /// The logs that it emitted.
    pub logs: Vec<Log>,
    #[serde(deserialize_with = "deserialize_quantity")]
    status: u64,
}

impl Chain {
    /// Sends `call` to the contract at `to`. See [`Self::send_transaction`].
    pub async fn send_call(
        &self,
        wallet: &Wallet,
        to: Address,
        call: &impl SolCall,
    ) -> Result<Receipt, Error> {
        self.send_transaction(wallet, to, U256::ZERO, &call.abi_encode()).await
    }

    /// Simulates a transaction, sends it if the simulation succeeds, and waits up to five minutes
    /// for it to be mined.
    ///
    /// A wallet has one transaction in flight at a time, and uses the nonce after its last *mined*
    /// one. A new transaction can therefore only replace a stuck one, and never pays in addition to
    /// it.
    pub async fn send_transaction(
        &self,
        wallet: &Wallet,
        to: Address,
        value: U256,
        data: &[u8],
    ) -> Result<Receipt, Error> {
        let _guard = wallet.send_lock.lock().await;
        let from = wallet.address();
        let call =
            json!({ "from": from, "to": to, "value": value, "data": Bytes::copy_from_slice(data) });
        let height = self.get_pinned_height().await?;
        let block = encode_block_parameter(height);
        // Without a block, many nodes estimate on the pending state, which saves the gas of a
        // losing transaction.
        let estimate_params = if height.is_some() { json!([call, block]) } else { json!([call]) };
        let (gas, nonce, tip, head) = tokio::try_join!(
            self.send_request::<U64>("eth_estimateGas", estimate_params),
            self.send_request::<U64>("eth_getTransactionCount", json!([from, block])),
            self.send_request::<U128>("eth_maxPriorityFeePerGas", json!([])),
            self.get_latest_block(),
        )?;
        let base_fee = head.base_fee_per_gas.ok_or(ReplyError::NoBaseFee)?;
        let gas = gas.to::<u64>();
        let tip = tip.to::<u128>();
        // The margins cover a state change, and six full blocks, before the transaction is mined.
        // Unused gas is not charged.
        let transaction = TxEip1559 {
            chain_id: self.id(),
            nonce: nonce.to(),
            gas_limit: gas.saturating_add(gas / 4),
            max_fee_per_gas: base_fee.to::<u128>().saturating_mul(2).saturating_add(tip),
            max_priority_fee_per_gas: tip,
            to: to.into(),
            value,
            access_list: Default::default(),
            input: Bytes::copy_from_slice(data),
        };
        let raw = sign_transaction(wallet, transaction);
        let hash = keccak256(&raw);
        // Only an explicit rejection shows that the node lacks the transaction. Even then it may
        // have it, because the client resends after a lost reply.
        let sent = self.send_request::<B256>("eth_sendRawTransaction", json!([raw])).await;
        let unacknowledged = sent.is_err().then_some(&raw);
        if let Err(error @ (Error::Rpc(jsonrpc::Error::Rpc { .. }) | Error::Reverted(_))) = sent
            && let Ok(Value::Null) =
                self.send_request("eth_getTransactionByHash", json!([hash])).await
        {
            return Err(error);
        }
        let receipt = timeout(RECEIPT_TIMEOUT, self.wait_for_receipt(hash, unacknowledged))
            .await
            .map_err(|_| Error::Pending(hash))?;
        self.record_write(receipt.block_number);
        if receipt.status == 1 { Ok(receipt) } else { Err(Error::Failed(hash)) }
    }

    /// Waits for a receipt whose block `latest` has reached. Base, for one, issues a receipt on
    /// preconfirmation, before it seals the block.
    ///
    /// `unacknowledged` is the raw transaction if the node may not have received it. Resending is
    /// safe, because the same bytes can be mined only once.
    async fn wait_for_receipt(&self, hash: B256, mut unacknowledged: Option<&Bytes>) -> Receipt {
        let mut delays = ExponentialBuilder::new()
            .with_min_delay(MIN_POLL_DELAY)
            .with_max_delay(MAX_POLL_DELAY)
            .without_max_times()
            .build();
        let mut sealed_height = 0;
        loop {
            match self
                .send_request::<Option<Receipt>>("eth_getTransactionReceipt", json!([hash]))
                .await
            {
                Ok(Some(receipt)) if receipt.block_number <= sealed_height => return receipt,
                Ok(Some(receipt)) => {
                    sealed_height =
                        self.get_latest_block().await.map_or(sealed_height, |head| head.number);
                    // The sealed block may differ from the preconfirmation, so the receipt is read
                    // again.
                    if receipt.block_number <= sealed_height {
                        continue;
                    }
                }
                Ok(None) => {
                    if let Some(raw) = unacknowledged
                        && self
                            .send_request::<B256>("eth_sendRawTransaction", json!([raw]))
                            .await
                            .is_ok()
                    {
                        unacknowledged = None;
                    }
                }
                Err(error) => tracing::warn!("waiting for transaction {hash}: {error}"),
            }
            sleep(delays.next().unwrap_or(MAX_POLL_DELAY)).await;
        }
    }
}

/// Signs `transaction`, and returns its EIP-2718 encoding.
fn sign_transaction(wallet: &Wallet, transaction: TxEip1559) -> Bytes {
    let signature = wallet.sign_digest(transaction.signature_hash());
    let mut encoded = Vec::new();
    transaction.into_signed(signature).eip2718_encode(&mut encoded);
    encoded.into()
}
