//! Violations that the roles detect.

use super::Check;

/// A failure that only a dealer, a seat or a cashier can detect.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum RoleViolation {
    #[error("sends page {page} to a client that is on page {local_page}")]
    ForkedPage { page: u64, local_page: u64 },
    #[error("has signed two different histories of page {page}")]
    ForkedEntries { page: u64 },
    #[error("has retracted {entry_count} entries that it had signed")]
    RetractedEntries { entry_count: usize },
    #[error("the table is not connected")]
    NotConnected,
    #[error("that turn is over")]
    TurnOver,
    #[error("this hand was started on another device, and only that device can play it")]
    SecretOnOtherDevice,
    #[error("the host has lost its secret for this hand")]
    HostSecretLost,
    #[error("the dispute request is not signed by its player")]
    InvalidDisputeSignature,
    #[error("a dispute request may include at most {maximum} pages")]
    TooManyDisputePages { maximum: usize },
    #[error("the claim is not signed by the player who opened the dispute")]
    DisputeClaimMismatch,
    #[error("the cashier's snapshot cannot be decoded: {reason}")]
    UndecodableSnapshot { reason: String },
}

impl RoleViolation {
    pub(super) fn get_check(&self) -> Check {
        match self {
            Self::ForkedPage { .. }
            | Self::ForkedEntries { .. }
            | Self::RetractedEntries { .. } => Check::Fork,
            Self::NotConnected
            | Self::TurnOver
            | Self::SecretOnOtherDevice
            | Self::HostSecretLost => Check::Turn,
            Self::InvalidDisputeSignature | Self::DisputeClaimMismatch => Check::Signature,
            Self::TooManyDisputePages { .. } | Self::UndecodableSnapshot { .. } => Check::Encoding,
        }
    }
}
