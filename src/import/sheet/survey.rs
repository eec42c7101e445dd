//! What can be told only from all the rows of a table, before any of them counts.

use std::collections::{HashMap, HashSet};

use joust_core::text::{normal_name, quoted};
use joust_core::{Invalid, Place};

use super::columns::Source;
use super::outcome::{Fault, GIVE_CODES, Outcome, Row};
use crate::import::players::is_placeholder;

/// Each game of a match takes memory, though the table has only their number.
const MOST_GAMES_IN_MATCHES: u64 = 2_000_000;

#[derive(Default)]
pub(super) struct Survey {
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

impl Survey {
    /// `leads` are the players whose points may stand first in a result.
    pub(super) fn see(&mut self, place: Place, row: &Row, leads: &[usize]) -> Result<(), Invalid> {
        if row.players().into_iter().any(is_placeholder) {
            return Ok(());
        }
        let outcome = match row.outcome(leads[0]) {
            Ok(outcome) => outcome,
            Err(Fault::Row(_)) => return Ok(()),
            Err(Fault::Table(error)) => return Err(error),
        };
        let column = match row.columns.source {
            Source::Result(column) | Source::Winner(column) => column,
            Source::Points([column, _]) => column,
            Source::Counts(counts) => counts.wins,
        };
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
        let counts = match outcome {
            Outcome::Unfinished => return Ok(()),
            Outcome::Seat(seat) => {
                self.seats[seat].get_or_insert_with(|| {
                    let doubt = "and no row has the other number, so it could be a seat, counted \
                        from 0 or from 1, or a score";
                    Invalid::new(format!("{} {doubt}; {GIVE_CODES}", row.says(column))).at(place)
                });
                [seat == 0, false, seat == 1].map(u64::from)
            }
            Outcome::Score(score) => [1.0, 0.5, 0.0].map(|it| u64::from(it == score)),
            Outcome::Points([own, other]) => {
                [own > other, own == other, own < other].map(u64::from)
            }
            Outcome::Match { counts, gives_draws } => {
                if let games @ 2.. = counts.iter().sum::<u64>() {
                    self.lacks_draws |= !gives_draws;
                    self.games_in_matches += games;
                }
                counts
            }
        };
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
        let mut doubts = Vec::new();
        if self.lacks_draws {
            doubts.push(
                "the rows are matches, but no column gives their draws, so joust counts as few \
                 draws as each row allows",
            );
        }
        if self.is_mirrored() {
            doubts.push("every result stands twice, once for each player, and is counted once");
        }
        Ok(doubts)
    }
}
