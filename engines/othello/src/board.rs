//! A board as two 64-bit sets. Bit 0 is a1, bit 7 is h1 and bit 63 is h8.

use joust_core::Generator;
use rand::RngExt;

use crate::kernel::{Kernel, Portable};

/// The discs, from the side of the player to move.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Board {
    pub(crate) mover: u64,
    pub(crate) waiting: u64,
}

impl Board {
    pub(crate) const START: Self = Self { mover: 0x0008_1000_0000, waiting: 0x0010_0800_0000 };

    #[inline(always)]
    pub(crate) fn empty(self) -> u64 {
        !(self.mover | self.waiting)
    }

    #[inline(always)]
    pub(crate) fn empties(self) -> u32 {
        self.empty().count_ones()
    }

    /// The board after a pass, with the other player to move.
    #[inline(always)]
    pub(crate) fn passed(self) -> Self {
        Self { mover: self.waiting, waiting: self.mover }
    }

    /// The board after a move whose flips are known.
    #[inline(always)]
    pub(crate) fn with(self, square: u8, flips: u64) -> Self {
        Self { mover: self.waiting ^ flips, waiting: self.mover ^ flips ^ (1 << (square % 64)) }
    }

    /// The mover's margin if the game ends here. The winner gets the empty squares.
    #[inline(always)]
    pub(crate) fn final_margin(self) -> i32 {
        let lead = self.mover.count_ones() as i32 - self.waiting.count_ones() as i32;
        lead + lead.signum() * self.empties() as i32
    }

    /// A hash in which every bit depends on every square.
    #[inline(always)]
    pub(crate) fn key(self) -> u64 {
        #[inline(always)]
        fn mix(word: u64, odd: u64) -> u64 {
            let product = u128::from(word) * u128::from(odd);
            product as u64 ^ (product >> 64) as u64
        }
        mix(mix(self.mover, 0x9e37_79b9_7f4a_7c15) ^ self.waiting, 0xbf58_476d_1ce4_e5b9)
    }

    /// One board that stands for all eight rotations and reflections of this one.
    pub(crate) fn canonical(self) -> Self {
        self.symmetries().fold(self, Self::min)
    }

    pub(crate) fn symmetries(self) -> impl Iterator<Item = Self> {
        (0..8).map(move |symmetry| {
            let image = |square: u8| {
                let square = if symmetry < 4 { square } else { square % 8 * 8 + square / 8 };
                1 << (square ^ [0, 7, 56, 63][symmetry % 4])
            };
            let moved = |set| squares(set).map(image).sum();
            Self { mover: moved(self.mover), waiting: moved(self.waiting) }
        })
    }

    /// The legal squares, for code outside the search.
    pub(crate) fn moves(self) -> u64 {
        Portable.moves(self)
    }

    /// The board after a legal move, for code outside the search.
    pub(crate) fn play(self, square: u8) -> Self {
        self.with(square, Portable.flips(self, square))
    }

    pub(crate) fn is_over(self) -> bool {
        self.moves() == 0 && self.passed().moves() == 0
    }
}

/// The squares of a set, lowest first.
#[inline(always)]
pub(crate) fn squares(set: u64) -> Squares {
    Squares(set)
}

#[derive(Clone, Copy)]
pub(crate) struct Squares(u64);

impl Iterator for Squares {
    type Item = u8;

    #[inline(always)]
    fn next(&mut self) -> Option<u8> {
        if self.0 == 0 {
            return None;
        }
        let square = self.0.trailing_zeros() as u8;
        self.0 &= self.0 - 1;
        Some(square)
    }
}

/// Every board of a game of random moves, passes included.
#[cfg(test)]
pub(crate) fn random_game(seed: joust_core::Seed) -> Vec<Board> {
    let mut generator = seed.generator();
    let next = |board: &Board| match board.moves() {
        0 => (!board.is_over()).then(|| board.passed()),
        moves => Some(board.play(random_square(moves, &mut generator))),
    };
    std::iter::successors(Some(Board::START), next).collect()
}

/// One square of a set that is not empty.
pub(crate) fn random_square(set: u64, generator: &mut Generator) -> u8 {
    let chosen = squares(set).nth(generator.random_range(0..set.count_ones()) as usize);
    chosen.expect("the set has that many squares")
}
