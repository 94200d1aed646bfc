//! The directory's routes.

use std::sync::Arc;

use axum::Json;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use cutcard_platform::now_millis;
use cutcard_protocol::directory::{
    Adverts, Listing, Section, SignAdvertisementRequest, SignedAdvert,
};
use cutcard_server::HttpError;

use super::AppState;
use crate::compute::run_on_compute_pool;

pub async fn list_advertisements(
    State(state): State<Arc<AppState>>,
    Path(section): Path<Section>,
) -> Result<Json<Adverts>, HttpError> {
    let adverts = state.tables.store.list_advertisements(section, now_millis()).await?;
    Ok(Json(Adverts { adverts }))
}

/// Signs an advertisement of this host with its key, at the request of its operator.
pub async fn sign_advertisement(
    State(state): State<Arc<AppState>>,
    Json(request): Json<SignAdvertisementRequest>,
) -> Result<Json<SignedAdvert>, HttpError> {
    run_on_compute_pool(move || request.sign_as_host(&state.tables.identity, state.operator))
        .await?
        .map(Json)
        .map_err(|error| HttpError::new(StatusCode::FORBIDDEN, error))
}

pub async fn publish_advertisement(
    State(state): State<Arc<AppState>>,
    Json(signed): Json<SignedAdvert>,
) -> Result<Json<Listing>, HttpError> {
    Ok(Json(state.directory.publish_advertisement(signed).await?))
}
