//! The limits that the host sets on its clients. `docs/reference/hosting.md` lists them.

use std::time::Duration;

use cutcard_protocol::messages::MAX_TO_HOST_BYTES;
use cutcard_server::{Limits as ServerLimits, Rate, SocketLimits};

/// The limits that the operator configures, because they depend on the machine.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// The limits on connections and the request timeouts.
    pub server: ServerLimits,
    /// The maximum number of open tables in the cluster that were used in the last day. The
    /// operator is exempt.
    pub max_tables: u32,
    /// The maximum size of a SQLite store in megabytes. Beyond it, the host behaves as on a full
    /// disk.
    pub store_megabytes: Option<u32>,
}

impl Default for Limits {
    fn default() -> Self {
        Self { server: ServerLimits::default(), max_tables: 10_000, store_megabytes: None }
    }
}

/// Spectators at one table. Beyond it, the oldest are disconnected once their
/// [`SPECTATOR_GRACE_PERIOD`] is over.
pub const SOFT_SPECTATOR_LIMIT: usize = 200;

/// Spectators at one table. Beyond it, the oldest are disconnected at once.
pub const HARD_SPECTATOR_LIMIT: usize = 500;

/// The time that a new spectator at a crowded table has to ask for a seat.
pub const SPECTATOR_GRACE_PERIOD: Duration = Duration::from_secs(60);

/// The maximum number of sockets of one identity at one table.
pub const MAX_SOCKETS_PER_IDENTITY: usize = 8;

/// How long a table that nobody uses counts against [`Limits::max_tables`].
pub const TABLE_IDLE_EXPIRY: Duration = Duration::from_secs(24 * 60 * 60);

/// The maximum size of the body of an HTTP request.
pub const MAX_BODY_BYTES: usize = 32 << 10;

/// The maximum message size and frame rate of one socket.
pub const SOCKET_LIMITS: SocketLimits = SocketLimits {
    max_message_bytes: MAX_TO_HOST_BYTES,
    frame_rate: Rate::new(2_000, Duration::from_millis(1)),
};

/// Rejected entries from one socket, each of which may have cost a proof verification. Exceeding it
/// disconnects the client.
pub const REJECTION_RATE: Rate = Rate::new(20, Duration::from_millis(500));

/// Entries from one socket that arrive after their step. Exceeding it closes the socket, and the
/// client may reconnect.
pub const LATE_ENTRY_RATE: Rate = Rate::new(200, Duration::from_millis(10));

/// Chat messages from one socket. Excess messages are rejected.
pub const CHAT_RATE: Rate = Rate::new(5, Duration::from_secs(1));

/// Chat messages at one table. Excess messages are rejected.
pub const TABLE_CHAT_RATE: Rate = Rate::new(30, Duration::from_millis(100));

/// New tables, except the operator's. Excess requests are rejected.
pub const TABLE_CREATION_RATE: Rate = Rate::new(2_000, Duration::from_millis(200));

/// New advertisements, except the operator's. Excess requests are rejected.
pub const ADVERTISEMENT_RATE: Rate = Rate::new(200, Duration::from_secs(1));
