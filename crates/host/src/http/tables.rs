//! The routes that create a table and add house bots to it.

use std::sync::Arc;

use axum::Json;
use axum::extract::{Path, State};
use axum::http::{HeaderMap, StatusCode};
use cutcard_platform::now_millis;
use cutcard_protocol::{AddBotsRequest, CreateTableRequest, Hash};
use cutcard_server::{HttpError, format_short_id};

use super::AppState;
use crate::compute::run_on_compute_pool;
use crate::limits;
use crate::services::anchoring::check_anchor_settings;
use crate::services::house_bots::MAX_HOUSE_BOTS;
use crate::store::RecoveryState;

#[derive(serde::Serialize)]
pub struct CreateTableResponse {
    table: Hash,
}

pub async fn create_table(
    State(state): State<Arc<AppState>>,
    headers: HeaderMap,
    Json(request): Json<CreateTableRequest>,
) -> Result<Json<CreateTableResponse>, HttpError> {
    // `sign_as_host` verifies the owner's signature below, before anything is stored.
    let is_operator = request.config.owner == state.operator || state.has_operator_token(&headers);
    if !is_operator && !state.info.open {
        let message = "only this host's operator may open tables: use the same --home as \
            `cutcard serve`, or start it with --open";
        return Err(HttpError::new(StatusCode::FORBIDDEN, message));
    }
    let can_anchor = state.tables.anchor_service.is_some();
    check_anchor_settings(&request.config.settings, can_anchor, is_operator)
        .map_err(|rejection| HttpError::new(StatusCode::FORBIDDEN, rejection))?;
    let identity = state.tables.identity.clone();
    let config = run_on_compute_pool(move || request.sign_as_host(&identity))
        .await?
        .map_err(|violation| HttpError::new(StatusCode::BAD_REQUEST, violation.format_message()))?;
    if !is_operator {
        check_table_limits(&state).await?;
    }
    state.tables.store.create_table(&config, RecoveryState::Current).await?;
    tracing::info!(
        table = format_short_id(config.id()),
        owner = config.owner.format_short(),
        "table opened"
    );
    Ok(Json(CreateTableResponse { table: config.id() }))
}

/// Checks the rate of new tables, and then the number of open tables.
async fn check_table_limits(state: &AppState) -> Result<(), HttpError> {
    if !state.table_creation_limiter.try_acquire() {
        state.tables.metrics.limited.increment_label("new_tables");
        let message = "too many tables are being opened; try again shortly";
        return Err(HttpError::new(StatusCode::TOO_MANY_REQUESTS, message));
    }
    let max_tables = state.limits.max_tables;
    let used_since = now_millis().saturating_sub(limits::TABLE_IDLE_EXPIRY.as_millis() as u64);
    if state.tables.store.count_open_tables(used_since).await? >= max_tables.into() {
        state.tables.metrics.limited.increment_label("tables");
        let message = format!("this host has {max_tables} open tables, which is its limit");
        return Err(HttpError::new(StatusCode::CONFLICT, message));
    }
    Ok(())
}

pub async fn add_bots(
    State(state): State<Arc<AppState>>,
    Path(table_id): Path<String>,
    Json(request): Json<AddBotsRequest>,
) -> Result<(), HttpError> {
    let config = state.find_table(&table_id).await?.config;
    let bot_count = request.bots;
    let (is_signed, config) =
        run_on_compute_pool(move || (request.is_signed(&config), config)).await?;
    if !is_signed {
        let message = "only the table's owner may add house bots";
        return Err(HttpError::new(StatusCode::FORBIDDEN, message));
    }
    if bot_count >= config.settings.seats {
        let message =
            format!("this table can seat at most {} house bots", config.settings.seats - 1);
        return Err(HttpError::new(StatusCode::BAD_REQUEST, message));
    }
    if !state.house_bots.ensure_bot_count(config.id(), bot_count.into()) {
        let message =
            format!("this host runs at most {MAX_HOUSE_BOTS} house bots; try again later");
        return Err(HttpError::new(StatusCode::TOO_MANY_REQUESTS, message));
    }
    Ok(())
}
