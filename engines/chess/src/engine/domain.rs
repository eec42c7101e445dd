//! Chess as the game-independent search sees it.

use cozy_chess::{BitBoard, Board, Piece, PieceMoves, Rank, Square};
use joust_search::alphabeta::{Finding, Open, OpenEnded, Search};

use super::exchange::loses_material;
use super::weights::Weights;
use crate::moves::{can_move, en_passant_capture};
use crate::position::lacks_material;
use crate::{Move, Position, fen};

/// The value that is reported as one pawn.
pub(super) const PAWN: i32 = 100;

/// The rules and the evaluation.
#[derive(Clone, Copy)]
pub(super) struct Evaluator<'a>(pub(super) &'a Weights);

/// A move with the piece that makes it. The king castles onto its rook.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Step {
    pub(super) piece: Piece,
    pub(super) mv: cozy_chess::Move,
}

impl Evaluator<'_> {
    /// The best move, if there is any, and what the search found.
    pub(super) fn think(
        self,
        search: Search<Open<Self>>,
        position: &Position,
    ) -> (Option<Move>, Finding) {
        let earlier: Vec<u64> = position.earlier.iter().map(|board| self.key(board)).collect();
        let (found, mut steps) = (search.think_after(&earlier, &position.board), Vec::new());
        self.moves(&position.board, &mut steps);
        let best = found.best.map(|index| steps[usize::from(index)].mv);
        (best.map(|mv| Move::standard(&position.board, mv)), found)
    }
}

#[inline(always)]
fn add(steps: &mut Vec<Step>, PieceMoves { piece, from, to }: PieceMoves) -> bool {
    let step = |to, promotion| Step { piece, mv: cozy_chess::Move { from, to, promotion } };
    for to in to {
        if piece == Piece::Pawn && last_ranks().has(to) {
            let pieces = [Piece::Queen, Piece::Knight, Piece::Rook, Piece::Bishop];
            steps.extend(pieces.map(|piece| step(to, Some(piece))));
        } else {
            steps.push(step(to, None));
        }
    }
    false
}

#[inline(always)]
fn last_ranks() -> BitBoard {
    Rank::First.bitboard() | Rank::Eighth.bitboard()
}

impl OpenEnded for Evaluator<'_> {
    type Position = Board;
    type Move = Step;

    const STEP: i32 = PAWN;
    const DECISIVE: i32 = 8 * PAWN;
    const SLOTS: usize = 2 * Piece::NUM * Square::NUM;

    fn moves(self, board: &Board, steps: &mut Vec<Step>) {
        board.generate_moves(|moves| add(steps, moves));
    }

    fn forcing_moves(self, board: &Board, steps: &mut Vec<Step>) {
        let victims = board.colors(!board.side_to_move());
        board.generate_moves(|mut moves| {
            moves.to &= match moves.piece {
                Piece::Pawn => last_ranks() | !moves.from.file().bitboard(),
                _ => victims,
            };
            add(steps, moves)
        });
    }

    /// The most valuable victim first, taken by the least valuable piece.
    #[inline(always)]
    fn urgency(self, board: &Board, step @ Step { piece, mv }: Step) -> i16 {
        let victim = if board.colors(!board.side_to_move()).has(mv.to) {
            board.piece_on(mv.to)
        } else if piece != Piece::Pawn {
            return 0;
        } else {
            (mv.from.file() != mv.to.file()).then_some(Piece::Pawn)
        };
        let gain = victim.map_or(0, |victim| victim as i16 + 1);
        let urgency = match mv.promotion {
            None if gain == 0 => return 0,
            None => 8 * gain - piece as i16,
            Some(Piece::Queen) => 8 * (gain + 4),
            Some(_) => return i16::MIN,
        };
        if loses_material(board, step, victim) { urgency - 128 } else { urgency }
    }

    #[inline(always)]
    fn slot(self, board: &Board, Step { piece, mv }: Step) -> usize {
        (board.side_to_move() as usize * Piece::NUM + piece as usize) * Square::NUM + mv.to as usize
    }

    #[inline(always)]
    fn play(self, board: &Board, step: Step) -> Board {
        let mut next = board.clone();
        next.play_unchecked(step.mv);
        next
    }

    /// With only pawns, zugzwang is common.
    #[inline(always)]
    fn null_move(self, board: &Board) -> Option<Board> {
        let own = board.colors(board.side_to_move());
        if (own - board.pieces(Piece::Pawn)).len() > 1 { board.null_move() } else { None }
    }

    #[inline(always)]
    fn in_check(self, board: &Board) -> bool {
        !board.checkers().is_empty()
    }

    #[inline(always)]
    fn is_drawn(self, board: &Board) -> bool {
        (board.pieces(Piece::Pawn).is_empty() && lacks_material(board))
            || (board.halfmove_clock() >= fen::FIFTY_MOVES
                && (!self.in_check(board) || can_move(board)))
    }

    #[inline(always)]
    fn reversible_plies(self, board: &Board) -> usize {
        board.halfmove_clock().into()
    }

    /// A pawn's double step changes the position only if it can be taken.
    #[inline(always)]
    fn key(self, board: &Board) -> u64 {
        if board.en_passant().is_some() && en_passant_capture(board).is_none() {
            board.hash_without_ep()
        } else {
            board.hash()
        }
    }

    #[inline(always)]
    fn stage(self, board: &Board) -> u32 {
        board.occupied().len()
    }

    #[inline(always)]
    fn evaluate(self, board: &Board) -> i32 {
        self.0.value(board)
    }
}
