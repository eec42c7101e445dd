//! What a row of a table says of how its two players did.

use csv::StringRecord;
use joust_core::Invalid;
use joust_core::archive::table::{check_length, plain};
use joust_core::text::{normal_name, quoted};

use super::columns::{Columns, Counts, Source};
use super::players::names_side;
use crate::import::cells::{number, outcome, without_guard};

pub(super) const GIVE_CODES: &str = "say what stands for a win of the first player, of the second \
    and for any draw, as in --columns codes=0/1 or codes=1/2/0";

/// From the view of the first player.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Outcome {
    Unfinished,
    Score(f64),
    /// A win for the player whose heading has the number that the cell has.
    Seat(usize),
    Points([f64; 2]),
    /// Wins, draws and losses. Where the row does not give the draws, there are as few as can be.
    Match {
        counts: [u64; 3],
        gives_draws: bool,
    },
}

impl Outcome {
    /// The wins, draws and losses, if it is finished.
    pub(super) fn counts(self) -> Option<[u64; 3]> {
        let score = match self {
            Self::Unfinished => return None,
            Self::Match { counts, .. } => return Some(counts),
            Self::Score(score) => score,
            Self::Seat(seat) => f64::from(seat == 0),
            Self::Points(points) => score_of(points),
        };
        Some([1.0, 0.5, 0.0].map(|each| u64::from(each == score)))
    }
}

pub(super) enum Fault {
    /// Only this row is bad.
    Row(Invalid),
    /// The row shows that others could be misread too.
    Table(Invalid),
}

/// A row with the columns that it is read by.
pub(super) struct Row<'a> {
    pub(super) columns: &'a Columns,
    pub(super) cells: &'a StringRecord,
    pub(super) codes: Option<&'a [&'a str]>,
}

fn is_blank(cell: &str) -> bool {
    matches!(cell, "" | "*" | "-" | "?")
}

/// The two numbers of a result such as `1-0` or `40:24`.
pub(super) fn two_numbers(text: &str) -> Option<[f64; 2]> {
    // A spreadsheet turns some results into dates or times, which have leading zeros.
    let part = |text: &str| {
        number(text).filter(|_| !matches!(text.trim().as_bytes(), [b'0', b'0'..=b'9', ..]))
    };
    let (own, other) = text.split_once(['-', '–', '—', ':'])?;
    Some([part(own)?, part(other)?])
}

pub(super) fn score_of([own, other]: [f64; 2]) -> f64 {
    if own == other { 0.5 } else { f64::from(own > other) }
}

impl Row<'_> {
    pub(super) fn cell(&self, column: usize) -> &str {
        without_guard(self.cells.get(column).unwrap_or_default())
    }

    pub(super) fn players(&self) -> [&str; 2] {
        self.columns.players.map(|column| self.cell(column))
    }

    /// The words "`Heading` is `cell`".
    pub(super) fn says(&self, column: usize) -> String {
        format!("{} is {}", quoted(&self.columns.headings[column]), quoted(self.cell(column)))
    }

    /// `lead` is the one of the players whose points stand first in a result.
    pub(super) fn outcome(&self, lead: usize) -> Result<Outcome, Fault> {
        let source = self.columns.source;
        let outcome = self.outcome_by(source, lead)?;
        for &other in &self.columns.other_sources {
            let second = self.outcome_by(other, lead).ok().and_then(Outcome::counts);
            match (outcome.counts(), second) {
                // A draw has no winner.
                (None, Some([0, 1, 0])) if matches!(source, Source::Winner(_)) => {
                    return Ok(Outcome::Score(0.5));
                }
                (Some(first), Some(second)) if first != second => {
                    return Err(Fault::Table(Invalid::new(format!(
                        "{}, but {}; choose with --columns result=HEADING",
                        self.says(source.column()),
                        self.says(other.column()),
                    ))));
                }
                _ => {}
            }
        }
        Ok(outcome)
    }

    fn outcome_by(&self, source: Source, lead: usize) -> Result<Outcome, Fault> {
        let Columns { headings, players, .. } = self.columns;
        let last = match source {
            Source::Result(column) | Source::Winner(column) => column,
            Source::Points([own, other]) => own.max(other),
            Source::Counts(counts) => counts.wins.max(counts.losses),
        };
        check_length(self.cells, headings, last.max(players[0]).max(players[1]))
            .map_err(Fault::Row)?;
        let games = self.games()?;
        let from_lead =
            |[own, other]: [f64; 2]| if lead == 0 { [own, other] } else { [other, own] };
        match (source, games.filter(|&(_, games)| games != 1)) {
            (Source::Counts(counts), _) => self.counted(counts, games, lead),
            (Source::Points(both), _) if both.iter().all(|&it| is_blank(self.cell(it))) => {
                Ok(Outcome::Unfinished)
            }
            (Source::Points([own, other]), games) => {
                let points = [self.points(own)?, self.points(other)?];
                games.map_or(Ok(Outcome::Points(points)), |it| self.shared(Some(points), own, it))
            }
            (Source::Result(column) | Source::Winner(column), Some(games)) => {
                match self.cell(column) {
                    cell if is_blank(cell) || cell == "0-0" => Ok(Outcome::Unfinished),
                    cell => self.shared(two_numbers(cell).map(from_lead), column, games),
                }
            }
            (Source::Result(_) | Source::Winner(_), None) => self.single(source, lead),
        }
    }

    fn points(&self, column: usize) -> Result<f64, Fault> {
        let reason = || format!("{}, which is not a number of points", self.says(column));
        number(self.cell(column)).ok_or_else(|| Fault::Row(Invalid::new(reason())))
    }

    fn count(&self, column: usize) -> Result<u64, Invalid> {
        // Spreadsheets and pandas may write `12.0`. Any other point or comma may mark thousands.
        let cell = self.cell(column);
        let digits = cell.strip_suffix(".0").or(cell.strip_suffix(",0")).unwrap_or(cell);
        let count = if matches!(cell, "" | "-") { Ok(0) } else { digits.parse::<u32>() };
        let reason =
            |_| format!("{}, which is not a number of games in plain digits", self.says(column));
        count.map(u64::from).map_err(reason).map_err(Invalid::new)
    }

    /// The column of the number of games, and that number.
    fn games(&self) -> Result<Option<(usize, u64)>, Fault> {
        let Some(column) = self.columns.games.filter(|&it| !self.cell(it).is_empty()) else {
            return Ok(None);
        };
        self.count(column).map(|games| Some((column, games))).map_err(Fault::Row)
    }

    /// The match in which these points were shared.
    fn shared(
        &self,
        points: Option<[f64; 2]>,
        column: usize,
        (games_column, games): (usize, u64),
    ) -> Result<Outcome, Fault> {
        let is_score = |points: &f64| *points >= 0.0 && (2.0 * points).fract() == 0.0;
        let is_whole = |it: &[f64; 2]| it.iter().all(is_score) && it[0] + it[1] == games as f64;
        let Some([own, other]) = points.filter(is_whole) else {
            return Err(Fault::Table(Invalid::new(format!(
                "{}, but {}, which does not share out so many points; give columns of wins, draws \
                 and losses, or if each row is one game, say so with --columns games=",
                self.says(games_column),
                self.says(column),
            ))));
        };
        let counts = [own as u64, u64::from(own.fract() > 0.0), other as u64];
        Ok(Outcome::Match { counts, gives_draws: false })
    }

    fn counted(
        &self,
        columns: Counts,
        games: Option<(usize, u64)>,
        lead: usize,
    ) -> Result<Outcome, Fault> {
        let count = |column| self.count(column).map_err(Fault::Table);
        let (wins, losses) = (count(columns.wins)?, count(columns.losses)?);
        let draws = match (columns.draws, games) {
            (Some(column), _) => count(column)?,
            (None, games) => games.map_or(0, |(_, games)| games.saturating_sub(wins + losses)),
        };
        let total = wins + draws + losses;
        match (games, columns.summary) {
            (Some((column, games)), _) if games != total => {
                return Err(Fault::Table(Invalid::new(format!(
                    "{}, but the wins, draws and losses add up to {total}; to pass over that \
                     column, use --columns games=",
                    self.says(column)
                ))));
            }
            (None, Some(column)) if !self.sums_up(column, wins as f64 - losses as f64) => {
                return Err(Fault::Table(Invalid::new(format!(
                    "{}, so the row could be one game, or a match with its wins and losses; choose \
                     with --columns result=HEADING or --columns wins=HEADING,losses=HEADING",
                    self.says(column)
                ))));
            }
            _ => {}
        }
        let is_reversed = lead == 1 && !columns.name_sides;
        let counts = if is_reversed { [losses, draws, wins] } else { [wins, draws, losses] };
        let gives_draws = columns.draws.is_some() || games.is_some();
        Ok(if total == 0 { Outcome::Unfinished } else { Outcome::Match { counts, gives_draws } })
    }

    /// Whether a cell can be the score of a match that was won by so many games.
    fn sums_up(&self, column: usize, lead: f64) -> bool {
        let cell = self.cell(column);
        match two_numbers(cell) {
            Some([own, other]) => own - other == lead,
            None if plain(&self.columns.headings[column]) != "score" => is_blank(cell),
            None => is_blank(cell) || number(cell.trim_end_matches('%')).is_some(),
        }
    }

    fn single(&self, source: Source, lead: usize) -> Result<Outcome, Fault> {
        let column = source.column();
        let text = normal_name(self.cell(column)).to_lowercase();
        let win_for = |side: usize| Outcome::Score(f64::from(side == 0));
        if let Some(codes) = self.codes {
            let is_it = |code: &&str| {
                code.to_lowercase() == text
                    || number(code).is_some_and(|it| Some(it) == number(&text))
            };
            return match codes.iter().position(is_it) {
                Some(code) => Ok(Outcome::Score([1.0, 0.0, 0.5][code])),
                None if is_blank(&text) => Ok(Outcome::Unfinished),
                None => Err(Fault::Row(Invalid::new(format!(
                    "{}, which is none of the codes in --columns",
                    self.says(column)
                )))),
            };
        }
        // Between White and Black, 0-0 says that neither came.
        let is_unplayed = self.columns.has_colours() && two_numbers(&text) == Some([0.0; 2]);
        if is_blank(&text) || is_unplayed {
            return Ok(Outcome::Unfinished);
        }
        let names_winner = matches!(source, Source::Winner(_));
        let is_named = |name: &&str| normal_name(name).to_lowercase() == text;
        if names_winner && let Some(side) = self.players().iter().position(is_named) {
            return Ok(win_for(side));
        }
        let from_lead = |score: f64| Outcome::Score(if lead == 0 { score } else { 1.0 - score });
        if let Some(given) = number(&text) {
            let seat = self.columns.labels.iter().position(|label| number(label) == Some(given));
            let is_score = plain(&self.columns.headings[column]) == "score";
            let doubt = match (names_winner, seat) {
                (true, Some(seat)) => return Ok(Outcome::Seat(seat)),
                // Where seats count from 0, the two readings name opposite winners.
                (false, Some(_)) if self.columns.labels.contains(&"0") && !is_score => {
                    "which could be the winner's seat or the first player's score"
                }
                (false, _) if [0.0, 0.5, 1.0].contains(&given) => return Ok(from_lead(given)),
                (true, None) => "which could be a seat, counted from 0 or from 1, or a score",
                (false, _) => "which is not a score of 1, 0.5 or 0",
            };
            let error = Invalid::new(format!("{}, {doubt}; {GIVE_CODES}", self.says(column)));
            let is_export = self.columns.extras.is_export();
            return Err(if is_export { Fault::Row(error) } else { Fault::Table(error) });
        }
        if let Some(side) = self.side_named(&text) {
            return Ok(win_for(side));
        }
        // A remark may follow, as in `tie (both bad)`.
        let word = text.split('(').next().unwrap_or_default().trim_end();
        outcome(word).or(two_numbers(&text).map(score_of)).map(from_lead).ok_or_else(|| {
            Fault::Row(Invalid::new(format!(
                "the result {} is not 1-0, 0-1, 1/2-1/2, W, L, D, or a score of 1, 0.5 or 0",
                quoted(self.cell(column))
            )))
        })
    }

    /// The side that a result such as `White`, `B+R` or `Player 1 wins` names.
    fn side_named(&self, text: &str) -> Option<usize> {
        let word = plain(text.split('+').next()?);
        let word =
            ["wins", "won", "win"].iter().find_map(|end| word.strip_suffix(end)).unwrap_or(&word);
        let Columns { headings, players, labels, .. } = self.columns;
        let is_side = |&side: &usize| {
            let is_initial = matches!((word, labels[side]), ("w", "white") | ("b", "black"));
            is_initial || word == plain(&headings[players[side]]) || names_side(word, labels[side])
        };
        // A result such as `1+` or `+/-` names nobody.
        (0..2).find(is_side).filter(|_| word.contains(char::is_alphabetic))
    }
}
