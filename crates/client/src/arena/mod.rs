//! Matches between bots in one process, with measured win rates.
//!
//! ```
//! use cutcard_client::arena::{Arena, Contestant, Plain};
//! use cutcard_client::{Caller, Tight};
//!
//! let bots = vec![
//!     Contestant::new("tight".parse()?, || Tight),
//!     Contestant::new("call".parse()?, || Caller),
//! ];
//! let arena = Arena::new(cutcard_protocol::Form::default().terms()?, bots, 300, 7);
//! let standings = arena.plain(Plain { duplicate: true, threads: None }, None, |_| {})?;
//! assert!(standings.compute_pooled_scores()[0].bb_per_100 > 0.0);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod card_buffer;
mod chart;
mod standings;
mod table_match;
mod unencrypted_hand;
mod unencrypted_match;

use std::io;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use cutcard_protocol::{GameSettings, Name, Violation};
use cutcard_rules::{RuleError, SetupError};
use rand::SeedableRng;
use rand::rngs::StdRng;

pub use self::standings::{Score, Standings};
pub use self::unencrypted_match::Plain;
use crate::Bot;

/// The `stream` values of [`Arena::derive_rng`].
const CARD_STREAM: u64 = 0;
const BOT_STREAM: u64 = 1;

/// A bot's name and its factory.
#[derive(Clone)]
pub struct Contestant {
    name: Name,
    factory: Arc<dyn Fn() -> Box<dyn Bot> + Send + Sync>,
}

impl Contestant {
    /// `factory` is called once for each seat of the bot, on each thread.
    pub fn new<B: Bot + 'static>(
        name: Name,
        factory: impl Fn() -> B + Send + Sync + 'static,
    ) -> Self {
        Self { name, factory: Arc::new(move || Box::new(factory())) }
    }

    /// Like [`Contestant::new`], for a bot whose type is chosen at run time.
    pub fn from_boxed(
        name: Name,
        factory: impl Fn() -> Box<dyn Bot> + Send + Sync + 'static,
    ) -> Self {
        Self { name, factory: Arc::new(factory) }
    }
}

/// A match between bots.
#[derive(Clone)]
pub struct Arena {
    settings: GameSettings,
    bots: Vec<Contestant>,
    hand_count: u64,
    seed: u64,
    stop: Arc<AtomicBool>,
}

/// Why a match cannot be played or finished.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum ArenaError {
    #[error("an arena has no sit-and-go, no approval and no straddle")]
    UnsupportedSettings,
    #[error("{seat_count} seats take 1 to {seat_count} bots, not {bot_count}")]
    InvalidBotCount { seat_count: usize, bot_count: usize },
    /// The rules rejected the stakes or stacks.
    #[error(transparent)]
    Setup(#[from] SetupError),
    /// The table rejected its settings or an entry.
    #[error(transparent)]
    Table(#[from] Violation),
    /// The rules rejected the arena's own deal.
    #[error(transparent)]
    Deal(#[from] RuleError),
    #[error("the match stalled: the dealer and all seats are idle")]
    Idle,
    #[error("the match stalled: seat index {seat} was not dealt into a hand")]
    MissedHand { seat: usize },
    #[error("the match stalled: seat index {seat} was disconnected: {reason}")]
    SeatDisconnected { seat: usize, reason: String },
    #[error("the match stalled: the default decision was refused: {reason}")]
    DefaultDecisionRefused { reason: String },
    /// The history or ledger cannot be written.
    #[error(transparent)]
    Write(#[from] io::Error),
}

impl Arena {
    /// Returns a cash-game match of `hand_count` hands. The list `bots` repeats to fill the seats.
    /// `seed` determines every card, key and bot seed.
    pub fn new(settings: GameSettings, bots: Vec<Contestant>, hand_count: u64, seed: u64) -> Self {
        Self { settings, bots, hand_count, seed, stop: Arc::default() }
    }

    /// Returns a flag that, when set, ends the match after the hands in progress.
    pub fn stop_flag(&self) -> Arc<AtomicBool> {
        self.stop.clone()
    }

    /// Validates the match, and returns the bot of each seat.
    fn build_lineup(&self) -> Result<Vec<Contestant>, ArenaError> {
        let settings = &self.settings;
        let seat_count = usize::from(settings.seats);
        let bot_count = self.bots.len();
        settings.check_validity()?;
        if settings.tournament.is_some() || settings.approve || settings.straddle {
            return Err(ArenaError::UnsupportedSettings);
        }
        if !(1..=seat_count).contains(&bot_count) {
            return Err(ArenaError::InvalidBotCount { seat_count, bot_count });
        }
        Ok(deduplicate_names(self.bots.iter().cycle().take(seat_count).cloned().collect()))
    }

    fn create_standings(&self, lineup: &[Contestant], hands_per_sample: u64) -> Standings {
        let names = |bots: &[Contestant]| bots.iter().map(|bot| bot.name.clone()).collect();
        let bots = deduplicate_names(self.bots.clone());
        Standings::new(
            names(lineup),
            names(&bots),
            self.settings.stakes.big_blind,
            hands_per_sample,
        )
    }

    /// Derives an independent generator from the match seed. Its output reveals nothing about the
    /// other generators.
    fn derive_rng(&self, stream: u64, index: u64) -> StdRng {
        let seed_parts = [self.seed, stream, index, 0].map(u64::to_le_bytes);
        StdRng::from_seed(
            seed_parts.as_flattened().try_into().expect("four u64 values are 32 bytes"),
        )
    }
}

/// If two names are similar, appends each bot's position, from 1, to every name.
fn deduplicate_names(mut bots: Vec<Contestant>) -> Vec<Contestant> {
    let is_duplicate = |(index, bot): (usize, &Contestant)| {
        bots[..index].iter().any(|other| other.name.is_similar_to(bot.name.as_str()))
    };
    if bots.iter().enumerate().any(is_duplicate) {
        for (index, bot) in bots.iter_mut().enumerate() {
            let stem: String = bot.name.as_str().chars().take(38).collect();
            bot.name = format!("{stem} {}", index + 1)
                .parse()
                .expect("a truncated name with a seat number is valid");
        }
    }
    bots
}
