//! The hand history formats, one module each.
//!
//! To add an importer, implement [`Format`] in a new module and list it in [`FORMATS`].

pub mod phh;
pub mod pokerstars;

use std::fmt::Debug;

use crate::error::ReplayError;
use crate::replay::Replay;

/// Every format that can be imported. The first whose header matches a line is used.
pub(crate) const FORMATS: &[&dyn Format] = &[&phh::Phh, &pokerstars::PokerStars];

/// The format of the text before the first header of a file.
pub(crate) const DEFAULT_FORMAT: &dyn Format = &phh::Phh;

/// An importer: it finds where its hands start in a file, and replays one hand.
pub(crate) trait Format: Debug + Sync + std::panic::RefUnwindSafe {
    /// Returns whether `line` starts a hand of this format, after text of any format.
    fn is_header(&self, line: &str) -> bool;

    /// Parses `text`, which starts on line `first_line` of its file, and applies it to the rules.
    /// Fills in `replay` up to the first error.
    fn replay_hand(
        &self,
        text: &str,
        first_line: u64,
        replay: &mut Replay,
    ) -> Result<(), ReplayError>;

    /// Returns whether `line` starts another hand after text of this same format. It is for
    /// separators that are too ambiguous to identify a format.
    fn is_separator(&self, _line: &str, _state: ScanState) -> bool {
        false
    }

    /// Returns whether `text`, which has no header or separator, is a hand.
    fn is_headerless_hand(&self, _text: &str) -> bool {
        false
    }

    /// Returns the state after `line`, given the state before it. Only a format with multi-line
    /// values needs one.
    fn scan_line(&self, _line: &str, _state: ScanState) -> ScanState {
        ScanState::default()
    }
}

/// The multi-line value, if any, that is open at the end of a line.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ScanState {
    /// The delimiter of an open multi-line string. No hand starts inside one.
    pub string_delimiter: Option<&'static str>,
    /// Whether the line ended like a line inside a list.
    pub is_in_list: bool,
}
