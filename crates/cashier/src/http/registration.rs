//! The route through which a table's owner asks the cashier to serve the table.

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use cutcard_client::{Link, cashiers};
use cutcard_protocol::funding::CashierRegistration;
use cutcard_server::{HttpError, format_short_id};

use super::{SharedState, build_bad_request};
use crate::escrow::ChainClient;

/// The maximum number of tables that are not finished. The operator is exempt.
const MAX_OPEN_TABLES: usize = 1_000;

pub async fn register_table(
    State(manager): SharedState,
    Json(registration): Json<CashierRegistration>,
) -> Result<(), HttpError> {
    let link: Link = registration.link.parse().map_err(build_bad_request)?;
    let config = &manager.config;
    let own_id = manager.identity.id();
    let is_operator = registration.owner == own_id;
    if !registration.is_signed() {
        return Err(build_bad_request("the table's owner has not signed"));
    }
    // This precedes any connection, so that a client cannot make the cashier request an arbitrary
    // address.
    if !(is_operator || config.open || config.hosts.contains(&link.host)) {
        let message = format!(
            "this cashier does not serve that host: start it with --host {} or --open",
            link.host
        );
        return Err(HttpError::new(StatusCode::FORBIDDEN, message));
    }
    if !is_operator && manager.store.list_unfinished_tables().await?.len() >= MAX_OPEN_TABLES {
        let message = format!("this cashier has {MAX_OPEN_TABLES} tables, which is its limit");
        return Err(HttpError::new(StatusCode::CONFLICT, message));
    }
    // The cause is omitted, because it would reveal what responds at that address.
    let table_config = cashiers::fetch_table_config(&link).await.map_err(|_| {
        let message = "this cashier cannot fetch the table configuration from that link";
        HttpError::new(StatusCode::BAD_GATEWAY, message)
    })?;
    if table_config.owner != registration.owner || table_config.find_cashier_index(own_id).is_none()
    {
        let message = "the table configuration names another owner, or does not name this cashier";
        return Err(build_bad_request(message));
    }
    ChainClient::resolve_escrow_terms(config.chain_client.as_ref(), &table_config, own_id)
        .map_err(build_bad_request)?;
    manager.store.register_table(&link, &table_config).await?;
    manager.get_or_start(link.table).await?;
    tracing::info!(table = format_short_id(link.table), host = %link.host, "serving a table");
    Ok(())
}
