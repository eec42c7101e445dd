//! Wording that the messages of every layer need.

/// A count with its noun, as in `1 pair` or `2 pairs`.
pub(crate) fn counted(count: impl std::fmt::Display, noun: &str) -> String {
    let count = count.to_string();
    format!("{count} {noun}{}", if count == "1" { "" } else { "s" })
}
