//! The client side of the escrow contract: terms, checkpoints, calls, events and withdrawal
//! planning. See `docs/reference/escrow.md`.
//!
//! ```
//! use cutcard_chains::escrow::{Checkpoint, Line};
//! use cutcard_chains::{Address, B256};
//!
//! let build_line = |player: u8, balance| Line {
//!     identity: B256::repeat_byte(player),
//!     payout: Address::repeat_byte(player),
//!     balance,
//!     paidIn: 100,
//!     ..Line::default()
//! };
//! let vault = B256::repeat_byte(7);
//! let head = B256::repeat_byte(8);
//! let balanced = vec![build_line(1, 130), build_line(2, 70)];
//! assert!(Checkpoint::new(vault, 12, head, false, balanced).is_ok());
//! let unbalanced = vec![build_line(1, 130), build_line(2, 71)];
//! assert!(Checkpoint::new(vault, 12, head, false, unbalanced).is_err());
//! ```

pub mod abi;
mod call;
mod checkpoint;
mod conversion;
mod deposit;
mod plan;
mod price;
mod reading;
mod stage;
mod step;
mod submission;
mod survey;
mod trust;
mod wallet_error;

use std::sync::LazyLock;

pub use abi::{Account, Checkpoint, Line, Terms, Vault};
use alloy_primitives::{B256, keccak256};
use alloy_sol_types::SolValue;
pub use call::Call;
pub use checkpoint::{CheckpointError, Signature, SignedCheckpoint, can_be_paid, derive_address};
pub use conversion::EscrowConfigError;
pub use deposit::{DepositContext, DepositError};
pub use plan::{RemainingFunds, VaultView, select_newest_certificate};
pub use reading::{Reading, Statement};
pub use stage::Stage;
pub use step::{EscrowOperation, Step, StepKind};
pub use submission::{CHECKPOINT_INTERVAL_SECONDS, SubmissionReason};
pub use survey::{QueryInterrupt, RpcRequest, Survey};
pub use wallet_error::WalletError;

pub use trust::{CashierRole, TrustRow, build_trust_rows, trust};

use crate::Contract;

/// The compiled escrow.
pub static CONTRACT: LazyLock<Contract> =
    LazyLock::new(|| Contract::from_artifact("escrow", include_str!("../contracts/Escrow.json")));

impl Terms {
    /// Returns the vault id, which is the hash of these terms. An open vault with this id therefore
    /// has exactly these terms.
    pub fn compute_vault_id(&self) -> B256 {
        keccak256(self.abi_encode())
    }
}
