//! The discs turned by the move that fills the board, by looking up each line through it.

/// For a place in a full line of eight and the player's discs in it: the discs that the player
/// turns, and in the high byte those that the other does.
static TURNED: [[u16; 256]; 8] = {
    let mut turned = [[0; 256]; 8];
    let mut index = 0;
    while index < 8 * 256 {
        let (place, own) = (index as u32 / 256, index as u32 % 256);
        let (above, below) = (own >> (place + 1), own & ((1 << place) - 1));
        let up = if above == 0 { 0 } else { above.trailing_zeros() };
        let down = if below == 0 { 0 } else { place - 1 - below.ilog2() };
        turned[index / 256][index % 256] |= (up + down) as u16;
        turned[index / 256][255 - index % 256] |= ((up + down) as u16) << 8;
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

/// The squares of those diagonals, as [`gathered`] puts them in a byte.
static DIAGONAL_COLUMNS: [[u8; 2]; 64] = {
    let (mut columns, mut index) = ([[0; 2]; 64], 0);
    while index < 128 {
        columns[index / 2][index % 2] = gathered(DIAGONALS[index / 2][index % 2], COLUMN);
        index += 1;
    }
    columns
};

const COLUMN: u64 = 0x0101_0101_0101_0101;

/// The product gathers a line's squares into its top byte.
#[inline(always)]
const fn gathered(line: u64, by: u64) -> u8 {
    (line.wrapping_mul(by) >> 56) as u8
}

/// The discs turned by playing on the only empty square: by the owner of `own`, and by the other.
#[inline(always)]
pub(crate) fn last_flips(own: u64, square: u8) -> [i32; 2] {
    let square = usize::from(square % 64);
    let (column, row, [falling, rising]) = (square % 8, square / 8, DIAGONALS[square]);
    let both = |place: usize, own: u8| TURNED[place][usize::from(own)];
    // A diagonal may be short, and the other side has no discs beyond its ends.
    let diagonal = |line: u64, columns: u8| {
        let own = gathered(own & line, COLUMN);
        both(column, own) & 0xff | both(column, own ^ columns) << 8
    };
    let turned = both(column, (own >> (8 * row)) as u8)
        + both(row, gathered(own >> column & COLUMN, 0x0102_0408_1020_4080))
        + diagonal(falling, DIAGONAL_COLUMNS[square][0])
        + diagonal(rising, DIAGONAL_COLUMNS[square][1]);
    turned.to_le_bytes().map(i32::from)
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
            let flips =
                [board, board.passed()].map(|it| Portable.flips(it, square).count_ones() as i32);
            assert_eq!(last_flips(board.mover, square), flips, "{board:?}");
        }
    }
}
