//! The task that runs one table. It passes entries to the [`Dealer`], and stores each commit before
//! broadcasting it.

mod commit;
mod joining;

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use cutcard_platform::now_millis;
use cutcard_protocol::messages::{Chat, Role, ToClient};
use cutcard_protocol::{Body, Dealer, Entry, Hash, Id, LogPosition, Millis, Table};
use cutcard_server::{ConnectionId, RateLimiter, format_short_id};
use tokio::sync::mpsc;
use tokio::time::timeout;

use self::commit::{EntryBatch, STALL_THRESHOLD};
use self::joining::is_member;
use super::command::{Command, TableLookupError};
use super::connections::TableConnections;
use super::quorum::QuorumMonitor;
use super::{INBOX_CAPACITY, TableManager};
use crate::compute::run_on_compute_pool;
use crate::error::Error;
use crate::limits;
use crate::metrics::{GaugeGuard, Metrics};
use crate::store::{ClaimOutcome, Epoch, RecoveryState, StoredTable};

/// How long a table with no connections and no timers stays in memory.
const IDLE_TIMEOUT: Duration = Duration::from_secs(30);

/// How long a table repeats a store error, so that reconnecting clients do not each retry the
/// store.
const STORE_FAILURE_COOLDOWN: Duration = Duration::from_secs(1);

/// The state of a running table, except its [`Dealer`], which moves to the compute pool and back.
struct TableActor {
    manager: Arc<TableManager>,
    table_id: Hash,
    /// The epoch of this actor's claim. The store rejects its writes after a newer claim.
    epoch: Epoch,
    /// The end of the stored log.
    stored_position: LogPosition,
    recovery_state: RecoveryState,
    /// The seated players who have shown, after a restore, that they have no newer entries.
    confirmed_players: BTreeSet<Id>,
    /// Whether a client has joined. Nothing is signed before that, because the first login may show
    /// that the store is behind.
    is_active: bool,
    /// The hash of the last step during which this task stalled.
    stalled_step: Option<Hash>,
    connections: TableConnections,
    chat_limiter: RateLimiter,
    quorum_monitor: QuorumMonitor,
}

/// Runs the table `table_id` until it is idle or fails. Everything that it has sent is stored, so
/// the next request can start it again from the store.
pub async fn run_table(
    manager: Arc<TableManager>,
    table_id: Hash,
    mut inbox: mpsc::Receiver<Command>,
) {
    let lookup_error = match TableActor::claim_and_load(&manager, table_id).await {
        Ok(Ok((mut actor, dealer))) => {
            let _gauge_guard = GaugeGuard::new(&manager.metrics.tables);
            let result = actor.run_event_loop(dealer, &mut inbox).await;
            let error = result
                .inspect_err(|error| report_stop(&manager.metrics, table_id, error))
                .err()
                .unwrap_or(Error::TableStopped);
            let reason = error.to_public_message();
            actor.connections.broadcast_message(&ToClient::Unavailable { reason });
            error.into()
        }
        Ok(Err(lookup_error)) => lookup_error,
        Err(error) => {
            report_stop(&manager.metrics, table_id, &error);
            error.into()
        }
    };
    if let TableLookupError::Stopped(error) = &lookup_error
        && matches!(**error, Error::DiskFull | Error::Store(_))
    {
        let _ = timeout(STORE_FAILURE_COOLDOWN, reject_commands(&mut inbox, &lookup_error)).await;
    }
    inbox.close();
    reject_commands(&mut inbox, &lookup_error).await;
}

async fn reject_commands(inbox: &mut mpsc::Receiver<Command>, error: &TableLookupError) {
    while let Some(command) = inbox.recv().await {
        if let Command::GetConfig(reply) = command {
            let _ = reply.send(Err(error.clone()));
        }
    }
}

fn report_stop(metrics: &Metrics, table_id: Hash, error: &Error) {
    let cause = match error {
        Error::Stopping => return,
        Error::Moved => "moved",
        Error::Stalled { .. } => "paused",
        Error::DiskFull => "disk_full",
        Error::Store(_) => "store",
        _ => "fault",
    };
    metrics.stopped.increment_label(cause);
    // A table recovers from these two without the operator.
    if matches!(error, Error::Moved | Error::Stalled { .. }) {
        tracing::warn!(table = format_short_id(table_id), %error, "table stopped");
    } else {
        tracing::error!(table = format_short_id(table_id), %error, "table stopped");
    }
}

impl TableActor {
    /// Claims `table_id`, and resumes its hand from the stored page. The inner error is no failure:
    /// the table does not exist, or another host runs it.
    async fn claim_and_load(
        manager: &Arc<TableManager>,
        table_id: Hash,
    ) -> Result<Result<(Self, Box<Dealer>), TableLookupError>, Error> {
        let epoch =
            match manager.store.claim_table(table_id, manager.membership.get_own_id()).await? {
                ClaimOutcome::Acquired(epoch) => epoch,
                ClaimOutcome::Held(peer) => return Ok(Err(TableLookupError::Remote(peer))),
                ClaimOutcome::NoSuchTable => return Ok(Err(TableLookupError::NotFound)),
            };
        let StoredTable { config, page, seed, recovery_state } =
            manager.store.load_table(table_id).await?.ok_or(Error::TableStopped)?;
        let identity = manager.identity.clone();
        let resume_dealer = move || {
            Dealer::from_stored_page(identity, config.verify()?, page, seed, now_millis())
                .map(Box::new)
        };
        let dealer = run_on_compute_pool(resume_dealer).await??;
        let stored_position = dealer.table().get_position();
        tracing::debug!(
            table = format_short_id(table_id),
            page = stored_position.page,
            entries = stored_position.entries,
            epoch,
            "table started"
        );
        let actor = Self {
            manager: manager.clone(),
            table_id,
            epoch,
            stored_position,
            recovery_state,
            confirmed_players: BTreeSet::new(),
            is_active: false,
            stalled_step: None,
            connections: TableConnections::new(manager.metrics.clone()),
            chat_limiter: RateLimiter::new(limits::TABLE_CHAT_RATE),
            quorum_monitor: QuorumMonitor::default(),
        };
        Ok(Ok((actor, dealer)))
    }

    async fn run_event_loop(
        &mut self,
        mut dealer: Box<Dealer>,
        inbox: &mut mpsc::Receiver<Command>,
    ) -> Result<(), Error> {
        let mut commands = Vec::new();
        let mut batch = EntryBatch::default();
        loop {
            if let Some(hand) = dealer.get_unanchored_hand().filter(|_| self.is_active) {
                self.manager.anchor_hand(hand);
            }
            let dealer_wakeup = dealer.next_wakeup().filter(|_| self.is_active);
            let wakeup = dealer_wakeup.into_iter().chain(batch.get_deadline()).min();
            let wait_start = now_millis();
            let next_event = wakeup.into_iter().chain(self.monitor_quorum(dealer.table())).min();
            let delay = next_event.map_or(IDLE_TIMEOUT, |time| {
                Duration::from_millis(time.saturating_sub(wait_start))
            });
            let has_timed_out =
                timeout(delay, inbox.recv_many(&mut commands, INBOX_CAPACITY)).await.is_err();
            if has_timed_out
                && wakeup.is_none()
                && self.manager.registry.remove_if_unused(self.table_id, inbox)
            {
                return Ok(());
            }
            if wakeup.is_some_and(|time| now_millis() > time.max(wait_start) + STALL_THRESHOLD) {
                self.stalled_step = Some(dealer.table().step_hash());
            }
            for command in commands.drain(..) {
                match command {
                    Command::GetConfig(reply) => {
                        let _ = reply.send(Ok(dealer.table().config().clone()));
                    }
                    Command::Join(request) => dealer = self.handle_join(dealer, *request).await?,
                    Command::Leave(id) => self.connections.remove_connection(id),
                    Command::Entry(id, entry) => {
                        if self.authorize_entry(dealer.table(), id, &entry) {
                            batch.push(id, *entry);
                        }
                    }
                    Command::Chat(id, chat) => self.handle_chat(id, chat),
                    Command::Stop(cause) => return Err(cause),
                    Command::Anchored { hand_number } => dealer.set_anchored(hand_number),
                }
            }
            self.update_presence(&mut dealer);
            if !self.is_active {
                // A login has shown that the store is behind, so no pending entry may be signed.
                batch = EntryBatch::default();
                continue;
            }
            if batch.check_due(&dealer)
                || dealer.next_wakeup().is_some_and(|time| time <= now_millis())
            {
                dealer = self.commit_batch(dealer, std::mem::take(&mut batch)).await?;
                self.update_presence(&mut dealer);
            }
        }
    }

    fn handle_chat(&mut self, id: ConnectionId, chat: Chat) {
        let Some(connection) = self.connections.get(id) else { return };
        if connection.state.chat_limiter.try_acquire() && self.chat_limiter.try_acquire() {
            self.connections.broadcast_message(&ToClient::Chat(chat));
        } else {
            self.manager.metrics.limited.increment_label("chat");
            let reason = "too much chat at once".into();
            let rejection = ToClient::Refused { entry: chat.signature, late: false, reason };
            self.connections.send_rejection(id, &rejection);
        }
    }

    /// Returns whether the connection `id` may submit `entry`, and sends a rejection if not.
    fn authorize_entry(&mut self, table: &Table, id: ConnectionId, entry: &Entry) -> bool {
        let Some(connection) = self.connections.get(id) else { return false };
        // An observer may send requests, but no responses to a step.
        let is_own_entry = entry.author == connection.client_id
            && (connection.state.role == Role::Player
                || matches!(entry.body, Body::Request { .. }));
        // A cashier also forwards the entries of players.
        if is_own_entry || table.config().find_cashier_index(connection.client_id).is_some() {
            return true;
        }
        let reason = "this connection may not send that entry".into();
        let rejection = ToClient::Refused { entry: entry.signature, late: false, reason };
        self.connections.send_rejection(id, &rejection);
        false
    }

    /// Logs if `table` has stopped for lack of cashiers. Returns the time of the next check.
    fn monitor_quorum(&mut self, table: &Table) -> Option<Millis> {
        if !self.is_active {
            return None;
        }
        let has_connected_player = table
            .get_live_seats()
            .iter()
            .filter_map(|seat| table.get_party_id(seat))
            .any(|player_id| self.connections.has_player_connection(player_id));
        self.quorum_monitor.update_wait(table, has_connected_player, now_millis())
    }

    /// Evicts excess spectators, and notifies `dealer` of each player who has connected or left.
    fn update_presence(&mut self, dealer: &mut Dealer) {
        self.connections.update_spectators(|client_id| is_member(dealer.table(), client_id));
        for client_id in self.connections.take_presence_changes() {
            let is_connected = self.connections.has_player_connection(client_id);
            dealer.set_connected(client_id, is_connected, now_millis());
        }
    }
}
