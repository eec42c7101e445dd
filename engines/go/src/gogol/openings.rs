//! `joust openings go`: random stones that leave neither side ahead.

use joust_core::archive::{Annotations, Tags};
use joust_core::openings::{BookMaker, Candidate};
use joust_core::{
    Bot, Briefing, Findings, Game, GameRecord, Invalid, Limit, Observer, OptionSpec, Options,
    RecordedMove, Request, Seed, Side, Tool, ToolCall, ToolKind,
};

use super::search::GogolSearch;
use crate::rules::Go;
use crate::sgf;
use crate::state::State;
use crate::vertex::{Move, Vertex};

/// The settings of the game that the tool takes.
const SETTINGS: [&str; 2] = ["size", "komi"];

pub(crate) fn tool() -> Tool {
    let own = [
        OptionSpec::integer("count", 200, 1..=1_000_000, "The openings to find"),
        OptionSpec::integer("plies", 4, 1..=8, "The moves in each"),
        OptionSpec::integer("playouts", 1000, 10..=10_000_000, "The search that judges them"),
        OptionSpec::real("margin", 1.5, 0.1..=361.0, "The largest lead allowed, in points"),
        super::weights_option(),
    ];
    let settings = Go::settings().into_iter().filter(|it| SETTINGS.contains(&it.name.as_str()));
    Tool {
        kind: ToolKind::Openings,
        name: "go",
        about: "Makes a book of distinct random openings that a search finds balanced",
        inputs: None,
        product: Some("go-openings.sgf"),
        options: own.into_iter().chain(settings).chain([OptionSpec::seed()]).collect(),
        run,
    }
}

fn run(call: &ToolCall, observer: &dyn Observer) -> Result<Findings, Invalid> {
    let mut settings = Options::default();
    for (name, value) in call.options.iter() {
        match name {
            "plies" => settings.set("random_moves", value.clone()),
            _ if SETTINGS.contains(&name) => settings.set(name, value.clone()),
            _ => {}
        }
    }
    Maker { rules: Go::with(&settings)?, options: &call.options }.make_book(call, observer)
}

struct Maker<'a> {
    rules: Go,
    options: &'a Options,
}

impl BookMaker for Maker<'_> {
    type Position = State;
    type Judge = GogolSearch;

    const UNIT: &'static str = "points";
    const BATCH: u64 = 32;

    fn draw(&self, seed: Seed) -> Option<Candidate<State>> {
        let opening = self.rules.deal(seed)?;
        let mut state = self.rules.standard_start();
        for text in &opening.moves {
            state.play(Move::parse(text, self.rules.size).ok()?).ok()?;
        }
        let moves = opening.moves.into_iter().map(RecordedMove::bare).collect();
        let game = GameRecord { moves, ..GameRecord::default() };
        let record = sgf::write(&self.rules, &game, &Tags::new(), &Annotations::default()).ok()?;
        Some(Candidate { key: key(&state), position: state, record: record.replace('\n', "") })
    }

    fn judge(&self) -> Result<GogolSearch, Invalid> {
        GogolSearch::new(self.options)
    }

    fn is_balanced(&self, bot: &mut GogolSearch, state: &State, margin: f64) -> bool {
        bot.new_game(&Briefing::new(Seed(key(state)), 0, None));
        let limit = Limit::nodes(self.options.integer("playouts") as u64);
        let verdict = bot.search(state, &Request::new(limit));
        verdict.margin.is_some_and(|lead| lead.abs() <= margin)
    }
}

/// A hash of the stones that is the same under all eight symmetries of the board.
fn key(state: &State) -> u64 {
    let last = state.rules.size as u8 - 1;
    let under = |symmetry: u8| {
        let mut hash = 0;
        for side in Side::BOTH {
            for Vertex { column, row } in state.now.board.stones(side).vertices() {
                let x = if symmetry & 1 == 0 { column } else { last - column };
                let y = if symmetry & 2 == 0 { row } else { last - row };
                let [x, y] = if symmetry & 4 == 0 { [x, y] } else { [y, x] };
                hash ^= Seed(side.index() as u64).numbered(x.into()).numbered(y.into()).0;
            }
        }
        hash
    };
    (0..8).map(under).fold(u64::MAX, u64::min)
}
