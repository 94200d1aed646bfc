//! A line of English text that keeps its names, cards and amounts apart from its words.

use std::fmt;

use cutcard_rules::{Card, Chips};
use serde::Serialize;

/// One part of a [`TextLine`]. A client styles it by its type, and never by its content.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(tag = "type", content = "value", rename_all = "snake_case")]
pub enum Segment {
    /// Literal text, including the spaces around it.
    Text(String),
    /// A player's name. The player chose it, so it can look like any other segment.
    Player(String),
    /// An amount of chips.
    Chips(Chips),
    /// Cards that were dealt or shown.
    Cards(Vec<Card>),
    /// The cards that won a pot. It ends a line, with no space before it, and can be omitted.
    WinningCards(Vec<Card>),
}

/// A sentence for a player. [`Display`](fmt::Display) writes it as plain text.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct TextLine(Vec<Segment>);

impl TextLine {
    /// Starts a line with literal `text`.
    pub fn from_text(text: &str) -> Self {
        Self::default().with_text(text)
    }

    /// Starts a line with a player's `name`.
    pub(crate) fn from_player(name: &str) -> Self {
        Self::default().with_player(name)
    }

    /// Returns the segments in reading order.
    pub fn as_segments(&self) -> &[Segment] {
        &self.0
    }

    pub(crate) fn with_segment(mut self, segment: Segment) -> Self {
        self.0.push(segment);
        self
    }

    pub(crate) fn with_text(mut self, text: &str) -> Self {
        if let Some(Segment::Text(last)) = self.0.last_mut() {
            last.push_str(text);
            return self;
        }
        self.with_segment(Segment::Text(text.to_owned()))
    }

    pub(crate) fn with_player(self, name: &str) -> Self {
        self.with_segment(Segment::Player(name.to_owned()))
    }

    pub(crate) fn with_chips(self, amount: Chips) -> Self {
        self.with_segment(Segment::Chips(amount))
    }

    pub(crate) fn with_cards(self, cards: impl IntoIterator<Item = Card>) -> Self {
        self.with_segment(Segment::Cards(cards.into_iter().collect()))
    }
}

fn write_cards(f: &mut fmt::Formatter<'_>, cards: &[Card]) -> fmt::Result {
    for (index, card) in cards.iter().enumerate() {
        let separator = if index == 0 { "" } else { " " };
        write!(f, "{separator}{card}")?;
    }
    Ok(())
}

impl fmt::Display for TextLine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for segment in &self.0 {
            match segment {
                Segment::Text(text) | Segment::Player(text) => f.write_str(text)?,
                Segment::Chips(amount) => write!(f, "{amount}")?,
                Segment::Cards(cards) => write_cards(f, cards)?,
                Segment::WinningCards(cards) => {
                    f.write_str(" (")?;
                    write_cards(f, cards)?;
                    f.write_str(")")?;
                }
            }
        }
        Ok(())
    }
}
