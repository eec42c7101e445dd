//! How a position looks, as data that a terminal or a page can draw without knowing the game.

use serde::Serialize;

use crate::Side;

/// A position with nothing hidden.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
#[non_exhaustive]
pub enum Picture {
    /// A board.
    Grid(Grid),
    /// Four hands around a trick.
    Cards(Box<CardTable>),
}

/// A rectangular board.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Grid {
    /// What the board looks like.
    pub style: GridStyle,
    /// The labels of the columns, from the left.
    pub columns: Vec<String>,
    /// The labels of the rows, from the top.
    pub rows: Vec<String>,
    /// What stands on each cell, row by row from the top left.
    pub cells: Vec<Option<Piece>>,
    /// A line to show with the board, such as the disc count.
    pub caption: String,
}

/// The kinds of board that can be drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum GridStyle {
    /// Each piece's symbol on plain squares.
    Marks,
    /// Discs on green squares; the first side is black.
    Discs,
    /// Stones on the crossings of lines; the first side is black.
    Stones,
    /// Chess pieces, whose symbols are their letters in FEN.
    Chess,
}

/// What stands on a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Piece {
    /// Whose it is.
    pub side: Side,
    /// How it is shown in plain text.
    pub symbol: char,
}

/// A card table. Its arrays go north, east, south, west, and a card is a suit and a rank: `SA`.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct CardTable {
    /// The heading of each hand, such as `South, declarer`.
    pub labels: [String; 4],
    /// The cards still held.
    pub hands: [Vec<String>; 4],
    /// The cards of the trick in play, or of the one just completed.
    pub trick: [Option<String>; 4],
    /// A line to show with the table, such as the contract and the tricks won.
    pub caption: String,
}
