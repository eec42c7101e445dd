//! The rules of KRK as a contest: how many moves White needs.

use cozy_chess::{Board, CastleRights, Color};
use joust_core::text::quoted;
use joust_core::{
    Capabilities, Counters, Dialects, Game, Invalid, Measure, MoveError, Opening, OptionSpec,
    Options, Outcome, Picture, ScoreScale, Side, Turn,
};
use serde::{Deserialize, Serialize};

use super::table::{starts, table};
use super::{FIFTY, MAX_MOVES};
use crate::chess::{PAWNS, capabilities};
use crate::endgame::material::Material;
use crate::endgame::placement::Placement;
use crate::replay::OnChessboard;
use crate::{Move, Position, fen, san};

const STANDARD_START: &str = "8/8/8/4k3/8/8/8/R3K3 w - - 0 1";

/// White's king and rook against the black king. Neither repetition nor the fifty-move rule ends
/// the game, so that slow mates can be counted.
#[derive(Clone, Copy, Debug)]
pub struct Krk {
    max_moves: u32,
}

/// A game of KRK in progress.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "Unchecked")]
pub struct Ending {
    #[serde(flatten)]
    pub(super) position: Position,
    white_moves: u32,
}

#[derive(Deserialize)]
struct Unchecked {
    #[serde(flatten)]
    position: Position,
    #[serde(default)]
    white_moves: u32,
}

impl TryFrom<Unchecked> for Ending {
    type Error = Invalid;

    fn try_from(Unchecked { position, white_moves }: Unchecked) -> Result<Self, Invalid> {
        let board = &position.board;
        let cause = if !Placement::of(board).is_ok_and(|it| it.material == Material::KRK) {
            "the material must be White's king and rook against Black's king"
        } else if *board.castle_rights(Color::White) != CastleRights::EMPTY {
            "the table knows no castling, so the rights must be `-`"
        } else {
            return Ok(Self { position, white_moves });
        };
        Err(Invalid::new(format!("{} is not a KRK position: {cause}", quoted(&fen::write(board)))))
    }
}

pub(super) fn max_moves_option() -> OptionSpec {
    let help = "White's moves before the game is drawn, and what any draw counts as";
    OptionSpec::integer("max_moves", MAX_MOVES, FIFTY.into()..=1000, help)
}

impl Krk {
    fn outcome(&self, state: &Ending) -> Option<Outcome> {
        let board = &state.position.board;
        let (winner, moves, reason) = match state.position.can_move {
            false if board.checkers().is_empty() => (None, self.max_moves, "stalemate"),
            false => (Some(Side::First), state.white_moves, "checkmate"),
            true if state.position.lacks_material() => (None, self.max_moves, "rook captured"),
            true if state.white_moves >= self.max_moves => {
                (None, self.max_moves, "no mate in time")
            }
            true => return None,
        };
        Some(Outcome { winner, margin: Some(moves.into()), reason })
    }
}

impl Game for Krk {
    type State = Ending;
    type View = Ending;
    type Move = Move;

    const NAME: &'static str = "krk";
    const ABOUT: &'static str = "King and rook against king: who mates in fewer moves";
    const SIDES: [&'static str; 2] = ["White", "Black"];
    const MARGIN_UNIT: Option<&'static str> = Some("moves");

    fn settings() -> Vec<OptionSpec> {
        vec![max_moves_option()]
    }

    fn new(settings: &Options) -> Result<Self, Invalid> {
        Ok(Self { max_moves: settings.integer("max_moves") as u32 })
    }

    fn start(&self, position: Option<&str>) -> Result<Ending, Invalid> {
        let position =
            Position::new(fen::read(position.unwrap_or(STANDARD_START), self.variant())?);
        Unchecked { position, white_moves: 0 }.try_into()
    }

    fn position(&self, state: &Ending) -> String {
        fen::write(&state.position.board)
    }

    fn turn(&self, state: &Ending) -> Turn {
        self.outcome(state).map_or(Turn::Seat(state.position.mover().index()), Turn::Over)
    }

    fn view(&self, state: &Ending, _seat: usize) -> Ending {
        state.clone()
    }

    fn legal_moves(&self, view: &Ending) -> Vec<Move> {
        self.outcome(view).map_or_else(|| view.position.moves(), |_| Vec::new())
    }

    fn play(&self, state: &mut Ending, mv: Move) -> Result<(), MoveError> {
        state.position.play(mv)?;
        state.white_moves += u32::from(state.position.mover() == Side::Second);
        Ok(())
    }

    fn parse_move(&self, view: &Ending, text: &str) -> Result<Move, MoveError> {
        Move::parse(&view.position.board, text, self.variant())
    }

    fn describe_move(&self, state: &Ending, mv: Move) -> String {
        san::describe(&state.position.board, mv)
    }

    fn counters(&self, state: &Ending) -> Option<Counters> {
        Some(state.position.counters())
    }

    fn format_move(&self, mv: Move) -> String {
        mv.to_string()
    }

    fn book(&self) -> Vec<Opening> {
        let placements: Vec<Placement> = table().black_to_move().collect();
        let opening = |class| {
            let board = placements[class as usize].board(Color::Black);
            Opening { start: Some(fen::write(&board)), moves: Vec::new() }
        };
        starts().map(opening).collect()
    }

    fn duplicate_margin(&self, [own, opponents]: [f64; 2]) -> Option<f64> {
        Some(opponents - own)
    }

    fn measures(&self, start: &Ending, end: &Ending) -> Vec<Measure> {
        let optimal = table().moves_to_mate(&start.position.board);
        let Some((optimal, Outcome { winner, margin: Some(margin), .. })) =
            optimal.zip(self.outcome(end))
        else {
            return Vec::new();
        };
        let moves = margin - f64::from(start.white_moves);
        let late = winner.is_none() || moves > f64::from(FIFTY);
        [("excess moves", moves - f64::from(optimal)), ("not mated in 50", f64::from(late))]
            .map(|(name, value)| Measure { name: name.to_owned(), side: Side::First, value })
            .into()
    }

    fn picture(&self, state: &Ending) -> Option<Picture> {
        let status =
            self.outcome(state).map_or_else(|| state.position.prompt(), |it| it.reason.to_owned());
        Some(state.position.picture(format!("{status}; White's moves: {}", state.white_moves)))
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

impl OnChessboard for Krk {
    fn board(state: &Ending) -> &Board {
        &state.position.board
    }
}
