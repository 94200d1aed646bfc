//! The state machines that the host, a player and a cashier run around a table.

mod cashier;
mod dealer;
mod replica;
mod seat;
mod timer;

pub use self::cashier::*;
pub use self::dealer::*;
pub use self::replica::MisbehaviorEvidence;
pub use self::seat::*;
pub use self::timer::{Clock, KEY_TIMEOUT, MAX_CLOCK_SUSPENSION, MAX_GRACE_PERIODS};
