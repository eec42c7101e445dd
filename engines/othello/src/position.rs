//! Positions and moves, and how they are written.

use std::fmt;
use std::str::FromStr;

use joust_core::text::quoted;
use joust_core::{Invalid, MoveError, Side};
use serde::{Deserialize, Serialize};

use crate::board::{Board, squares};

/// A square from `a1` (top left) to `h8`, or `pass`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Move(pub(crate) Option<u8>);

impl Move {
    pub(crate) const PASS: Self = Self(None);

    pub(crate) fn at(square: u8) -> Self {
        Self(Some(square))
    }
}

impl fmt::Display for Move {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Some(square) => write!(f, "{}{}", char::from(b'a' + square % 8), square / 8 + 1),
            None => f.write_str("pass"),
        }
    }
}

impl FromStr for Move {
    type Err = MoveError;

    fn from_str(text: &str) -> Result<Self, MoveError> {
        match *text.as_bytes() {
            [column @ (b'a'..=b'h' | b'A'..=b'H'), row @ b'1'..=b'8'] => {
                Ok(Self::at(8 * (row - b'1') + column.to_ascii_lowercase() - b'a'))
            }
            _ if ["pass", "pa"].iter().any(|it| it.eq_ignore_ascii_case(text)) => Ok(Self::PASS),
            _ => Err(MoveError::Garbled),
        }
    }
}

/// The discs and the player to move.
///
/// As text it is 64 cells from `a1` to `h8` (`X` black, `O` white, `-` empty), a space and the
/// mover. In JSON it has `board` (eight rows of such cells, row 1 first), `to_move` (`X` or `O`)
/// and `legal_moves`, which reading ignores.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "Json", try_from = "Json")]
pub struct Position {
    pub(crate) board: Board,
    pub(crate) mover: Side,
}

impl Position {
    pub(crate) const START: Self = Self { board: Board::START, mover: Side::First };

    pub(crate) fn legal_moves(&self) -> Vec<Move> {
        match self.board.moves() {
            0 if self.board.is_over() => Vec::new(),
            0 => vec![Move::PASS],
            moves => squares(moves).map(Move::at).collect(),
        }
    }

    pub(crate) fn must_pass(&self) -> bool {
        self.board.moves() == 0 && !self.board.is_over()
    }

    pub(crate) fn play(&mut self, mv: Move) -> Result<(), MoveError> {
        let illegal = |rule: &str| Err(MoveError::Illegal(rule.to_owned()));
        self.board = match mv.0 {
            Some(square) if self.board.moves() >> square & 1 == 1 => self.board.play(square),
            None if self.must_pass() => self.board.passed(),
            _ if self.board.is_over() => return illegal("the game is over"),
            None => return illegal("a player who can move may not pass"),
            Some(square) if self.board.empty() >> square & 1 == 0 => {
                return illegal("the square is taken");
            }
            Some(_) => return illegal("it turns no disc"),
        };
        self.mover = self.mover.opponent();
        Ok(())
    }

    /// The board from Black's side, whoever is to move.
    pub(crate) fn as_black(&self) -> Board {
        if self.mover == Side::First { self.board } else { self.board.passed() }
    }

    fn cells(&self) -> String {
        let Board { mover: black, waiting: white } = self.as_black();
        let cell = |at: u32| ['-', 'X', 'O'][((black >> at & 1) + 2 * (white >> at & 1)) as usize];
        (0..64).map(cell).collect()
    }

    fn mover_mark(&self) -> char {
        ['X', 'O'][self.mover.index()]
    }
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.cells(), self.mover_mark())
    }
}

impl FromStr for Position {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        let mut marks = Vec::new();
        for mark in text.chars().filter(|mark| !mark.is_whitespace()) {
            marks.push(match mark.to_ascii_uppercase() {
                'X' | '*' | 'B' => Some(Side::First),
                'O' | 'W' => Some(Side::Second),
                '-' | '.' => None,
                _ => {
                    return Err(Invalid::new(format!(
                        "mark {} of the board is {}; expected `X`, `O` or `-`",
                        marks.len() + 1,
                        quoted(&mark.to_string())
                    )));
                }
            });
        }
        if marks.len() != 65 {
            return Err(Invalid::new(format!(
                "a board has 64 cells and then the mover, but {} has {} marks",
                quoted(text.trim()),
                marks.len()
            )));
        }
        let mover = marks[64].ok_or_else(|| Invalid::new("the mover must be `X` or `O`"))?;
        let discs = |side| (0..64).map(|at| u64::from(marks[at] == Some(side)) << at).sum();
        let board = Board { mover: discs(mover), waiting: discs(mover.opponent()) };
        if board.empty() & !Board::START.empty() != 0 {
            return Err(Invalid::new("the centre squares d4, e4, d5 and e5 must hold discs"));
        }
        Ok(Self { board, mover })
    }
}

#[derive(Serialize, Deserialize)]
struct Json {
    board: [String; 8],
    to_move: char,
    #[serde(skip_deserializing)]
    legal_moves: Vec<String>,
}

impl From<Position> for Json {
    fn from(position: Position) -> Self {
        let cells = position.cells();
        Self {
            board: std::array::from_fn(|row| cells[8 * row..][..8].to_owned()),
            to_move: position.mover_mark(),
            legal_moves: position.legal_moves().iter().map(Move::to_string).collect(),
        }
    }
}

impl TryFrom<Json> for Position {
    type Error = Invalid;

    fn try_from(json: Json) -> Result<Self, Invalid> {
        match json.board.iter().find(|row| row.len() != 8) {
            Some(row) => Err(Invalid::new(format!("the row {} is not 8 cells", quoted(row)))),
            None => format!("{}{}", json.board.concat(), json.to_move).parse(),
        }
    }
}
