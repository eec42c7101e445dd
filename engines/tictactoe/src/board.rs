//! Boards as sets of bits.

use std::fmt;
use std::ops::{BitAnd, BitOr, Sub};

use joust_core::{Invalid, Side};
use rand::RngExt;

/// The bits from one row to the next. The last of them is never a cell, so no line wraps round.
const STRIDE: u8 = 8;
/// The steps along a row, a column and the two diagonals.
const DIRECTIONS: [u8; 4] = [1, STRIDE, STRIDE - 1, STRIDE + 1];
pub(crate) const SHORTEST: u8 = 3;
pub(crate) const LONGEST: u8 = STRIDE - 1;

/// A cell, and the move that marks it. `a1` is at the top left.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cell(u8);

impl Cell {
    pub(crate) fn at(column: u8, row: u8) -> Self {
        Self(row * STRIDE + column)
    }

    pub(crate) fn column(self) -> u8 {
        self.0 % STRIDE
    }

    pub(crate) fn row(self) -> u8 {
        self.0 / STRIDE
    }

    /// A number below 64.
    pub(crate) fn index(self) -> usize {
        usize::from(self.0)
    }
}

/// A set of cells. It iterates row by row from the top left.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Cells(u64);

impl Cells {
    pub(crate) fn has(self, cell: Cell) -> bool {
        self.0 >> cell.0 & 1 == 1
    }

    pub(crate) fn with(self, cell: Cell) -> Self {
        Self(self.0 | 1 << cell.0)
    }

    pub(crate) fn size(self) -> u32 {
        self.0.count_ones()
    }

    pub(crate) fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// These cells, or the others if there are none.
    pub(crate) fn or_else(self, others: impl FnOnce() -> Self) -> Self {
        if self.is_empty() { others() } else { self }
    }

    /// One of the cells, each equally likely.
    pub(crate) fn pick(mut self, generator: &mut joust_core::Generator) -> Option<Cell> {
        let index = generator.random_range(0..self.size().max(1));
        self.nth(index as usize)
    }
}

impl Iterator for Cells {
    type Item = Cell;

    fn next(&mut self) -> Option<Cell> {
        let cell = (self.0 != 0).then(|| Cell(self.0.trailing_zeros() as u8));
        self.0 &= self.0.wrapping_sub(1);
        cell
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.size() as usize, Some(self.size() as usize))
    }
}

impl FromIterator<Cell> for Cells {
    fn from_iter<I: IntoIterator<Item = Cell>>(cells: I) -> Self {
        cells.into_iter().fold(Self::default(), Self::with)
    }
}

impl BitAnd for Cells {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl BitOr for Cells {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl Sub for Cells {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

/// The size of a board, and the length of the line that wins on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Shape {
    pub(crate) width: u8,
    pub(crate) height: u8,
    pub(crate) line: u8,
    pub(crate) cells: Cells,
}

impl Shape {
    pub(crate) fn new(width: usize, height: usize, line: usize) -> Result<Self, Invalid> {
        let length = |length: usize, what: &str| {
            u8::try_from(length).ok().filter(|it| (SHORTEST..=LONGEST).contains(it)).ok_or_else(
                || {
                    Invalid::new(format!(
                        "{what} must be from {SHORTEST} to {LONGEST}, not {length}"
                    ))
                },
            )
        };
        let (width, height) = (length(width, "the width")?, length(height, "the height")?);
        let line = length(line, "the line")?;
        if line > width.max(height) {
            return Err(Invalid::new(format!(
                "a line of {line} does not fit on a {width}x{height} board"
            )));
        }
        let cells = (0..height).flat_map(|row| (0..width).map(move |column| Cell::at(column, row)));
        Ok(Self { width, height, line, cells: cells.collect() })
    }

    pub(crate) fn has_line(self, marks: Cells) -> bool {
        DIRECTIONS.iter().any(|step| {
            (1..self.line).fold(marks.0, |starts, along| starts & marks.0 >> (along * step)) != 0
        })
    }

    /// The cells of `free` where one more mark completes a line.
    fn completions(self, marks: Cells, free: Cells) -> Cells {
        let line = usize::from(self.line);
        let mut found = 0;
        for step in DIRECTIONS {
            // `behind[n]` has the cells with a run of n marks just before them.
            let mut behind = [u64::MAX; LONGEST as usize];
            for run in 1..line {
                behind[run] = behind[run - 1] & marks.0 << (run as u8 * step);
            }
            let mut ahead = u64::MAX;
            for run in 0..line {
                found |= ahead & behind[line - 1 - run];
                ahead &= marks.0 >> ((run as u8 + 1) * step);
            }
        }
        Cells(found) & free
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{} with {} in a row", self.width, self.height, self.line)
    }
}

/// A board with its marks. In JSON it is
/// `{"board": ["....", ".X..", "....", "...."], "line": 3, "to_move": "O"}`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    pub(crate) shape: Shape,
    /// The marks of the side to move.
    pub(crate) own: Cells,
    pub(crate) rival: Cells,
}

impl Position {
    pub(crate) fn empty(shape: Shape) -> Self {
        Self { shape, own: Cells::default(), rival: Cells::default() }
    }

    pub(crate) fn mover(&self) -> Side {
        if self.own.size() == self.rival.size() { Side::First } else { Side::Second }
    }

    pub(crate) fn owner(&self, cell: Cell) -> Option<Side> {
        if self.own.has(cell) {
            Some(self.mover())
        } else {
            self.rival.has(cell).then(|| self.mover().opponent())
        }
    }

    pub(crate) fn free(&self) -> Cells {
        self.shape.cells - self.own - self.rival
    }

    /// Whether the last move completed a line.
    pub(crate) fn is_lost(&self) -> bool {
        self.shape.has_line(self.rival)
    }

    pub(crate) fn moves(&self) -> Cells {
        if self.is_lost() { Cells::default() } else { self.free() }
    }

    pub(crate) fn after(&self, cell: Cell) -> Self {
        Self { shape: self.shape, own: self.rival, rival: self.own.with(cell) }
    }

    /// The moves that complete a line.
    pub(crate) fn wins(&self) -> Cells {
        self.shape.completions(self.own, self.free())
    }

    /// The cells where the rival would complete a line.
    pub(crate) fn blocks(&self) -> Cells {
        self.shape.completions(self.rival, self.free())
    }

    /// The wins, or else the blocks.
    pub(crate) fn urgent(&self) -> Cells {
        self.wins().or_else(|| self.blocks())
    }

    /// The wins, or else the moves that threaten to win.
    pub(crate) fn attacks(&self) -> Cells {
        self.wins().or_else(|| self.threats_for(self.own))
    }

    /// The blocks, or else the cells where the rival would threaten to win.
    pub(crate) fn defences(&self) -> Cells {
        self.blocks().or_else(|| self.threats_for(self.rival))
    }

    fn threats_for(&self, marks: Cells) -> Cells {
        let free = self.free();
        free.filter(|&cell| !self.shape.completions(marks.with(cell), free).is_empty()).collect()
    }
}

#[cfg(test)]
mod tests {
    use joust_core::Seed;

    use super::*;

    fn has_line_by_walking(shape: Shape, marks: Cells) -> bool {
        let marked = |column: i32, row: i32| {
            (0..i32::from(shape.width)).contains(&column)
                && (0..i32::from(shape.height)).contains(&row)
                && marks.has(Cell::at(column as u8, row as u8))
        };
        marks.into_iter().any(|cell| {
            let (column, row) = (i32::from(cell.column()), i32::from(cell.row()));
            [(1, 0), (0, 1), (1, 1), (1, -1)].iter().any(|(right, down)| {
                (0..i32::from(shape.line)).all(|n| marked(column + n * right, row + n * down))
            })
        })
    }

    #[test]
    fn lines_wins_and_threats_agree_with_walking_the_board() {
        let mut generator = Seed(1).generator();
        for _ in 0..600 {
            let [width, height, line] = [(); 3].map(|()| generator.random_range(3..=7));
            let Ok(shape) = Shape::new(width, height, line) else { continue };
            let complete = |marks: Cells, free: Cells| -> Cells {
                free.filter(|&cell| has_line_by_walking(shape, marks.with(cell))).collect()
            };
            let mut position = Position::empty(shape);
            while let Some(cell) = position.moves().pick(&mut generator) {
                let free = position.free();
                assert_eq!(position.wins(), complete(position.own, free));
                assert_eq!(position.blocks(), complete(position.rival, free));
                if position.wins().is_empty() {
                    let threatens = !complete(position.own.with(cell), free).is_empty();
                    assert_eq!(position.attacks().has(cell), threatens);
                }
                position = position.after(cell);
                assert_eq!(position.is_lost(), has_line_by_walking(shape, position.rival));
            }
        }
    }
}
