//! The cashier's limits on the connections of one table.

use cutcard_protocol::Id;
use cutcard_server::{ConnectionId, ConnectionRegistry, SocketHandle};

/// The number of sockets at one table beyond which only its members are admitted.
const MAX_SOCKETS_PER_TABLE: usize = 100;

/// The maximum number of sockets of one identity at one table. A further one replaces its oldest.
const MAX_SOCKETS_PER_IDENTITY: usize = 4;

/// Adds `socket` to `connections`. Returns `None` if the table is full and `is_member` is false.
pub fn admit_connection(
    connections: &mut ConnectionRegistry,
    client_id: Id,
    is_member: bool,
    socket: SocketHandle,
) -> Option<ConnectionId> {
    let existing_ids: Vec<_> = connections.iter_by_client(client_id).map(|(id, ())| id).collect();
    if existing_ids.len() >= MAX_SOCKETS_PER_IDENTITY {
        connections.remove_connection(existing_ids[0]);
    } else if !is_member && connections.len() >= MAX_SOCKETS_PER_TABLE {
        return None;
    }
    // A spectator that takes a seat later stays evictable, but then reconnects as a member.
    Some(connections.add_connection(client_id, is_member, socket, ()))
}

#[cfg(test)]
mod tests {
    use cutcard_server::{
        ConnectionLimiter, EncodedFrame, FrameWriter, Limits, MAX_QUEUED_MESSAGES,
    };
    use tokio::io::{AsyncReadExt, DuplexStream, duplex};

    use super::*;

    /// The size of a frame with an empty payload, which is all that a test client's stream buffers.
    const FRAME_BYTES: usize = 2;

    /// Returns the client's end of the stream, if the connection is admitted.
    fn connect_client(
        connections: &mut ConnectionRegistry,
        id_byte: u8,
        is_member: bool,
    ) -> Option<DuplexStream> {
        let (server, client) = duplex(FRAME_BYTES);
        let limiter = ConnectionLimiter::new(Limits::default(), drop).unwrap();
        let permit = limiter.acquire_outbound_permit().unwrap().into();
        let socket = SocketHandle { writer: FrameWriter::new(server), permit };
        admit_connection(connections, Id([id_byte; 32]), is_member, socket).map(|_| client)
    }

    #[test]
    fn replaces_oldest_socket_of_identity() {
        let mut connections = ConnectionRegistry::default();
        for _ in 0..200 {
            connect_client(&mut connections, 1, false).unwrap();
        }
        assert_eq!(connections.len(), MAX_SOCKETS_PER_IDENTITY);
        assert!(connections.get(200).is_some());
    }

    #[test]
    fn full_table_admits_only_members() {
        let mut connections = ConnectionRegistry::default();
        let admitted_count =
            (0..200).filter_map(|id_byte| connect_client(&mut connections, id_byte, false)).count();
        assert_eq!(admitted_count, MAX_SOCKETS_PER_TABLE);
        assert!(connect_client(&mut connections, 200, true).is_some());
    }

    #[tokio::test]
    async fn disconnects_only_clients_that_do_not_read() {
        let mut connections = ConnectionRegistry::default();
        let mut player = connect_client(&mut connections, 0, true).unwrap();
        let _spectator = connect_client(&mut connections, 1, false).unwrap();
        for _ in 0..MAX_QUEUED_MESSAGES + 2 {
            connections.broadcast_frame(&EncodedFrame::from_payload(""), |_| true);
            player.read_exact(&mut [0; FRAME_BYTES]).await.unwrap();
        }
        assert_eq!(connections.iter_by_client(Id([0; 32])).count(), 1);
        assert_eq!(connections.iter_by_client(Id([1; 32])).count(), 0);
    }
}
