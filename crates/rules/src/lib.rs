//! The rules of poker: cards, rankings, betting, pots, button and blinds.
//!
//! A [`Hand`] reports what is [`Due`] and applies an [`Action`]. It does not shuffle, and a down
//! card may stay unknown until it is shown, so sealed play, replay and simulation all use it.
//!
//! ```
//! use cutcard_rules::{Action, Due, Game, Hand, Setup, Stakes};
//!
//! let setup = Setup::new(Game::HOLDEM, Stakes::from_blinds(5, 10), vec![1000, 1000]);
//! let mut hand = Hand::new(setup)?;
//! for player in 0..2 {
//!     hand.apply(Action::DealHole { player, cards: vec![None, None] })?;
//! }
//!
//! // Heads-up, the button has the small blind and acts first.
//! let Due::Bet(choices) = hand.get_due() else { panic!() };
//! assert_eq!((choices.player, choices.call), (1, Some(5)));
//!
//! let error = hand.apply(Action::Raise { player: 1, to: 15 }).unwrap_err();
//! assert_eq!(error.to_string(), "raise to 15 is below the minimum of 20");
//!
//! hand.apply(Action::Raise { player: 1, to: 30 })?;
//! hand.apply(Action::Fold { player: 0 })?;
//! assert_eq!(hand.outcome().unwrap().stacks, [990, 1010]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A [`Ranking`] finds and names the cards that play.
//!
//! ```
//! use cutcard_rules::{Card, Ranking};
//!
//! let names = "Ks 4d Kh 9c 4s Ad 2c".split(' ');
//! let cards: Vec<Card> = names.map(str::parse).collect::<Result<_, _>>()?;
//! let holding = Ranking::High.find_best_holding(&cards).unwrap();
//! assert_eq!(holding.format_name(), "kings and fours, ace kicker");
//! # Ok::<(), cutcard_rules::ParseCardError>(())
//! ```
//!
//! Between hands, a [`Button`] moves the blinds and a [`Tournament`] raises them.
//! [`compute_payments`] converts the net results into payments. Optional rules, such as straddles
//! and running it twice, are in the module `house_rules`.

mod action;
mod button;
mod card;
mod game;
mod hand;
mod house_rules;
mod payments;
mod ranking;
mod rule_error;
mod setup;
mod tournament;
mod variant;

pub use action::{Action, Choices, Deal, Due, Raise, Receiver};
pub use button::{Button, Entrant, Lineup, Owed};
pub use card::{Card, ParseCardError};
pub use game::{Game, Limit, ParseGameError};
pub use hand::{
    Award, Half, Hand, HandView, HoleCard, Move, Outcome, PlayerView, Posted, Pot, Returned,
    SidePot, Status, Step,
};
pub use payments::{Payment, compute_payments};
pub use ranking::{Category, Holding, Ranking, Strength};
pub use rule_error::{ExpectedAction, RuleError};
pub use setup::{Chips, MAX_CHIPS, MAX_PLAYERS, MAX_SEATS, Setup, SetupError, Stakes};
pub use tournament::{LevelLength, MAX_LEVELS, Tournament};
pub use variant::{Dealing, Face, Street};
