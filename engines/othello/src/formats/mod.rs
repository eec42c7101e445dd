//! Books and game records.

mod board;
mod ggf;
pub(crate) mod obf;
mod pgn;
pub(crate) mod transcript;
mod wthor;

use std::path::Path;

use joust_core::archive::{ArchiveFormat, Entry, EntrySink, Reading, Skip, extension_of, table};
use joust_core::text::{self, quoted};
use joust_core::{Game, GameRecord, Invalid, MoveError, Place, RecordedMove};

use crate::Othello;
use crate::board::Board;
use crate::position::{Move, Position};

/// The largest file that a tool reads.
pub(crate) const MAX_FILE_BYTES: u64 = 1 << 30;

/// The extensions which alone show that a file holds whole games.
pub(crate) const GAME_EXTENSIONS: [&str; 3] = ["ggf", "wtb", "pgn"];

type Read = fn(&Othello, &[u8], Reading, &mut EntrySink) -> Result<(), Invalid>;

/// Transcripts come first, as the format assumed for an unknown extension.
const READERS: [(&str, &[&str], Read); 5] = [
    ("transcript", &["txt"], transcript::read),
    ("ggf", &["ggf"], ggf::read),
    ("wthor", &["wtb"], wthor::read),
    ("obf", &["obf"], obf::read),
    ("pgn", &["pgn"], pgn::read),
];

pub(crate) fn all() -> impl Iterator<Item = ArchiveFormat<Othello>> {
    let records = READERS.map(|(name, extensions, read)| {
        let format = ArchiveFormat::new(name, extensions, read);
        if name == "ggf" { format.writer(ggf::write) } else { format }
    });
    records.into_iter().chain([table::book_format(transcript::read, " ")])
}

/// Every board of each game in a file that was played to its end.
pub(crate) fn finished_games(
    file: &Path,
    bytes: &[u8],
    skip: &mut Skip,
) -> Result<Vec<Vec<Board>>, Invalid> {
    let extension = extension_of(file);
    let named = READERS.iter().find(|(_, known, _)| known.contains(&extension.as_str()));
    let (read, mut games) = (named.unwrap_or(&READERS[0]).2, Vec::new());
    read(&Othello, bytes, Reading::GAMES, &mut |entry| {
        let record = match entry {
            Ok(entry) => entry.record,
            Err(error) => return skip(error),
        };
        let boards: Vec<Board> =
            positions(&record)?.iter().map(|position| position.board).collect();
        games.extend(boards.last().is_some_and(|board| board.is_over()).then_some(boards));
        Ok(())
    })?;
    Ok(games)
}

/// The start of a record, and the position after each move.
fn positions(record: &GameRecord) -> Result<Vec<Position>, Invalid> {
    let mut replay = Replay::new(Othello.start(record.start.as_deref())?, usize::MAX);
    let mut positions = vec![replay.position];
    for mv in &record.moves {
        replay.play_text(&mv.text)?;
        positions.push(replay.position);
    }
    Ok(positions)
}

/// The lines that are neither blank nor comments, without the quotes and empty cells that a
/// spreadsheet may have added.
fn content_lines(text: &str) -> impl Iterator<Item = (Place, &str)> {
    let lines = text::lines(text).map(|(place, line)| (place, line.trim_matches(['"', ','])));
    lines.filter(|(_, line)| !line.is_empty() && !line.starts_with(['#', '%']))
}

/// The discs of Black and White in a result such as `40-24`.
fn discs(text: &str) -> Option<[u32; 2]> {
    let (black, white) = text.split_once(['-', '–', ':'])?;
    let [black, white] = [black, white].map(|count| count.trim().parse::<u8>().map(u32::from));
    Some([black.ok()?, white.ok()?]).filter(|[black, white]| black + white <= 64)
}

/// A game being read: checks each move, and puts in the passes that records leave out.
pub(crate) struct Replay {
    start: Position,
    pub(crate) position: Position,
    pub(crate) moves: Vec<Move>,
    /// The moves that the file itself holds, so that an error counts as its reader does.
    written: usize,
    /// Moves after so many are passed over.
    plies: usize,
}

impl Replay {
    fn new(start: Position, plies: usize) -> Self {
        Self { start, position: start, moves: Vec::new(), written: 0, plies }
    }

    fn is_cut(&self) -> bool {
        self.moves.len() >= self.plies
    }

    fn refuse(&self, text: &str, error: &MoveError) -> Invalid {
        Invalid::new(format!("move {}, {}, is {error}", self.written + 1, quoted(text)))
    }

    fn play(&mut self, mv: Move) -> Result<(), Invalid> {
        let implied = (mv != Move::PASS && self.position.must_pass()).then_some(Move::PASS);
        for mv in implied.into_iter().chain([mv]) {
            if self.is_cut() {
                break;
            }
            self.position.play(mv).map_err(|error| self.refuse(&mv.to_string(), &error))?;
            self.moves.push(mv);
        }
        self.written += 1;
        Ok(())
    }

    fn play_text(&mut self, text: &str) -> Result<(), Invalid> {
        if self.is_cut() {
            return Ok(());
        }
        self.play(text.parse().map_err(|error| self.refuse(text, &error))?)
    }

    /// The record so far, with the result if the game is over.
    fn record(&self) -> GameRecord {
        let over = self.position.board.is_over();
        let margin = over.then(|| f64::from(self.position.as_black().final_margin()));
        GameRecord {
            start: (self.start != Position::START).then(|| self.start.to_string()),
            moves: self.moves.iter().map(|mv| RecordedMove::bare(mv.to_string())).collect(),
            score: margin.map(score_of),
            margin,
            ..GameRecord::default()
        }
    }

    fn entry(&self, place: Place) -> Entry {
        let mut entry = Entry::new(place, self.record());
        entry.transcript.start.clone_from(&entry.record.start);
        entry.record.moves.iter().for_each(|mv| entry.transcript.push(&mv.text));
        entry
    }
}

fn score_of(margin: f64) -> f64 {
    if margin == 0.0 { 0.5 } else { f64::from(margin > 0.0) }
}
