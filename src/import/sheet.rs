//! Games from a table: joust's own CSV, or a spreadsheet of results.

use std::collections::HashMap;

use csv::{ReaderBuilder, StringRecord, Trim};
use joust_core::erased::GameKind;
use joust_core::text::{normal_name, quoted};
use joust_core::{Invalid, Place};

use super::cells::{Extras, check_length, number, outcome, plain, without_guard};
use super::files::GameSink;
use super::game::{ImportedGame, Round};
use super::seat_headings::SeatHeadings;
use super::seat_sheet;
use crate::job::exported::{ExportedGame, parse_tag};

const SEPARATORS: [u8; 4] = *b",;\t|";
/// The headings must be within so many rows of the top.
const MOST_TITLE_ROWS: usize = 50;
/// In lower case, and without spaces or punctuation. A result is that of the first of each two.
const PLAYERS: [[&str; 2]; 8] = [
    ["first", "second"],
    ["white", "black"],
    ["player1", "player2"],
    ["playera", "playerb"],
    ["engine1", "engine2"],
    ["home", "away"],
    ["player", "opponent"],
    ["engine", "opponent"],
];
const RESULTS: [&str; 4] = ["result", "winner", "outcome", "score"];
struct Columns {
    headings: StringRecord,
    players: [usize; 2],
    result: usize,
    /// Whether `players` are White and Black.
    has_colours: bool,
    /// Whether they say who moved first.
    has_sides: bool,
    extras: Extras,
}

impl Columns {
    fn of(headings: &StringRecord) -> Option<Self> {
        let mut by_name = HashMap::new();
        for (index, heading) in headings.iter().enumerate() {
            by_name.entry(plain(heading)).or_insert(index);
        }
        let column = |name: &str| by_name.get(name).copied();
        let (names, players) = PLAYERS
            .iter()
            .find_map(|names| Some((names, [column(names[0])?, column(names[1])?])))?;
        Some(Self {
            headings: headings.clone(),
            players,
            result: RESULTS.into_iter().find_map(column)?,
            has_colours: names[0] == "white",
            has_sides: ["first", "white", "player1", "home"].contains(&names[0]),
            extras: Extras::of(headings),
        })
    }
}

/// What a row of headings says of the rows below it.
enum Layout {
    /// Two players and one result.
    Sides(Columns),
    Seats(SeatHeadings),
}

impl Layout {
    fn of(headings: &StringRecord) -> Option<Self> {
        match SeatHeadings::of(headings) {
            Some(seats) if seats.players.len() > 2 => Some(Self::Seats(seats)),
            seats => Columns::of(headings).map(Self::Sides).or(seats.map(Self::Seats)),
        }
    }
}

/// The rows that are not empty, each with its place.
fn rows(text: &str, separator: u8) -> impl Iterator<Item = (Place, StringRecord)> {
    let mut builder = ReaderBuilder::new();
    builder.has_headers(false).flexible(true).trim(Trim::All).delimiter(separator);
    let records = builder.from_reader(text.as_bytes()).into_records();
    // Rows of any length from text in memory cannot fail.
    records.flatten().filter(|row| row.iter().any(|cell| !cell.is_empty())).map(|row| {
        // A row's position is that of any blank lines before it.
        let (line, byte) =
            row.position().map_or((1, 0), |at| (at.line() as usize, at.byte() as usize));
        let blank = text.as_bytes()[byte..].iter().take_while(|&&byte| byte == b'\n').count();
        (Place::Line(line + blank), row)
    })
}

pub(super) fn read(
    text: &str,
    game: Option<&GameKind>,
    wants_margins: bool,
    sink: &mut GameSink,
) -> Result<(), Invalid> {
    let found = SEPARATORS.into_iter().find_map(|separator| {
        let mut rows = rows(text, separator);
        let mut titles = rows.by_ref().take(MOST_TITLE_ROWS);
        let layout = titles.find_map(|(place, row)| Some((place, Layout::of(&row)?)))?;
        Some((layout, rows))
    });
    let Some(((place, layout), body)) = found else {
        return Err(Invalid::new(
            "no row has the headings of players and their results, such as `White`, `Black` and \
             `Result`; or `Player 1`, `Points 1` and so on; or `Player`, `Seed` and `Points`",
        ));
    };
    let kind = game.map(|kind| kind.info().name);
    let mut columns = match layout {
        Layout::Sides(columns) => columns,
        Layout::Seats(headings) => return seat_sheet::read((place, headings), body, kind, sink),
    };
    let first_side = game.map(|kind| kind.info().sides[0]);
    for (place, row) in body {
        // Files that were joined have their headings again, and perhaps other columns.
        if row.get(columns.result) == columns.headings.get(columns.result)
            && let Some(next) = Columns::of(&row)
        {
            columns = next;
            continue;
        }
        // A duplicate game would be rated wrongly as any other.
        if kind.is_none()
            && columns.extras.is_export()
            && columns.extras.has("reason")
            && !columns.extras.has("kind")
        {
            let reason =
                "this export does not say which game was played; name the game with --game";
            return Err(Invalid::new(reason));
        }
        // With Black's column first, the points before the dash are Black's in Go but not in chess.
        let is_black_first = columns.has_colours && columns.players[1] < columns.players[0];
        let score = |lead| columns.game(&row, lead).map(|game| game.score).ok();
        if is_black_first && first_side.is_none() && score(0) != score(1) {
            let result = quoted(&row[columns.result]);
            let reason = format!(
                "Black's column is before White's, so {result} could be either's result; name the game with --game"
            );
            return Err(Invalid::new(reason).at(place));
        }
        let lead = usize::from(is_black_first && first_side == Some("Black"));
        let imported = columns.game(&row, lead).and_then(|mut exported| {
            let cells = columns.extras.cells(&row);
            exported.kind = exported.kind.or(kind.map(str::to_owned));
            if columns.has_colours && first_side == Some("Black") {
                exported.players.reverse();
                exported.score = exported.score.map(|score| 1.0 - score);
                exported.margin = None;
            }
            if wants_margins && !columns.extras.is_export() {
                // The result says whose the margin is, whichever side the table gives it from.
                let lead = exported.score.map_or(0.0, |score| 2.0 * score - 1.0);
                exported.margin = parse_tag(&cells, "margin", number)?.map(|it| lead * it.abs());
            }
            let mut game = ImportedGame::of_export(exported)?;
            game.play.has_unknown_sides = !columns.has_sides;
            let cell = |name: &str| cells.get(name).map_or("", String::as_str);
            Ok(ImportedGame {
                round: game.round.or(Round::named(cell("event"), cell("round"))),
                ..game
            })
        });
        sink(imported.map(|game| (place, game)).map_err(|error| error.at(place)))?;
    }
    Ok(())
}

impl Columns {
    /// `lead` is the one of `players` whose points stand first in a result.
    fn game(&self, row: &StringRecord, lead: usize) -> Result<ExportedGame, Invalid> {
        let [first, second] = self.players;
        check_length(row, &self.headings, first.max(second).max(self.result))?;
        let result = &row[self.result];
        let players = self.players.map(|column| without_guard(&row[column]).to_owned());
        let mut game = ExportedGame {
            score: self.score(without_guard(result), &players, lead)?,
            players: players.into(),
            ..ExportedGame::default()
        };
        if self.extras.is_export() {
            self.extras.read_exported(row, &mut game)?;
        }
        Ok(game)
    }

    /// The score of the first of `players`, or `None` for a game that has no result.
    fn score(
        &self,
        cell: &str,
        players: &[String; 2],
        lead: usize,
    ) -> Result<Option<f64>, Invalid> {
        let text = normal_name(cell).to_lowercase();
        let named = players.iter().position(|name| normal_name(name).to_lowercase() == text);
        let winner = named.filter(|_| self.headings[self.result].eq_ignore_ascii_case("winner"));
        let colour = match text.split('+').next().map(|winner| winner.trim_end_matches(" wins")) {
            Some("white" | "w") if self.has_colours => Some(0),
            Some("black" | "b") if self.has_colours => Some(1),
            _ => None,
        };
        match (&*text, winner.or(colour)) {
            ("" | "*" | "-" | "?" | "0-0", _) => Ok(None),
            (_, Some(winner)) => Ok(Some(f64::from(winner == 0))),
            (text, None) => match points(text) {
                Some(points) => Ok(Some(if lead == 0 { points } else { 1.0 - points })),
                None => Err(Invalid::new(format!(
                    "the result {} is not 1-0, 0-1, 1/2-1/2, or a score of 1, 0.5 or 0",
                    quoted(cell)
                ))),
            },
        }
    }
}

/// The score of whoever's points stand first in a result such as `1-0` or `40:24`.
fn points(text: &str) -> Option<f64> {
    if let Some(score) = outcome(text) {
        return Some(score);
    }
    if let Some(score) = number(text) {
        return [0.0, 0.5, 1.0].contains(&score).then_some(score);
    }
    // A spreadsheet turns some results into dates or times, which have leading zeros.
    let part = |text: &str| {
        number(text).filter(|_| !matches!(text.trim().as_bytes(), [b'0', b'0'..=b'9', ..]))
    };
    let (own, other) = text.split_once(['-', '–', '—', ':'])?;
    let (own, other) = (part(own)?, part(other)?);
    Some(if own == other { 0.5 } else { f64::from(own > other) })
}
