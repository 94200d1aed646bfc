//! Checks a hand's `winnings` field against the pots that the rules award.

use cutcard_rules::{Chips, Hand};

use crate::amount::{Amount, ChipUnit};
use crate::error::ReplayError;
use crate::replay::Replay;

/// Checks the recorded `winnings` of a finished `hand` that was played in chips of `unit`.
///
/// Only an upper bound can be checked: PHH winnings are net of a rake that has no field, some sites
/// include uncalled bets, some list only one winner of a split pot, and all zeros means unknown.
pub(super) fn check_winnings(
    winnings: &[Amount],
    hand: &Hand,
    unit: ChipUnit,
    replay: &Replay,
) -> Result<(), ReplayError> {
    let key = "winnings";
    let player_count = hand.player_count();
    if winnings.len() != player_count {
        return Err(ReplayError::ListLength { key, length: winnings.len(), player_count });
    }
    // A rake can give the winnings more decimal places than `unit`. That must not change how the
    // pots are split, so the comparison uses a separate unit.
    let mut fine_unit = unit;
    winnings.iter().for_each(|&amount| fine_unit.extend_precision(amount));
    let pots = hand.outcome().map_or(&[][..], |outcome| &outcome.pots);
    let mut pays_anyone = false;
    let mut pays_winner = false;
    for (player, &recorded) in winnings.iter().enumerate() {
        let mut awarded: Chips = 0;
        let mut odd_chips: Chips = 0;
        for pot in pots {
            for award in pot.awards.iter().filter(|award| award.player == player) {
                awarded += award.amount;
                odd_chips += Chips::from(pot.awards.len() > 1);
            }
        }
        let returned: Chips =
            hand.returned().iter().filter(|bet| bet.player == player).map(|bet| bet.amount).sum();
        let paid = fine_unit.to_chips(recorded);
        if paid > fine_unit.to_chips(unit.to_amount(awarded + returned + odd_chips)) {
            return Err(ReplayError::ResultMismatch {
                key,
                player: replay.get_player_name(player),
                recorded,
                expected: unit.to_amount(awarded),
            });
        }
        pays_anyone |= paid > 0;
        pays_winner |= paid > 0 && awarded > 0;
    }
    if pays_anyone && !pays_winner {
        return Err(ReplayError::NoWinnerPaid);
    }
    Ok(())
}
