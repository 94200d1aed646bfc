//! Converts net results into a short list of payments.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::Chips;

/// A payment from one player to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Payment {
    /// The payer's index in the list of net results.
    pub from: usize,
    /// The payee's index in the list of net results.
    pub to: usize,
    /// The chips to pay.
    pub amount: Chips,
}

/// Returns payments that settle `nets`, in which a win is positive and a loss is negative.
///
/// There are fewer payments than players, and nobody both pays and is paid. A loss that equals a
/// win is one payment; otherwise the largest loser pays the largest winner. If the nets do not sum
/// to zero, the excess stays unsettled.
pub fn compute_payments(nets: &[i64]) -> Vec<Payment> {
    let side = |sign: i64| -> BTreeSet<(Chips, Reverse<usize>)> {
        let players = nets.iter().enumerate().filter(|(_, net)| net.signum() == sign);
        players.map(|(player, net)| (net.unsigned_abs(), Reverse(player))).collect()
    };
    let losers = side(-1);
    let mut winners = side(1);
    let equal = |winners: &BTreeSet<_>, loss: Chips| {
        winners.range((loss, Reverse(usize::MAX))..=(loss, Reverse(0))).next_back().copied()
    };
    let mut payments = Vec::new();
    let mut unmatched = BTreeSet::new();
    for (amount, Reverse(from)) in losers.into_iter().rev() {
        if let Some((_, Reverse(to))) =
            equal(&winners, amount).and_then(|winner| winners.take(&winner))
        {
            payments.push(Payment { from, to, amount });
        } else {
            unmatched.insert((amount, Reverse(from)));
        }
    }
    while let Some((loss, Reverse(from))) = unmatched.pop_last() {
        let Some(winner @ (win, Reverse(to))) = equal(&winners, loss).or(winners.last().copied())
        else {
            break;
        };
        winners.remove(&winner);
        let amount = loss.min(win);
        payments.push(Payment { from, to, amount });
        unmatched.extend((loss > amount).then_some((loss - amount, Reverse(from))));
        winners.extend((win > amount).then_some((win - amount, Reverse(to))));
    }
    payments
}
