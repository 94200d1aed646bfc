//! Replay of the dealer's prompts and the players' responses under the rules of no-limit hold'em.
//!
//! `bet` has two deviations that cost no chips, and are reported as notes: it gives the big blind
//! no option, and it prompts seats that have no decision to make. Seat 0 opens every street, even
//! heads-up.

use cutcard_rules::{Action, Card, Chips, Due, Hand, Receiver, RuleError, Setup};

use super::cards::Cards;
use super::evidence::Player;
use super::{Check, Findings, Game, Outcome};
use crate::pangea::payload::BettingState;

const ROUND_COUNT: usize = 4;

/// Why the replay stops.
type ReplayError = (Outcome, String);

fn build_rule_failure(message: String) -> ReplayError {
    (Outcome::Failed, message)
}

/// What a seat did with its turn.
#[derive(Clone, Copy, PartialEq)]
enum Move {
    Fold,
    Add(Chips),
}

struct Replay<'a> {
    game: &'a Game,
    findings: &'a mut Findings,
    /// Whether a response was so late that the dealer may have applied a timeout instead.
    is_ambiguous: bool,
}

/// The hand after all its bets, and after the showdown if the cards allow one.
pub(super) struct ReplayedHand {
    pub hand: Hand,
    /// As in [`Replay`].
    pub is_ambiguous: bool,
}

pub(super) fn replay_betting(
    game: &Game,
    cards: Option<Cards>,
    findings: &mut Findings,
) -> Option<ReplayedHand> {
    // Bets do not depend on the cards, so an unknown board is replaced by arbitrary cards.
    let known = cards.as_ref().and_then(|cards| cards.board);
    let board: Vec<Card> = known.map_or_else(|| Card::iter_all().take(5).collect(), Vec::from);
    let mut replay = Replay { game, findings, is_ambiguous: false };
    match replay.replay_bets(&board) {
        Ok(mut hand) => {
            if let Some(cards) = cards.filter(|_| known.is_some()) {
                play_showdown(&mut hand, &board, &cards.holes);
            }
            Some(ReplayedHand { hand, is_ambiguous: replay.is_ambiguous })
        }
        Err((outcome, message)) if replay.is_ambiguous => {
            findings.add_finding(
                Check::Bets,
                outcome.min(Outcome::Unchecked),
                format!("after a late answer, {message}"),
            );
            None
        }
        Err((outcome, message)) => {
            findings.add_finding(Check::Bets, outcome, message);
            None
        }
    }
}

impl<'a> Replay<'a> {
    fn replay_bets(&mut self, board: &[Card]) -> Result<Hand, ReplayError> {
        let mut hand = self.replay_blinds()?;
        for (turn, (_, prompt)) in self.game.prompts.iter().enumerate().skip(2) {
            self.advance_to_round(&mut hand, prompt.round.into(), board)?;
            let (player, chosen) = self.get_response(turn)?;
            let build_failure = |description: String| {
                build_rule_failure(format!("round {}, {player}: {description}", prompt.round))
            };
            let seat = prompt.current_turn;
            let choices =
                hand.get_choices().filter(|_| hand.is_live(seat) && hand.get_stack(seat) > 0);
            let Some(choices) = choices.filter(|_| hand.street() == usize::from(prompt.round))
            else {
                if let Move::Add(chips @ 1..) = chosen {
                    return Err(build_failure(format!("puts in {chips} with no turn to take")));
                }
                self.findings
                    .add_note(Check::Bets, format!("{player} was prompted with nothing to decide"));
                continue;
            };
            let stacks: Vec<i64> =
                (0..hand.player_count()).map(|seat| hand.get_stack(seat) as i64).collect();
            if prompt.player_funds != stacks {
                return Err(build_failure(format!(
                    "the dealer has stacks of {:?}, not {stacks:?}",
                    prompt.player_funds
                )));
            }
            let call = Action::Call { player: seat };
            let owed = choices.call.unwrap_or(0);
            let played = match chosen {
                Move::Fold => hand.apply(Action::Fold { player: seat }),
                Move::Add(chips) if chips == owed || choices.player != seat => hand.apply(call),
                Move::Add(chips) if chips < owed => {
                    return Err(build_failure(format!("puts in {chips} with {owed} to call")));
                }
                Move::Add(chips) => match hand
                    .apply(Action::Raise { player: seat, to: hand.get_bet(seat) + chips })
                {
                    // A raise that no opponent can call is a call, and the excess is returned.
                    Err(RuleError::NobodyToRaise) => hand.apply(call),
                    played => played,
                },
            };
            played.map_err(|error| match error {
                RuleError::OutOfTurn(_) => build_failure(format!(
                    "it was the turn of {}",
                    self.game.players[choices.player]
                )),
                error => build_failure(error.to_string()),
            })?;
        }
        self.game.ended.ok_or((Outcome::Unchecked, "the betting has not ended".into()))?;
        self.advance_to_round(&mut hand, ROUND_COUNT, board)?;
        Ok(hand)
    }

    /// The first two turns.
    fn replay_blinds(&mut self) -> Result<Hand, ReplayError> {
        let players = &self.game.players;
        let mut blinds = vec![0; players.len()];
        for (seat, name) in ["small_blind", "big_blind"].into_iter().enumerate() {
            let (_, prompt) = self
                .game
                .prompts
                .get(seat)
                .ok_or((Outcome::Unchecked, "the blinds are not in".into()))?;
            let requested = Chips::try_from(prompt.min_amount).ok();
            let requested =
                requested.filter(|_| prompt.action == name && prompt.current_turn == seat);
            blinds[seat] = requested.ok_or_else(|| {
                build_rule_failure(format!("the dealer did not ask seat {seat} for the {name}"))
            })?;
            match self.get_response(seat)? {
                (player, Move::Fold) => {
                    return Err((Outcome::Unchecked, format!("{player} posted no blind")));
                }
                (player, Move::Add(chips))
                    if chips as i64 != prompt.min_amount.min(player.stake) =>
                {
                    return Err(build_rule_failure(format!(
                        "{player} posted {chips} for a blind of {}",
                        prompt.min_amount
                    )));
                }
                _ => {}
            }
        }
        let stacks = players.iter().map(|player| player.stake.try_into().unwrap_or(0)).collect();
        let setup = Setup { stacks, min_bet: blinds[1], blinds, ..Setup::default() };
        Hand::new(setup).map_err(|error| {
            build_rule_failure(format!("no hand can start from the table's figures: {error}"))
        })
    }

    /// Deals up to the betting of `round`, and fails if an earlier round is not finished.
    fn advance_to_round(
        &mut self,
        hand: &mut Hand,
        round: usize,
        board: &[Card],
    ) -> Result<(), ReplayError> {
        while hand.street() <= round {
            match hand.get_due() {
                Due::Deal(_) => deal_pending_cards(hand, board)
                    .map_err(|error| build_rule_failure(error.to_string()))?,
                Due::Bet(choices) if hand.street() < round => {
                    let street = hand.street();
                    let player = &self.game.players[choices.player];
                    if (street, choices.player, choices.call) != (0, 1, Some(0)) {
                        return Err(build_rule_failure(format!(
                            "the dealer ended round {street} before {player} had acted"
                        )));
                    }
                    self.findings
                        .add_note(Check::Bets, format!("{player} got no option as the big blind"));
                    hand.apply(Action::Call { player: 1 })
                        .map_err(|error| build_rule_failure(error.to_string()))?;
                }
                _ => break,
            }
        }
        Ok(())
    }

    /// Returns the response to the prompt of `turn`, or a fold if the player timed out.
    fn get_response(&mut self, turn: usize) -> Result<(&'a Player, Move), ReplayError> {
        let game = self.game;
        let prompt = &game.prompts[turn].1;
        let next = game.prompts.get(turn + 1);
        let seat = prompt.current_turn;
        let player = game
            .players
            .get(seat)
            .ok_or_else(|| build_rule_failure(format!("the dealer prompted seat {seat}")))?;
        let build_failure = |description: String| {
            build_rule_failure(format!("round {}, {player}: {description}", prompt.round))
        };
        if player.address.is_none() {
            return Err((Outcome::Unchecked, format!("the answers of {player} were not found")));
        }
        let deadline = prompt.turn_start_block.saturating_add(prompt.timeout_blocks);
        let Some((height, response)) =
            player.responses.get(&(prompt.round, prompt.turn_start_time))
        else {
            let next_height = next.map(|(height, _)| *height).or(game.ended);
            if next_height.ok_or((Outcome::Unchecked, format!("{player} is still to act")))?
                < deadline
            {
                return Err(build_failure(
                    "the dealer went on with no answer, before the timeout".into(),
                ));
            }
            self.findings
                .add_note(Check::Bets, format!("{player} timed out in round {}", prompt.round));
            return Ok((player, Move::Fold));
        };
        let recorded = next.filter(|(_, next)| {
            next.round == prompt.round && next.last_action_player == Some(seat as i32)
        });
        let folded = recorded.map(|(_, next)| next.last_action_str.as_deref() == Some("fold"));
        match (response.action.as_str(), folded, *height >= deadline) {
            ("fold", ..) | (_, Some(true), true) => return Ok((player, Move::Fold)),
            (action, Some(true), false) => {
                return Err(build_failure(format!(
                    "the dealer took a timely `{action}` for a fold"
                )));
            }
            (_, None, true) => self.is_ambiguous = true,
            _ => {}
        }
        let chips = compute_added_chips(prompt, &response.action, response.amount);
        Ok((
            player,
            Move::Add(chips.ok_or_else(|| {
                build_failure(format!("`{}` of {} is no bet", response.action, response.amount))
            })?),
        ))
    }
}

/// Returns the chips that `bet`'s dealer deducts for `action` with `amount`.
fn compute_added_chips(prompt: &BettingState, action: &str, amount: i64) -> Option<Chips> {
    let stack = *prompt.player_funds.get(prompt.current_turn)?;
    let chips = match action {
        "check" => 0,
        "allin" => stack,
        "call" if amount <= stack => prompt.min_amount,
        "call" | "bet" | "raise" | "small_blind" | "big_blind" => amount,
        _ => return None,
    };
    chips.min(stack).try_into().ok()
}

fn deal_pending_cards(hand: &mut Hand, board: &[Card]) -> Result<(), RuleError> {
    hand.apply(match hand.next_deal() {
        Some((Receiver::Player(player), count)) => {
            Action::DealHole { player, cards: vec![None; count] }
        }
        next => {
            let count = next.map_or(0, |(_, count)| count);
            Action::DealBoard {
                cards: board.iter().copied().skip(hand.board().len()).take(count).collect(),
            }
        }
    })
}

/// Shows the live hands and runs the board out, as far as the cards were reported.
fn play_showdown(hand: &mut Hand, board: &[Card], holes: &[Option<[Card; 2]>]) {
    for (player, hole) in holes.iter().enumerate() {
        if let Some(hole) = hole.filter(|_| hand.is_live(player) && !hand.is_over()) {
            hand.apply(Action::Show { player, cards: hole.map(Some).into() }).ok();
        }
    }
    while matches!(hand.get_due(), Due::Deal(_)) && deal_pending_cards(hand, board).is_ok() {}
}
