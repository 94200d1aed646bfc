//! One hand, from the forced bets to the awards.

mod betting;
mod boards;
mod dealing;
mod named_cards;
mod player;
mod pots;
mod record;
mod showdown;
mod view;

use std::sync::Arc;

use crate::rule_error::ExpectedAction;
use crate::{
    Action, Card, Chips, Dealing, Due, Game, MAX_PLAYERS, RuleError, Setup, SetupError, Street,
};
use betting::BettingRound;
use boards::Boards;
use dealing::Deck;
pub use player::{HoleCard, Status};
use player::{Player, PlayerSet};
pub use pots::{Award, Half, Outcome, Pot, Returned, SidePot};
pub use record::{Move, Posted, Step};
pub use view::{HandView, PlayerView};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Phase {
    Discard,
    Deal,
    Bet,
    Showdown,
    Over,
}

/// A hand of any game. A down card may stay unknown until it is shown.
///
/// Call [`get_due`](Hand::get_due) for the required action, and [`apply`](Hand::apply) to perform
/// it. A query with an out-of-range player index treats that player as folded, with no chips or
/// cards.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hand {
    setup: Arc<Setup>,
    players: [Player; MAX_PLAYERS],
    /// The players who can still win.
    live: PlayerSet,
    /// The live players who are not all-in.
    with_chips: PlayerSet,
    /// The players who have yet to bet, discard or be dealt in this phase.
    waiting: PlayerSet,
    phase: Phase,
    street: u8,
    round: BettingRound,
    deck: Deck,
    boards: Boards,
    /// Untrimmed antes and dead blinds, which belong to the main pot.
    dead_chips: Chips,
    /// The number of folds, mucks and forfeits so far. It orders the players' exits.
    exit_count: u8,
    actions: Vec<Action>,
    steps: Vec<Step>,
    returned: Vec<Returned>,
    outcome: Option<Outcome>,
}

impl Hand {
    /// Starts a hand, with its antes and blinds posted.
    pub fn new(setup: Setup) -> Result<Hand, SetupError> {
        setup.check_consistency()?;
        let everyone = PlayerSet::from_count(setup.stacks.len());
        let mut hand = Hand {
            players: [Player::default(); MAX_PLAYERS],
            live: everyone,
            with_chips: everyone,
            waiting: PlayerSet::NONE,
            phase: Phase::Deal,
            street: 0,
            round: BettingRound::default(),
            deck: Deck::new(setup.game),
            boards: Boards::default(),
            dead_chips: 0,
            exit_count: 0,
            actions: Vec::new(),
            steps: Vec::new(),
            returned: Vec::new(),
            outcome: None,
            setup: Arc::new(setup),
        };
        hand.post_forced_bets();
        hand.open_street(0);
        Ok(hand)
    }

    /// Returns the next action that the hand requires.
    pub fn get_due(&self) -> Due {
        match self.phase {
            Phase::Deal if self.is_run_out() => Due::RunOut,
            Phase::Deal => Due::Deal(self.list_pending_deals()),
            Phase::Bet => Due::Bet(self.compute_choices(self.round.turn)),
            Phase::Discard => Due::Discard { player: self.waiting.find_next_from(0) },
            Phase::Showdown => Due::Show {
                player: self.get_untabled_players().find_next_from(self.round.aggressor),
            },
            Phase::Over => Due::Over,
        }
    }

    /// Applies `action`. On an error, the hand is unchanged.
    pub fn apply(&mut self, action: Action) -> Result<(), RuleError> {
        self.dispatch_action(action)
    }

    /// Equivalent to [`Hand::apply`] with [`Action::Call`], but specialized, because that is the
    /// most frequent action.
    pub fn check_or_call(&mut self, player: usize) -> Result<(), RuleError> {
        self.dispatch_action(Action::Call { player })
    }

    #[inline(always)]
    fn dispatch_action(&mut self, action: Action) -> Result<(), RuleError> {
        let street = self.street;
        let run = self.boards.runs.get_current();
        let mut step = match action {
            // A live player may show even after the hand has ended.
            Action::Show { player, ref cards } => self.apply_show(player, cards),
            _ if self.phase == Phase::Over => Err(RuleError::Over),
            Action::DealHole { player, ref cards } => self.deal_hole(player, cards),
            Action::DealBoard { ref cards } => self.deal_board(cards),
            Action::BringIn { player } => self.apply_bring_in(player),
            Action::Fold { player } => self.apply_fold(player),
            Action::Call { player } => self.apply_call(player),
            Action::Raise { player, to } => self.apply_raise(player, to),
            Action::Discard { player, slots } => self.apply_discard(player, slots),
            Action::Muck { player } => self.apply_muck(player),
            Action::Forfeit { ref players } => self.apply_forfeit(players),
            Action::Redeal => Ok(self.apply_redeal()),
            Action::RunTwice => self.apply_run_twice(),
        }?;
        step.street = street;
        step.run = run;
        self.record_action(action, step);
        self.advance_phase();
        Ok(())
    }

    /// The setup from which the hand started.
    pub fn setup(&self) -> &Setup {
        &self.setup
    }

    /// Returns the game of the setup.
    #[inline]
    pub fn get_game(&self) -> Game {
        self.setup.game
    }

    /// The number of players dealt in.
    #[inline]
    pub fn player_count(&self) -> usize {
        self.setup.stacks.len()
    }

    /// The current street, as an index into [`Game::get_streets`].
    #[inline]
    pub fn street(&self) -> usize {
        usize::from(self.street)
    }

    /// Whether the pots have been awarded.
    #[inline]
    pub fn is_over(&self) -> bool {
        self.phase == Phase::Over
    }

    /// Whether the player has neither folded, mucked nor forfeited.
    pub fn is_live(&self, player: usize) -> bool {
        self.live.contains(player)
    }

    /// Whether the player is live and has shown every card.
    pub fn is_tabled(&self, player: usize) -> bool {
        self.is_live(player) && self.players[player].tabled
    }

    /// Returns the chips that `player` has behind. After the hand has ended, they include winnings.
    pub fn get_stack(&self, player: usize) -> Chips {
        self.players.get(player).map_or(0, |player| player.stack)
    }

    /// The player's bet on this street.
    pub fn get_bet(&self, player: usize) -> Chips {
        self.players.get(player).map_or(0, |player| player.bet)
    }

    /// The total of all pots and current bets. After the hand has ended, the total that was
    /// awarded.
    pub fn pot(&self) -> Chips {
        self.dead_chips
            + self
                .get_dealt_players()
                .iter()
                .map(|player| player.collected + player.bet)
                .sum::<Chips>()
    }

    /// Returns the cards of `player`. For a player who is out, these are the last cards held.
    pub fn get_hole_cards(&self, player: usize) -> &[HoleCard] {
        self.players.get(player).map_or(&[], Player::get_hole_cards)
    }

    /// The board, or the first of two. In stud, the shared card if there is one.
    pub fn board(&self) -> &[Card] {
        self.boards.get_cards(0)
    }

    /// The whole second board, with the cards that it shares with the first, if the hand is run
    /// twice.
    pub fn second_board(&self) -> Option<&[Card]> {
        self.boards.runs.is_twice().then(|| self.boards.get_cards(1))
    }

    /// The result, or `None` until the hand has ended.
    pub fn outcome(&self) -> Option<&Outcome> {
        self.outcome.as_ref()
    }

    fn get_dealt_players(&self) -> &[Player] {
        &self.players[..self.player_count()]
    }

    fn current_street(&self) -> &'static Street {
        &self.get_game().get_streets()[self.street()]
    }

    fn is_last_street(&self) -> bool {
        self.street() + 1 == self.get_game().get_streets().len()
    }

    /// Checks that the player exists and is live.
    #[inline]
    fn check_live(&self, player: usize) -> Result<(), RuleError> {
        match self.is_live(player) {
            true => Ok(()),
            false if player < self.player_count() => Err(RuleError::NotLive),
            false => Err(RuleError::NoSuchPlayer { players: self.player_count() }),
        }
    }

    /// Returns the error for an action other than the one that is due.
    fn build_out_of_turn_error(&self) -> RuleError {
        RuleError::OutOfTurn(match self.phase {
            Phase::Deal => ExpectedAction::Deal(self.next_receiver()),
            Phase::Bet => ExpectedAction::Bet(self.round.turn),
            Phase::Discard => ExpectedAction::Discard(self.waiting.find_next_from(0)),
            Phase::Showdown => ExpectedAction::Show,
            Phase::Over => return RuleError::Over,
        })
    }

    fn apply_forfeit(&mut self, players: &[usize]) -> Result<Step, RuleError> {
        if players.is_empty() {
            return Err(RuleError::EmptyForfeit);
        }
        if players.iter().any(|&player| player >= self.player_count()) {
            return Err(RuleError::NoSuchPlayer { players: self.player_count() });
        }
        let leavers = self.get_untabled_players().filter_by(|player| players.contains(&player));
        if !leavers.is_empty() {
            self.remove_players(leavers, Status::Forfeited);
            self.update_shared_card();
        }
        Ok(Step::new(Move::Forfeit, None))
    }

    /// Removes the live players in `leavers` from the hand, all with the same exit order.
    fn remove_players(&mut self, leavers: PlayerSet, status: Status) {
        self.exit_count += 1;
        for player in leavers.iter() {
            self.players[player].exit = Some((self.exit_count, status));
            self.live.remove(player);
            self.with_chips.remove(player);
            self.waiting.remove(player);
        }
    }

    fn open_street(&mut self, street: u8) {
        self.street = street;
        self.phase = Phase::Deal;
        match self.current_street().dealing {
            Dealing::Hole(faces) => {
                self.waiting = self.live;
                self.live.iter().for_each(|player| self.players[player].owed = faces.len() as u8);
                self.update_shared_card();
            }
            Dealing::Board(count) => self.boards.owed = count,
            Dealing::Draw => {
                self.phase = Phase::Discard;
                self.waiting = self.live;
            }
        }
    }

    /// Advances through the phases until an action is required or the hand ends.
    fn advance_phase(&mut self) {
        loop {
            match self.phase {
                Phase::Over => return,
                _ if !self.live.has_multiple() => self.finish_hand(),
                Phase::Discard if self.waiting.is_empty() => {
                    self.phase = Phase::Deal;
                    self.waiting = self.live.filter_by(|p| self.players[p].owed > 0);
                }
                Phase::Deal if self.waiting.is_empty() && self.boards.owed == 0 => {
                    self.open_round()
                }
                Phase::Bet => {
                    if self.advance_turn() {
                        return;
                    }
                    self.close_street();
                }
                Phase::Showdown if self.get_untabled_players().is_empty() => self.finish_hand(),
                _ => return,
            }
        }
    }

    fn close_street(&mut self) {
        self.collect_bets();
        if !self.is_last_street() {
            self.open_street(self.street + 1);
        } else if let Some(street) = self.boards.runs.start_second() {
            self.open_street(street);
        } else {
            self.phase = Phase::Showdown;
        }
    }
}
