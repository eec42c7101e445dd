//! What can be told only from all the rows of a table, before any of them counts.

use std::collections::{BTreeMap, HashMap, HashSet};

use joust_core::text::{normal_name, quoted};
use joust_core::{Invalid, Place};

use super::columns::Source;
use super::outcome::{Fault, GIVE_CODES, Outcome, Row, two_numbers};
use crate::import::players::is_placeholder;

/// Each game of a match takes memory, though the table has only their number.
const MOST_GAMES_IN_MATCHES: u64 = 2_000_000;
/// An unknown result that more than one in so many rows have is a sign for some outcome. To skip
/// those rows would favour the other outcomes.
const ROWS_PER_SLIP: usize = 20;

#[derive(Default)]
pub(super) struct Survey {
    rows: usize,
    /// For each result that cannot be read, the number of its rows and the error of the first.
    unread: BTreeMap<String, (usize, Invalid)>,
    /// For each seat, the first row that gives its number as the winner, as an error.
    seats: [Option<Invalid>; 2],
    /// Whether a table with Black's column first has the results `W` and `L`.
    letters: [bool; 2],
    games_in_matches: u64,
    lacks_draws: bool,
    /// How many more rows have this outcome from the view of the first name than of the second.
    unmirrored: HashMap<([String; 2], [u64; 3]), i64>,
    /// Whether some row is not from the view of one player, as a crosstable's are.
    has_sides: bool,
}

/// Refuses a result such as `1-0` if the table gives a reason to read it the other way round.
fn check_view(row: &Row) -> Result<(), Invalid> {
    let columns = row.columns;
    let (Source::Result(column) | Source::Winner(column)) = columns.source else { return Ok(()) };
    let is_one_sided = two_numbers(row.cell(column)).is_some_and(|[own, other]| own != other);
    if !is_one_sided || columns.are_named || columns.has_colours() || row.codes.is_some() {
        return Ok(());
    }
    let [first, second] = columns.players;
    let is_black = |&colour: &usize| ["b", "black"].contains(&&*row.cell(colour).to_lowercase());
    let cause = match columns.colour.filter(is_black) {
        Some(colour) if columns.labels[1] == "opponent" => row.says(colour),
        _ if second < first => {
            let [first, second] = [first, second].map(|it| quoted(&columns.headings[it]));
            format!("{second} stands before {first}")
        }
        _ => return Ok(()),
    };
    Err(Invalid::new(format!(
        "{cause}, so {} could be either's result; name the player whose points come first with \
         --columns first=HEADING,second=HEADING",
        quoted(row.cell(column))
    )))
}

impl Survey {
    /// `leads` are the players whose points may stand first in a result.
    pub(super) fn see(&mut self, place: Place, row: &Row, leads: &[usize]) -> Result<(), Invalid> {
        if row.players().into_iter().any(is_placeholder) {
            return Ok(());
        }
        let column = row.columns.source.column();
        self.rows += 1;
        let outcome = match row.outcome(leads[0]) {
            Ok(outcome) => outcome,
            Err(Fault::Row(error)) => {
                self.see_unread(row, error.at(place));
                return Ok(());
            }
            Err(Fault::Table(error)) => return Err(error),
        };
        check_view(row)?;
        if leads[1..].iter().any(|&lead| row.outcome(lead).ok() != Some(outcome)) {
            return Err(Invalid::new(format!(
                "Black's column is before White's, so {} could be either's result; name the game \
                 with --game, or the player whose result it is with --columns first=HEADING,second=HEADING",
                quoted(row.cell(column))
            )));
        }
        if row.codes.is_none() && (leads != [0] || row.columns.labels[0] == "black") {
            for (seen, letter) in self.letters.iter_mut().zip(["w", "l"]) {
                *seen |= row.cell(column).eq_ignore_ascii_case(letter);
            }
            if self.letters == [true; 2] {
                let heading = quoted(&row.columns.headings[column]);
                return Err(Invalid::new(format!(
                    "under {heading}, `W` could be a win or White; settle it as in --columns \
                     first=Black,second=White,codes=W/L/D"
                )));
            }
        }
        let Some(counts) = outcome.counts() else { return Ok(()) };
        match outcome {
            Outcome::Seat(seat) => {
                self.seats[seat].get_or_insert_with(|| {
                    let doubt = "and no row has the other number, so it could be a seat, counted \
                        from 0 or from 1, or a score";
                    Invalid::new(format!("{} {doubt}; {GIVE_CODES}", row.says(column))).at(place)
                });
            }
            Outcome::Match { gives_draws, .. } => {
                if let games @ 2.. = counts.iter().sum::<u64>() {
                    self.lacks_draws |= !gives_draws;
                    self.games_in_matches += games;
                }
            }
            _ => {}
        }
        if self.games_in_matches > MOST_GAMES_IN_MATCHES {
            return Err(Invalid::new(format!(
                "the table's matches are over the limit of {MOST_GAMES_IN_MATCHES} games"
            )));
        }
        let is_match = row.columns.has_matches();
        self.has_sides |=
            row.columns.has_colours() || !(is_match || row.columns.labels[1] == "opponent");
        if !self.has_sides {
            self.see_view(row.players().map(normal_name), counts);
        }
        Ok(())
    }

    fn see_unread(&mut self, row: &Row, error: Invalid) {
        let columns = row.columns;
        let (Source::Result(column) | Source::Winner(column)) = columns.source else { return };
        // With `codes`, the user has said which results count.
        if row.codes.is_none() && row.cells.len() == columns.headings.len() {
            self.unread.entry(row.cell(column).to_owned()).or_insert((0, error)).0 += 1;
        }
    }

    fn see_view(&mut self, mut names: [String; 2], mut counts: [u64; 3]) {
        let view = names[1].cmp(&names[0]) as i64;
        if view < 0 {
            names.reverse();
            counts.reverse();
        }
        *self.unmirrored.entry((names, counts)).or_default() += view;
    }

    /// Whether each result stands twice, once from the view of each player. Two players' single
    /// games can easily look like that by chance.
    pub(super) fn is_mirrored(&self) -> bool {
        let players = HashSet::<&String>::from_iter(self.unmirrored.keys().flat_map(|key| &key.0));
        !self.has_sides
            && (self.games_in_matches > 0 || players.len() > 2)
            && self.unmirrored.values().all(|&excess| excess == 0)
    }

    /// Refuses a table that could be misread, or gives what the user should know of its reading.
    pub(super) fn doubts(&self) -> Result<Vec<&'static str>, Invalid> {
        if let [Some(error), None] | [None, Some(error)] = &self.seats {
            return Err(error.clone());
        }
        let is_common = |(rows, _): &&(usize, _)| *rows > 1 && rows * ROWS_PER_SLIP > self.rows;
        if let Some((rows, error)) = self.unread.values().find(is_common) {
            let mut error = error.clone();
            error.reason += &format!(", and {rows} rows have it; {GIVE_CODES}");
            return Err(error);
        }
        let mut doubts = Vec::new();
        if self.lacks_draws {
            doubts.push(
                "the rows are matches, but no column gives their draws, so joust counts as few \
                 draws as each row allows",
            );
        }
        let is_mirrored_match = |((_, counts), &excess): (&(_, [u64; 3]), &i64)| {
            excess == 0 && counts.iter().sum::<u64>() > 1
        };
        if self.is_mirrored() {
            doubts.push("every result stands twice, once for each player, and is counted once");
        } else if self.unmirrored.iter().any(is_mirrored_match) {
            doubts.push(
                "some matches stand twice, once for each player, but others do not, so all rows \
                 count; if two rows are one match, delete one of them",
            );
        }
        Ok(doubts)
    }
}
