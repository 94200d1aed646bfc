//! The client side of the network: HTTP requests, WebSocket connections and reconnection.
//!
//! A [`Socket`] is one WebSocket connection. A [`ReconnectingSocket`] replaces its connection when
//! the owner polls it, and a [`ConnectionSet`] maintains several in background tasks. Both delay
//! their attempts with [`ReconnectBackoff`].

mod backoff;
mod connection_set;
mod error;
pub mod http;
mod reconnecting_socket;
mod socket;

pub use backoff::ReconnectBackoff;
pub use connection_set::{ConnectionEvent, ConnectionSet};
pub use error::Error;
pub use http::create_http_client_builder;
pub use reconnecting_socket::ReconnectingSocket;
pub use socket::{Socket, connect_socket};
