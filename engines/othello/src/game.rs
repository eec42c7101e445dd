//! The rules, as the harness sees them.

use joust_core::openings::OpeningGenerator;
use joust_core::{
    Capabilities, Dialects, Game, Grid, GridStyle, GtpDialect, Invalid, MoveError, Opening,
    Options, Outcome, Picture, Piece, ScoreScale, Side, Turn,
};

use crate::board::Board;
use crate::formats::transcript;
use crate::generator::GENERATOR;
use crate::position::{Move, Position};

/// Othello on the standard board. The winner gets the empty squares.
#[derive(Clone, Copy, Debug, Default)]
pub struct Othello;

impl Game for Othello {
    type State = Position;
    type View = Position;
    type Move = Move;

    const NAME: &'static str = "othello";
    const ABOUT: &'static str = "Othello on the 8x8 board";
    const SIDES: [&'static str; 2] = ["Black", "White"];
    const MARGIN_UNIT: Option<&'static str> = Some("discs");

    fn new(_: &Options) -> Result<Self, Invalid> {
        Ok(Self)
    }

    fn start(&self, position: Option<&str>) -> Result<Position, Invalid> {
        position.map_or(Ok(Position::START), str::parse)
    }

    fn position(&self, state: &Position) -> String {
        state.to_string()
    }

    fn turn(&self, state: &Position) -> Turn {
        if state.board.is_over() {
            Turn::Over(Outcome::by_margin(state.as_black().final_margin().into(), "no moves left"))
        } else {
            Turn::Seat(state.mover.index())
        }
    }

    fn view(&self, state: &Position, _: usize) -> Position {
        *state
    }

    fn legal_moves(&self, view: &Position) -> Vec<Move> {
        view.legal_moves()
    }

    fn play(&self, state: &mut Position, mv: Move) -> Result<(), MoveError> {
        state.play(mv)
    }

    fn parse_move(&self, _: &Position, text: &str) -> Result<Move, MoveError> {
        text.parse()
    }

    fn format_move(&self, mv: Move) -> String {
        mv.to_string()
    }

    fn forced_move(&self, state: &Position) -> Option<Move> {
        state.must_pass().then_some(Move::PASS)
    }

    fn book(&self) -> Vec<Opening> {
        let opening = |line| {
            let replay = transcript::parse(line).expect("the built-in book is legal");
            Opening { start: None, moves: replay.moves.iter().map(Move::to_string).collect() }
        };
        include_str!("../data/book.txt").lines().map(opening).collect()
    }

    fn opening_generator(&self) -> Option<OpeningGenerator> {
        Some(GENERATOR)
    }

    fn score_scale(&self) -> Option<ScoreScale> {
        Some(ScoreScale::new("discs", 8.0, 64.0))
    }

    fn picture(&self, state: &Position) -> Option<Picture> {
        let Board { mover: black, waiting: white } = state.as_black();
        let piece = |square: u32| {
            let discs = [(black, Side::First, 'X'), (white, Side::Second, 'O')];
            let (_, side, symbol) = discs.into_iter().find(|disc| disc.0 >> square & 1 == 1)?;
            Some(Piece { side, symbol })
        };
        Some(Picture::Grid(Grid {
            style: GridStyle::Discs,
            columns: ('a'..='h').map(String::from).collect(),
            rows: ('1'..='8').map(String::from).collect(),
            cells: (0..64).map(piece).collect(),
            caption: format!("Black {}, White {}", black.count_ones(), white.count_ones()),
        }))
    }

    fn dialects(&self) -> Dialects {
        let gtp = Some(GtpDialect { board_size: 8, komi: None });
        Dialects { gtp, nboard: true, ..Dialects::default() }
    }

    fn capabilities(&self) -> Capabilities {
        Capabilities {
            perfect_information: true,
            largest_margin: Some(64.0),
            ..Capabilities::default()
        }
    }
}
