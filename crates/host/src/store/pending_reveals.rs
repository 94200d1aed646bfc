//! The anchor service's queries, for the pages whose salts have not been revealed on the chain.

use cutcard_protocol::{Hash, SignedTableConfig};

use super::Store;
use super::query_error::QueryContext;
use crate::error::Error;

impl Store {
    /// Records that the hand on the page `page_index` is about to be anchored.
    pub async fn add_pending_reveal(&self, table: Hash, page_index: u64) -> Result<(), Error> {
        let _permit = self.acquire_write_permit().await?;
        let insert = sqlx::query("INSERT INTO owed_salts VALUES ($1, $2) ON CONFLICT DO NOTHING");
        insert
            .bind(&table.0[..])
            .bind(page_index as i64)
            .execute(&self.pool)
            .await
            .map(drop)
            .in_store(self)
    }

    /// Lists the pending reveals whose pages have closed, in the order of their page indexes.
    pub async fn list_due_reveals(&self) -> Result<Vec<(Hash, u64)>, Error> {
        let select = sqlx::query_as::<_, (Vec<u8>, i64)>(
            "SELECT owed.table_id, owed.page FROM owed_salts AS owed
            JOIN tables ON tables.id = owed.table_id
            WHERE owed.page < tables.page ORDER BY owed.page",
        );
        let rows = select.fetch_all(&self.pool).await.in_store(self)?;
        rows.into_iter()
            .map(|(table, page_index)| Ok((self.location.decode_value(&table)?, page_index as u64)))
            .collect()
    }

    /// Records that the salts of the page `page_index` are on the chain.
    pub async fn remove_pending_reveal(&self, table: Hash, page_index: u64) -> Result<(), Error> {
        let _permit = self.acquire_write_permit().await?;
        let delete = sqlx::query("DELETE FROM owed_salts WHERE table_id = $1 AND page = $2");
        delete
            .bind(&table.0[..])
            .bind(page_index as i64)
            .execute(&self.pool)
            .await
            .map(drop)
            .in_store(self)
    }

    /// Loads the configuration of `table`, which must exist.
    pub async fn load_signed_config(&self, table: Hash) -> Result<SignedTableConfig, Error> {
        let select = sqlx::query_scalar::<_, Vec<u8>>("SELECT charter FROM tables WHERE id = $1");
        self.location
            .decode_value(&select.bind(&table.0[..]).fetch_one(&self.pool).await.in_store(self)?)
    }
}
