//! Atomic writes of a crawled page and its cursor.

use cutcard_chains::fastpoker::{Address, Evidence, Records};
use cutcard_platform::sqlite::{SqliteFile, StorageContext};
use sqlx::{QueryBuilder, Sqlite, SqliteConnection, query};

use super::row::{encode_hand_key, load_evidence};
use super::{Cursor, Result, Store};

/// Maximum rows in one `INSERT`, within SQLite's parameter limit.
const MAX_INSERT_ROWS: usize = 1000;

/// The result of fetching a list of transactions.
pub(crate) struct Batch {
    pub records: Records,
    /// Each signature that could not be read, with the reason.
    pub missed: Vec<(String, String)>,
    /// Previously missed signatures that this batch requested again.
    pub retried: Vec<String>,
}

impl Batch {
    pub fn new(table: Address) -> Self {
        Self { records: Records::new(table), missed: Vec::new(), retried: Vec::new() }
    }
}

impl Store {
    /// Stores the batch and `cursor` in one transaction.
    pub(crate) async fn save_batch(
        &self,
        Batch { records, missed, retried }: &Batch,
        cursor: &Cursor,
    ) -> Result<()> {
        let table = &records.table.0[..];
        let mut transaction = self.pool.begin_with("BEGIN IMMEDIATE").await.in_store(&self.file)?;
        let mut rows = Vec::new();
        for (&hand, Evidence { chunks, receipts, .. }) in &records.hands {
            rows.extend(
                chunks
                    .iter()
                    .filter_map(|c| Some((hand, c.source.as_ref()?, false, c.value.encode()))),
            );
            rows.extend(
                receipts.iter().filter_map(|r| {
                    Some((hand, r.source.as_ref()?, true, r.value.encode().into()))
                }),
            );
        }
        for rows in rows.chunks(MAX_INSERT_ROWS) {
            let insert = "INSERT OR IGNORE INTO records (address, hand, signature, ordinal, slot, \
            time, is_receipt, data) ";
            let mut insert = QueryBuilder::<Sqlite>::new(insert);
            insert.push_values(rows, |mut row, (hand, source, is_receipt, data)| {
                row.push_bind(table)
                    .push_bind(encode_hand_key(*hand))
                    .push_bind(&source.signature)
                    .push_bind(source.ordinal);
                row.push_bind(source.slot.cast_signed())
                    .push_bind(source.time)
                    .push_bind(is_receipt)
                    .push_bind(data);
            });
            insert
                .build()
                .persistent(rows.len() == MAX_INSERT_ROWS)
                .execute(&mut *transaction)
                .await
                .in_store(&self.file)?;
        }
        if self.indexes_players {
            index_players(&self.file, &mut transaction, records).await?;
        }
        for finding in &records.findings {
            let hand = finding.hand.map(encode_hand_key).unwrap_or_default();
            let finding = serde_json::json!(finding).to_string();
            let insert = query("INSERT OR IGNORE INTO refused VALUES (?, ?, ?)");
            insert
                .bind(table)
                .bind(hand)
                .bind(finding)
                .execute(&mut *transaction)
                .await
                .in_store(&self.file)?;
        }
        for signature in retried {
            let delete = query("DELETE FROM missed WHERE address = ? AND signature = ?");
            delete
                .bind(table)
                .bind(signature)
                .execute(&mut *transaction)
                .await
                .in_store(&self.file)?;
        }
        for (signature, reason) in missed {
            let insert = query("INSERT OR REPLACE INTO missed VALUES (?, ?, ?)");
            insert
                .bind(table)
                .bind(signature)
                .bind(reason)
                .execute(&mut *transaction)
                .await
                .in_store(&self.file)?;
        }
        let update = query("UPDATE tables SET newest = ?, top = ?, before = ? WHERE address = ?");
        update
            .bind(&cursor.newest)
            .bind(&cursor.top)
            .bind(&cursor.before)
            .bind(table)
            .execute(&mut *transaction)
            .await
            .in_store(&self.file)?;
        Ok(transaction.commit().await.in_store(&self.file)?)
    }
}

/// Adds the participants of each hand in `records` to the `players` table.
async fn index_players(
    file: &SqliteFile,
    connection: &mut SqliteConnection,
    records: &Records,
) -> Result<()> {
    let mut rows = Vec::new();
    for (&hand, evidence) in &records.hands {
        let mut reports: Vec<_> = evidence.assemble_reports().collect();
        if reports.is_empty() {
            // The hand's other chunks were stored with another page.
            reports.extend(
                load_evidence(file, connection, records.table, hand).await?.assemble_reports(),
            );
        }
        let slot = evidence
            .chunks
            .iter()
            .filter_map(|chunk| Some(chunk.source.as_ref()?.slot))
            .max()
            .unwrap_or(0);
        rows.extend(
            reports
                .iter()
                .flat_map(|assembled| assembled.report.list_participants())
                .map(|wallet| (wallet, hand, slot)),
        );
    }
    for rows in rows.chunks(MAX_INSERT_ROWS) {
        let mut insert = QueryBuilder::<Sqlite>::new("INSERT OR IGNORE INTO players ");
        insert.push_values(rows, |mut row, (wallet, hand, slot)| {
            row.push_bind(&wallet.0[..])
                .push_bind(&records.table.0[..])
                .push_bind(encode_hand_key(*hand))
                .push_bind(slot.cast_signed());
        });
        insert
            .build()
            .persistent(rows.len() == MAX_INSERT_ROWS)
            .execute(&mut *connection)
            .await
            .in_store(file)?;
    }
    Ok(())
}
