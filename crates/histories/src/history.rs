//! The input of the exporters: a hand, its players, and its table and time.

use cutcard_protocol::{HandRecord, Hash};
use cutcard_rules::{Action, Card, Chips, Hand, Step};

/// A hand and its metadata. An exporter writes every card that the hand's actions contain.
///
/// A `&HandRecord` converts into a `History`. Use [`History::from_hand`] for a hand that was not
/// played at a table.
#[derive(Clone, Debug)]
pub struct History<'a> {
    pub(crate) hand: &'a Hand,
    pub(crate) number: u64,
    pub(crate) names: Vec<&'a str>,
    pub(crate) record: Option<&'a HandRecord>,
}

impl<'a> History<'a> {
    /// Wraps a `hand` that was not played at a table. `names` start left of the button. `number` is
    /// the hand's id, and must be unique in a file.
    pub fn from_hand(
        hand: &'a Hand,
        names: impl IntoIterator<Item = &'a str>,
        number: u64,
    ) -> History<'a> {
        let names =
            names.into_iter().chain(std::iter::repeat("")).take(hand.player_count()).collect();
        History { hand, number, names, record: None }
    }

    /// Returns the id under which trackers store the hand.
    pub(crate) fn get_id(&self) -> u64 {
        self.record.map_or(self.number, |record| hand_id(record.table.id(), record.number))
    }

    /// Returns the one-based seat number of `player`.
    pub(crate) fn get_seat_number(&self, player: usize) -> usize {
        self.record
            .and_then(|record| record.players.get(player))
            .map_or(player, |player| player.seat)
            + 1
    }

    pub(crate) fn seat_count(&self) -> usize {
        self.record.map_or(self.hand.player_count(), |record| record.table.settings.seats.into())
    }
}

impl<'a> From<&'a HandRecord> for History<'a> {
    fn from(record: &'a HandRecord) -> History<'a> {
        let names = record.players.iter().map(|player| player.name.as_str());
        History { record: Some(record), ..History::from_hand(&record.hand, names, record.number) }
    }
}

/// Returns a hand's id in every export: nine digits derived from `table`, then `number` in seven
/// digits.
///
/// The id is below 2^53 for the first ten million hands, so a double represents it exactly.
pub fn hand_id(table: Hash, number: u64) -> u64 {
    let prefix = table.0[..8].iter().fold(0u64, |sum, &byte| sum << 8 | u64::from(byte));
    ((100_000_000 + prefix % 800_000_000) * 10_000_000).saturating_add(number)
}

/// Replays `hand`, and calls `visitor` with the state before each action, the action and its step.
/// A show that tables a hand is passed with all its cards filled in.
pub(crate) fn replay_actions(hand: &Hand, mut visitor: impl FnMut(&Hand, &Action, &Step)) {
    let mut before = Hand::new(hand.setup().clone()).expect("the hand started from this setup");
    for (action, step) in hand.actions().iter().zip(hand.steps()) {
        let mut action = action.clone();
        if let (Action::Show { player, cards }, false) = (&mut action, before.is_over()) {
            cards
                .iter_mut()
                .zip(hand.get_hole_cards(*player))
                .for_each(|(card, hole)| *card = hole.card);
        }
        visitor(&before, &action, step);
        before.apply(action).expect("the hand accepted this action");
    }
}

/// Iterates over the hole cards of `player` that the bitmask `slots` selects. An unknown card is
/// `None`.
pub(crate) fn iter_discarded_cards(
    before: &Hand,
    player: usize,
    slots: u8,
) -> impl Iterator<Item = Option<Card>> {
    before
        .get_hole_cards(player)
        .iter()
        .enumerate()
        .filter(move |(slot, _)| slots >> slot & 1 == 1)
        .map(|(_, hole)| hole.card)
}

/// Expands a list of a `Setup`, in which an empty list means one zero for each of `players`.
pub(crate) fn pad_with_zeros(list: &[Chips], players: usize) -> Vec<Chips> {
    if list.is_empty() { vec![0; players] } else { list.to_vec() }
}
