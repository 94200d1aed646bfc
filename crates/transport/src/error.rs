//! Errors of HTTP requests and WebSocket connections.

use tokio_tungstenite::tungstenite;

/// A failed request or connection.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    #[error("that is not an address that starts with http:// or https://")]
    InvalidUrl,
    #[error("cannot reach the host")]
    Unreachable(#[from] reqwest::Error),
    /// `reason` is the start of the response body.
    #[error("the host answered {status}: {reason}")]
    Status { status: u16, reason: String },
    #[error("the connection to the host failed: {server} is not a Cutcard host")]
    InvalidJson { server: String },
    #[error("the connection to the host failed: {0}")]
    WebSocket(Box<tungstenite::Error>),
    #[error("the connection to the host failed: the host closed it")]
    Closed,
    #[error("the connection to the host failed: nothing was received for {seconds} s")]
    IdleTimeout { seconds: u64 },
    #[error("the connection to the host failed: a message could not be sent")]
    SendFailed,
}
