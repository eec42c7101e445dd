//! Game records, and the file formats that hold them.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::{Game, Invalid, Place, Thought};

/// How a game came to an end.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Termination {
    /// By the rules.
    #[default]
    Normal,
    /// The loser resigned.
    Resign,
    /// The referee decided it from the engines' scores.
    Adjudicated,
    /// It reached the move limit, and is a draw.
    MoveLimit,
    /// The loser ran out of time.
    Time,
    /// The loser played an illegal move.
    Illegal,
    /// The loser exited or panicked.
    Crash,
    /// The loser broke its protocol.
    Protocol,
}

impl Termination {
    /// Every kind.
    pub const ALL: [Self; 8] = [
        Self::Normal,
        Self::Resign,
        Self::Adjudicated,
        Self::MoveLimit,
        Self::Time,
        Self::Illegal,
        Self::Crash,
        Self::Protocol,
    ];

    /// Its name in exports.
    pub fn name(self) -> &'static str {
        match self {
            Self::Normal => "normal",
            Self::Resign => "resign",
            Self::Adjudicated => "adjudicated",
            Self::MoveLimit => "move-limit",
            Self::Time => "time",
            Self::Illegal => "illegal",
            Self::Crash => "crash",
            Self::Protocol => "protocol",
        }
    }

    /// Whether the loser is at fault.
    pub fn is_forfeit(self) -> bool {
        matches!(self, Self::Time | Self::Illegal | Self::Crash | Self::Protocol)
    }
}

/// A move in a record.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RecordedMove {
    /// The move as [`Game::format_move`] writes it.
    pub text: String,
    /// The time that it took; `None` for a move that nobody was asked for.
    pub time: Option<Duration>,
    /// What its player reported.
    pub thought: Thought,
}

impl RecordedMove {
    /// A move with no figures.
    pub fn bare(text: String) -> Self {
        Self { text, ..Self::default() }
    }
}

/// A game, or the beginning of one, independent of any file format.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct GameRecord {
    /// The tournament's name.
    pub event: String,
    /// The game's number within it, such as `12.1`.
    pub round: String,
    /// The players of the first and second side; empty where unknown.
    pub players: [String; 2],
    /// The position as [`Game::position`] writes it, or `None` for the standard one.
    pub start: Option<String>,
    /// Every move from `start`, passes included.
    pub moves: Vec<RecordedMove>,
    /// How many of the moves came from a book.
    pub opening_length: usize,
    /// The first side's score: 1, 0.5 or 0, or `None` without a result.
    pub score: Option<f64>,
    /// The first side's margin.
    pub margin: Option<f64>,
    /// How the game ended.
    pub termination: Termination,
    /// The rule that ended it, or the fault.
    pub reason: String,
}

/// How much of each record a reader must fill in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    /// The players and the result. Moves may be left out and need not be checked.
    Results,
    /// Also the start and the moves, which must be legal.
    Moves,
}

/// Takes each record of a file with the place where it begins. An error ends the reading.
pub type Sink<'a> = dyn FnMut(Place, GameRecord) -> Result<(), Invalid> + 'a;

/// Reads a file's records in order.
type Read<G> = fn(&G, &[u8], Detail, &mut Sink) -> Result<(), Invalid>;

/// Writes one record, ending in a line break.
type Write<G> = fn(&G, &GameRecord) -> Result<String, Invalid>;

/// A file format for books and game records.
pub struct Format<G: Game> {
    /// Its name, as in `--format`.
    pub name: &'static str,
    /// Its file extensions, in lower case and without the dot.
    pub extensions: &'static [&'static str],
    /// Reads a file's records in order. An error names its place.
    pub read: Read<G>,
    /// Writes one record, ending in a line break, for formats that can be exported.
    pub write: Option<Write<G>>,
}

/// What the harness knows of a format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FormatInfo {
    /// Its name.
    pub name: &'static str,
    /// Its file extensions.
    pub extensions: &'static [&'static str],
    /// Whether games can be exported in it.
    pub writable: bool,
    /// Whether each line is a record by itself.
    pub by_line: bool,
    /// Whether it holds only openings, and never the results of games.
    pub only_openings: bool,
}
