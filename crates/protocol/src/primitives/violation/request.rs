//! Requests and owner commands that a table rejects.

use cutcard_rules::{Chips, SetupError};

use super::Check;
use crate::primitives::{Name, NameError};

/// A player's request that the table rejects.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum RequestViolation {
    #[error("the table is closed")]
    TableClosed,
    #[error("a player may make at most {maximum} requests per hand")]
    TooManyRequests { maximum: u32 },
    #[error("too many requests from unseated players; try again after this hand")]
    TooManyUnseatedRequests,
    #[error("this table does not allow straddles")]
    StraddleNotAllowed,
    #[error("the player is not seated at this table")]
    NotSeated,
    #[error("you are already waiting for approval")]
    AlreadyPending,
    #[error("the limit of {maximum} players waiting for approval is reached")]
    TooManyPendingPlayers { maximum: usize },
    #[error("the host's identity cannot take a seat")]
    HostCannotSit,
    #[error("a cashier's identity cannot take a seat")]
    CashierCannotSit,
    #[error("you are already seated")]
    AlreadySeated,
    #[error("the sit-and-go has started")]
    TournamentStarted,
    #[error("the name {name} is taken")]
    NameTaken { name: Name },
    #[error("this table has reached its limit of {maximum} accounts")]
    TooManyAccounts { maximum: usize },
    #[error("a buy-in of {chips} is outside the limits of {minimum} to {maximum}")]
    BuyInOutOfRange { chips: Chips, minimum: Chips, maximum: Chips },
    #[error("a table's buy-ins cannot total more than {maximum} chips")]
    ChipSupplyExceeded { maximum: Chips },
    #[error("a sit-and-go does not allow top-ups")]
    TournamentTopUp,
    #[error("a top-up must be at least 1 chip")]
    ZeroTopUp,
    #[error("a rebuy of {chips} is below the minimum of {minimum}")]
    RebuyBelowMinimum { chips: Chips, minimum: Chips },
    #[error("a top-up cannot raise a stack above the maximum of {maximum}")]
    StackAtMaximum { maximum: Chips },
    #[error("seat {} is not free", u32::from(*.seat) + 1)]
    SeatUnavailable { seat: u8 },
    #[error("the table is full")]
    TableFull,
    #[error(transparent)]
    Name(NameError),
}

impl RequestViolation {
    pub(super) fn get_check(&self) -> Check {
        Check::Request
    }
}

/// An owner's command that the table rejects.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum CommandViolation {
    #[error("only the table's owner may send owner commands")]
    NotOwner,
    #[error("a player cannot be removed from a sit-and-go that has started")]
    TournamentRemoval,
    #[error("the stakes cannot be changed at a table with cashiers")]
    StakesChangeWithCashiers,
    #[error("the player is not waiting for approval")]
    NotPending,
    #[error("the stakes of a sit-and-go are set by its levels")]
    TournamentStakesChange,
    #[error("a sit-and-go's stacks cannot be corrected")]
    TournamentCorrection,
    #[error("no stack can be corrected at a table with cashiers")]
    CorrectionWithCashiers,
    #[error("a corrected stack must be at most {maximum} chips")]
    CorrectionTooLarge { maximum: Chips },
    #[error("the new owner must have an account at this table")]
    NewOwnerHasNoAccount,
    #[error("there is no sit-and-go waiting to start")]
    NoTournamentToStart,
    #[error("a sit-and-go needs at least 2 players")]
    TooFewPlayers,
    #[error(transparent)]
    InvalidStakes(SetupError),
}

impl CommandViolation {
    pub(super) fn get_check(&self) -> Check {
        Check::Request
    }
}
