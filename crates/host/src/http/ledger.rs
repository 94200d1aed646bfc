//! The ledger download. It reads only the store, so it works on any host of a cluster, and on a
//! full disk.

use std::sync::Arc;

use axum::body::{Body, Bytes};
use axum::extract::{Path, Query, State};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use cutcard_protocol::ledger::{self, OpenPage, Page};
use cutcard_protocol::{Entry, Hash, Identity, LogPosition, SignedLogHash, Trailer, encode};
use cutcard_server::HttpError;
use futures_util::{StreamExt, stream};

use super::AppState;
use crate::compute::run_on_compute_pool;
use crate::store::StoredTable;
use crate::table::TableLookupError;

#[derive(serde::Deserialize)]
pub struct LedgerQuery {
    page: Option<u64>,
}

/// Encodes the end of a ledger whose last `page`, which may be empty, is open.
fn encode_ledger_end(host: &Identity, table: Hash, page: Page) -> Vec<u8> {
    let trailer = Trailer::new(host, table, &page.initial_state);
    let log_hash = page.compute_hashes(table)[page.entries.len()];
    let signed_log_hash = SignedLogHash::new(
        host,
        table,
        LogPosition { page: page.initial_state.page, entries: page.entries.len() as u32 },
        log_hash,
    );
    ledger::encode_end(
        Some(&OpenPage { page, signed_log_hash }).filter(|last| !last.page.entries.is_empty()),
        &trailer,
    )
}

/// Streams the ledger as of the time of the request, or only the page that `query` names.
pub async fn download_ledger(
    State(state): State<Arc<AppState>>,
    Path(table): Path<String>,
    Query(query): Query<LedgerQuery>,
) -> Result<Response, HttpError> {
    let table_id = table.parse().map_err(|_| TableLookupError::NotFound)?;
    let store = state.tables.store.clone();
    let StoredTable { config, page: mut last_page, .. } =
        store.load_table(table_id).await?.ok_or(TableLookupError::NotFound)?;
    let open_index = last_page.initial_state.page;
    let first_index = query.page.unwrap_or(0);
    if first_index > open_index {
        return Err(HttpError::new(
            StatusCode::NOT_FOUND,
            format!("the table has only reached page {open_index}"),
        ));
    }
    let last_requested_index = query.page.unwrap_or(open_index);
    // A closed page is followed by an empty open page. Without a claim, the last page may have
    // closed while it was read.
    if last_requested_index < open_index || last_page.entries.last().is_some_and(Entry::closes_page)
    {
        last_page = Page {
            initial_state: store.load_initial_state(table_id, last_requested_index + 1).await?,
            entries: Vec::new(),
        };
    }
    let pages = stream::iter(first_index..last_page.initial_state.page).then(move |page_index| {
        let store = store.clone();
        async move {
            store
                .load_page(table_id, page_index)
                .await
                .map(|page| ledger::encode_page_frame(&encode(&page)))
        }
    });
    let end =
        run_on_compute_pool(move || encode_ledger_end(&state.tables.identity, table_id, last_page))
            .await?;
    let chunks = stream::iter([Ok(ledger::encode_start(&config, first_index))])
        .chain(pages)
        .chain(stream::iter([Ok(end)]));
    let body = Body::from_stream(chunks.map(|chunk| chunk.map(Bytes::from)));
    Ok(([(header::CONTENT_TYPE, "application/octet-stream")], body).into_response())
}
