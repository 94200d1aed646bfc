//! Clients that send a request or read a response slowly, or not at all.

use std::convert::Infallible;
use std::num::NonZeroU32;
use std::time::Duration;

use axum::Router;
use axum::body::{Body, Bytes};
use axum::routing::{get, post};
use cutcard_server::{ConnectionLimiter, Limits, accept_connections, bind_listener};
use futures_util::{StreamExt, stream};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::sync::mpsc;
use tokio::time::{sleep, timeout};

const TEST_TIMEOUT: Duration = Duration::from_secs(120);

const CHUNK: &[u8] = &[0; 64 << 10];

/// Starts a server with an endless response, and requests it. The receiver gets the name of each
/// limit that is met.
async fn start_download(limits: Limits) -> (TcpStream, mpsc::UnboundedReceiver<&'static str>) {
    let listener = bind_listener(([127, 0, 0, 1], 0).into()).unwrap();
    let mut client = TcpStream::connect(listener.local_addr().unwrap()).await.unwrap();
    let (sender, receiver) = mpsc::unbounded_channel();
    let limiter = ConnectionLimiter::new(limits, move |name| _ = sender.send(name)).unwrap();
    let respond = async || {
        Body::from_stream(stream::repeat(Bytes::from_static(CHUNK)).map(Ok::<_, Infallible>))
    };
    tokio::spawn(accept_connections(listener, limiter, Router::new().route("/", get(respond))));
    client.write_all(b"GET / HTTP/1.1\r\nhost: localhost\r\n\r\n").await.unwrap();
    (client, receiver)
}

/// Reads one chunk every 10 ms, until `chunk_count` are read or the connection ends. Returns the
/// number read.
async fn read_chunks(client: &mut TcpStream, chunk_count: usize) -> usize {
    let mut buffer = CHUNK.to_vec();
    for index in 0..chunk_count {
        if client.read_exact(&mut buffer).await.is_err() {
            return index;
        }
        sleep(Duration::from_millis(10)).await;
    }
    chunk_count
}

#[tokio::test]
async fn closes_unread_response() {
    let limits = Limits { write_timeout: Duration::from_millis(200), ..Limits::default() };
    let (mut client, mut limit_names) = start_download(limits).await;
    assert_eq!(timeout(TEST_TIMEOUT, limit_names.recv()).await, Ok(Some("slow_reader")));
    timeout(TEST_TIMEOUT, read_chunks(&mut client, usize::MAX)).await.unwrap();
}

#[tokio::test]
async fn closes_response_read_below_minimum_rate() {
    // No single write blocks for `write_timeout`, so only the rate can end this download.
    let min_read_rate = NonZeroU32::new(1 << 30).unwrap();
    let limits =
        Limits { write_timeout: Duration::from_secs(1), min_read_rate, ..Limits::default() };
    let (mut client, mut limit_names) = start_download(limits).await;
    timeout(TEST_TIMEOUT, read_chunks(&mut client, usize::MAX)).await.unwrap();
    assert_eq!(limit_names.try_recv(), Ok("slow_reader"));
}

#[tokio::test]
async fn long_download_above_minimum_rate_continues() {
    let limits = Limits { write_timeout: Duration::from_secs(2), ..Limits::default() };
    let (mut client, _) = start_download(limits).await;
    // The pauses between these reads add up to more than `write_timeout`.
    assert_eq!(read_chunks(&mut client, 300).await, 300);
}

#[tokio::test]
async fn evicts_download_when_server_is_full() {
    let write_timeout = Duration::from_secs(3600);
    let (mut download, _) =
        start_download(Limits { connections: 1, write_timeout, ..Limits::default() }).await;
    let address = download.peer_addr().unwrap();
    let retry_until_admitted = async {
        loop {
            let mut client = TcpStream::connect(address).await.unwrap();
            client.write_all(b"GET / HTTP/1.1\r\nhost: localhost\r\n\r\n").await.unwrap();
            let mut status_line = [0; 12];
            if client.read_exact(&mut status_line).await.is_ok() && &status_line == b"HTTP/1.1 200"
            {
                return;
            }
            sleep(Duration::from_millis(100)).await;
        }
    };
    timeout(TEST_TIMEOUT, retry_until_admitted).await.unwrap();
    timeout(TEST_TIMEOUT, read_chunks(&mut download, usize::MAX)).await.unwrap();
}

#[tokio::test]
async fn closes_connection_on_request_timeout() {
    let listener = bind_listener(([127, 0, 0, 1], 0).into()).unwrap();
    let address = listener.local_addr().unwrap();
    let request_timeout = Duration::from_millis(200);
    let limits = Limits { header_timeout: request_timeout, request_timeout, ..Limits::default() };
    let limiter = ConnectionLimiter::new(limits, drop).unwrap();
    let router = Router::new().route("/", post(async |_: Bytes| ()));
    tokio::spawn(accept_connections(listener, limiter, router));
    for prefix in
        ["POST / HTTP/1.1\r\nhost: ", "POST / HTTP/1.1\r\ncontent-length: 1000000\r\n\r\n"]
    {
        let mut client = TcpStream::connect(address).await.unwrap();
        client.write_all(prefix.as_bytes()).await.unwrap();
        let write_slowly = async {
            while client.write_all(b"a").await.is_ok() {
                sleep(Duration::from_millis(20)).await;
            }
        };
        timeout(Duration::from_secs(30), write_slowly).await.expect(prefix);
    }
}
