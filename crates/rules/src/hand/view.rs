//! A serializable snapshot of a hand, for user interfaces and bots.

use serde::Serialize;

use super::{Hand, HoleCard, Move, Outcome, SidePot, Status, Step};
use crate::{Card, Chips, Due, Game};

/// The state of a hand as one viewer may see it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct HandView {
    /// The code of the game being played.
    pub game: Game,
    /// The name of the current street, such as "flop" or "fourth street".
    pub street: String,
    /// The board, or the first of two. In stud, the shared card if there is one.
    pub board: Vec<Card>,
    /// The whole second board, if the hand is run twice.
    pub second_board: Option<Vec<Card>>,
    /// The total of all pots and current bets.
    pub pot: Chips,
    /// The main pot and side pots, excluding this street's bets.
    pub pots: Vec<SidePot>,
    /// The players, from the button's left.
    pub players: Vec<PlayerView>,
    /// The next action that the hand requires.
    pub due: Due,
    /// The result, once the hand has ended.
    pub outcome: Option<Outcome>,
}

/// One player in a [`HandView`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct PlayerView {
    /// The chips behind.
    pub stack: Chips,
    /// The bet on this street.
    pub bet: Chips,
    /// Whether the player is active, all-in or out of the hand.
    pub status: Status,
    /// The player's cards.
    pub hole: Vec<HoleCard>,
    /// The name of the player's best hand, if the player is live and the viewer can see all the
    /// cards.
    pub holding: Option<String>,
    /// The player's last move on this street, or the fold that ended the player's hand.
    pub last_action: Option<Step>,
}

impl Hand {
    /// Returns a view with every known card. If that includes down cards, give players
    /// [`Hand::build_view_for`] instead.
    pub fn build_view(&self) -> HandView {
        self.build_view_with(|_| true)
    }

    /// Returns the view of player `viewer`, or of a spectator for `None`. Other players' down cards
    /// are hidden until they are shown.
    pub fn build_view_for(&self, viewer: Option<usize>) -> HandView {
        self.build_view_with(|player| Some(player) == viewer)
    }

    /// Names the best hand in `hole` and the current board, such as "pair of kings, ace kicker".
    pub fn describe_holding(&self, hole: &[Card]) -> String {
        self.get_game().describe_holding(hole, self.board())
    }

    /// Returns the status of `player`, or `Folded` for an out-of-range index.
    pub fn get_status(&self, player: usize) -> Status {
        match self.get_dealt_players().get(player) {
            Some(player) => match player.exit {
                Some((_, status)) => status,
                None if player.stack == 0 => Status::AllIn,
                None => Status::Active,
            },
            None => Status::Folded,
        }
    }

    fn build_view_with(&self, sees_down_cards: impl Fn(usize) -> bool) -> HandView {
        HandView {
            game: self.get_game(),
            street: self.current_street().name.to_owned(),
            board: self.board().to_vec(),
            second_board: self.second_board().map(<[Card]>::to_vec),
            pot: self.pot(),
            pots: self.side_pots(),
            players: (0..self.player_count())
                .map(|player| self.build_player_view(player, sees_down_cards(player)))
                .collect(),
            due: self.get_due(),
            outcome: self.outcome.clone(),
        }
    }

    fn build_player_view(&self, player: usize, sees_down_cards: bool) -> PlayerView {
        let redact = |hole: &HoleCard| HoleCard {
            card: hole.card.filter(|_| sees_down_cards || hole.is_public()),
            ..*hole
        };
        let hole: Vec<HoleCard> = self.get_hole_cards(player).iter().map(redact).collect();
        let cards: Option<Vec<Card>> = hole.iter().map(|hole| hole.card).collect();
        let last =
            self.steps.iter().rfind(|step| step.player == Some(player) && step.kind != Move::Deal);
        PlayerView {
            stack: self.get_stack(player),
            bet: self.get_bet(player),
            status: self.get_status(player),
            holding: cards
                .filter(|cards| self.is_live(player) && !cards.is_empty())
                .map(|cards| self.describe_holding(&cards)),
            hole,
            last_action: last
                .filter(|step| step.street == self.street || step.kind == Move::Fold)
                .copied(),
        }
    }
}
