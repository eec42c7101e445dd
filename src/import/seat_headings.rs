//! Which columns of a table name the player in each seat, and which say how it did.

use csv::StringRecord;
use joust_core::Invalid;
use joust_core::archive::table::plain;
use joust_core::text::quoted;

use crate::plan::Players;

/// What may stand before or after a seat's label. A table with several of these means the first.
const PLAYER_WORDS: [&str; 8] = ["player", "engine", "bot", "agent", "name", "p", "team", "seat"];
/// Labels that are a seat's by themselves.
const SEAT_NAMES: [&str; 8] =
    ["north", "east", "south", "west", "first", "second", "third", "fourth"];
/// The column that says which rows were played on the same luck.
const SEED_WORDS: [&str; 2] = ["seed", "deal"];

/// What the numbers of a column mean.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Meaning {
    /// More is better.
    Points,
    /// More is better, unless they are places.
    Score,
    /// Less is better.
    Penalty,
    /// Less is better, and the size of a difference says nothing.
    Place,
    /// They could be any of these, so the column must have words such as `win`.
    Unsaid,
}

const RESULT_WORDS: [(Meaning, &[&str]); 5] = [
    (Meaning::Points, &["points", "pts", "reward", "return", "payoff", "chips", "vp"]),
    (Meaning::Penalty, &["penalty", "penalties", "penaltypoints"]),
    (Meaning::Score, &["score"]),
    (Meaning::Place, &["place", "rank", "placement", "finish"]),
    (Meaning::Unsaid, &["result", "outcome", "position"]),
];

/// A column for each seat.
pub(super) struct Results {
    pub(super) meaning: Meaning,
    pub(super) columns: Vec<usize>,
}

pub(super) struct SeatHeadings {
    pub(super) headings: StringRecord,
    pub(super) players: Vec<usize>,
    /// Whether `players` are in the order of finishing, and so say nothing of the seats.
    pub(super) are_finishers: bool,
    labels: Vec<String>,
    names: Vec<String>,
    pub(super) seed: Option<usize>,
    pub(super) winner: Option<usize>,
}

/// What is left of a heading without a word at its start or its end.
fn beside<'a>(heading: &'a str, word: &str) -> Option<&'a str> {
    heading.strip_prefix(word).or_else(|| heading.strip_suffix(word))
}

fn is_number_or_letter(label: &str) -> bool {
    matches!(label.as_bytes(), [b'a'..=b'p'] | [b'0'..=b'9'] | [b'0'..=b'9', b'0'..=b'9'])
}

/// The label `2` of `player2`, or the text itself.
fn label_of(text: &str) -> &str {
    let labels = PLAYER_WORDS.iter().filter_map(|word| beside(text, word));
    labels.min_by_key(|label| label.len()).unwrap_or(text)
}

/// The number of a heading such as `2nd` or `2ndplace`.
fn ordinal(heading: &str) -> Option<usize> {
    let heading = heading.trim_end_matches("place");
    let number = ["st", "nd", "rd", "th"].iter().find_map(|end| heading.strip_suffix(end))?;
    number.parse().ok()
}

/// The first column with one of these words for the seat with this label.
fn result_column(names: &[String], words: &[&str], label: &str) -> Option<usize> {
    let is_own = |rest: &str| rest == label || label_of(rest) == label;
    let column = |word| names.iter().position(|name| beside(name, word).is_some_and(is_own));
    words.iter().copied().find_map(column)
}

/// The columns that name players, each with its seat's label.
fn seats(names: &[String]) -> Vec<(usize, &str)> {
    let has_result = |label: &str| {
        RESULT_WORDS.iter().any(|(_, words)| result_column(names, words, label).is_some())
    };
    let is_seat =
        |label: &str| !label.is_empty() && (SEAT_NAMES.contains(&label) || has_result(label));
    let with_word = |word: &str| {
        let mut seats: Vec<(usize, &str)> = Vec::new();
        for (column, name) in names.iter().enumerate() {
            let name = if word == "name" { name } else { name.trim_end_matches("name") };
            if let Some(label) = beside(name, word)
                && (is_seat(label) || (!word.is_empty() && is_number_or_letter(label)))
                && seats.iter().all(|&(_, known)| known != label)
            {
                seats.push((column, label));
            }
        }
        seats
    };
    let is_player = |name: &String| PLAYER_WORDS[..5].contains(&name.as_str());
    let only = names.iter().position(is_player).map(|column| vec![(column, "")]);
    let labelled = PLAYER_WORDS.into_iter().chain([""]).map(with_word);
    let several = labelled.clone().find(|seats| seats.len() > 1);
    several.or(only).or_else(|| labelled.into_iter().find(|it| !it.is_empty())).unwrap_or_default()
}

impl SeatHeadings {
    pub(super) fn of(headings: &StringRecord) -> Option<Self> {
        let names = Vec::from_iter(headings.iter().map(plain));
        let column = |word: &str| names.iter().position(|name| name == word);
        let place = |place| names.iter().position(|name| ordinal(name) == Some(place));
        let finishers = Vec::from_iter((1..).map_while(place));
        let (players, labels): (Vec<_>, Vec<_>) =
            seats(&names).into_iter().map(|(column, label)| (column, label.to_owned())).unzip();
        let are_finishers = finishers.len() > 1 && players.len() < 2;
        let found = Self {
            headings: headings.clone(),
            players: if are_finishers { finishers } else { players },
            are_finishers,
            labels: if are_finishers { Vec::new() } else { labels },
            seed: SEED_WORDS.into_iter().find_map(column),
            winner: column("winner"),
            names: names.clone(),
        };
        let has_results = found.results(|_| true).is_some();
        let is_whole = match found.players.len() {
            0 => false,
            // A table with a row for each seat would be taken for games that each played alone.
            1 => {
                has_results
                    && column("seat").is_none()
                    && (found.seed.is_some() || column("moves").is_some())
            }
            2 => has_results || are_finishers,
            _ => true,
        };
        is_whole.then_some(found)
    }

    /// The columns with one of these words, if every seat has one.
    pub(super) fn columns(&self, words: &[&str]) -> Option<Vec<usize>> {
        let own = |label: &String| result_column(&self.names, words, label);
        self.labels.iter().map(own).collect::<Option<_>>().filter(|_| !self.labels.is_empty())
    }

    /// The first results of a wanted kind that every seat has.
    pub(super) fn results(&self, is_wanted: impl Fn(Meaning) -> bool) -> Option<Results> {
        let mut wanted = RESULT_WORDS.into_iter().filter(|&(meaning, _)| is_wanted(meaning));
        wanted.find_map(|(meaning, words)| Some(Results { meaning, columns: self.columns(words)? }))
    }

    pub(super) fn quoted(&self, column: usize) -> String {
        quoted(&self.headings[column])
    }

    /// Refuses a table that has too many seats, or does not say how each of them did.
    pub(super) fn check(&self) -> Result<(), Invalid> {
        let count = self.players.len();
        if count > Players::MOST {
            let most = Players::MOST;
            return Err(Invalid::new(format!(
                "the table has {count} players in a game, where {most} is the most"
            )));
        }
        if self.are_finishers || self.results(|_| true).is_some() {
            return Ok(());
        }
        let has_result = |label: &String| {
            RESULT_WORDS.iter().any(|(_, words)| result_column(&self.names, words, label).is_some())
        };
        let lacking = self.labels.iter().position(|label| !has_result(label)).unwrap_or(0);
        if self.winner.is_some() && !self.labels.iter().any(has_result) {
            return Ok(());
        }
        let label = &self.labels[lacking];
        Err(Invalid::new(format!(
            "the table has {count} players in a game, but no column says how {} did; give each \
             seat one such as `Points {label}` or `Place {label}`, or name the `Winner`",
            self.quoted(self.players[lacking]),
        )))
    }
}
