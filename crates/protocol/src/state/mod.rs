//! The table's state between hands: seats, stacks, accounts, funding and tournament progress.
//!
//! [`TableState`] is composed of parts: [`Accounts`], [`Seating`], [`PendingPlayers`],
//! [`FundingTracker`] and [`TournamentTracker`]. Each dereferences to its data for reading, and
//! changes only through its own methods. The other modules here coordinate several parts.

/// Implements read-only `Deref` and `From` for a part that wraps `$data`.
macro_rules! impl_part {
    ($part:ident, Vec<$item:ty>) => {
        impl_part!($part, Vec<$item> => [$item]);

        impl<'a> IntoIterator for &'a $part {
            type Item = &'a $item;
            type IntoIter = std::slice::Iter<'a, $item>;

            fn into_iter(self) -> Self::IntoIter {
                self.0.iter()
            }
        }

        impl<const N: usize> PartialEq<[$item; N]> for $part {
            fn eq(&self, other: &[$item; N]) -> bool {
                self.0 == *other
            }
        }
    };
    ($part:ident, $data:ty => $target:ty) => {
        impl std::ops::Deref for $part {
            type Target = $target;

            fn deref(&self) -> &$target {
                &self.0
            }
        }

        /// The data is not validated until [`Table::open`](crate::Table::open).
        impl From<$data> for $part {
            fn from(data: $data) -> Self {
                Self(data.into())
            }
        }
    };
}

mod accounts;
mod authorization;
mod buy_ins;
mod certificate;
mod checkpoint;
mod eliminations;
mod event;
mod evm_digest;
mod funding;
mod invariants;
mod lifecycle;
mod names;
mod owner_commands;
mod page_requests;
mod pending_players;
mod request_handlers;
mod seating;
mod settlement;
mod tournament;

use cutcard_rules::{Button, Stakes};
use serde::Serialize;

pub use self::accounts::*;
pub use self::certificate::*;
pub use self::checkpoint::*;
pub use self::event::*;
pub use self::funding::*;
pub use self::names::*;
pub(crate) use self::page_requests::PageRequests;
pub use self::pending_players::*;
pub use self::seating::*;
pub use self::settlement::*;
pub use self::tournament::*;
use crate::config::VerifiedTableConfig;
use crate::primitives::{FormatVersion, Hash, Id, Millis, Name, Parties};

/// The complete state of a table between two pages.
///
/// Each page starts with a copy of it, so that the page can be verified alone.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct TableState {
    /// Index of the current page, from 0.
    pub page: u64,
    /// The log hash after the previous page's last entry.
    #[serde(rename = "log")]
    pub log_hash: Hash,
    /// Head of the hash chain over all earlier pages.
    pub head: Hash,
    /// Number of finished hands.
    pub hands: u64,
    /// The latest Unix time that the host reported.
    pub time: Millis,
    /// The identity that may send owner commands.
    pub owner: Id,
    /// Stakes of the current or next hand.
    pub stakes: Stakes,
    /// Whether the owner has paused dealing.
    pub paused: bool,
    /// Whether the table has cashed out all players and ended permanently.
    pub closed: bool,
    /// The accounts of all players who have ever been seated.
    pub accounts: Accounts,
    /// The occupant of each seat.
    pub seats: Seating,
    /// Seat requests that await the owner's approval.
    #[serde(rename = "applicants")]
    pub pending_players: PendingPlayers,
    /// Positions of the button and the blinds, and each seat's missed blinds.
    #[serde(skip)]
    pub button: Button,
    /// Progress of a sit-and-go. It is `None` until the sit-and-go starts.
    #[serde(rename = "contest")]
    pub tournament: Option<TournamentTracker>,
    /// Receipts, refunds and rake. It is `None` at a table without cashiers.
    #[serde(rename = "till")]
    pub funding: Option<FundingTracker>,
}

impl TableState {
    pub(crate) fn new(config: &VerifiedTableConfig) -> Self {
        Self {
            page: 0,
            log_hash: config.id(),
            head: Hash::default(),
            hands: 0,
            time: 0,
            owner: config.owner,
            stakes: config.settings.stakes,
            paused: false,
            closed: false,
            accounts: Accounts::default(),
            seats: Seating::new(config.settings.seats.into()),
            pending_players: PendingPlayers::default(),
            button: Button::default(),
            tournament: None,
            funding: config.get_cashiers().map(|_| FundingTracker::default()),
        }
    }

    /// Computes the log hash with which a page of `table` starts. It covers the whole state, so
    /// every later log hash in the page does too.
    pub fn compute_initial_hash(&self, table: Hash) -> Hash {
        Hash::with_format(FormatVersion::V1, "cutcard/opening", &(table, self))
    }

    /// Returns the occupant of `seat`, or `None` if it is empty or out of range.
    pub fn get_occupant(&self, seat: usize) -> Option<&Occupant> {
        self.seats.get_occupant(seat)
    }

    /// Iterates over the index and the occupant of each occupied seat.
    pub fn iter_occupants(&self) -> impl Iterator<Item = (usize, &Occupant)> {
        self.seats.iter_occupants()
    }

    /// Returns the index of the seat that player `id` occupies.
    pub fn find_seat(&self, id: Id) -> Option<usize> {
        self.seats.find_seat(id)
    }

    /// Returns the account of player `id`, if that player has ever been seated.
    pub fn find_account(&self, id: Id) -> Option<&Account> {
        self.accounts.find_account(id)
    }

    /// Returns the name in the pending seat request of player `id`, or else in their account.
    pub fn find_name(&self, id: Id) -> Option<&Name> {
        match self.pending_players.find_request(id) {
            Some(request) => Some(&request.name),
            None => Some(&self.find_account(id)?.name),
        }
    }

    /// Returns the seats that have chips and are not sitting out.
    pub fn get_ready_seats(&self) -> Parties {
        self.seats.get_ready_seats()
    }

    /// Returns whether the table is running and at least two seats are ready for a hand.
    pub fn can_deal(&self, config: &VerifiedTableConfig) -> bool {
        let has_started = config.settings.tournament.is_none() || self.tournament.is_some();
        has_started && !self.paused && !self.closed && self.get_ready_seats().len() >= 2
    }

    /// Returns the account of the occupant of `seat`, which must be occupied.
    fn get_seat_account(&self, seat: usize) -> &Account {
        self.find_account(self.seats.expect_occupant(seat).id)
            .expect("every occupant has an account")
    }
}
