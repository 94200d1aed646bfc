//! What Cutcard shows to people: view types, English text and CSV. It does no I/O.
//!
//! The layers below it produce typed values only. Clients call this crate last, and never parse
//! the text that it returns: a [`TextLine`] marks the names, cards and amounts that they style.

mod actions;
mod bet_sizing;
mod catalog;
mod checks;
mod csv;
mod events;
mod line;
mod notices;
mod view;
pub mod web;

pub use actions::{describe_action, describe_awards, describe_record_awards};
pub use bet_sizing::BetSize;
pub use catalog::{Catalog, GameInfo, build_catalog};
pub use checks::{CheckCount, CheckDescription, CheckKind, count_checks};
pub use csv::format_settlement_csv;
pub use events::{UNKNOWN_PLAYER, describe_event, format_event};
pub use line::{Segment, TextLine};
pub use notices::Text;
pub use view::{DisplayedHand, LevelView, SeatView, View, build_view};
