//! The cashier's HTTP and WebSocket routes.

mod registration;
mod socket;

use std::sync::Arc;

use axum::body::{Body, Bytes};
use axum::extract::{DefaultBodyLimit, Path, State};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use cutcard_protocol::funding::{CashierInfo, DisputeRequest};
use cutcard_protocol::{VERSION, decode, encode, ledger};
use cutcard_server::{HttpError, add_api_headers};
use futures_util::{StreamExt, stream};

use crate::error::Error;
use crate::escrow::ChainClient;
use crate::table::{Command, TableHandle, TableManager};

const MAX_REGISTRATION_BYTES: usize = 4096;

/// The maximum size of a dispute request: one page of the maximum size, and two ordinary ones.
const MAX_DISPUTE_BYTES: usize = ledger::MAX_FRAME_BYTES + (1 << 20);

type SharedState = State<Arc<TableManager>>;

impl From<Error> for HttpError {
    fn from(error: Error) -> Self {
        match error {
            Error::Violation(violation) => build_bad_request(violation),
            Error::Stopped => Self::new(StatusCode::SERVICE_UNAVAILABLE, error),
            // The other messages can name files, so they are only logged.
            _ => {
                tracing::error!(%error, "a request failed");
                let message = "the cashier cannot use its store at the moment";
                Self::new(StatusCode::SERVICE_UNAVAILABLE, message)
            }
        }
    }
}

fn build_bad_request(message: impl ToString) -> HttpError {
    HttpError::new(StatusCode::BAD_REQUEST, message)
}

pub fn build_router(manager: Arc<TableManager>) -> Router {
    let router = Router::new()
        .route("/healthz", get(async || "ok\n"))
        .route("/api/cashier", get(get_info))
        .route(
            "/api/tables",
            post(registration::register_table).layer(DefaultBodyLimit::max(MAX_REGISTRATION_BYTES)),
        )
        .route("/t/{table}/socket", get(socket::upgrade_socket))
        .route("/t/{table}/ledger", get(download_ledger))
        .route("/t/{table}/checkpoint", get(get_checkpoint))
        .route(
            "/t/{table}/disputes",
            post(submit_dispute).layer(DefaultBodyLimit::max(MAX_DISPUTE_BYTES)),
        )
        .route("/t/{table}/disputes/{player}", get(get_dispute_result))
        .with_state(manager);
    add_api_headers(router, [header::CONTENT_TYPE])
}

/// Returns the table whose id is the path segment `table_id`, and starts it if necessary.
async fn find_table(manager: &Arc<TableManager>, table_id: &str) -> Result<TableHandle, HttpError> {
    let not_found = || HttpError::new(StatusCode::NOT_FOUND, "this cashier serves no such table");
    manager.get_or_start(table_id.parse().map_err(|_| not_found())?).await?.ok_or_else(not_found)
}

async fn get_info(State(manager): SharedState) -> Json<CashierInfo> {
    Json(CashierInfo {
        id: manager.identity.id(),
        version: VERSION,
        chain: manager.config.chain_client.as_ref().map(ChainClient::get_chain_info),
    })
}

/// Streams the cashier's copy of the closed pages. The ledger has no trailer if its last page came
/// from a player's copy.
async fn download_ledger(
    State(manager): SharedState,
    Path(table_id): Path<String>,
) -> Result<Response, HttpError> {
    let config = find_table(&manager, &table_id).await?.config;
    let table_id = config.id();
    // The cursor is the next page's index and the previous page's trailer, or `None` at the end.
    let pages = stream::try_unfold(Some((0, None)), move |cursor| {
        let store = manager.store.clone();
        async move {
            let Some((page_index, trailer)) = cursor else { return Ok::<_, Error>(None) };
            let Some(closed) = store.load_page(table_id, page_index).await? else {
                return Ok(trailer.map(|trailer| (ledger::encode_end(None, &trailer), None)));
            };
            let frame = ledger::encode_page_frame(&encode(&closed.page));
            let trailer = closed.host_signatures.map(|(_, trailer)| trailer);
            Ok(Some((frame, Some((page_index + 1, trailer)))))
        }
    });
    let chunks = stream::iter([Ok(ledger::encode_start(config.as_signed(), 0))]).chain(pages);
    let headers = [(header::CONTENT_TYPE, "application/octet-stream")];
    Ok((headers, Body::from_stream(chunks)).into_response())
}

async fn get_checkpoint(
    State(manager): SharedState,
    Path(table_id): Path<String>,
) -> Result<Vec<u8>, HttpError> {
    let table = find_table(&manager, &table_id).await?;
    let certificate = table.actor.send_query(Command::GetCertificate).await.map_err(Error::from)?;
    Ok(encode(&certificate))
}

async fn submit_dispute(
    State(manager): SharedState,
    Path(table_id): Path<String>,
    body: Bytes,
) -> Result<Vec<u8>, HttpError> {
    let table = find_table(&manager, &table_id).await?;
    let dispute: DisputeRequest = decode(&body)
        .map_err(|error| build_bad_request(format!("the dispute cannot be decoded: {error}")))?;
    let query = table.actor.send_query(|reply| Command::SubmitDispute(dispute, reply));
    let result = query.await.map_err(Error::from)?.map_err(Error::from)?;
    Ok(encode(&result))
}

async fn get_dispute_result(
    State(manager): SharedState,
    Path((table_id, player)): Path<(String, String)>,
) -> Result<Vec<u8>, HttpError> {
    let player =
        player.parse().map_err(|_| build_bad_request("a player's identity is 64 hex digits"))?;
    let table = find_table(&manager, &table_id).await?;
    let query = table.actor.send_query(|reply| Command::GetDisputeResult(player, reply));
    Ok(encode(&query.await.map_err(Error::from)?))
}
