//! Verifies a batch of entries, stores the resulting commits, and then broadcasts them.

use std::time::Duration;

use cutcard_platform::now_millis;
use cutcard_protocol::messages::ToClient;
use cutcard_protocol::{Body, Commit, Dealer, Entry, HostAction, Millis, StepResponse};
use cutcard_server::ConnectionId;
use tokio::time::Instant;

use super::TableActor;
use crate::compute::run_on_compute_pool;
use crate::error::Error;
use crate::store::Record;

/// How long a step's keys or shares wait for the remaining ones, to be verified as one batch.
const BATCH_WINDOW: Millis = 100;

/// A task that wakes this late, or takes this long for one batch, has stalled because of a signal,
/// the disk or overload. It could not receive entries meanwhile, so it must not time a player out.
pub const STALL_THRESHOLD: Millis = 1_000;

/// Entries that have not been submitted to the dealer yet.
#[derive(Default)]
pub struct EntryBatch {
    /// The sender of each element of `entries`.
    connection_ids: Vec<ConnectionId>,
    entries: Vec<Entry>,
    deadline: Option<Millis>,
}

impl EntryBatch {
    pub fn push(&mut self, connection_id: ConnectionId, entry: Entry) {
        self.connection_ids.push(connection_id);
        self.entries.push(entry);
    }

    /// The end of the [`BATCH_WINDOW`], if the entries are being deferred.
    pub fn get_deadline(&self) -> Option<Millis> {
        self.deadline
    }

    /// Returns whether the entries must be submitted now. The first deferral sets the deadline.
    pub fn check_due(&mut self, dealer: &Dealer) -> bool {
        !self.entries.is_empty()
            && (!dealer.can_defer(&self.entries)
                || *self.deadline.get_or_insert(now_millis() + BATCH_WINDOW) <= now_millis())
    }
}

fn is_timeout(entry: &Entry) -> bool {
    matches!(entry.body, Body::HostAction { action: HostAction::Timeout { .. }, .. })
}

/// Whether verifying `entry` costs about as much as a switch to the compute pool, where it would
/// also queue behind the shuffles of other tables.
fn is_cheap_to_verify(entry: &Entry) -> bool {
    use StepResponse::{BringIn, Call, Discard, Muck, Raise, Show, Vote};
    matches!(
        entry.body,
        Body::Response {
            response: Call | BringIn | Raise(_) | Discard(_) | Vote(_) | Muck | Show { .. },
            ..
        }
    )
}

impl TableActor {
    /// Submits `batch` to `dealer` and polls it. The commits are stored before anything is sent.
    pub(super) async fn commit_batch(
        &mut self,
        mut dealer: Box<Dealer>,
        batch: EntryBatch,
    ) -> Result<Box<Dealer>, Error> {
        let EntryBatch { connection_ids, entries, .. } = batch;
        let start = Instant::now();
        let step_hash = dealer.table().step_hash();
        let has_stalled = || start.elapsed() > Duration::from_millis(STALL_THRESHOLD);
        let is_cheap = !entries.is_empty() && entries.iter().all(is_cheap_to_verify);
        let run_dealer = move || {
            let rejections: Vec<_> = connection_ids
                .into_iter()
                .zip(dealer.submit_entries(entries, now_millis()))
                .filter_map(|(id, result)| Some((id, result.err()?)))
                .collect();
            let commits: Result<Vec<Commit>, _> =
                std::iter::from_fn(|| dealer.poll(now_millis(), &mut rand::rng()).transpose())
                    .collect();
            commits.map(|commits| (dealer, rejections, commits))
        };
        let (dealer, rejections, commits) =
            if is_cheap { run_dealer() } else { run_on_compute_pool(run_dealer).await? }?;
        // Stopping discards the timeout before it is stored, and the restart resets the turn timer.
        if (has_stalled() || self.stalled_step == Some(step_hash))
            && commits.iter().flat_map(|commit| &commit.update.entries).any(is_timeout)
        {
            return Err(Error::Stalled { limit_ms: STALL_THRESHOLD });
        }
        if let Some(last_commit) = commits.last() {
            let records = commits.iter().map(Record::from_commit).collect();
            self.manager.store.append_records(self.table_id, self.epoch, records).await?;
            self.stored_position = last_commit.update.signed_log_hash.position;
            self.record_metrics(&commits, start);
        }
        if let Some(anchor_service) = &self.manager.anchor_service
            && dealer.table().config().settings.anchor.is_some()
            && commits.iter().any(|commit| commit.next_state.is_some())
        {
            anchor_service.notify_page_closed();
        }
        for commit in commits {
            self.connections.broadcast_message(&ToClient::Update(Box::new(commit.update)));
        }
        for (id, rejection) in &rejections {
            self.connections.send_rejection(*id, rejection);
        }
        // The next step's timer started before a slow write, so its player has lost that time.
        if has_stalled() {
            self.stalled_step = Some(dealer.table().step_hash());
        }
        Ok(dealer)
    }

    fn record_metrics(&self, commits: &[Commit], start: Instant) {
        let metrics = &self.manager.metrics;
        metrics.echo_seconds.observe(start.elapsed().as_secs_f64());
        for entry in commits.iter().flat_map(|commit| &commit.update.entries) {
            metrics.entries.inc();
            // A page that has no hand closes without stacks.
            if let Body::HostAction { action: HostAction::Close { stacks, .. }, .. } = &entry.body
                && !stacks.is_empty()
            {
                metrics.hands.inc();
            } else if is_timeout(entry) {
                metrics.timeouts.inc();
            }
        }
    }
}
