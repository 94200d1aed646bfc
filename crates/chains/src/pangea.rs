//! Pangea's `bet` on Verus identities: names and addresses, its keys and payloads, and what can be
//! checked in a game.
//!
//! ```
//! use cutcard_chains::pangea::{Id, Key};
//!
//! let dealers = Id::from_name("chips.vrsc::poker.dealers", "VRSC")?;
//! assert_eq!(dealers.to_string(), "iSgEvATbNF3ZR6Kyj6nn8zVp3adPQxPnFJ");
//! assert_eq!(Key::Dealers.compute_id(None), dealers);
//! # Ok::<(), cutcard_chains::pangea::NameError>(())
//! ```

mod audit;
mod id;
mod identity;
mod key;
pub mod payload;
mod publication;
mod records;
mod state;
mod view;

pub use audit::{Check, Evidence, Finding, Outcome, Report, UNCHECKABLE, audit_game};
pub use id::{Id, NameError};
pub use identity::{History, Identity, Update};
pub use key::{GameId, Key, UnknownKeyError};
pub use publication::{IDENTITY_LIMIT, Publication, PublishError};
pub use records::{Record, Records};
pub use state::GameState;
pub use view::{Author, Joins, Role, TableView};
