//! Figures from stored results: typed, and with no wording.

mod fixed_seats;
mod rows;
mod run;
mod totals;
mod tuning;
mod withdrawn;
mod workers;

use std::collections::BTreeMap;

use joust_core::Table;
use joust_core::erased::GameInfo;
use serde::Serialize;

pub(crate) use self::rows::FirstMover;
pub use self::rows::{Pairing, Standing};
pub(crate) use self::totals::Totals;
pub use self::tuning::Tuning;
pub(crate) use self::workers::Worker;
use crate::competition::SprtState;
use crate::history::{Bracket, LeagueState, RevisionChange, SwissPlace};
use crate::job::StoredCollapse;
use crate::plan::Engine;
use crate::stats::{Group, Solved};

/// All the figures of a run.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Figures {
    /// The run's name.
    pub name: String,
    /// The game's name.
    pub game: Option<String>,
    /// Whether nothing is left to play.
    pub complete: bool,
    /// The games that count.
    pub games: u64,
    /// What kind of run it is, with the figures that only this kind has.
    pub kind: RunKind,
    /// Each engine's figures, the best first.
    pub standings: Vec<Standing>,
    /// The entrants that a contest has withdrawn. In the JSON they end the standings.
    pub withdrawn: Vec<Standing>,
    /// The figures of each two engines that met.
    pub pairings: Vec<Pairing>,
    /// The engine rated 0, or the first whose rating was given; none where two engines are rated around their mean.
    pub anchor: Option<String>,
    /// The engine that the results show to be stronger than each of the others.
    pub winner: Option<String>,
    /// The unit of margins, in the plural.
    pub margin_unit: Option<&'static str>,
    /// The engines whose ratings were given, with those.
    pub(crate) given: Vec<(String, f64)>,
    pub(crate) first_mover: Option<FirstMover>,
    /// What the first side is called.
    pub(crate) first_side: Option<&'static str>,
    /// Whether the two games of a pair are judged against each other.
    pub(crate) duplicate: bool,
    /// The engines whose measures are withheld.
    pub(crate) partial_measures: Vec<String>,
    pub(crate) groups: Vec<Group>,
    /// The engines by the numbers that `groups` know them by.
    pub(crate) names: Vec<String>,
    pub(crate) run: RunDetails,
}

/// The kind of a run, which decides what its verdict is about.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum RunKind {
    /// A match, a round-robin or a gauntlet.
    Ratings,
    /// A sequential test.
    Sprt(SprtState),
    /// A Swiss tournament, with its table.
    Swiss(Vec<SwissPlace>),
    /// A knockout.
    Knockout(Bracket),
    /// A league.
    League(LeagueState),
    /// A search for the best values of options.
    Tuning(Box<Tuning>),
    /// Challengers that all had the same side against one opponent, and are ranked by margin.
    #[non_exhaustive]
    FixedSeats {
        /// The challengers' side.
        side: &'static str,
        /// The opponent.
        opponent: String,
    },
}

/// What only a stored run has, and a list rated from records has not.
#[derive(Clone, Debug, Default)]
pub(crate) struct RunDetails {
    pub(crate) is_stored: bool,
    pub(crate) workers: Vec<Worker>,
    pub(crate) beliefs: Vec<Belief>,
    /// The first pairs with a forfeit.
    pub(crate) forfeited_pairs: Vec<u64>,
    /// The deepest first.
    pub(crate) collapses: Vec<StoredCollapse>,
    /// An SPRT's ratio after so many pairs.
    pub(crate) llr_path: Vec<[f64; 2]>,
    /// In a match of two, the pairs with each margin, by half units.
    pub(crate) margins: BTreeMap<i64, u64>,
    /// In a match of two, the engines, for the limits that they played under.
    pub(crate) limits: Vec<Engine>,
    pub(crate) oracles: Vec<String>,
    pub(crate) openings: Option<u64>,
    pub(crate) revision_changes: Vec<RevisionChange>,
}

/// What a bot has learnt about an opponent.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Belief {
    pub(crate) engine: String,
    pub(crate) opponent: String,
    #[serde(flatten)]
    pub(crate) table: Table,
}

impl Figures {
    /// The ratings of any results, some of which may be given. `progress` gets the fraction done.
    pub(crate) fn of_totals(
        name: &str,
        totals: &Totals,
        given: &[(String, f64)],
        game: Option<&GameInfo>,
        progress: &mut dyn FnMut(f64),
    ) -> Solved<Self> {
        let ratings = totals.rate(given, progress)?;
        let name_of = |engine| totals.name(engine).to_owned();
        Ok(Self {
            name: name.to_owned(),
            game: game.map(|game| game.name.to_owned()),
            complete: true,
            games: totals.games,
            kind: RunKind::Ratings,
            standings: totals.standings(&ratings),
            withdrawn: Vec::new(),
            pairings: totals.pairings()?,
            anchor: ratings.anchor.map(name_of),
            given: given.to_vec(),
            winner: ratings.winner.map(name_of),
            partial_measures: totals.with_partial_measures(),
            margin_unit: game.and_then(|game| {
                if totals.duplicate { game.duplicate_unit } else { game.margin_unit }
            }),
            first_mover: totals.first_mover()?,
            first_side: game.map(|game| game.sides[0]),
            duplicate: totals.duplicate,
            names: totals.names().map(str::to_owned).collect(),
            groups: ratings.groups,
            run: RunDetails::default(),
        })
    }
}
