//! Discs that can never be turned, which bound the result.

use crate::board::Board;

const LEFT: u64 = 0x0101_0101_0101_0101;
const SIDES: u64 = LEFT | LEFT << 7;
const ENDS: u64 = 0xff00_0000_0000_00ff;

/// The squares whose line in one direction has no empty square. `first` and `last` are where such
/// lines begin and end.
#[inline(always)]
fn on_full_lines(empty: u64, step: u32, first: u64, last: u64) -> u64 {
    let (mut up, mut down, mut enter_up, mut enter_down) = (empty, empty, !first, !last);
    for by in [step, 2 * step, 4 * step] {
        up |= enter_up & (up << by);
        down |= enter_down & (down >> by);
        enter_up &= enter_up << by;
        enter_down &= enter_down >> by;
    }
    !(up | down)
}

/// Some of the waiting side's discs that can never be turned: those that have, on each of their
/// four lines, the rim, a full line or another such disc beside them.
#[inline(always)]
pub(crate) fn stable_discs(board: Board) -> u64 {
    let empty = board.empty();
    let row = SIDES | on_full_lines(empty, 1, LEFT, LEFT << 7);
    let column = ENDS | on_full_lines(empty, 8, 0, 0);
    let falling = SIDES | ENDS | on_full_lines(empty, 9, LEFT, LEFT << 7);
    let rising = SIDES | ENDS | on_full_lines(empty, 7, LEFT << 7, LEFT);
    let mut stable = board.waiting & row & column & falling & rising;
    loop {
        // A shift that wraps lands on the rim, which is safe in that direction anyway.
        let beside = |step: u32| stable << step | stable >> step;
        let grown = board.waiting
            & (row | beside(1))
            & (column | beside(8))
            & (falling | beside(9))
            & (rising | beside(7));
        if grown == stable {
            return stable;
        }
        stable = grown;
    }
}

#[cfg(test)]
mod tests {
    use joust_core::Seed;

    use super::*;
    use crate::board::random_game;

    #[test]
    fn a_stable_disc_keeps_its_colour_to_the_end() {
        let mut found = 0;
        for seed in 0..500 {
            let mut stable = [0; 2];
            for (ply, board) in random_game(Seed(seed)).into_iter().enumerate() {
                stable[ply % 2] |= stable_discs(board);
                assert_eq!(stable[ply % 2] & !board.waiting, 0, "game {seed}, ply {ply}");
            }
            found += (stable[0] | stable[1]).count_ones();
        }
        assert!(found > 500 * 50);
    }
}
