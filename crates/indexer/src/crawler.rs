//! Copies a table's history from a node into the store, one page of signatures at a time.

use cutcard_chains::fastpoker::Severity::Incomplete;
use cutcard_chains::fastpoker::{Accounts, Address, Finding, Seeds};
use futures_util::{StreamExt, stream};

use crate::store::{Batch, Cursor, Store, StoreError};
use cutcard_rpc::jsonrpc::Error;
use cutcard_rpc::solana::{MAX_PAGE_SIZE, Node, SignatureInfo};

/// After this many consecutive failures, the node is assumed to be down and the crawl stops.
const MAX_CONSECUTIVE_FAILURES: usize = 64;

/// The configuration of a crawl.
pub struct Crawler {
    /// The node to read from.
    pub node: Node,
    /// The fast.poker program. Records from any other writer are rejected.
    pub program: Address,
    /// Maximum number of requests in flight.
    pub concurrency: usize,
}

/// The result of one crawl.
#[derive(Debug, Default)]
pub struct CrawlResult {
    /// Number of transactions read.
    pub transactions: u64,
    /// Why the crawl is incomplete. Individual missed transactions are recorded in the store, and
    /// retried by the next crawl.
    pub findings: Vec<Finding>,
}

fn build_rpc_finding(subject: &str, error: impl std::fmt::Display) -> Finding {
    Incomplete.build_finding("rpc_error", format!("cannot read {subject}: {error}"))
}

impl Crawler {
    /// Fetches the records of `table` that `store` lacks. With `from`, stops at a page whose hands
    /// all precede hand `from - 1`. Calls `progress` with the number of transactions read so far.
    pub async fn crawl_table(
        &self,
        store: &Store,
        table: Address,
        from: Option<u64>,
        progress: &(dyn Fn(u64) + Sync),
    ) -> Result<CrawlResult, StoreError> {
        let cursor = store.register_table(table, self.program).await?;
        let mut crawl = CrawlState {
            crawler: self,
            store,
            table,
            from,
            progress,
            cursor,
            result: CrawlResult::default(),
            failure_count: 0,
        };
        // The accounts come first: at a live table, a head read afterwards would be ahead of the
        // reports.
        let fetch_account = |seeds: Seeds| {
            self.node.get_account_data(seeds.derive_address(self.program).0, self.program)
        };
        match tokio::try_join!(
            fetch_account(Seeds::SlimBuffer(table)),
            fetch_account(Seeds::DuelState(table))
        ) {
            Ok((slim_buffer, duel_state)) => {
                store
                    .save_accounts(
                        table,
                        &Accounts { slim_buffer, duel_state, report_buffer: None },
                    )
                    .await?;
            }
            Err(error) => {
                crawl.result.findings.push(build_rpc_finding("the table's accounts", error))
            }
        }
        crawl.retry_missed().await?;
        // A resumed scan ends at its original `top`, so a second scan fetches newer transactions.
        let resumed = crawl.cursor.top.is_some();
        if crawl.scan_history().await? && resumed {
            crawl.scan_history().await?;
        }
        Ok(crawl.result)
    }
}

struct CrawlState<'a> {
    crawler: &'a Crawler,
    store: &'a Store,
    table: Address,
    from: Option<u64>,
    progress: &'a (dyn Fn(u64) + Sync),
    cursor: Cursor,
    result: CrawlResult,
    /// Number of consecutive failed transaction requests.
    failure_count: usize,
}

impl CrawlState<'_> {
    async fn retry_missed(&mut self) -> Result<(), StoreError> {
        let mut after = String::new();
        while self.failure_count < MAX_CONSECUTIVE_FAILURES {
            let signatures = self.store.list_missed(self.table, &after, MAX_PAGE_SIZE).await?;
            let Some(last) = signatures.last() else { break };
            after = last.clone();
            let batch =
                Batch { retried: signatures.clone(), ..self.fetch_transactions(signatures).await };
            self.store.save_batch(&batch, &self.cursor).await?;
        }
        // Transactions that always fail must not prevent new ones from being read.
        self.failure_count = 0;
        Ok(())
    }

    /// Scans backwards from the cursor, and returns whether it reached the end of the previous
    /// scan.
    async fn scan_history(&mut self) -> Result<bool, StoreError> {
        let node = &self.crawler.node;
        let table = self.table;
        let until = self.cursor.newest.clone();
        let mut next =
            node.list_signatures(table, self.cursor.before.as_deref(), until.as_deref()).await;
        // Brent's cycle detection: a node whose pages repeat eventually returns this signature
        // again.
        let mut cycle_marker = self.cursor.before.clone();
        for page_count in 1u64.. {
            let mut page = match next {
                Ok(page) => page,
                Err(error) => return Ok(self.abort_scan(error)),
            };
            let has_signature = |signature: &Option<String>, listed: &SignatureInfo| {
                signature.as_ref() == Some(&listed.signature.0)
            };
            let known_index = page.iter().position(|listed| has_signature(&until, listed));
            page.truncate(known_index.unwrap_or(page.len()));
            let Some((first, last)) = page.first().zip(page.last()) else { break };
            if has_signature(&cycle_marker, last) {
                return Ok(self.abort_scan(Error::Malformed("its pages repeat".into())));
            }
            let before = last.signature.0.clone();
            if page_count.is_power_of_two() {
                cycle_marker = Some(before.clone());
            }
            self.cursor.top.get_or_insert_with(|| first.signature.0.clone());
            self.cursor.before = Some(before.clone());
            let signatures = page
                .into_iter()
                .filter(|listed| listed.err.is_none())
                .map(|listed| listed.signature.0)
                .collect();
            let list_next_page = async {
                if known_index.is_some() {
                    Ok(Vec::new())
                } else {
                    node.list_signatures(table, Some(&before), until.as_deref()).await
                }
            };
            let (batch, next_page) =
                tokio::join!(self.fetch_transactions(signatures), list_next_page);
            next = next_page;
            self.store.save_batch(&batch, &self.cursor).await?;
            if self.failure_count >= MAX_CONSECUTIVE_FAILURES {
                return Ok(
                    self.abort_scan(format!("{MAX_CONSECUTIVE_FAILURES} requests in a row failed"))
                );
            }
            let highest = batch.records.hands.last_key_value().map(|(&hand, _)| hand);
            if highest
                .zip(self.from)
                .is_some_and(|(highest, from)| highest < from.saturating_sub(1))
            {
                return Ok(false);
            }
        }
        if let Some(top) = self.cursor.top.take() {
            self.cursor = Cursor { newest: Some(top), top: None, before: None };
            self.store.save_batch(&Batch::new(table), &self.cursor).await?;
        }
        Ok(true)
    }

    fn abort_scan(&mut self, error: impl std::fmt::Display) -> bool {
        self.result.findings.push(build_rpc_finding("all of the table's history", error));
        false
    }

    async fn fetch_transactions(&mut self, signatures: Vec<String>) -> Batch {
        let node = &self.crawler.node;
        let program = self.crawler.program.to_string();
        let mut batch = Batch::new(self.table);
        let mut failure_reasons =
            vec![
                Some("it was not asked for, as the server was failing".to_owned());
                signatures.len()
            ];
        let mut replies = stream::iter(signatures.clone().into_iter().enumerate())
            .map(
                |(index, signature)| async move { (index, node.get_transaction(&signature).await) },
            )
            .buffer_unordered(self.crawler.concurrency.max(1));
        while self.failure_count < MAX_CONSECUTIVE_FAILURES
            && let Some((index, reply)) = replies.next().await
        {
            self.failure_count = if reply.is_err() { self.failure_count + 1 } else { 0 };
            failure_reasons[index] = match reply {
                Ok(Some(found)) if found.get_signature() == signatures[index] => batch
                    .records
                    .add_transaction(&found, &program)
                    .err()
                    .map(|finding| finding.message),
                Ok(Some(_)) => Some("the server answered with another transaction".into()),
                Ok(None) => {
                    Some("the server lists it but does not have it; try an archival node".into())
                }
                Err(error) => Some(error.to_string()),
            };
            self.result.transactions += u64::from(failure_reasons[index].is_none());
            (self.progress)(self.result.transactions);
        }
        batch.missed = signatures
            .into_iter()
            .zip(failure_reasons)
            .filter_map(|(signature, reason)| Some((signature, reason?)))
            .collect();
        batch
    }
}
