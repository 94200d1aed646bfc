//! Runs a bot at a served table. The bot decides on a blocking thread, so the session continues to
//! send shuffles and shares meanwhile.

use std::collections::VecDeque;
use std::future::pending;
use std::sync::Arc;
use std::time::Duration;

use cutcard_protocol::{Decision, Event, HandRecord, Output, Turn};
use tokio::task::{JoinHandle, spawn_blocking};
use tokio::time::{Instant, sleep_until};

use crate::bot::MAX_DECISION_ATTEMPTS;
use crate::{Bot, Error, Regular, Session, SessionEvent, Sight, Spot};

/// How long a bot with a hand limit waits after all its opponents have left.
const EMPTY_TABLE_TIMEOUT: Duration = Duration::from_secs(5);

/// A turn, and the reasons for which the bot's earlier decisions in it were refused.
struct PendingDecision {
    turn: Turn,
    refusals: Vec<String>,
}

enum Task {
    Decide(Box<PendingDecision>),
    NotifyHandEnded(Arc<HandRecord>, usize),
}

type TaskResult = Option<(Box<PendingDecision>, Decision)>;

/// A bot and its task queue. The bot is either idle or owned by the running task.
struct BotWorker {
    idle_bot: Option<Box<dyn Bot>>,
    running_task: Option<JoinHandle<(Box<dyn Bot>, TaskResult)>>,
    tasks: VecDeque<Task>,
}

impl Task {
    fn run(self, bot: &mut dyn Bot) -> TaskResult {
        match self {
            Self::Decide(request) => {
                let decision = Spot::request_decision(
                    &request.turn,
                    request.refusals.last().map(String::as_str),
                    bot,
                );
                Some((request, decision))
            }
            Self::NotifyHandEnded(record, player) => {
                Sight::with_record(&record, player, |observation| bot.hand_ended(observation));
                None
            }
        }
    }
}

impl BotWorker {
    /// Starts the next queued task, if the bot is idle.
    fn start_next_task(&mut self) {
        if self.idle_bot.is_some()
            && let Some(task) = self.tasks.pop_front()
            && let Some(mut bot) = self.idle_bot.take()
        {
            self.running_task = Some(spawn_blocking(move || {
                let result = task.run(&mut *bot);
                (bot, result)
            }));
        }
    }

    /// Waits for the running task, or indefinitely if there is none. Cancel-safe.
    async fn wait_for_task(&mut self) -> TaskResult {
        let Some(task) = &mut self.running_task else { return pending().await };
        let (bot, result) =
            task.await.unwrap_or_else(|error| std::panic::resume_unwind(error.into_panic()));
        self.idle_bot = Some(bot);
        self.running_task = None;
        result
    }

    /// Queues `task` and drops the queued decisions, which a new turn or the end of a hand makes
    /// obsolete.
    fn enqueue_task(&mut self, task: Task) {
        self.tasks.retain(|task| matches!(task, Task::NotifyHandEnded(..)));
        self.tasks.push_back(task);
    }

    /// Runs the remaining tasks, then drops the bot on a thread that may block.
    async fn shut_down(mut self) {
        self.start_next_task();
        while self.running_task.is_some() {
            self.wait_for_task().await;
            self.start_next_task();
        }
        let _ = spawn_blocking(move || drop(self.idle_bot)).await;
    }
}

enum WakeReason {
    TaskFinished(TaskResult),
    Leave,
}

/// Runs `bot` until `policy` has an exit reason, and passes each event and notice to `on_output`.
/// When `stop` completes, the bot finishes its hand and leaves.
pub async fn autoplay(
    mut session: Session,
    mut policy: Regular,
    bot: Box<dyn Bot>,
    stop: impl Future<Output = ()>,
    mut on_output: impl FnMut(&Output),
) -> Result<(), Error> {
    let mut stop = std::pin::pin!(futures_util::FutureExt::fuse(stop));
    let mut worker = BotWorker { idle_bot: Some(bot), running_task: None, tasks: VecDeque::new() };
    let mut leave_at = None;
    let exit_reason = loop {
        worker.start_next_task();
        leave_at = policy
            .is_last_player(session.seat_mut())
            .then(|| leave_at.unwrap_or(Instant::now() + EMPTY_TABLE_TIMEOUT));
        let exit_reason = policy.get_exit_reason(session.seat_mut());
        let idle_timer = sleep_until(leave_at.unwrap_or_else(Instant::now));
        let wakeup = async {
            tokio::select! {
                result = worker.wait_for_task() => WakeReason::TaskFinished(result),
                () = &mut stop => WakeReason::Leave,
                () = idle_timer, if leave_at.is_some() => WakeReason::Leave,
                // The session polls this only after it has returned all of the seat's outputs.
                () = async {}, if exit_reason.is_some() => WakeReason::Leave,
            }
        };
        match (session.next_output_or(wakeup).await?, exit_reason) {
            (SessionEvent::Output(output), _) => {
                policy.handle_output(session.seat_mut(), &output);
                on_output(&output);
                match output {
                    Output::Decide(turn) => {
                        worker.enqueue_task(Task::Decide(Box::new(PendingDecision {
                            turn: *turn,
                            refusals: Vec::new(),
                        })));
                    }
                    Output::Event(Event::HandEnded(record)) => {
                        if let Some(player) = record.find_player_index(session.seat_mut().id()) {
                            worker.enqueue_task(Task::NotifyHandEnded(record, player));
                        }
                    }
                    _ => {}
                }
            }
            (SessionEvent::Other(_), Some(exit_reason)) => break exit_reason,
            (SessionEvent::Other(WakeReason::Leave), None) => {
                policy.request_leave(session.seat_mut())
            }
            (SessionEvent::Other(WakeReason::TaskFinished(None)), None) => {}
            (SessionEvent::Other(WakeReason::TaskFinished(Some((request, decision)))), None) => {
                if let Some(retry) = submit_decision(&mut session, request, &decision) {
                    worker.enqueue_task(Task::Decide(retry));
                }
            }
        }
    };
    session.persist_changes().await?;
    worker.shut_down().await;
    exit_reason.into_result()
}

/// Applies the bot's `decision`. Returns `request` if it was refused and the bot may retry.
fn submit_decision(
    session: &mut Session,
    mut request: Box<PendingDecision>,
    decision: &Decision,
) -> Option<Box<PendingDecision>> {
    // After a reconnection, the seat issues the turn again.
    if !session.seat_mut().is_live() {
        return None;
    }
    let turn_id = request.turn.id;
    let violation = session.apply_decision(turn_id, decision).err()?;
    // A turn that has ended needs no decision.
    if session.seat_mut().get_turn().is_none_or(|turn| turn.id != turn_id) {
        return None;
    }
    request.refusals.push(violation.format_message());
    if request.refusals.len() < MAX_DECISION_ATTEMPTS {
        return Some(request);
    }
    let _ = session.apply_decision(turn_id, &request.turn.prompt.idle_decision());
    None
}
