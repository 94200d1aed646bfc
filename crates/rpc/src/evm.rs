//! An EVM client: transactions, calls, confirmed logs, and Cutcard's escrow and anchor contracts.

mod anchor;
mod chain;
mod deployment;
mod error;
mod escrow;
mod keystore;
mod logs;
mod transaction;
mod vault_session;
mod wallet;

pub use anchor::{Anchor, Progress};
pub use chain::{Block, Chain};
pub use error::{Error, ReplyError};
pub use escrow::{Deposit, DepositCursor, Escrow, Status};
pub use keystore::{Cost, KeystoreError};
pub use logs::{Cursor, Log};
pub use transaction::Receipt;
pub use vault_session::{VaultEvent, VaultSession, Withdrawal};
pub use wallet::Wallet;
