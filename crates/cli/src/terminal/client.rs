//! The event loop of `cutcard play`: prints a session's outputs and applies the player's commands.

use std::collections::VecDeque;
use std::io::IsTerminal;
use std::ops::ControlFlow::{self, Break, Continue};
use std::time::Duration;

use anyhow::Context;
use cutcard_client::{Error, SeatRefusal, Session, SessionEvent};
use cutcard_presentation::{Text, View, format_event};
use cutcard_protocol::{
    Ask, Consent, Decision, Event, Kind, Name, Notice, Output, Request, SeatRequest, Turn,
};
use cutcard_rules::Chips;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::time::{Instant, sleep_until};

use super::command::{HELP, TerminalCommand};
use super::render::{format_prompt, render_table};
use crate::output;

/// How long before the turn times out the prompt is repeated.
const REMINDER_LEAD_TIME: Duration = Duration::from_secs(10);

/// How the player joins the table. `None` selects the default.
pub struct JoinOptions {
    pub name: Option<Name>,
    pub buy_in: Option<Chips>,
    pub seat_index: Option<u8>,
    pub is_observer: bool,
}

pub struct TerminalClient {
    options: JoinOptions,
    session: Session,
    /// Lines that a script sent before their turn. A person's early decision is rejected instead,
    /// because the table may change.
    queued_lines: VecDeque<String>,
    remind_at: Option<Instant>,
    is_caught_up: bool,
    is_leaving: bool,
    /// What the player was last asked to accept. `accept` applies to this, and not to a later
    /// change.
    displayed_consent: Option<Consent>,
    /// Whether the consent changed while it was displayed, so that an `accept` may have been typed
    /// for the previous value.
    has_consent_changed: bool,
}

enum Input {
    Line(String),
    Closed,
    Reminder,
}

/// Prints `text` with control characters escaped, because it may include text from the host.
fn print_message(text: impl ToString) -> anyhow::Result<()> {
    Ok(output::print_line(output::escape_controls(&text.to_string()))?)
}

fn print_prompt(view: &View) -> anyhow::Result<()> {
    format_prompt(view).map_or(Ok(()), print_message)
}

fn exit_if(condition: bool) -> ControlFlow<()> {
    if condition { Break(()) } else { Continue(()) }
}

impl TerminalClient {
    pub fn new(session: Session, options: JoinOptions) -> Self {
        Self {
            options,
            session,
            queued_lines: VecDeque::new(),
            remind_at: None,
            is_caught_up: false,
            is_leaving: false,
            displayed_consent: None,
            has_consent_changed: false,
        }
    }

    /// Runs until the player leaves or quits, or the table closes. The session is persisted even
    /// after an error.
    pub async fn run_until_exit(mut self) -> anyhow::Result<()> {
        let result = self.run_event_loop().await;
        self.session.persist_changes().await?;
        result
    }

    async fn run_event_loop(&mut self) -> anyhow::Result<()> {
        let mut lines = BufReader::new(tokio::io::stdin()).split(b'\n');
        let mut is_stdin_open = true;
        loop {
            let accepts_input = is_stdin_open && self.is_caught_up && self.queued_lines.is_empty();
            let remind_at = self.remind_at;
            let input = async {
                let reminder = sleep_until(remind_at.unwrap_or_else(Instant::now));
                tokio::select! {
                    line = lines.next_segment(), if accepts_input => match line {
                        Ok(Some(bytes)) => Input::Line(String::from_utf8_lossy(&bytes).into()),
                        Ok(None) | Err(_) => Input::Closed,
                    },
                    () = reminder, if remind_at.is_some() => Input::Reminder,
                    else => std::future::pending().await,
                }
            };
            let flow = match self.session.next_output_or(input).await? {
                SessionEvent::Output(output) => self.handle_output(output)?,
                SessionEvent::Other(Input::Line(line)) => self.handle_line(line)?,
                SessionEvent::Other(Input::Closed) => {
                    is_stdin_open = false;
                    // A player without input cannot act, but an observer can keep watching.
                    if !self.options.is_observer {
                        self.send_request(Request::Leave);
                    }
                    Continue(())
                }
                SessionEvent::Other(Input::Reminder) => {
                    self.remind_at = None;
                    print_prompt(&self.build_view()?)?;
                    Continue(())
                }
            };
            if flow.is_break() {
                return Ok(());
            }
        }
    }

    fn build_view(&self) -> anyhow::Result<View> {
        self.session.build_view().context("the host sent no table")
    }

    fn print_table(&self) -> anyhow::Result<()> {
        let view = self.build_view()?;
        Ok(render_table(&view)
            .into_iter()
            .chain(format_prompt(&view))
            .try_for_each(output::print_line)?)
    }

    fn send_request(&mut self, request: Request) {
        self.is_leaving |= request == Request::Leave;
        self.session.seat_mut().submit_request(request);
    }

    /// Prints what the player must accept, if anything. Returns whether it did.
    fn print_consent(&mut self) -> anyhow::Result<bool> {
        let previous = std::mem::replace(
            &mut self.displayed_consent,
            self.session.seat_mut().get_required_consent(),
        );
        self.has_consent_changed |= previous.is_some() && previous != self.displayed_consent;
        let Some(consent) = self.displayed_consent else { return Ok(false) };
        print_message(format!("{}. Type `accept` or `leave`", Text(&consent))).map(|()| true)
    }

    fn accept_consent(&mut self) -> anyhow::Result<()> {
        if std::mem::take(&mut self.has_consent_changed)
            && self.session.seat_mut().get_required_consent().is_some()
        {
            print_message("The owner has made another change. Check it, and type `accept` again")?;
            self.print_consent().map(drop)
        } else if self
            .displayed_consent
            .take()
            .is_some_and(|consent| self.session.seat_mut().accept_consent(&consent))
        {
            print_message("Accepted")
        } else if self.print_consent()? {
            Ok(())
        } else {
            print_message("There is nothing to accept")
        }
    }

    fn request_seat(&mut self) -> anyhow::Result<()> {
        let view = self.build_view()?;
        let previous_name = view
            .settlement
            .balances
            .iter()
            .find(|balance| balance.id == view.you)
            .map(|balance| balance.name.clone());
        let name = self
            .options
            .name
            .clone()
            .or(previous_name)
            .map_or_else(|| format!("Player {}", &view.you.format_short()[..4]).parse(), Ok)?;
        self.send_request(Request::Sit(SeatRequest {
            name,
            kind: Kind::Person,
            seat: self.options.seat_index,
            buy_in: self.options.buy_in,
        }));
        Ok(())
    }

    fn handle_output(&mut self, output: Output) -> anyhow::Result<ControlFlow<()>> {
        match output {
            Output::Event(event) => self.handle_event(event),
            Output::Decide(turn) => self.handle_turn(&turn),
            Output::Notice(notice) => self.handle_notice(notice),
            Output::Reconnect(reason) => {
                print_message(format!("{reason}; reconnecting")).map(Continue)
            }
            _ => Ok(Continue(())),
        }
    }

    fn handle_event(&mut self, event: Event) -> anyhow::Result<ControlFlow<()>> {
        let own_id = self.session.seat_mut().id();
        if matches!(event, Event::HandBegan(_)) {
            print_message("")?;
        }
        format_event(&event).into_iter().try_for_each(print_message)?;
        match event {
            Event::Left { id, .. } | Event::Placed { id, .. } => {
                return Ok(exit_if(id == own_id && self.is_leaving));
            }
            Event::PageClosed(state) => return Ok(exit_if(state.closed)),
            Event::TimedOut { id, .. } if id == own_id => {
                // A consent that increases the risk must be printed before `accept` applies to it.
                let consent = self.session.seat_mut().get_required_consent();
                self.displayed_consent = consent.filter(|consent| !consent.increases_risk());
                print_message("Type `in` to be dealt in again")?;
            }
            Event::HandEnded(record) if record.table.settings.tournament.is_none() => {
                let player = record.find_player_index(own_id);
                if player.is_some_and(|player| record.hand.get_stack(player) == 0) {
                    print_message("You have no chips left. Type `topup` to buy more")?;
                }
            }
            _ => {}
        }
        Ok(Continue(()))
    }

    fn handle_turn(&mut self, turn: &Turn) -> anyhow::Result<ControlFlow<()>> {
        let view = self.build_view()?;
        // A short turn gets no reminder, which would follow the prompt almost immediately.
        self.remind_at = Duration::from_millis(view.countdown.limit)
            .checked_sub(REMINDER_LEAD_TIME)
            .filter(|delay| *delay > REMINDER_LEAD_TIME / 2)
            .map(|delay| Instant::now() + delay);
        // An optional show does not consume a script's line, which is meant for the next hand.
        if turn.prompt == Ask::Offer {
            return print_prompt(&view).map(Continue);
        }
        self.print_table()?;
        self.queued_lines.pop_front().map_or(Ok(Continue(())), |line| self.handle_line(line))
    }

    fn handle_notice(&mut self, notice: Notice) -> anyhow::Result<ControlFlow<()>> {
        match notice {
            Notice::CaughtUp if !self.is_caught_up => return self.handle_caught_up(),
            // A script cannot react to the refusal, so it would wait indefinitely.
            Notice::Refused { request: Some(Request::Sit(_)), reason }
                if !std::io::stdin().is_terminal() =>
            {
                return Err(Error::RequestRejected(SeatRefusal::Rejected { reason }).into());
            }
            Notice::Refused { request: Some(Request::Leave), .. } => return Ok(Break(())),
            // A player without a seat gets no `Event::Left`.
            Notice::Logged(Request::Leave) => {
                return Ok(exit_if(self.build_view()?.your_seat.is_none()));
            }
            Notice::Logged(_) => {}
            Notice::ConsentRequired(consent) if self.displayed_consent == Some(consent) => {}
            Notice::ConsentRequired(_) => _ = self.print_consent()?,
            notice => print_message(Text(&notice))?,
        }
        Ok(Continue(()))
    }

    fn handle_caught_up(&mut self) -> anyhow::Result<ControlFlow<()>> {
        self.is_caught_up = true;
        let view = self.build_view()?;
        print_message(
            "Every shuffle, card and bet is checked here as it is played. Type `help` for the \
             commands.",
        )?;
        render_table(&view).into_iter().try_for_each(output::print_line)?;
        let has_pending_request = view.pending_players.iter().any(|player| player.id == view.you)
            || !view.pending.is_empty();
        self.print_consent()?;
        // Sitting in would confirm a timeout for the player. After an increase, the seat defers the
        // request until `accept`.
        let has_unconfirmed_timeout = view.consent.is_some_and(|consent| consent.timeout.is_some());
        match view.your_seat.and_then(|seat| view.seats[seat].as_ref()) {
            _ if self.options.is_observer || view.closed || has_unconfirmed_timeout => {}
            Some(seat) if seat.sitting_out => self.send_request(Request::SitIn),
            None if !has_pending_request => self.request_seat()?,
            _ => {}
        }
        Ok(exit_if(view.closed))
    }

    fn handle_line(&mut self, line: String) -> anyhow::Result<ControlFlow<()>> {
        let view = self.build_view()?;
        let has_turn = view.turn.is_some() && self.session.seat_mut().is_live();
        let is_script = !std::io::stdin().is_terminal() && !self.options.is_observer;
        match TerminalCommand::parse_line(&line, &view) {
            // A line such as `max` parses only during a turn, so errors are queued too.
            Ok(Some(TerminalCommand::Decide(_))) | Err(_) if is_script && !has_turn => {
                self.queued_lines.push_back(line)
            }
            Ok(Some(command)) => return self.execute_command(command, &view),
            Ok(None) => {}
            Err(error) => print_message(error)?,
        }
        Ok(Continue(()))
    }

    fn execute_command(
        &mut self,
        command: TerminalCommand,
        view: &View,
    ) -> anyhow::Result<ControlFlow<()>> {
        match command {
            TerminalCommand::Decide(decision) => self.submit_decision(&decision, view)?,
            TerminalCommand::Sit | TerminalCommand::Request(_) if self.options.is_observer => {
                print_message("You are only watching; start without --watch to play")?;
            }
            TerminalCommand::Request(Request::SitIn) => {
                self.send_request(Request::SitIn);
                self.print_consent()?;
                view.cashier_shortfall.as_ref().map(Text).map_or(Ok(()), print_message)?;
            }
            TerminalCommand::Request(request) => self.send_request(request),
            TerminalCommand::Accept => self.accept_consent()?,
            TerminalCommand::Chat(text) => {
                self.session.seat_mut().send_chat(text, &mut rand::rng())
            }
            TerminalCommand::Sit => self.request_seat()?,
            TerminalCommand::Table => self.print_table()?,
            TerminalCommand::Help => output::print_line(HELP)?,
            TerminalCommand::Quit => return Ok(Break(())),
        }
        Ok(Continue(()))
    }

    fn submit_decision(&mut self, decision: &Decision, view: &View) -> anyhow::Result<()> {
        // A seat that the host has disconnected is still live if it can act through the cashiers.
        if !self.session.seat_mut().is_live() {
            return print_message("The table is not connected");
        }
        let Some(turn) = view.turn else { return print_message("It is not your turn") };
        if let Err(violation) = self.session.apply_decision(turn, decision) {
            print_message(violation.format_message())?;
            return print_prompt(view);
        }
        self.remind_at = None;
        Ok(())
    }
}
