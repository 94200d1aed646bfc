//! Removes from a settlement the unplayed chips that the owner's stack corrections added.

use std::collections::BTreeMap;

use borsh::{BorshDeserialize, BorshSerialize};
use cutcard_rules::Chips;

use crate::entry::OwnerCommand;
use crate::primitives::{Id, Name};
use crate::state::{Event, Settlement, TableState};

/// Tracks the chips that [`OwnerCommand::Correct`] added to a stack after its player was last dealt
/// a hand.
///
/// The ledger records them as bought, although the player never asked for them. They count once the
/// player is dealt a hand. The tracker is serializable, so that a client can store it with a page's
/// initial state.
#[derive(Clone, Debug, Default, PartialEq, BorshSerialize, BorshDeserialize)]
pub struct CorrectionTracker {
    accounts: BTreeMap<Id, TrackedAccount>,
}

#[derive(Clone, Debug, PartialEq, BorshSerialize, BorshDeserialize)]
struct TrackedAccount {
    /// [`Event::ToppedUp`] identifies its player by name only.
    name: Name,
    /// A correction gives a total, so its difference depends on this.
    stack: Chips,
    /// Unplayed chips that are still part of `stack`.
    unplayed_at_table: Chips,
    /// Unplayed chips that have left the table again.
    unplayed_cashed_out: Chips,
}

impl TrackedAccount {
    /// Sets the stack outside a hand. An increase is unplayed, and a decrease removes unplayed
    /// chips first.
    fn correct_stack(&mut self, stack: Chips) {
        let added = stack.saturating_sub(self.stack);
        let removed = self.stack.saturating_sub(stack).min(self.unplayed_at_table);
        self.unplayed_at_table = self.unplayed_at_table + added - removed;
        self.unplayed_cashed_out = self.unplayed_cashed_out.saturating_add(removed);
        self.stack = stack;
    }
}

impl CorrectionTracker {
    /// Creates a tracker for the events that follow `initial_state`. Corrections in earlier pages
    /// are unknown to it.
    pub fn new(initial_state: &TableState) -> Self {
        let mut tracker = Self::default();
        for (_, occupant) in initial_state.iter_occupants() {
            if let Some(account) = initial_state.find_account(occupant.id) {
                tracker.add_seat(account.id, &account.name, occupant.stack);
            }
        }
        tracker
    }

    fn add_seat(&mut self, id: Id, name: &Name, stack: Chips) {
        let unplayed_cashed_out =
            self.accounts.get(&id).map_or(0, |account| account.unplayed_cashed_out);
        self.accounts.insert(
            id,
            TrackedAccount { name: name.clone(), stack, unplayed_at_table: 0, unplayed_cashed_out },
        );
    }

    fn update_account(&mut self, id: Id, update: impl FnOnce(&mut TrackedAccount)) {
        if let Some(account) = self.accounts.get_mut(&id) {
            update(account);
        }
    }

    /// Applies the table's next `event`. Every event must be passed exactly once, in order.
    pub fn handle_event(&mut self, event: &Event) {
        match event {
            Event::Seated { id, name, stack, .. } => self.add_seat(*id, name, *stack),
            Event::ToppedUp { name, chips } => {
                if let Some(account) =
                    self.accounts.values_mut().find(|account| account.name == *name)
                {
                    account.stack = account.stack.saturating_add(*chips);
                }
            }
            Event::CommandApplied { command: OwnerCommand::Correct { player, stack }, .. } => {
                self.update_account(*player, |account| account.correct_stack(*stack));
            }
            Event::Left { id, .. } => self.update_account(*id, |account| account.correct_stack(0)),
            Event::HandBegan(record) => {
                for player in record.players.iter() {
                    self.update_account(player.id, |account| account.unplayed_at_table = 0);
                }
            }
            // `Event::Raked` is irrelevant: only a table with cashiers has a rake, and it allows no
            // correction.
            Event::HandEnded(record) => {
                for (index, player) in record.players.iter().enumerate() {
                    self.update_account(player.id, |account| {
                        account.stack = record.hand.get_stack(index)
                    });
                }
            }
            _ => {}
        }
    }

    /// Removes the unplayed chips from `settlement`, which must be that of the table after the last
    /// event. Each chip leaves both sides of a balance, so no net and no debt changes.
    pub fn adjust_settlement(&self, settlement: &mut Settlement) {
        for balance in &mut settlement.balances {
            let Some(account) = self.accounts.get(&balance.id) else { continue };
            let at_table = account.unplayed_at_table.min(balance.at_table).min(balance.paid_in);
            let cashed_out =
                account.unplayed_cashed_out.min(balance.cashed_out).min(balance.paid_in - at_table);
            balance.at_table -= at_table;
            balance.cashed_out -= cashed_out;
            balance.paid_in -= at_table + cashed_out;
        }
    }
}
