//! The result of replaying an imported hand, and the steps that all importers share.

use cutcard_protocol::Verdict;
use cutcard_rules::{Card, Due, Game, Hand, Receiver, Setup};

use crate::amount::{Amount, ChipUnit};
use crate::error::{ActionError, ReplayError};

/// The result of applying one imported hand to the rules.
#[derive(Clone, Debug)]
pub struct Replay {
    /// `Invalid` if the hand is malformed, breaks a rule or records a different result.
    /// `Incomplete` if it stops early or lacks data.
    pub verdict: Verdict,
    /// The computed stacks, from the button's left, if the hand was played to its end.
    pub stacks: Option<Vec<Amount>>,
    /// The zero-based index of the first action that is malformed or illegal.
    pub action: Option<usize>,
    /// The reason why the hand is not valid.
    pub error: Option<ReplayError>,
    /// The text of `error`, or a note on a valid hand. It may quote the file.
    pub message: Option<String>,
    /// The name of the hand's table in a `.phhs` file, or its PokerStars number.
    pub hand: Option<String>,
    /// The game, if it could be parsed.
    pub game: Option<Game>,
    /// The players' names in the order of `stacks`, if the history has them.
    pub players: Vec<String>,
}

impl Replay {
    /// Calls `reader`, which fills in the replay up to the first error.
    pub(crate) fn from_reader(
        reader: impl FnOnce(&mut Replay) -> Result<(), ReplayError>,
    ) -> Replay {
        let mut replay = Replay {
            verdict: Verdict::Valid,
            stacks: None,
            action: None,
            error: None,
            message: None,
            hand: None,
            game: None,
            players: Vec::new(),
        };
        if let Err(error) = reader(&mut replay) {
            if let ReplayError::Action { index, .. } = error {
                replay.action = Some(index);
            }
            replay.verdict = error.get_verdict();
            replay.message = Some(error.to_string());
            replay.error = Some(error);
        }
        replay
    }

    /// Returns the name of `player`, or PHH's `p1`, `p2`… if the history has no names.
    pub fn get_player_name(&self, player: usize) -> String {
        self.players.get(player).cloned().unwrap_or_else(|| format!("p{}", player + 1))
    }

    /// Stores the final stacks of `hand`, or fails if it has not ended.
    pub(crate) fn record_final_stacks(
        &mut self,
        hand: &Hand,
        unit: ChipUnit,
    ) -> Result<(), ReplayError> {
        let (player, action) = match hand.get_due() {
            Due::Over => {
                self.stacks = Some(
                    (0..hand.player_count())
                        .map(|player| unit.to_amount(hand.get_stack(player)))
                        .collect(),
                );
                return Ok(());
            }
            Due::Bet(choices) => (choices.player, "bet"),
            Due::Discard { player } => (player, "discard"),
            Due::Show { player } => (player, "show or muck"),
            Due::Deal(_) | Due::RunOut => match hand.next_deal() {
                Some((Receiver::Player(player), _)) => (player, "be dealt"),
                _ => return Err(ReplayError::AwaitsBoard),
            },
        };
        Err(ReplayError::AwaitsPlayer { player: self.get_player_name(player), action })
    }
}

pub(crate) fn start_hand(setup: Setup, unit: ChipUnit) -> Result<Hand, ReplayError> {
    Hand::new(setup).map_err(|error| ReplayError::Setup { error, unit })
}

/// Unwraps the `cards` of a board, and fails if one is unknown.
pub(crate) fn require_known_board(cards: &[Option<Card>]) -> Result<Vec<Card>, ActionError> {
    cards.iter().copied().collect::<Option<_>>().ok_or(ActionError::UnknownBoardCard)
}
