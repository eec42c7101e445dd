//! A board as two 64-bit sets. Bit 0 is a1, bit 7 is h1 and bit 63 is h8.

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

    /// The same discs with the other player to move.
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
