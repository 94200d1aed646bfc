//! Queries of a contract's event logs, by block range or by confirmation depth.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use alloy_primitives::{Address, B256, Bytes, U64};
use alloy_sol_types::SolEventInterface;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::chain::deserialize_quantity;
use super::{Chain, Error, ReplyError};
use crate::jsonrpc;

/// An event log and its position in the chain.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Log {
    /// The contract that emitted it.
    pub address: Address,
    /// The event's signature, then its indexed fields.
    pub topics: Vec<B256>,
    /// The ABI-encoded fields that are not indexed.
    pub data: Bytes,
    /// Height of the block that contains it.
    #[serde(deserialize_with = "deserialize_quantity")]
    pub block_number: u64,
    /// Hash of that block.
    pub block_hash: B256,
    /// Hash of the transaction that emitted it.
    pub transaction_hash: B256,
    /// Index among the block's logs.
    #[serde(deserialize_with = "deserialize_quantity")]
    pub log_index: u64,
}

impl Log {
    /// Decodes it as one of a contract's events.
    pub fn decode<E: SolEventInterface>(&self) -> Result<E, Error> {
        E::decode_raw_log(&self.topics, &self.data).map_err(|error| ReplyError::Event(error).into())
    }
}

/// The position of a log scan. Persist it atomically with the effects of the preceding events.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cursor {
    /// The first block that has not been read.
    pub next: u64,
    /// The hash of the block before it, once one has been read.
    pub last: Option<B256>,
}

impl Chain {
    /// Returns the logs of `address` in `blocks`, oldest first. A topic that is `None` matches any
    /// value. Nodes have different limits on ranges and results, so a rejected range is halved and
    /// retried.
    pub async fn get_logs(
        &self,
        address: Address,
        topics: &[Option<B256>],
        blocks: RangeInclusive<u64>,
    ) -> Result<Vec<Log>, Error> {
        use jsonrpc::Error::{Rpc, Status, TooLong};
        let (mut from, last) = blocks.into_inner();
        let mut span = last.saturating_sub(from);
        let mut logs = Vec::new();
        while from <= last {
            let to = from.saturating_add(span).min(last);
            let first = U64::from(from);
            let end = U64::from(to);
            let filter = json!([{
                "address": address, "topics": topics, "fromBlock": first, "toBlock": end,
            }]);
            match self.send_request::<Vec<Log>>("eth_getLogs", filter).await {
                Ok(page) => logs.extend(page),
                Err(Error::Rpc(Rpc { .. } | TooLong(_) | Status(400 | 413))) if to > from => {
                    span = (to - from) / 2;
                    continue;
                }
                Err(error) => return Err(error),
            }
            let Some(next) = to.checked_add(1) else { break };
            from = next;
        }
        logs.sort_by_key(|log| (log.block_number, log.log_index));
        Ok(logs)
    }

    /// Returns the logs after `cursor` that have at least `depth` confirmations, and the advanced
    /// cursor. A shallower reorganisation has no effect. A deeper one causes [`Error::Reorganised`]
    /// on every later call.
    pub async fn poll_logs(
        &self,
        address: Address,
        topics: &[Option<B256>],
        cursor: Cursor,
        depth: u64,
    ) -> Result<(Vec<Log>, Cursor), Error> {
        let target = match self
            .get_latest_block()
            .await?
            .number
            .checked_sub(depth)
            .filter(|&target| target >= cursor.next)
        {
            Some(target) => self.get_block(target).await?,
            None => None,
        };
        let no_progress = Ok((Vec::new(), cursor));
        if let (Some(number), Some(hash)) = (cursor.next.checked_sub(1), cursor.last) {
            match self.get_block(number).await? {
                Some(block) if block.hash == hash => {}
                Some(_) => return Err(Error::Reorganised(number)),
                // A lagging node lacks the block, which is not a reorganisation.
                None => return no_progress,
            }
        }
        let Some(target) = target else { return no_progress };
        let logs = self.get_logs(address, topics, cursor.next..=target.number).await?;
        // After a reorganisation during the query, the logs may come from two branches. The target
        // block is checked last.
        let blocks = logs.iter().map(|log| (log.block_number, log.block_hash));
        for (number, hash) in blocks.chain([(target.number, target.hash)]).collect::<BTreeSet<_>>()
        {
            if number > target.number
                || self.get_block(number).await?.is_none_or(|block| block.hash != hash)
            {
                return no_progress;
            }
        }
        Ok((logs, Cursor { next: target.number.saturating_add(1), last: Some(target.hash) }))
    }
}
