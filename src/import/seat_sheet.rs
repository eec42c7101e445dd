//! Games from a table that has a column for each seat, with its points or its place.

use csv::StringRecord;
use joust_core::archive::table::{check_length, plain};
use joust_core::text::{normal_name, quoted};
use joust_core::{Invalid, Place, Seed};

use super::cells::{Extras, number, outcome, without_guard};
use super::files::GameSink;
use super::game::{ImportedGame, termination_named};
use super::seat_headings::{Meaning, Results, SeatHeadings};
use crate::job::exported::ExportedGame;
use crate::job::share_beaten;

/// What a table may say of a player that did not finish, and so comes last.
const OUT: [&str; 5] = ["dnf", "dq", "dsq", "forfeit", "resigned"];
/// Fewer rows than this can look like places, or like shared points, by chance.
const FEWEST_ALIKE: usize = 3;

/// How each seat did, where more is better. A seat that did not finish has nothing.
type Merits = Vec<Option<f64>>;

struct Table {
    headings: SeatHeadings,
    extras: Extras,
    points: Option<Results>,
    places: Option<Results>,
}

/// Reads the rows under these headings. Joined files have their headings again, and perhaps others.
pub(super) fn read(
    (place, headings): (Place, SeatHeadings),
    rows: impl Iterator<Item = (Place, StringRecord)>,
    kind: Option<&str>,
    sink: &mut GameSink,
) -> Result<(), Invalid> {
    let mut parts = vec![(Table::new(headings).map_err(|error| error.at(place))?, Vec::new())];
    for (place, row) in rows {
        let (table, body) = parts.last_mut().expect("there is a first part");
        let heading = &table.headings.headings[table.headings.players[0]];
        match row.iter().any(|cell| cell == heading).then(|| SeatHeadings::of(&row)).flatten() {
            Some(next) => {
                parts.push((Table::new(next).map_err(|error| error.at(place))?, Vec::new()))
            }
            None => body.push((place, row)),
        }
    }
    for (table, body) in parts.iter().filter(|(table, _)| !table.extras.is_export()) {
        table.check_meaning(body)?;
    }
    for (table, body) in &parts {
        for (place, row) in body {
            let game = table.game(row, kind).map(|game| (*place, game));
            sink(game.map_err(|error| error.at(*place)))?;
        }
    }
    Ok(())
}

/// Whether numbers are the places of a game, counted from 0 or from 1, with or without ties.
fn are_places(numbers: &[f64]) -> bool {
    let first = numbers.iter().copied().fold(f64::INFINITY, f64::min);
    let is_place = |&own: &f64| {
        let ahead = numbers.iter().filter(|&&other| other < own).count() as f64;
        own == first + ahead || numbers.contains(&(own - 1.0))
    };
    [0.0, 1.0].contains(&first) && numbers.iter().all(is_place)
}

/// Points, whose digits may be grouped by spaces or apostrophes.
fn amount(cell: &str) -> Option<f64> {
    number(&cell.replace(|c: char| c.is_whitespace() || c == '\'', ""))
}

/// Whether this mark in a number could as well set off thousands as decimals.
fn may_group(cell: &str, mark: char) -> bool {
    cell.trim_start_matches(['-', '+', '−']).split_once(mark).is_some_and(|(whole, rest)| {
        let is_digits = [whole, rest].iter().all(|part| part.bytes().all(|it| it.is_ascii_digit()));
        is_digits && (1..=3).contains(&whole.len()) && !whole.starts_with('0') && rest.len() == 3
    })
}

/// The marks that the points of a table leave in doubt. Any number with other than three decimals
/// shows the decimal mark. Without one, a point is taken for it, unless whole numbers are large.
fn unclear_marks<'a>(cells: impl Iterator<Item = &'a str> + Clone) -> Vec<char> {
    let is_decimal = |mark| cells.clone().any(|cell| cell.contains(mark) && !may_group(cell, mark));
    let is_large = |cell: &str| cell.parse::<i64>().is_ok_and(|whole| whole.unsigned_abs() >= 100);
    match (is_decimal(','), is_decimal('.')) {
        (true, false) => vec!['.'],
        (false, false) if cells.clone().any(is_large) => vec![',', '.'],
        _ => vec![','],
    }
}

impl Table {
    fn new(headings: SeatHeadings) -> Result<Self, Invalid> {
        headings.check()?;
        let is_order = |meaning| matches!(meaning, Meaning::Place | Meaning::Unsaid);
        let points = headings.results(|meaning| !is_order(meaning));
        let places = headings.results(is_order);
        let places = places.filter(|places| places.meaning == Meaning::Place || points.is_none());
        Ok(Self { extras: Extras::of(&headings.headings), points, places, headings })
    }

    /// Refuses a table whose numbers could be meant in another way than they would be read.
    fn check_meaning(&self, body: &[(Place, StringRecord)]) -> Result<(), Invalid> {
        let columns = self.points.iter().flat_map(|points| &points.columns);
        let cells = body.iter().flat_map(|(_, row)| columns.clone().filter_map(|&it| row.get(it)));
        let marks = unclear_marks(cells);
        for (place, row) in body {
            self.check_row(row, &marks).map_err(|error| error.at(*place))?;
        }
        let Some(Results { meaning, columns }) = &self.points else { return Ok(()) };
        let numbers = |(_, row): &(_, StringRecord)| -> Option<Vec<f64>> {
            columns.iter().map(|&column| number(without_guard(row.get(column)?))).collect()
        };
        let all = Vec::from_iter(body.iter().filter_map(numbers));
        if columns.len() == 1 || all.len() < FEWEST_ALIKE || self.places.is_some() {
            return Ok(());
        }
        let first = self.headings.quoted(columns[0]);
        let is_level = |row: &Vec<f64>| row.iter().all(|&own| own == row[0]);
        if all.iter().all(is_level) && all.iter().any(|row| row[0] != all[0][0]) {
            return Err(Invalid::new(format!(
                "every seat has the same as {first} in every game, so the game seems to be \
                 cooperative, and the order of finishing says nothing; give each team a row, with \
                 the columns `Player`, `Seed` and `Points`"
            )));
        }
        let has_winner = self.headings.winner.is_some();
        // One 1 among 0s is how a win is usually written. As places, all the others would have won.
        let is_one_win = |row: &Vec<f64>| row.contains(&0.0) && row.iter().sum::<f64>() <= 1.0;
        if *meaning == Meaning::Score
            && !has_winner
            && all.iter().all(|row| are_places(row))
            && !all.iter().all(is_one_win)
        {
            return Err(Invalid::new(format!(
                "{first} and the like count the players off, so they could be places or points; {RENAME}"
            )));
        }
        Ok(())
    }

    fn check_row(&self, row: &StringRecord, unclear_marks: &[char]) -> Result<(), Invalid> {
        for Results { meaning, columns } in self.points.iter().chain(&self.places) {
            for &column in columns {
                let cell = without_guard(row.get(column).unwrap_or_default());
                let is_beyond = |place: f64| !(0.0..=columns.len() as f64).contains(&place);
                let doubt = match (meaning, number(cell)) {
                    (Meaning::Unsaid, Some(_)) => {
                        format!("which could be a place or points; {RENAME}")
                    }
                    (Meaning::Place, Some(place)) if is_beyond(place) => {
                        format!(
                            "which is no place among {} players; if it is something else, rename the column",
                            columns.len()
                        )
                    }
                    _ if unclear_marks.iter().any(|&mark| may_group(cell, mark)) => {
                        "which could have thousands or decimals; write thousands without a mark, or add a 0 to decimals"
                            .to_owned()
                    }
                    _ => continue,
                };
                return Err(Invalid::new(format!(
                    "{} is {}, {doubt}",
                    self.headings.quoted(column),
                    quoted(cell)
                )));
            }
        }
        // A row that cannot be read is skipped later.
        let (Ok(seats), Some(results)) = (self.seats(row), &self.points) else { return Ok(()) };
        let (Ok(Some(points)), Ok(Some(order))) =
            (self.merits(row, &seats, results), self.order(row, &seats))
        else {
            return Ok(());
        };
        let is_overtaken = |&seat: &usize| {
            (0..seats.len()).any(|other| {
                points[other] > points[seat] && points[seat].is_some() && order[other] < order[seat]
            })
        };
        match (0..seats.len()).find(is_overtaken) {
            Some(seat) => Err(Invalid::new(format!(
                "{} finished ahead of a player with a better result than its {}; name those columns \
                 `Penalty` if less is better, and `Points` if more is",
                self.headings.quoted(self.headings.players[seats[seat]]),
                self.headings.quoted(results.columns[seats[seat]]),
            ))),
            None => Ok(()),
        }
    }

    fn name<'a>(&self, row: &'a StringRecord, seat: usize) -> &'a str {
        without_guard(row.get(self.headings.players[seat]).unwrap_or_default())
    }

    /// The seats that are taken. A game may have fewer players than the table has room for.
    fn seats(&self, row: &StringRecord) -> Result<Vec<usize>, Invalid> {
        check_length(row, &self.headings.headings, self.headings.players[0])?;
        let (taken, empty): (Vec<_>, Vec<_>) = (0..self.headings.players.len())
            .partition(|&seat| !matches!(self.name(row, seat), "" | "-"));
        let results = self.points.iter().chain(&self.places);
        let mut unowned = results.flat_map(|own| empty.iter().map(|&seat| own.columns[seat]));
        match unowned.find(|&column| row.get(column).and_then(number).is_some()) {
            Some(column) => Err(Invalid::new(format!(
                "{} is of a seat without a player",
                self.headings.quoted(column)
            ))),
            None => Ok(taken),
        }
    }

    /// What some columns say of these seats, unless they are all empty.
    fn merits(
        &self,
        row: &StringRecord,
        seats: &[usize],
        results: &Results,
    ) -> Result<Option<Merits>, Invalid> {
        let cell = |seat: usize| without_guard(row.get(results.columns[seat]).unwrap_or_default());
        if seats.iter().all(|&seat| matches!(cell(seat), "" | "*" | "-" | "?")) {
            return Ok(None);
        }
        let merit = |&seat: &usize| {
            let text = cell(seat).to_lowercase();
            let merit = match results.meaning {
                _ if OUT.contains(&text.as_str()) => return Ok(None),
                Meaning::Points | Meaning::Score => amount(&text),
                Meaning::Penalty => amount(&text).map(|penalty| -penalty),
                // A place may be written as `2nd`, `2.`, `T2` or `=2`.
                Meaning::Place => {
                    number(text.trim_matches(|c: char| !c.is_ascii_digit())).map(|place| -place)
                }
                Meaning::Unsaid => outcome(&text),
            };
            let heading = self.headings.quoted(results.columns[seat]);
            merit.map(Some).ok_or_else(|| {
                Invalid::new(format!(
                    "{heading} is {}, which is neither a result nor `DNF`",
                    quoted(cell(seat))
                ))
            })
        };
        seats.iter().map(merit).collect::<Result<_, _>>().map(Some)
    }

    /// The order of finishing, where the table has it apart from the points.
    fn order(&self, row: &StringRecord, seats: &[usize]) -> Result<Option<Merits>, Invalid> {
        if self.headings.are_finishers {
            return Ok(Some(seats.iter().map(|&place| Some(-(place as f64))).collect()));
        }
        if let Some(places) = &self.places {
            return self.merits(row, seats, places);
        }
        let cell = self.headings.winner.and_then(|column| row.get(column)).unwrap_or_default();
        let winner = normal_name(without_guard(cell)).to_lowercase();
        let is_named = |&seat: &usize| normal_name(self.name(row, seat)).to_lowercase() == winner;
        let heading = |seat: usize| &self.headings.headings[self.headings.players[seat]];
        let is_by_name = seats.iter().any(is_named);
        let has_won = |seat: &usize| match is_by_name {
            true => is_named(seat),
            false => plain(heading(*seat)) == plain(&winner),
        };
        if seats.iter().any(has_won) || outcome(&winner) == Some(0.5) {
            return Ok(Some(seats.iter().map(|seat| Some(f64::from(has_won(seat)))).collect()));
        }
        if self.points.is_some() || matches!(&*winner, "" | "*" | "-" | "?") {
            return Ok(None);
        }
        Err(Invalid::new(format!(
            "the winner {} is none of the game's players; give its name",
            quoted(cell)
        )))
    }

    fn game(&self, row: &StringRecord, kind: Option<&str>) -> Result<ImportedGame, Invalid> {
        let seats = self.seats(row)?;
        let players = seats.iter().map(|&seat| self.name(row, seat).to_owned()).collect();
        let mut game = ExportedGame { players, ..ExportedGame::default() };
        if self.extras.is_export() {
            self.read_exported(row, &mut game)?;
            return ImportedGame::of_export(game);
        }
        game.kind = kind.map(str::to_owned);
        if let Some(points) = &self.points {
            game.points = self.merits(row, &seats, points)?;
        }
        // Places may break a tie in points, and a winner does not order the others.
        if let Some(order) = self.order(row, &seats)? {
            let points = |seat: usize| game.points.as_ref().and_then(|points| points[seat]);
            let merits = Vec::from_iter((0..seats.len()).map(|seat| (order[seat], points(seat))));
            game.scores = Some((0..seats.len()).map(|seat| share_beaten(&merits, seat)).collect());
        }
        let mut game = ImportedGame::with_seats(game, self.headings.players.len())?;
        game.play.has_unknown_sides = self.headings.are_finishers;
        let seed = self.headings.seed.and_then(|column| row.get(column));
        game.play.deal = seed.filter(|seed| !seed.is_empty()).map(|seed| Seed(0).labelled(seed));
        Ok(game)
    }

    fn read_exported(&self, row: &StringRecord, game: &mut ExportedGame) -> Result<(), Invalid> {
        let cells = |word| {
            let columns = self.headings.columns(&[word])?;
            Some(Vec::from_iter(
                columns
                    .into_iter()
                    .map(|column| without_guard(row.get(column).unwrap_or_default())),
            ))
        };
        game.points = cells("points").map(|cells| cells.into_iter().map(number).collect());
        game.scores = cells("score").and_then(|cells| cells.into_iter().map(number).collect());
        let forfeit = |cell: &str| match termination_named(cell) {
            None if !cell.is_empty() => {
                Err(Invalid::new(format!("{} is no kind of forfeit", quoted(cell))))
            }
            kind => Ok(kind),
        };
        let forfeits = cells("forfeited").map(|cells| cells.into_iter().map(forfeit).collect());
        game.forfeited = forfeits.transpose()?;
        self.extras.read_exported(row, game)
    }
}

const RENAME: &str = "name such columns `Place` if less is better, and `Points` if more is";
