//! A game in progress: legality with its history, the two endings, and its text and JSON forms.

use std::fmt;

use joust_core::text::quoted;
use joust_core::{Invalid, MoveError, Options, Outcome, Side, Value};
use serde::{Deserialize, Serialize};

use crate::bits::{Bits, Point, WIDE};
use crate::board::Board;
use crate::rules::{Go, Ko};
use crate::vertex::{Move, Vertex, colour_name, off_the_board};

/// A position without its history.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Position {
    pub(crate) board: Board<WIDE>,
    pub(crate) mover: Side,
    /// The passes in a row in this phase.
    pub(crate) passes: u8,
    /// Whether both players have passed once already, so that dead stones must now be captured.
    pub(crate) cleanup: bool,
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.board.diagram().join("/"), colour_name(self.mover))?;
        if let Some(ko) = self.board.ko {
            write!(f, " ko={}", Bits::<WIDE>::vertex(ko))?;
        }
        if self.cleanup {
            f.write_str(" cleanup")?;
        }
        (0..self.passes).try_for_each(|_| f.write_str(" pass"))
    }
}

/// A game of Go in progress. Nothing in it is hidden.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(into = "Json", try_from = "Json")]
pub struct State {
    pub(crate) rules: Go,
    pub(crate) start: Position,
    pub(crate) now: Position,
    pub(crate) moves: Vec<Move>,
    /// The length of the game when both players had first passed.
    pub(crate) agreement_at: Option<usize>,
    /// The hash of each position so far, with its mover.
    history: Vec<(u64, Side)>,
    /// Only a move on a point that has held a stone can repeat a position.
    used: Bits<WIDE>,
}

impl State {
    pub(crate) fn new(rules: Go, board: Board<WIDE>, mover: Side) -> Self {
        Self::at(rules, Position { board, mover, passes: 0, cleanup: false })
    }

    fn at(rules: Go, start: Position) -> Self {
        let history = vec![(start.board.hash(), start.mover)];
        let used = start.board.area - start.board.empty();
        Self { rules, start, now: start, moves: Vec::new(), agreement_at: None, history, used }
    }

    /// This game as it was before its first move.
    pub(crate) fn restarted(&self) -> Self {
        Self::at(self.rules, self.start)
    }

    /// A game from stones that were set up, each of which must have a liberty.
    pub(crate) fn set_up(rules: Go, board: Board<WIDE>, mover: Side) -> Result<Self, Invalid> {
        let smothered: Bits<WIDE> =
            Side::BOTH.into_iter().map(|side| board.smothered(side, board.area)).collect();
        match smothered.vertices().next() {
            Some(stone) => Err(Invalid::new(format!("the stone at {stone} has no liberty"))),
            None => Ok(Self::new(rules, board, mover)),
        }
    }

    /// Reads what [`Position`] writes.
    pub(crate) fn parse(rules: Go, text: &str) -> Result<Self, Invalid> {
        let mut words = text.split_whitespace();
        let board = parse_diagram(words.next().unwrap_or_default(), rules.size)?;
        let mover = words.next().unwrap_or_default();
        let mover = (Side::BOTH.into_iter())
            .find(|&side| colour_name(side).eq_ignore_ascii_case(mover))
            .ok_or_else(|| Invalid::new("the board must be followed by `black` or `white`"))?;
        let mut start = Self::set_up(rules, board, mover)?.start;
        for word in words {
            let ko = word.strip_prefix("ko=").and_then(|it| Vertex::parse(it, rules.size).ok());
            match (word, ko.map(Bits::<WIDE>::point)) {
                ("cleanup", _) => start.cleanup = true,
                ("pass", _) if start.passes <= u8::from(start.cleanup) => start.passes += 1,
                (_, Some(ko)) if board.empty().has(ko) => start.board.ko = Some(ko),
                _ => {
                    return Err(Invalid::new(format!("unexpected {} in a position", quoted(word))));
                }
            }
        }
        Ok(Self::at(rules, start))
    }

    /// The board after the mover's stone, or the rule that it breaks.
    fn board_after(&self, point: Point) -> Result<Board<WIDE>, &'static str> {
        let Position { mut board, mover, .. } = self.now;
        if !board.empty().has(point) {
            return Err("the point is occupied");
        }
        if board.ko == Some(point) {
            return Err("it retakes a ko at once");
        }
        let smothered = board.place(mover, point);
        match smothered.len() {
            0 => {}
            1 => return Err("suicide of a single stone"),
            _ if self.rules.suicide => board.set(smothered, None),
            _ => return Err("suicide of several stones"),
        }
        if self.used.has(point) || !smothered.is_empty() {
            let hash = board.hash();
            let mut movers = self.history.iter().filter(|it| it.0 == hash).map(|it| it.1);
            match self.rules.ko {
                Ko::Positional if movers.next().is_some() => {
                    return Err("it repeats a position (positional superko)");
                }
                Ko::Situational if movers.any(|earlier| earlier != mover) => {
                    return Err("it repeats a position (situational superko)");
                }
                _ => {}
            }
        }
        Ok(board)
    }

    pub(crate) fn legal_points(&self) -> Bits<WIDE> {
        let empty = self.now.board.empty();
        let plain = (empty & empty.beside()) - self.used - self.now.board.ko.into_iter().collect();
        plain | (empty - plain).points().filter(|&point| self.board_after(point).is_ok()).collect()
    }

    pub(crate) fn play(&mut self, mv: Move) -> Result<(), MoveError> {
        let illegal = |rule: &str| MoveError::Illegal(rule.to_owned());
        if self.is_over() {
            return Err(illegal("the game is over"));
        }
        match mv {
            Move::Stone(vertex) => {
                if !vertex.is_within(self.rules.size) {
                    return Err(off_the_board());
                }
                let point = Bits::<WIDE>::point(vertex);
                self.now.board = self.board_after(point).map_err(illegal)?;
                self.now.passes = 0;
                self.used |= Bits::single(point);
            }
            Move::Pass => {
                self.now.board.ko = None;
                self.now.passes += 1;
                if self.now.passes == 2 && !self.now.cleanup {
                    (self.now.passes, self.now.cleanup) = (0, true);
                    self.agreement_at = Some(self.moves.len() + 1);
                }
            }
        }
        self.now.mover = self.now.mover.opponent();
        self.moves.push(mv);
        self.history.push((self.now.board.hash(), self.now.mover));
        Ok(())
    }

    pub(crate) fn is_over(&self) -> bool {
        self.now.passes == 2 || self.moves.len() >= self.rules.max_moves
    }

    /// The result of a game that was played out, so that every stone counts as alive.
    pub(crate) fn outcome(&self) -> Option<Outcome> {
        let reason = match self.now.passes {
            2 => "counted after playing on",
            _ => "counted at the move limit",
        };
        self.is_over().then(|| Outcome::by_margin(self.margin_without(Bits::EMPTY), reason))
    }

    /// The last move and the one before it, where they were stones.
    pub(crate) fn recent(&self) -> [Option<Vertex>; 2] {
        let mut latest = self.moves.iter().rev().map(|mv| mv.vertex());
        [latest.next().flatten(), latest.next().flatten()]
    }
}

fn parse_diagram(text: &str, size: usize) -> Result<Board<WIDE>, Invalid> {
    let rows: Vec<&str> = text.split('/').collect();
    if rows.len() != size || rows.iter().any(|row| row.chars().count() != size) {
        return Err(Invalid::new(format!("the board must have {size} rows of {size} points")));
    }
    let mut board = Board::new(size);
    for (vertex, symbol) in Vertex::all(size).zip(rows.concat().chars()) {
        let stone = match symbol.to_ascii_uppercase() {
            'X' => Some(Side::First),
            'O' => Some(Side::Second),
            '.' => None,
            _ => return Err(Invalid::new(format!("the point {vertex} must be `X`, `O` or `.`"))),
        };
        board.set(Bits::single(Bits::<WIDE>::point(vertex)), stone);
    }
    Ok(board)
}

/// The state as bots in other languages see it.
#[derive(PartialEq, Serialize, Deserialize)]
struct Json {
    rules: Go,
    board: Vec<String>,
    to_move: String,
    cleanup: bool,
    start: String,
    moves: Vec<String>,
}

impl From<State> for Json {
    fn from(state: State) -> Self {
        Self {
            rules: state.rules,
            board: state.now.board.diagram(),
            to_move: colour_name(state.now.mover).to_owned(),
            cleanup: state.now.cleanup,
            start: state.start.to_string(),
            moves: state.moves.iter().map(Move::to_string).collect(),
        }
    }
}

impl TryFrom<Json> for State {
    type Error = Invalid;

    fn try_from(json: Json) -> Result<Self, Invalid> {
        let Go { size, komi, handicap, max_moves, .. } = json.rules;
        let counts = [("size", size), ("handicap", handicap), ("max_moves", max_moves)];
        let counts = counts.map(|(name, count)| (name, Value::Integer(count as i64)));
        Go::with(&counts.into_iter().chain([("komi", Value::Real(komi))]).collect::<Options>())?;
        let mut state = Self::parse(json.rules, &json.start)?;
        for (number, text) in (1..).zip(&json.moves) {
            Move::parse(text, size).and_then(|mv| state.play(mv)).map_err(|error| {
                Invalid::new(format!("move {number}, {}, is {error}", quoted(text)))
            })?;
        }
        if Json::from(state.clone()) == json {
            Ok(state)
        } else {
            Err(Invalid::new("`board`, `to_move` and `cleanup` must follow from `moves`"))
        }
    }
}
