//! The last few moves of a solve, with neither table nor evaluation.
//!
//! Every routine asks whether the mover's margin reaches `beta`, in discs, and returns a bound on
//! that side of it.

use crate::board::{Board, squares};
use crate::kernel::Kernel;
use crate::stability::stable_discs;

const CORNERS: u64 = 0x8100_0000_0000_0081;
const QUADRANTS: [u64; 4] = [0x0f0f_0f0f, 0xf0f0_f0f0, 0x0f0f_0f0f << 32, 0xf0f0_f0f0 << 32];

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
        if empties >= 7 {
            self.kernel.accelerated(
                #[inline(always)]
                move || self.fewest_replies_first(board, moves, beta, empties, odd),
            )
        } else if empties == 6 {
            self.six(board, moves, beta, odd)
        } else if empties == 5 {
            self.five(board, moves, beta, odd)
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
        let (mut children, mut ranks) = ([(board, 0, 0); 16], [u16::MAX; 16]);
        for (place, square) in squares(moves).enumerate() {
            let child = board.with(square, self.kernel.flips(board, square));
            let replies = self.kernel.moves(child);
            let rank = 8 * weighted_mobility(replies)
                + potential_mobility(child)
                + 6 * (!odd >> square & 1) as u32
                + 4 * (!CORNERS >> square & 1) as u32;
            children[place % 16] = (child, replies, odd ^ quadrant(square));
            ranks[place % 16] = (rank << 4) as u16 | place as u16;
        }
        let mut best = NONE;
        for _ in 0..moves.count_ones() {
            let mut least = u16::MAX;
            for rank in &ranks[..moves.count_ones().min(16) as usize] {
                least = least.min(*rank);
            }
            let place = usize::from(least % 16);
            ranks[place] = u16::MAX;
            let (child, replies, odd) = children[place];
            best = best.max(-self.descend(child, replies, 2 - beta, empties - 1, odd));
            if best >= beta {
                break;
            }
        }
        best
    }

    #[inline(always)]
    fn six(&mut self, board: Board, moves: u64, beta: i32, odd: u64) -> i32 {
        self.kernel.accelerated(
            #[inline(always)]
            move || {
                self.odd_first(
                    board,
                    moves,
                    beta,
                    odd,
                    #[inline(always)]
                    |it, child, beta, odd| it.five(child, it.kernel.moves(child), beta, odd),
                )
            },
        )
    }

    #[inline(always)]
    fn five(&mut self, board: Board, moves: u64, beta: i32, odd: u64) -> i32 {
        self.kernel.accelerated(
            #[inline(always)]
            move || {
                self.odd_first(
                    board,
                    moves,
                    beta,
                    odd,
                    #[inline(always)]
                    |it, child, beta, odd| it.four(child, beta, odd),
                )
            },
        )
    }

    #[inline(always)]
    fn odd_first(
        &mut self,
        mut board: Board,
        mut moves: u64,
        mut beta: i32,
        odd: u64,
        next: impl Fn(&mut Self, Board, i32, u64) -> i32,
    ) -> i32 {
        self.nodes += 1;
        let ceiling = ceiling(board, beta);
        if ceiling < beta {
            return ceiling;
        }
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
            best = best.max(-next(self, child, 2 - beta, odd ^ quadrant(square)));
        }
        sign * best
    }

    /// Up to four empty squares, where a solve begins that low.
    fn few(&mut self, board: Board, beta: i32, odd: u64) -> i32 {
        match board.empties() {
            0 => board.final_margin(),
            _ => self.odd_first(board, self.kernel.moves(board), beta, odd, Self::few),
        }
    }

    #[inline(always)]
    fn four(&mut self, board: Board, beta: i32, odd: u64) -> i32 {
        let (mut first, mut rest, mut empty) = (board.empty() & odd, board.empty() & !odd, [0; 4]);
        for square in &mut empty {
            let from = if first != 0 { first } else { rest };
            *square = from.trailing_zeros() as u8;
            let others = !(from & from.wrapping_neg());
            (first, rest) = (first & others, rest & others);
        }
        let [a, b, c, d] = empty;
        let choices = [[a, b, c, d], [b, a, c, d], [c, d, a, b], [d, c, a, b]];
        self.try_each(
            board,
            beta,
            choices,
            #[inline(always)]
            |it, child, beta, [_, a, b, c]| it.three(child, beta, [a, b, c]),
        )
    }

    #[inline(always)]
    fn three(&mut self, board: Board, beta: i32, [a, b, c]: [u8; 3]) -> i32 {
        let choices = [[a, b, c], [b, a, c], [c, a, b]];
        self.try_each(
            board,
            beta,
            choices,
            #[inline(always)]
            |it, child, beta, [_, a, b]| it.two(child, beta, [a, b]),
        )
    }

    #[inline(always)]
    fn two(&mut self, board: Board, beta: i32, [a, b]: [u8; 2]) -> i32 {
        self.try_each(
            board,
            beta,
            [[a, b], [b, a]],
            #[inline(always)]
            |it, child, _, [_, last]| it.one(child, last),
        )
    }

    /// Tries the first square of each choice, for the mover or else for the other side.
    #[inline(always)]
    fn try_each<const N: usize>(
        &mut self,
        mut board: Board,
        mut beta: i32,
        choices: [[u8; N]; N],
        next: impl Fn(&mut Self, Board, i32, [u8; N]) -> i32,
    ) -> i32 {
        self.nodes += 1;
        for sign in [1, -1] {
            let mut best = NONE;
            for choice in choices {
                let flips = self.kernel.flips(board, choice[0]);
                if flips != 0 {
                    best = best.max(-next(self, board.with(choice[0], flips), 2 - beta, choice));
                    if best >= beta {
                        return sign * best;
                    }
                }
            }
            if best != NONE {
                return sign * best;
            }
            (board, beta) = (board.passed(), 2 - beta);
        }
        board.final_margin()
    }

    #[inline(always)]
    fn one(&mut self, board: Board, square: u8) -> i32 {
        self.nodes += 1;
        let lead = 2 * board.mover.count_ones() as i32 - 63;
        let turned = self.kernel.flips(board, square).count_ones() as i32;
        if turned != 0 {
            return lead + 2 * turned + 1;
        }
        match self.kernel.flips(board.passed(), square).count_ones() as i32 {
            0 => lead + lead.signum(),
            lost => lead - 2 * lost - 1,
        }
    }
}
