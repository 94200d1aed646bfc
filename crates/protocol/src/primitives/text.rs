//! Text that players write. It is validated on input, so that it is safe to display anywhere.

use std::{fmt, io, str::FromStr, sync::Arc};

use borsh::{BorshDeserialize, BorshSerialize};
use serde::{Deserialize, Serialize};

/// Returns whether `c` moves the cursor, breaks the line or changes the writing direction, and so
/// could make one player's text appear to be another's.
pub fn is_display_control(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// One line of 1 to `MAX` characters, without leading or trailing white space.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Line<const MAX: usize>(Arc<str>);

/// A player's name.
pub type Name = Line<40>;

/// The text of a chat message.
pub type ChatText = Line<280>;

/// Why a string is not a valid [`Line`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum TextError {
    /// The string is empty, or only white space.
    #[error("the text is empty")]
    Empty,
    /// The string has more characters than this maximum.
    #[error("the text is longer than {0} characters")]
    TooLong(usize),
    /// The string contains this character, for which [`is_display_control`] holds.
    #[error("the text contains the control character {0:?}")]
    Control(char),
}

impl<const MAX: usize> Line<MAX> {
    /// Returns the text as a string slice.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Returns whether `other` differs only in ASCII case, white space or zero-width characters.
    pub fn is_similar_to(&self, other: &str) -> bool {
        normalize_text(&self.0) == normalize_text(other)
    }
}

/// Removes white space and zero-width characters from `text`, and folds ASCII case. A ledger rule
/// depends on the result, so the list of characters is frozen.
fn normalize_text(text: &str) -> String {
    let is_visible = |&c: &char| {
        let is_zero_width = matches!(
            c,
            '\u{ad}' | '\u{61c}' | '\u{200b}'..='\u{200f}' | '\u{2060}'..='\u{2064}'
                | '\u{fe00}'..='\u{fe0f}' | '\u{feff}'
        );
        !is_zero_width && !c.is_whitespace()
    };
    text.chars().filter(is_visible).collect::<String>().to_ascii_lowercase()
}

impl<const MAX: usize> FromStr for Line<MAX> {
    type Err = TextError;

    fn from_str(text: &str) -> Result<Self, TextError> {
        let text = text.trim();
        if text.is_empty() {
            Err(TextError::Empty)
        } else if text.chars().nth(MAX).is_some() {
            Err(TextError::TooLong(MAX))
        } else if let Some(c) = text.chars().find(|&c| is_display_control(c)) {
            Err(TextError::Control(c))
        } else {
            Ok(Self(text.into()))
        }
    }
}

impl<const MAX: usize> TryFrom<String> for Line<MAX> {
    type Error = TextError;

    fn try_from(text: String) -> Result<Self, TextError> {
        text.parse()
    }
}

impl<const MAX: usize> From<Line<MAX>> for String {
    fn from(line: Line<MAX>) -> Self {
        line.as_str().to_owned()
    }
}

impl<const MAX: usize> fmt::Display for Line<MAX> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

/// Inlines every length as `string`, since TypeScript has no counterpart of `MAX`.
#[cfg(feature = "typescript")]
impl<const MAX: usize> ts_rs::TS for Line<MAX> {
    type WithoutGenerics = Self;
    type OptionInnerType = Self;

    fn name(config: &ts_rs::Config) -> String {
        <String as ts_rs::TS>::name(config)
    }

    fn inline(config: &ts_rs::Config) -> String {
        <String as ts_rs::TS>::inline(config)
    }
}

impl<const MAX: usize> BorshSerialize for Line<MAX> {
    fn serialize<W: io::Write>(&self, writer: &mut W) -> io::Result<()> {
        BorshSerialize::serialize(self.as_str(), writer)
    }
}

impl<const MAX: usize> BorshDeserialize for Line<MAX> {
    fn deserialize_reader<R: io::Read>(reader: &mut R) -> io::Result<Self> {
        let text = String::deserialize_reader(reader)?;
        let line: Self = text.parse().map_err(io::Error::other)?;
        // Trimming here would give one value two encodings.
        if line.as_str() == text {
            Ok(line)
        } else {
            Err(io::Error::other("the text has leading or trailing white space"))
        }
    }
}
