//! Routes a request for a table to the host that runs it, so that any host accepts any link.

use std::sync::Arc;
use std::time::Duration;

use axum::extract::{RawPathParams, Request, State};
use axum::http::StatusCode;
use axum::middleware::Next;
use axum::response::Response;
use cutcard_server::HttpError;
use tokio::time::{Instant, sleep};

use super::AppState;
use crate::cluster::PROXY_TARGET_HEADER;
use crate::limits;
use crate::store::LEASE_DURATION;
use crate::table::TableLookupError;

/// The delay before a table is looked up again, after its host did not respond.
const RETRY_DELAY: Duration = Duration::from_millis(500);

/// Passes `request` to `next` if its table runs or can start on this host, and otherwise proxies
/// it.
pub async fn route_to_lease_holder(
    State(state): State<Arc<AppState>>,
    path: RawPathParams,
    request: Request,
    next: Next,
) -> Result<Response, HttpError> {
    let table_id = path
        .iter()
        .find(|(name, _)| *name == "table")
        .and_then(|(_, value)| value.parse().ok())
        .ok_or(TableLookupError::NotFound)?;
    let (mut parts, body) = request.into_parts();
    // The body is buffered, because a retry sends it again.
    let body = axum::body::to_bytes(body, limits::MAX_BODY_BYTES)
        .await
        .map_err(|_| HttpError::new(StatusCode::PAYLOAD_TOO_LARGE, "the request is too large"))?;
    let membership = &state.tables.membership;
    let proxy_target = parts.headers.get(PROXY_TARGET_HEADER);
    let is_proxied = proxy_target.is_some();
    let is_for_other_lease =
        proxy_target.is_some_and(|target| *target != membership.get_own_id().to_string());
    // A failed host's lease expires before this deadline, so its failure is hidden from the client.
    let deadline = Instant::now() + 2 * LEASE_DURATION;
    loop {
        let peer = match state.tables.get_or_start(table_id).await {
            _ if is_for_other_lease => return Err(build_misdirected_error()),
            // Proxying it a second time could create a loop.
            Err(TableLookupError::Remote(_)) if is_proxied => return Err(build_misdirected_error()),
            Err(TableLookupError::Remote(peer)) => peer,
            Err(error) => return Err(error.into()),
            // The handle keeps the table in memory until the request has been handled.
            Ok(_table) => return Ok(next.run(Request::from_parts(parts, body.into())).await),
        };
        let cause = tokio::select! {
            result = state.proxy.forward_request(&peer, &mut parts, body.clone()) => match result {
                Ok(response) => return Ok(response),
                Err(cause) => cause,
            },
            () = membership.wait_for_lease_loss(peer.id) => continue,
        };
        if Instant::now() > deadline {
            tracing::error!(
                peer = peer.url,
                cause = cause.to_string(),
                "cannot reach another host; check its --peer-url"
            );
            return Err(TableLookupError::Remote(peer).into());
        }
        sleep(RETRY_DELAY).await;
    }
}

fn build_misdirected_error() -> HttpError {
    HttpError::new(StatusCode::MISDIRECTED_REQUEST, "this host does not run the table")
}
