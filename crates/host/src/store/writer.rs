//! The single task that writes entries. It combines the pending commits of all tables into one
//! transaction, and usually one statement, so a busy host needs far fewer disk flushes and round
//! trips than entries.

use std::sync::Arc;
use std::time::Duration;

use cutcard_platform::now_millis;
use cutcard_protocol::{Commit, Hash, LogPosition, Seed, TableState, encode};
use sqlx::error::ErrorKind;
use sqlx::pool::PoolConnection;
use sqlx::{Any, AnyConnection, AnyPool, AssertSqlSafe, Connection};
use tokio::sync::{Semaphore, mpsc, oneshot};
use tokio::time::{Instant, sleep_until, timeout};

use super::Epoch;
use super::location::DATABASE_TIMEOUT;
use crate::metrics::Metrics;

/// The maximum number of write requests in one transaction.
const MAX_BATCH_SIZE: usize = 256;

/// The maximum number of commits in one statement. Each row count has its own prepared statement.
const MAX_ROWS_PER_STATEMENT: usize = 24;

/// The minimum interval between flushes on a host with at least [`BUSY_TABLE_COUNT`] running
/// tables. A flush costs about the same for one commit as for many.
const MIN_FLUSH_INTERVAL: Duration = Duration::from_millis(10);

const BUSY_TABLE_COUNT: i64 = 16;

/// The stored part of a [`Commit`].
#[derive(Clone)]
pub struct Record {
    pub from: LogPosition,
    /// The encoded list of entries.
    pub entries: Vec<u8>,
    pub seed: Option<Seed>,
    pub next_state: Option<Arc<TableState>>,
}

impl Record {
    pub fn from_commit(Commit { update, seed, next_state, .. }: &Commit) -> Self {
        Self {
            from: update.from,
            entries: encode(&update.entries),
            seed: seed.clone(),
            next_state: next_state.clone(),
        }
    }
}

pub struct WriteRequest {
    pub table: Hash,
    pub epoch: Epoch,
    pub records: Vec<Record>,
    pub reply: oneshot::Sender<Result<(), Arc<sqlx::Error>>>,
}

pub struct Writer {
    pool: AnyPool,
    /// Retained between writes, because the pool spends a round trip on each returned connection.
    connection: Option<PoolConnection<Any>>,
    write_permits: Arc<Semaphore>,
    metrics: Arc<Metrics>,
    /// Indexed by the number of rows.
    insert_statements: Vec<Arc<str>>,
}

/// Builds the fenced insert. Each row looks its table up by epoch, so a writer with a stale claim
/// inserts a null and fails. `FOR SHARE` makes a claim wait for a write in progress, as SQLite's
/// single writer does anyway. The primary key also allows only one commit per log position.
fn build_insert_sql(row_count: usize, is_postgres: bool) -> Arc<str> {
    let lock = if is_postgres { " FOR SHARE" } else { "" };
    let format_row = |row: usize| {
        let [id, epoch, page, position, entries] =
            std::array::from_fn(|column| 5 * row + column + 1);
        format!(
            "((SELECT id FROM tables WHERE id = ${id} AND epoch = ${epoch}{lock}), ${page}, \
            ${position}, ${entries})"
        )
    };
    format!(
        "INSERT INTO entries VALUES {}",
        (0..row_count).map(format_row).collect::<Vec<_>>().join(", ")
    )
    .into()
}

/// Whether `error` concerns one table, and not the whole store.
fn is_constraint_violation(error: &sqlx::Error) -> bool {
    let kind = error.as_database_error().map(|error| error.kind());
    matches!(kind, Some(ErrorKind::NotNullViolation | ErrorKind::UniqueViolation))
}

impl Writer {
    pub fn new(pool: AnyPool, write_permits: Arc<Semaphore>, metrics: Arc<Metrics>) -> Self {
        let is_postgres = pool.connect_options().database_url.scheme() != "sqlite";
        let insert_statements = (0..=MAX_ROWS_PER_STATEMENT)
            .map(|row_count| build_insert_sql(row_count, is_postgres))
            .collect();
        Self { pool, connection: None, write_permits, metrics, insert_statements }
    }

    pub async fn process_requests(mut self, mut requests: mpsc::Receiver<WriteRequest>) {
        let mut batch = Vec::new();
        let mut pool_closed = self.pool.close_event();
        while pool_closed
            .do_until(requests.recv_many(&mut batch, MAX_BATCH_SIZE))
            .await
            .is_ok_and(|count| count > 0)
        {
            let start = Instant::now();
            let batch_result = self.write_batch(&batch).await;
            // One table that has moved must not stop the others.
            let should_retry_separately = batch.len() > 1
                && batch_result.as_ref().is_err_and(|error| is_constraint_violation(error));
            for request in batch.drain(..) {
                let result = if should_retry_separately {
                    self.write_batch(std::slice::from_ref(&request)).await
                } else {
                    batch_result.clone()
                };
                let _ = request.reply.send(result);
            }
            if self.metrics.tables.get() >= BUSY_TABLE_COUNT {
                sleep_until(start + MIN_FLUSH_INTERVAL).await;
            }
        }
    }

    /// After an error it is unknown whether the commits were stored, so their tables restart from
    /// the store.
    async fn write_batch(&mut self, batch: &[WriteRequest]) -> Result<(), Arc<sqlx::Error>> {
        let write_permits = self.write_permits.clone();
        let start = Instant::now();
        let _permit = write_permits.acquire().await.map_err(|_| sqlx::Error::PoolClosed)?;
        let result = timeout(DATABASE_TIMEOUT, self.execute_batch(batch)).await;
        let result = result.unwrap_or(Err(sqlx::Error::Io(std::io::ErrorKind::TimedOut.into())));
        let is_healthy = result.as_ref().err().is_none_or(is_constraint_violation);
        if !is_healthy {
            // The connection may be broken or inside a transaction, so the pool must not reuse it.
            drop(self.connection.take().map(PoolConnection::detach));
        }
        self.metrics.healthy.set(is_healthy.into());
        self.metrics.store_seconds.observe(start.elapsed().as_secs_f64());
        Ok(result?)
    }

    async fn execute_batch(&mut self, batch: &[WriteRequest]) -> Result<(), sqlx::Error> {
        let connection = match &mut self.connection {
            Some(connection) => connection,
            none => none.insert(self.pool.acquire().await?),
        };
        let rows: Vec<_> = batch
            .iter()
            .flat_map(|request| request.records.iter().map(move |record| (request, record)))
            .collect();
        // A single statement is atomic, which saves the round trips of a transaction.
        if rows.len() <= MAX_ROWS_PER_STATEMENT
            && rows.iter().all(|(_, record)| record.next_state.is_none() && record.seed.is_none())
        {
            insert_rows(connection, &self.insert_statements, &rows).await?;
        } else {
            let mut transaction = connection.begin().await?;
            for rows in rows.chunks(MAX_ROWS_PER_STATEMENT) {
                insert_rows(&mut transaction, &self.insert_statements, rows).await?;
            }
            for (request, record) in &rows {
                update_table_row(&mut transaction, request.table, record).await?;
            }
            transaction.commit().await?;
        }
        self.metrics
            .stored_bytes
            .inc_by(rows.iter().map(|(_, record)| record.entries.len() as u64).sum());
        Ok(())
    }
}

async fn insert_rows(
    connection: &mut AnyConnection,
    insert_statements: &[Arc<str>],
    rows: &[(&WriteRequest, &Record)],
) -> Result<(), sqlx::Error> {
    let mut insert = sqlx::query(AssertSqlSafe(insert_statements[rows.len()].clone()));
    for (request, Record { from, entries, .. }) in rows {
        insert = insert.bind(&request.table.0[..]).bind(request.epoch);
        insert = insert.bind(from.page as i64).bind(i64::from(from.entries)).bind(&entries[..]);
    }
    insert.execute(connection).await.map(drop)
}

/// Stores the next page's initial state or the hand's secret, if `record` has one.
async fn update_table_row(
    connection: &mut AnyConnection,
    table: Hash,
    record: &Record,
) -> Result<(), sqlx::Error> {
    let id = &table.0[..];
    if let Some(next_state) = &record.next_state {
        super::insert_initial_state(connection, table, next_state).await?;
        let update = sqlx::query(
            "UPDATE tables SET page = $1, closed = $2, used = $3, seed = NULL WHERE id = $4",
        );
        let update = update
            .bind(next_state.page as i64)
            .bind(i64::from(next_state.closed))
            .bind(now_millis() as i64);
        update.bind(id).execute(connection).await?;
    } else if let Some(seed) = &record.seed {
        sqlx::query("UPDATE tables SET seed = $1 WHERE id = $2")
            .bind(&seed.0[..])
            .bind(id)
            .execute(connection)
            .await?;
    }
    Ok(())
}
