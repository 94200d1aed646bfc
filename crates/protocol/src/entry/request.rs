//! Players' requests and the owner's commands.

use cutcard_rules::{Chips, Stakes};
use serde::{Deserialize, Serialize};

use crate::primitives::{Address, Id, Name};

/// The kind of player, as the player declares it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub enum Kind {
    /// A person.
    #[default]
    Person,
    /// A program.
    Bot,
    /// A program that the host runs, so the host knows its cards.
    HouseBot,
}

/// A request to change stacks or seats. It takes effect only between hands.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub enum Request {
    /// Take a seat, or request the owner's approval for one.
    Sit(SeatRequest),
    /// Buy chips, up to the table's maximum buy-in.
    TopUp {
        /// The number of chips to buy.
        chips: Chips,
    },
    /// Cash out and vacate the seat, or withdraw a pending seat request.
    Leave,
    /// Keep the seat, and be dealt no hands.
    SitOut,
    /// Be dealt in again.
    SitIn,
    /// Enable or disable straddling under the gun.
    Straddle {
        /// Whether to straddle.
        on: bool,
    },
    /// A command that only the owner may send.
    #[serde(rename = "order")]
    OwnerCommand {
        /// The command to apply.
        #[serde(rename = "order")]
        command: OwnerCommand,
    },
    /// Set the address that the table's escrow pays. It must precede a buy-in.
    Payout {
        /// The payout address.
        address: Address,
    },
    /// Release chips from the table's escrow that were deposited and never played.
    Refund {
        /// The number of chips to refund.
        chips: Chips,
    },
}

impl Request {
    /// Returns the name in a seat request, or `None` for any other request.
    pub(crate) fn get_requested_name(&self) -> Option<&Name> {
        if let Self::Sit(seat_request) = self { Some(&seat_request.name) } else { None }
    }
}

/// The parameters of a request for a seat.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct SeatRequest {
    /// The player's display name.
    pub name: Name,
    /// Whether the player is a person or a program.
    #[serde(default)]
    pub kind: Kind,
    /// Index of the requested seat, or `None` for any.
    pub seat: Option<u8>,
    /// The chips to buy, or `None` for the table's default stack.
    pub buy_in: Option<Chips>,
}

/// A command by the table's owner.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub enum OwnerCommand {
    /// Seat a pending player.
    Approve {
        /// The player to approve.
        player: Id,
    },
    /// Reject a pending player, or cash out a seated one, who then needs approval to return.
    Remove {
        /// The player to remove.
        player: Id,
    },
    /// Stop dealing new hands.
    Pause,
    /// Resume dealing after a pause.
    Resume,
    /// Change the stakes.
    Stakes {
        /// The stakes from the next hand on.
        stakes: Stakes,
    },
    /// Set a stack. The difference is recorded as bought or cashed out, so no net result changes.
    Correct {
        /// The player whose stack is set.
        player: Id,
        /// The new stack.
        stack: Chips,
    },
    /// Transfer ownership of the table.
    #[serde(rename = "hand_over")]
    TransferOwnership {
        /// The new owner, who must have an account.
        player: Id,
    },
    /// Start a sit-and-go before it is full.
    Start,
    /// Cash everyone out and end the ledger.
    Close,
}

impl OwnerCommand {
    /// Returns the player to whom the command applies, if any.
    pub fn get_target_player(&self) -> Option<Id> {
        match *self {
            Self::Approve { player }
            | Self::Remove { player }
            | Self::Correct { player, .. }
            | Self::TransferOwnership { player } => Some(player),
            _ => None,
        }
    }
}
