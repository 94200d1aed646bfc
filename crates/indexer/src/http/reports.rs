//! The hand report routes.

use axum::Json;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use cutcard_chains::fastpoker::Address;
use cutcard_chains::fastpoker::indexer::build_hand_document;
use serde_json::{Value, json};

use super::api::{ApiError, ApiResult, QueryParams, add_verdict, parse_limit, parse_parameter};
use crate::{Store, StoreError};

async fn load_report(
    store: &Store,
    table: Address,
    hand: u64,
) -> Result<Option<Value>, StoreError> {
    let Some(mut document) = build_hand_document(&store.load_evidence(table, hand).await?) else {
        return Ok(None);
    };
    let dates =
        store.get_dates(table, hand, document["record"]["timestamp"].as_i64().unwrap_or(0)).await?;
    for (name, date) in ["settledAt", "firstSeenAt", "updatedAt"].into_iter().zip(dates) {
        document[name] = date.into();
    }
    add_verdict(store, table, hand, document).await.map(Some)
}

pub(super) async fn handle_hand_report(
    State(store): State<Store>,
    Path((table, hand)): Path<(String, String)>,
) -> Result<Response, ApiError> {
    let table = parse_parameter(&table, "invalid hand report id")?;
    let hand = parse_parameter(&hand, "invalid hand report id")?;
    Ok(match load_report(&store, table, hand).await? {
        Some(document) => Json(json!({ "handReport": document })).into_response(),
        None => {
            let body =
                add_verdict(&store, table, hand, json!({ "error": "hand report not found" }))
                    .await?;
            (StatusCode::NOT_FOUND, Json(body)).into_response()
        }
    })
}

pub(super) async fn handle_table_reports(
    State(store): State<Store>,
    Path(table): Path<String>,
    options: QueryParams,
) -> ApiResult {
    let table = parse_parameter(&table, "invalid table pubkey")?;
    let limit = parse_limit(&options, 50, 200);
    let mut documents = Vec::new();
    let mut max_hand = Some(u64::MAX);
    // A hand with missing chunks has no document, and does not count towards `limit`.
    while let Some(bound) = max_hand.filter(|_| documents.len() < limit) {
        let hands = store.list_hands(table, bound, limit - documents.len()).await?;
        max_hand = hands.last().and_then(|lowest| lowest.checked_sub(1));
        for hand in hands {
            documents.extend(load_report(&store, table, hand).await?);
        }
    }
    Ok(Json(json!({ "count": documents.len(), "handReports": documents })))
}

pub(super) async fn handle_player_reports(
    State(store): State<Store>,
    Path(wallet): Path<String>,
    options: QueryParams,
) -> ApiResult {
    let table = options
        .get("table")
        .filter(|table| !table.is_empty())
        .map(|table| parse_parameter(table, "invalid table pubkey"));
    let wallet = parse_parameter(&wallet, "invalid wallet pubkey")?;
    let table = table.transpose()?;
    let mut documents = Vec::new();
    for (table, hand) in
        store.list_player_hands(wallet, table, parse_limit(&options, 50, 200)).await?
    {
        documents.extend(load_report(&store, table, hand).await?);
    }
    Ok(Json(json!({ "count": documents.len(), "handReports": documents })))
}
