//! Retries, limits and redaction in the JSON-RPC client.

use std::assert_matches;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use axum::http::StatusCode;
use cutcard_rpc::jsonrpc::{Client, Endpoint, Error, Limits};

/// A client of a server that gives these replies in turn and then repeats the last, and the count
/// of its requests.
async fn start_scripted_server(
    replies: &[(u16, &'static str, &str)],
) -> (Client, Arc<AtomicUsize>) {
    let replies: Vec<_> = replies
        .iter()
        .map(|&(status, retry_after, body)| (status, retry_after, body.to_owned()))
        .collect();
    let count = Arc::new(AtomicUsize::new(0));
    let seen = count.clone();
    let app = axum::Router::new().fallback(move || {
        let (status, retry_after, body) =
            replies[seen.fetch_add(1, Ordering::SeqCst).min(replies.len() - 1)].clone();
        async move { (StatusCode::from_u16(status).unwrap(), [("retry-after", retry_after)], body) }
    });
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!(
        "http://me:pa%24sword@{}/v2/PATHKEY?api-key=QUERYKEY",
        listener.local_addr().unwrap()
    );
    tokio::spawn(async { axum::serve(listener, app).await });
    let limits = Limits {
        initial_backoff: Duration::from_millis(1),
        reply_bytes: 1000,
        ..Limits::default()
    };
    (Client::new(url.parse().unwrap(), limits).unwrap(), count)
}

#[tokio::test]
async fn retries_rate_limits_and_transient_errors() {
    let slow_down = r#"{"error":{"code":-32429,"message":"slow down"}}"#;
    let (client, count) = start_scripted_server(&[
        (429, "1", ""),
        (503, "", ""),
        (200, "", slow_down),
        (200, "", r#"{"result":7}"#),
    ])
    .await;
    let start = Instant::now();
    assert_eq!(client.call_method::<u8>("m", ()).await.unwrap(), 7);
    assert_eq!(count.load(Ordering::SeqCst), 4);
    assert!(start.elapsed() >= Duration::from_secs(1), "Retry-After is obeyed");
}

#[tokio::test]
async fn stops_after_retry_limit() {
    for (status, attempts) in [(429, 9), (500, 4), (403, 1), (302, 1)] {
        let (client, count) = start_scripted_server(&[(status, "", "")]).await;
        let result = client.call_method::<u8>("m", ()).await;
        assert_matches!(result, Err(Error::Status(actual)) if actual == status);
        assert_eq!(count.load(Ordering::SeqCst), attempts);
    }
}

#[tokio::test]
async fn accepts_null_rejects_absent_or_oversized() {
    let oversized = " ".repeat(1001);
    let (client, _) = start_scripted_server(&[
        (200, "", r#"{"result":null}"#),
        (200, "", "{}"),
        (200, "", &oversized),
    ])
    .await;
    assert_eq!(client.call_method::<Option<u8>>("m", ()).await.unwrap(), None);
    assert_matches!(client.call_method::<Option<u8>>("m", ()).await, Err(Error::Malformed(_)));
    assert_matches!(client.call_method::<Option<u8>>("m", ()).await, Err(Error::TooLong(1000)));
}

#[tokio::test]
async fn error_takes_precedence_over_null_result() {
    for status in [200, 500] {
        let (client, count) = start_scripted_server(&[(
            status,
            "",
            r#"{"result":null,"error":{"code":-8,"message":"no"}}"#,
        )])
        .await;
        assert_matches!(
            client.call_method::<String>("m", ()).await,
            Err(Error::Rpc { code: -8, .. })
        );
        assert_eq!(count.load(Ordering::SeqCst), 1);
    }
}

#[tokio::test]
async fn errors_redact_echoed_api_key() {
    let echo = r#"{"error":{"code":-5,"message":"bad PATHKEY QUERYKEY pa$sword"}}"#;
    let (client, _) =
        start_scripted_server(&[(500, "", echo), (200, "", r#"{"result":"QUERYKEY"}"#)]).await;
    let error = client.call_method::<u8>("m", ()).await.unwrap_err();
    assert_eq!(error.to_string(), "the server answered error -5: bad *** *** ***");
    let error = client.call_method::<u8>("m", ()).await.unwrap_err();
    let unparsed = "ftp://host/QUERYKEY".parse::<Endpoint>().unwrap_err();
    let shown = format!("{error:?} {unparsed:?} {:?}", client.endpoint());
    assert!(!shown.contains("KEY"), "{shown}");
    assert!(!shown.contains("sword"), "{shown}");
}
