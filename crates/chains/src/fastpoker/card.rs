//! fast.poker's card bytes: `13 * suit + rank`, with the suits in the order spades, hearts,
//! diamonds, clubs.

use cutcard_rules::Card;

/// Cutcard orders the suits in reverse, so this mapping is its own inverse.
fn reverse_suit(index: u8) -> u8 {
    (3 - index / 13) * 13 + index % 13
}

/// Returns the card that `byte` encodes, or `None` if it is 52 or more.
pub fn decode(byte: u8) -> Option<Card> {
    Card::new(byte).and_then(|_| Card::new(reverse_suit(byte)))
}

/// Returns the byte that encodes `card`.
pub fn encode(card: Card) -> u8 {
    reverse_suit(card.index())
}

/// Formats `byte` as a card such as `Td`, or as `??` if it is not a card.
pub fn format_card(byte: u8) -> String {
    decode(byte).map_or_else(|| "??".to_owned(), |card| card.to_string())
}

/// Formats `bytes` as cards separated by spaces.
pub(super) fn format_cards(bytes: &[u8]) -> String {
    bytes.iter().map(|&byte| format_card(byte)).collect::<Vec<_>>().join(" ")
}

/// The seven cards of a hold'em hand, if all are there.
pub(super) fn decode_seven_cards(hole: [u8; 2], board: [u8; 5]) -> Option<[Card; 7]> {
    let mut cards = [decode(hole[0])?; 7];
    for (card, &byte) in cards.iter_mut().zip(hole.iter().chain(&board)) {
        *card = decode(byte)?;
    }
    Some(cards)
}
