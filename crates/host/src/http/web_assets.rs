//! Serves the web client. `cargo xtask web` builds its files, which are embedded here.

use std::net::SocketAddr;
use std::sync::Arc;

use axum::Router;
use axum::body::Bytes;
use axum::extract::Query;
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{MethodRouter, get};
use cutcard_client::{HostUrl, Link};
use cutcard_protocol::Hash;
use cutcard_protocol::funding::Cashiers;
use cutcard_server::{ConnectionLimiter, HttpError, Limits, accept_connections, bind_listener};
use tokio::net::TcpListener;

use super::AppState;
use crate::error::Error;

const INDEX_HTML: &str = include_str!("../../page/index.html");

#[derive(Clone)]
struct Asset {
    content_type: &'static str,
    bytes: Bytes,
    gzipped: Option<&'static [u8]>,
}

macro_rules! embed {
    ($name:literal, $content_type:literal) => {
        (
            concat!("/", $name),
            Asset {
                content_type: $content_type,
                bytes: include_bytes!(concat!("../../page/", $name))[..].into(),
                gzipped: None,
            },
        )
    };
    ($name:literal, $content_type:literal, gzipped) => {{
        let (path, asset) = embed!($name, $content_type);
        (
            path,
            Asset { gzipped: Some(include_bytes!(concat!("../../page/", $name, ".gz"))), ..asset },
        )
    }};
}

/// The web client loads only its own files, and cannot be framed. Each response appends a
/// `connect-src` directive.
const CONTENT_SECURITY_POLICY: &str = "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; \
    style-src 'self'; img-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors \
    'none'";

const OWN_HOST: &str = "'self'";
const ANY_HOST: &str = "http: https: ws: wss:";

impl Asset {
    fn from_html(text: String) -> Self {
        Self { content_type: "text/html; charset=utf-8", bytes: text.into(), gzipped: None }
    }

    fn compute_etag(&self) -> Hash {
        Hash::with_domain("cutcard/page", &&*self.bytes)
    }

    /// `no-cache` makes the browser revalidate on every load, so that an upgraded host never talks
    /// to an old web client.
    fn build_response(
        &self,
        etag: Hash,
        connect_sources: &str,
        request_headers: &HeaderMap,
    ) -> Response {
        let etag = format!("W/\"{}\"", Hash::with_domain("cutcard/page", &(connect_sources, etag)));
        let header_contains = |name, substring: &str| {
            request_headers
                .get(name)
                .and_then(|value| value.to_str().ok())
                .is_some_and(|value| value.contains(substring))
        };
        let is_unchanged = header_contains(header::IF_NONE_MATCH, &etag);
        let headers = [
            (header::CONTENT_TYPE, self.content_type.to_owned()),
            (
                header::CONTENT_SECURITY_POLICY,
                format!("{CONTENT_SECURITY_POLICY}; connect-src {connect_sources}"),
            ),
            (header::X_CONTENT_TYPE_OPTIONS, "nosniff".to_owned()),
            (header::CACHE_CONTROL, "no-cache".to_owned()),
            (header::VARY, "accept-encoding".to_owned()),
            (header::ETAG, etag),
        ];
        match self.gzipped.filter(|_| header_contains(header::ACCEPT_ENCODING, "gzip")) {
            _ if is_unchanged => (StatusCode::NOT_MODIFIED, headers).into_response(),
            Some(gzipped) => {
                (headers, [(header::CONTENT_ENCODING, "gzip")], gzipped).into_response()
            }
            None => (headers, self.bytes.clone()).into_response(),
        }
    }

    fn into_route(self, connect_sources: &'static str) -> MethodRouter {
        let etag = self.compute_etag();
        get(async move |request_headers: HeaderMap| {
            self.build_response(etag, connect_sources, &request_headers)
        })
    }
}

/// Builds the routes of all assets except the worker.
fn build_asset_router(connect_sources: &'static str) -> Router {
    let assets = [
        ("/", Asset::from_html(INDEX_HTML.into())),
        embed!("app.js", "text/javascript", gzipped),
        embed!("wallet.js", "text/javascript", gzipped),
        embed!("style.css", "text/css", gzipped),
        embed!("core.wasm.gzip", "application/octet-stream"),
        embed!("wallet.wasm.gzip", "application/octet-stream"),
        embed!("icon.svg", "image/svg+xml"),
    ];
    assets.into_iter().fold(Router::new(), |router, (path, asset)| {
        router.route(path, asset.into_route(connect_sources))
    })
}

fn get_worker_asset() -> (&'static str, Asset) {
    embed!("worker.js", "text/javascript", gzipped)
}

/// Returns, as CSP sources, the routes of the cashier at `url` that the worker of `table` uses.
fn list_cashier_sources(url: &str, table: Hash, has_escrow: bool) -> Vec<String> {
    // The table's owner chose `url`, and must not be able to inject a wildcard or a directive.
    let has_safe_characters = |url: &String| {
        url.bytes().all(|byte| byte.is_ascii_alphanumeric() || b":/.-_~%".contains(&byte))
    };
    let Some(url) =
        url.parse::<HostUrl>().ok().map(|url| url.to_string()).filter(has_safe_characters)
    else {
        return Vec::new();
    };
    let mut sources = vec![format!("{}/t/{table}/socket", url.replacen("http", "ws", 1))];
    if has_escrow {
        sources.extend([format!("{url}/t/{table}/checkpoint"), format!("{url}/api/cashier")]);
    }
    sources
}

#[derive(serde::Deserialize)]
struct WorkerQuery {
    table: Option<Hash>,
}

/// Builds the `connect-src` list for the worker of `table`. A worker follows the policy of its own
/// script, so the document's policy stays restricted to the host.
async fn build_connect_sources(state: &AppState, table: Option<Hash>) -> Result<String, Error> {
    let mut sources = vec![OWN_HOST.to_owned()];
    if let Some(table) = table
        && let Some(stored) = state.tables.store.load_table(table).await?
        && let Some(Cashiers { members, escrow, .. }) = stored.config.config.get_cashiers()
    {
        sources.extend(
            members
                .iter()
                .flat_map(|member| list_cashier_sources(&member.url, table, escrow.is_some())),
        );
    }
    Ok(sources.join(" "))
}

/// Serves the web client at the root and at each table's link. It may connect only to this host and
/// to that table's cashiers.
pub fn build_router(state: Arc<AppState>) -> Router {
    let (path, worker) = get_worker_asset();
    let etag = worker.compute_etag();
    let serve_worker = async move |Query(WorkerQuery { table }), request_headers: HeaderMap| {
        Ok::<_, HttpError>(worker.build_response(
            etag,
            &build_connect_sources(&state, table).await?,
            &request_headers,
        ))
    };
    // URLs stay relative, so that a reverse proxy can mount the host under any path.
    let table_html = INDEX_HTML.replace("\"./", "\"../");
    build_asset_router(OWN_HOST)
        .route(path, get(serve_worker))
        .route("/t/{table}", Asset::from_html(table_html).into_route(OWN_HOST))
}

/// Serves the web client from a player's own machine, so that the player runs no code from the
/// host.
pub struct LocalWebServer(TcpListener);

impl LocalWebServer {
    /// Opens a listening socket at `address`.
    pub async fn bind(address: SocketAddr) -> Result<Self, Error> {
        Ok(Self(bind_listener(address).map_err(|cause| Error::Listen { address, cause })?))
    }

    /// Formats the URL that opens `link` in this web client.
    pub fn format_table_url(&self, link: &Link) -> Result<String, Error> {
        Ok(format!("http://{}/#table={link}", self.0.local_addr()?))
    }

    /// Serves until `shutdown` completes.
    pub async fn serve_until(self, shutdown: impl Future<Output = ()>) -> Result<(), Error> {
        let (path, worker) = get_worker_asset();
        let router = build_asset_router(ANY_HOST).route(path, worker.into_route(ANY_HOST));
        let limiter = ConnectionLimiter::new(Limits::default(), drop)?;
        tokio::select! {
            never = accept_connections(self.0, limiter, router) => match never {},
            () = shutdown => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn policy_allows_only_cashier_routes() {
        let table = Hash([7; 32]);
        let socket = format!("wss://cashier.example/poker/t/{table}/socket");
        assert_eq!(
            list_cashier_sources("https://me:word@Cashier.example:443/poker/?a#b", table, false),
            [socket]
        );
        for url in [
            "http://*",
            "http://*.example",
            "http://a;script-src",
            "http://a/;sandbox",
            "http://a/,b",
            "http://",
        ] {
            assert_eq!(list_cashier_sources(url, table, true), [""; 0], "{url}");
        }
    }
}
