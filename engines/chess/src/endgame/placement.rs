//! Where an ending's pieces stand: moves and symmetries without the weight of a whole board.

use std::cmp::Ordering;

use cozy_chess::{
    BitBoard, Board, BoardBuilder, Color, Piece, Square, get_bishop_moves, get_king_moves,
    get_knight_moves, get_rook_moves,
};

use super::material::{MAX_PIECES, Material};

/// The squares onto which some symmetry brings White's king: a1 to d1, b2 to d2, c3, d3 and d4.
const TRIANGLE: [u8; 10] = [0, 1, 2, 3, 9, 10, 11, 18, 19, 27];

/// By rank, how far the numbers of those squares run ahead of their places.
const AHEAD: [u8; 4] = [0, 5, 11, 18];

/// The bits of a file, and those of a rank, in each byte of a word.
const FILES: u32 = 0x0707_0707;
const RANKS: u32 = 0x3838_3838;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Placement {
    pub(crate) material: Material,
    /// A byte for each man's square, from the lowest, so that a symmetry moves all at once.
    squares: u32,
}

impl Placement {
    /// The size of a table that [`Self::slot`] indexes.
    pub(super) fn slots(material: Material) -> usize {
        TRIANGLE.len() << (6 * (material.len() - 1))
    }

    pub(super) fn in_slot(material: Material, slot: usize) -> Self {
        let last = material.len() - 1;
        let others = (1..=last).map(|man| (slot as u32 >> (6 * (last - man)) & 63) << (8 * man));
        Self { material, squares: u32::from(TRIANGLE[slot >> (6 * last)]) + others.sum::<u32>() }
    }

    /// The slot and a member of each class of legal positions that the symmetries equate.
    pub(crate) fn classes(material: Material, mover: Color) -> impl Iterator<Item = (usize, Self)> {
        let all = (0..Self::slots(material)).map(move |it| (it, Self::in_slot(material, it)));
        all.filter(move |&(slot, it)| it.is_legal(mover) && it.slot() == slot)
    }

    /// The place of its class in a table: that of the image whose squares sort first.
    pub(super) fn slot(self) -> usize {
        let mut squares = self.squares;
        squares ^= if squares & 0o04 == 0 { 0 } else { FILES };
        squares ^= if squares & 0o40 == 0 { 0 } else { RANKS };
        match (squares & 7).cmp(&(squares >> 3 & 7)) {
            Ordering::Greater => self.index(squares),
            Ordering::Less => self.index(transposed(squares)),
            Ordering::Equal => self.index(squares).min(self.index(transposed(squares))),
        }
    }

    /// Whether a placement from a slot is its own image in the long diagonal. Its class then has
    /// four members, not eight.
    pub(super) fn is_symmetric(self) -> bool {
        let king = self.square(0);
        king.file() as u8 == king.rank() as u8
            && self.index(self.squares) == self.index(transposed(self.squares))
    }

    /// The slot of squares that have White's king in the triangle.
    fn index(self, squares: u32) -> usize {
        let [king, mut first, mut second, third] = squares.to_le_bytes();
        if self.material.has_twins() {
            (first, second) = (first.min(second), first.max(second));
        }
        let digits = [king - AHEAD[usize::from(king >> 3)], first, second, third];
        let index = digits.into_iter().fold(0, |index, digit| index << 6 | usize::from(digit));
        index >> (6 * (MAX_PIECES - self.material.len()))
    }

    /// A board's pieces, or why the solver cannot take them.
    pub(crate) fn of(board: &Board) -> Result<Self, String> {
        let others = board.occupied() - board.pieces(Piece::King);
        let material = Material::with(
            others.iter().filter_map(|it| board.color_on(it).zip(board.piece_on(it))),
        )?;
        let (mut placement, mut left) = (Self { material, squares: 0 }, board.occupied());
        for (man, &(colour, piece)) in material.iter().enumerate() {
            let square = (board.colored_pieces(colour, piece) & left).next_square();
            let square = square.expect("the material is the board's");
            left ^= square.bitboard();
            placement = placement.with(man, square);
        }
        Ok(placement)
    }

    /// The board of a placement that is legal for the mover.
    pub(crate) fn board(self, mover: Color) -> Board {
        let mut setup = BoardBuilder { side_to_move: mover, ..BoardBuilder::empty() };
        for (man, &(colour, piece)) in self.material.iter().enumerate() {
            *setup.square_mut(self.square(man)) = Some((piece, colour));
        }
        setup.build().expect("the placement is legal")
    }

    /// The placement under one of the board's eight symmetries.
    #[cfg(test)]
    pub(super) fn image(self, symmetry: usize) -> Self {
        let flipped = self.squares ^ [0, FILES, RANKS, FILES | RANKS][symmetry % 4];
        Self { squares: if symmetry % 8 < 4 { flipped } else { transposed(flipped) }, ..self }
    }

    fn square(self, man: usize) -> Square {
        Square::index(self.squares as usize >> (8 * man) & 63)
    }

    fn with(self, man: usize, square: Square) -> Self {
        let squares = self.squares & !(0xff << (8 * man)) | (square as u32) << (8 * man);
        Self { squares, ..self }
    }

    fn without(self, man: usize) -> Self {
        let before = (1 << (8 * man)) - 1;
        let squares = self.squares & before | self.squares >> 8 & !before;
        Self { material: self.material.without(man), squares }
    }

    fn occupied(self) -> BitBoard {
        (0..self.material.len()).map(|man| self.square(man)).collect()
    }

    fn army(&self, side: Color) -> impl Iterator<Item = usize> {
        (0..self.material.len()).filter(move |&man| self.material[man].0 == side)
    }

    fn attacks(self, man: usize, occupied: BitBoard) -> BitBoard {
        let from = self.square(man);
        match self.material[man].1 {
            Piece::King => get_king_moves(from),
            Piece::Queen => get_rook_moves(from, occupied) | get_bishop_moves(from, occupied),
            Piece::Rook => get_rook_moves(from, occupied),
            Piece::Bishop => get_bishop_moves(from, occupied),
            Piece::Knight => get_knight_moves(from),
            Piece::Pawn => unreachable!("no material has pawns"),
        }
    }

    fn is_legal(self, mover: Color) -> bool {
        self.occupied().len() as usize == self.material.len() && !self.is_in_check(!mover)
    }

    fn king(self, side: Color) -> usize {
        if side == Color::White { 0 } else { self.material.len() - 1 }
    }

    fn attacked_by(self, side: Color, occupied: BitBoard) -> BitBoard {
        self.army(side).fold(BitBoard::EMPTY, |all, man| all | self.attacks(man, occupied))
    }

    pub(super) fn is_in_check(self, side: Color) -> bool {
        self.attacked_by(!side, self.occupied()).has(self.square(self.king(side)))
    }

    /// Visits the placement after each legal move. That after a capture has less material.
    pub(crate) fn moves(self, mover: Color, mut visit: impl FnMut(Self)) {
        let (occupied, king) = (self.occupied(), self.king(mover));
        for man in self.army(mover) {
            let reach = self.attacks(man, occupied);
            // With the man lifted, the attacks show where a king may go, or a check or a pin.
            let attacked = self.attacked_by(!mover, occupied - self.square(man).bitboard());
            let barred = if man == king { occupied | attacked } else { occupied };
            let is_free = man == king || !attacked.has(self.square(king));
            for to in reach - barred {
                let next = self.with(man, to);
                if is_free || !next.is_in_check(mover) {
                    visit(next);
                }
            }
            for victim in self.army(!mover).filter(|&it| reach.has(self.square(it))) {
                let next = self.with(man, self.square(victim)).without(victim);
                if !next.is_in_check(mover) {
                    visit(next);
                }
            }
        }
    }

    /// Visits each placement, legal or not, that a side can have left without capturing.
    pub(super) fn retractions(self, side: Color, mut visit: impl FnMut(Self)) {
        let occupied = self.occupied();
        for man in self.army(side) {
            for from in self.attacks(man, occupied) - occupied {
                visit(self.with(man, from));
            }
        }
    }
}

fn transposed(squares: u32) -> u32 {
    (squares & FILES) << 3 | (squares & RANKS) >> 3
}
