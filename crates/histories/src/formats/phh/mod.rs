//! The Poker Hand History format (PHH). It is TOML, with one hand in each file (`.phh`) or in each
//! top-level table (`.phhs`).

mod action;
mod document;
mod read;
mod scan;
mod winnings;
mod write;

pub use write::format_hand;

use super::{Format, ScanState};
use crate::error::ReplayError;
use crate::replay::Replay;

/// The extension field for live posts that a negative entry of `blinds_or_straddles` cannot
/// express.
const POSTS_KEY: &str = "_cutcard_posts";
/// The extension field for missed small blinds.
const DEAD_BLINDS_KEY: &str = "_cutcard_dead_blinds";
/// The extension field for events that PHH has no action for. Each has the index of the action that
/// it precedes.
const EVENTS_KEY: &str = "_cutcard_events";

/// The importer of PHH.
#[derive(Debug)]
pub(crate) struct Phh;

impl Format for Phh {
    /// A TOML table header does not identify PHH, so it is only a separator.
    fn is_header(&self, _line: &str) -> bool {
        false
    }

    fn replay_hand(
        &self,
        text: &str,
        first_line: u64,
        replay: &mut Replay,
    ) -> Result<(), ReplayError> {
        read::replay_hand(text, first_line, replay)
    }

    fn is_separator(&self, line: &str, state: ScanState) -> bool {
        // An indented `[1]` inside a list is a nested list.
        let is_nested_list = state.is_in_list && line.starts_with([' ', '\t']);
        !is_nested_list && scan::is_table_header(line)
    }

    fn is_headerless_hand(&self, text: &str) -> bool {
        text.lines().any(scan::starts_with_required_key)
    }

    fn scan_line(&self, line: &str, state: ScanState) -> ScanState {
        ScanState {
            string_delimiter: scan::find_open_string(state.string_delimiter, line),
            is_in_list: line.trim_end().ends_with([',', '[']),
        }
    }
}

/// Converts between the rules' order and PHH's, which lists heads-up antes and blinds with the
/// button first.
fn reverse_heads_up<T>(mut list: Vec<T>) -> Vec<T> {
    if list.len() == 2 {
        list.reverse();
    }
    list
}
