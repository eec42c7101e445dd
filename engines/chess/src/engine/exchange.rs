//! What comes of a run of captures on one square.

use cozy_chess::{
    BitBoard, Board, Color, Piece, Square, get_bishop_moves, get_king_moves, get_knight_moves,
    get_pawn_attacks, get_rook_moves,
};

use super::domain::Step;

/// The textbook's values, in pawns. The king's only keeps it from being taken.
pub(super) const WORTH: [i32; Piece::NUM] = [1, 3, 3, 5, 9, 100];

/// Whether the mover ends up behind, if both sides go on taking with their cheapest piece for as
/// long as it pays. Pins are ignored.
#[inline]
pub(super) fn loses_material(
    board: &Board,
    Step { piece, mv }: Step,
    victim: Option<Piece>,
) -> bool {
    // What the side that has just taken is ahead by, and what it has put at stake.
    let (mut lead, mut stake) = (victim.map_or(0, |it| WORTH[it as usize]), WORTH[piece as usize]);
    let (mover, mut occupied) = (board.side_to_move(), board.occupied() ^ mv.from.bitboard());
    let mut taker = mover;
    loop {
        // The mover is content with an even trade, so the other side needs more.
        if lead - stake >= i32::from(taker != mover) {
            return taker != mover;
        }
        let Some((next, from)) = cheapest_attacker(board, mv.to, !taker, occupied) else {
            return taker != mover;
        };
        (lead, stake) = (stake - lead, WORTH[next as usize]);
        (taker, occupied) = (!taker, occupied ^ from.bitboard());
    }
}

fn cheapest_attacker(
    board: &Board,
    target: Square,
    side: Color,
    occupied: BitBoard,
) -> Option<(Piece, Square)> {
    let (diagonal, straight) =
        (get_bishop_moves(target, occupied), get_rook_moves(target, occupied));
    let origins = [
        get_pawn_attacks(target, !side),
        get_knight_moves(target),
        diagonal,
        straight,
        diagonal | straight,
        get_king_moves(target),
    ];
    let own = board.colors(side) & occupied;
    Piece::ALL.into_iter().zip(origins).find_map(|(piece, squares)| {
        Some((piece, (squares & own & board.pieces(piece)).next_square()?))
    })
}
