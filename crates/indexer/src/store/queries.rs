//! The lookups behind the HTTP routes.

use cutcard_chains::fastpoker::{Address, Evidence, Receipt, Sourced};
use cutcard_platform::sqlite::StorageContext;
use sqlx::{query_as, query_scalar};

use super::row::{
    decode_address, decode_evidence, decode_hand_key, encode_hand_key, load_evidence,
};
use super::{Result, Store};

impl Store {
    pub(crate) async fn load_evidence(&self, table: Address, hand: u64) -> Result<Evidence> {
        load_evidence(
            &self.file,
            &mut *self.pool.acquire().await.in_store(&self.file)?,
            table,
            hand,
        )
        .await
    }

    /// Lists up to `limit` hand numbers of `table`, descending from `max_hand`.
    pub(crate) async fn list_hands(
        &self,
        table: Address,
        max_hand: u64,
        limit: usize,
    ) -> Result<Vec<u64>> {
        let select = "SELECT DISTINCT hand FROM records WHERE address = ? AND hand <= ? ORDER BY \
        hand DESC LIMIT ?";
        let select = query_scalar::<_, Vec<u8>>(select)
            .bind(&table.0[..])
            .bind(encode_hand_key(max_hand))
            .bind(limit as i64);
        select
            .fetch_all(&self.pool)
            .await
            .in_store(&self.file)?
            .iter()
            .map(|key| decode_hand_key(&self.file, key))
            .collect()
    }

    /// Lists up to `limit` hands of `wallet`, newest first, optionally only at `table`.
    pub(crate) async fn list_player_hands(
        &self,
        wallet: Address,
        table: Option<Address>,
        limit: usize,
    ) -> Result<Vec<(Address, u64)>> {
        let select =
            "SELECT address, hand FROM players WHERE wallet = ? AND address = coalesce(?, address)
            ORDER BY slot DESC LIMIT ?";
        let select = query_as::<_, (Vec<u8>, Vec<u8>)>(select)
            .bind(&wallet.0[..])
            .bind(table.map(|table| table.0.to_vec()));
        let rows = select.bind(limit as i64).fetch_all(&self.pool).await.in_store(&self.file)?;
        rows.iter()
            .map(|(table, hand)| {
                Ok((decode_address(&self.file, table)?, decode_hand_key(&self.file, hand)?))
            })
            .collect()
    }

    /// Lists every jackpot receipt, oldest first.
    pub(crate) async fn list_receipts(&self) -> Result<Vec<Sourced<Receipt>>> {
        let select = "SELECT hand, signature, ordinal, slot, time, is_receipt, data FROM records \
        WHERE is_receipt";
        Ok(decode_evidence(
            &self.file,
            query_as(select).fetch_all(&self.pool).await.in_store(&self.file)?,
        )?
        .receipts)
    }

    /// Returns the ISO 8601 times at which `hand` settled, was first indexed and was last updated.
    /// If `settled` is zero, the first of these equals the second.
    pub(crate) async fn get_dates(
        &self,
        table: Address,
        hand: u64,
        settled: i64,
    ) -> Result<[Option<String>; 3]> {
        let select = "SELECT strftime(?1, coalesce(nullif(?2, 0), min(seen)), 'unixepoch'),
            strftime(?1, min(seen), 'unixepoch'), strftime(?1, max(seen), 'unixepoch')
            FROM records WHERE address = ?3 AND hand = ?4";
        let select = query_as::<_, (_, _, _)>(select).bind("%Y-%m-%dT%H:%M:%fZ").bind(settled);
        Ok(select
            .bind(&table.0[..])
            .bind(encode_hand_key(hand))
            .fetch_one(&self.pool)
            .await
            .in_store(&self.file)?
            .into())
    }
}
