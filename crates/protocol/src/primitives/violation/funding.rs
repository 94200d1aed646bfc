//! Violations at a table with cashiers.

use cutcard_rules::Chips;

use super::Check;
use crate::primitives::Address;

/// A buy-in, payout address or refund that a table with cashiers rejects.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum FundingViolation {
    #[error("this table cannot open a funding account for this player")]
    TooManyAccounts,
    #[error("too many buy-ins are unconfirmed; try again shortly")]
    TooManyUnfundedAccounts,
    #[error("this table has an escrow: make a deposit and set your payout address first")]
    MissingPayoutAddress,
    #[error("you have too many open receipts; wait until they are refunded")]
    TooManyOpenReceipts,
    #[error("the table has reached its limit on total refunds")]
    RefundLimitExceeded,
    #[error("this table has no escrow, so it does not accept a payout address")]
    PayoutWithoutEscrow,
    #[error("the escrow cannot pay to {address}")]
    UnpayableAddress { address: Address },
    #[error("your payout address at this table is {address}, and cannot change")]
    PayoutAddressFixed { address: Address },
    #[error("your receipt {number} is still open")]
    ReceiptStillOpen { number: u64 },
    #[error("this table has no escrow, so it has no deposit to refund")]
    RefundWithoutEscrow,
    #[error("a refund must be from 1 to {maximum} chips")]
    RefundOutOfRange { maximum: Chips },
    #[error("a refund must be at least 1 chip")]
    ZeroRefund,
    #[error("the cashiers have not confirmed a pay-in of {chips}")]
    BuyInNotConfirmed { chips: Chips },
}

impl FundingViolation {
    pub(super) fn get_check(&self) -> Check {
        Check::Request
    }
}

/// A player's claim that the table rejects.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum ClaimViolation {
    #[error("the claim is not signed by its player")]
    InvalidSignature,
    #[error("a cashier may introduce at most {maximum} refunds per page")]
    TooManyIntroducedRefunds { maximum: usize },
    #[error("this cashier has already attested the refund")]
    DuplicateRefundAttestation,
    #[error("the table is closed")]
    TableClosed,
    #[error("the claim is for a seat that its player does not hold")]
    SeatNotHeld,
    #[error("leaving a sit-and-go that has started would forfeit it")]
    TournamentStarted,
    #[error("the player has a receipt open")]
    ReceiptOpen,
    #[error("the player has drawn on the deposit since the claim")]
    DrawnTotalChanged,
}

impl ClaimViolation {
    pub(super) fn get_check(&self) -> Check {
        match self {
            Self::InvalidSignature => Check::Signature,
            Self::TooManyIntroducedRefunds { .. } | Self::TournamentStarted => Check::Request,
            Self::DuplicateRefundAttestation
            | Self::TableClosed
            | Self::SeatNotHeld
            | Self::ReceiptOpen
            | Self::DrawnTotalChanged => Check::LogPosition,
        }
    }
}

/// An invalid cashier attestation or certificate.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum AttestationViolation {
    #[error("only the table's cashiers may attest")]
    NotCashier,
    #[error("receipt {number} is not open")]
    ReceiptNotOpen { number: u64 },
    #[error("this cashier has signed receipt {number} already")]
    DuplicateReceiptSignature { number: u64 },
    #[error("there is no checkpoint before the first page closes")]
    NoCheckpoint,
    #[error("this cashier has already signed the checkpoint")]
    DuplicateCheckpointSignature,
    #[error("signs a checkpoint that page {page} does not give")]
    WrongCheckpoint { page: u64 },
    #[error("the signature for the escrow on the checkpoint of page {page} is invalid")]
    InvalidEvmSignature { page: u64 },
    #[error("the timeout is for another step, or for other seats")]
    StaleTimeout,
    #[error("this cashier has already witnessed the timeout")]
    DuplicateTimeoutSignature,
    #[error("reports a payment total of {total}, but the ledger gives {due}")]
    WrongPaymentTotal { total: Chips, due: Chips },
    #[error("this cashier has already reported a payment to this player in this page")]
    DuplicatePayment,
    #[error("a vote to close has no place in a ledger")]
    SilenceInLedger,
    #[error("the checkpoint is for another table")]
    CertificateForOtherTable,
    #[error("a signature in the certificate is duplicated or invalid")]
    InvalidCertificateSignature,
    #[error("the checkpoint has {signer_count} cashier signatures, below the quorum of {quorum}")]
    CertificateBelowQuorum { signer_count: usize, quorum: usize },
}

impl AttestationViolation {
    pub(super) fn get_check(&self) -> Check {
        match self {
            Self::NotCashier | Self::NoCheckpoint | Self::SilenceInLedger => Check::Turn,
            Self::ReceiptNotOpen { .. }
            | Self::DuplicateReceiptSignature { .. }
            | Self::DuplicateCheckpointSignature
            | Self::StaleTimeout
            | Self::DuplicateTimeoutSignature
            | Self::DuplicatePayment => Check::LogPosition,
            Self::WrongCheckpoint { .. } | Self::WrongPaymentTotal { .. } => Check::Result,
            Self::InvalidEvmSignature { .. } => Check::Proof,
            Self::CertificateForOtherTable => Check::Config,
            Self::InvalidCertificateSignature | Self::CertificateBelowQuorum { .. } => {
                Check::Signature
            }
        }
    }
}
