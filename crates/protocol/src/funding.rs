//! Tables whose funds external cashiers hold: settings, attestations, checkpoints and disputes.
//!
//! Every statement by a cashier is an [`Entry`](crate::Entry) with an [`Attestation`], so the
//! [`Table`](crate::Table) counts each quorum itself. `docs/reference/cashiers.md` gives the rules.

pub use crate::config::{
    Address, CashierMember, Cashiers, EscrowSettings, EvmSignature, MAX_CASHIERS, Rake,
    recover_address,
};
pub use crate::entry::{Attestation, Claim, ClaimKind, Receipt, Signers};
pub use crate::messages::{
    CashierInfo, CashierRegistration, ChainInfo, DisputeRequest, DisputeResult, Mail, Outcome,
    Reason, SignedDisputeResult,
};
pub use crate::roles::{
    Cashier, CashierOutput, CashierWarning, ClosedPage, EvmSigner, ReconnectReason, TimeViolation,
    Vault, VaultStage,
};
pub use crate::state::{
    Certificate, Checkpoint, CheckpointAccount, FundingAccount, FundingState, FundingTracker,
    PendingBuyIn, RAKE, RECEIPT_LIFETIME_PAGES,
};
