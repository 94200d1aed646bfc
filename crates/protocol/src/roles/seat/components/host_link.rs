//! The state of a seat's connection to the host, and the last countdown received.

use crate::ledger::SignedLogHash;
use crate::messages::Countdown;
use crate::primitives::Millis;

#[derive(Default)]
pub(crate) struct HostLink {
    /// Whether the host has sent its whole log on the current connection.
    is_caught_up: bool,
    /// The log hash in the host's last update. Its signature has not been verified.
    last_signed_log_hash: Option<SignedLogHash>,
    /// The countdown of the last update that reached the tip, which a cashier may have relayed.
    countdown: Countdown,
    countdown_received_at: Millis,
}

impl HostLink {
    pub fn is_caught_up(&self) -> bool {
        self.is_caught_up
    }

    pub fn set_caught_up(&mut self, is_caught_up: bool) {
        self.is_caught_up = is_caught_up;
    }

    pub fn get_last_signed_log_hash(&self) -> Option<SignedLogHash> {
        self.last_signed_log_hash
    }

    pub fn record_signed_log_hash(&mut self, signed_log_hash: SignedLogHash) {
        self.last_signed_log_hash = Some(signed_log_hash);
    }

    pub fn record_countdown(&mut self, countdown: Countdown, now: Millis) {
        self.countdown = countdown;
        self.countdown_received_at = now;
    }

    /// Returns the countdown's limit as it was received.
    pub fn get_announced_limit(&self) -> Millis {
        self.countdown.limit
    }

    /// Returns the local time at which the countdown's limit expires.
    pub fn get_announced_deadline(&self) -> Millis {
        self.countdown_received_at.saturating_add(self.countdown.limit)
    }

    /// Returns what remains of the countdown at `now`.
    pub fn get_countdown(&self, now: Millis) -> Countdown {
        let elapsed = now.saturating_sub(self.countdown_received_at);
        Countdown {
            turn: self.countdown.turn.saturating_sub(elapsed),
            limit: self.countdown.limit.saturating_sub(elapsed),
        }
    }
}
