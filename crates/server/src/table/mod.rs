//! The runtime of tables. Each running table is an actor: one task that owns the table's state and
//! connections, and receives commands over a channel.

mod connections;
mod handle;
mod registry;
mod session;

use cutcard_protocol::Hash;

pub use self::connections::{Connection, ConnectionId, ConnectionRegistry};
pub use self::handle::{ActorHandle, ActorStopped, TableHandle};
pub use self::registry::TableRegistry;
pub use self::session::{JoinOutcome, SessionEnd, SessionHandler, run_session};

/// Formats `table_id` for the log. The full id would let a reader of the log join the table.
pub fn format_short_id(table_id: Hash) -> String {
    format!("{table_id:.8}")
}
