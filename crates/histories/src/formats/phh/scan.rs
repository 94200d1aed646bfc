//! Finds the boundaries of PHH hands one line at a time, without parsing them.

use toml_parser::Source;
use toml_parser::lexer::TokenKind;

/// The fields that every hand has.
const REQUIRED_KEYS: [&str; 4] = ["variant", "antes", "starting_stacks", "actions"];

pub(super) fn starts_with_required_key(line: &str) -> bool {
    let unquoted = line.trim_start().trim_start_matches(['"', '\'']);
    REQUIRED_KEYS.iter().any(|key| unquoted.starts_with(key))
}

/// Returns whether `line` opens a top-level table. `[1.notes]` and `[_notes]` belong to the hand
/// above them.
pub(super) fn is_table_header(line: &str) -> bool {
    let Some(rest) = line.trim_start().strip_prefix('[') else { return false };
    let mut tokens = Source::new(rest).lex().filter(|token| token.kind() != TokenKind::Whitespace);
    let mut next_is =
        |kinds: &[TokenKind]| tokens.next().is_some_and(|token| kinds.contains(&token.kind()));
    !rest.trim_start().starts_with('_')
        && next_is(&[TokenKind::Atom, TokenKind::BasicString, TokenKind::LiteralString])
        && next_is(&[TokenKind::RightSquareBracket])
        && next_is(&[TokenKind::Newline, TokenKind::Comment, TokenKind::Eof])
}

/// Returns the delimiter of the multi-line string that is open after `line`. `open` is the
/// delimiter of the one that was open before it.
pub(super) fn find_open_string(open: Option<&'static str>, line: &str) -> Option<&'static str> {
    if !line.contains("'''") && !line.contains("\"\"\"") {
        return open;
    }
    // An unterminated string includes the final line break, so it is the last token.
    let text = format!("{}{line}\n", open.unwrap_or(""));
    match Source::new(&text)
        .lex()
        .map(|token| token.kind())
        .filter(|&kind| kind != TokenKind::Eof)
        .last()?
    {
        TokenKind::MlLiteralString => Some("'''"),
        TokenKind::MlBasicString => Some("\"\"\""),
        _ => None,
    }
}
