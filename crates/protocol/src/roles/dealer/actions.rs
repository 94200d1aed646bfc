//! Schedules and signs the host's own entries.

use rand::CryptoRng;

use super::Dealer;
use crate::entry::{Body, Entry, HostAction};
use crate::hand::{HandSecret, Step};
use crate::primitives::{Millis, RoleViolation, Seed, Violation};

pub(super) enum ScheduledAction {
    Begin,
    Respond,
    Timeout,
    Close,
}

impl Dealer {
    /// Returns when the host's next entry is due, and its kind. A time of 0 means immediately.
    pub(super) fn next_action(&self) -> Option<(Millis, ScheduledAction)> {
        let table = &self.table;
        if table.is_over() || self.get_unanchored_hand().is_some() || !table.is_checkpointed() {
            return None;
        }
        match table.get_step() {
            Step::Lobby => self.next_lobby_action(),
            Step::Done => Some((0, ScheduledAction::Close)),
            Step::OptionalShow => {
                self.clock.get_deadline().map(|deadline| (deadline, ScheduledAction::Close))
            }
            _ if table.find_awaited_party(self.identity.id()).is_some() => {
                // The next deck is shuffled during the pause; only its first cards wait for the end
                // of it.
                let is_first_deal = table.get_hand_state().is_some_and(|hand| hand.is_first_deal());
                Some((
                    if is_first_deal { self.pacing.first_cards_at() } else { 0 },
                    ScheduledAction::Respond,
                ))
            }
            _ => self
                .clock
                .get_deadline()
                .filter(|_| table.is_timeout_witnessed())
                .map(|deadline| (deadline, ScheduledAction::Timeout)),
        }
    }

    fn next_lobby_action(&self) -> Option<(Millis, ScheduledAction)> {
        let table = &self.table;
        let close_at = if table.state().closed {
            0
        } else if table.can_begin() && self.has_connected_seat() {
            return Some((self.pacing.get_begin_time(), ScheduledAction::Begin));
        } else if table.count_non_routine_entries() > 0 {
            self.pacing.get_request_deadline()
        } else if table.needs_pages() {
            self.pacing.get_idle_close_time()
        } else {
            // An absent player is removed only by a host action that advances the ledger time.
            self.ledger_clock.to_local_time(table.state().next_absence_deadline(table.config())?)
        };
        Some((close_at, ScheduledAction::Close))
    }

    pub(super) fn perform_action(
        &mut self,
        action: ScheduledAction,
        now: Millis,
        rng: &mut impl CryptoRng,
    ) -> Result<(), Violation> {
        let table = &self.table;
        let log_hash = table.log_hash();
        let time = self.ledger_clock.take_timestamp(table, now);
        let body = match action {
            ScheduledAction::Begin => {
                let seed = self.new_seed.insert(Seed::generate_random(rng));
                let secret = self.secret.insert(HandSecret::new(self.identity.id(), seed));
                let key = secret.build_key_post(table, log_hash, rng);
                self.pacing.handle_hand_start();
                Body::HostAction { log_hash, action: HostAction::Begin { time, key } }
            }
            ScheduledAction::Respond => {
                let response = self
                    .secret
                    .as_mut()
                    .and_then(|secret| secret.build_automatic_response(table, rng))
                    .ok_or_else(|| {
                        Violation::from(RoleViolation::HostSecretLost)
                            .with_hand(table.hand_number())
                    })?;
                Body::Response { step_hash: table.step_hash(), response }
            }
            ScheduledAction::Timeout => {
                let seats = table.get_awaited_parties();
                Body::HostAction { log_hash, action: HostAction::Timeout { seats } }
            }
            ScheduledAction::Close => {
                let stacks = table.get_final_stacks().unwrap_or_default();
                Body::HostAction { log_hash, action: HostAction::Close { time, stacks } }
            }
        };
        self.append_entry(Entry::sign(&self.identity, table.id(), body), now)
    }
}
