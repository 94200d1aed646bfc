//! Plays hands from scripts in PHH's action notation.

use cutcard_rules::{
    Action, Card, Chips, Choices, Face, Hand, Raise, Receiver, RuleError, Setup, Stakes,
};

/// A board that improves no hand in these tests.
pub const DRY_BOARD: &str = "db 9c7d2c; db 3h; db 4h";

pub fn parse_optional_cards(text: &str) -> Vec<Option<Card>> {
    let card = |pair: &[u8]| (pair != b"??").then(|| Card::from_ascii(pair[0], pair[1]).unwrap());
    text.as_bytes().chunks(2).map(card).collect()
}

pub fn parse_cards(text: &str) -> Vec<Card> {
    parse_optional_cards(text).into_iter().map(Option::unwrap).collect()
}

/// Returns a setup with 5/10 stakes.
pub fn build_setup(game: &str, stacks: &[Chips]) -> Setup {
    Setup::new(game.parse().unwrap(), Stakes::from_blinds(5, 10), stacks.to_vec())
}

/// Deals each player the cards given, or unknown ones.
pub fn deal_hand(setup: Setup, holes: &str) -> Hand {
    let mut hand = Hand::new(setup).unwrap();
    let mut holes = holes.split_whitespace();
    for (player, deal) in hand.list_pending_deals().into_iter().enumerate() {
        let cards = holes.next().map_or(vec![None; deal.faces.len()], parse_optional_cards);
        hand.apply(Action::DealHole { player, cards }).unwrap();
    }
    hand
}

pub fn start_holdem(stacks: &[Chips], holes: &str) -> Hand {
    deal_hand(build_setup("NT", stacks), holes)
}

pub fn build_raise_range(min: Chips, max: Chips) -> Option<Raise> {
    Some(Raise { min, max })
}

pub trait Script: Sized {
    fn try_action(&mut self, action: &str) -> Result<(), RuleError>;

    /// Plays actions such as `p3 cbr 30; p1 f; db AsKs2d; dh p2 ??; forfeit p1 p2`.
    #[track_caller]
    fn play_actions(mut self, actions: &str) -> Self {
        for action in actions.split(';') {
            if let Err(error) = self.try_action(action) {
                panic!("{action}: {error}");
            }
        }
        self
    }

    /// Returns the error with which `action` is rejected.
    fn expect_error(&self, action: &str) -> RuleError;

    /// Calls or checks until no bet is due.
    fn call_round(self) -> Self;

    /// Deals the street from these cards, leaving down cards unknown.
    fn deal_street(self, deck: &mut impl Iterator<Item = Card>) -> Self;

    fn expect_choices(&self) -> Choices;

    fn get_final_stacks(&self) -> Vec<Chips>;
}

impl Script for Hand {
    fn try_action(&mut self, action: &str) -> Result<(), RuleError> {
        let p = |name: &str| name[1..].parse::<usize>().unwrap() - 1;
        let action = match action.split_whitespace().collect::<Vec<_>>()[..] {
            ["dh", who, dealt] => {
                Action::DealHole { player: p(who), cards: parse_optional_cards(dealt) }
            }
            ["db", dealt] => Action::DealBoard { cards: parse_cards(dealt) },
            ["forfeit", ref who @ ..] => {
                Action::Forfeit { players: who.iter().map(|who| p(who)).collect() }
            }
            ["redeal"] => Action::Redeal,
            ["twice"] => Action::RunTwice,
            [who, "pb"] => Action::BringIn { player: p(who) },
            [who, "f"] => Action::Fold { player: p(who) },
            [who, "cc"] => Action::Call { player: p(who) },
            [who, "cbr", to] => Action::Raise { player: p(who), to: to.parse().unwrap() },
            [who, "muck"] => Action::Muck { player: p(who) },
            [who, "sd", ref named @ ..] => {
                return self.discard_named(p(who), &parse_optional_cards(&named.concat()));
            }
            [who, "show", ref named @ ..] => {
                return self.show_named(p(who), &parse_optional_cards(&named.concat()));
            }
            _ => panic!("cannot read {action:?}"),
        };
        self.apply(action)
    }

    #[track_caller]
    fn expect_error(&self, action: &str) -> RuleError {
        let mut copy = self.clone();
        let error = copy.try_action(action).expect_err(action);
        assert_eq!(&copy, self, "a rejected action changed the hand");
        error
    }

    fn call_round(mut self) -> Hand {
        while let Some(Choices { player, call, .. }) = self.get_choices() {
            self.apply(if call.is_some() {
                Action::Call { player }
            } else {
                Action::BringIn { player }
            })
            .unwrap();
        }
        self
    }

    fn deal_street(mut self, deck: &mut impl Iterator<Item = Card>) -> Hand {
        for deal in self.list_pending_deals() {
            let cards =
                deal.faces.iter().map(|&face| if face == Face::Up { deck.next() } else { None });
            let action = match deal.to {
                Receiver::Player(player) => Action::DealHole { player, cards: cards.collect() },
                Receiver::Board => Action::DealBoard { cards: cards.flatten().collect() },
            };
            self.apply(action).unwrap();
        }
        self
    }

    #[track_caller]
    fn expect_choices(&self) -> Choices {
        self.get_choices().expect("a bet is due")
    }

    #[track_caller]
    fn get_final_stacks(&self) -> Vec<Chips> {
        self.outcome().expect("the hand is over").stacks.clone()
    }
}
