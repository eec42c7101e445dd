//! The last few moves of a solve, with no evaluation and only a small table.
//!
//! Every routine asks whether the mover's margin reaches `beta`, in discs, and returns a bound on
//! that side of it.

use std::hint::select_unpredictable;

use joust_search::alphabeta::Scratch;

use crate::board::{Board, squares};
use crate::kernel::Kernel;
use crate::last_move::last_flips;
use crate::stability::stable_discs;

const CORNERS: u64 = 0x8100_0000_0000_0081;
const X_SQUARES: u64 = 0x0042_0000_0000_4200;
const QUADRANTS: [u64; 4] = [0x0f0f_0f0f, 0xf0f0_f0f0, 0x0f0f_0f0f << 32, 0xf0f0_f0f0 << 32];

/// The most empty squares that a [`Finisher`] can begin with.
const MOST_EMPTIES: usize = 16;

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

pub(crate) struct Finisher<'a, K> {
    pub(crate) kernel: K,
    pub(crate) nodes: u64,
    /// Recent bounds. Each word holds a key's high 48 bits, whether the bound is a lower one, and
    /// the bound.
    pub(crate) recent: &'a mut Scratch,
}

impl<K: Kernel> Finisher<'_, K> {
    #[inline(always)]
    pub(crate) fn solve(&mut self, board: Board, beta: i32) -> i32 {
        let (empties, odd) = (board.empties(), odd_quadrants(board.empty()));
        self.descend(board, self.kernel.moves(board), beta, empties, odd)
    }

    #[inline(always)]
    fn descend(&mut self, board: Board, moves: u64, beta: i32, empties: u32, odd: u64) -> i32 {
        match empties {
            9.. => self.kernel.accelerated(
                #[inline(always)]
                move || self.remembering::<MOST_EMPTIES>(board, moves, beta, empties, odd),
            ),
            6.. => self.kernel.accelerated(
                #[inline(always)]
                move || self.remembering::<8>(board, moves, beta, empties, odd),
            ),
            5 => self.kernel.accelerated(
                #[inline(always)]
                move || self.five(board, moves, beta, odd),
            ),
            _ => self.few(board),
        }
    }

    #[inline(always)]
    fn remembering<const MOST: usize>(
        &mut self,
        board: Board,
        moves: u64,
        beta: i32,
        empties: u32,
        odd: u64,
    ) -> i32 {
        self.nodes += 1;
        let key = board.key();
        if let Some(bound) = self.recall(key, beta) {
            return bound;
        }
        let ceiling = ceiling(board, beta);
        if ceiling < beta {
            return ceiling;
        }
        let bound = self.fewest_replies_first::<MOST>(board, moves, beta, empties, odd);
        self.recent[key as usize % self.recent.len()] =
            key & !0xffff | u64::from(bound >= beta) << 8 | u64::from(bound as u8);
        bound
    }

    /// A recent bound that answers for `beta`.
    #[inline(always)]
    fn recall(&self, key: u64, beta: i32) -> Option<i32> {
        let word = self.recent[key as usize % self.recent.len()];
        let (bound, is_lower) = (i32::from(word as i8), word >> 8 & 1 == 1);
        ((word ^ key) >> 16 == 0 && is_lower == (bound >= beta)).then_some(bound)
    }

    /// For at most `MOST` moves.
    #[inline(always)]
    fn fewest_replies_first<const MOST: usize>(
        &mut self,
        board: Board,
        moves: u64,
        beta: i32,
        empties: u32,
        odd: u64,
    ) -> i32 {
        if moves == 0 {
            return match self.kernel.moves(board.passed()) {
                0 => board.final_margin(),
                replies => -self.descend(board.passed(), replies, 2 - beta, empties, odd),
            };
        }
        // A rank holds its child's place in the low bits, so that the least names the next move.
        let (mut children, mut ranks) = ([(0, 0); MOST], [u16::MAX; MOST]);
        let mut least = u16::MAX;
        for (place, square) in (0..MOST).zip(squares(moves)) {
            let child = board.with(square, self.kernel.flips(board, square));
            let replies = self.kernel.moves(child);
            let rank = 8 * weighted_mobility(replies)
                + potential_mobility(child)
                + 3 * (!odd >> square & 1) as u32
                + 4 * (!CORNERS >> square & 1) as u32
                + 4 * (X_SQUARES >> square & 1) as u32;
            children[place] = (child.waiting, replies);
            ranks[place] = (rank << 4) as u16 | place as u16;
            least = least.min(ranks[place]);
        }
        let mut best = NONE;
        while least != u16::MAX {
            let place = usize::from(least) % MOST;
            let (waiting, replies) = children[place];
            let child = Board { mover: board.waiting & !waiting, waiting };
            let odd = odd ^ quadrant((waiting & board.empty()).trailing_zeros() as u8);
            ranks[place] = u16::MAX;
            best = best.max(-self.descend(child, replies, 2 - beta, empties - 1, odd));
            if best >= beta {
                break;
            }
            least = ranks.into_iter().fold(u16::MAX, u16::min);
        }
        best
    }

    #[inline(always)]
    fn five(&mut self, board: Board, moves: u64, beta: i32, odd: u64) -> i32 {
        let ceiling = ceiling(board, beta);
        if ceiling < beta {
            return ceiling;
        }
        self.odd_first::<5>(board, board.empty(), moves, beta, odd)
    }

    /// Unrolled for three to five `EMPTIES`. `empty` is known long before the board is.
    #[inline(always)]
    fn odd_first<const EMPTIES: u32>(
        &mut self,
        mut board: Board,
        empty: u64,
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
        loop {
            let square = preferred(moves, odd);
            moves ^= 1 << square;
            let child = board.with(square, self.kernel.flips(board, square));
            let (empty, odd) = (empty ^ 1 << square, odd ^ quadrant(square));
            best = best.max(-match EMPTIES {
                5 => self.odd_first::<4>(child, empty, self.kernel.moves(child), 2 - beta, odd),
                4 => self.odd_first::<3>(child, empty, self.kernel.moves(child), 2 - beta, odd),
                _ => self.two(child, empty),
            });
            // One branch for both ways out is mispredicted less often than two.
            if select_unpredictable(best < beta, moves, 0) == 0 {
                return sign * best;
            }
        }
    }

    /// Up to four empty squares, where a solve begins that low.
    #[inline(never)]
    fn few(&mut self, board: Board) -> i32 {
        self.nodes += 1;
        let mut best = NONE;
        for square in squares(self.kernel.moves(board)) {
            best = best.max(-self.few(board.with(square, self.kernel.flips(board, square))));
        }
        match best {
            NONE if self.kernel.moves(board.passed()) == 0 => board.final_margin(),
            NONE => -self.few(board.passed()),
            _ => best,
        }
    }

    /// Tries both moves whatever the first gives, which costs less than branching on it.
    #[inline(always)]
    fn two(&mut self, mut board: Board, empty: u64) -> i32 {
        self.nodes += 1;
        let (a, b) = (empty.trailing_zeros() as u8, (empty | 1).ilog2() as u8);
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
        let own = board.with(square, flips).waiting;
        let lead = 2 * own.count_ones() as i32 - 63;
        let [won, lost] = last_flips(own, last);
        let unanswered = lead + 2 * won + select_unpredictable(won != 0 || lead > 0, 1, -1);
        let margin = select_unpredictable(lost != 0, lead - 2 * lost - 1, unanswered);
        select_unpredictable(flips != 0, margin, NONE)
    }
}

/// The move to try next: in an odd quadrant, and then in a corner.
#[inline(always)]
fn preferred(moves: u64, odd: u64) -> u8 {
    let moves = select_unpredictable(moves & odd != 0, moves & odd, moves);
    select_unpredictable(moves & CORNERS != 0, moves & CORNERS, moves).trailing_zeros() as u8 % 64
}
