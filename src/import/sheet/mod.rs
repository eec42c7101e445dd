//! Games from a table: joust's own CSV, or a spreadsheet of results.

mod columns;
mod named;
mod outcome;
mod players;
mod survey;

use csv::StringRecord;
use joust_core::archive::table::find_headings;
use joust_core::erased::GameKind;
use joust_core::text::{normal_name, quoted};
use joust_core::{Invalid, Place};

use self::columns::{Columns, Headings, Source};
pub(crate) use self::named::NamedColumns;
use self::outcome::{Fault, Outcome, Row, score_of};
use self::survey::Survey;
use super::cells::number;
use super::files::GameSink;
use super::game::{ImportedGame, Round};
use super::players::is_placeholder;
use super::seat_headings::SeatHeadings;
use super::seat_sheet;
use crate::job::exported::{ExportedGame, parse_tag};

/// What a row of headings says of the rows below it.
enum Layout {
    /// Two players and their result.
    Sides(Columns),
    Seats(SeatHeadings),
}

impl Layout {
    fn of(row: &StringRecord, named: &NamedColumns) -> Result<Option<Self>, Invalid> {
        let headings = Headings::new(row, named);
        let seats = SeatHeadings::of(row);
        let has_more = seats.as_ref().is_some_and(|seats| seats.players.len() > 2);
        if has_more && named.get("first").is_none() && !named.is_empty() {
            return Err(Invalid::new(
                "--columns is for games of two, but the table has more players",
            ));
        }
        let columns = match has_more && named.is_empty() {
            true => None,
            false => headings.columns(seats.as_ref())?,
        };
        let seats = seats.filter(|_| named.is_empty());
        match (columns, seats) {
            (Some(columns), None) => Ok(Some(Self::Sides(columns))),
            (Some(columns), _) if columns.are_usual || columns.has_matches() => {
                Ok(Some(Self::Sides(columns)))
            }
            (_, None) => Ok(None),
            (_, Some(seats)) => match headings.games()? {
                None => Ok(Some(Self::Seats(seats))),
                Some(column) => Err(Invalid::new(format!(
                    "{} suggests that a row is several games, but in this table each must be one; \
                     if it is, rename that column",
                    seats.quoted(column)
                ))),
            },
        }
    }
}

impl Columns {
    fn has_matches(&self) -> bool {
        self.games.is_some() || matches!(self.source, Source::Counts(_))
    }

    fn has_colours(&self) -> bool {
        self.labels.contains(&"white")
    }
}

/// A table, and what the user says of it.
pub(super) struct Sheet<'a> {
    pub(super) text: &'a str,
    pub(super) game: Option<&'a GameKind>,
    pub(super) named: &'a NamedColumns,
    /// Whether a column `margin` is wanted, even if joust did not write the table.
    pub(super) wants_margins: bool,
}

impl Sheet<'_> {
    /// Hands on the games, and gives any doubts about how they were read.
    pub(super) fn read(&self, sink: &mut GameSink) -> Result<Vec<&'static str>, Invalid> {
        if let (place, Layout::Seats(headings), body) = self.layout()? {
            return seat_sheet::read((place, headings), body, self.kind(), sink).map(|()| vec![]);
        }
        let mut survey = Survey::default();
        self.each_row(|place, row| {
            survey.see(place, row, self.leads(row.columns)).map_err(|error| error.at(place))
        })?;
        let doubts = survey.doubts()?;
        let is_mirrored = survey.is_mirrored();
        self.each_row(|place, row| {
            let [first, second] = row.players();
            let is_game = !is_placeholder(first) && !is_placeholder(second);
            if is_mirrored && is_game && normal_name(first) > normal_name(second) {
                return Ok(());
            }
            let (outcomes, is_match) = match row.outcome(self.leads(row.columns)[0]) {
                Ok(Outcome::Match { counts, .. }) => {
                    let counts = if is_game { counts } else { [1, 0, 0] };
                    let scores = [1.0, 0.5, 0.0].map(Outcome::Score);
                    (Vec::from_iter(scores.into_iter().zip(counts)), counts.iter().sum::<u64>() > 1)
                }
                Ok(outcome) => (vec![(outcome, 1)], false),
                // A bye may have anything for its result.
                Err(_) if !is_game && row.cells.len() == row.columns.headings.len() => {
                    (vec![(Outcome::Unfinished, 1)], false)
                }
                Err(Fault::Row(error) | Fault::Table(error)) => return sink(Err(error.at(place))),
            };
            for outcome in
                outcomes.into_iter().flat_map(|(own, count)| (0..count).map(move |_| own))
            {
                match self.game(row, outcome, is_match) {
                    Ok(game) => sink(Ok((place, game)))?,
                    Err(error) => return sink(Err(error.at(place))),
                }
            }
            Ok(())
        })?;
        Ok(doubts)
    }

    fn kind(&self) -> Option<&'static str> {
        self.game.map(|kind| kind.info().name)
    }

    fn black_moves_first(&self) -> Option<bool> {
        self.game.map(|kind| kind.info().sides[0] == "Black")
    }

    /// The players whose points may stand first in a result. With Black's column first, the points
    /// before the dash are Black's in Go but not in chess.
    fn leads(&self, columns: &Columns) -> &'static [usize] {
        let [white, black] = columns.players;
        match self.black_moves_first() {
            _ if columns.are_named || !columns.has_colours() || white < black => &[0],
            Some(false) => &[0],
            Some(true) => &[1],
            None => &[0, 1],
        }
    }

    fn layout(
        &self,
    ) -> Result<(Place, Layout, impl Iterator<Item = (Place, StringRecord)>), Invalid> {
        match find_headings(self.text, |row| Layout::of(row, self.named).transpose()) {
            Some((place, Ok(layout), body)) => Ok((place, layout, body)),
            Some((place, Err(error), _)) => Err(error.at(place)),
            None => Err(self.no_headings()),
        }
    }

    fn no_headings(&self) -> Invalid {
        let is_missing = |name: &&str| {
            let has_it = |row: &StringRecord| Headings::new(row, self.named).meant(name).pop();
            find_headings(self.text, has_it).is_none()
        };
        Invalid::new(match self.named.headings().find(is_missing) {
            Some(name) => format!("--columns names {}, but no row has that heading", quoted(name)),
            None => "no row has the headings of players and their results, such as `White`, `Black` \
                and `Result`; or `Player 1`, `Points 1` and so on; or `Player`, `Seed` and `Points`. \
                Name others with --columns first=HEADING,second=HEADING,result=HEADING"
                .to_owned(),
        })
    }

    fn each_row(
        &self,
        mut visit: impl FnMut(Place, &Row) -> Result<(), Invalid>,
    ) -> Result<(), Invalid> {
        let (_, Layout::Sides(mut columns), body) = self.layout()? else { return Ok(()) };
        let codes = self.named.codes();
        for (place, cells) in body {
            // Files that were joined have their headings again, and perhaps other columns.
            let has = |column: usize| cells.iter().any(|cell| cell == &columns.headings[column]);
            let is_again = match columns.source {
                Source::Result(column) | Source::Winner(column) => has(column),
                _ => has(columns.players[0]),
            };
            if is_again && let Ok(Some(Layout::Sides(next))) = Layout::of(&cells, self.named) {
                columns = next;
                continue;
            }
            // A duplicate game would be rated wrongly as any other.
            let extras = &columns.extras;
            if self.game.is_none()
                && extras.is_export()
                && extras.has("reason")
                && !extras.has("kind")
            {
                let reason =
                    "this export does not say which game was played; name the game with --game";
                return Err(Invalid::new(reason));
            }
            visit(place, &Row { columns: &columns, cells: &cells, codes: codes.as_deref() })?;
        }
        Ok(())
    }

    fn game(&self, row: &Row, outcome: Outcome, is_match: bool) -> Result<ImportedGame, Invalid> {
        let columns = row.columns;
        let players = row.players().map(str::to_owned).into();
        let mut exported = ExportedGame { players, ..ExportedGame::default() };
        match outcome {
            Outcome::Score(score) => exported.score = Some(score),
            Outcome::Seat(seat) => exported.score = Some(f64::from(seat == 0)),
            Outcome::Points(points) => exported.points = Some(points.map(Some).into()),
            Outcome::Unfinished | Outcome::Match { .. } => {}
        }
        if columns.extras.is_export() {
            columns.extras.read_exported(row.cells, &mut exported)?;
        }
        exported.kind = exported.kind.or(self.kind().map(str::to_owned));
        let opener = self.black_moves_first().map(|it| if it { "black" } else { "white" });
        if Some(columns.labels[1]) == opener {
            exported.players.reverse();
            exported.points.iter_mut().for_each(|points| points.reverse());
            exported.score = exported.score.map(|score| 1.0 - score);
            exported.margin = None;
        }
        // What a row says of a whole match holds for none of its games.
        let cells = if is_match { Default::default() } else { columns.extras.cells(row.cells) };
        if self.wants_margins && !columns.extras.is_export() {
            // The result says whose the margin is, whichever side the table gives it from.
            let size = parse_tag(&cells, "margin", number)?;
            if let (Some(_), Some(&[Some(own), Some(other)])) = (size, exported.points.as_deref()) {
                exported.score = Some(score_of([own, other]));
            }
            let lead = exported.score.map_or(0.0, |score| 2.0 * score - 1.0);
            exported.margin = size.map(|size| lead * size.abs());
        }
        let mut game = ImportedGame::of_export(exported)?;
        game.play.has_unknown_sides = !columns.are_seats || (is_match && !columns.has_colours());
        let cell = |name: &str| cells.get(name).map_or("", String::as_str);
        game.round = game.round.or(Round::named(cell("event"), cell("round")));
        Ok(game)
    }
}

/// Checks what is made of any bytes as a table of results, for tests and for fuzzing: a bad row has
/// a place, and a score is one of the three.
///
/// # Panics
/// With a description of the first thing that is wrong.
#[doc(hidden)]
pub fn check_table_reader(bytes: &[u8]) {
    let Ok(text) = joust_core::text::decode(bytes) else { return };
    for named in ["", "codes=0/1/2", "first=a,second=a#2,result=b"] {
        let named = named.parse().unwrap_or_default();
        let sheet = Sheet { text: &text, game: None, named: &named, wants_margins: true };
        // A refusal of the whole table is fine here.
        let _ = sheet.read(&mut |game| {
            match game {
                Err(error) => assert!(error.place.is_some(), "`{error}` has no place"),
                Ok((_, game)) if game.by_seat.is_none() => {
                    assert!(game.score.is_none_or(|score| [0.0, 0.5, 1.0].contains(&score)));
                }
                Ok((_, game)) => assert!(!game.players.is_empty()),
            }
            Ok(())
        });
    }
}
