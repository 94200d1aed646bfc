//! A bot in any language: a child process that exchanges JSON lines, as specified in
//! `docs/reference/bots.md`.

mod child;
mod messages;
mod reply;

use std::time::{Duration, Instant};

use cutcard_protocol::Decision;

use self::child::{Child, LineHandler};
use self::messages::ToBot;
pub use self::messages::{BotHandView, VERSION, build_schema};
pub use self::reply::normalize_integers;
use self::reply::{ReplyError, parse_reply};
use crate::{Bot, MAX_DECISION_ATTEMPTS, Sight, Spot};

/// After this many consecutive failures, the program is not restarted.
const MAX_FAILURES: u32 = 3;

/// The limit on blank lines and replies to earlier turns that one turn skips.
const MAX_STALE_LINES: u32 = 64;

/// How long a program has to exit after its standard input is closed.
const SHUTDOWN_TIMEOUT: Duration = Duration::from_secs(5);

/// A protocol violation or a failure of a program.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Fault {
    #[error("its answer was refused: {reason}")]
    Refused { reason: String },
    #[error("it crashed ({detail}), so it checks or folds")]
    Crashed { detail: String },
    #[error("it exceeded the turn timeout, so it checks or folds; does it flush each line?")]
    TimedOut,
    #[error(
        "it wrote too much output that is not a reply, so it checks or folds; write \
         logs to standard error"
    )]
    ExcessOutput,
    #[error("it failed {MAX_FAILURES} times in a row, and checks or folds from now on")]
    Disabled,
    #[error("it failed, and gave no answer before the match ended")]
    NeverAnswered,
}

/// A program as a [`Bot`]. If it crashes, times out or writes excess output, it checks or folds and
/// is restarted.
pub struct Exec {
    command: String,
    child: Option<Child>,
    on_fault: Box<dyn FnMut(u64, Fault) + Send>,
    seed: Option<u64>,
    /// The serialized messages that have not been sent yet.
    send_buffer: Vec<u8>,
    turn_count: u64,
    turn_timeout: Duration,
    deadline: Instant,
    failure_count: u32,
    has_answered: bool,
    /// The hand number of the latest failure.
    last_failed_hand: u64,
}

impl Exec {
    /// Starts the shell command `command`. `on_fault` receives the hand number and each fault.
    pub fn new(command: &str, on_fault: impl FnMut(u64, Fault) + Send + 'static) -> Self {
        let mut exec = Self {
            command: command.to_owned(),
            child: None,
            on_fault: Box::new(on_fault),
            seed: None,
            send_buffer: Vec::new(),
            turn_count: 0,
            turn_timeout: Duration::from_secs(30),
            deadline: Instant::now(),
            failure_count: 0,
            has_answered: false,
            last_failed_hand: 0,
        };
        // Starting now lets the program load while the table fills. If that fails, the first turn
        // retries and reports the error.
        let _ = exec.ensure_started();
        exec
    }

    fn ensure_started(&mut self) -> Result<(), Fault> {
        if self.child.is_none() {
            self.child = Some(
                Child::spawn_shell(&self.command)
                    .map_err(|error| Fault::Crashed { detail: error.to_string() })?,
            );
            self.send_buffer.clear();
            self.enqueue_message(&ToBot::Hello { version: VERSION });
            self.seed.inspect(|&seed| self.enqueue_message(&ToBot::Seed { seed }));
        }
        Ok(())
    }

    fn enqueue_message(&mut self, message: &ToBot) {
        serde_json::to_writer(&mut self.send_buffer, message)
            .expect("serializing to a `Vec` cannot fail");
        self.send_buffer.push(b'\n');
    }

    fn exchange_lines(&mut self, handle_line: Option<LineHandler<'_>>) -> Result<(), Fault> {
        let result = self.child.as_mut().map_or(Ok(()), |child| {
            child.exchange_lines(&self.send_buffer, self.deadline, handle_line)
        });
        self.send_buffer.clear();
        result
    }

    /// Sends the turn until the program replies with a decision, up to the attempt limit.
    fn request_decision(
        &mut self,
        Spot { sight, ask, refused, .. }: Spot<'_>,
    ) -> Result<Decision, Fault> {
        self.ensure_started()?;
        let hand_view = &BotHandView::from(sight);
        let names = &sight.metadata.names;
        let mut refused = refused.map(str::to_owned);
        let mut stale_line_count = 0;
        let mut has_fractional_answer = false;
        for _ in 0..MAX_DECISION_ATTEMPTS {
            self.turn_count += 1;
            let id = self.turn_count;
            let clock_ms =
                self.deadline.saturating_duration_since(Instant::now()).as_millis() as u64;
            self.enqueue_message(&ToBot::Turn {
                id,
                ask,
                clock_ms,
                refused: refused.as_deref(),
                names,
                hand_view,
            });
            let mut outcome = Err(String::new());
            self.exchange_lines(Some(&mut |line| {
                outcome = match parse_reply(line) {
                    Ok(reply) if reply.id == id => Ok(reply.decision),
                    Ok(reply) if reply.id > id => {
                        Err(format!("this turn's id is {id}, not {}", reply.id))
                    }
                    Err(error @ ReplyError::Fractional { id: reply_id, .. })
                        if reply_id.is_none_or(|reply_id| reply_id >= id) =>
                    {
                        has_fractional_answer |= reply_id == Some(id);
                        Err(error.to_string())
                    }
                    Err(ReplyError::Malformed(error)) if !line.trim_ascii().is_empty() => {
                        Err(format_parse_error(line, &error))
                    }
                    // A duplicate reply to an earlier turn must not be applied to this one.
                    _ => {
                        stale_line_count += 1;
                        return if stale_line_count > MAX_STALE_LINES {
                            Err(Fault::ExcessOutput)
                        } else {
                            Ok(false)
                        };
                    }
                };
                Ok(true)
            }))?;
            match outcome {
                Ok(decision) => return Ok(decision),
                Err(reason) => {
                    refused = Some(reason.clone());
                    (self.on_fault)(hand_view.hand, Fault::Refused { reason });
                }
            }
        }
        // A fractional amount is an illegal answer from a working program, so it forfeits only this
        // turn.
        if has_fractional_answer { Ok(ask.idle_decision()) } else { Err(Fault::ExcessOutput) }
    }

    fn record_failure(&mut self, hand: u64, fault: Fault) {
        self.child = None;
        self.failure_count += 1;
        self.last_failed_hand = hand;
        (self.on_fault)(hand, fault);
        if self.failure_count == MAX_FAILURES {
            (self.on_fault)(hand, Fault::Disabled);
        }
    }
}

fn format_parse_error(line: &[u8], error: &serde_json::Error) -> String {
    let truncate = |text: &str, length| text.trim().chars().take(length).collect::<String>();
    format!(
        "`{}` is not a decision: {}",
        truncate(&String::from_utf8_lossy(line), 60),
        truncate(&error.to_string(), 200)
    )
}

impl Bot for Exec {
    fn decide(&mut self, spot: Spot<'_>) -> Decision {
        let hand = spot.sight.metadata.number;
        match spot.refused {
            Some(reason) => (self.on_fault)(hand, Fault::Refused { reason: reason.to_owned() }),
            // Retries share the deadline of the first attempt.
            None => {
                self.turn_timeout = spot.clock;
                self.deadline = Instant::now() + spot.clock;
            }
        }
        if self.failure_count < MAX_FAILURES {
            match self.request_decision(spot) {
                Ok(decision) => {
                    self.failure_count = 0;
                    self.has_answered = true;
                    return decision;
                }
                Err(fault) => self.record_failure(hand, fault),
            }
        }
        spot.ask.idle_decision()
    }

    fn hand_ended(&mut self, sight: Sight<'_>) {
        if self.child.is_some() {
            let hand_view = &BotHandView::from(sight);
            self.enqueue_message(&ToBot::End {
                net: hand_view.compute_net(),
                names: &sight.metadata.names,
                hand_view,
            });
            self.deadline = Instant::now() + self.turn_timeout;
            if let Err(fault) = self.exchange_lines(None) {
                self.record_failure(hand_view.hand, fault);
            }
        }
    }

    fn reseed(&mut self, seed: u64) {
        // Many JSON parsers preserve only 53 bits of an integer.
        let seed = *self.seed.insert(seed >> 11);
        if self.child.is_some() {
            self.enqueue_message(&ToBot::Seed { seed });
        }
    }
}

impl Drop for Exec {
    fn drop(&mut self) {
        // A short match can end before a program that cannot run has failed `MAX_FAILURES` times.
        if !self.has_answered && (1..MAX_FAILURES).contains(&self.failure_count) {
            (self.on_fault)(self.last_failed_hand, Fault::NeverAnswered);
        }
        self.child.take().into_iter().for_each(|child| child.shut_down(SHUTDOWN_TIMEOUT));
    }
}
