//! The Cutcard host: tables over HTTP and WebSocket, on a durable store.
//!
//! ```no_run
//! use cutcard_client::Home;
//! use cutcard_host::{Config, Host};
//!
//! # async fn serve() -> Result<(), Box<dyn std::error::Error>> {
//! let operator = Home::new("home").load_identity()?.id();
//! let host = Host::bind(Config::new("data".into(), operator)).await?;
//! println!("serving at {}", host.url());
//! host.serve_until(std::future::pending()).await?;
//! # Ok(())
//! # }
//! ```
//!
//! Each module imports only modules to its left: `store`, `cluster`, `services`, `table`, `http`.

mod cluster;
mod compute;
mod config;
mod error;
mod host;
mod http;
mod limits;
mod metrics;
mod services;
mod store;
mod table;

pub use cutcard_server::Limits as ServerLimits;

pub use self::config::{Config, DEFAULT_PORT};
pub use self::error::{Error, RecoveryError, StoreFailure};
pub use self::host::{Host, get_operator_link};
pub use self::http::LocalWebServer;
pub use self::limits::Limits;
pub use self::services::anchoring::AnchorConfig;
pub use self::store::{
    CatchUpReport, Location, RecoveryState, StoreSummary, catch_up, create_backup, restore_backup,
};
