//! The host's rules for the connections of one table: roles, rate limits and spectator eviction.

use std::sync::Arc;
use std::time::Instant;

use cutcard_protocol::messages::{Role, ToClient};
use cutcard_protocol::{Id, encode};
use cutcard_server::{
    Connection, ConnectionId, ConnectionRegistry, EncodedFrame, RateLimiter, SocketHandle,
};

use super::close_reason::CloseReason;
use crate::limits;
use crate::metrics::Metrics;

pub struct ConnectionState {
    pub role: Role,
    pub chat_limiter: RateLimiter,
    rejection_limiter: RateLimiter,
    late_entry_limiter: RateLimiter,
    /// `None` for a member of the table. `role` does not determine this, because anyone may log in
    /// as [`Role::Player`].
    spectator_since: Option<Instant>,
}

pub struct TableConnections {
    registry: ConnectionRegistry<ConnectionState>,
    metrics: Arc<Metrics>,
}

fn encode_frame(message: &ToClient) -> EncodedFrame {
    EncodedFrame::from_payload(encode(message))
}

/// Selects the spectators to disconnect, oldest first. Each is given as its start time and its id.
fn select_evictions(
    mut spectators: Vec<(Instant, ConnectionId)>,
    now: Instant,
) -> Vec<ConnectionId> {
    if spectators.len() <= limits::SOFT_SPECTATOR_LIMIT {
        return Vec::new();
    }
    spectators.sort_unstable();
    let expired_count =
        spectators.partition_point(|&(since, _)| since + limits::SPECTATOR_GRACE_PERIOD <= now);
    let soft_excess = spectators.len() - limits::SOFT_SPECTATOR_LIMIT;
    let hard_excess = spectators.len().saturating_sub(limits::HARD_SPECTATOR_LIMIT);
    let eviction_count = soft_excess.min(expired_count).max(hard_excess);
    spectators[..eviction_count].iter().map(|&(_, id)| id).collect()
}

impl TableConnections {
    pub fn new(metrics: Arc<Metrics>) -> Self {
        Self { registry: ConnectionRegistry::default(), metrics }
    }

    /// Adds a connection of `client_id`, which replaces the previous one if both are players.
    ///
    /// The number of spectators is not checked, because any new client may request a free seat.
    /// [`update_spectators`](Self::update_spectators) evicts earlier spectators instead.
    pub fn add_connection(
        &mut self,
        client_id: Id,
        role: Role,
        is_member: bool,
        socket: SocketHandle,
    ) -> Result<ConnectionId, CloseReason> {
        if role == Role::Player {
            if let Some(previous_id) = self.find_player_connection(client_id) {
                self.close_connection(previous_id, CloseReason::Replaced);
            }
        } else if self.registry.iter_by_client(client_id).count()
            >= limits::MAX_SOCKETS_PER_IDENTITY
        {
            self.metrics.limited.increment_label("sockets_of_identity");
            return Err(CloseReason::TooManyConnections);
        }
        let state = ConnectionState {
            role,
            chat_limiter: RateLimiter::new(limits::CHAT_RATE),
            rejection_limiter: RateLimiter::new(limits::REJECTION_RATE),
            late_entry_limiter: RateLimiter::new(limits::LATE_ENTRY_RATE),
            spectator_since: (!is_member).then(Instant::now),
        };
        Ok(self.registry.add_connection(client_id, is_member, socket, state))
    }

    /// Reclassifies each connection by `is_member`, and evicts the spectators that exceed the
    /// table's limits.
    pub fn update_spectators(&mut self, is_member: impl Fn(Id) -> bool) {
        let now = Instant::now();
        let mut spectators = Vec::new();
        for (id, connection) in self.registry.iter_mut() {
            let is_member = is_member(connection.client_id);
            // Setting a priority takes a server-wide lock, so it is done only after a change.
            if is_member != connection.state.spectator_since.is_none() {
                connection.state.spectator_since = (!is_member).then_some(now);
                connection.update_priority(is_member);
            }
            spectators.extend(connection.state.spectator_since.map(|since| (since, id)));
        }
        for id in select_evictions(spectators, now) {
            self.metrics.limited.increment_label("sockets_at_table");
            self.close_connection(id, CloseReason::TooManySpectators);
        }
    }

    pub fn has_player_connection(&self, client_id: Id) -> bool {
        self.find_player_connection(client_id).is_some()
    }

    fn find_player_connection(&self, client_id: Id) -> Option<ConnectionId> {
        let mut connections = self.registry.iter_by_client(client_id);
        connections.find(|(_, state)| state.role == Role::Player).map(|(id, _)| id)
    }

    pub fn get(&self, id: ConnectionId) -> Option<&Connection<ConnectionState>> {
        self.registry.get(id)
    }

    pub fn take_presence_changes(&mut self) -> Vec<Id> {
        self.registry.take_presence_changes()
    }

    pub fn remove_connection(&mut self, id: ConnectionId) {
        self.registry.remove_connection(id);
    }

    fn close_connection(&mut self, id: ConnectionId, reason: CloseReason) {
        if let Some(message) = reason.to_final_message() {
            self.send_message(id, &message);
        }
        self.registry.remove_connection(id);
    }

    /// Broadcasts `reason`, then closes all connections.
    pub fn disconnect_all(&mut self, reason: CloseReason) {
        if let Some(message) = reason.to_final_message() {
            self.broadcast_message(&message);
        }
        self.registry.remove_all_connections();
    }

    pub fn send_message(&mut self, id: ConnectionId, message: &ToClient) {
        self.registry.send_frame(id, &encode_frame(message));
    }

    pub fn broadcast_message(&mut self, message: &ToClient) {
        self.registry.broadcast_frame(&encode_frame(message), |_| true);
    }

    /// Sends `rejection`, and closes the connection if it has exceeded its rate of rejections.
    pub fn send_rejection(&mut self, id: ConnectionId, rejection: &ToClient) {
        self.send_message(id, rejection);
        self.metrics.refused.inc();
        let Some(Connection { state, .. }) = self.registry.get(id) else { return };
        // An honest client's entry can arrive late, so late entries have a higher limit.
        let (limiter, limit_name, reason) = match rejection {
            ToClient::Refused { late: true, .. } => {
                (&state.late_entry_limiter, "late", CloseReason::TooManyLateEntries)
            }
            _ => (&state.rejection_limiter, "refusals", CloseReason::TooManyRejections),
        };
        if !limiter.try_acquire() {
            self.metrics.limited.increment_label(limit_name);
            self.close_connection(id, reason);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn create_spectators(spectator_count: usize, since: Instant) -> Vec<(Instant, ConnectionId)> {
        (0..spectator_count as ConnectionId).map(|id| (since, id)).collect()
    }

    #[test]
    fn retains_spectators_during_grace_period() {
        let now = Instant::now();
        assert_eq!(
            select_evictions(create_spectators(limits::HARD_SPECTATOR_LIMIT, now), now),
            [] as [ConnectionId; 0]
        );
    }

    #[test]
    fn evicts_to_soft_limit_after_grace_period() {
        let start = Instant::now();
        let spectators = create_spectators(limits::SOFT_SPECTATOR_LIMIT + 2, start);
        assert_eq!(select_evictions(spectators, start + limits::SPECTATOR_GRACE_PERIOD), [0, 1]);
    }

    #[test]
    fn evicts_to_hard_limit_during_grace_period() {
        let now = Instant::now();
        assert_eq!(
            select_evictions(create_spectators(limits::HARD_SPECTATOR_LIMIT + 1, now), now),
            [0]
        );
    }
}
