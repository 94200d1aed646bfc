//! An HTTP API compatible with fast.poker's indexer, which adds a verdict to each document.

mod api;
mod jackpots;
mod reports;
mod verify_page;

use std::io;

use api::ApiError;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::Response;
use axum::routing::get;
use axum::{Json, Router};
use serde_json::json;
use tokio::net::TcpListener;

use crate::Store;

/// Serves `store` on `listener` until the future is dropped.
pub async fn serve_index(listener: TcpListener, store: Store) -> io::Result<()> {
    let routes = [
        ("/health", get(async || Json(json!({ "ok": true })))),
        ("/hand-report/{table}/{hand}", get(reports::handle_hand_report)),
        ("/hand-reports/table/{table}", get(reports::handle_table_reports)),
        ("/player/{wallet}/hand-reports", get(reports::handle_player_reports)),
        ("/jackpots/hand/{table}/{hand}", get(jackpots::handle_hand_jackpot)),
        ("/jackpots/recent", get(jackpots::handle_recent_jackpots)),
        ("/jackpots/leaderboard", get(jackpots::handle_leaderboard)),
        ("/jackpots/wallet/{wallet}", get(jackpots::handle_wallet_jackpots)),
        ("/verify", get(verify_page::handle_verify_page)),
    ];
    let router = routes
        .into_iter()
        .fold(Router::new(), |router, (path, route)| {
            router.route(&format!("{path}/"), route.clone()).route(path, route)
        })
        .route("/", get(verify_page::handle_verify_page))
        .fallback(async || ApiError(StatusCode::NOT_FOUND, "not found"))
        .layer(axum::middleware::map_response(async |mut response: Response| {
            let headers = response.headers_mut();
            // All data is public, and fast.poker's front end reads it from another origin.
            headers.insert(header::ACCESS_CONTROL_ALLOW_ORIGIN, HeaderValue::from_static("*"));
            headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
            let policy = "default-src 'none'; style-src 'unsafe-inline'; form-action 'self'; \
            frame-ancestors 'none'";
            headers.insert(header::CONTENT_SECURITY_POLICY, HeaderValue::from_static(policy));
            response
        }));
    axum::serve(listener, router.with_state(store)).await
}
