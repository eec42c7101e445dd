//! Intersections and moves, and how GTP writes them.

use std::fmt;

use joust_core::{MoveError, Side};

/// The column letters, which leave out I.
pub(crate) const COLUMNS: &[u8; 19] = b"ABCDEFGHJKLMNOPQRST";

/// An intersection. A1, at the bottom left, is column 0 and row 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Vertex {
    pub(crate) column: u8,
    pub(crate) row: u8,
}

impl Vertex {
    pub(crate) fn new(column: usize, row: usize) -> Self {
        Self { column: column as u8, row: row as u8 }
    }

    /// Reads `D4` or `d4` on a board of this size.
    pub(crate) fn parse(text: &str, size: usize) -> Result<Self, MoveError> {
        let (letter, digits) = text.as_bytes().split_first().ok_or(MoveError::Garbled)?;
        let letter = letter.to_ascii_uppercase();
        let is_number = matches!(digits, [b'1'..=b'9'] | [b'1'..=b'9', b'0'..=b'9']);
        if !letter.is_ascii_uppercase() || letter == b'I' || !is_number {
            return Err(MoveError::Garbled);
        }
        let column = usize::from(letter - b'A') - usize::from(letter > b'I');
        let row = digits.iter().fold(0, |row, digit| row * 10 + usize::from(digit - b'0')) - 1;
        if column.max(row) < size { Ok(Self::new(column, row)) } else { Err(off_the_board()) }
    }

    pub(crate) fn is_within(self, size: usize) -> bool {
        usize::from(self.column.max(self.row)) < size
    }

    /// Every intersection as a diagram shows them: row by row from the top left.
    pub(crate) fn all(size: usize) -> impl Iterator<Item = Self> {
        (0..size).rev().flat_map(move |row| (0..size).map(move |column| Self::new(column, row)))
    }

    /// Its distances from the nearest side edge and from the nearer of top and bottom.
    pub(crate) fn heights(self, size: usize) -> [usize; 2] {
        [self.column, self.row].map(usize::from).map(|at| at.min(size - 1 - at))
    }
}

pub(crate) fn off_the_board() -> MoveError {
    MoveError::Illegal("the point is off the board".to_owned())
}

impl fmt::Display for Vertex {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", char::from(COLUMNS[usize::from(self.column)]), self.row + 1)
    }
}

/// A move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Move {
    /// Puts a stone on an intersection.
    Stone(Vertex),
    /// Passes.
    Pass,
}

impl Move {
    pub(crate) fn parse(text: &str, size: usize) -> Result<Self, MoveError> {
        if text.eq_ignore_ascii_case("pass") {
            Ok(Self::Pass)
        } else {
            Vertex::parse(text, size).map(Self::Stone)
        }
    }

    pub(crate) fn vertex(self) -> Option<Vertex> {
        match self {
            Self::Stone(vertex) => Some(vertex),
            Self::Pass => None,
        }
    }
}

impl fmt::Display for Move {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Stone(vertex) => vertex.fmt(f),
            Self::Pass => f.write_str("pass"),
        }
    }
}

pub(crate) fn colour_name(side: Side) -> &'static str {
    ["black", "white"][side.index()]
}

/// The symbol of a stone, or of an empty point, in diagrams.
pub(crate) fn symbol(stone: Option<Side>) -> char {
    stone.map_or('.', |side| ['X', 'O'][side.index()])
}
