//! A hold'em bot that raises its good hands. With a table's link it plays there, and without one it is measured.

use std::error::Error;

use cutcard_client::arena::{Arena, Contestant, Plain, Score};
use cutcard_client::{Bot, Caller, Home, Link, Regular, Session, Sight, Spot, autoplay};
use cutcard_protocol::{Ask, Decision, Form, Kind};

struct Pairs;

impl Bot for Pairs {
    fn decide(&mut self, Spot { sight: Sight { hand, cards, .. }, ask, .. }: Spot<'_>) -> Decision {
        let seen =
            |rank| cards.iter().chain(hand.board()).filter(|card| card.rank() == rank).count();
        let high = hand.street() == 0 && cards.iter().all(|card| card.rank() >= 8);
        let good = high || cards.iter().any(|card| seen(card.rank()) > 1);
        match ask {
            Ask::Bet(choices) if good => match (choices.call, choices.raise) {
                (Some(0), Some(raise)) => {
                    Decision::Raise { to: hand.pot().clamp(raise.min, raise.max) }
                }
                (Some(_), _) => Decision::Call,
                (None, _) => Decision::BringIn,
            },
            _ => ask.idle_decision(),
        }
    }
}

/// Its win rate against a bot that always calls.
pub fn measure() -> Result<Score, Box<dyn Error>> {
    let bots = vec![
        Contestant::new("pairs".parse()?, || Pairs),
        Contestant::new("call".parse()?, || Caller),
    ];
    let arena = Arena::new(Form { seats: Some(2), ..Form::default() }.terms()?, bots, 10_000, 1);
    Ok(arena.plain(Plain { duplicate: true, threads: None }, None, |_| {})?.scores().remove(0))
}

/// Plays some hands at a served table. The session does all the cryptography, and keeps its secrets in `home`.
#[tokio::main]
pub async fn play(link: &str, home: &Home, hands: u64) -> Result<(), Box<dyn Error>> {
    let name = "Pairs".parse()?;
    let link = link.parse::<Link>()?;
    let (identity, _lock) = home.bot_identity(&name, link.table)?;
    let session = Session::play(link, identity, home).await?;
    let regular = Regular::new(name, Kind::Bot, Some(hands));
    Ok(autoplay(session, regular, Box::new(Pairs), std::future::pending(), |_| {}).await?)
}

fn main() -> Result<(), Box<dyn Error>> {
    match std::env::args().nth(1) {
        Some(link) => play(&link, &Home::new("pairs-home"), 100),
        None => measure().map(|Score { bb_per_100, ci95, .. }| {
            println!("{bb_per_100:+.1} ± {:.1} bb/100 against call", ci95.unwrap_or(f64::INFINITY));
        }),
    }
}
