//! The public record of a hand, from which views and hand histories are built.

use std::sync::Arc;

use cutcard_deck::referee::{self, Round, Salt, Variant};
use cutcard_rules::{Action, Card, Hand, Stakes};
use serde::Serialize;

use crate::config::VerifiedTableConfig;
use crate::entry::Kind;
use crate::primitives::{Id, Millis, Name};

/// A player who was dealt in.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Player {
    /// The player's public key.
    pub id: Id,
    /// The player's display name.
    pub name: Name,
    /// Whether a person or a program plays the seat.
    pub kind: Kind,
    /// The zero-based seat index.
    pub seat: usize,
}

/// The data that a referee has published about a hand's deck.
#[derive(Clone, Debug)]
pub struct RefereeDeal {
    /// The anchor contract, table id and hand number that the hashes are bound to.
    pub round: Round,
    /// The mapping from deck positions to players and the board.
    pub variant: Variant,
    /// The indexes of the players who submitted a salt, in the receipt's order.
    pub players: Vec<usize>,
    /// The salt commitments of `players`.
    pub commits: Vec<referee::Hash>,
    /// The referee's commitment to the deck.
    pub receipt: referee::Hash,
    /// The salts of `players`. It is empty until the hand is over.
    pub salts: Vec<Salt>,
}

/// One hand of a table, finished or not.
#[derive(Clone, Debug)]
pub struct HandRecord {
    /// The table's configuration.
    pub table: VerifiedTableConfig,
    /// The hand's number at its table, from 1.
    pub number: u64,
    /// The index of the ledger page that contains the hand.
    pub page: u64,
    /// The start time that the host reported.
    pub time: Millis,
    /// The stakes in force.
    pub stakes: Stakes,
    /// The button's seat, which may be empty.
    pub button: usize,
    /// The players in the order of `hand`, from the button's left.
    pub players: Arc<[Player]>,
    /// The actions and state of the hand. Cards that were never face up are unknown.
    pub hand: Hand,
    /// The number of re-deals, each caused by a timeout or an exhausted deck.
    pub redeals: u32,
    /// The referee's published data, once its receipt is logged.
    pub referee: Option<Arc<RefereeDeal>>,
}

impl HandRecord {
    /// Returns the index of `id` in `players`.
    pub fn find_player_index(&self, id: Id) -> Option<usize> {
        self.players.iter().position(|player| player.id == id)
    }

    /// Returns the record with the face-down cards of player `id` filled in from `down_cards`, in
    /// deal order. Returns `None` if the cards are inconsistent with the hand.
    pub fn with_known_cards(&self, id: Id, down_cards: &[Card]) -> Option<Self> {
        let player_index = self.find_player_index(id)?;
        let mut down_cards = down_cards.iter().copied();
        let mut hand = Hand::new(self.hand.setup().clone()).ok()?;
        for mut action in self.hand.actions().iter().cloned() {
            if let Action::DealHole { player, cards } = &mut action
                && *player == player_index
            {
                cards
                    .iter_mut()
                    .filter(|card| card.is_none())
                    .for_each(|card| *card = down_cards.next());
            }
            hand.apply(action).ok()?;
        }
        Some(Self { hand, ..self.clone() })
    }
}
