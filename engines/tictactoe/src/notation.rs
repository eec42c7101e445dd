//! Cells and positions as text and as JSON.

use std::fmt;

use joust_core::text::quoted;
use joust_core::{Invalid, MoveError, Side};
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::board::{Cell, Cells, Position, Shape};

pub(crate) fn symbol(side: Side) -> char {
    ['X', 'O'][side.index()]
}

pub(crate) fn column_name(column: u8) -> char {
    char::from(b'a' + column)
}

impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", column_name(self.column()), self.row() + 1)
    }
}

pub(crate) fn parse_cell(shape: Shape, text: &str) -> Result<Cell, MoveError> {
    let (column, row) = match *text.trim().to_ascii_lowercase().as_bytes() {
        [column @ b'a'..=b'z', row @ b'1'..=b'9'] => (column - b'a', row - b'1'),
        _ => return Err(MoveError::Garbled),
    };
    if column < shape.width && row < shape.height {
        Ok(Cell::at(column, row))
    } else {
        let last = Cell::at(shape.width - 1, shape.height - 1);
        Err(MoveError::Illegal(format!("the board runs from a1 to {last}")))
    }
}

impl Position {
    /// Reads rows from the top with `/` between them. They give the board's size.
    pub(crate) fn parse(text: &str, line: usize) -> Result<Self, Invalid> {
        Self::from_rows(&text.trim().split('/').map(str::trim).collect::<Vec<_>>(), line)
    }

    fn from_rows(rows: &[&str], line: usize) -> Result<Self, Invalid> {
        let refuse = |reason: String| Err(Invalid::new(reason));
        let is_known = |mark: char| "XOxo.".contains(mark);
        if let Some(row) = rows.iter().find(|row| !row.chars().all(is_known)) {
            return refuse(format!("a row has only `X`, `O` and `.`, unlike {}", quoted(row)));
        }
        let width = rows.first().map_or(0, |row| row.len());
        if let Some(row) = rows.iter().find(|row| row.len() != width) {
            return refuse(format!("the row {} is not as long as the first", quoted(row)));
        }
        let shape = Shape::new(width, rows.len(), line)?;
        let [xs, os] = [b'X', b'O'].map(|wanted| -> Cells {
            let mark =
                |cell: &Cell| rows[usize::from(cell.row())].as_bytes()[usize::from(cell.column())];
            shape.cells.filter(|cell| mark(cell).eq_ignore_ascii_case(&wanted)).collect()
        });
        let position = match xs.size().checked_sub(os.size()) {
            Some(0) => Self { shape, own: xs, rival: os },
            Some(1) => Self { shape, own: os, rival: xs },
            _ => {
                let (xs, os) = (xs.size(), os.size());
                return refuse(format!("X moves first, so it cannot have {xs} marks to O's {os}"));
            }
        };
        let could_be_last = |cell| !shape.has_line(position.rival - Cells::default().with(cell));
        if shape.has_line(position.own)
            || (position.is_lost() && !position.rival.into_iter().any(could_be_last))
        {
            return refuse("play went on after a line was complete".to_owned());
        }
        Ok(position)
    }

    fn rows(&self) -> Vec<String> {
        let mark = |column, row| self.owner(Cell::at(column, row)).map_or('.', symbol);
        (0..self.shape.height)
            .map(|row| (0..self.shape.width).map(|column| mark(column, row)).collect())
            .collect()
    }
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.rows().join("/"))
    }
}

#[derive(Serialize, Deserialize)]
struct Json {
    board: Vec<String>,
    line: usize,
    to_move: char,
}

impl Serialize for Position {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let line = usize::from(self.shape.line);
        Json { board: self.rows(), line, to_move: symbol(self.mover()) }.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Position {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let json = Json::deserialize(deserializer)?;
        let rows: Vec<&str> = json.board.iter().map(String::as_str).collect();
        let position = Self::from_rows(&rows, json.line).map_err(D::Error::custom)?;
        let mover = symbol(position.mover());
        if !json.to_move.eq_ignore_ascii_case(&mover) {
            return Err(D::Error::custom(format!("by the marks, {mover} is to move")));
        }
        Ok(position)
    }
}
