//! A finished hand in a form that a client can store, list, export and replay without its ledger.

use cutcard_presentation::{
    CheckCount, DisplayedHand, TextLine, UNKNOWN_PLAYER, count_checks, describe_action,
    describe_awards, describe_record_awards,
};
use cutcard_protocol::{Entry, HandRecord, Millis, Name};
use cutcard_rules::{Action, Hand, HandView, RuleError, Setup, SetupError};
use serde::{Deserialize, Serialize};

use crate::{phh, pokerstars};

/// A finished hand. Browsers store its JSON, so a serialized field keeps its name and type.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct HandSummary {
    /// The final state of the hand.
    #[serde(flatten)]
    pub end: DisplayedHand,
    /// The awards and the checks.
    #[serde(flatten)]
    pub details: HandDetails,
    /// When the hand began, by the host's clock.
    pub time: Millis,
    /// The number of seats at the table.
    #[serde(rename = "seats")]
    pub seat_count: u8,
    /// Each player's change of stack, in the order of `players`.
    pub nets: Vec<i64>,
    /// The hand in PHH format.
    pub phh: String,
    /// The hand in PokerStars format.
    pub pokerstars: String,
    /// The input of a replay.
    #[serde(rename = "script")]
    pub replay_data: ReplayData,
}

/// The fields of a [`HandSummary`] that release 0.1.0 stored only as sentences.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct HandDetails {
    /// Who won each pot, and with which cards.
    pub award_lines: Vec<TextLine>,
    /// The checks that the hand passed.
    pub check_counts: Vec<CheckCount>,
}

impl HandSummary {
    /// Summarizes `record`, given the verified `entries` of its page.
    pub fn new(record: &HandRecord, entries: &[Entry]) -> Self {
        let hand = &record.hand;
        let compute_net = |(player, &starting_stack): (usize, &u64)| {
            hand.get_stack(player) as i64 - starting_stack as i64
        };
        Self {
            end: record.into(),
            details: HandDetails {
                award_lines: describe_record_awards(record),
                check_counts: count_checks(entries),
            },
            time: record.time,
            seat_count: record.table.settings.seats,
            nets: hand.setup().stacks.iter().enumerate().map(compute_net).collect(),
            phh: phh::format_hand(record),
            pokerstars: pokerstars::format_hand(record),
            replay_data: ReplayData {
                names: record.players.iter().map(|player| player.name.clone()).collect(),
                setup: hand.setup().clone(),
                actions: hand.actions().to_vec(),
            },
        }
    }
}

/// The player names, the setup and the actions of a hand.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(type = "unknown"))]
pub struct ReplayData {
    names: Vec<Name>,
    setup: Setup,
    actions: Vec<Action>,
}

/// Why the rules reject a [`ReplayData`].
#[derive(Debug, thiserror::Error)]
pub enum ReplayDataError {
    /// No hand can start from its setup.
    #[error(transparent)]
    Setup(#[from] SetupError),
    /// One of its actions is illegal.
    #[error(transparent)]
    Action(#[from] RuleError),
}

/// One step of a replay.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Frame {
    /// The description of the step.
    pub caption: TextLine,
    /// The state of the hand after the step.
    pub play: HandView,
}

impl ReplayData {
    fn get_name(&self, player: usize) -> &str {
        self.names.get(player).map_or(UNKNOWN_PLAYER, Name::as_str)
    }

    /// Replays the hand from its forced bets to its end. A round of hole cards is one frame.
    pub fn build_frames(&self) -> Result<Vec<Frame>, ReplayDataError> {
        let mut hand = Hand::new(self.setup.clone())?;
        let caption = TextLine::from_text("The forced bets are in");
        let mut frames = vec![Frame { caption, play: hand.build_view() }];
        for (index, action) in self.actions.iter().enumerate() {
            hand.apply(action.clone())?;
            let effect = &hand.steps()[index];
            let name = effect.player.map_or(UNKNOWN_PLAYER, |player| self.get_name(player));
            let caption = match (action, self.actions.get(index + 1)) {
                (Action::DealHole { .. }, Some(Action::DealHole { .. })) => continue,
                (Action::DealHole { .. }, _) => TextLine::from_text("The cards are dealt"),
                // Apart from a deal, only a timeout has no description.
                _ => describe_action(name, action, effect)
                    .unwrap_or_else(|| TextLine::from_text("The host records a timeout")),
            };
            frames.push(Frame { caption, play: hand.build_view() });
        }
        Ok(frames)
    }

    /// Rebuilds the details of a stored summary, given the verified `entries` of its page.
    pub fn rebuild_details(&self, entries: &[Entry]) -> Result<HandDetails, ReplayDataError> {
        let mut hand = Hand::new(self.setup.clone())?;
        for action in &self.actions {
            hand.apply(action.clone())?;
        }
        Ok(HandDetails {
            award_lines: describe_awards(&hand, &|player| self.get_name(player)),
            check_counts: count_checks(entries),
        })
    }
}
