//! The openings that follow the lines of the built-in book.
//!
//! This file is frozen: stored runs rely on the opening that each seed gives. So it has a small
//! evaluation of its own, and shares neither weights nor a search with the engine.

use joust_core::openings::OpeningGenerator;
use joust_core::{Opening, Seed};

use crate::Move;
use crate::board::{Board, squares};
use crate::kernel::{Kernel, with_kernel};

pub(crate) const GENERATOR: OpeningGenerator =
    OpeningGenerator { version: 1, plies: PLIES, generate };

/// Fewer plies would give too few balanced positions for a long run.
const PLIES: usize = 15;

/// The value of one disc.
const DISC: i32 = 16;

/// Searches of these depths must each find a lead of at most this much. The first ones are cheap.
const SIEVES: [(u32, i32); 3] = [(0, 5 * DISC), (2, 3 * DISC), (4, 3 * DISC / 2)];

/// By how much the mover is overrated at the end of these searches, next to a deep one.
const OPTIMISM: i32 = 3 * DISC / 4;

const CORNERS: u64 = 0x8100_0000_0000_0081;
const X_SQUARES: u64 = 0x0042_0000_0000_4200;
const C_SQUARES: u64 = 0x4281_0000_0000_8142;
/// The squares that are not in or beside a corner.
const SAFE: u64 = !(CORNERS | X_SQUARES | C_SQUARES);

/// What a disc is worth on each kind of square, from the corners to the centre.
const DISC_VALUES: [(u64, i32); 7] = [
    (CORNERS, 478),
    (X_SQUARES, -204),
    (C_SQUARES, -115),
    (0x3c00_8181_8181_003c, 16),
    (0x003c_4242_4242_3c00, -15),
    (0x0000_3c24_243c_0000, 12),
    (0x0000_0018_1800_0000, 3),
];

fn generate(seed: Seed) -> Opening {
    let line = with_kernel!(kernel => balanced_line(kernel, seed));
    Opening { start: None, moves: line.map(|square| Move::at(square).to_string()).into() }
}

fn balanced_line(kernel: impl Kernel, seed: Seed) -> [u8; PLIES] {
    let attempt = |number| {
        kernel.accelerated(
            #[inline(always)]
            || random_line(kernel, seed.numbered(number)),
        )
    };
    let mut lines = (0..).filter_map(attempt);
    let found = lines.find(|&(end, _)| is_balanced(kernel, end));
    found.expect("the attempts have no end").1
}

/// The end of a line of safe moves, and the line, unless a side runs out of such moves.
#[inline(always)]
fn random_line(kernel: impl Kernel, seed: Seed) -> Option<(Board, [u8; PLIES])> {
    let mut board = Board::START;
    let mut line = [0; PLIES];
    for (ply, square) in (0..).zip(&mut line) {
        let moves = kernel.moves(board) & SAFE;
        let index = seed.numbered(ply).0.checked_rem(moves.count_ones().into())?;
        *square = squares(moves).nth(index as usize)?;
        board = board.with(*square, kernel.flips(board, *square));
    }
    (kernel.moves(board) != 0).then_some((board, line))
}

fn is_balanced(kernel: impl Kernel, board: Board) -> bool {
    let value = |depth, most: i32| search(kernel, board, depth, -most - 1, most + 1);
    SIEVES.iter().all(|&(depth, most)| value(depth, most).abs() <= most)
}

fn search(kernel: impl Kernel, board: Board, depth: u32, alpha: i32, beta: i32) -> i32 {
    kernel.accelerated(
        #[inline(always)]
        || alpha_beta(kernel, board, depth, alpha, beta),
    )
}

/// A side that must pass is judged as it stands.
#[inline(always)]
fn alpha_beta(kernel: impl Kernel, board: Board, depth: u32, mut alpha: i32, beta: i32) -> i32 {
    let moves = kernel.moves(board);
    if depth == 0 || moves == 0 {
        let other = board.passed();
        return assets(board, moves) - assets(other, kernel.moves(other)) - OPTIMISM;
    }
    // Safe moves are more often good, so they come first, for speed.
    for square in squares(moves & SAFE).chain(squares(moves & !SAFE)) {
        let next = board.with(square, kernel.flips(board, square));
        alpha = alpha.max(-search(kernel, next, depth - 1, -beta, -alpha));
        if alpha >= beta {
            break;
        }
    }
    alpha
}

/// What speaks for the mover. The numbers were fitted by least squares to the engine's values, at
/// depth 7, of 11,900 positions after 14 to 17 random plies.
#[inline(always)]
fn assets(board: Board, moves: u64) -> i32 {
    let count = |set: u64| set.count_ones() as i32;
    let discs: i32 = DISC_VALUES.iter().map(|&(set, value)| value * count(board.mover & set)).sum();
    // Each further move is worth less.
    let mobility = (53 * 53 * count(moves & SAFE)).isqrt()
        + 38 * count(moves & CORNERS)
        + 6 * count(moves & (X_SQUARES | C_SQUARES));
    let frontier = count(board.mover & neighbours(board.empty()));
    let openings = count(board.empty() & neighbours(board.mover));
    discs + mobility - 26 * frontier - 9 * openings
}

/// A set with all the squares beside it.
#[inline(always)]
fn neighbours(set: u64) -> u64 {
    let row = set | (set << 1 & 0xfefe_fefe_fefe_fefe) | (set >> 1 & 0x7f7f_7f7f_7f7f_7f7f);
    row | row << 8 | row >> 8
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;
    use crate::formats::transcript;

    #[test]
    fn the_stream_is_pinned() {
        let line = |number| generate(Seed(number)).moves.concat();
        assert_eq!(line(0), "e6f6f5d6c6b6c3c4e7f4c5b3g3f3g4");
        let digest = (0..2000).fold(Seed(0), |digest, number| digest.labelled(&line(number)));
        assert_eq!((GENERATOR.version, digest), (1, Seed(11_997_631_246_396_073_953)));
    }

    /// How many of the first openings end as an earlier one does, or as its mirror image.
    fn repeats(count: u64) -> usize {
        let end = |number| {
            let replay = transcript::parse(&generate(Seed(number)).moves.concat()).unwrap();
            let mut position = crate::Position::START;
            replay.moves.iter().for_each(|&mv| position.play(mv).unwrap());
            position.board.canonical()
        };
        count as usize - (0..count).map(end).collect::<HashSet<_>>().len()
    }

    #[test]
    fn openings_are_legal_and_distinct() {
        assert_eq!(repeats(2000), 0);
    }

    #[test]
    #[ignore = "takes 20 seconds"]
    fn slow_generated_openings_rarely_repeat() {
        let repeats = repeats(200_000);
        println!("Othello: {repeats} repeats");
        assert!(repeats < 2000);
    }
}
