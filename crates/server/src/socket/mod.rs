//! The server's end of a WebSocket: the upgrade, rate limiting, keepalive and closing.

mod frame_throttle;
mod frame_writer;

use std::io::ErrorKind;
use std::sync::Arc;
use std::time::Duration;

use axum::extract::Request;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use bytes::Bytes;
use futures_util::StreamExt;
use hyper::upgrade::Upgraded;
use hyper_util::rt::TokioIo;
use tokio::io::{Join, ReadHalf, join, split};
use tokio::time::{Instant, Interval, MissedTickBehavior, interval_at, timeout};
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::handshake::server::create_response_with_body;
use tokio_tungstenite::tungstenite::protocol::frame::Frame;
use tokio_tungstenite::tungstenite::protocol::{Role, WebSocketConfig};
use tokio_tungstenite::tungstenite::{self, Message};

use self::frame_throttle::FrameThrottle;
pub use self::frame_writer::{EncodedFrame, FrameWriter, MAX_QUEUED_MESSAGES};
use crate::limiter::ConnectionPermit;
use crate::rate_limiter::Rate;

/// The time that a client has to complete the closing handshake.
const CLOSE_TIMEOUT: Duration = Duration::from_secs(10);

const PING_INTERVAL: Duration = Duration::from_secs(15);

const MAX_UNANSWERED_PINGS: u32 = 3;

const READ_BUFFER_BYTES: usize = 2048;

/// The limits on what a client sends over one socket.
#[derive(Clone, Copy, Debug)]
pub struct SocketLimits {
    /// The maximum size of one message.
    pub max_message_bytes: usize,
    /// The rate of frames of any type, from the upgrade on. Frames beyond it are read later.
    pub frame_rate: Rate,
}

/// Why a socket cannot be used further.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum SocketError {
    #[error("the connection is closed")]
    Closed,
    #[error("the server has closed the connection")]
    ClosedByServer,
    #[error("the server has too many connections, and closed this one to admit another")]
    Evicted,
    #[error("the client did not answer {MAX_UNANSWERED_PINGS} pings")]
    PingTimeout,
    #[error("the client reads too slowly")]
    SlowReader,
    #[error("messages are binary, not text")]
    TextMessage,
    #[error("a message cannot be read: {0}")]
    Unreadable(Box<tungstenite::Error>),
}

/// The parts of a [`Socket`] that a table's actor uses from its own task.
#[derive(Clone)]
pub struct SocketHandle {
    /// Sends frames to the client without waiting.
    pub writer: FrameWriter,
    /// Sets the connection's eviction priority.
    pub permit: Arc<ConnectionPermit>,
}

/// A WebSocket that carries binary messages.
pub struct Socket {
    /// Only for reading and closing. The library would copy each outgoing message into a per-socket
    /// buffer, which never shrinks from the size of a whole page.
    stream: WebSocketStream<Join<FrameThrottle<ReadHalf<TokioIo<Upgraded>>>, FrameWriter>>,
    writer: FrameWriter,
    permit: Arc<ConnectionPermit>,
    ping_timer: Interval,
    unanswered_ping_count: u32,
    has_write_failed: bool,
}

impl Socket {
    /// Responds to an upgrade request, and runs `serve` on the socket in a new task. `permit` is
    /// the request's extension.
    pub fn accept_upgrade<F: Future<Output = ()> + Send>(
        mut request: Request,
        permit: Arc<ConnectionPermit>,
        limits: SocketLimits,
        serve: impl FnOnce(Self) -> F + Send + 'static,
    ) -> Response {
        let response = match create_response_with_body(&request, Default::default) {
            Ok(response) => response,
            Err(cause) => {
                let headers = [(header::UPGRADE, "websocket")];
                return (StatusCode::UPGRADE_REQUIRED, headers, cause.to_string()).into_response();
            }
        };
        let upgrade = hyper::upgrade::on(&mut request);
        tokio::spawn(async move {
            let Ok(upgraded) = upgrade.await else { return };
            serve(Self::new(upgraded, permit, limits).await).await;
        });
        response
    }

    async fn new(upgraded: Upgraded, permit: Arc<ConnectionPermit>, limits: SocketLimits) -> Self {
        let config = WebSocketConfig::default()
            .read_buffer_size(READ_BUFFER_BYTES)
            .write_buffer_size(0)
            .max_message_size(Some(limits.max_message_bytes))
            .max_frame_size(Some(limits.max_message_bytes));
        let (reader, writer) = split(TokioIo::new(upgraded));
        let reporter = permit.clone();
        let reader = FrameThrottle::new(reader, limits.frame_rate, move || {
            reporter.report_limit("messages")
        });
        let writer = FrameWriter::new(writer);
        let stream = WebSocketStream::from_raw_socket(
            join(reader, writer.clone()),
            Role::Server,
            Some(config),
        )
        .await;
        let mut ping_timer = interval_at(Instant::now() + PING_INTERVAL, PING_INTERVAL);
        // Nothing is read during a long catch-up, so its missed ticks must not count as unanswered
        // pings.
        ping_timer.set_missed_tick_behavior(MissedTickBehavior::Delay);
        Self {
            stream,
            writer,
            permit,
            ping_timer,
            unanswered_ping_count: 0,
            has_write_failed: false,
        }
    }

    pub(crate) fn get_handle(&self) -> SocketHandle {
        SocketHandle { writer: self.writer.clone(), permit: self.permit.clone() }
    }

    /// Sends `payload` as one message, and waits until it is written.
    pub async fn send_message(&mut self, payload: impl Into<Bytes>) -> Result<(), SocketError> {
        self.writer.send_frame(&EncodedFrame::from_payload(payload))?;
        self.flush_queue().await
    }

    async fn flush_queue(&mut self) -> Result<(), SocketError> {
        let result = tokio::select! {
            biased;
            () = self.permit.wait_for_eviction() => return Err(SocketError::Evicted),
            result = self.writer.flush_queue() => result,
        };
        let Err(error) = result else { return Ok(()) };
        self.has_write_failed = true;
        if error.kind() != ErrorKind::TimedOut {
            return Err(SocketError::Closed);
        }
        self.permit.report_limit("backlog");
        Err(SocketError::SlowReader)
    }

    /// Returns the next message. While it waits, it writes queued frames and sends pings. Cancel
    /// safe.
    pub async fn receive_message(&mut self) -> Result<Bytes, SocketError> {
        loop {
            tokio::select! {
                biased;
                () = self.permit.wait_for_eviction() => return Err(SocketError::Evicted),
                is_closed = self.writer.wait_for_work() => {
                    self.flush_queue().await?;
                    if is_closed {
                        return Err(SocketError::ClosedByServer);
                    }
                }
                _ = self.ping_timer.tick() => {
                    if self.unanswered_ping_count >= MAX_UNANSWERED_PINGS {
                        return Err(SocketError::PingTimeout);
                    }
                    self.unanswered_ping_count += 1;
                    self.writer.send_frame(&EncodedFrame::from_frame(Frame::ping(Bytes::new())))?;
                }
                message = self.stream.next() => {
                    self.unanswered_ping_count = 0;
                    match message {
                        Some(Ok(Message::Binary(payload))) => return Ok(payload),
                        Some(Ok(Message::Text(_))) => return Err(SocketError::TextMessage),
                        Some(Ok(Message::Ping(_) | Message::Pong(_) | Message::Frame(_))) => {}
                        Some(Ok(Message::Close(_))) | None => return Err(SocketError::Closed),
                        Some(Err(error)) => return Err(SocketError::Unreadable(Box::new(error))),
                    }
                }
            }
        }
    }

    /// Sends `final_message`, if there is one, and performs the closing handshake.
    pub async fn close_gracefully(self, final_message: Option<EncodedFrame>) {
        let Self { mut stream, writer, permit, has_write_failed: false, .. } = self else { return };
        if let Some(frame) = final_message {
            let _ = writer.send_frame(&frame);
        }
        // Closing with unread input would reset the connection, and the client could lose
        // `final_message`.
        let handshake = async {
            let _ = stream.close(None).await;
            let _ = writer.flush_queue().await;
            while let Some(Ok(_)) = stream.next().await {}
        };
        tokio::select! {
            biased;
            _ = timeout(CLOSE_TIMEOUT, handshake) => {}
            // An evicted connection is no longer counted, so its client must not be able to keep it
            // open.
            () = permit.wait_for_eviction() => {}
        }
    }
}
