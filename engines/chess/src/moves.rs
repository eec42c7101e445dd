//! Moves in long algebraic notation, and their legality.

use std::fmt;

use cozy_chess::{BitBoard, Board, File, Piece, Rank, Square, get_pawn_attacks};
use joust_core::MoveError;

use crate::variant::Variant;
use crate::{fen, san};

/// A move, displayed in long algebraic notation: `e2e4`, `e7e8q`, and `e1g1` for castling.
/// In Chess960 the king castles onto its rook, as in `e1h1`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Move {
    pub(crate) from: Square,
    pub(crate) to: Square,
    pub(crate) promotion: Option<Piece>,
}

impl fmt::Display for Move {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text())
    }
}

impl Move {
    pub(crate) fn text(self) -> String {
        let [from, to] =
            [self.from, self.to].map(|square| [char::from(square.file()), square.rank().into()]);
        from.into_iter().chain(to).chain(self.promotion.map(char::from)).collect()
    }

    /// cozy-chess castles by moving the king onto its rook. From the squares of standard chess,
    /// this gives the king's two steps instead.
    pub(crate) fn standard(
        board: &Board,
        cozy_chess::Move { from, to, promotion }: cozy_chess::Move,
    ) -> Self {
        let mv = Self { from, to, promotion };
        let file = match (from.file(), to.file()) {
            (File::E, File::H) => File::G,
            (File::E, File::A) => File::C,
            _ => return mv,
        };
        mv.castles(board).map_or(mv, |_| Self { to: Square::new(file, to.rank()), ..mv })
    }

    /// Writes castling as Chess960 does, with the king moving onto its rook. Other moves stay.
    pub(crate) fn onto_rook(self, board: &Board) -> Self {
        self.castles(board)
            .map_or(self, |file| Self { to: Square::new(file, self.to.rank()), ..self })
    }

    /// The file of the rook, if this move tries to castle.
    pub(crate) fn castles(self, board: &Board) -> Option<File> {
        let mover = board.side_to_move();
        let (home, from, to) = (Rank::First.relative_to(mover), self.from.file(), self.to.file());
        if self.from != board.king(mover) || self.from.rank() != home || self.to.rank() != home {
            return None;
        }
        let rights = board.castle_rights(mover);
        let is_leap = (from as u8).abs_diff(to as u8) > 1;
        let corner = |file| (from == File::E).then_some(file);
        match to {
            _ if [rights.short, rights.long].contains(&Some(to)) => Some(to),
            File::G if is_leap => rights.short.or(corner(File::H)),
            File::C if is_leap && to < from => rights.long.or(corner(File::A)),
            _ => None,
        }
    }

    /// The board after this move, or the rule that it breaks.
    pub(crate) fn apply(self, board: &Board) -> Result<Board, MoveError> {
        let Self { from, to, promotion } = self.onto_rook(board);
        let inner = cozy_chess::Move { from, to, promotion };
        if !board.is_legal(inner) {
            return Err(MoveError::Illegal(self.fault(board)));
        }
        let mut next = board.clone();
        next.play_unchecked(inner);
        Ok(next)
    }

    fn fault(self, board: &Board) -> String {
        let (mover, Self { from, to, .. }) = (board.side_to_move(), self);
        let name = fen::colour_name(mover);
        let Some(piece) = board.piece_on(from).filter(|_| board.colors(mover).has(from)) else {
            return format!("{name} has no piece on {from}");
        };
        let reaches = legal_from(board, from.bitboard()).iter().find(|it| it.to == to).copied();
        match reaches.map(|it| it.promotion) {
            Some(Some(_)) => "the pawn must become a queen, rook, bishop or knight".to_owned(),
            Some(None) => "only a pawn that reaches the last rank is promoted".to_owned(),
            None if self.castles(board).is_some() => format!("{name} cannot castle on that side"),
            None if !board.checkers().is_empty() => format!("{name} is in check"),
            None => format!("the {} on {from} cannot go to {to}", piece_name(piece)),
        }
    }

    /// Reads long algebraic notation, or else SAN, which people prefer.
    pub(crate) fn parse(board: &Board, text: &str, variant: Variant) -> Result<Self, MoveError> {
        let mv = Self::read(board, text.trim())?;
        Ok(if variant == Variant::Chess960 { mv.onto_rook(board) } else { mv })
    }

    fn read(board: &Board, text: &str) -> Result<Self, MoveError> {
        let Some(inner) = coordinates(text) else { return san::read(board, text) };
        let mv = Self::standard(board, inner);
        // In capitals, a bishop's `B2D4` looks like a move from b2.
        if text.starts_with('B') && mv.apply(board).is_err() {
            return Ok(san::read(board, text).unwrap_or(mv));
        }
        Ok(mv)
    }
}

fn coordinates(text: &str) -> Option<cozy_chess::Move> {
    let (squares, promotion) = match text.as_bytes().split_first_chunk::<4>()? {
        (squares, []) => (squares, None),
        (squares, &[letter]) => (squares, Some(fen::piece(letter.into())?)),
        _ => return None,
    };
    let (from, to) = (square(squares[0], squares[1])?, square(squares[2], squares[3])?);
    Some(cozy_chess::Move { from, to, promotion })
}

/// The file of a letter in either case.
pub(crate) fn file(letter: u8) -> Option<File> {
    char::from(letter.to_ascii_lowercase()).try_into().ok()
}

pub(crate) fn rank(digit: u8) -> Option<Rank> {
    char::from(digit).try_into().ok()
}

pub(crate) fn square(letter: u8, digit: u8) -> Option<Square> {
    Some(Square::new(file(letter)?, rank(digit)?))
}

pub(crate) fn piece_name(piece: Piece) -> &'static str {
    ["pawn", "knight", "bishop", "rook", "queen", "king"][piece as usize]
}

/// The legal moves of the pieces on some squares.
pub(crate) fn legal_from(board: &Board, squares: BitBoard) -> Vec<Move> {
    let mut moves = Vec::new();
    board.generate_moves_for(squares, |of_piece| {
        moves.extend(of_piece.into_iter().map(|mv| Move::standard(board, mv)));
        false
    });
    moves
}

pub(crate) fn can_move(board: &Board) -> bool {
    board.generate_moves(|_| true)
}

/// The square on which a pawn can legally capture en passant.
pub(crate) fn en_passant_capture(board: &Board) -> Option<Square> {
    let mover = board.side_to_move();
    let target = Square::new(board.en_passant()?, Rank::Sixth.relative_to(mover));
    let pawns = get_pawn_attacks(target, !mover) & board.colored_pieces(mover, Piece::Pawn);
    board.generate_moves_for(pawns, |moves| moves.to.has(target)).then_some(target)
}
