//! Leases and claims, which determine the host that may write a table.
//!
//! Each host of a cluster holds one lease: a row of `hosts` that it renews by the database's clock.
//! A table can be claimed only if its holder has no such row. Every claim increments the table's
//! epoch, and every write includes the epoch of its claim, so safety does not depend on a clock:
//! leases only determine when a claim is attempted. A host on SQLite has no peers and no lease.

use std::time::Duration;

use cutcard_platform::now_millis;
use cutcard_protocol::Hash;
use sqlx::AssertSqlSafe;

use super::Store;
use super::query_error::QueryContext;
use crate::error::Error;

/// How long a lease is valid after its last renewal.
pub const LEASE_DURATION: Duration = Duration::from_secs(6);

/// The database's clock, in milliseconds.
const NOW_SQL: &str = "(extract(epoch FROM clock_timestamp()) * 1000)::bigint";

/// Identifies one lease. 0 means no lease.
pub type HostId = i64;

/// The number of times that a table has been claimed.
pub type Epoch = i64;

/// Another host of the cluster.
#[derive(Clone, Debug)]
pub struct Peer {
    pub id: HostId,
    pub url: String,
}

pub enum ClaimOutcome {
    Acquired(Epoch),
    Held(Peer),
    NoSuchTable,
}

impl Store {
    /// Claims `table` for `host_id`, unless its holder is another host with a valid lease.
    pub async fn claim_table(&self, table: Hash, host_id: HostId) -> Result<ClaimOutcome, Error> {
        loop {
            let select = sqlx::query_as(
                "SELECT epoch, holder, url FROM tables LEFT JOIN hosts ON hosts.id = holder \
                WHERE tables.id = $1",
            );
            let row: Option<(Epoch, HostId, Option<String>)> =
                select.bind(&table.0[..]).fetch_optional(&self.pool).await.in_store(self)?;
            let (epoch, holder) = match row {
                None => return Ok(ClaimOutcome::NoSuchTable),
                Some((_, id, Some(url))) if id != host_id => {
                    return Ok(ClaimOutcome::Held(Peer { id, url }));
                }
                Some((epoch, holder, _)) => (epoch, holder),
            };
            if self.force_claim(table, host_id, epoch).await? {
                if ![0, host_id].contains(&holder) {
                    self.metrics.takeovers.inc();
                }
                return Ok(ClaimOutcome::Acquired(epoch + 1));
            }
        }
    }

    /// Claims `table` regardless of its holder, if its epoch is still `epoch`. Returns whether it
    /// did. Of two concurrent calls, one succeeds.
    pub async fn force_claim(
        &self,
        table: Hash,
        host_id: HostId,
        epoch: Epoch,
    ) -> Result<bool, Error> {
        let update = sqlx::query(
            "UPDATE tables SET holder = $1, epoch = $2 + 1, used = $3 WHERE id = $4 AND epoch = $2",
        );
        let _permit = self.acquire_write_permit().await?;
        let result = update
            .bind(host_id)
            .bind(epoch)
            .bind(now_millis() as i64)
            .bind(&table.0[..])
            .execute(&self.pool)
            .await;
        self.metrics.healthy.set(result.is_ok().into());
        Ok(result.in_store(self)?.rows_affected() == 1)
    }

    /// Loads the epoch of the newest claim on `table`.
    pub async fn load_epoch(&self, table: Hash) -> Result<Epoch, Error> {
        let select = sqlx::query_scalar("SELECT epoch FROM tables WHERE id = $1");
        select.bind(&table.0[..]).fetch_one(&self.pool).await.in_store(self)
    }

    /// Creates a lease for the host that its peers reach at `url`.
    pub async fn acquire_lease(&self, url: &str) -> Result<HostId, Error> {
        let id = rand::random_range(1..HostId::MAX);
        let insert = sqlx::query(AssertSqlSafe(format!(
            "INSERT INTO hosts VALUES ($1, $2, {NOW_SQL} + $3)"
        )));
        insert
            .bind(id)
            .bind(url)
            .bind(LEASE_DURATION.as_millis() as i64)
            .execute(&self.pool)
            .await
            .in_store(self)?;
        Ok(id)
    }

    /// Renews the lease `host_id`, deletes the expired leases, and returns the remaining ones. A
    /// deleted lease is not recreated.
    pub async fn renew_lease(&self, host_id: HostId) -> Result<Vec<HostId>, Error> {
        let update = sqlx::query(AssertSqlSafe(format!(
            "UPDATE hosts SET expires = {NOW_SQL} + $1 WHERE id = $2"
        )));
        update
            .bind(LEASE_DURATION.as_millis() as i64)
            .bind(host_id)
            .execute(&self.pool)
            .await
            .in_store(self)?;
        sqlx::query(AssertSqlSafe(format!("DELETE FROM hosts WHERE expires < {NOW_SQL}")))
            .execute(&self.pool)
            .await
            .in_store(self)?;
        sqlx::query_scalar("SELECT id FROM hosts ORDER BY id")
            .fetch_all(&self.pool)
            .await
            .in_store(self)
    }

    /// Deletes the lease `host_id`, so that the other hosts need not wait for it to expire.
    pub async fn release_lease(&self, host_id: HostId) -> Result<(), Error> {
        sqlx::query("DELETE FROM hosts WHERE id = $1")
            .bind(host_id)
            .execute(&self.pool)
            .await
            .in_store(self)?;
        Ok(())
    }
}
