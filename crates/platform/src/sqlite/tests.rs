use std::assert_matches;
use std::fs;

use tempfile::TempDir;

use super::*;

const KIND: StoreKind = StoreKind {
    name: "a test store",
    remedy: "restore the test store",
    required_tables: &["items"],
    application_id: 0,
    max_user_version: 1,
    pragmas: &[("secure_delete", "ON")],
};
const SCHEMA: &str = "CREATE TABLE items (bytes BLOB); INSERT INTO items VALUES (zeroblob(20000))";
const PAGE_BYTES: usize = 4096;

fn locate_store() -> (TempDir, SqliteFile) {
    let directory = TempDir::new().unwrap();
    let file = SqliteFile::new(&directory.path().join("data/test.sqlite"), &KIND);
    (directory, file)
}

async fn create_store(schema: &str) -> (TempDir, SqliteFile) {
    let (directory, file) = locate_store();
    file.create_if_missing(schema).await.unwrap();
    (directory, file)
}

/// Applies `edit` to the bytes of a new store, and returns the error from opening it as a program
/// does.
async fn open_edited(edit: impl FnOnce(&mut Vec<u8>)) -> StorageError {
    let (_directory, file) = create_store(SCHEMA).await;
    let mut bytes = fs::read(&file.path).unwrap();
    edit(&mut bytes);
    fs::write(&file.path, &bytes).unwrap();
    file.create_if_missing(SCHEMA).await.unwrap();
    let error = file.open_pool(1).await.unwrap_err();
    assert_eq!(fs::read(&file.path).unwrap(), bytes, "a refused file must not be modified");
    error
}

#[tokio::test]
async fn pooled_connections_are_durable() {
    let (_directory, file) = create_store(SCHEMA).await;
    let pool = file.open_pool(1).await.unwrap();
    for (pragma, expected) in
        [("PRAGMA fullfsync", 1), ("PRAGMA synchronous", 2), ("PRAGMA secure_delete", 1)]
    {
        let actual: i64 = sqlx::query_scalar(pragma).fetch_one(&pool).await.unwrap();
        assert_eq!(actual, expected, "{pragma}");
    }
    let journal_mode: String =
        sqlx::query_scalar("PRAGMA journal_mode").fetch_one(&pool).await.unwrap();
    assert_eq!(journal_mode, "wal");
}

#[cfg(unix)]
#[tokio::test]
async fn creates_private_files() {
    use std::os::unix::fs::PermissionsExt;
    let (_directory, file) = create_store(SCHEMA).await;
    let _connection = file.connect().await.unwrap();
    let get_mode = |path: &Path| path.metadata().unwrap().permissions().mode() & 0o777;
    assert_eq!(get_mode(files::get_parent(&file.path)), 0o700);
    assert_eq!(get_mode(&file.path), 0o600);
    assert_eq!(get_mode(&file.path.with_extension("sqlite-wal")), 0o600);
}

#[tokio::test]
async fn rejects_truncation_to_zero() {
    assert_matches!(open_edited(Vec::clear).await.cause, Cause::Empty { .. });
}

#[tokio::test]
async fn rejects_partial_truncation() {
    assert_matches!(
        open_edited(|bytes| bytes.truncate(2 * PAGE_BYTES)).await.cause,
        Cause::Corrupt { .. }
    );
}

#[tokio::test]
async fn rejects_corrupt_header() {
    assert_matches!(open_edited(|bytes| bytes[..16].fill(7)).await.cause, Cause::Corrupt { .. });
}

#[tokio::test]
async fn rejects_corrupt_table() {
    let error = open_edited(|bytes| bytes[2 * PAGE_BYTES..3 * PAGE_BYTES].fill(0)).await;
    assert_matches!(error.cause, Cause::Corrupt { .. });
}

#[tokio::test]
async fn error_names_file_and_remedy() {
    let message = open_edited(Vec::clear).await.to_string();
    assert!(message.contains("test.sqlite"), "{message}");
    assert!(message.contains(KIND.remedy), "{message}");
}

#[tokio::test]
async fn rejects_database_without_tables() {
    let (_directory, file) = create_store("PRAGMA user_version = 0").await;
    assert_matches!(file.verify().await, Err(StorageError { cause: Cause::Empty { .. }, .. }));
}

#[tokio::test]
async fn rejects_foreign_database() {
    let (_directory, file) = create_store("CREATE TABLE other (id INTEGER)").await;
    assert_matches!(file.verify().await, Err(StorageError { cause: Cause::Foreign { .. }, .. }));
}

#[tokio::test]
async fn rejects_newer_version() {
    let (_directory, file) = create_store(&format!("{SCHEMA}; PRAGMA user_version = 2")).await;
    assert_matches!(
        file.verify().await,
        Err(StorageError { cause: Cause::NewerVersion { version: 2, .. }, .. })
    );
}

#[tokio::test]
async fn rejects_orphaned_log() {
    let (_directory, file) = create_store(SCHEMA).await;
    fs::rename(&file.path, file.path.with_extension("sqlite-wal")).unwrap();
    let result = file.create_if_missing(SCHEMA).await;
    assert_matches!(result, Err(StorageError { cause: Cause::OrphanedLog { .. }, .. }));
}

#[tokio::test]
async fn interrupted_creation_can_be_retried() {
    let (_directory, file) = locate_store();
    file.create_if_missing("CREATE TABLE items (bytes BLOB); not SQL").await.unwrap_err();
    assert!(!file.path.exists());
    file.create_if_missing(SCHEMA).await.unwrap();
    file.verify().await.unwrap();
}

#[tokio::test]
async fn concurrent_creators_share_one_file() {
    let (_directory, file) = locate_store();
    let insert_row = async || {
        file.create_if_missing(SCHEMA).await.unwrap();
        let mut connection = file.connect().await.unwrap();
        sqlx::query("INSERT INTO items VALUES (NULL)").execute(&mut connection).await.unwrap();
        connection
    };
    let (mut connection, _other) = tokio::join!(insert_row(), insert_row());
    let row_count: i64 =
        sqlx::query_scalar("SELECT count(*) FROM items").fetch_one(&mut connection).await.unwrap();
    assert_eq!(row_count, 3);
}
