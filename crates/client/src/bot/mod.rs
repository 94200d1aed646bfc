//! The [`Bot`] trait, its inputs, and the built-in bots.

mod equity;
mod simple;
mod tight;

use std::time::Duration;

use cutcard_protocol::{Ask, DealMode, Decision, HandRecord, Name, Turn};
use cutcard_rules::{Card, Hand};

pub use self::simple::{Caller, Random};
pub use self::tight::Tight;

/// The limit on calls to [`Bot::decide`] in one turn. If every decision is refused, the bot checks
/// or folds.
pub const MAX_DECISION_ATTEMPTS: usize = 8;

/// Information about a hand other than its cards and chips.
#[derive(Clone, Debug)]
pub struct HandMetadata {
    /// The hand's number, from 1.
    pub number: u64,
    /// The players' names, from the button's left. They are untrusted text.
    pub names: Vec<Name>,
    /// The table's deal mode, or `None` in an unencrypted match.
    pub deal: Option<DealMode>,
}

/// One player's observation of a hand.
#[derive(Clone, Copy, Debug)]
pub struct Sight<'a> {
    /// The actions so far. It never holds another player's hidden card, and need not hold this
    /// player's.
    pub hand: &'a Hand,
    /// The player's index in `hand`, from 0 at the button's left.
    pub player: usize,
    /// The player's own cards, in the order of their slots.
    pub cards: &'a [Card],
    /// The hand's number, player names and deal mode.
    pub metadata: &'a HandMetadata,
}

impl Sight<'_> {
    /// Calls `callback` with the observation of `player`. `record` must include that player's
    /// cards.
    pub fn with_record<T>(
        record: &HandRecord,
        player: usize,
        callback: impl FnOnce(Sight<'_>) -> T,
    ) -> T {
        let names = record.players.iter().map(|player| player.name.clone()).collect();
        let metadata =
            &HandMetadata { number: record.number, names, deal: Some(record.table.settings.deal) };
        let cards: Vec<_> =
            record.hand.get_hole_cards(player).iter().filter_map(|hole| hole.card).collect();
        callback(Sight { hand: &record.hand, player, cards: &cards, metadata })
    }
}

/// The context of one decision.
#[derive(Clone, Copy, Debug)]
pub struct Spot<'a> {
    /// The deciding player's observation of the hand.
    pub sight: Sight<'a>,
    /// The kind of decision, with the exact legal choices.
    pub ask: &'a Ask,
    /// The time limit for all attempts in this turn together.
    pub clock: Duration,
    /// On a retry, the reason for which the previous decision was refused.
    pub refused: Option<&'a str>,
}

impl Spot<'_> {
    /// Calls [`Bot::decide`] with the context of `turn`.
    pub fn request_decision(turn: &Turn, refused: Option<&str>, bot: &mut dyn Bot) -> Decision {
        // A seat checks or folds automatically shortly before the turn times out, so the bot must
        // finish earlier.
        let turn_timeout = Duration::from_millis(turn.record.table.settings.timeouts.turn);
        let clock = turn_timeout - (turn_timeout / 3).min(Duration::from_secs(2));
        Sight::with_record(&turn.record, turn.player, |sight| {
            bot.decide(Spot { sight, ask: &turn.prompt, clock, refused })
        })
    }
}

/// A program that plays poker.
pub trait Bot: Send {
    /// Returns the decision for `spot`. If it is refused, this is called again with the reason, up
    /// to [`MAX_DECISION_ATTEMPTS`] times in total.
    fn decide(&mut self, spot: Spot<'_>) -> Decision;

    /// Receives the final observation of each hand that the bot was dealt.
    fn hand_ended(&mut self, _sight: Sight<'_>) {}

    /// Called before each batch of arena hands. If play depends only on the seed and the hands
    /// since, the match is reproducible on any number of threads. The seed reveals nothing about
    /// the cards.
    fn reseed(&mut self, _seed: u64) {}
}

/// Calls `attempt` until it succeeds. Its first argument is the previous refusal. After
/// [`MAX_DECISION_ATTEMPTS`] refusals, its second is the default decision to apply instead of the
/// bot's.
#[inline]
pub(crate) fn retry_decision(
    prompt: &Ask,
    mut attempt: impl FnMut(Option<&str>, Option<&Decision>) -> Result<(), String>,
) -> Result<(), String> {
    let mut refused = None;
    for _ in 0..MAX_DECISION_ATTEMPTS {
        match attempt(refused.as_deref(), None) {
            Ok(()) => return Ok(()),
            Err(reason) => refused = Some(reason),
        }
    }
    attempt(None, Some(&prompt.idle_decision()))
}
