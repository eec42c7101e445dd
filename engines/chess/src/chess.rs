//! The rules of standard chess.

use cozy_chess::Board;
use joust_core::archive::Reading;
use joust_core::{Dialects, Game, Invalid, MoveError, Opening, Options, Outcome, Picture, Turn};

use crate::moves::can_move;
use crate::replay::OnChessboard;
use crate::{Move, Position, epd, fen};

const BOOK: &str = include_str!("../data/book.txt");

/// Standard chess. Draws that a player could claim end the game at once.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Chess;

impl Game for Chess {
    type State = Position;
    type View = Position;
    type Move = Move;

    const NAME: &'static str = "chess";
    const ABOUT: &'static str = "Standard chess, for UCI engines";
    const SIDES: [&'static str; 2] = ["White", "Black"];

    fn new(_: &Options) -> Result<Self, Invalid> {
        Ok(Self)
    }

    fn start(&self, position: Option<&str>) -> Result<Position, Invalid> {
        position.map_or_else(|| Ok(Board::startpos()), fen::read).map(Position::new)
    }

    fn position(&self, state: &Position) -> String {
        fen::write(&state.board)
    }

    fn turn(&self, state: &Position) -> Turn {
        let (winner, reason) = match can_move(&state.board) {
            false if state.board.checkers().is_empty() => (None, "stalemate"),
            false => (Some(state.mover().opponent()), "checkmate"),
            true if state.lacks_material() => (None, "insufficient material"),
            true if state.board.halfmove_clock() >= fen::FIFTY_MOVES => (None, "fifty-move rule"),
            true if state.repetitions() >= 2 => (None, "threefold repetition"),
            true => return Turn::Seat(state.mover().index()),
        };
        Turn::Over(Outcome { winner, margin: None, reason })
    }

    fn view(&self, state: &Position, _seat: usize) -> Position {
        state.clone()
    }

    fn legal_moves(&self, view: &Position) -> Vec<Move> {
        if matches!(self.turn(view), Turn::Over(_)) { Vec::new() } else { view.moves() }
    }

    fn play(&self, state: &mut Position, mv: Move) -> Result<(), MoveError> {
        state.play(mv)
    }

    fn parse_move(&self, view: &Position, text: &str) -> Result<Move, MoveError> {
        Move::parse(&view.board, text)
    }

    fn format_move(&self, mv: Move) -> String {
        mv.to_string()
    }

    fn book(&self) -> Vec<Opening> {
        let mut book = Vec::new();
        let read = epd::read(self, BOOK.as_bytes(), Reading::GAMES, &mut |entry| {
            let record = entry?.record;
            let moves = record.moves.into_iter().map(|mv| mv.text).collect();
            book.push(Opening { start: record.start, moves });
            Ok(())
        });
        read.expect("the built-in book is legal");
        book
    }

    fn picture(&self, state: &Position) -> Option<Picture> {
        Some(state.picture(match self.turn(state) {
            Turn::Seat(_) => state.prompt(),
            Turn::Over(outcome) => outcome.reason.to_owned(),
        }))
    }

    fn dialects(&self) -> Dialects {
        Dialects { uci: true, ..Dialects::default() }
    }
}

impl OnChessboard for Chess {
    fn board(state: &Position) -> &Board {
        &state.board
    }
}
