//! The statuses of a dispute. Each determines the outcome and the reason in a signed result.

use cutcard_rules::Chips;

use super::components::TimeViolation;
use crate::messages::Outcome;
use crate::primitives::Millis;

#[derive(Debug, thiserror::Error)]
pub(super) enum DisputeStatus {
    #[error("this cashier has signed the closing checkpoint, and waits for a quorum on it")]
    AwaitingClosingQuorum,
    #[error("this cashier needs a ledger from page {first_page} on")]
    MissingPages { first_page: u64 },
    #[error("the table closes in {} s", remaining.div_ceil(1000))]
    Closing { remaining: Millis },
    #[error("the host has forked, and this cashier waits for a quorum to close")]
    Forked,
    #[error("{0}, so it waits for a quorum to close")]
    TimeViolation(TimeViolation),
    #[error("this cashier has found the host silent, and waits for a quorum to")]
    AwaitingVotes,
    #[error(
        "the host is silent; if it stays so for {} s more, the table closes",
        remaining.div_ceil(1000)
    )]
    HostSilent { remaining: Millis },
    #[error("the claim stands; if the host ignores it, the table closes")]
    ClaimPending,
    #[error("the answer waits for the checkpoint of the open page")]
    AwaitingCheckpoint,
    #[error("{due} are due in all, and are paid on a quorum's checkpoint")]
    PaymentDue { due: Chips },

    #[error(
        "the vault has closed by an exit, so the contract pays and no cashier can: withdraw from it"
    )]
    VaultExited,
    #[error("no closed page has a pay-in of this player's, so none was taken")]
    NoPayIn,
    #[error("the host is not silent, and the pay-in is on the open page")]
    PayInOnOpenPage,
    #[error("the host is not silent")]
    HostResponsive,
    #[error("the host is not silent, and a quorum witnessed every timeout in the ledger")]
    TimeoutsWitnessed,
    #[error("nothing has been cashed out; {balance} are still at the table")]
    NothingCashedOut { balance: Chips },

    #[error("the pay-in was on the unfinished page, so it was never taken")]
    PayInDiscarded,
    #[error(
        "{cause}: a balance of {balance}, besides {cashed_out} cashed out and {refunded} refunded"
    )]
    BalanceReturned { cause: ClosingCause, balance: Chips, cashed_out: Chips, refunded: Chips },
    #[error("{refunded} were paid in and never played")]
    Refunded { refunded: Chips },

    #[error(
        "all is paid: {cashed_out} cashed out and {refunded} refunded; {balance} are still at the \
         table"
    )]
    Paid { balance: Chips, cashed_out: Chips, refunded: Chips },
}

/// Why the cashiers closed a table without its host.
#[derive(Debug, thiserror::Error)]
pub(super) enum ClosingCause {
    #[error("the host forked, so the table closed on its last checkpoint")]
    Fork,
    #[error(
        "the host's clock ran ahead of this cashier's, so the table closed on its last checkpoint"
    )]
    TimeViolation,
    #[error("the host went silent, so the table closed on its last finished hand")]
    Silence,
}

impl DisputeStatus {
    pub fn get_outcome(&self) -> Outcome {
        match self {
            Self::AwaitingClosingQuorum
            | Self::MissingPages { .. }
            | Self::Closing { .. }
            | Self::Forked
            | Self::TimeViolation(_)
            | Self::AwaitingVotes
            | Self::HostSilent { .. }
            | Self::ClaimPending
            | Self::AwaitingCheckpoint
            | Self::PaymentDue { .. } => Outcome::Pending,
            Self::VaultExited
            | Self::NoPayIn
            | Self::PayInOnOpenPage
            | Self::HostResponsive
            | Self::TimeoutsWitnessed
            | Self::NothingCashedOut { .. } => Outcome::Rejected,
            Self::PayInDiscarded | Self::BalanceReturned { .. } | Self::Refunded { .. } => {
                Outcome::Refunded
            }
            Self::Paid { .. } => Outcome::Paid,
        }
    }
}
