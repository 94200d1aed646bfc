//! The WebSocket handshake with a host or a cashier.

use std::time::Duration;

use cutcard_protocol::messages::MAX_TO_CLIENT_BYTES;
use reqwest::{Method, header};
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::handshake::client::generate_key;
use tokio_tungstenite::tungstenite::protocol::{Role, WebSocketConfig};

use crate::Error;
use crate::http::{build_request, send_request};

/// Hosts and cashiers ping more often than this, so a connection that is idle for longer is dead.
pub(crate) const IDLE_TIMEOUT: Duration = Duration::from_secs(40);

const READ_BUFFER_BYTES: usize = 4096;

/// One WebSocket connection.
pub type Socket = WebSocketStream<reqwest::Upgraded>;

/// Connects to the socket of the table at `table_url`, which has the form `SERVER_URL/t/TABLE_ID`.
pub async fn connect_socket(table_url: &str) -> Result<Socket, Error> {
    let request = build_request(Method::GET, format!("{table_url}/socket"))?
        .header(header::CONNECTION, "upgrade")
        .header(header::UPGRADE, "websocket")
        .header(header::SEC_WEBSOCKET_VERSION, "13")
        .header(header::SEC_WEBSOCKET_KEY, generate_key());
    let stream = send_request(request).await?.upgrade().await?;
    let config = WebSocketConfig::default()
        .read_buffer_size(READ_BUFFER_BYTES)
        .max_message_size(Some(MAX_TO_CLIENT_BYTES))
        .max_frame_size(Some(MAX_TO_CLIENT_BYTES));
    Ok(WebSocketStream::from_raw_socket(stream, Role::Client, Some(config)).await)
}
