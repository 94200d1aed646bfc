//! Accepts TCP connections, and serves HTTP on them with timeouts.

mod write_timeout;

use std::convert::Infallible;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::http::{Request, StatusCode};
use axum::response::IntoResponse;
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{TcpListener, TcpSocket};
use tokio::sync::Semaphore;
use tokio::time::{sleep, timeout};

use self::write_timeout::WriteTimeout;
use crate::http::HttpError;
use crate::limiter::{
    ConnectionLimiter, ConnectionPermit, ExceededLimit, RESERVED_FILE_DESCRIPTORS,
};

/// The accept queue is large, because all clients of a failed host reconnect to its peers at once.
const LISTEN_BACKLOG: u32 = 4096;

/// `SO_SNDBUF`. By default the kernel would buffer megabytes for a client that does not read.
const SEND_BUFFER_BYTES: u32 = 128 << 10;

const MAX_HEADER_BYTES: usize = 16 << 10;

/// The time that a rejected client has to send its request and read the 503 response.
const REJECTION_TIMEOUT: Duration = Duration::from_secs(1);

/// The delay after a failed `accept`, which would otherwise spin while no file descriptor is free.
const ACCEPT_RETRY_DELAY: Duration = Duration::from_millis(100);

/// Opens a listening socket for [`accept_connections`].
pub fn bind_listener(address: SocketAddr) -> std::io::Result<TcpListener> {
    let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    // On Windows this would let a second program bind the same port.
    socket.set_reuseaddr(cfg!(unix))?;
    socket.set_send_buffer_size(SEND_BUFFER_BYTES)?;
    socket.bind(address)?;
    socket.listen(LISTEN_BACKLOG)
}

/// Serves `router` on each connection that `limiter` admits, until the future is dropped.
pub async fn accept_connections(
    listener: TcpListener,
    limiter: Arc<ConnectionLimiter>,
    router: Router,
) -> Infallible {
    let rejection_slots = Arc::new(Semaphore::new(RESERVED_FILE_DESCRIPTORS / 4));
    loop {
        let (stream, address) = match listener.accept().await {
            Ok(connection) => connection,
            Err(error) => {
                tracing::warn!(%error, "cannot accept a connection");
                sleep(ACCEPT_RETRY_DELAY).await;
                continue;
            }
        };
        match limiter.acquire_inbound_permit(address.ip()) {
            Ok(permit) => {
                // Messages are small and latency matters, so Nagle's algorithm is disabled.
                let _ = stream.set_nodelay(true);
                tokio::spawn(serve_connection(stream, router.clone(), Arc::new(permit)));
            }
            Err(limit) => {
                // Without a free slot, the connection is closed with no response.
                if let Ok(slot) = rejection_slots.clone().try_acquire_owned() {
                    tokio::spawn(async move {
                        reject_connection(stream, limit).await;
                        drop(slot);
                    });
                }
            }
        }
    }
}

async fn serve_connection(
    stream: impl AsyncRead + AsyncWrite + Unpin + Send + 'static,
    router: Router,
    permit: Arc<ConnectionPermit>,
) {
    let stream = TokioIo::new(WriteTimeout::new(stream, permit.clone()));
    let router = TowerToHyperService::new(router);
    let limits = *permit.get_limits();
    let service = service_fn(|mut request: Request<Incoming>| {
        request.extensions_mut().insert(permit.clone());
        let response = timeout(limits.request_timeout, router.call(request));
        async { response.await.unwrap_or_else(|_| Ok(StatusCode::REQUEST_TIMEOUT.into_response())) }
    });
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new())
        .header_read_timeout(limits.header_timeout)
        .max_buf_size(MAX_HEADER_BYTES);
    tokio::select! {
        _ = http.serve_connection(stream, service).with_upgrades() => {}
        () = permit.wait_for_eviction() => {}
    }
}

async fn reject_connection(stream: impl AsyncRead + AsyncWrite + Unpin, limit: ExceededLimit) {
    let service = service_fn(async |_| {
        Ok::<_, Infallible>(HttpError::new(StatusCode::SERVICE_UNAVAILABLE, limit).into_response())
    });
    let connection =
        http1::Builder::new().keep_alive(false).serve_connection(TokioIo::new(stream), service);
    let _ = timeout(REJECTION_TIMEOUT, connection).await;
}
