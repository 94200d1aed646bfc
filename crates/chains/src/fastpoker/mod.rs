//! fast.poker's hand records on Solana: their layouts, and the checks on them.
//!
//! This example writes a hand and audits it. See also `docs/reference/fastpoker.md`.
//!
//! ```
//! use cutcard_chains::fastpoker::{
//!     Accounts, Address, DeckTree, Event, GENESIS, Report, Scope, Settle, files,
//! };
//! use cutcard_protocol::Verdict;
//!
//! let salt = [7; 32];
//! let tree = DeckTree::new(&salt, std::array::from_fn(|card| card as u8));
//! let blank = Settle::new(1, &GENESIS, tree.get_root(), salt);
//! let mut settle = Settle { pot: 30, winners: 1 << 2, fold_win: 1, ..blank };
//! settle.board[..3].copy_from_slice(&[5, 6, 7]);
//! let openings: Vec<_> = settle
//!     .iter_face_up_cards()
//!     .filter_map(|(seat, card)| tree.build_opening(seat, card))
//!     .collect();
//! let report = Report { table: Address([1; 32]), hand: 1, events: vec![Event::Settle(settle)] };
//! let chunk_file = files::write_chunks(&report.to_chunks()?);
//! let proof_file = files::write_proofs(1, &openings);
//!
//! let records = files::read_chunks(&chunk_file, None)?;
//! let proofs = files::read_proofs(&proof_file)?;
//! let audit = records.audit_hands(Scope::default(), &Accounts::default(), &proofs);
//! assert_eq!(audit.verdict, Verdict::Valid);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod account;
mod address;
mod assemble;
mod audit;
mod audit_result;
pub mod base58;
pub mod card;
mod chain;
mod duel;
mod event;
pub mod files;
mod finding;
mod history;
pub mod indexer;
mod merkle;
mod play;
mod receipt;
mod records;
mod report;
mod rolling_hash;
mod scope;
mod selection;
mod source;
mod table;
mod transaction;

pub use account::{AccountInfo, Accounts, DuelState, ReportBuffer, SlimBuffer};
pub use address::{
    Address, AddressError, DELEGATION_PROGRAM, MEMO_PROGRAM, NOOP_PROGRAM, PROGRAM, Seeds,
};
pub use assemble::AssembledReport;
pub use audit::{Auditor, Proofs};
pub use audit_result::{Audit, HandAudit};
pub use event::{Action, Duel, Event, Settle, code, kind};
pub use finding::{Finding, Severity, compute_verdict};
pub use merkle::{DeckTree, Opening, ProofChecker};
pub use receipt::Receipt;
pub use records::{Evidence, Records};
pub use report::{Chunk, ChunkHeader, Report};
pub use rolling_hash::{GENESIS, compute_rolling_hash};
pub use scope::Scope;
pub use source::{Source, Sourced};
pub use table::Reporter;
pub use transaction::{Signature, Transaction};

/// A SHA-256 or Keccak-256 digest.
pub type Hash = [u8; 32];
/// Maximum number of seats at a table.
pub const SEATS: usize = 9;
/// The sentinel byte for an absent seat or card.
pub const NONE: u8 = 255;

/// All layouts are fixed-size little-endian fields, which is what Borsh writes.
fn encode(value: &impl borsh::BorshSerialize) -> Vec<u8> {
    borsh::to_vec(value).expect("fixed-size fields always encode")
}
