//! The rules of chess and Chess960.

use std::path::PathBuf;
use std::sync::Arc;

use cozy_chess::Board;
use joust_core::archive::Reading;
use joust_core::openings::OpeningGenerator;
use joust_core::{
    Capabilities, ClockTags, Counters, Dialects, Game, Invalid, MoveError, Opening, OptionSpec,
    Options, Outcome, Picture, ScoreScale, Seed, Side, Tablebases, Turn,
};

use crate::replay::OnChessboard;
use crate::variant::{self, Starts, Variant};
use crate::{Move, Position, epd, fen, generator, san};

const BOOK: &str = include_str!("../data/book.txt");

pub(crate) const PAWNS: ScoreScale = ScoreScale::new("pawns", 1.5, 50.0);

/// What the harness does for every game on a chessboard.
pub(crate) fn capabilities(variant: Variant) -> Capabilities {
    Capabilities {
        annotated: Some(ClockTags::TimeControl),
        collapses: true,
        perfect_information: true,
        chess960: variant == Variant::Chess960,
        ..Capabilities::default()
    }
}

/// Standard chess or Chess960. Draws that a player could claim end the game at once.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Chess {
    starts: Starts,
}

impl Game for Chess {
    type State = Position;
    type View = Position;
    type Move = Move;

    const NAME: &'static str = "chess";
    const ABOUT: &'static str = "Chess and Chess960, for UCI and XBoard engines";
    const SIDES: [&'static str; 2] = ["White", "Black"];

    fn settings() -> Vec<OptionSpec> {
        vec![Starts::setting()]
    }

    fn new(settings: &Options) -> Result<Self, Invalid> {
        Ok(Self { starts: Starts::of(settings) })
    }

    fn start(&self, position: Option<&str>) -> Result<Position, Invalid> {
        let read = |text| fen::read(text, self.variant());
        position.map_or_else(|| Ok(Board::startpos()), read).map(Position::new)
    }

    fn position(&self, state: &Position) -> String {
        fen::write(&state.board)
    }

    fn turn(&self, state: &Position) -> Turn {
        let (winner, reason) = match state.can_move {
            false if state.board.checkers().is_empty() => (None, "stalemate"),
            false => (Some(state.mover().opponent()), "checkmate"),
            true if state.lacks_material() => (None, "insufficient material"),
            true if state.board.halfmove_clock() >= fen::FIFTY_MOVES => (None, "fifty-move rule"),
            true if state.repetitions >= 2 => (None, "threefold repetition"),
            true => return Turn::Seat(state.mover().index()),
        };
        Turn::Over(Outcome { winner, margin: None, reason })
    }

    fn view(&self, state: &Position, _seat: usize) -> Position {
        state.clone()
    }

    fn check_view(&self, view: &Position) -> Result<(), Invalid> {
        fen::read(&fen::write(&view.board), self.variant()).map(drop)
    }

    fn legal_moves(&self, view: &Position) -> Vec<Move> {
        let mut moves =
            if matches!(self.turn(view), Turn::Over(_)) { Vec::new() } else { view.moves() };
        if self.variant() == Variant::Chess960 {
            moves.iter_mut().for_each(|mv| *mv = mv.onto_rook(&view.board));
        }
        moves
    }

    fn play(&self, state: &mut Position, mv: Move) -> Result<(), MoveError> {
        state.play(mv)
    }

    fn parse_move(&self, view: &Position, text: &str) -> Result<Move, MoveError> {
        Move::parse(&view.board, text, self.variant())
    }

    fn format_move(&self, mv: Move) -> String {
        mv.text()
    }

    fn describe_move(&self, state: &Position, mv: Move) -> String {
        san::describe(&state.board, mv)
    }

    fn can_win(&self, state: &Position, side: Side) -> bool {
        state.can_mate(side)
    }

    fn counters(&self, state: &Position) -> Option<Counters> {
        Some(state.counters())
    }

    fn tablebases(&self, _folders: &[PathBuf]) -> Result<Arc<dyn Tablebases>, Invalid> {
        cfg_select! {
            any(target_arch = "x86_64", target_vendor = "apple") => crate::syzygy::open(_folders),
            _ => Err(Invalid::new("tablebases need an x86-64 or an Apple processor")),
        }
    }

    fn deal(&self, seed: Seed) -> Option<Opening> {
        (self.starts == Starts::Independent).then(|| variant::independent_start(seed))
    }

    fn book(&self) -> Vec<Opening> {
        if self.variant() == Variant::Chess960 {
            return variant::mirrored_starts();
        }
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

    fn opening_generator(&self) -> Option<OpeningGenerator> {
        Some(generator::of(self.variant()))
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

    fn score_scale(&self) -> Option<ScoreScale> {
        Some(PAWNS)
    }

    fn capabilities(&self) -> Capabilities {
        capabilities(self.variant())
    }
}

impl OnChessboard for Chess {
    fn board(state: &Position) -> &Board {
        &state.board
    }

    fn variant(&self) -> Variant {
        self.starts.variant()
    }
}
