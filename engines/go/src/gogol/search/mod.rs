//! `gogol-search`: Monte Carlo tree search under Gogol's guidance.
//!
//! Every visit to the tree ends in a playout. A position that is visited often enough is analysed
//! as `gogol` would: interest gives its moves their priors, and the evaluation of its groups is
//! averaged up the tree beside the playouts.

mod ending;
mod judge;
mod limits;
mod searcher;
mod tree;

use std::sync::Arc;

use joust_core::{
    Bot, BotSpec, Briefing, Decision, Generator, Invalid, OptionSpec, Options, Request, Seed,
    Thought,
};

pub(super) use self::ending::Holdings;
use self::judge::Knowledge;
use self::limits::Limits;
use self::searcher::Searcher;
pub(super) use self::searcher::{Step, Verdict};
use super::Style;
use super::network::Weights;
use crate::bits::{NARROW, NARROW_SIZE, WIDE};
use crate::rules::Go;
use crate::state::State;
use crate::vertex::Move;

/// The options of `gogol` that shape its lines of replies, which this search has no use for.
const LINE_OPTIONS: [&str; 7] =
    ["moves", "plies", "finalists", "replies", "allowance", "habit", "blend"];

fn own_options() -> Vec<OptionSpec> {
    vec![
        OptionSpec::real(
            "lives",
            0.25,
            0.0..=1.0,
            "The weight of the groups' evaluation against the playouts",
        ),
        OptionSpec::integer(
            "ripeness",
            5,
            0..=1000,
            "The playouts from a position before it is analysed",
        ),
        OptionSpec::real("exploration", 0.8, 0.0..=100.0, "How widely the visits follow interest"),
        OptionSpec::real(
            "caution",
            0.025,
            0.0..=10.0,
            "What a unit of surprise costs a move with no visits",
        ),
        OptionSpec::real(
            "rave",
            400.0,
            0.0..=1e6,
            "The most visits that a move's later uses count for",
        ),
        OptionSpec::real(
            "resign",
            0.04,
            0.0..=0.5,
            "The share of won playouts below which it resigns; 0 is never",
        ),
    ]
}

/// The search's own options, checked.
#[derive(Clone, Copy, Debug)]
struct Settings {
    lives: f64,
    ripeness: f64,
    exploration: f64,
    caution: f64,
    rave: f64,
    resign: f64,
}

pub(crate) fn spec() -> BotSpec<Go> {
    let about =
        "A tree search with gogol's interest as its prior and its groups' lives in the values";
    let shared =
        super::options().into_iter().filter(|it| !LINE_OPTIONS.contains(&it.name.as_str()));
    BotSpec::new("gogol-search", about, |_, options| GogolSearch::new(options))
        .options(own_options().into_iter().chain(shared))
        .randomised()
        .revision(2)
}

pub(super) struct GogolSearch {
    settings: Settings,
    /// For narrow boards and for wide ones.
    knowledge: [Knowledge; 2],
    generator: Generator,
    narrow: Searcher<NARROW>,
    wide: Searcher<WIDE>,
}

impl GogolSearch {
    /// Takes the options that it knows from checked ones, and the defaults for the rest.
    pub(super) fn new(given: &Options) -> Result<Self, Invalid> {
        Ok(Self::with(given, Weights::named(given)?))
    }

    pub(super) fn with_weights(weights: Arc<Weights>) -> Self {
        Self::with(&Options::default(), Some(weights))
    }

    fn with(given: &Options, weights: Option<Arc<Weights>>) -> Self {
        let defaults = Options::default().resolve(&[own_options(), super::options()].concat());
        let mut options = defaults.expect("the defaults are valid");
        given.iter().for_each(|(name, value)| options.set(name, value.clone()));
        let settings = Settings {
            lives: options.real("lives"),
            ripeness: options.integer("ripeness") as f64,
            exploration: options.real("exploration"),
            caution: options.real("caution"),
            rave: options.real("rave"),
            resign: options.real("resign"),
        };
        let knowledge = [NARROW_SIZE, NARROW_SIZE + 1].map(|size| {
            let weights = weights.clone().unwrap_or_else(|| Weights::for_search(size));
            Knowledge::new(Style::new(&options), weights)
        });
        let (narrow, wide) = (Searcher::new(&knowledge[0]), Searcher::new(&knowledge[1]));
        Self { settings, knowledge, generator: Seed::default().generator(), narrow, wide }
    }

    pub(super) fn search(&mut self, state: &State, request: &Request) -> Verdict {
        let limits = Limits::new(state, request);
        let Self { settings, knowledge, generator, narrow, wide } = self;
        match state.rules.size {
            ..=NARROW_SIZE => narrow.search(state, &limits, settings, &knowledge[0], generator),
            _ => wide.search(state, &limits, settings, &knowledge[1], generator),
        }
    }
}

impl Bot<Go> for GogolSearch {
    fn new_game(&mut self, briefing: &Briefing) {
        self.generator = briefing.seed.generator();
        self.narrow = Searcher::new(&self.knowledge[0]);
        self.wide = Searcher::new(&self.knowledge[1]);
    }

    fn choose(&mut self, state: &State, request: &Request) -> Decision<Move> {
        let verdict = self.search(state, request);
        let thought = Thought {
            nodes: Some(verdict.playouts),
            depth: Some(verdict.line.len() as u32),
            score: verdict.margin.map(super::score),
            ..Thought::default()
        };
        Decision { choice: (!verdict.resigns).then_some(verdict.chosen), thought }
    }

    fn dead_stones(&mut self, state: &State) -> Option<Vec<Move>> {
        Some(ending::dead_stones(state).vertices().map(Move::Stone).collect())
    }
}
