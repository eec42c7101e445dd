//! Tables as spreadsheets save them, and books that are such a table.

use csv::{ReaderBuilder, StringRecord, Trim};

use super::{ArchiveFormat, Entry, EntrySink, Reading};
use crate::text::{self, quoted};
use crate::{Game, GameRecord, Invalid, Place, Turn};

const SEPARATORS: [u8; 4] = *b",;\t|";
/// The headings must be within so many rows of the top.
const MOST_TITLE_ROWS: usize = 50;
/// The headings of a book's columns. Of several, the first is read.
const MOVES: [&str; 5] = ["pgn", "uci", "san", "moves", "transcript"];
const POSITIONS: [&str; 4] = ["fen", "epd", "position", "board"];

/// A heading in lower case, and without spaces or punctuation.
pub fn plain(heading: &str) -> String {
    heading.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "")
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

/// Finds the first row near the top, with any of the usual separators, that `understand` takes for
/// headings. Gives its place, what was made of it, and the rows below it.
pub fn find_headings<T>(
    text: &str,
    mut understand: impl FnMut(&StringRecord) -> Option<T>,
) -> Option<(Place, T, impl Iterator<Item = (Place, StringRecord)>)> {
    SEPARATORS.into_iter().find_map(|separator| {
        let mut rows = rows(text, separator);
        let mut titles = rows.by_ref().take(MOST_TITLE_ROWS);
        let (place, found) = titles.find_map(|(place, row)| Some((place, understand(&row)?)))?;
        Some((place, found, rows))
    })
}

/// Refuses a row that ends before the `last` column that is needed, or goes on beyond the headings.
pub fn check_length(
    row: &StringRecord,
    headings: &StringRecord,
    last: usize,
) -> Result<(), Invalid> {
    if row.len() <= last {
        return Err(Invalid::new(match row.iter().any(|cell| cell.contains('\n')) {
            true => "a quote is never closed".to_owned(),
            false => format!("the row has {} of the {} columns", row.len(), headings.len()),
        }));
    }
    if row.iter().skip(headings.len()).any(|cell| !cell.is_empty()) {
        return Err(Invalid::new(
            "the row has more cells than there are headings; put a name or number that holds the separator in quotes",
        ));
    }
    Ok(())
}

/// A game's reader of files with an opening on each line.
pub type ReadLines<G> = fn(&G, &[u8], Reading, &mut EntrySink) -> Result<(), Invalid>;

/// The format `table`: a book with a column of moves, of positions, or of both. Each cell is read
/// as a line by `read`. In such a line, `joint` stands between a position and its moves.
pub fn book_format<G: Game>(read: ReadLines<G>, joint: &'static str) -> ArchiveFormat<G> {
    let format = ArchiveFormat::new("table", &["csv", "tsv"], move |game, bytes, reading, sink| {
        Book { game, read, joint, reading }.read_all(bytes, sink)
    });
    format.only_openings()
}

struct Columns {
    headings: StringRecord,
    moves: Option<usize>,
    position: Option<usize>,
}

impl Columns {
    fn of(headings: &StringRecord) -> Option<Self> {
        let names = Vec::from_iter(headings.iter().map(plain));
        let column = |word: &&str| names.iter().position(|name| name == word);
        let moves = MOVES.iter().find_map(column);
        let position = POSITIONS.iter().find_map(column);
        moves.or(position).map(|_| Self { headings: headings.clone(), moves, position })
    }
}

struct Book<'a, G> {
    game: &'a G,
    read: ReadLines<G>,
    joint: &'static str,
    reading: Reading,
}

impl<G: Game> Book<'_, G> {
    fn read_all(&self, bytes: &[u8], sink: &mut EntrySink) -> Result<(), Invalid> {
        let text = text::decode(bytes)?;
        let Some((_, mut columns, rows)) = find_headings(&text, Columns::of) else {
            return self.read_single_column(bytes, sink);
        };
        for (place, row) in rows {
            // Files that were joined have their headings again.
            if let Some(next) = Columns::of(&row) {
                columns = next;
                continue;
            }
            sink(match self.row(&columns, &row) {
                Ok(entry) => Ok(Entry { place, ..entry }),
                Err(error) => Err(Invalid::new(error.reason).at(place)),
            })?;
        }
        Ok(())
    }

    /// A table of one column needs no heading.
    fn read_single_column(&self, bytes: &[u8], sink: &mut EntrySink) -> Result<(), Invalid> {
        let mut is_first = true;
        (self.read)(self.game, bytes, self.reading, &mut |mut entry| {
            if let (true, Err(error)) = (std::mem::take(&mut is_first), &mut entry) {
                error.reason +=
                    "; a table needs a heading such as `moves`, `pgn`, `fen` or `position`";
            }
            sink(entry)
        })
    }

    fn row(&self, columns: &Columns, row: &StringRecord) -> Result<Entry, Invalid> {
        check_length(row, &columns.headings, columns.moves.max(columns.position).unwrap_or(0))?;
        let cell = |column: Option<usize>| Some(&row[column?]).filter(|cell| !cell.is_empty());
        match (cell(columns.position), cell(columns.moves)) {
            (None, None) => Err(Invalid::new("the row has neither moves nor a position")),
            (Some(position), None) => self.line(position, self.reading),
            (Some(position), Some(moves)) => self.position_and_moves(position, moves),
            (None, Some(moves)) => {
                let entry = self.line(moves, self.reading)?;
                let record = &entry.record;
                if record.start.is_none() && record.moves.is_empty() && self.reading.plies > 0 {
                    return Err(Invalid::new(format!("{} holds no move", quoted(moves))));
                }
                Ok(entry)
            }
        }
    }

    /// A list of openings gives the position after its moves, and a list of puzzles the one before.
    fn position_and_moves(&self, position: &str, moves: &str) -> Result<Entry, Invalid> {
        let given = self.line(position, Reading::GAMES)?;
        if let Ok(mut entry) = self.line(moves, Reading::GAMES)
            && self.pieces_after(&entry.record) == self.pieces_after(&given.record)
        {
            entry.record.moves.truncate(self.reading.plies);
            return Ok(entry);
        }
        let start = self.game.position(&self.game.start(given.record.start.as_deref())?);
        let entry =
            self.line(&[&start, self.joint, moves].concat(), self.reading).map_err(|it| {
                Invalid::new(format!(
                    "the moves neither lead to the position nor go on from it: {}",
                    it.reason
                ))
            })?;
        Ok(Entry { warning: given.warning, ..entry })
    }

    /// The first field of a record's last position. Tables often leave out later ones.
    fn pieces_after(&self, record: &GameRecord) -> Option<String> {
        let game = self.game;
        let mut state = game.start(record.start.as_deref()).ok()?;
        for mv in &record.moves {
            let Turn::Seat(seat) = game.turn(&state) else { return None };
            let mv = game.parse_move(&game.view(&state, seat), &mv.text).ok()?;
            game.play(&mut state, mv).ok()?;
        }
        game.position(&state).split(' ').next().map(str::to_owned)
    }

    fn line(&self, cell: &str, reading: Reading) -> Result<Entry, Invalid> {
        let mut found = None;
        (self.read)(self.game, cell.replace('\n', " ").as_bytes(), reading, &mut |entry| {
            found = Some(entry?);
            Ok(())
        })?;
        found.ok_or_else(|| Invalid::new(format!("{} holds no opening", quoted(cell))))
    }
}
