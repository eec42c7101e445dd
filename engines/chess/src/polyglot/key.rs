//! The hash by which a Polyglot book finds a position.

use std::sync::LazyLock;

use cozy_chess::{Board, Color, Piece, Rank, Square, get_pawn_attacks};

/// Where each kind of number begins. Those of the pieces come first.
const CASTLING: usize = 768;
const EN_PASSANT: usize = 772;
const WHITE_TO_MOVE: usize = 780;

static NUMBERS: LazyLock<Vec<u64>> = LazyLock::new(|| {
    let lines = include_str!("../../data/polyglot-keys.txt").lines().skip(1);
    let number = |word| u64::from_str_radix(word, 16).expect("the table is in hexadecimal");
    lines.flat_map(str::split_whitespace).map(number).collect()
});

pub(super) fn of(board: &Board) -> u64 {
    let mut key = 0;
    let mut add = |index: usize| key ^= NUMBERS[index];
    for colour in Color::ALL {
        for piece in Piece::ALL {
            let kind = 2 * piece as usize + usize::from(colour == Color::White);
            for square in board.colored_pieces(colour, piece) {
                add(64 * kind + square as usize);
            }
        }
        let rights = board.castle_rights(colour);
        for (wing, right) in [rights.short, rights.long].into_iter().enumerate() {
            if right.is_some() {
                add(CASTLING + 2 * colour as usize + wing);
            }
        }
    }
    let mover = board.side_to_move();
    if let Some(file) = board.en_passant() {
        // A pawn beside the one that moved is enough, even if it is pinned.
        let target = Square::new(file, Rank::Sixth.relative_to(mover));
        let pawns = get_pawn_attacks(target, !mover) & board.colored_pieces(mover, Piece::Pawn);
        if !pawns.is_empty() {
            add(EN_PASSANT + file as usize);
        }
    }
    if mover == Color::White {
        add(WHITE_TO_MOVE);
    }
    key
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_keys_are_those_that_the_formats_description_gives() {
        for (moves, key) in [
            ("", 0x463b_9618_1691_fc9c),
            ("e2e4", 0x823c_9b50_fd11_4196),
            ("e2e4 d7d5", 0x0756_b944_61c5_0fb0),
            ("e2e4 d7d5 e4e5 f7f5", 0x22a4_8b5a_8e47_ff78),
            ("e2e4 d7d5 e4e5 f7f5 e1e2", 0x652a_607c_a3f2_42c1),
            ("e2e4 d7d5 e4e5 f7f5 e1e2 e8f7", 0x00fd_d303_c946_bdd9),
            ("a2a4 b7b5 h2h4 b5b4 c2c4", 0x3c81_23ea_7b06_7637),
            ("a2a4 b7b5 h2h4 b5b4 c2c4 b4c3 a1a3", 0x5c3f_9b82_9b27_9560),
        ] {
            let mut board = Board::startpos();
            moves.split_whitespace().for_each(|mv| board.play(mv.parse().unwrap()));
            assert_eq!(of(&board), key, "{moves}");
        }
    }
}
