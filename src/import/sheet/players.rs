//! The headings under which a table names its two players.

use std::sync::LazyLock;

/// What stands beside a side's label, as in `white_player`. A table with several means the first.
const WORDS: [&str; 9] = ["", "player", "engine", "bot", "agent", "model", "name", "p", "team"];
/// The labels of two sides, and those that would make it a game of more.
type Labels = ([&'static str; 2], &'static [&'static str]);
const LABELS: [Labels; 7] = [
    (["first", "second"], &["third"]),
    (["white", "black"], &[]),
    (["1", "2"], &["0", "3"]),
    (["0", "1"], &["2"]),
    (["a", "b"], &["c"]),
    (["home", "away"], &[]),
    (["", "opponent"], &[]),
];

/// Two headings that go together, in lower case and without spaces or punctuation. A result is from
/// the view of the first.
pub(super) struct Sides {
    pub(super) headings: [String; 2],
    /// The headings of further players.
    pub(super) others: Vec<String>,
    pub(super) labels: [&'static str; 2],
    /// Whether they say who moved first.
    pub(super) are_seats: bool,
    /// Whether they go before headings that give each seat its points.
    pub(super) are_usual: bool,
}

const USUAL: [&str; 8] =
    ["first", "white", "player1", "playera", "engine1", "home", "player", "engine"];

/// All of them, in the order in which they are looked for.
pub(super) static SIDES: LazyLock<Vec<Sides>> = LazyLock::new(|| {
    let mut all = Vec::new();
    for word in WORDS {
        for end in ["", "name", "id"] {
            for labels in LABELS {
                all.extend(spelled(word, labels, end));
            }
        }
    }
    all.sort_by_key(|sides| {
        USUAL.iter().position(|&usual| usual == sides.headings[0]).unwrap_or(USUAL.len())
    });
    all
});

/// The headings with the word before the labels and after them.
fn spelled(word: &str, (labels, others): Labels, end: &str) -> Vec<Sides> {
    if word.is_empty() && labels[0].len() < 2 {
        return Vec::new();
    }
    let are_seats = match labels[0] {
        "0" | "1" => matches!(word, "player" | "p"),
        label => label.len() > 1,
    };
    let sides = |spell: &dyn Fn(&str) -> String| Sides {
        headings: labels.map(spell),
        others: others.iter().copied().map(spell).collect(),
        labels,
        are_seats,
        are_usual: USUAL.contains(&spell(labels[0]).as_str()),
    };
    let before = |label: &str| match label {
        "opponent" => format!("{label}{end}"),
        _ => format!("{word}{label}{end}"),
    };
    vec![sides(&before), sides(&|label| format!("{label}{word}{end}"))]
}

/// Whether a word such as `player1`, `p1` or `white` names the side with this label.
pub(super) fn names_side(word: &str, label: &str) -> bool {
    let rest = word.strip_suffix(label).or(word.strip_prefix(label));
    !label.is_empty() && rest.is_some_and(|rest| WORDS.contains(&rest))
}
