//! JSON-RPC over HTTP, with backoff, a response size limit, and redaction of API keys.

use std::fmt;
use std::str::FromStr;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use backon::{BackoffBuilder, ExponentialBuilder};
use reqwest::{RequestBuilder, StatusCode, header};
use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Deserializer, Serialize};
use tokio::time::Instant;
use url::Url;

/// A server's URL. Providers put API keys in the user, path or query, so it prints as scheme, host
/// and port alone.
#[derive(Clone)]
pub struct Endpoint(Url);

impl FromStr for Endpoint {
    type Err = Error;

    /// The error omits `text`. clap's errors would print it, so declare the argument as a `String`
    /// and parse it afterwards.
    fn from_str(text: &str) -> Result<Self, Error> {
        let url =
            Url::parse(text.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        url.map(Self).ok_or(Error::Url)
    }
}

impl fmt::Display for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.origin().ascii_serialization())
    }
}

impl fmt::Debug for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Endpoint {
    /// Truncates a server's `text`, and masks every part of this URL that could be an API key,
    /// because servers echo them.
    pub fn redact_secrets(&self, text: &str) -> String {
        let url = &self.0;
        let values = url
            .query()
            .unwrap_or("")
            .split('&')
            .map(|pair| pair.split_once('=').map_or(pair, |(_, v)| v));
        let mut secrets = Vec::new();
        for part in
            url.path().split('/').chain(values).chain([url.username()]).chain(url.password())
        {
            let decoded = percent_encoding::percent_decode_str(part).decode_utf8_lossy();
            secrets.extend([part.to_owned(), decoded.replace('+', " "), decoded.into_owned()]);
        }
        // Shorter parts, such as `v2`, are not keys, and would mask unrelated text.
        secrets.retain(|secret| secret.len() > 3);
        secrets.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
        let text = secrets.iter().fold(text.to_owned(), |text, secret| text.replace(secret, "***"));
        text.chars().take(300).collect()
    }
}

/// Why a request failed. No message contains more of the URL than [`Endpoint`] prints.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The URL cannot be used.
    #[error("the server's address must be an http:// or https:// URL")]
    Url,
    /// The connection failed or timed out. The fields are the origin and the cause.
    #[error("cannot reach {0}: {1}")]
    Transport(String, String),
    /// The HTTP status was a failure.
    #[error("the server answered HTTP {0}")]
    Status(u16),
    /// The server answered with a JSON-RPC error.
    #[error("the server answered error {code}: {message}")]
    Rpc {
        /// JSON-RPC error code.
        code: i64,
        /// The server's message, redacted.
        message: String,
    },
    /// The reply exceeds [`Limits::reply_bytes`].
    #[error("the server's reply is longer than {0} bytes")]
    TooLong(usize),
    /// The reply is not what the method returns.
    #[error("the server's reply cannot be read: {0}")]
    Malformed(String),
}

impl Error {
    /// Providers report a rate limit in either the HTTP status or the JSON-RPC code.
    fn is_rate_limit(&self) -> bool {
        matches!(self, Self::Status(429) | Self::Rpc { code: 429 | -32429 | -32005, .. })
    }

    fn is_transient(&self) -> bool {
        matches!(self, Self::Transport(..) | Self::Status(408 | 500..))
    }
}

/// Response size, timeout and retry limits.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// Maximum size of a response body.
    pub reply_bytes: usize,
    /// Timeout of each attempt.
    pub timeout: Duration,
    /// Maximum retries after a connection failure or a 5xx status. Use 0 for a call that is not
    /// idempotent.
    pub retries: u32,
    /// Maximum retries after a rate limit. The count resets when another request succeeds.
    pub rate_limit_retries: u32,
    /// Delay before the first retry. It doubles with each retry, and a longer `Retry-After`
    /// overrides it.
    pub initial_backoff: Duration,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            reply_bytes: 8 << 20,
            timeout: Duration::from_secs(30),
            retries: 3,
            rate_limit_retries: 8,
            initial_backoff: Duration::from_millis(100),
        }
    }
}

const MAX_BACKOFF: Duration = Duration::from_secs(60);

/// A connection pool to one server. Concurrent requests share one backoff: a rate limit pauses them
/// all.
pub struct Client {
    endpoint: Endpoint,
    limits: Limits,
    http: reqwest::Client,
    next_id: AtomicU64,
    success_count: AtomicU64,
    paused_until: Mutex<Instant>,
}

#[derive(Deserialize)]
#[serde(bound = "T: Deserialize<'de>")]
struct Reply<T> {
    #[serde(default, deserialize_with = "deserialize_present")]
    result: Option<T>,
    error: Option<ErrorObject>,
}

impl<T> Reply<T> {
    /// Some servers send `"result": null` beside an error, and null may be no `T`.
    fn parse_error(bytes: &[u8]) -> Option<Self> {
        let error = serde_json::from_slice::<Reply<IgnoredAny>>(bytes).ok()?.error?;
        Some(Self { result: None, error: Some(error) })
    }
}

#[derive(Deserialize)]
struct ErrorObject {
    code: i64,
    #[serde(default)]
    message: String,
}

/// Distinguishes `"result": null`, which is a valid result, from a missing field.
fn deserialize_present<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    field: D,
) -> Result<Option<T>, D::Error> {
    T::deserialize(field).map(Some)
}

impl Client {
    /// Creates a client that follows no redirects, because one would send the request to a server
    /// that the user did not choose.
    pub fn new(endpoint: Endpoint, limits: Limits) -> Result<Self, Error> {
        let http =
            cutcard_transport::create_http_client_builder(&endpoint.0).timeout(limits.timeout);
        let http = http.build().map_err(|error| build_transport_error(&endpoint, error))?;
        let paused_until = Mutex::new(Instant::now());
        Ok(Self {
            endpoint,
            limits,
            http,
            next_id: 1.into(),
            success_count: 0.into(),
            paused_until,
        })
    }

    /// Returns the server's URL.
    pub fn endpoint(&self) -> &Endpoint {
        &self.endpoint
    }

    /// Calls `method` with `params`. Use an `Option` for `T` if the result may be null.
    pub async fn call_method<T: DeserializeOwned>(
        &self,
        method: &str,
        params: impl Serialize,
    ) -> Result<T, Error> {
        let id = self.next_id.fetch_add(1, Ordering::Relaxed);
        let body =
            serde_json::json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params });
        let parse_response = |status: StatusCode, bytes: &[u8]| match self
            .parse_json(bytes)
            .or_else(|error| Reply::<T>::parse_error(bytes).ok_or(error))
        {
            // Daemons derived from Bitcoin Core send JSON-RPC errors with an HTTP error status.
            Ok(Reply { error: Some(ErrorObject { code, message }), .. })
                if !matches!(status.as_u16(), 429 | 502..) =>
            {
                Err(Error::Rpc { code, message: self.endpoint.redact_secrets(&message) })
            }
            _ if !status.is_success() => Err(Error::Status(status.as_u16())),
            reply => reply?
                .result
                .ok_or_else(|| Error::Malformed("it has neither result nor error".into())),
        };
        self.send_with_retries(
            || self.http.post(self.endpoint.0.clone()).json(&body),
            parse_response,
        )
        .await
    }

    /// Fetches JSON from `path` below the endpoint, with the same limits. Returns `None` on a 404.
    pub async fn get_json<T: DeserializeOwned>(&self, path: &[&str]) -> Result<Option<T>, Error> {
        let mut url = self.endpoint.0.clone();
        url.path_segments_mut().map_err(|()| Error::Url)?.pop_if_empty().extend(path);
        let parse_response = |status: StatusCode, bytes: &[u8]| match status {
            StatusCode::NOT_FOUND => Ok(None),
            _ if status.is_success() => self.parse_json(bytes).map(Some),
            _ => Err(Error::Status(status.as_u16())),
        };
        self.send_with_retries(|| self.http.get(url.clone()), parse_response).await
    }

    fn parse_json<T: DeserializeOwned>(&self, bytes: &[u8]) -> Result<T, Error> {
        serde_json::from_slice(bytes)
            .map_err(|error| Error::Malformed(self.endpoint.redact_secrets(&error.to_string())))
    }

    async fn send_with_retries<T>(
        &self,
        request: impl Fn() -> RequestBuilder,
        parse_response: impl Fn(StatusCode, &[u8]) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let create_backoff = |max_retries: u32| {
            ExponentialBuilder::new()
                .with_min_delay(self.limits.initial_backoff.min(MAX_BACKOFF))
                .with_max_delay(MAX_BACKOFF)
                .with_max_times(max_retries as usize)
                .build()
        };
        let mut failure_delays = create_backoff(self.limits.retries);
        let mut rate_limit_delays = create_backoff(self.limits.rate_limit_retries);
        let mut last_success_count = self.success_count.load(Ordering::Relaxed);
        loop {
            while let Some(until) = self.get_backoff_deadline() {
                tokio::time::sleep_until(until).await;
            }
            let (result, retry_after) = match self.send_once(request()).await {
                Ok((status, retry_after, bytes)) => (parse_response(status, &bytes), retry_after),
                Err(error) => (Err(error), Duration::ZERO),
            };
            match result {
                Ok(value) => {
                    self.success_count.fetch_add(1, Ordering::Relaxed);
                    return Ok(value);
                }
                Err(error) if error.is_rate_limit() => {
                    // Another request has succeeded, so the server is throttling and not blocking
                    // this client.
                    let success_count = self.success_count.load(Ordering::Relaxed);
                    if std::mem::replace(&mut last_success_count, success_count) != success_count {
                        rate_limit_delays = create_backoff(self.limits.rate_limit_retries);
                    }
                    let Some(delay) =
                        rate_limit_delays.next().filter(|_| retry_after <= MAX_BACKOFF)
                    else {
                        return Err(error);
                    };
                    let mut until = self.paused_until.lock().expect("no holder of the lock panics");
                    *until = (*until).max(Instant::now() + delay.max(retry_after));
                }
                Err(error) if error.is_transient() => {
                    tokio::time::sleep(failure_delays.next().ok_or(error)?).await;
                }
                Err(error) => return Err(error),
            }
        }
    }

    fn get_backoff_deadline(&self) -> Option<Instant> {
        Some(*self.paused_until.lock().expect("no holder of the lock panics"))
            .filter(|&until| until > Instant::now())
    }

    /// Sends `request` once, and returns the status, the `Retry-After` delay and the body.
    async fn send_once(
        &self,
        request: RequestBuilder,
    ) -> Result<(StatusCode, Duration, Vec<u8>), Error> {
        let mut response =
            request.send().await.map_err(|error| build_transport_error(&self.endpoint, error))?;
        let retry_after = response
            .headers()
            .get(header::RETRY_AFTER)
            .and_then(|value| value.to_str().ok()?.parse().ok());
        let mut bytes = Vec::new();
        while let Some(part) =
            response.chunk().await.map_err(|error| build_transport_error(&self.endpoint, error))?
        {
            if bytes.len() + part.len() > self.limits.reply_bytes {
                return Err(Error::TooLong(self.limits.reply_bytes));
            }
            bytes.extend_from_slice(&part);
        }
        Ok((response.status(), Duration::from_secs(retry_after.unwrap_or(0)), bytes))
    }
}

fn build_transport_error(endpoint: &Endpoint, error: reqwest::Error) -> Error {
    let error = error.without_url();
    let mut cause: &dyn std::error::Error = &error;
    while let Some(source) = cause.source() {
        cause = source;
    }
    Error::Transport(endpoint.to_string(), endpoint.redact_secrets(&cause.to_string()))
}
