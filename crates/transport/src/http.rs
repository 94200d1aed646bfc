//! HTTP requests with timeouts and bounded response bodies.

use std::fmt::Display;
use std::time::Duration;

use reqwest::{Client, ClientBuilder, Method, RequestBuilder, Response};
use serde::de::DeserializeOwned;
use url::Url;

use crate::Error;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const READ_TIMEOUT: Duration = Duration::from_secs(30);

/// The limit on reading the body of an error response.
const MAX_ERROR_BODY_BYTES: usize = 64 << 10;

/// The limit on the part of that body that [`Error::Status`] includes.
const MAX_REASON_CHARS: usize = 300;

/// Returns the base configuration of an HTTP client for `url`. It follows no redirects.
pub fn create_http_client_builder(url: &Url) -> ClientBuilder {
    // This fails only if the program has already installed a provider.
    #[expect(
        deprecated,
        reason = "ring has no post-quantum key exchange, but is the workspace's one TLS provider"
    )]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let builder = Client::builder().redirect(reqwest::redirect::Policy::none());
    // Without root certificates the client starts faster, and works on a machine that has none.
    let builder = if url.scheme() == "http" { builder.tls_certs_only([]) } else { builder };
    // A proxy cannot reach this machine's loopback interface.
    if matches!(url.host_str(), Some("localhost" | "127.0.0.1" | "[::1]")) {
        builder.no_proxy()
    } else {
        builder
    }
}

/// Starts a request to `url` with the default connect and read timeouts.
pub fn build_request(method: Method, url: String) -> Result<RequestBuilder, Error> {
    let url: Url = url.parse().map_err(|_| Error::InvalidUrl)?;
    let builder = create_http_client_builder(&url)
        .connect_timeout(CONNECT_TIMEOUT)
        .read_timeout(READ_TIMEOUT);
    Ok(builder.build()?.request(method, url))
}

/// Sends `request`. A status other than 1xx or 2xx becomes [`Error::Status`].
pub async fn send_request(request: RequestBuilder) -> Result<Response, Error> {
    let response = request.send().await?;
    let status = response.status();
    if status.is_success() || status.is_informational() {
        return Ok(response);
    }
    let body = read_limited_body(response, MAX_ERROR_BODY_BYTES).await?;
    let reason = String::from_utf8_lossy(&body).chars().take(MAX_REASON_CHARS).collect();
    Err(Error::Status { status: status.as_u16(), reason })
}

/// Reads the body of `response`, and stops after the chunk that reaches `max_bytes`.
pub async fn read_limited_body(mut response: Response, max_bytes: usize) -> Result<Vec<u8>, Error> {
    let mut body = Vec::new();
    while body.len() < max_bytes
        && let Some(chunk) = response.chunk().await?
    {
        body.extend_from_slice(&chunk);
    }
    Ok(body)
}

/// Sends `request` and parses the response as JSON. `server` names the peer if parsing fails.
pub async fn read_json<T: DeserializeOwned>(
    request: RequestBuilder,
    max_bytes: usize,
    server: &impl Display,
) -> Result<T, Error> {
    let body = read_limited_body(send_request(request).await?, max_bytes).await?;
    serde_json::from_slice(&body).map_err(|_| Error::InvalidJson { server: server.to_string() })
}
