//! A model's seat. It runs in its own task, so shuffles and shares do not wait for the model.

use std::time::Duration;

use cutcard_client::exec::BotHandView;
use cutcard_client::{Error, ExitReason, Lock, Regular, Session, SessionEvent, Sight};
use cutcard_protocol::{Ask, ChatText, Decision, Event, Hash, Notice, Output, Request};
use tokio::sync::{mpsc, oneshot, watch};

use crate::state::{ChatMessage, FinishedHand, Occupant, PendingTurn, State, Status};

/// The most characters of a message that a model is state_sender.
const MAX_MESSAGE_CHARS: usize = 600;

/// A tool call that the seat's task executes.
pub enum SeatCommand {
    Act {
        turn: u64,
        decision: Decision,
    },
    Chat(ChatText),
    /// The model waits for a turn, so a seat that is away sits in again.
    MarkPresent,
    Leave,
}

type CommandResult = Result<(), String>;

/// Sends commands to a seat's task, and reads the state that it publishes.
#[derive(Clone)]
pub struct SeatHandle {
    commands: mpsc::UnboundedSender<(SeatCommand, oneshot::Sender<CommandResult>)>,
    state: watch::Receiver<State>,
}

impl SeatHandle {
    /// Starts the task, which holds the identity's lock until it has left the table.
    pub fn spawn_actor(session: Session, regular: Regular, lock: Lock) -> Self {
        let (commands, receiver) = mpsc::unbounded_channel();
        let (state_sender, state) = watch::channel(State::default());
        let mut actor = SeatActor {
            session,
            regular,
            state: State::default(),
            state_sender,
            turn_number: 0,
            turn_id: None,
            phase: SeatPhase::Joining,
        };
        tokio::spawn(async move {
            let result = actor.run_event_loop(receiver).await;
            let (state_sender, state) = actor.into_final_state(result);
            drop(lock);
            state_sender.send_replace(state);
        });
        Self { commands, state }
    }

    /// Executes `command`. The published state then includes its effect.
    pub async fn send_command(&self, command: SeatCommand) -> CommandResult {
        let (reply, outcome) = oneshot::channel();
        let _ = self.commands.send((command, reply));
        outcome.await.unwrap_or_else(|_| Err("you are no longer at this table".into()))
    }

    pub fn get_state(&self) -> State {
        self.state.borrow().clone()
    }

    /// Returns the state once its status satisfies `predicate` or is final, or after `timeout`.
    pub async fn wait_for_state(
        &self,
        timeout: Duration,
        predicate: impl Fn(Status) -> bool,
    ) -> State {
        let mut state = self.state.clone();
        let changed = async {
            state.wait_for(|state| predicate(state.status) || state.status.is_final()).await.is_ok()
        };
        let _ = tokio::time::timeout(timeout, changed).await;
        self.get_state()
    }
}

#[derive(Clone, Copy, PartialEq)]
enum SeatPhase {
    /// The seat request is not logged yet.
    Joining,
    Playing,
    /// The model missed a turn, and has made no call since.
    Away,
    Leaving,
}

struct SeatActor {
    session: Session,
    regular: Regular,
    state: State,
    state_sender: watch::Sender<State>,
    /// The number of the last turn. A model repeats a number more reliably than a hash.
    turn_number: u64,
    turn_id: Option<Hash>,
    phase: SeatPhase,
}

impl SeatActor {
    async fn run_event_loop(
        &mut self,
        mut commands: mpsc::UnboundedReceiver<(SeatCommand, oneshot::Sender<CommandResult>)>,
    ) -> Result<ExitReason, Error> {
        let mut changed = false;
        loop {
            // The state is published only once the seat has no more output.
            let command = async { if changed { None } else { Some(commands.recv().await) } };
            changed = match self.session.next_output_or(command).await? {
                SessionEvent::Output(output) => {
                    self.handle_output(output);
                    true
                }
                SessionEvent::Other(None) => {
                    self.publish_state();
                    if let Some(exit_reason) = self.regular.get_exit_reason(self.session.seat_mut())
                    {
                        return self.session.persist_changes().await.map(|()| exit_reason);
                    }
                    false
                }
                SessionEvent::Other(Some(None)) => return Ok(ExitReason::Done),
                SessionEvent::Other(Some(Some((command, reply)))) => {
                    let outcome = self.handle_command(command);
                    self.publish_state();
                    let _ = reply.send(outcome);
                    true
                }
            };
        }
    }

    /// Closes the session, so that the seat can be taken again, and returns the final state.
    fn into_final_state(
        mut self,
        result: Result<ExitReason, Error>,
    ) -> (watch::Sender<State>, State) {
        self.state.turn = None;
        self.state.hand = None;
        self.state.status = match result.and_then(ExitReason::into_result) {
            Ok(()) => Status::Left,
            Err(error) => {
                let status = if matches!(error, Error::Misbehavior { .. }) {
                    Status::Alarm
                } else {
                    Status::Failed
                };
                self.add_message(format!("{:#}", anyhow::Error::from(error)));
                status
            }
        };
        (self.state_sender, self.state)
    }

    fn add_message(&mut self, message: String) {
        self.state.untrusted.0.messages.push(message.chars().take(MAX_MESSAGE_CHARS).collect());
    }

    fn handle_output(&mut self, output: Output) {
        // The seating policy would sit an absent model in again, so it sees only what it counts.
        let is_counted = matches!(
            output,
            Output::Event(Event::HandBegan(_) | Event::TimedOut { .. })
                | Output::Notice(Notice::SuspiciousTimeout { .. })
        );
        if self.phase != SeatPhase::Away || is_counted {
            self.regular.handle_output(self.session.seat_mut(), &output);
        }
        match output {
            Output::Decide(turn)
                if turn.prompt == Ask::Offer || self.phase == SeatPhase::Leaving =>
            {
                self.apply_default_decision()
            }
            Output::Event(Event::HandEnded(record)) => {
                if let Some(player) = record.find_player_index(self.session.seat_mut().id()) {
                    let hand_view =
                        Sight::with_record(&record, player, |sight| BotHandView::from(sight));
                    let net = hand_view.compute_net();
                    let seats = record.players.iter().map(|player| player.seat + 1).collect();
                    self.state.last_hand = Some(FinishedHand { net, seats, hand_view });
                    self.state.hands_played += 1;
                    self.state.net += net;
                }
            }
            Output::Notice(Notice::Chat { author, text, .. }) => {
                let seat = self
                    .session
                    .seat_mut()
                    .get_table()
                    .and_then(|table| table.state().find_seat(author));
                self.state
                    .untrusted
                    .0
                    .chat
                    .push(ChatMessage { seat: seat.map(|seat| seat + 1), text });
            }
            Output::Notice(Notice::Idle(_)) if self.phase != SeatPhase::Leaving => {
                self.phase = SeatPhase::Away;
                self.state.missed_turns += 1;
            }
            Output::Notice(Notice::Logged(Request::Sit(_))) if self.phase == SeatPhase::Joining => {
                self.phase = SeatPhase::Playing
            }
            Output::Notice(Notice::CaughtUp | Notice::Logged(_)) => {}
            Output::Notice(notice) => {
                self.add_message(cutcard_presentation::Text(&notice).to_string())
            }
            Output::Reconnect(reason) => self.add_message(format!("{reason}; reconnecting")),
            _ => {}
        }
    }

    /// Makes the least costly decision, if one is due.
    fn apply_default_decision(&mut self) {
        if let Some(turn) = self.session.seat_mut().get_turn() {
            // If this fails, the turn is asked again on a new connection.
            let _ = self.session.apply_decision(turn.id, &turn.prompt.idle_decision());
        }
    }

    fn handle_command(&mut self, command: SeatCommand) -> CommandResult {
        if self.phase == SeatPhase::Away {
            self.phase = SeatPhase::Playing;
            self.regular.handle_output(self.session.seat_mut(), &Output::Notice(Notice::CaughtUp));
        }
        match command {
            SeatCommand::Act { turn, decision } => {
                let due = self.turn_id.filter(|_| self.turn_number == turn);
                let due =
                    due.ok_or_else(|| format!("turn {turn} is not due; call wait_for_turn"))?;
                self.session
                    .apply_decision(due, &decision)
                    .map_err(|refusal| refusal.format_message())?;
            }
            SeatCommand::Chat(_) if !self.session.seat_mut().is_caught_up() => {
                return Err("the table is not connected".into());
            }
            SeatCommand::Chat(text) => self.session.seat_mut().send_chat(text, &mut rand::rng()),
            SeatCommand::MarkPresent => {}
            SeatCommand::Leave => {
                self.phase = SeatPhase::Leaving;
                self.regular.request_leave(self.session.seat_mut());
                self.apply_default_decision();
            }
        }
        Ok(())
    }

    fn publish_state(&mut self) {
        let view = self.session.build_view();
        let seat = self.session.seat_mut();
        let state = &mut self.state;
        if let Some(view) = view {
            state.turn = seat.get_turn().filter(|turn| turn.prompt != Ask::Offer).map(|turn| {
                self.turn_number += u64::from(self.turn_id != Some(turn.id));
                self.turn_id = Some(turn.id);
                let hand_view =
                    Sight::with_record(&turn.record, turn.player, |sight| BotHandView::from(sight));
                PendingTurn {
                    id: self.turn_number,
                    ask: turn.prompt,
                    ends_at: seat.next_wakeup(),
                    hand_view,
                }
            });
            let hand = view.hand.filter(|hand| hand.play.outcome.is_none());
            let taken = || {
                view.seats.iter().zip(1..).filter_map(|(taken, seat)| Some((seat, taken.as_ref()?)))
            };
            state.untrusted.0.names_by_seat =
                taken().map(|(seat, occupant)| (seat, occupant.name.clone())).collect();
            let occupants = taken().map(|(seat, occupant)| Occupant {
                seat,
                you: occupant.id == view.you,
                kind: occupant.kind,
                stack: occupant.stack,
                sitting_out: occupant.sitting_out,
                player: hand.as_ref().and_then(|hand| {
                    hand.players.iter().position(|player| player.id == occupant.id)
                }),
            });
            state.seats = occupants.collect();
            state.status = match state.seats.iter().find(|occupant| occupant.you) {
                _ if !seat.is_live() => Status::Connecting,
                _ if self.phase == SeatPhase::Leaving => Status::Leaving,
                _ if state.turn.is_some() => Status::YourTurn,
                Some(Occupant { sitting_out: true, .. }) => Status::SittingOut,
                Some(_) => Status::Waiting,
                None if self.phase == SeatPhase::Joining => Status::Connecting,
                None => Status::WaitingForSeat,
            };
            state.hand = hand.filter(|_| state.turn.is_none()).map(|hand| hand.play);
            state.game = Some(view.game.get_name());
            state.stakes = Some(view.stakes);
            state.warning = view.warning;
        }
        self.state_sender.send_replace(self.state.clone());
    }
}
