//! Operating system services that the native programs share: the clock, private files, file locks
//! and SQLite setup.

mod clock;
mod error;
pub mod files;
mod lock;
pub mod sqlite;

pub use clock::{now_millis, read_wall_clock};
pub use error::Error;
pub use files::{ensure_private_directory, open_private_file};
pub use lock::Lock;
