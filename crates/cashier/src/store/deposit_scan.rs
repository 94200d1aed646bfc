//! The stored progress of each table's deposit scan.
//!
//! It is a cache of the chain. The cursor holds a block hash, which commits to every deposit that
//! was counted, so a stale row only costs a longer scan, and a row from before a reorganisation is
//! detected and discarded.

use std::collections::BTreeMap;

use cutcard_chains::B256;
use cutcard_platform::sqlite::StorageContext;
use cutcard_protocol::funding::Address;
use cutcard_protocol::{Hash, Id, decode, encode};
use cutcard_rpc::evm::{Cursor, DepositCursor};
use cutcard_rules::Chips;

use super::CashierStore;
use crate::error::Error;

/// Earlier releases ignore this table, so it does not raise `user_version`.
const SCHEMA: &str =
    "CREATE TABLE IF NOT EXISTS deposit_scans (table_id BLOB PRIMARY KEY, scan BLOB NOT NULL)";

/// The next block, the hash of the block before it, the deposit count, and the totals.
type EncodedScan = (u64, Option<[u8; 32]>, u64, BTreeMap<(Id, Address), Chips>);

/// How far a vault's deposits have been read, and their sum for each account.
#[derive(Default)]
pub(crate) struct DepositScan {
    pub cursor: DepositCursor,
    pub totals: BTreeMap<(Id, Address), Chips>,
}

impl CashierStore {
    pub(super) async fn create_deposit_scans_table(&self) -> Result<(), Error> {
        sqlx::raw_sql(SCHEMA).execute(&self.pool).await.in_store(&self.file)?;
        Ok(())
    }

    /// The stored scan of `table`, or `None` if there is none that can be decoded.
    pub(crate) async fn load_deposit_scan(
        &self,
        table: Hash,
    ) -> Result<Option<DepositScan>, Error> {
        let select = sqlx::query_scalar("SELECT scan FROM deposit_scans WHERE table_id = $1")
            .bind(&table.0[..]);
        let bytes: Option<Vec<u8>> =
            select.fetch_optional(&self.pool).await.in_store(&self.file)?;
        let scan = bytes.and_then(|bytes| decode::<EncodedScan>(&bytes).ok());
        Ok(scan.map(|(next, last, deposits, totals)| {
            let blocks = Cursor { next, last: last.map(B256::from) };
            DepositScan { cursor: DepositCursor { blocks, deposits }, totals }
        }))
    }

    pub(crate) async fn save_deposit_scan(
        &self,
        table: Hash,
        scan: &DepositScan,
    ) -> Result<(), Error> {
        let DepositCursor { blocks, deposits } = scan.cursor;
        let encoded: EncodedScan =
            (blocks.next, blocks.last.map(|hash| hash.0), deposits, scan.totals.clone());
        let upsert = sqlx::query("INSERT OR REPLACE INTO deposit_scans VALUES ($1, $2)");
        upsert
            .bind(&table.0[..])
            .bind(encode(&encoded))
            .execute(&self.pool)
            .await
            .in_store(&self.file)?;
        Ok(())
    }
}
