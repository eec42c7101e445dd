//! The rules.

use std::sync::{Arc, OnceLock};

use joust_core::{
    Capabilities, Game, Grid, GridStyle, Invalid, MoveError, OptionSpec, Options, Outcome, Picture,
    Piece, ScoreScale, Turn,
};

use crate::board::{Cell, LONGEST, Position, SHORTEST, Shape};
use crate::notation::{column_name, parse_cell, symbol};
use crate::response::{Freedom, Responder};
use crate::solution::Solution;
use crate::symmetry::Symmetries;

/// Tic-tac-toe on a board of some size, to a line of some length.
#[derive(Clone)]
pub struct TicTacToe {
    pub(crate) shape: Shape,
    shared: Arc<Shared>,
}

/// What is worked out for the first bot that needs it, and shared with the rest.
#[derive(Default)]
struct Shared {
    solution: OnceLock<Arc<Solution>>,
    responders: [OnceLock<Arc<Responder>>; 2],
}

impl TicTacToe {
    pub(crate) fn solution(&self) -> Result<Arc<Solution>, Invalid> {
        let symmetries = Symmetries::of(self.shape)?;
        let solve = || Arc::new(Solution::new(self.shape, symmetries));
        Ok(Arc::clone(self.shared.solution.get_or_init(solve)))
    }

    pub(crate) fn responder(&self, freedom: Freedom) -> Result<Arc<Responder>, Invalid> {
        let solution = self.solution()?;
        let compile = || Arc::new(Responder::new(solution, freedom));
        Ok(Arc::clone(self.shared.responders[freedom as usize].get_or_init(compile)))
    }

    fn check_shape(&self, position: &Position) -> Result<(), Invalid> {
        let (found, expected) = (position.shape, self.shape);
        if found == expected {
            Ok(())
        } else {
            Err(Invalid::new(format!("the board is {found}, but the game is {expected}")))
        }
    }
}

pub(crate) fn line_option() -> OptionSpec {
    OptionSpec::integer("line", 3, SHORTEST.into()..=LONGEST.into(), "The marks in a row that win")
}

impl Game for TicTacToe {
    type State = Position;
    type View = Position;
    type Move = Cell;

    const NAME: &'static str = "tictactoe";
    const ABOUT: &'static str = "Tic-tac-toe, by default on 4x4 with three in a row";
    const SIDES: [&'static str; 2] = ["X", "O"];

    fn settings() -> Vec<OptionSpec> {
        let (shortest, longest) = (SHORTEST.into(), LONGEST.into());
        vec![
            OptionSpec::integer("size", 4, shortest..=longest, "The board's width"),
            OptionSpec::integer("height", 0, 0..=longest, "The board's height; 0 for a square"),
            line_option(),
        ]
    }

    fn new(settings: &Options) -> Result<Self, Invalid> {
        let [size, height, line] =
            ["size", "height", "line"].map(|name| settings.integer(name) as usize);
        let shape = Shape::new(size, if height == 0 { size } else { height }, line)?;
        Ok(Self { shape, shared: Arc::default() })
    }

    fn start(&self, position: Option<&str>) -> Result<Position, Invalid> {
        let Some(text) = position else { return Ok(Position::empty(self.shape)) };
        let position = Position::parse(text, self.shape.line.into())?;
        self.check_shape(&position).map(|()| position)
    }

    fn position(&self, position: &Position) -> String {
        position.to_string()
    }

    fn turn(&self, position: &Position) -> Turn {
        let over = |winner, reason| Turn::Over(Outcome { winner, margin: None, reason });
        if position.is_lost() {
            over(Some(position.mover().opponent()), "line")
        } else if position.free().is_empty() {
            over(None, "full board")
        } else {
            Turn::Seat(position.mover().index())
        }
    }

    fn view(&self, position: &Position, _seat: usize) -> Position {
        *position
    }

    fn check_view(&self, position: &Position) -> Result<(), Invalid> {
        self.check_shape(position)
    }

    fn legal_moves(&self, position: &Position) -> Vec<Cell> {
        position.moves().collect()
    }

    fn play(&self, position: &mut Position, cell: Cell) -> Result<(), MoveError> {
        if !position.free().has(cell) {
            return Err(MoveError::Illegal(format!("{cell} is not free")));
        }
        *position = position.after(cell);
        Ok(())
    }

    fn parse_move(&self, _position: &Position, text: &str) -> Result<Cell, MoveError> {
        parse_cell(self.shape, text)
    }

    fn format_move(&self, cell: Cell) -> String {
        cell.to_string()
    }

    fn score_scale(&self) -> Option<ScoreScale> {
        Some(ScoreScale::new("wins", 0.9, 1.0))
    }

    fn picture(&self, position: &Position) -> Option<Picture> {
        let piece = |cell| position.owner(cell).map(|side| Piece { side, symbol: symbol(side) });
        Some(Picture::Grid(Grid {
            style: GridStyle::Marks,
            columns: (0..self.shape.width).map(|column| column_name(column).to_string()).collect(),
            rows: (1..=self.shape.height).map(|row| row.to_string()).collect(),
            cells: self.shape.cells.map(piece).collect(),
            caption: format!("{} in a row wins", self.shape.line),
        }))
    }

    fn capabilities(&self) -> Capabilities {
        Capabilities { perfect_information: true, ..Capabilities::default() }
    }
}
