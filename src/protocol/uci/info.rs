//! What an engine says of its search.

use joust_core::{Score, Thought};

use super::dialect::Dialect;

/// An `info` line, other than a string.
#[derive(Clone, Copy)]
pub(crate) struct Info<'a> {
    pub(crate) line: &'a str,
    /// The line up to any `string`.
    fields: &'a str,
}

/// Where a word of a line begins. Most lines are never split into words, which would cost more.
fn find_word(line: &str, word: &str) -> Option<usize> {
    let (bytes, word) = (line.as_bytes(), word.as_bytes());
    let is_gap = |at| bytes.get(at).is_none_or(u8::is_ascii_whitespace);
    memchr::memchr_iter(word[0], bytes).find(|&at| {
        is_gap(at.wrapping_sub(1)) && bytes[at..].starts_with(word) && is_gap(at + word.len())
    })
}

impl<'a> Info<'a> {
    pub(crate) fn parse(line: &'a str) -> Option<Self> {
        let fields = line.strip_prefix("info")?;
        Some(Self { line, fields: &fields[..find_word(fields, "string").unwrap_or(fields.len())] })
    }

    fn after(self, key: &str) -> impl Iterator<Item = &'a str> + use<'a> {
        let rest = find_word(self.fields, key).map_or("", |at| &self.fields[at + key.len()..]);
        rest.split_ascii_whitespace()
    }

    pub(crate) fn field(self, key: &str) -> Option<&'a str> {
        self.after(key).next()
    }

    pub(crate) fn score(self) -> Option<Score> {
        let mut words = self.after("score");
        read_score(words.next()?, words.next()?)
    }

    pub(crate) fn is_best(self) -> bool {
        self.field("multipv").is_none_or(|rank| rank == "1")
    }

    pub(crate) fn is_bound(self) -> bool {
        ["lowerbound", "upperbound"].iter().any(|word| find_word(self.fields, word).is_some())
    }

    /// The variation, which other fields may follow.
    pub(crate) fn moves(self) -> impl Iterator<Item = &'a str> {
        self.after("pv").take_while(|word| {
            matches!(word.as_bytes(), [b'a'..=b'z', b'0'..=b'9', b'a'..=b'z', b'0'..=b'9', ..])
        })
    }
}

fn read_score(unit: &str, number: &str) -> Option<Score> {
    match unit {
        "cp" => number.parse().ok().map(|cp: f64| Score::Value(cp / 100.0)),
        "mate" => number.parse().ok().map(Score::Mate),
        _ => None,
    }
}

/// A score as a dialect writes it. A mate of unknown length counts as the shortest.
fn read_in(dialect: &Dialect, unit: &str, number: Option<&str>) -> Option<Score> {
    if unit != "mate" || !dialect.counts_mate_in_plies {
        return read_score(unit, number?);
    }
    let plies: i32 = match number? {
        "+" => 1,
        "-" => -1,
        number => number.parse().ok()?,
    };
    Some(Score::Mate(plies / 2 + plies % 2))
}

/// Keeps the last exact score of the best line, and the last node count of any.
pub(in crate::protocol) fn read_info<'a>(
    mut words: impl Iterator<Item = &'a str>,
    thought: &mut Thought,
    dialect: &Dialect,
) {
    let (mut depth, mut score, mut counts) = (None, None, true);
    while let Some(word) = words.next() {
        match word {
            "string" | "message" => break,
            "pv" | "refutation" | "currline" if score.is_some() => break,
            "depth" => depth = words.next().and_then(|word| word.parse().ok()),
            "nodes" => {
                thought.nodes = words.next().and_then(|word| word.parse().ok()).or(thought.nodes)
            }
            "score" => {
                score = match words.next() {
                    Some(unit @ ("cp" | "mate")) => read_in(dialect, unit, words.next()),
                    // UCCI has no word for the unit. At depth 0 it gives a book move's weight.
                    number => read_in(dialect, "cp", number).filter(|_| depth != Some(0)),
                }
            }
            "cp" | "mate" => score = read_in(dialect, word, words.next()),
            "multipv" => counts &= words.next() == Some("1"),
            "lowerbound" | "upperbound" => counts = false,
            _ => {}
        }
    }
    if counts && score.is_some() {
        (thought.score, thought.depth) = (score, depth.or(thought.depth));
    } else if thought.score.is_none() {
        thought.depth = depth.or(thought.depth);
    }
}
