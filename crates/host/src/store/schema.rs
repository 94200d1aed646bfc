//! The schema migrations, which are the same for SQLite and PostgreSQL.

use std::fmt::Display;

use sqlx::{AnyConnection, AssertSqlSafe, Connection};

use super::query_error::{ClassifyQueryError, QueryContext};
use crate::error::Error;

const CREATE_MIGRATIONS: &str =
    "CREATE TABLE IF NOT EXISTS migrations (version BIGINT PRIMARY KEY)";

/// A database at version `n` has applied the first `n` of these. `BLOB` is replaced with `BYTEA` on
/// PostgreSQL.
const MIGRATIONS: &[&str] = &[TABLES_SCHEMA, ADVERTISEMENTS_SCHEMA, PENDING_REVEALS_SCHEMA];

/// The column names predate the types' names: `charter` is a `SignedTableConfig`, `standing` is a
/// `RecoveryState`, and `room` is a page's initial `TableState`.
const TABLES_SCHEMA: &str = "
    CREATE TABLE secrets (name TEXT PRIMARY KEY, seed BLOB NOT NULL);
    CREATE TABLE tables (
        id BLOB PRIMARY KEY,
        charter BLOB NOT NULL,
        page BIGINT NOT NULL,
        seed BLOB,
        closed BIGINT NOT NULL,
        used BIGINT NOT NULL,
        standing BIGINT NOT NULL DEFAULT 0,
        holder BIGINT NOT NULL DEFAULT 0,
        epoch BIGINT NOT NULL DEFAULT 0
    );
    CREATE INDEX tables_in_use ON tables (closed, used);
    CREATE TABLE hosts (id BIGINT PRIMARY KEY, url TEXT NOT NULL, expires BIGINT NOT NULL);
    CREATE TABLE openings (table_id BLOB NOT NULL, page BIGINT NOT NULL, room BLOB NOT NULL, \
    PRIMARY KEY (table_id, page));
    CREATE TABLE entries (
        table_id BLOB NOT NULL,
        page BIGINT NOT NULL,
        position BIGINT NOT NULL,
        entries BLOB NOT NULL,
        PRIMARY KEY (table_id, page, position)
    );";

const ADVERTISEMENTS_SCHEMA: &str = "
    CREATE TABLE adverts (
        section TEXT NOT NULL,
        subject BLOB NOT NULL,
        issued BIGINT NOT NULL,
        expires BIGINT NOT NULL,
        needed_until BIGINT NOT NULL,
        advert BLOB NOT NULL,
        PRIMARY KEY (section, subject)
    );";

const PENDING_REVEALS_SCHEMA: &str = "CREATE TABLE owed_salts \
    (table_id BLOB NOT NULL, page BIGINT NOT NULL, PRIMARY KEY (table_id, page));";

/// The schema version that this release uses.
pub const LATEST_VERSION: i64 = MIGRATIONS.len() as i64;

/// The first version that has the `adverts` table.
pub const ADVERTISEMENTS_VERSION: i64 = 2;

/// The SQL that creates a SQLite store at version 1, from which it is migrated like any other.
pub fn format_initial_schema() -> String {
    format!("{CREATE_MIGRATIONS}; {} INSERT INTO migrations VALUES (1)", MIGRATIONS[0])
}

/// Reads the schema version of a database that has the `migrations` table.
pub async fn read_version(connection: &mut AnyConnection) -> Result<i64, sqlx::Error> {
    sqlx::query_scalar("SELECT count(*) FROM migrations").fetch_one(connection).await
}

/// Migrates the database at `location` to `target_version`, in one transaction.
pub async fn migrate_to(
    connection: &mut AnyConnection,
    location: &(impl ClassifyQueryError + Display),
    target_version: i64,
) -> Result<(), Error> {
    let is_postgres = connection.backend_name() == "PostgreSQL";
    let mut transaction = connection.begin().await.in_store(location)?;
    if is_postgres {
        // Serializes hosts that start at the same time. The lock's key is arbitrary.
        sqlx::raw_sql("DO $$ BEGIN PERFORM pg_advisory_xact_lock(7352); END $$")
            .execute(&mut *transaction)
            .await
            .in_store(location)?;
    }
    sqlx::raw_sql(CREATE_MIGRATIONS).execute(&mut *transaction).await.in_store(location)?;
    let current_version = read_version(&mut transaction).await.in_store(location)?;
    if current_version.max(target_version) > LATEST_VERSION {
        return Err(Error::NewerStore {
            location: location.to_string(),
            version: current_version.max(target_version),
            max_version: LATEST_VERSION,
        });
    }
    for (migration, version) in
        MIGRATIONS[current_version as usize..].iter().zip(current_version + 1..=target_version)
    {
        let sql = migration.replace("BLOB", if is_postgres { "BYTEA" } else { "BLOB" });
        sqlx::raw_sql(AssertSqlSafe(sql)).execute(&mut *transaction).await.in_store(location)?;
        sqlx::query("INSERT INTO migrations VALUES ($1)")
            .bind(version)
            .execute(&mut *transaction)
            .await
            .in_store(location)?;
    }
    transaction.commit().await.in_store(location)
}
