//! The state of a cashier's connection to the host.

use crate::entry::Attestation;
use crate::primitives::Millis;

/// How long an honest host may take to log an entry, in addition to the pause between hands.
pub(super) const HOST_TOLERANCE: Millis = 10_000;

pub(crate) struct HostLink {
    /// `None` while the host is connected and has sent its whole log.
    disconnected_since: Option<Millis>,
    /// The attestations sent for the open page on this connection.
    sent: Vec<Attestation>,
}

impl HostLink {
    /// Creates a link that is disconnected since `now`.
    pub fn new(now: Millis) -> Self {
        Self { disconnected_since: Some(now), sent: Vec::new() }
    }

    pub fn is_connected(&self) -> bool {
        self.disconnected_since.is_none()
    }

    pub fn get_disconnected_duration(&self, now: Millis) -> Option<Millis> {
        self.disconnected_since.map(|since| now.saturating_sub(since))
    }

    pub fn handle_caught_up(&mut self) {
        self.disconnected_since = None;
        self.clear_sent();
    }

    pub fn handle_disconnect(&mut self, now: Millis) {
        self.disconnected_since.get_or_insert(now);
    }

    /// Returns whether the caller must send `attestation`: the host is connected, and has not been
    /// sent it.
    pub fn try_mark_sent(&mut self, attestation: &Attestation) -> bool {
        let must_send = self.is_connected() && !self.sent.contains(attestation);
        if must_send {
            self.sent.push(attestation.clone());
        }
        must_send
    }

    pub fn clear_sent(&mut self) {
        self.sent.clear();
    }

    pub fn clear_sent_claims(&mut self) {
        self.sent.retain(|attestation| !matches!(attestation, Attestation::Claim(_)));
    }
}
