//! Modifications of generated hands. The tests of the command line include this file too.

use cutcard_chains::fastpoker::{Event, Receipt, Settle};

use super::table::{Hand, TABLE};

pub fn settle_mut(hand: &mut Hand) -> &mut Settle {
    let Some(Event::Settle(settle)) = hand.report.events.last_mut() else { unreachable!() };
    settle
}

pub fn build_receipt(hand: &Hand) -> Receipt {
    Receipt {
        table: TABLE,
        hand: hand.report.hand,
        active: 7,
        mini_opt_in: 1,
        mini_hit: 1,
        mini_total: 900,
        mini_per_seat: 900,
        grand_hit: 1,
        grand_amount: 5,
        grand_increase: u128::MAX,
        sequence: hand.report.hand,
        rolling_hash: hand.report.find_settle().unwrap().rolling_hash,
    }
}
