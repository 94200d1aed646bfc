//! Backup and restore, for both SQLite and PostgreSQL. A backup is a SQLite file with the store's
//! schema.

use std::path::Path;
use std::pin::pin;

use cutcard_platform::files;
use cutcard_platform::sqlite::{Cause, StorageError};
use cutcard_protocol::Hash;
use futures_util::TryStreamExt;
use sqlx::error::ErrorKind;
use sqlx::{AnyConnection, AssertSqlSafe, Connection, Row};

use super::location::get_sqlite_file;
use super::query_error::QueryContext;
use super::verify::Verifier;
use super::{Location, RecoveryState, schema};
use crate::error::{Error, RecoveryError};

/// The maximum number of rows in one `INSERT`.
const ROWS_PER_STATEMENT: usize = 64;

/// PostgreSQL's `undefined_table`.
const UNDEFINED_TABLE: &str = "42P01";

/// Selects the table, name and type of each column to copy. Leases are omitted, since they are
/// valid only for running hosts.
const SELECT_COLUMNS: &str = "SELECT tables.name, columns.name, columns.type
    FROM sqlite_schema AS tables, pragma_table_info(tables.name) AS columns
    WHERE tables.type = 'table' AND tables.name NOT IN ('migrations', 'hosts')
    ORDER BY tables.name, columns.cid";

struct Column {
    table_name: String,
    name: String,
    sql_type: String,
}

/// The contents of a backup.
pub struct StoreSummary {
    /// The number of tables, open or closed.
    pub table_count: u64,
    /// The ids of the tables that have not been closed.
    pub open_tables: Vec<Hash>,
}

async fn summarize_store(
    connection: &mut AnyConnection,
    location: &Location,
) -> Result<StoreSummary, Error> {
    let count = sqlx::query_scalar("SELECT count(*) FROM tables");
    let table_count: i64 = count.fetch_one(&mut *connection).await.in_store(location)?;
    let select = sqlx::query_scalar("SELECT id FROM tables WHERE closed = 0 ORDER BY id");
    let ids: Vec<Vec<u8>> = select.fetch_all(connection).await.in_store(location)?;
    let open_tables = ids.iter().map(|id| location.decode_value(id)).collect::<Result<_, _>>()?;
    Ok(StoreSummary { table_count: table_count as u64, open_tables })
}

/// Connects to the existing store at `location`, and returns its schema version.
pub(super) async fn connect_existing(location: &Location) -> Result<(AnyConnection, i64), Error> {
    let no_store = || Error::NoStore { location: location.to_string() };
    if let Location::Sqlite(path) = location {
        match get_sqlite_file(path).verify().await {
            Err(StorageError { cause: Cause::Missing, .. }) => return Err(no_store()),
            result => result?,
        }
    }
    let mut connection = location.open_connection().await?;
    match schema::read_version(&mut connection).await {
        Err(sqlx::Error::Database(error)) if error.code().as_deref() == Some(UNDEFINED_TABLE) => {
            Err(no_store())
        }
        Ok(0) => Err(location.build_corruption_error("it has no schema version")),
        Ok(version) if version > schema::LATEST_VERSION => Err(Error::NewerStore {
            location: location.to_string(),
            version,
            max_version: schema::LATEST_VERSION,
        }),
        version => Ok((connection, version.in_store(location)?)),
    }
}

/// Creates the schema of `version` in an empty SQLite file, and returns its columns. Their names
/// are interpolated into SQL, so they must never come from a user's file.
async fn create_empty_database(
    location: &Location,
    version: i64,
) -> Result<(AnyConnection, Vec<Column>), Error> {
    let mut connection = location.open_connection().await?;
    // The file is deleted unless it is completed, and synced if it is, so it needs no journal
    // beside it.
    let settings = sqlx::raw_sql("PRAGMA journal_mode = MEMORY; PRAGMA synchronous = OFF");
    settings.execute(&mut connection).await.in_store(location)?;
    schema::migrate_to(&mut connection, location, version).await?;
    let rows: Vec<(String, String, String)> =
        sqlx::query_as(SELECT_COLUMNS).fetch_all(&mut connection).await.in_store(location)?;
    let columns = rows
        .into_iter()
        .map(|(table_name, name, sql_type)| Column { table_name, name, sql_type })
        .collect();
    Ok((connection, columns))
}

/// One side of a copy, with the location that its errors name.
struct Database<'a> {
    connection: &'a mut AnyConnection,
    location: &'a Location,
}

async fn copy_rows(from: Database<'_>, to: Database<'_>, columns: &[Column]) -> Result<(), Error> {
    for columns in columns.chunk_by(|column, next| column.table_name == next.table_name) {
        let table = &columns[0].table_name;
        let column_count = columns.len();
        let names =
            columns.iter().map(|column| column.name.as_str()).collect::<Vec<_>>().join(", ");
        let select = sqlx::query(AssertSqlSafe(format!("SELECT {names} FROM {table}")));
        let mut chunks = pin!(select.fetch(&mut *from.connection).try_chunks(ROWS_PER_STATEMENT));
        while let Some(rows) =
            chunks.try_next().await.map_err(|error| error.1).in_store(from.location)?
        {
            let format_placeholders = |row: usize| {
                (1..=column_count)
                    .map(|column_index| format!("${}", row * column_count + column_index))
                    .collect::<Vec<_>>()
            };
            let values = (0..rows.len())
                .map(|row| format_placeholders(row).join(", "))
                .collect::<Vec<_>>()
                .join("), (");
            let mut insert = sqlx::query(AssertSqlSafe(format!(
                "INSERT INTO {table} ({names}) VALUES ({values})"
            )));
            for (row, (column_index, column)) in
                rows.iter().flat_map(|row| std::iter::repeat(row).zip(columns.iter().enumerate()))
            {
                insert = match column.sql_type.as_str() {
                    "BLOB" => insert.bind(
                        row.try_get::<Option<Vec<u8>>, _>(column_index).in_store(from.location)?,
                    ),
                    "TEXT" => insert.bind(
                        row.try_get::<Option<String>, _>(column_index).in_store(from.location)?,
                    ),
                    _ => insert
                        .bind(row.try_get::<Option<i64>, _>(column_index).in_store(from.location)?),
                };
            }
            match insert.execute(&mut *to.connection).await {
                // Both sides have the same constraints, so a row that violates one was corrupt in
                // the source.
                Err(sqlx::Error::Database(error)) if error.kind() != ErrorKind::Other => {
                    return Err(from.location.build_corruption_error(error.message()));
                }
                result => result.in_store(to.location)?,
            };
        }
    }
    Ok(())
}

/// Writes a consistent snapshot of `store` to the new `file`, while its hosts keep running. The
/// file contains the host's secrets.
///
/// The file appears only after every ledger in it has been replayed. An error or a cancellation
/// leaves nothing.
pub async fn create_backup(store: &Location, file: &Path) -> Result<StoreSummary, Error> {
    let file = std::path::absolute(file)?;
    let (mut source, version) = connect_existing(store).await?;
    let unwritable = |cause| Error::BackupUnwritable { path: file.clone(), cause };
    if file.try_exists().map_err(unwritable)? {
        return Err(RecoveryError::BackupExists { path: file.clone() }.into());
    }
    let temporary_path = tempfile::NamedTempFile::new_in(files::get_parent(&file))
        .map_err(unwritable)?
        .into_temp_path();
    let temporary_location = Location::Sqlite(temporary_path.to_path_buf());
    let (mut target, columns) = create_empty_database(&temporary_location, version).await?;
    let begin =
        if store.is_shared() { "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY" } else { "BEGIN" };
    let mut snapshot = source.begin_with(begin).await.in_store(store)?;
    let mut transaction = target.begin().await.in_store(&temporary_location)?;
    let from = Database { connection: &mut snapshot, location: store };
    copy_rows(
        from,
        Database { connection: &mut transaction, location: &temporary_location },
        &columns,
    )
    .await?;
    transaction.commit().await.in_store(&temporary_location)?;
    // The snapshot ends before the slow checks, since it keeps the store's log from being
    // reclaimed.
    snapshot.rollback().await.in_store(store)?;
    source.close().await.in_store(store)?;
    Verifier::new(&mut target, store).verify_all(version).await?;
    let summary = summarize_store(&mut target, &temporary_location).await?;
    target.close().await.in_store(&temporary_location)?;
    files::publish_file(temporary_path, &file).map_err(unwritable)?;
    Ok(summary)
}

/// Restores the backup in `file` into the empty `store`, atomically. The backup is verified before
/// the store is modified.
///
/// The host may have signed more entries after the backup, so open tables stay stopped until they
/// [`catch_up`](crate::catch_up). `is_unchanged` asserts that no host has run since, and skips
/// that.
pub async fn restore_backup(
    file: &Path,
    store: &Location,
    is_unchanged: bool,
) -> Result<StoreSummary, Error> {
    let backup = Location::Sqlite(file.to_owned());
    let (mut source, version) = connect_existing(&backup).await?;
    let _lock = store.acquire_lock()?;
    let mut snapshot = source.begin().await.in_store(&backup)?;
    Verifier::new(&mut snapshot, &backup).verify_all(version).await?;
    let temporary_path = tempfile::NamedTempFile::new()?.into_temp_path();
    let (_, columns) =
        create_empty_database(&Location::Sqlite(temporary_path.to_path_buf()), version).await?;
    let pool = store.open_pool(None).await?;
    let mut target = pool.acquire().await.in_store(store)?;
    schema::migrate_to(&mut target, store, version).await?;
    let mut transaction = target.begin().await.in_store(store)?;
    if store.is_shared() {
        // Reading a large backup can leave the transaction idle for longer than the timeout.
        let no_timeout = sqlx::raw_sql("SET LOCAL idle_in_transaction_session_timeout = 0");
        no_timeout.execute(&mut *transaction).await.in_store(store)?;
    }
    let any_secret = sqlx::query("SELECT 1 FROM secrets")
        .fetch_optional(&mut *transaction)
        .await
        .in_store(store)?;
    if any_secret.is_some() {
        return Err(RecoveryError::StoreNotEmpty { location: store.to_string() }.into());
    }
    let from = Database { connection: &mut snapshot, location: &backup };
    copy_rows(from, Database { connection: &mut transaction, location: store }, &columns).await?;
    sqlx::query("UPDATE tables SET holder = 0").execute(&mut *transaction).await.in_store(store)?;
    if !is_unchanged {
        let update =
            sqlx::query("UPDATE tables SET standing = $1 WHERE closed = 0 AND standing <> $2");
        let update = update.bind(RecoveryState::Behind as i64).bind(RecoveryState::Ended as i64);
        update.execute(&mut *transaction).await.in_store(store)?;
    }
    let summary = summarize_store(&mut transaction, store).await?;
    transaction.commit().await.in_store(store)?;
    drop(target);
    pool.close().await;
    Ok(summary)
}
