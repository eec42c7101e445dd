//! The discs turned by the move that fills the board, by looking up each line through it.

/// For a place in a full line of eight and the player's discs in it: the discs turned.
static TURNED: [[u8; 256]; 8] = {
    let mut turned = [[0; 256]; 8];
    let mut index = 0;
    while index < 8 * 256 {
        let (place, own) = (index as u32 / 256, index as u32 % 256);
        let (above, below) = (own >> (place + 1), own & ((1 << place) - 1));
        let up = if above == 0 { 0 } else { above.trailing_zeros() };
        let down = if below == 0 { 0 } else { place - 1 - below.ilog2() };
        turned[index / 256][index % 256] = (up + down) as u8;
        index += 1;
    }
    turned
};

/// The two diagonals through each square.
static DIAGONALS: [[u64; 2]; 64] = {
    let mut diagonals = [[0; 2]; 64];
    let mut pair = 0;
    while pair < 64 * 64 {
        let (square, other) = (pair / 64, pair % 64);
        diagonals[square][0] |=
            ((square / 8 + other % 8 == other / 8 + square % 8) as u64) << other;
        diagonals[square][1] |=
            ((square / 8 + square % 8 == other / 8 + other % 8) as u64) << other;
        pair += 1;
    }
    diagonals
};

/// The discs that the owner of `own` turns by playing on the only empty square.
#[inline(always)]
pub(crate) fn last_flips(own: u64, square: u8) -> i32 {
    const COLUMN: u64 = 0x0101_0101_0101_0101;
    let square = usize::from(square % 64);
    let (column, row, [falling, rising]) = (square % 8, square / 8, DIAGONALS[square]);
    // Each product gathers a line's squares into the top byte.
    let gathered = |line: u64, by: u64| (line.wrapping_mul(by) >> 56) as usize;
    let turned = TURNED[column][usize::from((own >> (8 * row)) as u8)]
        + TURNED[row][gathered(own >> column & COLUMN, 0x0102_0408_1020_4080)]
        + TURNED[column][gathered(own & falling, COLUMN)]
        + TURNED[column][gathered(own & rising, COLUMN)];
    turned.into()
}

#[cfg(test)]
mod tests {
    use joust_core::Seed;

    use super::*;
    use crate::board::Board;
    use crate::kernel::{Kernel, Portable};

    #[test]
    fn the_count_is_that_of_the_flips() {
        for number in 0..6400 {
            let (square, discs) = ((number % 64) as u8, Seed(1).numbered(number).0);
            let board = Board { mover: discs & !(1 << square), waiting: !discs & !(1 << square) };
            let flips = Portable.flips(board, square).count_ones() as i32;
            assert_eq!(last_flips(board.mover, square), flips, "{board:?}");
        }
    }
}
