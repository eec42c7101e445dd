//! Which columns of a table name two players, and which say how they did.

use csv::StringRecord;
use joust_core::Invalid;
use joust_core::archive::table::plain;
use joust_core::text::quoted;

use super::NamedColumns;
use super::players::{SIDES, Sides};
use crate::import::cells::Extras;
use crate::import::seat_headings::{Meaning, SeatHeadings};

const RESULTS: [&str; 4] = ["result", "winner", "outcome", "score"];
const WINS: [&str; 4] = ["wins", "won", "win", "w"];
const LOSSES: [&str; 4] = ["losses", "lost", "loss", "l"];
const DRAWS: [&str; 6] = ["draws", "drawn", "draw", "ties", "d", "t"];
const GAMES: [&str; 5] = ["games", "gamesplayed", "totalgames", "numgames", "ngames"];

/// Where a row has its result.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Source {
    /// One cell, which may be the first player's score.
    Result(usize),
    /// One cell, in which a number is no score.
    Winner(usize),
    Points([usize; 2]),
    Counts(Counts),
}

impl Source {
    /// The column that a message names.
    pub(super) fn column(self) -> usize {
        match self {
            Self::Result(column) | Self::Winner(column) | Self::Points([column, _]) => column,
            Self::Counts(counts) => counts.wins,
        }
    }
}

/// The columns of a row that is a whole match.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Counts {
    pub(super) wins: usize,
    pub(super) losses: usize,
    pub(super) draws: Option<usize>,
    /// Whether the headings say whose wins they are, as `White wins` does.
    pub(super) name_sides: bool,
    /// A result that the table has as well.
    pub(super) summary: Option<usize>,
}

pub(super) struct Columns {
    pub(super) headings: StringRecord,
    pub(super) players: [usize; 2],
    /// What the table may call each of `players`, such as `white` or `1`.
    pub(super) labels: [&'static str; 2],
    /// Whether `players` say who moved first.
    pub(super) are_seats: bool,
    /// Whether the user said which is the first.
    pub(super) are_named: bool,
    pub(super) are_usual: bool,
    pub(super) source: Source,
    /// Further columns that may say who won, unless the user has chosen among them.
    pub(super) other_sources: Vec<Source>,
    /// The column that says which colour the first of `players` had.
    pub(super) colour: Option<usize>,
    pub(super) games: Option<usize>,
    pub(super) extras: Extras,
}

/// A row that may be the headings.
pub(super) struct Headings<'a> {
    row: &'a StringRecord,
    names: Vec<String>,
    named: &'a NamedColumns,
}

fn name_of(heading: &str) -> String {
    plain(&heading.replace('%', "percent"))
}

impl<'a> Headings<'a> {
    pub(super) fn new(row: &'a StringRecord, named: &'a NamedColumns) -> Self {
        // pandas calls a second `Score` column `Score.1`.
        let first = |heading: &'a str| {
            heading.strip_suffix(".1").filter(|first| row.iter().any(|other| other == *first))
        };
        let names = row.iter().map(|heading| name_of(first(heading).unwrap_or(heading))).collect();
        Self { row, names, named }
    }

    fn all(&self, name: &str) -> Vec<usize> {
        (0..self.names.len()).filter(|&column| self.names[column] == name).collect()
    }

    /// The columns that the user may mean by a heading. `Score#2` is the second of its name.
    pub(super) fn meant(&self, heading: &str) -> Vec<usize> {
        let exact = Vec::from_iter((0..self.row.len()).filter(|&it| &self.row[it] == heading));
        let numbered = heading.rsplit_once('#').and_then(|(name, number)| {
            Some((name_of(name), number.parse::<usize>().ok()?.checked_sub(1)?))
        });
        match numbered {
            _ if !exact.is_empty() => exact,
            Some((name, index)) => self.all(&name).into_iter().skip(index).take(1).collect(),
            None if name_of(heading).is_empty() => exact,
            None => self.all(&name_of(heading)),
        }
    }

    /// The one column for a key of `--columns`: that named, or else that with the first of the words.
    fn column(&self, key: &str, words: &[impl AsRef<str>]) -> Result<Option<usize>, Invalid> {
        let found = match self.named.get(key) {
            Some("") => Vec::new(),
            Some(heading) => self.meant(heading),
            None => {
                let mut found = words.iter().map(|word| self.all(word.as_ref()));
                found.find(|columns| !columns.is_empty()).unwrap_or_default()
            }
        };
        match found[..] {
            [first, _, ..] => Err(Invalid::new(format!(
                "{} columns have the heading {}; say which is meant, as in --columns {}",
                found.len(),
                quoted(&self.row[first]),
                quoted(&format!("{key}={}#1", &self.row[first])),
            ))),
            _ => Ok(found.first().copied()),
        }
    }

    fn named(&self, key: &str) -> Result<Option<usize>, Invalid> {
        self.column(key, &[""; 0])
    }

    /// The column that says how many games a row stands for.
    pub(super) fn games(&self) -> Result<Option<usize>, Invalid> {
        self.column("games", &GAMES)
    }

    /// The columns of a game between two, if the row has them.
    pub(super) fn columns(&self, seats: Option<&SeatHeadings>) -> Result<Option<Columns>, Invalid> {
        if self.named.headings().any(|heading| self.meant(heading).is_empty()) {
            return Ok(None);
        }
        let has = |name: &String| self.names.contains(name);
        let (players, sides) = match (self.named("first")?, self.named("second")?) {
            (Some(first), Some(second)) => {
                let names = [first, second].map(|column| &self.names[column]);
                let is_it = |sides: &&Sides| sides.headings.iter().all(|it| names.contains(&it));
                ([first, second], SIDES.iter().find(is_it))
            }
            _ => {
                let is_it = |sides: &&Sides| {
                    sides.headings.iter().all(has)
                        && (sides.are_usual || !sides.others.iter().any(has))
                };
                let sides = SIDES.iter().find(is_it);
                let players = match sides {
                    Some(sides) => {
                        let first = self.column("first", &sides.headings[..1])?;
                        first.zip(self.column("second", &sides.headings[1..])?).map(Into::into)
                    }
                    None => seats.and_then(|seats| seats.players[..].try_into().ok()),
                };
                let Some(players) = players else { return Ok(None) };
                (players, sides)
            }
        };
        let label = |column: usize| {
            let sides = sides?;
            Some(sides.labels[sides.headings.iter().position(|it| *it == self.names[column])?])
        };
        let labels = players.map(|column| label(column).unwrap_or_default());
        let games = self.games()?;
        let seats = seats.filter(|_| games.is_some() || !self.named.is_empty());
        let Some(source) = self.source(players, labels, seats)? else { return Ok(None) };
        self.check_used(players, source)?;
        Ok(Some(Columns {
            headings: self.row.clone(),
            players,
            labels,
            are_seats: sides.is_none_or(|sides| sides.are_seats),
            are_named: self.named.get("first").is_some(),
            are_usual: sides.is_some_and(|sides| sides.are_usual),
            source,
            other_sources: self.other_sources(players, source),
            colour: ["color", "colour", "side"].iter().find_map(|word| self.all(word).pop()),
            games,
            extras: Extras::of(self.row),
        }))
    }

    /// Refuses what `--columns` says to no effect.
    fn check_used(&self, players: [usize; 2], source: Source) -> Result<(), Invalid> {
        let is_one_cell = matches!(source, Source::Result(_) | Source::Winner(_));
        let has_counts = matches!(source, Source::Counts(_));
        let reason = if players[0] == players[1] {
            "--columns gives both players the same column"
        } else if self.named.codes().is_some() && !is_one_cell {
            "`codes` in --columns needs a column of results or of winners"
        } else if self.named("draws")?.is_some() && !has_counts {
            "`draws` in --columns needs columns of wins and of losses"
        } else {
            return Ok(());
        };
        Err(Invalid::new(reason))
    }

    fn one_cell(&self, column: usize) -> Source {
        match self.names[column].contains("winner") {
            true => Source::Winner(column),
            false => Source::Result(column),
        }
    }

    fn other_sources(&self, players: [usize; 2], source: Source) -> Vec<Source> {
        let is_chosen = ["result", "winner", "codes"].iter().any(|it| self.named.get(it).is_some());
        let is_one_cell = matches!(source, Source::Result(_) | Source::Winner(_));
        if is_chosen || !is_one_cell || Extras::of(self.row).is_export() {
            return Vec::new();
        }
        let points = self.points(players, None).map(Source::Points);
        let words = RESULTS.iter().filter(|&&word| word != "score" || points.is_none());
        let cells = words.flat_map(|word| self.all(word)).map(|column| self.one_cell(column));
        cells.chain(points).filter(|&other| other != source).collect()
    }

    fn source(
        &self,
        players: [usize; 2],
        labels: [&str; 2],
        seats: Option<&SeatHeadings>,
    ) -> Result<Option<Source>, Invalid> {
        let one_cell = |column| self.one_cell(column);
        if let Some(column) = self.named("result")? {
            return Ok(Some(one_cell(column)));
        }
        if let Some(column) = self.named("winner")? {
            return Ok(Some(Source::Winner(column)));
        }
        if let Some(both) = self.named("first_points")?.zip(self.named("second_points")?) {
            return Ok(Some(Source::Points(both.into())));
        }
        if let Some(counts) = self.counts(players, labels)? {
            return Ok(Some(Source::Counts(counts)));
        }
        let has_games = self.games()?.is_some();
        let points = self.points(players, seats);
        let mut words = RESULTS.to_vec();
        if has_games {
            // Only a score can say how a whole match went.
            words.rotate_right(1);
        }
        if points.is_some() {
            words.retain(|&word| word != "score" && !has_games);
        }
        Ok(self.column("result", &words)?.map(one_cell).or(points.map(Source::Points)))
    }

    /// A column of points for each player.
    fn points(&self, players: [usize; 2], seats: Option<&SeatHeadings>) -> Option<[usize; 2]> {
        let opponents = self.all(&format!("{}score", self.names[players[1]]));
        match (&self.all("score")[..], &opponents[..]) {
            (&[left, right], _) if players[0] < players[1] => Some([left, right]),
            (&[left, right], _) => Some([right, left]),
            (&[own], &[other]) => Some([own, other]),
            _ => {
                let seats = seats?;
                let points = seats.results(|it| matches!(it, Meaning::Points | Meaning::Score))?;
                let own = |player| {
                    Some(points.columns[seats.players.iter().position(|&it| it == player)?])
                };
                Some([own(players[0])?, own(players[1])?])
            }
        }
    }

    fn counts(&self, players: [usize; 2], labels: [&str; 2]) -> Result<Option<Counts>, Invalid> {
        let wins_of = |side: usize| {
            let names = [self.names[players[side]].as_str(), labels[side]];
            let names = names.into_iter().filter(|name| !name.is_empty());
            Vec::from_iter(names.flat_map(|name| [format!("{name}wins"), format!("wins{name}")]))
        };
        let own = self.column("wins", &wins_of(0))?.zip(self.column("losses", &wins_of(1))?);
        let (wins, losses) = match own {
            Some(both) => both,
            None => match self.column("wins", &WINS)?.zip(self.column("losses", &LOSSES)?) {
                Some(both) => both,
                None => return Ok(None),
            },
        };
        let mut results = RESULTS.iter().filter_map(|word| self.all(word).first().copied());
        Ok(Some(Counts {
            wins,
            losses,
            draws: self.column("draws", &DRAWS)?,
            name_sides: own.is_some(),
            summary: if self.named.get("wins").is_some() { None } else { results.next() },
        }))
    }
}
