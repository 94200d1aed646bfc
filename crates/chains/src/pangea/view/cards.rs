//! Decks, dealt cards and shown hands. A `card_id` counts the cards of a hand in the order in which
//! they were dealt.

use std::collections::BTreeMap;

use cutcard_protocol::{Body, Entry, HandRecord, Id, StepResponse, Table};
use cutcard_rules::{Action, Card, Hand, Receiver};
use serde_json::json;

use super::{RecordBuilder, Role};
use crate::pangea::payload::{
    BoardCards, CardRequest, DecodedCard, DecodedCards, GameInfo, PlayerDeck, StateInfo,
};
use crate::pangea::{GameState, Key};

const HOLE_CARD_TYPE: i32 = 1;

fn encode_card(card: Card) -> i32 {
    card.index().into()
}

/// Cards in the order of the deal, each with the request that would open it.
fn number_cards(
    cards: impl Iterator<Item = (Receiver, Option<Card>)>,
) -> Vec<(CardRequest, Option<Card>)> {
    let mut board = 0;
    let mut request = |card_id, to| match to {
        Receiver::Player(player) => {
            CardRequest { player_id: player as i32, card_id, card_type: HOLE_CARD_TYPE }
        }
        Receiver::Board => {
            board += 1;
            CardRequest { player_id: -1, card_id, card_type: HOLE_CARD_TYPE + board }
        }
    };
    (0..).zip(cards).map(|(card_id, (to, card))| (request(card_id, to), card)).collect()
}

fn iter_dealt_cards(hand: &Hand) -> impl Iterator<Item = (Receiver, Option<Card>)> {
    hand.actions().iter().flat_map(|action| match action {
        Action::DealHole { player, cards } => {
            cards.iter().map(|&card| (Receiver::Player(*player), card)).collect()
        }
        Action::DealBoard { cards } => {
            cards.iter().map(|&card| (Receiver::Board, Some(card))).collect()
        }
        _ => Vec::new(),
    })
}

/// The cards that are being dealt.
pub(super) fn build_card_requests(hand: &Hand) -> StateInfo {
    let due = hand
        .list_pending_deals()
        .into_iter()
        .flat_map(|deal| std::iter::repeat_n((deal.to, None), deal.faces.len()));
    let all = number_cards(iter_dealt_cards(hand).chain(due)).into_iter();
    let requests: Vec<_> =
        all.skip(iter_dealt_cards(hand).count()).map(|(request, _)| request).collect();
    let phase = match requests.first().map_or(HOLE_CARD_TYPE, |request| request.card_type) {
        HOLE_CARD_TYPE => "hole",
        2..=4 => "flop",
        5 => "turn",
        _ => "river",
    };
    StateInfo::Reveal { phase: phase.into(), requests }
}

impl RecordBuilder<'_> {
    /// `keys` gathers each player's key for the hand.
    pub(super) fn handle_deck_entry(
        &mut self,
        entry: &Entry,
        table: &Table,
        keys: &mut BTreeMap<Id, String>,
    ) {
        match (&entry.body, table.get_hand().and_then(|hand| hand.find_player_index(entry.author)))
        {
            (Body::Response { response: StepResponse::Key(post), .. }, _) => {
                drop(keys.insert(entry.author, hex::encode(post.key())))
            }
            (Body::Response { response: StepResponse::Shuffle(post), .. }, Some(player)) => {
                let pubkey = keys.get(&entry.author).cloned().unwrap_or_default();
                let deck = PlayerDeck {
                    id: player as i32,
                    pubkey,
                    cardinfo: post.iter_ciphertexts().map(hex::encode).collect(),
                };
                self.write_player(entry.author, Key::PlayerDeck, deck);
                let done =
                    GameInfo { game_state: GameState::ShuffledByPlayers, game_state_info: None };
                self.write_player(entry.author, Key::GameInfo, done);
            }
            _ => {}
        }
    }

    pub(super) fn handle_cards(&mut self, record: &HandRecord) {
        let hand = &record.hand;
        let game_id = self.view.game;
        let dealt = number_cards(iter_dealt_cards(&record.hand));
        if hand.get_game().has_board() {
            let [a, b, c, turn, river] = std::array::from_fn(|index| {
                hand.board().get(index).copied().map_or(-1, encode_card)
            });
            self.write_record(
                Role::Table,
                Key::BoardCards,
                BoardCards { flop: [a, b, c], turn, river },
            );
        }
        for (player, seated) in record.players.iter().enumerate() {
            let seen = dealt
                .iter()
                .filter(|(request, _)| [-1, player as i32].contains(&request.player_id));
            let decoded = |&(CardRequest { card_id, card_type, .. }, card): &(_, Option<Card>)| {
                DecodedCard { card_id, card_type, card_value: card.map(encode_card) }
            };
            let decoded_cards = seen.map(decoded).collect();
            self.write_player(seated.id, Key::DecodedCard, DecodedCards { game_id, decoded_cards });
            if hand.get_hole_cards(player).iter().any(|hole| hole.shown) {
                // Pangea's payload has two cards, and other games have more.
                let cards: Vec<_> = hand
                    .get_hole_cards(player)
                    .iter()
                    .map(|hole| hole.card.map_or(-1, encode_card))
                    .collect();
                self.write_player(
                    seated.id,
                    Key::HoleCards,
                    json!({ "game_id": game_id, "hole_cards": cards }),
                );
            }
        }
    }
}
