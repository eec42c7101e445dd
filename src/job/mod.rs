//! The unit of work, and what comes back from it.

mod cause;
mod details;
mod duel;
pub(crate) mod exported;
mod played;
mod result;
mod trace;
mod version;

use joust_core::{Memory, Options, Seed};
use serde::{Deserialize, Serialize};

pub(crate) use self::cause::{Cause, Forfeit, ForfeitCause};
pub(crate) use self::details::{Collapse, GameDetails, MoveInfo, StoredCollapse};
pub(crate) use self::duel::{Company, Duel, Sides};
pub(crate) use self::exported::ExportedGame;
pub use self::played::PlayedSeat;
pub(crate) use self::played::{Conclusion, Payout, PlayedGame, leave, settle};
pub(crate) use self::result::{FullMargin, GameResult, PairResult, Seat, share_beaten};
pub(crate) use self::trace::{Replay, Trace};
pub(crate) use self::version::EngineVersion;
use crate::plan::{Lineup, Players, Rotation, Seating};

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

    /// Compares the options as text, since JSON holds an infinite number as text.
    pub(crate) fn is_same_as(&self, other: &Self) -> bool {
        self == other || serde_json::json!(self) == serde_json::json!(other)
    }
}

/// The part of a competition that a job belongs to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Stage {
    /// The competition has only one part.
    #[default]
    Main,
    /// A round of a Swiss or a knockout, counted from 1.
    Round(u64),
    /// A tuner's search for the best values.
    Search,
    /// The comparison of the values around SPSA's result.
    Profile,
    /// The matches that check a tuner's pick on openings that its search has not seen.
    Confirmation,
}

/// What a competition wants played: one meeting of some entrants.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Matchup {
    pub(crate) entrants: Vec<Entrant>,
    /// There is a game for each.
    pub(crate) lineups: Vec<Lineup>,
    pub(crate) stage: Stage,
    /// Counts the meetings of these entrants, and so varies their opening and their seed.
    pub(crate) round: u64,
}

impl Matchup {
    /// The store has room for so many games of one job.
    pub(crate) const MOST_GAMES: usize = 1 << 16;

    pub(crate) fn new(
        entrants: impl Into<Vec<Entrant>>,
        rotation: impl Into<Rotation>,
        stage: Stage,
        round: u64,
    ) -> Self {
        let entrants = entrants.into();
        Self { lineups: rotation.into().lineups(entrants.len(), round), entrants, stage, round }
    }

    /// Whether its games can be played with these seats. One from outside need not be.
    pub(crate) fn is_well_formed(&self, players: Players) -> bool {
        fills_seats(&self.lineups, self.entrants.len(), players)
    }
}

/// Whether there is a game, and each has one of so many entrants in every seat. Head to head there
/// are two, and each has one seat.
pub(crate) fn fills_seats(lineups: &[Lineup], entrants: usize, players: Players) -> bool {
    let is_full = |lineup: &Lineup| {
        if players.is_head_to_head() {
            return entrants == 2 && matches!(lineup[..], [0, 1] | [1, 0]);
        }
        lineup.len() == players.count && lineup.iter().all(|&entrant| entrant < entrants)
    };
    (1..=Matchup::MOST_GAMES).contains(&lineups.len()) && lineups.iter().all(is_full)
}

/// The seed of a meeting. A tuner's candidates share their engine's name, and so face the same luck.
///
/// Unless the game is head to head, all who play a round do, whenever they join the run.
pub(crate) fn meeting_seed(
    tournament: Seed,
    players: Players,
    entrants: &[Entrant],
    round: u64,
) -> Seed {
    if !players.is_head_to_head() {
        return tournament.labelled("round").numbered(round);
    }
    entrants.iter().fold(tournament, |seed, entrant| seed.labelled(&entrant.engine)).numbered(round)
}

/// A matchup with all that is needed to play it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Job {
    pub(crate) number: u64,
    pub(crate) matchup: Matchup,
    /// The opening's position in the order of the book.
    pub(crate) opening: u64,
    pub(crate) seed: Seed,
    /// What each entrant has learnt about its opponent.
    pub(crate) memories: Vec<Option<Memory>>,
    /// The indices of the entrants that have been withdrawn, and so are out of each game from its start.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) absent: Vec<usize>,
}

impl Job {
    pub(crate) fn new(
        number: u64,
        matchup: Matchup,
        opening: u64,
        tournament: Seed,
        players: Players,
    ) -> Self {
        let seed = meeting_seed(tournament, players, &matchup.entrants, matchup.round);
        let memories = vec![None; matchup.entrants.len()];
        Self { number, matchup, opening, seed, memories, absent: Vec::new() }
    }

    /// The seed of the game with this index, from which its players' seeds follow. Entrants that
    /// take turns in a seat get the same seeds, and so face the same luck.
    pub(crate) fn game_seed(&self, index: usize) -> Seed {
        let (earlier, own) = (&self.matchup.lineups[..index], &self.matchup.lineups[index]);
        let played_by = |entrant| earlier.iter().filter(|lineup| lineup.contains(entrant)).count();
        self.seed.numbered(own.iter().map(played_by).min().unwrap_or(0) as u64)
    }

    /// A job outside any competition, on the book's first opening.
    pub(crate) fn trial(engines: [&str; 2], seats: Seating, tournament: Seed) -> Self {
        let matchup = Matchup::new(engines.map(Entrant::plain), seats, Stage::Main, 0);
        Self::new(0, matchup, 0, tournament, Players::default())
    }
}

/// What one seat spent on one game.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Usage {
    pub(crate) moves: u32,
    pub(crate) seconds: f64,
    pub(crate) nodes: Option<f64>,
    /// Moves that took longer than their limit.
    pub(crate) overruns: u32,
    /// How often it asked to be asked again later.
    pub(crate) retries: u32,
    /// How often it was asked again after a move that the rules refused.
    pub(crate) illegal_retries: u32,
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
