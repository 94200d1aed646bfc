//! An outside cashier for Cutcard tables: its store, its payouts and its HTTP API.
//!
//! The rules are in [`cutcard_protocol::funding::Cashier`]. This crate runs one for each table,
//! provides its storage, sockets and clock, and makes the payments that it requests.
//!
//! ```no_run
//! use cutcard_cashier::{Config, Service};
//! use cutcard_client::Home;
//!
//! # async fn serve() -> Result<(), Box<dyn std::error::Error>> {
//! let cashier = Service::bind(Config::new(Home::new("home"))).await?;
//! println!("serving at {}", cashier.url());
//! cashier.serve_until(std::future::pending()).await?;
//! # Ok(())
//! # }
//! ```

mod config;
mod error;
mod escrow;
mod fault_injection;
mod http;
mod payout;
mod service;
mod store;
mod table;

pub use self::config::{Config, DEFAULT_PORT};
pub use self::error::Error;
pub use self::escrow::ChainClient;
pub use self::service::Service;
pub use self::store::{Account, CashierStore, Statement};
