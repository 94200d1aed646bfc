//! Converts the database driver's errors to errors that name the store.

use crate::error::Error;

/// Converts a driver's error into one that names the store.
pub(super) trait ClassifyQueryError {
    fn classify_query_error(&self, error: &sqlx::Error) -> Error;
}

/// Attributes a failed query to a store.
pub(super) trait QueryContext<T> {
    fn in_store(self, store: &impl ClassifyQueryError) -> Result<T, Error>;
}

impl<T> QueryContext<T> for Result<T, sqlx::Error> {
    fn in_store(self, store: &impl ClassifyQueryError) -> Result<T, Error> {
        self.map_err(|error| store.classify_query_error(&error))
    }
}
