//! Reading output as scripts do.

use regex::Regex;

/// The groups of each match.
pub(crate) fn found(pattern: &str, text: &str) -> Vec<String> {
    let groups = |found: regex::Captures| {
        found.iter().skip(1).flatten().map(|group| group.as_str()).collect::<Vec<_>>().join(" ")
    };
    Regex::new(pattern).unwrap().captures_iter(text).map(groups).collect()
}
