//! The straddle: a voluntary live blind of twice the big blind, posted under the gun.

use crate::{Limit, Setup, Stakes};

/// Adds a straddle by `player` to `setup`. Does nothing in a fixed-limit game, or if the player's
/// stack does not cover the straddle and the ante.
pub(crate) fn post_straddle(setup: &mut Setup, stakes: Stakes, player: usize) {
    let amount = 2 * stakes.big_blind;
    let is_covered = setup.stacks[player] >= amount + setup.antes[player];
    if is_covered && setup.game.get_limit() != Limit::Fixed {
        setup.blinds[player] = amount;
    }
}
