//! Validates a page's initial state, which is untrusted until the previous page is verified.

use cutcard_rules::{Chips, MAX_CHIPS, Tournament};

use super::{MAX_ACCOUNTS, MAX_PENDING_PLAYERS, TableState};
use crate::config::VerifiedTableConfig;
use crate::primitives::{StateViolation, Violation, require};

/// The exclusive bound on page indexes and hand counts, which keeps both from overflowing.
const MAX_PAGES: u64 = 1 << 48;

fn sum_chips(amounts: impl Iterator<Item = Chips>) -> u128 {
    amounts.map(u128::from).sum()
}

impl TableState {
    /// Checks the invariants that the state machine relies on. Every reachable state passes.
    pub(crate) fn check_invariants(&self, config: &VerifiedTableConfig) -> Result<(), Violation> {
        let page = self.page;
        require!(page > 0 || *self == Self::new(config), StateViolation::FirstPageNotEmpty);
        require!(
            self.has_valid_counts(config) && self.stakes.check_amounts().is_ok(),
            StateViolation::CountsOrStakesOutOfRange { page }
        );
        require!(
            self.has_consistent_accounts(config),
            StateViolation::InconsistentAccounts { page }
        );
        require!(
            self.has_balanced_chips(config) && self.has_consistent_funding(config),
            StateViolation::UnbalancedChips { page }
        );
        Ok(())
    }

    fn has_valid_counts(&self, config: &VerifiedTableConfig) -> bool {
        self.seats.len() == usize::from(config.settings.seats)
            && self.accounts.len() <= MAX_ACCOUNTS
            && self.pending_players.len() <= MAX_PENDING_PLAYERS
            && self.page < MAX_PAGES
            && self.hands <= self.page
    }

    /// Returns whether no player has two accounts or two seats, every occupant has an account,
    /// and the host has none.
    fn has_consistent_accounts(&self, config: &VerifiedTableConfig) -> bool {
        let has_unique_ids = self.accounts.iter().enumerate().all(|(index, account)| {
            self.accounts[..index].iter().all(|earlier| earlier.id != account.id)
        });
        has_unique_ids
            && self.find_account(config.host).is_none()
            && self.iter_occupants().all(|(seat, occupant)| {
                self.find_seat(occupant.id) == Some(seat)
                    && self.find_account(occupant.id).is_some()
            })
    }

    /// Returns whether every chip that was bought is cashed out, raked, in a stack or in the
    /// prize pool.
    fn has_balanced_chips(&self, config: &VerifiedTableConfig) -> bool {
        let paid_in = sum_chips(self.accounts.iter().map(|account| account.paid_in));
        let cashed_out = sum_chips(self.accounts.iter().map(|account| account.cashed_out));
        let in_stacks = sum_chips(self.iter_occupants().map(|(_, occupant)| occupant.stack));
        let is_balanced = match &config.settings.tournament {
            None => {
                self.tournament.is_none()
                    && paid_in == cashed_out + in_stacks + u128::from(self.get_rake_total())
            }
            Some(tournament) => {
                cashed_out <= paid_in
                    && self.get_rake_total() == 0
                    && self.has_consistent_tournament(tournament, paid_in - cashed_out)
            }
        };
        is_balanced && paid_in.max(in_stacks) <= MAX_CHIPS.into()
    }

    /// Returns whether the finishes are valid, and `prize_pool` equals the unpaid entry fees.
    fn has_consistent_tournament(&self, tournament: &Tournament, prize_pool: u128) -> bool {
        let finishes = self.tournament.as_ref().map_or(&[][..], |tracker| &tracker.finishes);
        let entrant_count = finishes.len() + self.seats.count_occupants();
        let unpaid_count = if self.closed { 0 } else { entrant_count as u128 };
        entrant_count <= self.seats.len()
            && finishes.iter().all(|finish| self.find_account(finish.id).is_some())
            && prize_pool == unpaid_count * u128::from(tournament.buy_in)
    }

    fn has_consistent_funding(&self, config: &VerifiedTableConfig) -> bool {
        let Some(funding) = &self.funding else { return config.get_cashiers().is_none() };
        config.get_cashiers().is_some()
            && funding.is_within_limits()
            && self.accounts.iter().all(|account| funding.is_funded(account.id))
    }
}
