//! Streaming audits of stored records.

use std::cmp::Reverse;
use std::io;

use cutcard_chains::fastpoker::Severity::Incomplete;
use cutcard_chains::fastpoker::{Address, Auditor, Finding, HandAudit, Proofs, Scope};
use cutcard_platform::sqlite::StorageContext;
use futures_util::TryStreamExt;
use sqlx::{query_as, query_scalar};

use super::row::{Row, SELECT_RECORDS, decode_evidence, decode_hand_key, encode_hand_key};
use super::{Result, Store};

/// Maximum findings for one hand. Anyone can add a forgery for the price of a transaction, so only
/// the most severe are listed.
const MAX_FINDINGS: usize = 100;

/// One item of an audit's output.
#[derive(Debug)]
pub enum Outcome {
    /// A hand, with its own findings.
    Hand(Box<HandAudit>),
    /// A finding that is not part of a hand's audit.
    Finding(Finding),
}

impl Store {
    /// Returns a finding if any transaction of `table` is unread, because it could contain a chunk
    /// or a conflicting report.
    pub async fn find_gaps(&self, table: Address) -> Result<Option<Finding>> {
        let select =
            query_as("SELECT count(*), min(signature), reason FROM missed WHERE address = ?")
                .bind(&table.0[..]);
        let (count, signature, reason): (i64, Option<String>, Option<String>) =
            select.fetch_one(&self.pool).await.in_store(&self.file)?;
        Ok(signature.zip(reason).map(|(signature, reason)| {
            Incomplete.build_finding(
                "missing_transaction",
                format!("unread transactions: {count}, such as {signature}: {reason}"),
            )
        }))
    }

    /// Passes the hands of `table` to `auditor`, from the one before its scope up to `last_hand`,
    /// and calls `on_outcome` with each result.
    pub async fn audit_table(
        &self,
        table: Address,
        mut auditor: Auditor<'_>,
        last_hand: u64,
        mut on_outcome: impl FnMut(Outcome) -> io::Result<()>,
    ) -> Result<()> {
        let Scope { from, to, .. } = auditor.scope();
        let gaps = self.find_gaps(table).await?;
        if gaps.is_some() {
            auditor.expect_gaps();
        }
        let preceding_hand =
            query_scalar("SELECT max(hand) FROM records WHERE address = ? AND hand < ?")
                .bind(&table.0[..]);
        let preceding_hand: Option<Vec<u8>> = preceding_hand
            .bind(encode_hand_key(from.unwrap_or(0)))
            .fetch_one(&self.pool)
            .await
            .in_store(&self.file)?;
        let select = query_as::<_, Row>(SELECT_RECORDS)
            .bind(&table.0[..])
            .bind(preceding_hand.unwrap_or(encode_hand_key(0)))
            .bind(encode_hand_key(last_hand));
        let mut rows = select.fetch(&self.pool);
        let mut hand_rows = Vec::<Row>::new();
        loop {
            let row = rows.try_next().await.in_store(&self.file)?;
            if let Some(first) =
                hand_rows.first().filter(|first| row.as_ref().is_none_or(|row| row.0 != first.0))
                && let Some(audit) = auditor.audit_hand(
                    decode_hand_key(&self.file, &first.0)?,
                    &decode_evidence(&self.file, std::mem::take(&mut hand_rows))?,
                )
            {
                on_outcome(Outcome::Hand(audit.into()))?;
            }
            let Some(row) = row else { break };
            hand_rows.push(row);
        }
        drop(rows);
        let select = query_scalar::<_, String>(
            "SELECT finding FROM refused WHERE address = ? AND hand BETWEEN ? AND ?",
        );
        let select = select
            .bind(&table.0[..])
            .bind(from.map(encode_hand_key).unwrap_or_default())
            .bind(encode_hand_key(to.unwrap_or(u64::MAX)));
        let mut refused = select.fetch(&self.pool);
        while let Some(finding) = refused.try_next().await.in_store(&self.file)? {
            on_outcome(Outcome::Finding(
                serde_json::from_str(&finding)
                    .map_err(|error| self.file.build_corruption_error(error))?,
            ))?;
        }
        Ok(gaps
            .into_iter()
            .chain(auditor.finish_audit())
            .try_for_each(|finding| on_outcome(Outcome::Finding(finding)))?)
    }

    /// Audits `hand` and its links to both neighbours. The findings are sorted by descending
    /// severity.
    pub(crate) async fn audit_hand(
        &self,
        table: Address,
        hand: u64,
    ) -> Result<(Option<HandAudit>, Vec<Finding>)> {
        let accounts = self.load_accounts(table).await?;
        let proofs = Proofs::new();
        let auditor = Auditor::new(table, Scope::for_hand(hand), &accounts, &proofs);
        let mut found = None;
        let mut findings = Vec::new();
        let on_outcome = |outcome| {
            match outcome {
                Outcome::Hand(audit) => findings.append(&mut found.insert(*audit).findings),
                Outcome::Finding(finding) => findings.push(finding),
            }
            Ok(())
        };
        self.audit_table(table, auditor, hand.saturating_add(1), on_outcome).await?;
        findings.sort_by_key(|finding| Reverse(finding.severity));
        findings.truncate(MAX_FINDINGS);
        Ok((found, findings))
    }
}
