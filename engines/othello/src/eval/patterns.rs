//! The patterns of squares that the evaluation looks up, and their indices.
//!
//! An index is a number in balanced ternary, with 1 for the mover's disc and -1 for the other's,
//! so that changing sides is a negation.

use crate::board::{Board, squares};

/// A shape of pattern, placed at the corner a1 or along the edge a1-h1.
pub(crate) struct Shape {
    cells: &'static [u8],
    /// The reflection that maps the shape onto itself. Indices that it exchanges share weights.
    mirror: Option<fn(u8) -> u8>,
}

const fn transpose(square: u8) -> u8 {
    square % 8 * 8 + square / 8
}

const fn reverse(square: u8) -> u8 {
    square ^ 7
}

/// A quarter turn, which takes the corner a1 to h1.
const fn turn(square: u8) -> u8 {
    reverse(transpose(square))
}

pub(crate) const SHAPES: [Shape; 10] = [
    // At a corner: 2x5, 3x3, a triangle, the long diagonal from it and two across it.
    Shape { cells: &[0, 1, 2, 3, 4, 8, 9, 10, 11, 12], mirror: None },
    Shape { cells: &[0, 1, 2, 8, 9, 10, 16, 17, 18], mirror: Some(transpose) },
    Shape { cells: &[0, 1, 2, 3, 8, 9, 10, 16, 17, 24], mirror: Some(transpose) },
    Shape { cells: &[0, 9, 18, 27, 36, 45, 54, 63], mirror: None },
    Shape { cells: &[5, 12, 19, 26, 33, 40], mirror: Some(transpose) },
    Shape { cells: &[6, 13, 20, 27, 34, 41, 48], mirror: Some(transpose) },
    // Along an edge: the fourth, third and second rows, and the edge with both X-squares.
    Shape { cells: &[24, 25, 26, 27, 28, 29, 30, 31], mirror: Some(reverse) },
    Shape { cells: &[16, 17, 18, 19, 20, 21, 22, 23], mirror: Some(reverse) },
    Shape { cells: &[8, 9, 10, 11, 12, 13, 14, 15], mirror: Some(reverse) },
    Shape { cells: &[0, 1, 2, 3, 4, 5, 6, 7, 9, 14], mirror: Some(reverse) },
];

/// The patterns in each quarter turn of the board: every shape, and the 2x5 once more, transposed.
pub(crate) const PER_TURN: usize = SHAPES.len() + 1;

/// How many of those, from the first, belong to the corner. The rest belong to the edge.
pub(crate) const AT_CORNER: usize = 7;

pub(crate) const PATTERNS: usize = 4 * PER_TURN;

/// The patterns, rounded up to whole vectors.
const PADDED: usize = PATTERNS.next_multiple_of(16);

/// The shape of a pattern.
pub(crate) const fn shape_of(pattern: usize) -> usize {
    (pattern % PER_TURN).saturating_sub(1)
}

impl Shape {
    /// The highest index. The lowest is its negation.
    pub(crate) const fn reach(&self) -> i32 {
        3_i32.pow(self.cells.len() as u32) / 2
    }

    /// For each index from the lowest: the position in this list of its mirror image.
    pub(crate) fn mirror_images(&self) -> Vec<usize> {
        let mut images = vec![0];
        for &cell in self.cells {
            let image = self.mirror.map_or(cell, |mirror| mirror(cell));
            let place = self.cells.iter().position(|&other| other == image);
            let power = 3_usize.pow(place.expect("a shape is its own mirror image") as u32);
            images =
                (0..3).flat_map(|digit| images.iter().map(move |it| it + digit * power)).collect();
        }
        images
    }
}

/// Stands for the index 0, so that indices are unsigned. It is its own negation in 16 bits.
pub(crate) const ZERO: u16 = 1 << 15;

/// The index of every pattern on a board, plus [`ZERO`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(align(32))]
pub(crate) struct Indices(pub(crate) [u16; PADDED]);

/// What one of the mover's discs on each square adds to the indices. The last is for no square.
static POWERS: [Indices; 65] = {
    let mut powers = [Indices([0; PADDED]); 65];
    let mut pattern = 0;
    while pattern < PATTERNS {
        let cells = SHAPES[shape_of(pattern)].cells;
        let mut place = 0;
        while place < cells.len() {
            let mut square =
                if pattern % PER_TURN == 0 { transpose(cells[place]) } else { cells[place] };
            let mut turns = 0;
            while turns < pattern / PER_TURN {
                square = turn(square);
                turns += 1;
            }
            powers[square as usize].0[pattern] = 3_u16.pow(place as u32);
            place += 1;
        }
        pattern += 1;
    }
    powers
};

impl Indices {
    #[inline(always)]
    pub(crate) fn of(board: Board) -> Self {
        let (own, other) = (Self::sum(board.mover), Self::sum(board.waiting));
        Self([ZERO; PADDED]).zip(&own, u16::wrapping_add).zip(&other, u16::wrapping_sub)
    }

    /// The indices of `after`, which is one move or pass on from `before`.
    #[inline(always)]
    pub(crate) fn advance(&self, before: Board, after: Board) -> Self {
        let placed = &POWERS[(after.waiting & before.empty()).trailing_zeros() as usize];
        let turned = Self::sum(after.waiting & before.waiting);
        let change = turned.zip(&turned, u16::wrapping_add).zip(placed, u16::wrapping_add);
        self.zip(&change, |index, change| index.wrapping_add(change).wrapping_neg())
    }

    #[inline(always)]
    fn sum(mut set: u64) -> Self {
        let mut sum = Self([0; PADDED]);
        // Few moves turn more than four discs, and adding nothing costs less than a missed branch.
        for _ in 0..4 {
            sum = sum.zip(&POWERS[set.trailing_zeros() as usize], u16::wrapping_add);
            set &= set.wrapping_sub(1);
        }
        for square in squares(set) {
            sum = sum.zip(&POWERS[usize::from(square)], u16::wrapping_add);
        }
        sum
    }

    #[inline(always)]
    fn zip(mut self, other: &Self, combine: impl Fn(u16, u16) -> u16) -> Self {
        for pattern in 0..PADDED {
            self.0[pattern] = combine(self.0[pattern], other.0[pattern]);
        }
        self
    }
}
