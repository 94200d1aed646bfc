//! Each player's totals of chips bought and cashed out.

use cutcard_rules::{Chips, MAX_CHIPS};
use serde::Serialize;

use crate::entry::Kind;
use crate::primitives::{Id, Name, RequestViolation, Violation, require};

/// The maximum number of distinct players over a table's lifetime.
pub const MAX_ACCOUNTS: usize = 256;

/// The totals of a player who has been seated at least once.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Account {
    /// Public key of the account owner.
    pub id: Id,
    /// The player's latest name. No other account has a similar one.
    pub name: Name,
    /// Whether the player is a person or a program.
    pub kind: Kind,
    /// Total chips bought.
    pub paid_in: Chips,
    /// Total chips cashed out or won as prizes.
    pub cashed_out: Chips,
    /// Whether the owner removed the player, who then needs approval to return.
    pub barred: bool,
}

/// A table's accounts, in order of first seating.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Accounts(Vec<Account>);

impl_part!(Accounts, Vec<Account>);

impl Accounts {
    pub(super) fn find_account(&self, id: Id) -> Option<&Account> {
        self.0.iter().find(|account| account.id == id)
    }

    /// Returns whether player `id` has an account, or one more account is allowed.
    pub(super) fn can_admit(&self, id: Id) -> bool {
        self.0.len() < MAX_ACCOUNTS || self.find_account(id).is_some()
    }

    /// Checks that selling `chips` more keeps the total sold within [`MAX_CHIPS`]. That bound
    /// keeps every other amount at the table from overflowing.
    pub(super) fn check_chip_supply(&self, chips: Chips) -> Result<(), Violation> {
        let sold: Chips = self.0.iter().map(|account| account.paid_in).sum();
        require!(
            chips <= MAX_CHIPS - sold,
            RequestViolation::ChipSupplyExceeded { maximum: MAX_CHIPS }
        );
        Ok(())
    }

    /// Creates the account of player `id`. If it exists, updates `name` and `kind` and clears
    /// `barred`.
    pub(super) fn register_player(&mut self, id: Id, name: Name, kind: Kind) {
        match self.0.iter_mut().find(|account| account.id == id) {
            Some(account) => *account = Account { name, kind, barred: false, ..*account },
            None => {
                self.0.push(Account { id, name, kind, paid_in: 0, cashed_out: 0, barred: false })
            }
        }
    }

    pub(super) fn add_paid_in(&mut self, id: Id, chips: Chips) -> &Account {
        let account = self.expect_account_mut(id);
        account.paid_in += chips;
        account
    }

    pub(super) fn add_cashed_out(&mut self, id: Id, chips: Chips) -> &Account {
        let account = self.expect_account_mut(id);
        account.cashed_out += chips;
        account
    }

    pub(super) fn bar_player(&mut self, id: Id) {
        self.expect_account_mut(id).barred = true;
    }

    fn expect_account_mut(&mut self, id: Id) -> &mut Account {
        let account = self.0.iter_mut().find(|account| account.id == id);
        account.expect("every occupant and finisher has an account")
    }
}
