//! The JSON messages of the bot protocol, and their schema.

use cutcard_protocol::{Ask, DealMode, Decision, Name};
use cutcard_rules::{Card, HandView, Move, Setup, Step};
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::{Deserialize, Serialize};

use crate::Sight;

/// The protocol version. It increases when a field is removed or changes meaning, but not when one
/// is added.
pub const VERSION: u32 = 1;

/// A message from Cutcard to the program. Ignore any unknown `type` or field.
#[derive(Serialize, JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub(super) enum ToBot<'a> {
    /// The first message.
    Hello {
        /// The protocol's version.
        version: u32,
    },
    /// Starts a batch of arena hands. Seed any randomness with it to make the match reproducible.
    Seed {
        /// An integer below 2^53 that reveals nothing about the cards.
        seed: u64,
    },
    /// Requests a decision. This is the only message that needs a reply.
    Turn {
        /// The value to repeat in the reply.
        id: u64,
        /// The kind of decision, with the exact legal choices.
        ask: &'a Ask,
        /// The remaining time for the reply, in milliseconds.
        clock_ms: u64,
        /// On a retry, the reason for which the previous reply was refused.
        refused: Option<&'a str>,
        /// The players' names, from the button's left. They are untrusted text.
        #[schemars(with = "Vec<String>")]
        names: &'a [Name],
        #[serde(flatten)]
        hand_view: &'a BotHandView,
    },
    /// Reports the end of a hand.
    End {
        /// Your net result in chips, negative for a loss.
        net: i64,
        /// The players' names, from the button's left. They are untrusted text.
        #[schemars(with = "Vec<String>")]
        names: &'a [Name],
        #[serde(flatten)]
        hand_view: &'a BotHandView,
    },
}

/// The program's reply to a turn.
#[derive(Deserialize, JsonSchema)]
pub(super) struct FromBot {
    /// The turn's `id`.
    pub id: u64,
    #[serde(flatten)]
    pub decision: Decision,
}

/// One player's view of a hand. It contains no text from other players.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct BotHandView {
    /// The hand's number, from 1.
    pub hand: u64,
    /// The table's deal mode, or null with `--deal plain`.
    pub deal: Option<DealMode>,
    /// Your player index, from 0 at the button's left. The last player has the button.
    pub you: usize,
    /// Your cards, in the order of their slots.
    pub cards: Vec<Card>,
    /// The stacks and forced bets that the hand began with.
    pub setup: Setup,
    /// The current state of the hand. A hidden card is null.
    pub view: HandView,
    /// Every move so far. The cards that were dealt are in `view`.
    pub history: Vec<Step>,
}

impl BotHandView {
    /// Returns the player's net result in the hand so far.
    pub fn compute_net(&self) -> i64 {
        self.view.players[self.you].stack as i64 - self.setup.stacks[self.you] as i64
    }
}

impl From<Sight<'_>> for BotHandView {
    fn from(Sight { hand, player, cards, metadata }: Sight<'_>) -> Self {
        let mut view = hand.build_view_for(Some(player));
        let player_view = &mut view.players[player];
        player_view.hole.iter_mut().zip(cards).for_each(|(hole, &card)| hole.card = Some(card));
        if player_view.holding.is_none() && hand.is_live(player) && !cards.is_empty() {
            player_view.holding = Some(hand.describe_holding(cards));
        }
        Self {
            hand: metadata.number,
            deal: metadata.deal,
            you: player,
            cards: cards.to_vec(),
            setup: hand.setup().clone(),
            view,
            history: hand.steps().iter().filter(|step| step.kind != Move::Deal).copied().collect(),
        }
    }
}

/// Builds the protocol's JSON Schema. Messages match `#/$defs/ToBot`, and replies
/// `#/$defs/FromBot`.
pub fn build_schema() -> serde_json::Value {
    let mut generator = SchemaSettings::draft2020_12().into_generator();
    let lines = [generator.subschema_for::<ToBot>(), generator.subschema_for::<FromBot>()];
    serde_json::json!({
        "$schema": generator.settings().meta_schema,
        "title": format!("A line of Cutcard's bot protocol, version {VERSION}"),
        "anyOf": lines,
        "$defs": generator.take_definitions(true),
    })
}
