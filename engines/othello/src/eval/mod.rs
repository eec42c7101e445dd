//! The evaluation: patterns that are looked up, summed by corner, and weighed by game stage.
//!
//! Each pattern's contents select a row of [`LANES`] small numbers. A corner's sum takes the rows
//! of its own patterns and of its two edges, and rows that count the empty squares and each side's
//! moves, on the board and in its quadrant. The stage then weighs every lane twice: the whole of
//! each sum, and its positive part.
//!
//! That lets the patterns around a corner modify each other, and one table serve every stage.

mod file;
pub(crate) mod patterns;

use std::ops::Range;

use crate::board::Board;
pub(crate) use file::{Named, load};
use patterns::{AT_CORNER, Indices, PER_TURN, SHAPES, ZERO, shape_of};

pub(crate) const LANES: usize = 16;

/// The value of one disc.
pub(crate) const DISC: i32 = 64;

/// A stage for each number of empty squares.
pub(crate) const STAGES: usize = 61;

/// The fraction bits of a [`Stage`]'s numbers.
pub(crate) const STAGE_SHIFT: u32 = 10;

pub(crate) type Row = [i8; LANES];

/// The rows begin with those of the empty squares, the mover's moves and the other side's moves.
const COUNT_ROWS: usize = 64;

/// Next come those of [`quadrant_row`]. Some square of an empty quadrant is out of reach, so a
/// side has at most 15 moves in it.
const QUADRANT_ROWS: usize = 17 * 16 * 16;

/// The row of each shape's index 0. No 16-bit index can leave the table from there, which lets
/// the compiler drop its bounds checks.
const CENTRES: [usize; SHAPES.len()] = {
    let (mut centres, mut next, mut shape) = ([0; SHAPES.len()], 1 << 13, 0);
    while shape < SHAPES.len() {
        centres[shape] = next + SHAPES[shape].reach() as usize;
        next = centres[shape] + SHAPES[shape].reach() as usize + 1;
        shape += 1;
    }
    centres
};

pub(crate) const ROWS: usize = CENTRES[SHAPES.len() - 1] + (1 << 15);

/// How one stage weighs the lanes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Stage {
    pub(crate) whole: [i16; LANES],
    pub(crate) positive: [i16; LANES],
    pub(crate) bias: i16,
}

/// A trained evaluation.
pub(crate) struct Weights {
    pub(crate) rows: Box<[Row; ROWS]>,
    pub(crate) stages: [Stage; STAGES],
}

/// The rows that every corner takes.
#[inline(always)]
pub(crate) fn shared_rows(board: Board, moves: u64, replies: u64) -> [usize; 3] {
    let count = |set: u64| set.count_ones() as usize;
    [count(board.empty()), COUNT_ROWS + count(moves), 2 * COUNT_ROWS + count(replies)]
}

/// The row for a corner's quadrant: its empty squares, and how many of them each side can play.
#[inline(always)]
pub(crate) fn quadrant_row(board: Board, moves: u64, replies: u64, corner: usize) -> usize {
    let quadrant = 0x0f0f_0f0f_u64 << [0, 4, 36, 32][corner];
    let count = |set: u64| (set & quadrant).count_ones() as usize;
    3 * COUNT_ROWS + (count(board.empty()) * 16 + count(moves)) * 16 + count(replies)
}

#[inline(always)]
pub(crate) fn pattern_row(indices: &Indices, pattern: usize) -> usize {
    CENTRES[shape_of(pattern)] - usize::from(ZERO) + usize::from(indices.0[pattern])
}

/// The patterns of one corner.
#[inline(always)]
pub(crate) fn at_corner(corner: usize) -> Range<usize> {
    corner * PER_TURN..corner * PER_TURN + AT_CORNER
}

/// The patterns of the edge from one corner to the next.
#[inline(always)]
pub(crate) fn along_edge(corner: usize) -> Range<usize> {
    corner * PER_TURN + AT_CORNER..(corner + 1) * PER_TURN
}

/// Each row that has weights of its own, with the row of its mirror image, which shares them.
pub(crate) fn distinct_rows() -> impl Iterator<Item = [usize; 2]> {
    let of_shapes = SHAPES.iter().zip(CENTRES).flat_map(|(shape, centre)| {
        let first = centre - shape.reach() as usize;
        (first..).zip(shape.mirror_images()).map(move |(row, image)| [row, first + image])
    });
    (0..3 * COUNT_ROWS + QUADRANT_ROWS)
        .map(|row| [row; 2])
        .chain(of_shapes.filter(|[row, image]| row <= image))
}

type Sum = [i16; LANES];

#[inline(always)]
fn combine(mut sum: Sum, other: Sum, with: impl Fn(i16, i16) -> i16) -> Sum {
    for lane in 0..LANES {
        sum[lane] = with(sum[lane], other[lane]);
    }
    sum
}

impl Weights {
    /// Weights that value every position at 0.
    pub(crate) fn blank() -> Self {
        let rows = vec![[0; LANES]; ROWS].try_into().expect("the length is right");
        Self { rows, stages: [Stage::default(); STAGES] }
    }

    #[inline(always)]
    fn add(&self, mut sum: Sum, row: usize) -> Sum {
        for (lane, weight) in sum.iter_mut().zip(&self.rows[row]) {
            *lane = lane.wrapping_add((*weight).into());
        }
        sum
    }

    /// The mover's expected final margin, strictly between the two wipe-outs.
    #[inline(always)]
    pub(crate) fn value(&self, board: Board, indices: &Indices, moves: u64, replies: u64) -> i32 {
        // Indices load from memory faster than they can be picked out of a vector register.
        let indices = std::hint::black_box(indices);
        let mut edges = [[0; LANES]; 4];
        for (corner, edge) in edges.iter_mut().enumerate() {
            for pattern in along_edge(corner) {
                *edge = self.add(*edge, pattern_row(indices, pattern));
            }
        }
        let mut shared = [0; LANES];
        for row in shared_rows(board, moves, replies) {
            shared = self.add(shared, row);
        }
        let (mut whole, mut positive) = ([0; LANES], [0; LANES]);
        for corner in 0..4 {
            let mut sum = combine(edges[corner], edges[(corner + 3) % 4], i16::wrapping_add);
            for pattern in at_corner(corner) {
                sum = self.add(sum, pattern_row(indices, pattern));
            }
            sum = combine(sum, shared, i16::wrapping_add);
            sum = self.add(sum, quadrant_row(board, moves, replies, corner));
            whole = combine(whole, sum, i16::wrapping_add);
            positive = combine(positive, sum, |total, lane| total.wrapping_add(lane.max(0)));
        }
        let stage = &self.stages[(board.empties() as usize).min(STAGES - 1)];
        let mut total = 0_i32;
        for (sums, weights) in [(&whole, &stage.whole), (&positive, &stage.positive)] {
            for (&sum, &weight) in sums.iter().zip(weights) {
                total = total.wrapping_add(i32::from(sum) * i32::from(weight));
            }
        }
        ((total >> STAGE_SHIFT) + i32::from(stage.bias)).clamp(1 - 64 * DISC, 64 * DISC - 1)
    }
}
