//! Detects that a table has stopped for lack of cashiers, and logs it.

use cutcard_protocol::{Clock, Hash, Millis, Table};
use cutcard_server::format_short_id;

/// How long a table waits for cashiers before that is logged. Every page and every timeout has a
/// short wait.
const REPORT_DELAY: Millis = 5_000;

/// What the cashiers have yet to sign.
#[derive(Clone, Copy, PartialEq)]
enum Subject {
    Checkpoint { page: u64 },
    Timeout { step: Hash },
}

struct Wait {
    subject: Subject,
    /// When to log the wait, or `None` once it is logged.
    report_at: Option<Millis>,
}

/// Logs once when a table stops for lack of a quorum, and once when it resumes.
#[derive(Default)]
pub struct QuorumMonitor {
    /// Follows the dealer's clock, to detect when a step is overdue.
    clock: Option<Clock>,
    wait: Option<Wait>,
}

impl QuorumMonitor {
    /// Call after every change to `table`, and at the time returned. `has_connected_player` is
    /// whether a live seat is connected.
    pub fn update_wait(
        &mut self,
        table: &Table,
        has_connected_player: bool,
        now: Millis,
    ) -> Option<Millis> {
        let cashiers = table.config().get_cashiers()?;
        let clock = self.clock.get_or_insert_with(|| Clock::new(table, now));
        clock.advance_to(table, has_connected_player, now);
        let deadline = clock.get_deadline();
        let pending = match table.get_missing_cashiers() {
            Some(indexes) => {
                Some((Subject::Checkpoint { page: table.get_position().page }, indexes))
            }
            None if deadline.is_some_and(|deadline| deadline <= now) => table
                .get_missing_witnesses()
                .map(|indexes| (Subject::Timeout { step: table.step_hash() }, indexes)),
            None => None,
        };

        let subject = pending.as_ref().map(|(subject, _)| *subject);
        if self
            .wait
            .take_if(|wait| Some(wait.subject) != subject)
            .is_some_and(|wait| wait.report_at.is_none())
        {
            tracing::info!(table = format_short_id(table.id()), "table resumed");
        }
        let Some((subject, indexes)) = pending else {
            return deadline.filter(|&deadline| deadline > now);
        };

        let wait = self.wait.get_or_insert(Wait { subject, report_at: Some(now + REPORT_DELAY) });
        if wait.report_at.take_if(|report_at| *report_at <= now).is_some() {
            let members = indexes.iter().map(|&index| &cashiers.members[index]);
            let missing: Vec<_> = members
                .map(|member| format!("{} at {}", member.id.format_short(), member.url))
                .collect();
            let subject = match subject {
                Subject::Checkpoint { .. } => "the last checkpoint",
                Subject::Timeout { .. } => "a player's timeout",
            };
            // The URLs come from the table's owner, so they are written escaped.
            tracing::warn!(
                table = format_short_id(table.id()),
                signed = cashiers.members.len() - missing.len(),
                quorum = cashiers.quorum,
                ?missing,
                "table stopped: too few cashiers have signed {subject}; check that the missing \
                cashiers are running and can reach this host"
            );
        }
        wait.report_at
    }
}
