//! Forwards HTTP requests and WebSockets to another host of the cluster.

use std::sync::Arc;

use axum::body::{Body, Bytes};
use axum::http::request::Parts;
use axum::http::{StatusCode, header};
use axum::response::Response;
use cutcard_server::{ConnectionLimiter, ConnectionPermit, ExceededLimit, Priority};
use cutcard_transport::create_http_client_builder;
use hyper::upgrade::OnUpgrade;
use hyper_util::rt::TokioIo;
use tokio::io::copy_bidirectional_with_sizes;
use url::Url;

use super::membership::ClusterMembership;
use crate::error::Error;
use crate::metrics::GaugeGuard;
use crate::store::{HostId, LEASE_DURATION, Peer};

/// Contains the id of the lease that a proxied request is for. Such a request is not proxied again.
pub const PROXY_TARGET_HEADER: &str = "cutcard-relayed-to";

/// The size of a proxied socket's buffer in each direction.
const BUFFER_BYTES: usize = 4096;

#[derive(Debug, thiserror::Error)]
pub enum ProxyError {
    #[error(transparent)]
    Limit(#[from] ExceededLimit),
    #[error(transparent)]
    Request(reqwest::Error),
    #[error("the host at that address does not run the table")]
    Misdirected,
    #[error("the client did not request an upgrade")]
    UnexpectedUpgrade,
    #[error("the request has no connection permit")]
    MissingPermit,
}

impl From<reqwest::Error> for ProxyError {
    fn from(error: reqwest::Error) -> Self {
        // The URL contains the table's id, which is sufficient to join it and must not be logged.
        Self::Request(error.without_url())
    }
}

pub struct Proxy {
    client: reqwest::Client,
    connection_limiter: Arc<ConnectionLimiter>,
    membership: ClusterMembership,
}

impl Proxy {
    /// Creates the proxy of the host that its peers reach at `own_url`.
    pub fn new(
        own_url: &str,
        connection_limiter: Arc<ConnectionLimiter>,
        membership: ClusterMembership,
    ) -> Result<Self, Error> {
        let own_url = Url::parse(own_url).map_err(|_| cutcard_transport::Error::InvalidUrl)?;
        let client = create_http_client_builder(&own_url)
            .no_proxy()
            .pool_max_idle_per_host(0)
            .connect_timeout(LEASE_DURATION)
            .build()
            .map_err(cutcard_transport::Error::from)?;
        Ok(Self { client, connection_limiter, membership })
    }

    /// Sends the request in `parts` and `body` to `peer`, and returns its response. After an
    /// upgrade, a new task copies the socket's bytes in both directions.
    pub async fn forward_request(
        &self,
        peer: &Peer,
        parts: &mut Parts,
        body: Bytes,
    ) -> Result<Response, ProxyError> {
        let outbound_permit = self.connection_limiter.acquire_outbound_permit()?;
        let path = parts.uri.path_and_query().map_or("", |path| path.as_str());
        let mut headers = parts.headers.clone();
        headers.remove(header::HOST);
        headers.remove(header::TRANSFER_ENCODING);
        let peer_response = self
            .client
            .request(parts.method.clone(), format!("{}{path}", peer.url))
            .headers(headers)
            .header(PROXY_TARGET_HEADER, peer.id)
            .body(body)
            .send()
            .await?;
        let mut response = Response::new(Body::empty());
        *response.status_mut() = peer_response.status();
        *response.headers_mut() = peer_response.headers().clone();
        match peer_response.status() {
            StatusCode::MISDIRECTED_REQUEST => return Err(ProxyError::Misdirected),
            StatusCode::SWITCHING_PROTOCOLS => {
                self.spawn_tunnel(peer.id, peer_response.upgrade().await?, parts, outbound_permit)?;
            }
            _ => *response.body_mut() = Body::from_stream(peer_response.bytes_stream()),
        }
        Ok(response)
    }

    fn spawn_tunnel(
        &self,
        peer_id: HostId,
        mut upstream: reqwest::Upgraded,
        parts: &mut Parts,
        outbound_permit: ConnectionPermit,
    ) -> Result<(), ProxyError> {
        let upgrade =
            parts.extensions.remove::<OnUpgrade>().ok_or(ProxyError::UnexpectedUpgrade)?;
        let permit =
            parts.extensions.remove::<Arc<ConnectionPermit>>().ok_or(ProxyError::MissingPermit)?;
        // Only the peer can distinguish a player from a spectator, so evictions are left to it.
        permit.set_priority(Priority::Protected);
        let membership = self.membership.clone();
        tokio::spawn(async move {
            let _outbound_permit = outbound_permit;
            let _gauge_guard = GaugeGuard::new(&membership.metrics.relays);
            let Ok(mut client) = upgrade.await.map(TokioIo::new) else { return };
            let copy = copy_bidirectional_with_sizes(
                &mut client,
                &mut upstream,
                BUFFER_BYTES,
                BUFFER_BYTES,
            );
            tokio::select! {
                _ = copy => {}
                () = membership.wait_for_lease_loss(peer_id) => {}
                // The eviction may have happened just before `set_priority`.
                () = permit.wait_for_eviction() => {}
            }
        });
        Ok(())
    }
}
