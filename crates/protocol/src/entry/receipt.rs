//! The receipt of a buy-in or a refund.

use cutcard_rules::Chips;
use serde::Serialize;

use crate::primitives::{Address, Id};

/// The value that a cashier signs to confirm a player's funds.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Receipt {
    /// The receipt's sequence number at the table, from 1.
    pub number: u64,
    /// Public key of the player.
    pub player: Id,
    /// The payout address that the player signed, or zero with play chips.
    pub payout: Address,
    /// The amount to confirm.
    pub chips: Chips,
    /// Index of the last page in which the receipt may be redeemed.
    pub last_page: u64,
}
