//! The server runtime that the host and the cashier share: connection limits, HTTP, WebSockets, and
//! the registries of running tables and of their connections.
//!
//! ```no_run
//! use cutcard_server::{ConnectionLimiter, Limits, accept_connections, bind_listener};
//!
//! # async fn serve(router: axum::Router) -> std::io::Result<()> {
//! let limiter = ConnectionLimiter::new(Limits::default(), |name| eprintln!("limit: {name}"))?;
//! let listener = bind_listener(([127, 0, 0, 1], 0).into())?;
//! match accept_connections(listener, limiter, router).await {}
//! # }
//! ```

mod http;
mod limiter;
mod listener;
mod rate_limiter;
mod socket;
mod table;

pub use self::http::{HttpError, add_api_headers};
pub use self::limiter::{ConnectionLimiter, ConnectionPermit, ExceededLimit, Limits, Priority};
pub use self::listener::{accept_connections, bind_listener};
pub use self::rate_limiter::{Rate, RateLimiter};
pub use self::socket::{
    EncodedFrame, FrameWriter, MAX_QUEUED_MESSAGES, Socket, SocketError, SocketHandle, SocketLimits,
};
pub use self::table::{
    ActorHandle, ActorStopped, Connection, ConnectionId, ConnectionRegistry, JoinOutcome,
    SessionEnd, SessionHandler, TableHandle, TableRegistry, format_short_id, run_session,
};
