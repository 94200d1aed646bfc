//! The host's HTTP and WebSocket routes.

mod directory;
mod errors;
mod ledger;
mod routing;
mod socket;
mod tables;
mod web_assets;

use std::sync::Arc;

use axum::extract::{DefaultBodyLimit, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::middleware::from_fn_with_state;
use axum::response::IntoResponse;
use axum::routing::{get, post};
use axum::{Json, Router};
use cutcard_protocol::Id;
use cutcard_protocol::messages::HostInfo;
use cutcard_server::{ConnectionLimiter, HttpError, RateLimiter, add_api_headers};
use subtle::ConstantTimeEq;

pub use self::web_assets::LocalWebServer;
use crate::cluster::Proxy;
use crate::limits::{self, Limits};
use crate::metrics;
use crate::services::directory::DirectoryService;
use crate::services::house_bots::HouseBotPool;
use crate::table::{TableHandle, TableLookupError, TableManager};

/// The state that all request handlers share.
pub struct AppState {
    pub tables: Arc<TableManager>,
    pub info: HostInfo,
    pub operator: Id,
    /// The secret in the operator link.
    pub operator_token: String,
    pub limits: Limits,
    pub connection_limiter: Arc<ConnectionLimiter>,
    pub table_creation_limiter: RateLimiter,
    pub proxy: Proxy,
    pub directory: DirectoryService,
    pub house_bots: Arc<HouseBotPool>,
}

impl AppState {
    /// Whether `headers` contain the operator's token as a bearer token.
    fn has_operator_token(&self, headers: &HeaderMap) -> bool {
        headers
            .get(header::AUTHORIZATION)
            .and_then(|value| value.as_bytes().strip_prefix(b"Bearer "))
            .is_some_and(|token| token.ct_eq(self.operator_token.as_bytes()).into())
    }

    /// Returns the table whose id is the path segment `table_id`, and starts it if necessary.
    async fn find_table(&self, table_id: &str) -> Result<TableHandle, HttpError> {
        let table_id = table_id.parse().map_err(|_| TableLookupError::NotFound)?;
        Ok(self.tables.get_or_start(table_id).await?)
    }
}

pub fn build_router(state: Arc<AppState>) -> Router {
    // These routes need the table's actor, so they are proxied to the host that runs it.
    let actor_routes = Router::new()
        .route("/t/{table}/socket", get(socket::upgrade_socket))
        .route("/t/{table}/bots", post(tables::add_bots))
        .route_layer(from_fn_with_state(state.clone(), routing::route_to_lease_holder));
    let api = Router::new()
        .route("/healthz", get(get_health))
        .route("/metrics", get(get_metrics))
        .route("/api/host", get(get_host_info))
        .route("/api/host/advert", post(directory::sign_advertisement))
        .route("/api/directory", post(directory::publish_advertisement))
        .route("/api/directory/{section}", get(directory::list_advertisements))
        .route("/api/tables", post(tables::create_table))
        .route("/t/{table}/ledger", get(ledger::download_ledger))
        .merge(actor_routes)
        .layer(DefaultBodyLimit::max(limits::MAX_BODY_BYTES))
        .with_state(state.clone());
    add_api_headers(api, [header::AUTHORIZATION, header::CONTENT_TYPE])
        .merge(web_assets::build_router(state))
}

async fn get_host_info(State(state): State<Arc<AppState>>) -> Json<HostInfo> {
    Json(state.info.clone())
}

async fn get_health(State(state): State<Arc<AppState>>) -> (StatusCode, &'static str) {
    if state.tables.store.is_healthy() {
        (StatusCode::OK, "ok\n")
    } else {
        (StatusCode::SERVICE_UNAVAILABLE, "the store cannot be written\n")
    }
}

async fn get_metrics(State(state): State<Arc<AppState>>) -> impl IntoResponse {
    state.tables.metrics.connections.set(state.connection_limiter.connection_count() as i64);
    ([(header::CONTENT_TYPE, metrics::CONTENT_TYPE)], state.tables.metrics.encode_text())
}
