//! The jackpot routes.

use std::cmp::Reverse;
use std::collections::HashSet;

use axum::Json;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use cutcard_chains::fastpoker::indexer::build_receipt_document;
use cutcard_chains::fastpoker::{Address, Receipt, Sourced};
use serde_json::{Value, json};

use super::api::{ApiError, ApiResult, QueryParams, add_verdict, parse_limit, parse_parameter};
use crate::{Store, StoreError};

async fn build_jackpot_document(
    store: &Store,
    receipt: &Sourced<Receipt>,
) -> Result<Value, StoreError> {
    add_verdict(store, receipt.value.table, receipt.value.hand, build_receipt_document(receipt))
        .await
}

pub(super) async fn handle_hand_jackpot(
    State(store): State<Store>,
    Path((table, hand)): Path<(String, String)>,
) -> ApiResult {
    let evidence = store
        .load_evidence(
            parse_parameter(&table, "bad request")?,
            parse_parameter(&hand, "bad request")?,
        )
        .await?;
    let receipt = evidence.receipts.first().ok_or(ApiError(StatusCode::NOT_FOUND, "not found"))?;
    Ok(Json(json!({ "receipt": build_jackpot_document(&store, receipt).await? })))
}

/// Returns the first receipt of each hand if it satisfies `predicate`, newest first.
async fn filter_receipts(
    store: &Store,
    predicate: impl Fn(&Receipt) -> bool,
) -> Result<Vec<Sourced<Receipt>>, StoreError> {
    let mut receipts = store.list_receipts().await?;
    let mut seen = HashSet::new();
    receipts
        .retain(|Sourced { value, .. }| seen.insert((value.table, value.hand)) && predicate(value));
    receipts.reverse();
    Ok(receipts)
}

async fn build_jackpot_documents(
    store: &Store,
    receipts: &[Sourced<Receipt>],
    limit: usize,
) -> Result<Vec<Value>, StoreError> {
    let mut documents = Vec::new();
    for receipt in receipts.iter().take(limit) {
        documents.push(build_jackpot_document(store, receipt).await?);
    }
    Ok(documents)
}

pub(super) async fn handle_recent_jackpots(
    State(store): State<Store>,
    options: QueryParams,
) -> ApiResult {
    let documents = build_jackpot_documents(
        &store,
        &filter_receipts(&store, |_| true).await?,
        parse_limit(&options, 50, 200),
    )
    .await?;
    Ok(Json(json!({ "count": documents.len(), "receipts": documents })))
}

pub(super) async fn handle_leaderboard(
    State(store): State<Store>,
    options: QueryParams,
) -> ApiResult {
    let view = options.get("view").filter(|view| !view.is_empty()).map_or("top", String::as_str);
    let mut hits =
        filter_receipts(&store, |hit| hit.grand_hit == 1 || view == "recent" && hit.mini_hit == 1)
            .await?;
    match view {
        "top" => hits.sort_by_key(|hit| Reverse(hit.value.sequence)),
        "biggest" => hits.sort_by_key(|hit| Reverse(hit.value.grand_amount)),
        "recent" => {}
        _ => return Err(ApiError(StatusCode::BAD_REQUEST, "bad view")),
    }
    let entries = build_jackpot_documents(&store, &hits, parse_limit(&options, 25, 100)).await?;
    Ok(Json(json!({ "view": view, "count": entries.len(), "entries": entries })))
}

/// Only the Mini can be traced to a wallet: it pays each seat that opted in.
pub(super) async fn handle_wallet_jackpots(
    State(store): State<Store>,
    Path(wallet): Path<String>,
    options: QueryParams,
) -> ApiResult {
    let wallet: Address = parse_parameter(&wallet, "invalid wallet pubkey")?;
    let minis = filter_receipts(&store, |hit| hit.mini_hit == 1 && hit.mini_per_seat > 0).await?;
    let mut hits = Vec::new();
    for mini in minis.iter().take(parse_limit(&options, 200, 500)) {
        let Receipt { table, hand, mini_opt_in, mini_per_seat, .. } = mini.value;
        let seats = store
            .load_evidence(table, hand)
            .await?
            .assemble_reports()
            .next()
            .map(|assembled| assembled.report.list_wallets());
        if (0..)
            .zip(seats.unwrap_or_default())
            .any(|(seat, occupant)| occupant == Some(wallet) && mini_opt_in >> seat & 1 == 1)
        {
            let document = build_jackpot_document(&store, mini).await?;
            let mut hit = json!({ "kind": "mini", "grandUnrefined": 0 });
            hit["miniLamports"] = mini_per_seat.into();
            for name in ["table", "handNumber", "txSig", "slot", "blockTime", "verdict", "findings"]
            {
                hit[name] = document[name].clone();
            }
            hits.push(hit);
        }
    }
    Ok(Json(json!({ "wallet": wallet, "count": hits.len(), "hits": hits })))
}
