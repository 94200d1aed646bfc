//! Request parsing and response types that the routes share.

use std::collections::HashMap;

use axum::Json;
use axum::extract::Query;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use cutcard_chains::fastpoker::{Address, compute_verdict};
use serde_json::{Value, json};

use crate::{Store, StoreError};

pub(super) struct ApiError(pub StatusCode, pub &'static str);

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        (self.0, Json(json!({ "error": self.1 }))).into_response()
    }
}

impl From<StoreError> for ApiError {
    fn from(error: StoreError) -> Self {
        tracing::error!("{error}");
        Self(StatusCode::INTERNAL_SERVER_ERROR, "the index cannot be read")
    }
}

pub(super) type ApiResult = Result<Json<Value>, ApiError>;
pub(super) type QueryParams = Query<HashMap<String, String>>;

pub(super) fn parse_parameter<T: std::str::FromStr>(
    text: &str,
    message: &'static str,
) -> Result<T, ApiError> {
    text.parse().map_err(|_| ApiError(StatusCode::BAD_REQUEST, message))
}

/// Returns the `limit` parameter, capped at `maximum`. As in fast.poker's indexer, anything but a
/// positive number selects `default`.
pub(super) fn parse_limit(options: &QueryParams, default: usize, maximum: usize) -> usize {
    options
        .get("limit")
        .and_then(|text| text.parse().ok())
        .filter(|&limit| limit > 0)
        .unwrap_or(default)
        .min(maximum)
}

/// Audits `hand`, and adds `verdict` and `findings` to `document`.
pub(super) async fn add_verdict(
    store: &Store,
    table: Address,
    hand: u64,
    mut document: Value,
) -> Result<Value, StoreError> {
    let (_, findings) = store.audit_hand(table, hand).await?;
    document["verdict"] = json!(compute_verdict(&findings));
    document["findings"] = json!(findings);
    Ok(document)
}
