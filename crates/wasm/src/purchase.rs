//! Checks on what commits a player's money: purchases of chips, refunds and deposits.

use std::mem::discriminant;

use cutcard_presentation::View;
use cutcard_protocol::Request;

/// A request repeats one that has not taken effect yet.
#[derive(Debug, thiserror::Error)]
pub enum DuplicateRequest {
    #[error("your purchase of {chips} chips is still pending: wait for it before you buy more")]
    TopUp { chips: u64 },
    #[error(
        "your refund of {chips} chips is still pending: wait for it before you request another"
    )]
    Refund { chips: u64 },
}

/// Rejects `request` if it is a purchase or a refund, and `pending` holds another of its kind.
pub fn check_duplicate<'a>(
    request: &Request,
    mut pending: impl Iterator<Item = &'a Request>,
) -> Result<(), DuplicateRequest> {
    match pending.find(|other| discriminant(*other) == discriminant(request)) {
        Some(&Request::TopUp { chips }) => Err(DuplicateRequest::TopUp { chips }),
        Some(&Request::Refund { chips }) => Err(DuplicateRequest::Refund { chips }),
        _ => Ok(()),
    }
}

/// Why a deposit could not buy chips now. The wallet's module checks the chain and the cashiers.
#[derive(Debug, thiserror::Error)]
pub enum DepositError {
    #[error("the table has closed")]
    Closed,
    #[error(
        "the host is not connected, and playing or refunding a deposit needs it. Wait until it is \
         back"
    )]
    HostDisconnected,
    #[error("the sit-and-go has started, and sells no more chips")]
    TournamentStarted,
    #[error("your buy-in is paid, and a sit-and-go sells no more chips")]
    AlreadyRegistered,
    #[error("all {seat_count} seats are taken. Wait until one is free")]
    TableFull { seat_count: usize },
}

/// Rejects a deposit that the player of `view` could not play.
pub fn check_deposit(view: &View) -> Result<(), DepositError> {
    let is_seated = view.your_seat.is_some();
    if view.closed {
        Err(DepositError::Closed)
    } else if !view.connected {
        Err(DepositError::HostDisconnected)
    } else if view.level.is_some() {
        Err(DepositError::TournamentStarted)
    } else if is_seated && view.settings.tournament.is_some() {
        Err(DepositError::AlreadyRegistered)
    } else if !is_seated && view.seats.iter().all(Option::is_some) {
        Err(DepositError::TableFull { seat_count: view.seats.len() })
    } else {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::assert_matches;

    use super::*;

    #[test]
    fn rejects_second_top_up() {
        let pending = [Request::SitIn, Request::TopUp { chips: 50 }];
        let result = check_duplicate(&Request::TopUp { chips: 70 }, pending.iter());
        assert_matches!(result, Err(DuplicateRequest::TopUp { chips: 50 }));
    }

    #[test]
    fn rejects_second_refund() {
        let pending = [Request::Refund { chips: 50 }];
        let result = check_duplicate(&Request::Refund { chips: 50 }, pending.iter());
        assert_matches!(result, Err(DuplicateRequest::Refund { chips: 50 }));
    }

    #[test]
    fn accepts_top_up_while_refund_is_pending() {
        let pending = [Request::Refund { chips: 50 }];
        assert_matches!(check_duplicate(&Request::TopUp { chips: 70 }, pending.iter()), Ok(()));
    }
}
