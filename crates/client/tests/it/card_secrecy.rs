//! A bot never receives a card that is hidden from its seat.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use cutcard_client::arena::{Arena, Contestant, Plain};
use cutcard_client::exec::BotHandView;
use cutcard_client::{Bot, Random, Sight, Spot};
use cutcard_protocol::{DealMode, Decision, Form};
use cutcard_rules::{Action, Card, Face, Hand, Receiver};

/// Plays at random, and checks every observation for hidden cards.
struct LeakDetector {
    player: Random,
    /// The number of opponent cards that were correctly hidden, which shows that the check ran.
    hidden_card_count: Arc<AtomicU32>,
}

impl LeakDetector {
    fn assert_no_leak(&self, sight: Sight<'_>) {
        let Sight { hand, player: own_index, cards: own_cards, .. } = sight;
        assert_eq!(own_cards.len(), hand.get_hole_cards(own_index).len());
        let mut replayed = Hand::new(hand.setup().clone()).unwrap();
        let mut known_cards = BTreeSet::from_iter(own_cards.to_vec());
        for action in hand.actions() {
            match action {
                Action::DealHole { player, cards } => {
                    let deal = replayed
                        .list_pending_deals()
                        .into_iter()
                        .find(|deal| deal.to == Receiver::Player(*player))
                        .unwrap();
                    for (card, face) in cards.iter().zip(deal.faces) {
                        assert!(
                            card.is_none() || face == Face::Up || *player == own_index,
                            "{card:?} leaks to {own_index}: {hand:?}"
                        );
                        self.hidden_card_count.fetch_add(
                            (card.is_none() && *player != own_index).into(),
                            Ordering::Relaxed,
                        );
                        known_cards.extend(card);
                    }
                }
                Action::DealBoard { cards } => known_cards.extend(cards),
                Action::Show { cards, .. } => known_cards.extend(cards.iter().flatten()),
                _ => {}
            }
            replayed.apply(action.clone()).unwrap();
        }
        assert_eq!(&replayed, hand, "the hand holds state that its actions do not produce");
        let json = serde_json::to_string(&BotHandView::from(sight)).unwrap();
        let serialized_cards: BTreeSet<Card> =
            json.split('"').filter_map(|token| token.parse().ok()).collect();
        assert!(serialized_cards.is_subset(&known_cards), "{json}");
        assert!(own_cards.iter().all(|card| serialized_cards.contains(card)), "{json}");
    }
}

impl Bot for LeakDetector {
    fn decide(&mut self, spot: Spot<'_>) -> Decision {
        self.assert_no_leak(spot.sight);
        self.player.decide(spot)
    }

    fn hand_ended(&mut self, sight: Sight<'_>) {
        self.assert_no_leak(sight);
    }

    fn reseed(&mut self, seed: u64) {
        self.player.reseed(seed);
    }
}

fn assert_cards_hidden(games: &str, seats: u8, deal: Option<DealMode>, hand_count: u64) {
    let games = games.split(' ').map(|game| game.parse().unwrap()).collect();
    let options = Form {
        games,
        seats: Some(seats),
        hands_per_game: Some(1),
        stack: Some(30),
        deal,
        ..Form::default()
    };
    let hidden_card_count = Arc::new(AtomicU32::new(0));
    let counter = hidden_card_count.clone();
    let detector = Contestant::new("spy".parse().unwrap(), move || LeakDetector {
        player: Random::new(0),
        hidden_card_count: counter.clone(),
    });
    let arena = Arena::new(options.terms().unwrap(), vec![detector], hand_count, 1);
    let standings = match deal {
        Some(_) => arena.play_at_table(0, None, |_| {}),
        None => arena.plain(Plain { duplicate: true, threads: None }, None, |_| {}),
    };
    assert_eq!(standings.unwrap().count_hands(), hand_count);
    assert!(u64::from(hidden_card_count.load(Ordering::Relaxed)) > 10 * hand_count);
}

#[test]
fn plain_deal_hides_opponent_hole_cards() {
    assert_cards_hidden(
        "holdem omaha-hi-lo stud no-limit-stud draw triple-draw badugi",
        6,
        None,
        126,
    );
}

#[test]
fn sealed_deal_hides_opponent_hole_cards() {
    assert_cards_hidden("holdem stud badugi", 3, Some(DealMode::Sealed), 6);
}

#[test]
fn referee_deal_hides_opponent_hole_cards() {
    assert_cards_hidden("holdem stud draw", 3, Some(DealMode::Referee), 9);
}
