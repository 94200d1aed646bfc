//! A client for fast.poker's own indexer.

use cutcard_chains::fastpoker::Severity::Incomplete;
use cutcard_chains::fastpoker::{Address, Records};

use cutcard_rpc::jsonrpc::Client;

/// Fetches the reports of `hand` and of the preceding hand, whose rolling hash is needed to verify
/// the link.
pub async fn fetch_indexer_report(indexer: &Client, table: Address, hand: u64) -> Records {
    let mut records = Records::for_indexer_reports(table);
    for hand in hand.saturating_sub(1).max(1)..=hand {
        let failure =
            match indexer.get_json(&["hand-report", &table.to_string(), &hand.to_string()]).await {
                Ok(reply) => reply.and_then(|reply| records.add_indexer_report(hand, reply).err()),
                Err(error) => {
                    Some(Incomplete.build_finding("indexer", error.to_string()).with_hand(hand))
                }
            };
        records.findings.extend(failure);
    }
    records
}
