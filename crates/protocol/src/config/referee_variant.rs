//! The games that the referee deal supports.

use cutcard_deck::referee::Variant;
use cutcard_rules::{Dealing, Game};

/// Returns the referee's deck layout for `game`, or `None` if a referee cannot deal it.
pub fn find_referee_variant(game: Game) -> Option<Variant> {
    let draw_count =
        game.get_streets().iter().filter(|street| street.dealing == Dealing::Draw).count();
    let Dealing::Hole(hole_cards) = game.get_streets()[0].dealing else { return None };
    match (hole_cards.len(), draw_count) {
        _ if game.deck_size() < 52 => None,
        _ if game.is_stud() => Some(Variant::Stud),
        (2, 0) => Some(Variant::Holdem),
        (4, 0) => Some(Variant::Omaha),
        (5, 1) => Some(Variant::Draw),
        _ => None,
    }
}
