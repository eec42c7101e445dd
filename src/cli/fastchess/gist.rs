//! What is left of a game's record whatever notes and tags a user has edited.

use std::sync::LazyLock;

use regex::Regex;

use super::appender::{Layout, digest};

/// A comment, a tag, a bracket of a variation, or a word.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?m)\{[^}]*\}|;.*|^%.*|^\[.*|[()]|[^\s(){;.]+").expect("the pattern is valid")
});

/// The digest of a game's round and moves, or of a line up to its move counters. A record that is
/// cut off has none.
pub(super) fn gist(layout: Layout, record: &[u8]) -> Option<u64> {
    let text = String::from_utf8_lossy(record);
    if let Layout::Lines = layout {
        let (end, _) = text.match_indices(';').nth(1)?;
        return Some(digest(text[..end].as_bytes()));
    }
    let (mut round, mut moves, mut depth) = ("", String::new(), 0);
    for token in TOKEN.find_iter(&text).map(|token| token.as_str()) {
        match token {
            "(" => depth += 1,
            ")" => depth -= 1,
            _ if token.starts_with("[Round ") => round = token,
            // Whatever came before the tags was a note.
            _ if token.starts_with('[') => (moves, depth) = (String::new(), 0),
            _ if depth > 0 => {}
            "1-0" | "0-1" | "1/2-1/2" | "*" if !round.is_empty() => {
                return Some(digest(format!("{round}{moves}").as_bytes()));
            }
            _ if token.starts_with(char::is_alphabetic) => {
                moves += token.trim_end_matches(['!', '?', '+', '#']);
            }
            _ => {}
        }
    }
    None
}
