//! Everything that decides a run's games. It is stored with the run, so that reports need no
//! other file. A field that is added later needs a default, or stored runs would not open.

use std::path::PathBuf;
use std::time::Duration;

use joust_core::{Options, Seed};
use serde::{Deserialize, Serialize};

use super::{Contest, Description, Dimension, Engine, Goal, Measuring, Players, RulesProgram};
use crate::stats::Criterion;
use crate::system::files::serialize_paths;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Definition {
    pub(crate) name: String,
    pub(crate) seed: Seed,
    pub(crate) game: String,
    pub(crate) settings: Options,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) rules_program: Option<RulesProgram>,
    /// The game, if the calling program plays it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) caller_game: Option<Description>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) players: Players,
    pub(crate) schedule: Schedule,
    pub(crate) openings: Openings,
    pub(crate) referee: Refereeing,
    /// Where the referee's tablebases lie, so that a pair can be played again without the file.
    #[serde(default, skip_serializing_if = "Vec::is_empty", serialize_with = "serialize_paths")]
    pub(crate) tablebase_folders: Vec<PathBuf>,
    pub(crate) engines: Vec<Engine>,
    /// Whether workers scale the engines' times to their speed.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) scale: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) contest: Option<Contest>,
    pub(crate) goal: Goal,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) measuring: Measuring,
    pub(crate) anchor: Option<String>,
    /// Engines whose ratings are given.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) anchors: Vec<(String, f64)>,
}

impl Definition {
    /// An engine that the configuration has checked to exist.
    pub(crate) fn engine(&self, name: &str) -> &Engine {
        self.find_engine(name).expect("competitions name only the engines of their definition")
    }

    pub(crate) fn find_engine(&self, name: &str) -> Option<&Engine> {
        self.engines.iter().find(|engine| engine.name == name)
    }

    /// Whether the game's start is a deal that only an outside program knows.
    pub(crate) fn may_have_deals(&self) -> bool {
        self.description().is_some_and(|game| game.hidden)
    }

    pub(crate) fn engine_names(&self) -> impl Iterator<Item = &str> {
        self.engines.iter().map(|engine| engine.name.as_str())
    }

    /// Its seed, if that was drawn and not given.
    pub(crate) fn drawn_seed(&self) -> Option<Seed> {
        self.contest.as_ref()?.has_drawn_seed.then_some(self.seed)
    }

    pub(crate) fn is_sandboxed(&self) -> bool {
        self.contest.as_ref().is_some_and(|contest| contest.sandbox)
    }

    /// Whether its verdict or its tuner goes by margins.
    pub(crate) fn needs_margins(&self) -> bool {
        let tune = self.goal.tune();
        self.measuring.is_by_margin() || tune.is_some_and(|tune| tune.measure == Criterion::Margin)
    }

    /// The options that the jobs of an engine may set.
    pub(crate) fn varied_options(&self, engine: &str) -> &[Dimension] {
        match &self.goal {
            Goal::Tuning(tune) if tune.engine == engine => &tune.options,
            _ => &[],
        }
    }

    /// The most threads that an engine is set or tuned to use. XBoard calls them cores.
    pub(crate) fn most_threads(&self) -> usize {
        let set = self.engines.iter().flat_map(|engine| engine.options.iter());
        let set = set.filter_map(|(name, value)| Some((name, value.to_string().parse().ok()?)));
        let tuned = self.engine_names().flat_map(|engine| self.varied_options(engine));
        set.chain(tuned.map(|option| (option.name.as_str(), option.to as usize)))
            .filter(|(name, _)| ["threads", "cores"].iter().any(|it| name.eq_ignore_ascii_case(it)))
            .fold(1, |most, (_, threads)| most.max(threads))
    }

    pub(crate) fn is_unstarted(&self, name: &str) -> bool {
        self.contest.as_ref().is_some_and(|contest| contest.is_unstarted(name))
    }

    /// The ratings that the file holds fixed, of the engines that have started.
    pub(crate) fn given_ratings(&self) -> Vec<(String, f64)> {
        let mut given = self.ratings_in_file();
        given.retain(|(name, _)| !self.is_unstarted(name));
        given
    }

    pub(crate) fn ratings_in_file(&self) -> Vec<(String, f64)> {
        let opponent = self.goal.tune().and_then(|tune| tune.against.as_ref());
        match self.anchor.as_ref().or(opponent) {
            Some(anchor) if self.anchors.is_empty() => vec![(anchor.clone(), 0.0)],
            _ => self.anchors.clone(),
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Schedule {
    pub(crate) pairs: u64,
    pub(crate) seats: Seating,
}

/// The side that a pairing's first entrant takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Seating {
    Swap,
    First,
    Second,
    /// One game for each opening, with the first side in even rounds.
    Alternate,
}

/// For each seat of a game, the index of the job's entrant that has it.
pub(crate) type Lineup = Vec<usize>;

impl Seating {
    /// The lineup of each game that two entrants play in a round.
    pub(crate) fn lineups(self, round: u64) -> Vec<Lineup> {
        match (self, round % 2) {
            (Self::Swap, _) => vec![vec![0, 1], vec![1, 0]],
            (Self::First, _) | (Self::Alternate, 0) => vec![vec![0, 1]],
            (Self::Second | Self::Alternate, _) => vec![vec![1, 0]],
        }
    }

    pub(crate) fn games(self) -> u32 {
        self.lineups(0).len() as u32
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Openings {
    pub(crate) file: Option<String>,
    pub(crate) shuffled: bool,
    /// The seed that shuffles the book, where that is not the run's.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) seed: Option<Seed>,
    /// The number of the book's lines, or `None` where the game deals its openings.
    pub(crate) count: Option<u64>,
    /// Of the openings as read, so that saving the file in another way changes nothing.
    pub(crate) sha256: String,
    /// The openings that are passed over at first.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) offset: u64,
    /// Whether the book is too large to be read whole, which gives it another order and hash.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) indexed: bool,
    /// The version of the game's generator, where that goes on after the built-in book's lines.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) generator: Option<u32>,
    /// The plies that are played at random after each opening.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) random_moves: u64,
}

impl Openings {
    /// The number of the book's lines, if it starts again after them.
    pub(crate) fn finite_lines(&self) -> Option<u64> {
        self.count.filter(|_| self.generator.is_none())
    }

    /// The position in the order of play from which openings are generated, if they ever are.
    pub(crate) fn first_generated(&self) -> Option<u64> {
        self.generator.and(self.count).map(|lines| lines.saturating_sub(self.offset))
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Refereeing {
    pub(crate) time_margin: Duration,
    pub(crate) move_limit: u64,
    /// How often a move is asked for again after an illegal one.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) illegal_retries: u64,
    pub(crate) resign: Option<Adjudication>,
    pub(crate) draw: Option<Adjudication>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) tablebases: Option<TablebaseRule>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct TablebaseRule {
    /// Tells one set of tables from another, wherever they lie.
    pub(crate) tables: String,
    pub(crate) pieces: u32,
    pub(crate) fifty_moves: bool,
    pub(crate) wins: bool,
    pub(crate) draws: bool,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Adjudication {
    pub(crate) score: f64,
    /// How many moves in a row an engine must report such a score.
    pub(crate) moves: u64,
    /// The plies, the opening's included, before which the rule does not apply.
    pub(crate) after: u64,
    pub(crate) two_sided: bool,
    /// The same in whole moves, as the position numbers them.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) after_move: u64,
    /// Whether a capture or a pawn move starts the count again.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) reset: bool,
    /// Whether scores count by their size alone, and the loser resigns only after its own move.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) magnitude: bool,
}

pub(super) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
