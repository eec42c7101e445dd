//! Move generation and flipping, in two vector forms and a portable one that give the same answers.

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
mod portable;

use std::sync::LazyLock;

#[cfg(target_arch = "x86_64")]
pub(crate) use avx2::Avx2;
#[cfg(target_arch = "x86_64")]
pub(crate) use avx512::Avx512;
pub(crate) use portable::Portable;

use crate::board::Board;

/// One implementation of the inner loops. A value proves that this CPU can run it.
pub(crate) trait Kernel: Copy + Send + Sync + 'static {
    /// The squares where the mover can play.
    fn moves(self, board: Board) -> u64;

    /// The discs that the mover would turn by playing on an empty square.
    fn flips(self, board: Board, square: u8) -> u64;

    /// Runs `work`, which is inlined here and so compiled for this kernel's instruction set.
    fn accelerated<R>(self, work: impl FnOnce() -> R) -> R;

    /// Asks the CPU to bring `data` into its cache.
    fn prefetch<T>(self, data: &T);
}

/// Evaluates an expression with `$kernel` bound to the kernel in use.
macro_rules! with_kernel {
    ($kernel:ident => $body:expr) => {
        match $crate::kernel::chosen() {
            #[cfg(target_arch = "x86_64")]
            $crate::kernel::Choice::Avx512($kernel) => $body,
            #[cfg(target_arch = "x86_64")]
            $crate::kernel::Choice::Avx2($kernel) => $body,
            $crate::kernel::Choice::Portable($kernel) => $body,
        }
    };
}
pub(crate) use with_kernel;

#[derive(Clone, Copy)]
pub(crate) enum Choice {
    #[cfg(target_arch = "x86_64")]
    Avx512(Avx512),
    #[cfg(target_arch = "x86_64")]
    Avx2(Avx2),
    Portable(Portable),
}

pub(crate) fn chosen() -> Choice {
    static CHOSEN: LazyLock<Choice> = LazyLock::new(|| {
        #[cfg(target_arch = "x86_64")]
        if !joust_search::portable_only()
            && let Some(kernel) = Avx2::detect()
        {
            return Avx512::detect().map_or(Choice::Avx2(kernel), Choice::Avx512);
        }
        Choice::Portable(Portable)
    });
    *CHOSEN
}

/// The distance between neighbours along a row, a column and the two diagonals.
const STEPS: [u64; 4] = [1, 8, 9, 7];

/// Per step, the squares that can lie inside a line of flips. This keeps shifts from wrapping.
const INSIDE: [u64; 4] = [0x7e7e_7e7e_7e7e_7e7e, !0, 0x7e7e_7e7e_7e7e_7e7e, 0x7e7e_7e7e_7e7e_7e7e];

/// The squares from one square to the rim, per step, towards higher and lower bits.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Rays {
    up: [u64; 4],
    down: [u64; 4],
}

static RAYS: [Rays; 64] = {
    const fn ray(square: usize, across: i32, along: i32) -> u64 {
        let (mut column, mut row, mut ray) = (square as i32 % 8, square as i32 / 8, 0);
        loop {
            (column, row) = (column + across, row + along);
            if column < 0 || column > 7 || row < 0 || row > 7 {
                return ray;
            }
            ray |= 1 << (8 * row + column);
        }
    }
    let mut rays = [Rays { up: [0; 4], down: [0; 4] }; 64];
    let mut at = 0;
    while at < 64 {
        rays[at].up = [ray(at, 1, 0), ray(at, 0, 1), ray(at, 1, 1), ray(at, -1, 1)];
        rays[at].down = [ray(at, -1, 0), ray(at, 0, -1), ray(at, -1, -1), ray(at, 1, -1)];
        at += 1;
    }
    rays
};

#[cfg(test)]
mod tests {
    use joust_core::Seed;
    use rand::RngExt;

    use super::*;
    use crate::board::squares;

    /// The rule as it is taught: walk each way over the other colour until one's own.
    fn walked_flips(board: Board, square: u8) -> u64 {
        let mut flips = 0;
        for (across, along) in (-1..=1).flat_map(|x| (-1..=1).map(move |y| (x, y))) {
            let cells = (1..8)
                .map(|n| (i32::from(square % 8) + n * across, i32::from(square / 8) + n * along))
                .take_while(|(column, row)| (0..8).contains(column) && (0..8).contains(row))
                .map(|(column, row)| 1_u64 << (8 * row + column));
            let run = cells.clone().take_while(|cell| cell & board.waiting != 0);
            if cells.clone().nth(run.clone().count()).is_some_and(|end| end & board.mover != 0) {
                flips |= run.sum::<u64>();
            }
        }
        flips
    }

    fn follows_the_rules(kernel: impl Kernel) {
        let mut generator = Seed(1).generator();
        for round in 0..3000 {
            let [a, b, c, d]: [u64; 4] = generator.random();
            let (filled, colour) = (a | b, if round % 2 == 0 { c } else { c & d });
            let board = Board { mover: filled & colour, waiting: filled & !colour };
            let mut moves = 0;
            for square in squares(board.empty()) {
                let expected = walked_flips(board, square);
                assert_eq!(kernel.flips(board, square), expected, "{board:?} at {square}");
                moves |= u64::from(expected != 0) << square;
            }
            assert_eq!(kernel.moves(board), moves, "{board:?}");
        }
    }

    #[test]
    fn the_portable_kernel_follows_the_rules() {
        follows_the_rules(Portable);
    }

    #[test]
    #[cfg(target_arch = "x86_64")]
    #[ignore = "needs a CPU with AVX2"]
    fn the_avx2_kernel_follows_the_rules() {
        follows_the_rules(Avx2::detect().expect("this CPU has AVX2"));
    }

    #[test]
    #[cfg(target_arch = "x86_64")]
    #[ignore = "needs a CPU with AVX-512"]
    fn the_avx512_kernel_follows_the_rules() {
        follows_the_rules(Avx512::detect().expect("this CPU has AVX-512"));
    }
}
