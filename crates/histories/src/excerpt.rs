//! Bounded quotations of an input file, for error messages.

use std::fmt;

/// The maximum number of characters that an excerpt quotes.
const MAX_CHARACTERS: usize = 80;

/// The start of a piece of an input file. It is displayed in backticks.
#[derive(Clone, Debug)]
pub struct Excerpt(String);

impl Excerpt {
    pub(crate) fn new(text: &str) -> Excerpt {
        Excerpt(match text.char_indices().nth(MAX_CHARACTERS) {
            Some((end, _)) => format!("{}…", &text[..end]),
            None => text.to_owned(),
        })
    }
}

impl fmt::Display for Excerpt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}`", self.0)
    }
}
