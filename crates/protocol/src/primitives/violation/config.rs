//! Violations in a table's configuration.

use cutcard_rules::{Chips, Game, SetupError};

use super::Check;
use crate::primitives::{Address, Id};

/// An invalid table configuration.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum ConfigViolation {
    #[error("a table plays 1 to 32 games, not {count}")]
    GameCountOutOfRange { count: usize },
    #[error(
        "a referee deals hold'em, Omaha, stud and five-card draw, but not {}",
        .game.get_name()
    )]
    RefereeUnsupportedGame { game: Game },
    #[error("{} seats 2 to {maximum}, not {seats}", .game.get_name())]
    SeatCountOutOfRange { game: Game, seats: u8, maximum: usize },
    #[error("the number of hands per game must be at least 1")]
    ZeroHandsPerGame,
    #[error("a referee deal has a single board, so it does not support running it twice")]
    RefereeRunItTwice,
    #[error("only a referee deal can be anchored")]
    AnchorWithoutReferee,
    #[error("the buy-in limits must be from 1 to {maximum} chips")]
    BuyInOutOfRange { maximum: Chips },
    #[error("the stack of {stack} is outside the buy-in limits of {minimum} to {maximum}")]
    StackOutsideBuyInLimits { stack: Chips, minimum: Chips, maximum: Chips },
    #[error("the turn timeout must be at least 1 second")]
    TurnTimeoutTooShort,
    #[error("the turn, time bank, grace and absence timeouts must each be at most 1 day")]
    TimeoutTooLong,
    #[error("the pause between hands must be at most 60 seconds")]
    PauseTooLong,
    #[error("the entry fee and the starting stack must each be at most {maximum} chips")]
    TournamentBuyInTooLarge { maximum: Chips },
    #[error("the level length must be given in hands or in seconds, not both")]
    ConflictingLevelLengths,
    #[error("levels and payouts apply only to a sit-and-go")]
    LevelsWithoutTournament,
    #[error("a table has 1 to {maximum} cashiers, not {count}")]
    CashierCountOutOfRange { count: usize, maximum: usize },
    #[error("a quorum of {cashier_count} cashiers is {minimum} to {cashier_count}, not {quorum}")]
    QuorumOutOfRange { quorum: usize, minimum: usize, cashier_count: usize },
    #[error("a table with cashiers needs the sealed deal")]
    CashiersWithoutSealedDeal,
    #[error("cashier {} is named twice", .id.format_short())]
    DuplicateCashier { id: Id },
    #[error(
        "a cashier's URL starts with http:// or https://, and has at most 200 printable ASCII \
         characters"
    )]
    InvalidCashierUrl,
    #[error("each cashier must have an EVM address if, and only if, the table has an escrow")]
    CashierAddressMismatch,
    #[error("the silence timeout and the closing window must each be 1 second to a day")]
    CashierTimeoutOutOfRange,
    #[error("the chip size must be at least 1 token unit")]
    ZeroChipSize,
    #[error("the exit timeout and the exit window must each be 1 second to 365 days")]
    ExitTimeoutOutOfRange,
    #[error("the rake must be from 0.01% to 10%")]
    RakeOutOfRange,
    #[error("the escrow cannot pay the rake to {address}")]
    UnpayableRakeAddress { address: Address },
    #[error("a sit-and-go cannot have a rake")]
    TournamentRake,
    #[error("the charter is not signed by its host")]
    InvalidHostSignature,
    #[error("the table configuration names another host")]
    WrongHost,
    #[error("the owner has not signed the table configuration")]
    InvalidOwnerSignature,
    #[error("the table configuration does not list this cashier")]
    UnknownCashier,
    #[error(transparent)]
    Setup(SetupError),
}

impl ConfigViolation {
    pub(super) fn get_check(&self) -> Check {
        Check::Config
    }
}
