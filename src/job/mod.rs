//! The unit of work, and what comes back from it.

mod cause;
mod details;
pub(crate) mod exported;
mod result;
mod trace;

use joust_core::{GameRecord, Measure, Memory, Options, Seed};
use serde::{Deserialize, Serialize};

pub(crate) use self::cause::{Cause, Forfeit, ForfeitCause};
pub(crate) use self::details::{Collapse, GameDetails, MoveInfo, StoredCollapse};
pub(crate) use self::exported::ExportedGame;
pub(crate) use self::result::{GameResult, PairResult};
pub(crate) use self::trace::Trace;
use crate::plan::Seating;

/// An engine as it enters a pairing: under its own name, or a tuner's with some options changed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Entrant {
    pub(crate) name: String,
    pub(crate) engine: String,
    /// Only the options that differ from the engine's own.
    pub(crate) options: Options,
}

impl Entrant {
    pub(crate) fn plain(engine: &str) -> Self {
        Self { name: engine.to_owned(), engine: engine.to_owned(), options: Options::default() }
    }
}

/// What a competition wants played: one opening between two entrants.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Matchup {
    pub(crate) entrants: [Entrant; 2],
    pub(crate) seats: Seating,
    /// Counts the meetings of these entrants, and so varies their seed.
    pub(crate) round: u64,
    /// The opening's position in the order of the book.
    pub(crate) opening: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Job {
    pub(crate) number: u64,
    pub(crate) matchup: Matchup,
    pub(crate) seed: Seed,
    /// What each entrant has learnt about the other.
    pub(crate) memories: [Option<Memory>; 2],
}

impl Job {
    pub(crate) fn seed_of([first, second]: [&str; 2], round: u64, tournament: Seed) -> Seed {
        tournament.labelled(first).labelled(second).numbered(round)
    }

    pub(crate) fn new(number: u64, mut matchup: Matchup, tournament: Seed) -> Self {
        matchup.seats = matchup.seats.in_round(matchup.round);
        // A tuner's candidates share their engine's name, and so face the same luck.
        let seed = Self::seed_of(
            matchup.entrants.each_ref().map(|entrant| &*entrant.engine),
            matchup.round,
            tournament,
        );
        Self { number, matchup, seed, memories: [None, None] }
    }
}

/// What one side spent on one game.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Usage {
    pub(crate) moves: u32,
    pub(crate) seconds: f64,
    pub(crate) nodes: Option<f64>,
    /// Moves that took longer than their limit.
    pub(crate) overruns: u32,
}

/// A finished game in full.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct PlayedGame {
    pub(crate) record: GameRecord,
    pub(crate) cause: Cause,
    pub(crate) usage: [Usage; 2],
    pub(crate) measures: Vec<Measure>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) details: Option<GameDetails>,
    /// Where the rules are a program. A worker sends none: the coordinator's replay gives it.
    #[serde(skip)]
    pub(crate) trace: Option<Trace>,
}

/// A finished job in full.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct PlayedPair {
    /// With the memories as they are after the games.
    pub(crate) job: Job,
    pub(crate) games: Vec<PlayedGame>,
    /// What the engines did wrong short of a forfeit.
    pub(crate) warnings: Vec<String>,
    /// Who played it, in a cluster.
    pub(crate) worker: Option<String>,
    /// What that worker multiplied the times by.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) scale: Option<f64>,
}
