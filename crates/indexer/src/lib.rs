//! An index of fast.poker tables: a [`Crawler`] copies records from a Solana node into a SQLite
//! [`Store`], which audits them, and [`serve_index`] serves the results over HTTP.
//!
//! A node lists history newest first, but the hash chain is verified oldest first. A single audit
//! therefore also uses a temporary [`Store`], which keeps memory use constant.

mod crawler;
mod http;
mod indexer_report;
mod store;

pub use crawler::{CrawlResult, Crawler};
pub use http::serve_index;
pub use indexer_report::fetch_indexer_report;
pub use store::{Outcome, Store, StoreError};
