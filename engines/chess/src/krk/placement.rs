//! Where the three pieces stand: moves and symmetries without the weight of a whole board.

use cozy_chess::{
    BitBoard, Board, BoardBuilder, Color, Piece, Square, get_king_moves, get_rook_moves,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Placement {
    king: Square,
    rook: Square,
    lone_king: Square,
}

impl Placement {
    pub(super) const COUNT: usize = Square::NUM.pow(3);

    /// Every placement, legal or not, in order of [`Self::index`].
    pub(super) fn all() -> impl Iterator<Item = Self> {
        (0..Self::COUNT).map(|index| {
            let [king, rook, lone_king] =
                [12, 6, 0].map(|shift| Square::index(index >> shift & 63));
            Self { king, rook, lone_king }
        })
    }

    pub(super) fn index(self) -> usize {
        (self.king as usize) << 12 | (self.rook as usize) << 6 | self.lone_king as usize
    }

    /// `None` unless the board has just these three pieces.
    pub(super) fn of(board: &Board) -> Option<Self> {
        let rook = board.colored_pieces(Color::White, Piece::Rook).next_square()?;
        let (king, lone_king) = (board.king(Color::White), board.king(Color::Black));
        (board.occupied().len() == 3).then_some(Self { king, rook, lone_king })
    }

    /// The board of a placement that is legal for the mover.
    pub(super) fn board(self, mover: Color) -> Board {
        let mut setup = BoardBuilder { side_to_move: mover, ..BoardBuilder::empty() };
        *setup.square_mut(self.king) = Some((Piece::King, Color::White));
        *setup.square_mut(self.rook) = Some((Piece::Rook, Color::White));
        *setup.square_mut(self.lone_king) = Some((Piece::King, Color::Black));
        setup.build().expect("the placement is legal")
    }

    pub(super) fn is_legal(self, mover: Color) -> bool {
        ![self.king, self.lone_king].contains(&self.rook)
            && !(get_king_moves(self.king) | self.king.bitboard()).has(self.lone_king)
            && (mover == Color::Black || !self.is_check())
    }

    pub(super) fn is_check(self) -> bool {
        self.rook_lines().has(self.lone_king)
    }

    /// The squares that the rook attacks, which include those behind the lone king.
    fn rook_lines(self) -> BitBoard {
        get_rook_moves(self.rook, self.king.bitboard())
    }

    /// The placement under each of the board's eight symmetries.
    pub(super) fn images(self) -> [Self; 8] {
        std::array::from_fn(|symmetry| {
            let [king, rook, lone_king] = [self.king, self.rook, self.lone_king].map(|square| {
                let flipped = square as usize ^ [0, 0o07, 0o70, 0o77][symmetry % 4];
                Square::index(if symmetry < 4 { flipped } else { flipped % 8 * 8 + flipped / 8 })
            });
            Self { king, rook, lone_king }
        })
    }

    pub(super) fn white_moves(self) -> impl Iterator<Item = Self> {
        let steps =
            get_king_moves(self.king) - get_king_moves(self.lone_king) - self.rook.bitboard();
        let slides = self.rook_lines() - self.king.bitboard();
        let steps = steps.into_iter().map(move |king| Self { king, ..self });
        steps.chain(slides.into_iter().map(move |rook| Self { rook, ..self }))
    }

    /// Black's moves, or `None` if it can take the rook or is stalemated.
    pub(super) fn black_moves(self) -> Option<impl Iterator<Item = Self>> {
        let steps = get_king_moves(self.lone_king) - get_king_moves(self.king) - self.rook_lines();
        let drawn = steps.has(self.rook) || (steps.is_empty() && !self.is_check());
        (!drawn).then(|| steps.into_iter().map(move |lone_king| Self { lone_king, ..self }))
    }
}
