//! A hand of a referee table as a record.

use cutcard_deck::referee::{Variant, derive_address};
use cutcard_protocol::HandRecord;
use cutcard_rules::{Action, Card, Hand};

use super::{Player, Record};

impl Record {
    /// The record of a hand, from its receipt on. It has the salts once the ledger has, and claims
    /// only the cards that the hand names. Its seats are in the receipt's order, from the button's
    /// left.
    pub fn from_hand(played: &HandRecord) -> Option<Self> {
        let deal = played.referee.as_deref()?;
        let hand = &played.hand;
        let seats = deal.players.iter().zip(&deal.commits);
        let seats = seats.map(|(&player, &commit)| {
            Player::new(derive_address(&played.players[player].id.0), commit)
        });
        let mut record = Self::new(deal.round, deal.variant, seats.collect(), deal.receipt)
            .with_salts(deal.salts.iter().copied().map(Some))
            .with_board(&hand.board().iter().map(|card| card.index()).collect::<Vec<_>>());
        for (seat, &player) in deal.players.iter().enumerate() {
            let hole_cards: Vec<_> =
                hand.get_hole_cards(player).iter().map(|hole| hole.card).collect();
            let mask = get_discard_mask(hand, player);
            if deal.variant == Variant::Draw {
                record = record.with_draw(
                    seat,
                    mask,
                    take_known_prefix(iter_slots_after_draw(&hole_cards, mask)).as_deref(),
                );
            }
            if let Some(cards) = if mask == 0 {
                take_known_prefix(hole_cards)
            } else {
                take_known_prefix(list_initial_cards(hand, player))
            } {
                record = record.with_hand(seat, &cards);
            }
        }
        Some(record)
    }
}

fn get_discard_mask(hand: &Hand, seat: usize) -> u8 {
    let mask = hand.actions().iter().find_map(|action| match *action {
        Action::Discard { player, slots } if player == seat => Some(slots),
        _ => None,
    });
    mask.unwrap_or(0)
}

fn list_initial_cards(hand: &Hand, seat: usize) -> Vec<Option<Card>> {
    let cards = hand.actions().iter().find_map(|action| match action {
        Action::DealHole { player, cards } if *player == seat => Some(cards.clone()),
        _ => None,
    });
    cards.unwrap_or_default()
}

/// The rules engine appends replacement cards after the retained ones, whereas a record puts each
/// in the slot that it fills.
fn iter_slots_after_draw(
    hole_cards: &[Option<Card>],
    mask: u8,
) -> impl Iterator<Item = Option<Card>> {
    let mut retained = hole_cards.iter();
    let mut drawn = hole_cards.iter().skip(5 - mask.count_ones() as usize);
    (0..5).map(move |slot| *if mask >> slot & 1 == 1 { drawn.next() } else { retained.next() }?)
}

/// The cards before the first unknown one, if there are any.
fn take_known_prefix(cards: impl IntoIterator<Item = Option<Card>>) -> Option<Vec<u8>> {
    let known: Vec<_> = cards.into_iter().map_while(|card| card.map(Card::index)).collect();
    Some(known).filter(|known| !known.is_empty())
}
