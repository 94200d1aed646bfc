//! Tracks when the player was prompted, and how many turns they have left to the timer.

use crate::primitives::{Hash, Millis};

/// After this many consecutive automatic betting decisions, the seat sits out.
const MAX_IDLE_TURNS: u8 = 2;

#[derive(Default)]
pub(crate) struct PromptTracker {
    /// The hash of the step for which the player was last prompted, and the time of that prompt.
    last_prompt: Option<(Hash, Millis)>,
    idle_turn_count: u8,
}

impl PromptTracker {
    pub fn get_prompt_time(&self, step_hash: Hash) -> Option<Millis> {
        let (prompted_step, prompted_at) = self.last_prompt?;
        (prompted_step == step_hash).then_some(prompted_at)
    }

    pub fn record_prompt(&mut self, step_hash: Hash, now: Millis) {
        self.last_prompt = Some((step_hash, now));
    }

    /// Makes the seat prompt again for the open step.
    pub fn clear_prompt(&mut self) {
        self.last_prompt = None;
    }

    /// Counts an automatic betting decision. Returns whether the seat must now sit out.
    pub fn record_idle_turn(&mut self) -> bool {
        self.idle_turn_count += 1;
        let must_sit_out = self.idle_turn_count == MAX_IDLE_TURNS;
        if must_sit_out {
            self.reset_idle_turns();
        }
        must_sit_out
    }

    pub fn reset_idle_turns(&mut self) {
        self.idle_turn_count = 0;
    }
}
