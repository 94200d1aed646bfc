//! The messages between hosts, clients, cashiers and directories.

mod add_bots;
mod cashier;
pub mod directory;
mod dispute;
mod host;
mod registration;

pub use self::add_bots::*;
pub use self::cashier::*;
pub use self::dispute::*;
pub use self::host::*;
pub use self::registration::*;
