//! The headers that let a web client on another origin call an API.

use axum::Router;
use axum::http::{StatusCode, header};
use axum::routing::post;
use cutcard_server::{
    ConnectionLimiter, HttpError, Limits, accept_connections, add_api_headers, bind_listener,
};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

/// Returns the raw response to a request with `method`, from a route whose POST handler fails.
async fn send_request(method: &str) -> String {
    let listener = bind_listener(([127, 0, 0, 1], 0).into()).unwrap();
    let mut client = TcpStream::connect(listener.local_addr().unwrap()).await.unwrap();
    let handler = async || HttpError::new(StatusCode::CONFLICT, "the reason");
    let router = Router::new().route("/", post(handler));
    let router = add_api_headers(router, [header::AUTHORIZATION, header::CONTENT_TYPE]);
    let limiter = ConnectionLimiter::new(Limits::default(), drop).unwrap();
    tokio::spawn(accept_connections(listener, limiter, router));
    client.write_all(format!("{method} / HTTP/1.0\r\n\r\n").as_bytes()).await.unwrap();
    let mut response = String::new();
    client.read_to_string(&mut response).await.unwrap();
    response
}

#[tokio::test]
async fn preflight_allows_any_origin_and_listed_headers() {
    let response = send_request("OPTIONS").await;
    assert!(response.starts_with("HTTP/1.0 200"), "{response}");
    assert!(response.contains("access-control-allow-origin: *"), "{response}");
    assert!(response.contains("allow-headers: authorization,content-type"), "{response}");
}

#[tokio::test]
async fn error_response_has_api_headers() {
    let response = send_request("POST").await;
    assert!(response.starts_with("HTTP/1.0 409"), "{response}");
    assert!(response.contains("access-control-allow-origin: *"), "{response}");
    assert!(response.contains("x-content-type-options: nosniff"), "{response}");
    assert!(response.ends_with("the reason"), "{response}");
}
