//! The settlement: each player's net result, and the payments that settle them.

use cutcard_rules::{Chips, compute_payments};
use serde::Serialize;

use super::{Account, EventBuffer, RAKE, TableState};
use crate::config::GameSettings;
use crate::primitives::{Id, Name};

/// One player's totals in a [`Settlement`].
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Balance {
    /// Public key of the player.
    pub id: Id,
    /// The player's name, with a prefix of `id` if it is blank or looks like another player's.
    pub name: Name,
    /// Total chips bought.
    pub paid_in: Chips,
    /// Total chips cashed out.
    pub cashed_out: Chips,
    /// The value still at the table: the stack, the entry fee before a sit-and-go starts, or the
    /// Independent Chip Model share of the prizes while it runs.
    pub at_table: Chips,
    /// Chips won, or lost if negative. The nets of a settlement sum to zero.
    pub net: i64,
}

/// One payment in a [`Settlement`].
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Debt {
    /// Name of the payer.
    pub from: Name,
    /// Name of the payee.
    pub to: Name,
    /// The amount to pay.
    pub chips: Chips,
}

/// The results of a table as of its last finished hand.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Settlement {
    /// One balance for each account, and one for any rake.
    pub balances: Vec<Balance>,
    /// Payments that settle all balances. It is empty at a table with cashiers, where the losers
    /// have paid already.
    pub debts: Vec<Debt>,
}

impl TableState {
    /// Computes what closing the table would pay each account, in the order of `accounts`: a
    /// stack, an entry fee, or a share of the prizes.
    pub(super) fn compute_closing_payouts(&self, settings: &GameSettings) -> Vec<Chips> {
        match &settings.tournament {
            _ if self.closed => vec![0; self.accounts.len()],
            Some(tournament) if self.tournament.is_some() => {
                let mut final_state = self.clone();
                final_state.chop_prizes(tournament, &mut EventBuffer::default());
                let accounts = final_state.accounts.iter().zip(&self.accounts);
                accounts.map(|(after, before)| after.cashed_out - before.cashed_out).collect()
            }
            _ => self
                .accounts
                .iter()
                .map(|account| self.find_seat(account.id))
                .map(|seat| seat.map_or(0, |seat| self.get_cash_out_amount(settings, seat)))
                .collect(),
        }
    }

    /// Computes the settlement. It counts every stack correction;
    /// [`CorrectionTracker`](crate::ledger::audit::CorrectionTracker) removes the unplayed ones.
    pub fn compute_settlement(&self, settings: &GameSettings) -> Settlement {
        let labels = self.get_labels();
        let build_balance = |(account, at_table): (&Account, Chips)| {
            let Account { id, paid_in, cashed_out, .. } = *account;
            Balance {
                id,
                name: labels.get_label(id, &account.name),
                paid_in,
                cashed_out,
                at_table,
                net: (cashed_out + at_table) as i64 - paid_in as i64,
            }
        };
        let rake_total = self.get_rake_total();
        let rake_balance = (rake_total > 0).then(|| Balance {
            id: RAKE,
            name: "(the rake)".parse().expect("the literal is a valid name"),
            paid_in: 0,
            cashed_out: 0,
            at_table: rake_total,
            net: rake_total as i64,
        });
        let balances: Vec<_> = self
            .accounts
            .iter()
            .zip(self.compute_closing_payouts(settings))
            .map(build_balance)
            .chain(rake_balance)
            .collect();
        let debts = if settings.cashiers.is_some() { Vec::new() } else { compute_debts(&balances) };
        Settlement { balances, debts }
    }
}

fn compute_debts(balances: &[Balance]) -> Vec<Debt> {
    let nets: Vec<_> = balances.iter().map(|balance| balance.net).collect();
    compute_payments(&nets)
        .into_iter()
        .map(|payment| Debt {
            from: balances[payment.from].name.clone(),
            to: balances[payment.to].name.clone(),
            chips: payment.amount,
        })
        .collect()
}
