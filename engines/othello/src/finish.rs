//! The last few moves of a solve, with neither table nor evaluation.
//!
//! Every routine asks whether the mover's margin reaches `beta`, in discs, and returns a bound on
//! that side of it.

use std::hint::select_unpredictable;

use crate::board::{Board, squares};
use crate::kernel::Kernel;
use crate::last_move::last_flips;
use crate::stability::stable_discs;

const CORNERS: u64 = 0x8100_0000_0000_0081;
const QUADRANTS: [u64; 4] = [0x0f0f_0f0f, 0xf0f0_f0f0, 0x0f0f_0f0f << 32, 0xf0f0_f0f0 << 32];

/// The most empty squares that a [`Finisher`] can begin with.
pub(crate) const MOST_EMPTIES: usize = 9;

/// Below every margin.
const NONE: i32 = -66;

/// The squares of the quadrants that have an odd number of empty ones. A move there tends to be
/// the last in its region, so those are tried first.
#[inline(always)]
fn odd_quadrants(empty: u64) -> u64 {
    let mut odd = 0;
    for quadrant in QUADRANTS {
        odd |= quadrant * u64::from((empty & quadrant).count_ones() % 2);
    }
    odd
}

/// The quadrant of a square.
#[inline(always)]
fn quadrant(square: u8) -> u64 {
    QUADRANTS[0] << (square & 0x24)
}

/// An upper bound on the margin, from stable discs where they may put it below `beta`.
#[inline(always)]
pub(crate) fn ceiling(board: Board, beta: i32) -> i32 {
    let most_stable = board.waiting.count_ones() as i32 - board.empties() as i32;
    if 64 - 2 * most_stable >= beta { 64 } else { 64 - 2 * stable_discs(board).count_ones() as i32 }
}

/// The mover's moves, with corners counted twice.
#[inline(always)]
pub(crate) fn weighted_mobility(moves: u64) -> u32 {
    moves.count_ones() + (moves & CORNERS).count_ones()
}

/// The empty squares beside the waiting side's discs, where the mover may get moves later.
#[inline(always)]
pub(crate) fn potential_mobility(board: Board) -> u32 {
    let inner = board.waiting & 0x7e7e_7e7e_7e7e_7e7e;
    let beside = inner << 1 | inner >> 1;
    let column = beside | board.waiting;
    ((beside | column << 8 | column >> 8) & board.empty()).count_ones()
}

pub(crate) struct Finisher<K> {
    pub(crate) kernel: K,
    pub(crate) nodes: u64,
}

impl<K: Kernel> Finisher<K> {
    #[inline(always)]
    pub(crate) fn solve(&mut self, board: Board, beta: i32) -> i32 {
        let (empties, odd) = (board.empties(), odd_quadrants(board.empty()));
        self.descend(board, self.kernel.moves(board), beta, empties, odd)
    }

    #[inline(always)]
    fn descend(&mut self, board: Board, moves: u64, beta: i32, empties: u32, odd: u64) -> i32 {
        if empties > 5 {
            self.kernel.accelerated(
                #[inline(always)]
                move || self.fewest_replies_first(board, moves, beta, empties, odd),
            )
        } else if empties == 5 {
            self.kernel.accelerated(
                #[inline(always)]
                move || self.five(board, moves, beta, odd),
            )
        } else {
            self.few(board, beta, odd)
        }
    }

    #[inline(always)]
    fn fewest_replies_first(
        &mut self,
        board: Board,
        moves: u64,
        beta: i32,
        empties: u32,
        odd: u64,
    ) -> i32 {
        self.nodes += 1;
        let ceiling = ceiling(board, beta);
        if ceiling < beta {
            return ceiling;
        }
        if moves == 0 {
            return match self.kernel.moves(board.passed()) {
                0 => board.final_margin(),
                replies => -self.descend(board.passed(), replies, 2 - beta, empties, odd),
            };
        }
        // A rank holds its child's place in the low bits, so that the least names the next move.
        let (mut children, mut ranks) = ([(0, 0); MOST_EMPTIES], [u32::MAX; MOST_EMPTIES]);
        let mut least = u32::MAX;
        for (place, square) in (0..MOST_EMPTIES).zip(squares(moves)) {
            let flips = self.kernel.flips(board, square);
            let child = board.with(square, flips);
            let replies = self.kernel.moves(child);
            let rank = 8 * weighted_mobility(replies)
                + potential_mobility(child)
                + 3 * (!odd >> square & 1) as u32
                + 4 * (!CORNERS >> square & 1) as u32;
            children[place] = (flips, replies);
            ranks[place] = rank << 16 | u32::from(square) << 8 | place as u32;
            least = least.min(ranks[place]);
        }
        let mut best = NONE;
        while least != u32::MAX {
            let [place, square, ..] = least.to_le_bytes();
            let (flips, replies) = children[usize::from(place)];
            let (child, odd) = (board.with(square, flips), odd ^ quadrant(square));
            ranks[usize::from(place)] = u32::MAX;
            best = best.max(-self.descend(child, replies, 2 - beta, empties - 1, odd));
            if best >= beta {
                break;
            }
            least = ranks.into_iter().fold(u32::MAX, u32::min);
        }
        best
    }

    #[inline(always)]
    fn five(&mut self, board: Board, moves: u64, beta: i32, odd: u64) -> i32 {
        let ceiling = ceiling(board, beta);
        if ceiling < beta { ceiling } else { self.odd_first::<5>(board, moves, beta, odd) }
    }

    /// Unrolled for three to five `EMPTIES`. With 0 it takes any number, more slowly.
    #[inline(always)]
    fn odd_first<const EMPTIES: u32>(
        &mut self,
        mut board: Board,
        mut moves: u64,
        mut beta: i32,
        odd: u64,
    ) -> i32 {
        self.nodes += 1;
        let mut sign = 1;
        if moves == 0 {
            moves = self.kernel.moves(board.passed());
            if moves == 0 {
                return board.final_margin();
            }
            (board, beta, sign) = (board.passed(), 2 - beta, -1);
        }
        let mut best = NONE;
        while moves != 0 && best < beta {
            let preferred = if moves & odd != 0 { moves & odd } else { moves };
            let preferred = if preferred & CORNERS != 0 { preferred & CORNERS } else { preferred };
            let square = preferred.trailing_zeros() as u8;
            moves ^= 1 << square;
            let child = board.with(square, self.kernel.flips(board, square));
            let odd = odd ^ quadrant(square);
            best = best.max(-match EMPTIES {
                5 => self.odd_first::<4>(child, self.kernel.moves(child), 2 - beta, odd),
                4 => self.odd_first::<3>(child, self.kernel.moves(child), 2 - beta, odd),
                3 => self.two(child),
                _ => self.few(child, 2 - beta, odd),
            });
        }
        sign * best
    }

    /// Up to four empty squares, where a solve begins that low.
    #[inline(never)]
    fn few(&mut self, board: Board, beta: i32, odd: u64) -> i32 {
        self.odd_first::<0>(board, self.kernel.moves(board), beta, odd)
    }

    /// Tries both moves whatever the first gives, which costs less than branching on it.
    #[inline(always)]
    fn two(&mut self, mut board: Board) -> i32 {
        self.nodes += 1;
        let (a, b) =
            (board.empty().trailing_zeros() as u8, 63 - board.empty().leading_zeros() as u8);
        for sign in [1, -1] {
            let best = self.then_last(board, a, b).max(self.then_last(board, b, a));
            if best != NONE {
                return sign * best;
            }
            board = board.passed();
        }
        board.final_margin()
    }

    /// The margin after the mover plays `square` and the game ends on `last`, if that is legal.
    #[inline(always)]
    fn then_last(&mut self, board: Board, square: u8, last: u8) -> i32 {
        let flips = self.kernel.flips(board, square);
        self.nodes += u64::from(flips != 0);
        let child = board.with(square, flips);
        let lead = 2 * child.waiting.count_ones() as i32 - 63;
        let (lost, won) = (last_flips(child.mover, last), last_flips(child.waiting, last));
        let unanswered = lead + 2 * won + select_unpredictable(won != 0 || lead > 0, 1, -1);
        let margin = select_unpredictable(lost != 0, lead - 2 * lost - 1, unanswered);
        select_unpredictable(flips != 0, margin, NONE)
    }
}
