//! Sanitizes player names. The format has no quoting, and trackers parse it with regular
//! expressions.

use cutcard_protocol::is_display_control;

/// The characters that delimit the parts of a line.
const RESERVED_CHARACTERS: &str = ":[]()*#|,\"\u{feff}";

/// The keywords that start a line, or that a parser expects next to a name.
const KEYWORDS: &str = "PokerStars Table Seat Dealt Uncalled Total Board Hand posts brings \
    folds checks calls bets raises completes discards stands shows mucks collected cashed said \
    showed mucked folded";

/// Returns `names` made unique, and without reserved characters or keywords.
pub(super) fn sanitize_names(names: &[&str]) -> Vec<String> {
    let mut sanitized: Vec<String> = Vec::new();
    for name in names {
        let mut name =
            name.trim().replace(|c| RESERVED_CHARACTERS.contains(c) || is_display_control(c), "_");
        let is_keyword = |part: &str| KEYWORDS.split(' ').any(|keyword| part.starts_with(keyword));
        if name.is_empty() || name.split_whitespace().any(is_keyword) {
            name = format!("_{}", name.replace(char::is_whitespace, "_"));
        }
        while sanitized.contains(&name) {
            name.push('_');
        }
        sanitized.push(name);
    }
    sanitized
}
