//! One key for a position and all its rotations and reflections.

use joust_core::Invalid;

use crate::board::{Cell, Position, Shape};

/// The largest board that is solved. The next size, 6x3, has about nine times the positions.
const MOST_CELLS: u32 = 16;

/// For each cell, its bit in each of the eight images of the board.
#[derive(Clone)]
pub(crate) struct Symmetries(Box<[[u32; 8]; 64]>);

impl Symmetries {
    /// Refuses a board that is too large to solve.
    pub(crate) fn of(shape: Shape) -> Result<Self, Invalid> {
        let Shape { width, height, cells, .. } = shape;
        if cells.size() > MOST_CELLS {
            return Err(Invalid::new(format!(
                "a {width}x{height} board is too large to solve: the limit is {MOST_CELLS} cells"
            )));
        }
        let image = |cell: Cell, symmetry: usize| {
            let column = if symmetry & 1 == 0 { cell.column() } else { width - 1 - cell.column() };
            let row = if symmetry & 2 == 0 { cell.row() } else { height - 1 - cell.row() };
            let transposed = symmetry & 4 != 0 && width == height;
            1 << if transposed { column * width + row } else { row * width + column }
        };
        let mut images = Box::new([[0; 8]; 64]);
        for cell in cells {
            images[cell.index()] = std::array::from_fn(|symmetry| image(cell, symmetry));
        }
        Ok(Self(images))
    }

    pub(crate) fn key(&self, position: &Position) -> u32 {
        let mut keys = [0; 8];
        for (marks, shift) in [(position.own, 0), (position.rival, MOST_CELLS)] {
            for cell in marks {
                for (key, bit) in keys.iter_mut().zip(self.0[cell.index()]) {
                    *key |= bit << shift;
                }
            }
        }
        keys.into_iter().fold(u32::MAX, u32::min)
    }
}
