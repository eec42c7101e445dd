//! The rules of a two-sided game.

use std::fmt::Debug;
use std::path::PathBuf;
use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::openings::OpeningGenerator;
use crate::{
    Capabilities, Counters, Invalid, Limit, MoveError, OptionSpec, Options, Picture, Question,
    Seed, Settlement, Tablebases, agreement, gtp,
};

pub(crate) const DEFAULT_NODES: u64 = 100_000;
pub(crate) const NO_TABLEBASES: &str = "this game has no tablebases";

/// One of the two sides. An engine plays a side, with one bot instance for each of its seats.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Side {
    /// Black in Othello and Go, White in chess, X, or declarer.
    First,
    /// Its opponent.
    Second,
}

impl Side {
    /// Both sides, in order.
    pub const BOTH: [Self; 2] = [Self::First, Self::Second];

    /// The other side.
    #[must_use]
    pub fn opponent(self) -> Self {
        match self {
            Self::First => Self::Second,
            Self::Second => Self::First,
        }
    }

    /// The first side's score in a game with this winner, or with none.
    pub fn score_of(winner: Option<Self>) -> f64 {
        winner.map_or(0.5, |side| f64::from(side == Self::First))
    }

    /// 0 for the first side and 1 for the second.
    pub fn index(self) -> usize {
        self as usize
    }
}

/// What happens next in a game.
#[derive(Clone, Debug, PartialEq)]
pub enum Turn {
    /// The seat with this index in [`Game::SEATS`] moves.
    Seat(usize),
    /// The game is over.
    Over(Outcome),
}

/// How a game ended by its rules.
#[derive(Clone, Debug, PartialEq)]
pub struct Outcome {
    /// The winner, or `None` for a draw.
    pub winner: Option<Side>,
    /// The first side's margin in [`Game::MARGIN_UNIT`], where the game has one.
    pub margin: Option<f64>,
    /// The rule that ended the game, such as `checkmate`.
    pub reason: &'static str,
}

impl Outcome {
    /// An outcome whose winner follows from the sign of the first side's margin.
    pub fn by_margin(margin: f64, reason: &'static str) -> Self {
        let winner = if margin > 0.0 {
            Some(Side::First)
        } else if margin < 0.0 {
            Some(Side::Second)
        } else {
            None
        };
        Self { winner, margin: Some(margin), reason }
    }
}

/// How near its count a game is, where dead stones are taken off by agreement.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    /// Ordinary play.
    Play,
    /// Play has just stopped. It ends here if both sides name the same dead stones.
    Agreement,
    /// There was no agreement, so dead stones have to be captured.
    Cleanup,
}

/// A game counted with some stones taken off as dead.
#[derive(Clone, Debug, PartialEq)]
pub struct Count {
    /// The points of those stones, in one form and order however they were named.
    pub dead: Vec<String>,
    /// The result, if both sides agree.
    pub outcome: Outcome,
}

/// A figure about one side's play in one game. The standings show each engine's mean.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Measure {
    /// The column's heading.
    pub name: String,
    /// The side that it describes.
    pub side: Side,
    /// The figure.
    pub value: f64,
}

/// The unit and size of engines' scores, by which a threshold in the wrong unit is noticed.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ScoreScale {
    /// The unit, in the plural.
    pub unit: &'static str,
    /// The largest score that anyone would take for a level game.
    pub level: f64,
    /// The largest that an evaluation reaches, short of a mate.
    pub largest: f64,
}

impl ScoreScale {
    /// A scale with these fields.
    pub const fn new(unit: &'static str, level: f64, largest: f64) -> Self {
        Self { unit, level, largest }
    }
}

/// Where a game begins: a position and the moves already played from it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Opening {
    /// The position as [`Game::position`] writes it, or `None` for the standard one.
    pub start: Option<String>,
    /// The moves as [`Game::format_move`] writes them, passes included.
    pub moves: Vec<String>,
}

/// The game-specific engine protocols that fit a game. Every game speaks JSON lines.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Dialects {
    /// Positions are FEN, moves are long algebraic, the first side is White and scores are pawns.
    pub uci: bool,
    /// Moves are GTP vertices, and the first side is Black.
    pub gtp: Option<GtpDialect>,
    /// The game has a `ggf` format, and moves are squares or `pass`.
    pub nboard: bool,
}

/// What GTP needs to know of a game.
#[derive(Clone, Debug, PartialEq)]
pub struct GtpDialect {
    /// The argument of `boardsize`.
    pub board_size: u32,
    /// The argument of `komi`, where the game has one.
    pub komi: Option<f64>,
}

/// The rules of a game, with its settings applied.
pub trait Game: Clone + Send + Sync + 'static {
    /// Everything about a game in progress, hidden cards included.
    type State: Clone + Send;
    /// What one seat can see. Where nothing is hidden this is `State`. Its JSON form is part of
    /// the JSON-lines protocol, and reading it must refuse what the rules cannot handle.
    type View: Serialize + DeserializeOwned + Send;
    /// A move.
    type Move: Copy + Eq + Debug + Send;

    /// The `kind` in a tournament file.
    const NAME: &'static str;
    /// One line for `joust list`.
    const ABOUT: &'static str;
    /// What the two sides are called.
    const SIDES: [&'static str; 2];
    /// The side of each seat.
    const SEATS: &'static [Side] = &Side::BOTH;
    /// The unit of margins, in the plural, where the game has them.
    const MARGIN_UNIT: Option<&'static str> = None;
    /// The unit of [`Game::duplicate_margin`].
    const DUPLICATE_UNIT: Option<&'static str> = Self::MARGIN_UNIT;

    /// The other keys of a tournament file's `[game]` table.
    fn settings() -> Vec<OptionSpec> {
        Vec::new()
    }

    /// The rules under checked settings, with defaults filled in.
    fn new(settings: &Options) -> Result<Self, Invalid>;

    /// The state at a position as [`Game::position`] writes it, or at the standard one.
    fn start(&self, position: Option<&str>) -> Result<Self::State, Invalid>;

    /// The position as one line of text. Equal positions give equal text.
    fn position(&self, state: &Self::State) -> String;

    /// Who moves, or how the game ended.
    fn turn(&self, state: &Self::State) -> Turn;

    /// What a seat can see.
    fn view(&self, state: &Self::State, seat: usize) -> Self::View;

    /// Refuses a view from outside that is sound in itself but does not fit these settings.
    fn check_view(&self, _view: &Self::View) -> Result<(), Invalid> {
        Ok(())
    }

    /// The moves open to the seat whose turn and view it is, in a fixed order.
    /// Empty only when the game is over.
    fn legal_moves(&self, view: &Self::View) -> Vec<Self::Move>;

    /// Plays a move in an unfinished game, or names the rule broken and changes nothing.
    fn play(&self, state: &mut Self::State, mv: Self::Move) -> Result<(), MoveError>;

    /// Reads a move in either letter case. The view resolves notation that depends on the position.
    fn parse_move(&self, view: &Self::View, text: &str) -> Result<Self::Move, MoveError>;

    /// Writes a move in its one standard form, which has no white space.
    fn format_move(&self, mv: Self::Move) -> String;

    /// Writes a legal move as people do, where that depends on the position.
    fn describe_move(&self, _state: &Self::State, mv: Self::Move) -> String {
        self.format_move(mv)
    }

    /// Whether any moves could still win the game for a side. If not, it cannot win on time.
    fn can_win(&self, _state: &Self::State, _side: Side) -> bool {
        true
    }

    /// The move counters, in a game whose positions have them.
    fn counters(&self, _state: &Self::State) -> Option<Counters> {
        None
    }

    /// Opens the endgame tables in these folders.
    fn tablebases(&self, _folders: &[PathBuf]) -> Result<Arc<dyn Tablebases>, Invalid> {
        Err(Invalid::new(NO_TABLEBASES))
    }

    /// A move that the referee plays without asking or telling anyone, such as Othello's pass.
    fn forced_move(&self, _state: &Self::State) -> Option<Self::Move> {
        None
    }

    /// The phase of an unfinished game.
    fn phase(&self, _state: &Self::State) -> Phase {
        Phase::Play
    }

    /// Counts the position without these stones, each named by the move on its point.
    /// `None` if one of them is no stone, or if the game is not counted in this way.
    fn count(&self, _state: &Self::State, _dead: &[Self::Move]) -> Option<Count> {
        None
    }

    /// The moves that put the position's stones on an empty board, in a game that lets either
    /// side move at any time over GTP. `None` if the position holds more than they can say.
    fn stones(&self, _state: &Self::State) -> Option<Vec<(Side, Self::Move)>> {
        None
    }

    /// What every seat is asked before the next move, if the game can end here by agreement.
    /// After one failure to agree, the referee does not ask again.
    fn question(&self, state: &Self::State) -> Option<Question> {
        agreement::ask_for_dead_stones(self, state)
    }

    /// How the game ends if this answer to its question is agreed. `None` if it is no valid answer.
    fn settle(&self, state: &Self::State, answer: &[Self::Move]) -> Option<Settlement> {
        self.count(state, answer).map(|count| Settlement::new(count.dead, count.outcome))
    }

    /// The game's own GTP commands. The default follows from [`Game::stones`], [`Game::phase`]
    /// and [`Game::count`], and adds nothing for a game without them.
    fn gtp_extension(&self) -> &'static dyn gtp::Extension {
        &gtp::Stones
    }

    /// Tells an outside GTP engine what it needs to know of the rules. This is called with the
    /// start while the engine's board is clear, and again if play goes on after a disagreement.
    fn tell_rules(&self, _state: &Self::State, _engine: &mut dyn gtp::Remote) {}

    /// The limit for engines that a tournament file gives none.
    fn default_limit(&self) -> Limit {
        Limit::nodes(DEFAULT_NODES)
    }

    /// The scale of engines' scores, where the game has a usual one.
    fn score_scale(&self) -> Option<ScoreScale> {
        None
    }

    /// The built-in book, for a tournament that names none.
    fn book(&self) -> Vec<Opening> {
        vec![Opening::default()]
    }

    /// What makes further openings after the built-in book's lines. Without it, they start again.
    fn opening_generator(&self) -> Option<OpeningGenerator> {
        None
    }

    /// A new opening, for a game that deals them in place of a built-in book.
    fn deal(&self, _seed: Seed) -> Option<Opening> {
        None
    }

    /// The opening that a record in a book file stands for.
    fn opening_from(&self, recorded: Opening) -> Result<Opening, Invalid> {
        Ok(recorded)
    }

    /// For duplicate games: given the first side's margins in the two games of a pair, by how much
    /// the engine that had that side in the first game won the pair. `None` lets each game count
    /// by itself.
    fn duplicate_margin(&self, _margins: [f64; 2]) -> Option<f64> {
        None
    }

    /// Figures about a game that went from `start` to its end by the rules.
    fn measures(&self, _start: &Self::State, _end: &Self::State) -> Vec<Measure> {
        Vec::new()
    }

    /// How the position is drawn. Without a picture, [`Game::position`] is shown.
    fn picture(&self, _state: &Self::State) -> Option<Picture> {
        None
    }

    /// The engine protocols that fit.
    fn dialects(&self) -> Dialects {
        Dialects::default()
    }

    /// What else the harness is to do for this game.
    fn capabilities(&self) -> Capabilities {
        Capabilities::default()
    }
}
