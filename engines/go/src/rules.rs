//! The settings of a game of Go, and its place in the harness.

use joust_core::gtp::Remote;
use joust_core::{
    Capabilities, ClockTags, Count, Dialects, Game, Grid, GridStyle, GtpDialect, Invalid, Limit,
    MoveError, Opening, OptionSpec, Options, Outcome, Phase, Picture, Piece, ScoreScale, Seed,
    Side, Turn,
};
use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};

use crate::bits::{Bits, WIDE};
use crate::board::Board;
use crate::scoring::{Compensation, Scoring};
use crate::state::{Position, State};
use crate::vertex::{COLUMNS, Move, Vertex, colour_name, symbol};
use crate::{gtp, rule_sets};

/// Which repetitions are forbidden.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Ko {
    /// Only retaking a single stone at once.
    Simple,
    /// Any earlier arrangement of stones.
    Positional,
    /// An earlier arrangement with the same player to move.
    Situational,
}

/// The rules of Go.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Go {
    pub(crate) size: usize,
    pub(crate) komi: f64,
    pub(crate) handicap: usize,
    pub(crate) ko: Ko,
    pub(crate) suicide: bool,
    pub(crate) max_moves: usize,
    #[serde(default)]
    pub(crate) scoring: Scoring,
    #[serde(default)]
    pub(crate) compensation: Compensation,
    #[serde(skip)]
    random_moves: usize,
}

pub(crate) const MOST_MOVES: i64 = 4000;

impl Go {
    /// The rules under some settings that have not been checked yet.
    pub(crate) fn with(settings: &Options) -> Result<Self, Invalid> {
        Self::new(&settings.resolve(&Self::settings())?)
    }

    /// The handicap stones where GTP places them.
    fn handicap_stones(&self) -> Bits<WIDE> {
        let near = if self.size < 13 { 2 } else { 3 };
        let (middle, far) = (self.size / 2, self.size - 1 - near);
        let corners = [(near, near), (far, far), (near, far), (far, near)];
        let sides = [(near, middle), (far, middle), (middle, near), (middle, far)];
        let centre = (self.handicap > 4 && self.handicap % 2 == 1).then_some((middle, middle));
        let others = self.handicap - usize::from(centre.is_some());
        let places = corners.into_iter().chain(sides).take(others).chain(centre);
        places.map(|(column, row)| Bits::<WIDE>::point(Vertex::new(column, row))).collect()
    }

    pub(crate) fn standard_start(&self) -> State {
        let mut board = Board::new(self.size);
        board.set(self.handicap_stones(), Some(Side::First));
        State::new(*self, board, if self.handicap > 0 { Side::Second } else { Side::First })
    }
}

impl Game for Go {
    type State = State;
    type View = State;
    type Move = Move;

    const NAME: &'static str = "go";
    const ABOUT: &'static str = "Go by area or territory, on boards from 5x5 to 19x19";
    const SIDES: [&'static str; 2] = ["Black", "White"];
    const MARGIN_UNIT: Option<&'static str> = Some("points");

    fn settings() -> Vec<OptionSpec> {
        vec![
            OptionSpec::integer("size", 9, 5..=19, "The lines of the board"),
            OptionSpec::real("komi", 7.5, -361.0..=361.0, "The points added to White's count"),
            OptionSpec::integer(
                "handicap",
                0,
                0..=9,
                "Black stones on the star points: 0, or 2 up",
            ),
            rule_sets::shorthand(),
            OptionSpec::choice(
                "scoring",
                "area",
                &["area", "territory"],
                "What counts beside the points surrounded: stones on the board, or prisoners",
            ),
            OptionSpec::choice(
                "compensation",
                "none",
                &["none", "n", "n-1"],
                "The points that White gets for a handicap of n stones",
            ),
            OptionSpec::choice(
                "ko",
                "positional",
                &["simple", "positional", "situational"],
                "The repetitions that are forbidden: the simple ko alone, or a kind of superko",
            ),
            OptionSpec::flag("suicide", false, "Whether two or more stones may commit suicide"),
            OptionSpec::integer(
                "max_moves",
                0,
                0..=MOST_MOVES,
                "The move at which the board is counted as it stands; 0 is 8 for each point",
            ),
            OptionSpec::integer(
                "random_moves",
                3,
                0..=8,
                "The random moves, away from the edge, that open a game when there is no book",
            ),
        ]
    }

    fn new(settings: &Options) -> Result<Self, Invalid> {
        let count = |name| settings.integer(name) as usize;
        let (size, handicap) = (count("size"), count("handicap"));
        let most = match size {
            ..7 => 0,
            _ if size == 7 || size % 2 == 0 => 4,
            _ => 9,
        };
        if handicap == 1 {
            return Err(Invalid::new(
                "a `handicap` of 1 is no stone and no komi: set `komi = 0.5`",
            ));
        }
        if handicap > most {
            let reason = format!("`handicap` must be at most {most} on {size}x{size}");
            return Err(Invalid::new(reason));
        }
        Ok(Self {
            size,
            komi: settings.real("komi"),
            handicap,
            ko: match settings.text("ko") {
                "simple" => Ko::Simple,
                "situational" => Ko::Situational,
                _ => Ko::Positional,
            },
            suicide: settings.flag("suicide"),
            max_moves: Some(count("max_moves")).filter(|&it| it > 0).unwrap_or(8 * size * size),
            scoring: match settings.text("scoring") {
                "territory" => Scoring::Territory,
                _ => Scoring::Area,
            },
            compensation: match settings.text("compensation") {
                "n" => Compensation::EachStone,
                "n-1" => Compensation::AllButOne,
                _ => Compensation::None,
            },
            random_moves: count("random_moves"),
        })
    }

    fn start(&self, position: Option<&str>) -> Result<State, Invalid> {
        position.map_or_else(|| Ok(self.standard_start()), |text| State::parse(*self, text))
    }

    fn position(&self, state: &State) -> String {
        state.now.to_string()
    }

    fn turn(&self, state: &State) -> Turn {
        state.outcome().map_or(Turn::Seat(state.now.mover.index()), Turn::Over)
    }

    fn view(&self, state: &State, _seat: usize) -> State {
        state.clone()
    }

    fn check_view(&self, view: &State) -> Result<(), Invalid> {
        let fits = view.rules == Self { random_moves: view.rules.random_moves, ..*self };
        fits.then_some(()).ok_or_else(|| Invalid::new("the view's `rules` are not the game's"))
    }

    fn legal_moves(&self, view: &State) -> Vec<Move> {
        if view.is_over() {
            return Vec::new();
        }
        view.legal_points().vertices().map(Move::Stone).chain([Move::Pass]).collect()
    }

    fn play(&self, state: &mut State, mv: Move) -> Result<(), MoveError> {
        state.play(mv)
    }

    fn parse_move(&self, _view: &State, text: &str) -> Result<Move, MoveError> {
        Move::parse(text, self.size)
    }

    fn format_move(&self, mv: Move) -> String {
        mv.to_string()
    }

    fn phase(&self, state: &State) -> Phase {
        match (state.now.cleanup, state.agreement_at == Some(state.moves.len())) {
            (false, _) => Phase::Play,
            (true, true) => Phase::Agreement,
            (true, false) => Phase::Cleanup,
        }
    }

    fn count(&self, state: &State, dead: &[Move]) -> Option<Count> {
        let board = &state.now.board;
        let string = |mv: &Move| {
            let vertex = mv.vertex().filter(|it| it.is_within(self.size))?;
            Some(board.string(board.stone_at(vertex)?, Bits::<WIDE>::point(vertex)))
        };
        let dead: Bits<WIDE> = dead.iter().map(string).collect::<Option<_>>()?;
        Some(Count {
            dead: dead.vertices().map(|it| it.to_string()).collect(),
            outcome: Outcome::by_margin(state.margin_without(dead), "counted by agreement"),
        })
    }

    fn stones(&self, state: &State) -> Option<Vec<(Side, Move)>> {
        let Position { board, mover, passes, cleanup } = state.now;
        let of = |side| board.stones(side).vertices().map(move |it| (side, Move::Stone(it)));
        // The mover's come first, so that the last stone is the opponent's.
        let stones = of(mover).chain(of(mover.opponent()));
        (board.ko.is_none() && passes == 0 && !cleanup).then(|| stones.collect())
    }

    fn tell_rules(&self, state: &State, engine: &mut dyn Remote) {
        gtp::tell_rules(state, engine);
    }

    fn default_limit(&self) -> Limit {
        Limit::nodes(1000)
    }

    fn deal(&self, seed: Seed) -> Option<Opening> {
        let lines = if self.size < 9 { 1..=4 } else { 2..=4 };
        let mut places: Vec<Vertex> = Vertex::all(self.size)
            .filter(|vertex| vertex.heights(self.size).iter().all(|it| lines.contains(it)))
            .collect();
        places.shuffle(&mut seed.generator());
        let mut state = self.standard_start();
        let played = places.into_iter().map(Move::Stone).filter(|&mv| state.play(mv).is_ok());
        let count = self.random_moves.min(self.max_moves - 1);
        let moves = played.take(count).map(|mv| mv.to_string()).collect();
        (count > 0).then_some(Opening { start: None, moves })
    }

    fn score_scale(&self) -> Option<ScoreScale> {
        Some(ScoreScale::new("points", 10.0, (self.size * self.size) as f64 + self.komi.abs()))
    }

    fn picture(&self, state: &State) -> Option<Picture> {
        let piece = |side| Piece { side, symbol: symbol(Some(side)) };
        let board = &state.now.board;
        let status = match state.outcome() {
            Some(outcome) => outcome.reason.to_owned(),
            None => format!("{} to move", colour_name(state.now.mover)),
        };
        Some(Picture::Grid(Grid {
            style: GridStyle::Stones,
            columns: COLUMNS[..self.size].iter().map(|&it| char::from(it).to_string()).collect(),
            rows: (1..=self.size).rev().map(|row| row.to_string()).collect(),
            cells: Vertex::all(self.size).map(|at| board.stone_at(at).map(piece)).collect(),
            caption: format!("Komi {}, {status}", self.komi),
        }))
    }

    fn dialects(&self) -> Dialects {
        let gtp = GtpDialect { board_size: self.size as u32, komi: Some(self.komi) };
        Dialects { gtp: Some(gtp), ..Dialects::default() }
    }

    fn capabilities(&self) -> Capabilities {
        Capabilities {
            annotated: Some(ClockTags::MainTime),
            nodes_in_records: true,
            perfect_information: true,
            ..Capabilities::default()
        }
    }
}
