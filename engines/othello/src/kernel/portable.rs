//! The kernels in plain 64-bit arithmetic.

use super::{INSIDE, Kernel, RAYS, STEPS};
use crate::board::Board;

#[derive(Clone, Copy)]
pub(crate) struct Portable;

impl Kernel for Portable {
    #[inline]
    fn moves(self, board: Board) -> u64 {
        let mut moves = 0;
        for (step, inside) in STEPS.into_iter().zip(INSIDE) {
            let between = board.waiting & inside;
            let pairs = between & (between << step);
            let mut up = between & (board.mover << step);
            let mut down = between & (board.mover >> step);
            up |= between & (up << step);
            down |= between & (down >> step);
            for _ in 0..2 {
                up |= pairs & (up << (2 * step));
                down |= (pairs >> step) & (down >> (2 * step));
            }
            moves |= (up << step) | (down >> step);
        }
        moves & board.empty()
    }

    #[inline]
    fn flips(self, board: Board, square: u8) -> u64 {
        let rays = &RAYS[usize::from(square % 64)];
        let mut flips = 0;
        for ray in rays.up {
            let stops = ray & !board.waiting;
            let anchor = stops & stops.wrapping_neg() & board.mover;
            flips |= ray & anchor.saturating_sub(1);
        }
        for ray in rays.down {
            let stops = ray & !board.waiting;
            let anchor = (1 << (stops | 1).ilog2()) & stops & board.mover;
            flips |= ray & (anchor.wrapping_neg() << 1);
        }
        flips
    }

    #[inline(never)]
    fn accelerated<R>(self, work: impl FnOnce() -> R) -> R {
        work()
    }

    fn prefetch<T>(self, _: &T) {}
}
