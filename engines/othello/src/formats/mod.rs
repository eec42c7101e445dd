//! Books and game records.

mod ggf;
pub(crate) mod obf;
pub(crate) mod transcript;
mod wthor;

use std::path::Path;

use joust_core::text::{self, quoted};
use joust_core::{Detail, Format, Game, GameRecord, Invalid, MoveError, Place, RecordedMove};

use crate::Othello;
use crate::board::Board;
use crate::position::{Move, Position};

/// The largest file that a tool reads.
pub(crate) const MAX_FILE_BYTES: u64 = 1 << 30;

/// Every format. Transcripts come first, as the one assumed for an unknown extension.
pub(crate) fn all() -> [Format<Othello>; 4] {
    [
        Format { name: "transcript", extensions: &["txt"], read: transcript::read, write: None },
        Format { name: "ggf", extensions: &["ggf"], read: ggf::read, write: Some(ggf::write) },
        Format { name: "wthor", extensions: &["wtb"], read: wthor::read, write: None },
        Format { name: "obf", extensions: &["obf"], read: obf::read, write: None },
    ]
}

fn by_extension(file: &Path) -> Option<Format<Othello>> {
    let extension = file.extension()?.to_str()?.to_ascii_lowercase();
    all().into_iter().find(|format| format.extensions.contains(&extension.as_str()))
}

/// Whether a file's name alone shows that it holds whole games.
pub(crate) fn holds_games(file: &Path) -> bool {
    by_extension(file).is_some_and(|format| ["ggf", "wthor"].contains(&format.name))
}

/// Every board of each game in a file that was played to its end.
pub(crate) fn finished_games(file: &Path, bytes: &[u8]) -> Result<Vec<Vec<Board>>, Invalid> {
    let (read, mut games) =
        (by_extension(file).map_or(all()[0].read, |format| format.read), Vec::new());
    read(&Othello, bytes, Detail::Moves, &mut |_, record| {
        let mut replay = Replay::new(Othello.start(record.start.as_deref())?);
        let mut boards = vec![replay.position.board];
        for mv in &record.moves {
            replay.play_text(&mv.text)?;
            boards.push(replay.position.board);
        }
        games.extend(replay.position.board.is_over().then_some(boards));
        Ok(())
    })?;
    Ok(games)
}

/// The lines that are neither blank nor comments.
fn content_lines(text: &str) -> impl Iterator<Item = (Place, &str)> {
    text::lines(text).filter(|(_, line)| !line.starts_with(['#', '%']))
}

/// A game being read: checks each move, and puts in the passes that records leave out.
pub(crate) struct Replay {
    start: Position,
    pub(crate) position: Position,
    pub(crate) moves: Vec<Move>,
    /// The moves that the file itself holds, so that an error counts as its reader does.
    written: usize,
}

impl Replay {
    fn new(start: Position) -> Self {
        Self { start, position: start, moves: Vec::new(), written: 0 }
    }

    fn refuse(&self, text: &str, error: &MoveError) -> Invalid {
        Invalid::new(format!("move {}, {}, is {error}", self.written + 1, quoted(text)))
    }

    fn play(&mut self, mv: Move) -> Result<(), Invalid> {
        let implied = (mv != Move::PASS && self.position.must_pass()).then_some(Move::PASS);
        for mv in implied.into_iter().chain([mv]) {
            self.position.play(mv).map_err(|error| self.refuse(&mv.to_string(), &error))?;
            self.moves.push(mv);
        }
        self.written += 1;
        Ok(())
    }

    fn play_text(&mut self, text: &str) -> Result<(), Invalid> {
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
}

fn score_of(margin: f64) -> f64 {
    if margin == 0.0 { 0.5 } else { f64::from(margin > 0.0) }
}
