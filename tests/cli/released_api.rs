//! The Rust that commit 04d41ba documents still compiles: its examples, and the names in its
//! `docs/extending.md` with their signatures. The compiler is the check, so nothing here is called.
#![expect(dead_code)]

use std::error::Error;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use joust::joust_core::archive::ArchiveFormat;
use joust::joust_core::{
    Bot, BotSpec, Briefing, Count, Decision, Detail, Dialects, Findings, Format, Game, GameRecord,
    GtpDialect, Invalid, Limit, Measure, Memory, Observer, Opening, OptionSpec, Options, Package,
    Phase, Picture, Question, Request, Review, Seed, Settlement, Side, Sink, Table, Tool, ToolCall,
    ToolKind, conformance, gtp,
};
use joust::{Plan, Registry, Run, Summary};
use joust_othello::Othello;
use joust_search::alphabeta::players::{self, Engine, Searcher};
use joust_search::alphabeta::{Calibration, Cuts, Domain, Open, OpenEnded};

#[rustfmt::skip]
#[path = "../fixtures/04d41ba/examples/library.rs"]
mod library;
#[rustfmt::skip]
#[path = "../fixtures/04d41ba/examples/nim.rs"]
mod nim;

fn running_tournaments() -> Result<(), Box<dyn Error>> {
    let plan = Plan::from_file(&Registry::builtin(), "match.toml", &[])?;
    let summary = Run::new(plan).folder("logs/match").play()?;
    println!("{:?}", summary.figures.pairings[0].elo);

    let stored = Summary::read(&Registry::builtin(), "logs/match")?;
    println!("{stored}{}", serde_json::to_string(&stored)?);
    Ok(())
}

/// It overrides every method that the manual names.
struct Learner;

impl<G: Game, Sees> Bot<G, Sees> for Learner {
    fn new_game(&mut self, briefing: &Briefing) {
        let _: Seed = briefing.seed;
    }

    fn choose(&mut self, _: &Sees, request: &Request) -> Decision<G::Move> {
        let _: &AtomicBool = request.stop;
        Decision::resign()
    }

    fn learn(&mut self, _: &Review<G>) -> Option<Memory> {
        None
    }

    fn answer_question(&mut self, _: &Sees, _: &Question) -> Option<Vec<G::Move>> {
        None
    }

    fn dead_stones(&mut self, _: &Sees) -> Option<Vec<G::Move>> {
        None
    }
}

fn declaring_bots() -> Registry {
    let beliefs = |_: &Memory| Ok(Table::new("beliefs", &["trait"]));
    let learner = BotSpec::new("learner", "Learns", |_: &Othello, _| Ok(Learner));
    let learner = learner.randomised().learns(beliefs).revision(2);
    let oracle = BotSpec::oracle("oracle", "Sees all", |_: &Othello, _| Ok(Learner));
    Registry::builtin().with(joust_othello::package().bot(learner).bot(oracle))
}

fn optional_parts_of_a_game<G: Game>(game: &G, state: &G::State, remote: &mut dyn gtp::Remote) {
    let _: Vec<OptionSpec> = G::settings();
    let _: Vec<Opening> = game.book();
    let _: Option<Opening> = game.deal(Seed(1));
    let _: Option<Picture> = game.picture(state);
    let _: &[Side] = G::SEATS;
    let _: Option<f64> = game.duplicate_margin([1.0, 2.0]);
    let _: Vec<Measure> = game.measures(state, state);
    let _: Option<Question> = game.question(state);
    let _: Option<Settlement> = game.settle(state, &[]);
    let _: &dyn gtp::Extension = game.gtp_extension();
    game.tell_rules(state, remote);
    let _: Phase = game.phase(state);
    let _: Option<Count> = game.count(state, &[]);
    let _: Option<Vec<(Side, G::Move)>> = game.stones(state);
    let gtp = Some(GtpDialect { board_size: 8, komi: None });
    let _: [Dialects; 2] = [game.dialects(), Dialects { uci: false, gtp, nboard: true }];
}

fn packaging_a_game<G: Game>() {
    let read = |_: &G, _: &[u8], _: Detail, _: &mut Sink| Ok(());
    let write = |_: &G, _: &GameRecord| Ok(String::new());
    let format = Format { name: "plain", extensions: &["txt"], read, write: Some(write) };
    let archive = ArchiveFormat::new("archive", &["txt"], |_: &G, _, _, _| Ok(()));
    let tool = Tool {
        kind: ToolKind::Solve,
        name: "game",
        about: "Solves it",
        inputs: None,
        product: None,
        options: Vec::new(),
        run: |_: &ToolCall, _: &dyn Observer| Ok(Findings::default()),
    };
    let package = Package::new().format(format).archive(archive).tool(tool).conditions(&["komi"]);
    conformance::check(package, &Options::default(), Limit::nodes(10));
}

fn searching_a_bounded_game<D: Domain>(
    domain: D,
    position: &D::Position,
    searcher: &mut Searcher,
) -> Option<u8> {
    let features = domain.features(position);
    let child = domain.play(position, 0);
    let _: u64 = domain.moves(position);
    let _: Option<D::Position> = domain.pass(position);
    let _: [i32; 3] = [D::STEP, D::MAX_RESULT, domain.result(position)];
    let _: [u32; 2] = [D::FINISH, domain.remaining(position)];
    let _: [u64; 2] = [domain.key(position), domain.solve_cost(10)];
    let _: i32 = domain.evaluate(&child, &domain.advance(&features, position, &child));
    let _: i32 = domain.finish(position, 0, &mut 0);
    searcher.search(domain, &Request::new(Limit::nodes(10))).think(position).best
}

fn searching_an_open_ended_game<G: OpenEnded>(
    game: G,
    position: &G::Position,
    searcher: &mut Searcher,
) -> Option<u8> {
    let mut moves = Vec::new();
    game.moves(position, &mut moves);
    game.forcing_moves(position, &mut moves);
    let _: i16 = game.urgency(position, moves[0]);
    let _: [usize; 3] = [G::SLOTS, game.slot(position, moves[0]), game.reversible_plies(position)];
    let _: G::Position = game.play(position, moves[0]);
    let _: [bool; 2] = [game.in_check(position), game.is_drawn(position)];
    let _: u32 = game.stage(position);
    let _: [i32; 3] = [G::STEP, G::DECISIVE, game.evaluate(position)];
    let search = searcher.search(Open::new(game), &Request::new(Limit::nodes(10)));
    search.think_after(&[game.key(position)], position).best
}

fn declaring_searching_bots<E: Engine>(
    game: &E::Game,
    view: &<E::Game as Game>::View,
    searcher: &mut Searcher,
) -> Result<[BotSpec<E::Game>; 3], Invalid> {
    let weights: Arc<E::Weights> = E::weights(Some(Path::new("weights.bin")))?;
    let _: &str = E::name(&weights);
    let _: Arc<Calibration> = E::calibration()?;
    let _: Decision<_> = E::decide(game, &weights, view, searcher, &Request::new(Limit::nodes(10)));
    Ok([
        players::searching::<E>("full-width", "Makes no cuts", |_, _| Ok(Cuts::none())),
        players::probcut::<E>(1.5, 4, 8),
        players::Thresholds::new([1.0, 1.5], 36, "empty squares").bot::<E>(),
    ])
}
