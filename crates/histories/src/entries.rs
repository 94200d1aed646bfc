//! Splits a file of any length into hands. Each is parsed separately, so an invalid hand does not
//! affect the others.

use std::io::{self, BufRead, Read};

use crate::error::ReplayError;
use crate::formats::{DEFAULT_FORMAT, FORMATS, Format, ScanState};
use crate::replay::Replay;

/// The maximum size of one hand in bytes, including comments.
pub const MAX_HAND_BYTES: usize = 1 << 20;

/// The unparsed text of one hand.
#[derive(Clone, Debug, Default)]
pub struct Entry {
    /// `None` for the text before the first header, which may or may not be a hand.
    format: Option<&'static dyn Format>,
    line: u64,
    text: String,
    is_too_long: bool,
}

impl Entry {
    /// The one-based line number at which the hand starts.
    pub fn line(&self) -> u64 {
        self.line
    }

    /// The length of the hand's text in bytes.
    pub fn byte_count(&self) -> usize {
        self.text.len()
    }

    /// Parses the hand and applies it to the rules. An invalid hand is reported, never repaired.
    pub fn replay_hand(&self) -> Replay {
        Replay::from_reader(|replay| {
            if self.is_too_long {
                return Err(ReplayError::TooLong { limit: MAX_HAND_BYTES });
            }
            self.get_format().replay_hand(&self.text, self.line, replay)
        })
    }

    fn get_format(&self) -> &'static dyn Format {
        self.format.unwrap_or(DEFAULT_FORMAT)
    }

    fn is_hand(&self) -> bool {
        self.format.is_some() || DEFAULT_FORMAT.is_headerless_hand(&self.text)
    }
}

/// Iterates over the hands of a PHH (`.phh`, `.phhs`) or PokerStars file. The format is detected
/// from the text.
pub fn read_entries<R: BufRead>(reader: R) -> Entries<R> {
    let entry = Entry { line: 1, ..Entry::default() };
    Entries { reader, bytes: Vec::new(), line_count: 0, entry, state: ScanState::default() }
}

/// The iterator that [`read_entries`] returns. It buffers one hand at a time.
#[derive(Debug)]
pub struct Entries<R> {
    reader: R,
    bytes: Vec<u8>,
    line_count: u64,
    entry: Entry,
    state: ScanState,
}

impl<R: BufRead> Entries<R> {
    fn read_entry(&mut self) -> io::Result<Option<Entry>> {
        loop {
            self.bytes.clear();
            let length = self
                .reader
                .by_ref()
                .take(MAX_HAND_BYTES as u64 + 1)
                .read_until(b'\n', &mut self.bytes)?;
            if length == 0 {
                return Ok(Some(std::mem::take(&mut self.entry)).filter(Entry::is_hand));
            }
            if length > MAX_HAND_BYTES && !self.bytes.ends_with(b"\n") {
                self.reader.skip_until(b'\n')?;
            }
            self.line_count += 1;
            if let Some(entry) = self.consume_line().filter(Entry::is_hand) {
                return Ok(Some(entry));
            }
        }
    }

    /// Appends the buffered line to its entry. If the line starts a hand, returns the previous
    /// entry.
    fn consume_line(&mut self) -> Option<Entry> {
        let text = String::from_utf8_lossy(&self.bytes);
        let line = text.trim_start_matches('\u{feff}');
        let previous = self.detect_hand_start(line).map(|format| {
            let next = Entry {
                format: Some(format),
                line: self.line_count,
                text: String::with_capacity(1024),
                is_too_long: false,
            };
            std::mem::replace(&mut self.entry, next)
        });
        self.state = self.entry.get_format().scan_line(line, self.state);
        self.entry.is_too_long |= self.entry.text.len() + line.len() > MAX_HAND_BYTES;
        if self.entry.is_too_long {
            // Otherwise an unterminated string would consume the rest of the file.
            self.state.string_delimiter = None;
        } else {
            self.entry.text.push_str(line);
        }
        previous
    }

    /// Returns the format of the hand that `line` starts, if it starts one.
    fn detect_hand_start(&self, line: &str) -> Option<&'static dyn Format> {
        if self.state.string_delimiter.is_some() {
            return None;
        }
        let current = self.entry.get_format();
        let by_header = FORMATS.iter().copied().find(|format| format.is_header(line));
        by_header.or_else(|| current.is_separator(line, self.state).then_some(current))
    }
}

impl<R: BufRead> Iterator for Entries<R> {
    type Item = io::Result<Entry>;

    fn next(&mut self) -> Option<io::Result<Entry>> {
        self.read_entry().transpose()
    }
}
