//! The terminal interface: table rendering, command parsing and the interactive client.

mod client;
mod command;
mod render;

pub use self::client::{JoinOptions, TerminalClient};
pub use self::command::HELP;
pub use self::render::render_table;
