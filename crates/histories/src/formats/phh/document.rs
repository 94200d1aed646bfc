//! The fields of one hand, borrowed from its TOML text. Numbers stay as text, so that none is
//! rounded to a float.

use std::borrow::Cow;
use std::ops::Range;

use toml_parser::decoder::{Encoding, ScalarKind};
use toml_parser::parser::{EventReceiver, RecursionGuard, ValidateWhitespace, parse_document};
use toml_parser::{ErrorSink, Expected, ParseError, Raw, Source, Span};

use crate::error::ReplayError;
use crate::excerpt::Excerpt;

/// The maximum nesting depth of lists and inline tables.
const MAX_DEPTH: u32 = 32;

pub(super) struct Scalar<'a> {
    pub kind: ScalarKind,
    pub text: Cow<'a, str>,
}

#[derive(Clone, Copy, PartialEq)]
enum Shape {
    Scalar,
    List,
    /// A nested list or a table. No PHH field has this shape.
    Other,
}

struct Field<'a> {
    key: Cow<'a, str>,
    shape: Shape,
    values: Range<usize>,
}

pub(super) struct Document<'a> {
    /// The name of the hand's TOML table.
    pub name: Option<Cow<'a, str>>,
    fields: Vec<Field<'a>>,
    values: Vec<Scalar<'a>>,
}

impl<'a> Document<'a> {
    /// Parses the `text` of one hand, which starts on line `first_line` of its file. On a syntax
    /// error, the document holds the fields that could be parsed.
    pub fn parse(text: &'a str, first_line: u64) -> (Document<'a>, Result<(), ReplayError>) {
        let document =
            Document { name: None, fields: Vec::with_capacity(16), values: Vec::with_capacity(96) };
        let mut reader = Reader {
            text,
            document,
            state: ParserState::Key,
            depth: 0,
            is_dotted_key: false,
            is_in_subtable: false,
        };
        let source = Source::new(text);
        let mut error = None;
        let mut validator = ValidateWhitespace::new(&mut reader, source);
        parse_document(
            &source.lex().into_vec(),
            &mut RecursionGuard::new(&mut validator, MAX_DEPTH),
            &mut error,
        );
        let result = match error {
            Some(error) => Err(convert_parse_error(&error, text, first_line)),
            None => Ok(()),
        };
        (reader.document, result)
    }

    fn get_field(
        &self,
        key: &'static str,
        shape: Shape,
        expected: &'static str,
    ) -> Result<Option<&[Scalar<'a>]>, ReplayError> {
        let mut fields = self.fields.iter().filter(|field| field.key == key);
        match (fields.next(), fields.next()) {
            (None, _) => Ok(None),
            (Some(_), Some(_)) => Err(ReplayError::DuplicateField { key }),
            (Some(field), None) if field.shape == shape => {
                Ok(Some(&self.values[field.values.clone()]))
            }
            (Some(_), None) => Err(ReplayError::FieldType { key, expected }),
        }
    }

    pub fn get_scalar(&self, key: &'static str) -> Result<Option<&Scalar<'a>>, ReplayError> {
        Ok(self.get_field(key, Shape::Scalar, "a single value")?.and_then(<[_]>::first))
    }

    pub fn get_list(&self, key: &'static str) -> Result<Option<&[Scalar<'a>]>, ReplayError> {
        self.get_field(key, Shape::List, "a plain list")
    }
}

fn convert_parse_error(error: &ParseError, text: &str, first_line: u64) -> ReplayError {
    let offset = error.unexpected().or(error.context()).map_or(0, |span| span.start());
    let line = first_line + text.bytes().take(offset).filter(|&byte| byte == b'\n').count() as u64;
    let expected =
        error.expected().unwrap_or_default().iter().filter_map(|expected| match expected {
            Expected::Literal("\n") => Some("a line break".to_owned()),
            Expected::Literal(literal) => Some(Excerpt::new(literal).to_string()),
            Expected::Description(description) => Some((*description).to_owned()),
            _ => None,
        });
    let expected = expected.collect::<Vec<_>>().join(" or ");
    let separator = if expected.is_empty() { "" } else { ", expected " };
    ReplayError::TomlSyntax {
        line,
        description: format!("{}{separator}{expected}", error.description()),
    }
}

#[derive(Clone, Copy, PartialEq)]
enum ParserState {
    Header,
    Key,
    Value,
}

struct Reader<'a> {
    text: &'a str,
    document: Document<'a>,
    state: ParserState,
    depth: u32,
    /// Whether the current key contains a dot.
    is_dotted_key: bool,
    /// Whether the parser is in a nested table, whose fields do not belong to the hand.
    is_in_subtable: bool,
}

impl<'a> Reader<'a> {
    fn get_raw_text(&self, span: Span, encoding: Option<Encoding>) -> Raw<'a> {
        Raw::new_unchecked(
            self.text.get(span.start()..span.end()).unwrap_or_default(),
            encoding,
            span,
        )
    }

    fn current_field_mut(&mut self) -> Option<&mut Field<'a>> {
        self.document.fields.last_mut().filter(|_| !self.is_in_subtable)
    }

    fn set_shape(&mut self, shape: Shape) {
        if let Some(field) = self.current_field_mut().filter(|field| field.shape != Shape::Other) {
            field.shape = shape;
        }
    }

    fn enter_container(&mut self, shape: Shape) -> bool {
        self.set_shape(if self.depth == 0 { shape } else { Shape::Other });
        self.depth += 1;
        true
    }
}

impl EventReceiver for Reader<'_> {
    fn std_table_open(&mut self, _: Span, _: &mut dyn ErrorSink) {
        self.state = ParserState::Header;
        self.is_in_subtable |= self.document.name.is_some() || !self.document.fields.is_empty();
    }

    fn array_table_open(&mut self, _: Span, _: &mut dyn ErrorSink) {
        self.state = ParserState::Header;
        self.is_in_subtable = true;
    }

    fn simple_key(&mut self, span: Span, encoding: Option<Encoding>, error: &mut dyn ErrorSink) {
        let mut key = Cow::Borrowed("");
        self.get_raw_text(span, encoding).decode_key(&mut key, error);
        match self.state {
            _ if self.is_in_subtable || self.is_dotted_key => {}
            ParserState::Header => self.document.name = Some(key),
            ParserState::Key => {
                let next = self.document.values.len();
                self.document.fields.push(Field { key, shape: Shape::Scalar, values: next..next });
            }
            ParserState::Value => {}
        }
    }

    fn key_sep(&mut self, _: Span, _: &mut dyn ErrorSink) {
        self.is_dotted_key = true;
        if self.state == ParserState::Key {
            self.set_shape(Shape::Other);
        }
    }

    fn key_val_sep(&mut self, _: Span, _: &mut dyn ErrorSink) {
        self.state = ParserState::Value;
    }

    fn array_open(&mut self, _: Span, _: &mut dyn ErrorSink) -> bool {
        self.enter_container(Shape::List)
    }

    fn inline_table_open(&mut self, _: Span, _: &mut dyn ErrorSink) -> bool {
        self.enter_container(Shape::Other)
    }

    fn array_close(&mut self, _: Span, _: &mut dyn ErrorSink) {
        self.depth = self.depth.saturating_sub(1);
    }

    fn inline_table_close(&mut self, span: Span, error: &mut dyn ErrorSink) {
        self.array_close(span, error);
    }

    fn scalar(&mut self, span: Span, encoding: Option<Encoding>, error: &mut dyn ErrorSink) {
        let mut text = Cow::Borrowed("");
        let kind = self.get_raw_text(span, encoding).decode_scalar(&mut text, error);
        if let Some(field) = self.current_field_mut() {
            field.values.end += 1;
            self.document.values.push(Scalar { kind, text });
        }
    }

    fn newline(&mut self, _: Span, _: &mut dyn ErrorSink) {
        if self.depth == 0 {
            self.state = ParserState::Key;
            self.is_dotted_key = false;
        }
    }
}
