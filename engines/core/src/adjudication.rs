//! What a referee may want to know of a game beyond its rules.

use crate::{MoveError, Side, Turn};

/// A position's move counters, as a FEN has them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counters {
    /// The plies since the last move that can never be undone, such as a capture.
    pub quiet_plies: u32,
    /// The number of the move to be played, from 1.
    pub move_number: u32,
}

impl Counters {
    /// Counters with these fields.
    pub fn new(quiet_plies: u32, move_number: u32) -> Self {
        Self { quiet_plies, move_number }
    }
}

/// Files that hold the results of endgames.
pub trait Tablebases: Send + Sync {
    /// The tables' names, in order, each with its number of pieces.
    fn tables(&self) -> &[(String, u32)];

    /// What they say of a position as [`Game::position`](crate::Game::position) writes it, as if
    /// it had just arisen by a capture. `None` if they lack it.
    fn probe(&self, position: &str) -> Option<Probe>;
}

/// An endgame's result under perfect play.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Probe {
    /// The pieces on the board.
    pub pieces: u32,
    /// The winner, or `None` for a draw.
    pub winner: Option<Side>,
    /// The same if no rule drew games for lack of progress.
    pub winner_without_limit: Option<Side>,
}

impl Probe {
    /// A result with these fields.
    pub fn new(pieces: u32, winner: Option<Side>, winner_without_limit: Option<Side>) -> Self {
        Self { pieces, winner, winner_without_limit }
    }
}

/// How far a line of moves can be played.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Followed {
    /// The moves that were played.
    pub plies: usize,
    /// The turn after them.
    pub turn: Turn,
    /// Why the next one was refused, in a game that is not over.
    pub error: Option<MoveError>,
    /// Whether neither side [can win](crate::Game::can_win) after them.
    pub is_dead: bool,
}
