//! What the evaluation counts. Play and training share this one definition.

use cozy_chess::{
    BitBoard, Board, Color, File, Piece, Square, get_bishop_moves, get_king_moves,
    get_knight_moves, get_rook_moves,
};

/// Declares the groups of terms: a constant with each one's first index, and a list of them all.
macro_rules! groups {
    ($($name:ident: $length:expr,)*) => {
        pub(super) const GROUPS: &[(&str, usize)] = &[$((stringify!($name), $length)),*];
        groups!(@ 0; $($name: $length,)*);
    };
    (@ $start:expr; $name:ident: $length:expr, $($rest:tt)*) => {
        const $name: usize = $start;
        groups!(@ $name + $length; $($rest)*);
    };
    (@ $start:expr;) => {
        pub(super) const TERMS: usize = $start;
    };
}

groups! {
    // By piece, from pawn to queen. These come first.
    MATERIAL: 5,
    TEMPO: 1,
    BISHOP_PAIR: 1,
    // By piece, rank, and file from the nearer edge.
    SQUARES: 6 * 32,
    // By piece from knight to queen, and by `MOBILITY_BANDS`.
    MOBILITY: 4 * 8,
    DOUBLED: 1,
    ISOLATED: 1,
    // The next four are by rank.
    SUPPORTED: 8,
    ABREAST: 8,
    PASSED: 8,
    PASSED_AND_FREE: 8,
    // The distances of the own and the other king from a passed pawn's next square, times its advance.
    ESCORT: 2,
    // With no own pawn, and with none at all.
    ROOK_FILE: 2,
    OUTPOST: 2,
    // Own pawns one and two ranks before the king, and nearby files with none.
    SHELTER: 3,
    // By piece from knight to queen: attacks on the other king's zone, and safe checks.
    ZONE: 4,
    CHECKS: 4,
    // By the number of pieces that attack the zone, for a side with a queen.
    ATTACKERS: 5,
    // Attacks by a pawn, by a lesser piece, and on anything undefended: the mover's, then the other's.
    THREATS: 2 * 3,
}

/// The phase with all pieces on the board. It is 0 with only pawns.
pub(super) const FULL_PHASE: i32 = 24;

/// The band of each number of squares that a piece can go to.
const MOBILITY_BANDS: [u8; 32] = [
    0, 1, 2, 2, 3, 3, 4, 4, 5, 5, 5, 6, 6, 6, 6, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7,
];

#[inline(always)]
pub(super) fn phase(board: &Board) -> i32 {
    let of = |piece| board.pieces(piece);
    let (minors, rooks) = (of(Piece::Knight) | of(Piece::Bishop), of(Piece::Rook));
    (size(minors) + 2 * size(rooks) + 4 * size(of(Piece::Queen))).min(FULL_PHASE)
}

/// Calls `add` with terms and their counts, which are negative for the side that is not to move.
#[inline(always)]
pub(super) fn each(board: &Board, mut add: impl FnMut(usize, i32)) {
    let mover = board.side_to_move();
    add(TEMPO, 1);
    let own = placement(board, mover, &mut add);
    let other = placement(board, !mover, &mut |term, count| add(term, -count));
    contact(board, mover, [&own, &other], 0, &mut add);
    contact(board, !mover, [&other, &own], 3, &mut |term, count| add(term, -count));
}

/// The squares that one side attacks.
struct Attacks {
    /// By piece.
    by: [BitBoard; Piece::NUM],
    all: BitBoard,
}

/// The terms that need no more than one side's attacks.
#[inline(always)]
fn placement(board: &Board, side: Color, add: &mut impl FnMut(usize, i32)) -> Attacks {
    let [pawns, their_pawns] = [side, !side].map(|it| board.colored_pieces(it, Piece::Pawn));
    let (occupied, king) = (board.occupied(), board.king(side));
    let mut by = [BitBoard::EMPTY; Piece::NUM];
    by[Piece::Pawn as usize] = beside(ahead(pawns, side));
    by[Piece::King as usize] = get_king_moves(king);
    pawn_structure(board, side, add);

    let contested = beside(ahead(their_pawns, !side));
    let open = !(contested | pawns | king.bitboard());
    let outposts = by[Piece::Pawn as usize] & !onward(contested, !side);
    let around = get_king_moves(board.king(!side));
    let (zone, mut attackers) = (around | ahead(around, !side), 0);
    for (kind, piece) in
        [Piece::Knight, Piece::Bishop, Piece::Rook, Piece::Queen].into_iter().enumerate()
    {
        for square in board.colored_pieces(side, piece) {
            let attacks = attacks(piece, square, occupied);
            by[piece as usize] |= attacks;
            add(MATERIAL + piece as usize, 1);
            add(place(piece, square, side), 1);
            let band = MOBILITY_BANDS[size(attacks & open) as usize % 32];
            add(MOBILITY + 8 * kind + usize::from(band), 1);
            if !attacks.is_disjoint(zone) {
                add(ZONE + kind, size(attacks & zone));
                attackers += 1;
            }
            let file = square.file().bitboard();
            match piece {
                Piece::Knight | Piece::Bishop if outposts.has(square) => add(OUTPOST + kind, 1),
                Piece::Rook if file.is_disjoint(pawns) => {
                    add(ROOK_FILE + usize::from(file.is_disjoint(their_pawns)), 1);
                }
                _ => {}
            }
        }
    }
    if !board.colored_pieces(side, Piece::Queen).is_empty() {
        add(ATTACKERS + attackers.min(4), 1);
    }
    let bishops = board.colored_pieces(side, Piece::Bishop);
    if !bishops.is_subset(BitBoard::DARK_SQUARES) && !bishops.is_subset(BitBoard::LIGHT_SQUARES) {
        add(BISHOP_PAIR, 1);
    }

    add(place(Piece::King, king, side), 1);
    let row = king.bitboard() | beside(king.bitboard());
    let front = ahead(row, side);
    add(SHELTER, size(front & pawns));
    add(SHELTER + 1, size(ahead(front, side) & pawns));
    add(SHELTER + 2, size(row - onward(pawns, !side)));
    Attacks { by, all: by.into_iter().fold(BitBoard::EMPTY, |all, more| all | more) }
}

#[inline(always)]
fn pawn_structure(board: &Board, side: Color, add: &mut impl FnMut(usize, i32)) {
    let [pawns, theirs] = [side, !side].map(|it| board.colored_pieces(it, Piece::Pawn));
    let behind_own = onward(ahead(pawns, !side), !side);
    let before_theirs = onward(ahead(theirs, !side), !side);
    let files = onward(pawns, side) | behind_own;
    let rank = |square: Square| square.rank().relative_to(side) as usize;
    for square in pawns {
        add(MATERIAL, 1);
        add(place(Piece::Pawn, square, side), 1);
    }
    add(DOUBLED, size(pawns & behind_own));
    add(ISOLATED, size(pawns - beside(files)));
    for square in pawns & beside(ahead(pawns, side)) {
        add(SUPPORTED + rank(square), 1);
    }
    for square in pawns & beside(pawns) {
        add(ABREAST + rank(square), 1);
    }
    for square in pawns - behind_own - before_theirs - beside(before_theirs) {
        add(PASSED + rank(square), 1);
        let next = ahead(square.bitboard(), side).next_square().unwrap_or(square);
        if !board.occupied().has(next) {
            add(PASSED_AND_FREE + rank(square), 1);
        }
        let advance = rank(square).saturating_sub(2) as i32;
        add(ESCORT, advance * distance(board.king(side), next).min(5));
        add(ESCORT + 1, advance * distance(board.king(!side), next).min(5));
    }
}

/// The terms that need both sides' attacks.
#[inline(always)]
fn contact(
    board: &Board,
    side: Color,
    [own, other]: [&Attacks; 2],
    offset: usize,
    add: &mut impl FnMut(usize, i32),
) {
    let (king, safe) = (board.king(!side), !(other.all | board.colors(side)));
    let [diagonal, straight] =
        [Piece::Bishop, Piece::Rook].map(|it| attacks(it, king, board.occupied()));
    let checks = [get_knight_moves(king), diagonal, straight, diagonal | straight];
    for (kind, squares) in checks.into_iter().enumerate() {
        add(CHECKS + kind, (!(squares & safe).is_disjoint(own.by[kind + 1])).into());
    }

    let [pawn, knight, bishop, rook, ..] = own.by;
    let (targets, of) = (board.colors(!side) ^ king.bitboard(), |piece| board.pieces(piece));
    let by_lesser =
        ((knight | bishop) & (of(Piece::Rook) | of(Piece::Queen))) | (rook & of(Piece::Queen));
    for (kind, squares) in
        [pawn - of(Piece::Pawn), by_lesser, own.all - other.all].into_iter().enumerate()
    {
        for _ in squares & targets {
            add(THREATS + offset + kind, 1);
        }
    }
}

#[inline(always)]
fn attacks(piece: Piece, square: Square, occupied: BitBoard) -> BitBoard {
    match piece {
        Piece::Knight => get_knight_moves(square),
        Piece::Bishop => get_bishop_moves(square, occupied),
        Piece::Rook => get_rook_moves(square, occupied),
        _ => get_bishop_moves(square, occupied) | get_rook_moves(square, occupied),
    }
}

#[inline(always)]
fn place(piece: Piece, square: Square, side: Color) -> usize {
    let (rank, file) = (square.rank().relative_to(side) as usize, square.file() as usize);
    SQUARES + 32 * piece as usize + 4 * rank + file.min(7 - file)
}

/// In king's moves.
#[inline(always)]
fn distance(from: Square, to: Square) -> i32 {
    let files = (from.file() as u8).abs_diff(to.file() as u8);
    files.max((from.rank() as u8).abs_diff(to.rank() as u8)).into()
}

#[inline(always)]
fn size(squares: BitBoard) -> i32 {
    squares.len() as i32
}

/// The squares one rank on, as a side's pawns go.
#[inline(always)]
fn ahead(squares: BitBoard, side: Color) -> BitBoard {
    BitBoard(if side == Color::White { squares.0 << 8 } else { squares.0 >> 8 })
}

/// The squares, and all that lie ahead of them.
#[inline(always)]
fn onward(squares: BitBoard, side: Color) -> BitBoard {
    let spread = |set: u64, by| set | if side == Color::White { set << by } else { set >> by };
    BitBoard([8_u32, 16, 32].into_iter().fold(squares.0, spread))
}

#[inline(always)]
fn beside(squares: BitBoard) -> BitBoard {
    BitBoard((squares - File::H.bitboard()).0 << 1 | (squares - File::A.bitboard()).0 >> 1)
}
