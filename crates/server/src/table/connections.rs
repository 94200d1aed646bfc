//! The connections of one table. Sending never waits: a client whose queue is full is disconnected,
//! and catches up after it reconnects.

use std::collections::BTreeMap;

use cutcard_protocol::Id;

use crate::limiter::Priority;
use crate::socket::{EncodedFrame, SocketHandle};

/// Identifies a connection within its [`ConnectionRegistry`]. Ids increase, and are never reused.
pub type ConnectionId = u64;

/// An authenticated client. Dropping it closes the socket once the queued frames are written.
pub struct Connection<S> {
    /// The public key with which the client logged in.
    pub client_id: Id,
    /// Data that the server attaches to each connection.
    pub state: S,
    socket: SocketHandle,
}

impl<S> Connection<S> {
    /// Protects a member of the table from eviction, or makes a spectator evictable.
    pub fn update_priority(&self, is_member: bool) {
        let priority = if is_member { Priority::Protected } else { Priority::Spectator };
        self.socket.permit.set_priority(priority);
    }
}

impl<S> Drop for Connection<S> {
    fn drop(&mut self) {
        self.socket.writer.mark_closed();
    }
}

/// The connections of one table, each with state of type `S`.
pub struct ConnectionRegistry<S = ()> {
    connections: BTreeMap<ConnectionId, Connection<S>>,
    last_id: ConnectionId,
    presence_changes: Vec<Id>,
}

impl<S> Default for ConnectionRegistry<S> {
    fn default() -> Self {
        Self { connections: BTreeMap::new(), last_id: 0, presence_changes: Vec::new() }
    }
}

impl<S> ConnectionRegistry<S> {
    /// Adds a connection of `client_id`. `is_member` sets its eviction priority.
    pub fn add_connection(
        &mut self,
        client_id: Id,
        is_member: bool,
        socket: SocketHandle,
        state: S,
    ) -> ConnectionId {
        let connection = Connection { client_id, state, socket };
        connection.update_priority(is_member);
        self.last_id += 1;
        self.connections.insert(self.last_id, connection);
        self.presence_changes.push(client_id);
        self.last_id
    }

    /// Closes the connection `id` once its queued frames are written. An unknown `id` is ignored.
    pub fn remove_connection(&mut self, id: ConnectionId) {
        let removed = self.connections.remove(&id);
        self.presence_changes.extend(removed.map(|connection| connection.client_id));
    }

    /// Closes every connection once its queued frames are written.
    pub fn remove_all_connections(&mut self) {
        let removed = std::mem::take(&mut self.connections);
        self.presence_changes.extend(removed.into_values().map(|connection| connection.client_id));
    }

    /// Returns the clients that have gained or lost a connection since the previous call.
    pub fn take_presence_changes(&mut self) -> Vec<Id> {
        std::mem::take(&mut self.presence_changes)
    }

    /// The number of connections.
    pub fn len(&self) -> usize {
        self.connections.len()
    }

    /// Whether there is no connection.
    pub fn is_empty(&self) -> bool {
        self.connections.is_empty()
    }

    /// Returns the connection `id`, or `None` if it has been removed.
    pub fn get(&self, id: ConnectionId) -> Option<&Connection<S>> {
        self.connections.get(&id)
    }

    /// Iterates over all connections, oldest first.
    pub fn iter_mut(&mut self) -> impl Iterator<Item = (ConnectionId, &mut Connection<S>)> {
        self.connections.iter_mut().map(|(&id, connection)| (id, connection))
    }

    /// Iterates over the connections of `client_id`, oldest first.
    pub fn iter_by_client(&self, client_id: Id) -> impl Iterator<Item = (ConnectionId, &S)> {
        self.connections
            .iter()
            .filter(move |(_, connection)| connection.client_id == client_id)
            .map(|(&id, connection)| (id, &connection.state))
    }

    /// Sends `frame` to the connection `id`, or removes the connection if its queue is full.
    pub fn send_frame(&mut self, id: ConnectionId, frame: &EncodedFrame) {
        if let Some(connection) = self.connections.get(&id)
            && connection.socket.writer.send_unless_closed(frame).is_err()
        {
            self.remove_connection(id);
        }
    }

    /// Sends `frame` to each client that satisfies `is_recipient`, and removes the connections
    /// whose queue is full.
    pub fn broadcast_frame(&mut self, frame: &EncodedFrame, is_recipient: impl Fn(Id) -> bool) {
        let slow_readers = self.connections.extract_if(.., |_, connection| {
            is_recipient(connection.client_id)
                && connection.socket.writer.send_unless_closed(frame).is_err()
        });
        for (_, connection) in slow_readers {
            connection.socket.permit.report_limit("backlog");
            self.presence_changes.push(connection.client_id);
        }
    }
}
