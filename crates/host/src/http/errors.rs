//! Maps the host's errors to HTTP responses.

use axum::http::StatusCode;
use cutcard_server::HttpError;

use crate::error::Error;
use crate::services::directory::PublishError;
use crate::table::TableLookupError;

impl From<Error> for HttpError {
    fn from(error: Error) -> Self {
        tracing::error!(%error, "a request failed");
        Self::new(StatusCode::SERVICE_UNAVAILABLE, error.to_public_message())
    }
}

impl From<TableLookupError> for HttpError {
    fn from(error: TableLookupError) -> Self {
        match error {
            TableLookupError::NotFound => {
                Self::new(StatusCode::NOT_FOUND, "this host has no such table")
            }
            TableLookupError::Remote(_) => Self::new(
                StatusCode::SERVICE_UNAVAILABLE,
                "the host that runs this table cannot be reached",
            ),
            // The table's actor has already logged the cause.
            TableLookupError::Stopped(cause) => {
                Self::new(StatusCode::SERVICE_UNAVAILABLE, cause.to_public_message())
            }
        }
    }
}

impl From<PublishError> for HttpError {
    fn from(error: PublishError) -> Self {
        let status = match error {
            PublishError::Invalid(_) => StatusCode::BAD_REQUEST,
            PublishError::Superseded | PublishError::Full => StatusCode::CONFLICT,
            PublishError::NotListed => StatusCode::NOT_FOUND,
            PublishError::NotPublic => StatusCode::FORBIDDEN,
            PublishError::RateLimited => StatusCode::TOO_MANY_REQUESTS,
            PublishError::Internal(cause) => return cause.into(),
        };
        Self::new(status, error)
    }
}
