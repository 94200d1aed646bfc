//! A WebSocket connection that reconnects while its owner polls it, with no background task.

use futures_util::{SinkExt, StreamExt};
use tokio::time::{Instant, sleep_until, timeout, timeout_at};
use tokio_tungstenite::tungstenite::Message;

use crate::socket::{IDLE_TIMEOUT, Socket, connect_socket};
use crate::{Error, ReconnectBackoff};

/// The connection to one table's socket. After any error, the owner calls
/// [`schedule_reconnect`](Self::schedule_reconnect).
pub struct ReconnectingSocket {
    table_url: String,
    socket: Option<Socket>,
    /// With a socket, the idle deadline. Without one, the time of the next connection attempt.
    deadline: Instant,
    backoff: ReconnectBackoff,
}

impl ReconnectingSocket {
    /// Returns a disconnected socket. The first [`receive_message`](Self::receive_message)
    /// connects it to `table_url`.
    pub fn new(table_url: String) -> Self {
        let backoff = ReconnectBackoff::default();
        Self { table_url, socket: None, deadline: Instant::now(), backoff }
    }

    /// Whether a connection is open.
    pub fn is_connected(&self) -> bool {
        self.socket.is_some()
    }

    /// Waits for the next binary message. Returns `None` after a control frame or a new connection.
    ///
    /// Dropping the future loses no message, but cancels a connection attempt in progress.
    pub async fn receive_message(&mut self) -> Result<Option<Vec<u8>>, Error> {
        let message = match &mut self.socket {
            Some(socket) => match timeout_at(self.deadline, socket.next()).await {
                Ok(Some(Ok(Message::Binary(bytes)))) => Some(bytes.into()),
                Ok(Some(Ok(_))) => None,
                Ok(Some(Err(error))) => return Err(Error::WebSocket(Box::new(error))),
                Ok(None) => return Err(Error::Closed),
                Err(_) => return Err(Error::IdleTimeout { seconds: IDLE_TIMEOUT.as_secs() }),
            },
            None => {
                sleep_until(self.deadline).await;
                self.socket = Some(connect_socket(&self.table_url).await?);
                None
            }
        };
        self.deadline = Instant::now() + IDLE_TIMEOUT;
        Ok(message)
    }

    /// Sends `message`, or discards it if no connection is open.
    pub async fn send_message(&mut self, message: Vec<u8>) -> Result<(), Error> {
        let Some(socket) = &mut self.socket else { return Ok(()) };
        match timeout(IDLE_TIMEOUT, socket.send(Message::binary(message))).await {
            Ok(Ok(())) => Ok(()),
            _ => Err(Error::SendFailed),
        }
    }

    /// Closes the connection and schedules the next attempt. Returns the number of failures since
    /// the last [`reset_backoff`](Self::reset_backoff), including this one.
    pub fn schedule_reconnect(&mut self) -> u32 {
        self.socket = None;
        self.deadline = Instant::now() + self.backoff.record_failure();
        self.backoff.failure_count()
    }

    /// Restores the initial reconnection delay, after the connection has proved usable.
    pub fn reset_backoff(&mut self) {
        self.backoff.reset();
    }
}
