//! A native Cutcard client: sessions, local storage, audits, disputes and bots.
//!
//! A [`Session`] connects one seat to its table and performs all of its cryptography. [`autoplay`]
//! runs a [`Bot`] in that seat.
//!
//! ```no_run
//! use cutcard_client::{Caller, Home, Link, Regular, Session, autoplay};
//! use cutcard_protocol::Kind;
//!
//! # async fn play(link: &str) -> Result<(), Box<dyn std::error::Error>> {
//! let home = Home::new("my-bots");
//! let name = "Station".parse()?;
//! let link: Link = link.parse()?;
//! let (identity, _lock) = home.bot_identity(&name, link.table)?;
//! let session = Session::play(link, identity, &home).await?;
//! let policy = Regular::new(name, Kind::Bot, Some(100));
//! autoplay(session, policy, Box::new(Caller), std::future::pending(), |_| {}).await?;
//! # Ok(())
//! # }
//! ```

pub mod arena;
pub mod audit;
mod autoplay;
mod bot;
pub mod cashiers;
pub mod directory;
pub mod disputes;
mod error;
pub mod exec;
pub mod export;
mod home;
mod host;
mod link;
mod local_table;
mod seat_store;
mod seating_policy;
mod session;

pub use autoplay::autoplay;
pub use bot::{Bot, Caller, HandMetadata, MAX_DECISION_ATTEMPTS, Random, Sight, Spot, Tight};
pub use cutcard_platform::Lock;
pub use error::{CashierFailure, Error, SeatRefusal};
pub use home::{EscrowAccount, Home};
pub use host::{DownloadError, download_ledger, fetch_host_info, open_table};
pub use link::{HostUrl, Link};
pub use local_table::{LocalOutput, LocalTable};
pub use seat_store::SeatStore;
pub use seating_policy::{ExitReason, Regular};
pub use session::{Session, SessionEvent};
