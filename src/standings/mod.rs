//! Figures from stored results: typed, and with no wording.

mod fixed_seats;
mod list;
mod pairing;
mod points;
mod ranking;
mod reading;
mod rows;
mod run;
mod seating;
#[cfg(test)]
mod tests;
mod totals;
mod tuning;
mod withdrawn;
mod workers;

use std::collections::BTreeMap;

use joust_core::Table;
use joust_core::erased::GameInfo;
use serde::Serialize;

use self::list::List;
use self::pairing::Judge;
pub(crate) use self::reading::Reading;
pub(crate) use self::rows::{Doubt, FirstMover};
pub use self::rows::{Pairing, Standing};
pub(crate) use self::totals::Totals;
pub use self::tuning::Tuning;
pub(crate) use self::workers::Worker;
use crate::competition::{Evidence, Objection, SprtState};
use crate::history::{Bracket, LeagueState, RevisionChange, SwissPlace};
use crate::job::StoredCollapse;
use crate::plan::{Engine, Measuring, Players};
use crate::stats::{Group, Misfit, Solved, VerdictRule};

/// All the figures of a run.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Figures {
    /// The run's name.
    pub name: String,
    /// The game's name.
    pub game: Option<String>,
    /// The number of seats in a game.
    pub players: usize,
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
    /// What it took, or would take, to call an engine stronger.
    pub verdict_rule: VerdictRule,
    /// Engines that each clearly beat the next, as the last does the first.
    pub cycles: Vec<Vec<String>>,
    /// The unit of margins, in the plural.
    pub margin_unit: Option<&'static str>,
    /// The engines whose ratings were given, with those.
    pub(crate) given: Vec<(String, f64)>,
    pub(crate) measuring: Measuring,
    pub(crate) seats: Players,
    /// The difference of ratings that is worth one Elo, or one normalized Elo of the margin.
    pub(crate) one_elo: f64,
    /// The pairing that the ratings explain worst, if they fail to explain the results.
    pub(crate) misfit: Option<Misfit>,
    /// Whether the ratings would show a winner, if the run's length had been planned.
    pub(crate) has_early_winner: bool,
    /// What its margins have against the engine that the ratings put clearly ahead.
    pub(crate) objection: Option<Objection>,
    /// Whether the engine that the ratings put clearly ahead may owe that to its seats.
    pub(crate) lead_may_be_of_seats: bool,
    /// Whether the ratings include an advantage of the sides that cannot be told from strength.
    pub(crate) includes_first_move: bool,
    pub(crate) first_mover: Option<FirstMover>,
    /// What the first side is called.
    pub(crate) first_side: Option<&'static str>,
    /// Whether the two games of a pair are judged against each other.
    pub(crate) duplicate: bool,
    /// Whether an outside program may deal each game anew, though its record shows the same start.
    pub(crate) may_have_deals: bool,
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
    /// A match that is played until its answer is clear.
    #[non_exhaustive]
    UntilClear {
        /// The Elo within which the engines count as equal.
        precision: f64,
        /// The answer, if there is one.
        clear: Option<Clear>,
    },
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

/// The answer of a match that was played until it was clear.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Clear {
    /// One engine is stronger.
    Stronger,
    /// The engines are within the precision of each other.
    Equal,
}

/// The terms on which results are rated.
pub(crate) struct Terms {
    /// The engines whose ratings are given, with those.
    pub(crate) given: Vec<(String, f64)>,
    pub(crate) measuring: Measuring,
    pub(crate) rule: VerdictRule,
}

/// What only a stored run has, and a list rated from records has not.
#[derive(Clone, Debug, Default)]
pub(crate) struct RunDetails {
    pub(crate) is_stored: bool,
    /// Whether a referee played its games, so that no move was seen.
    pub(crate) is_refereed: bool,
    /// Whether the calling program played its games, each from whatever start its seed gave.
    pub(crate) is_by_caller: bool,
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
    /// The pairs after a tuner's search whose start the search had played, and all those pairs.
    pub(crate) checks_on_used_starts: [u64; 2],
    /// The anchors that the file names, and that a contest has withdrawn.
    pub(crate) withdrawn_anchors: Vec<String>,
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
    /// The figures of any results. `progress` gets the fraction done.
    pub(crate) fn of_totals(
        name: &str,
        totals: &Totals,
        Terms { given, measuring, rule }: Terms,
        game: Option<&GameInfo>,
        progress: &mut dyn FnMut(f64),
    ) -> Solved<Self> {
        let largest_seen = totals.evidence().map(Evidence::largest_margin).fold(0.0, f64::max);
        let judge = Judge {
            scale: measuring.scale(largest_seen),
            margins: (!totals.has_mixed_margins()).then(|| measuring.margin_scale(largest_seen)),
            measuring,
            largest_seen,
            rule,
        };
        let list = List::of(totals, &judge, &given, progress)?;
        let pairings = totals.pairings(&judge)?;
        let winner = list.winner(rule, &pairings)?;
        let has_early_winner = winner.is_none()
            && rule != VerdictRule::Fixed
            && list.winner(VerdictRule::Fixed, &pairings)?.is_some();
        Ok(Self {
            name: name.to_owned(),
            game: game.map(|game| game.name.to_owned()),
            players: totals.players.count,
            seats: totals.players,
            complete: true,
            games: totals.games,
            kind: RunKind::Ratings,
            standings: list.standings()?,
            withdrawn: Vec::new(),
            anchor: list.anchor(),
            given,
            winner,
            verdict_rule: rule,
            cycles: list.cycles()?,
            measuring,
            one_elo: list.one_elo(),
            misfit: list.misfit(),
            has_early_winner,
            lead_may_be_of_seats: list.lead_may_be_of_seats(rule, &pairings)?,
            objection: list.objection(rule)?,
            includes_first_move: list.includes_first_move(),
            pairings,
            partial_measures: totals.with_partial_measures(),
            margin_unit: game.and_then(|game| {
                if totals.duplicate { game.duplicate_unit } else { game.margin_unit }
            }),
            first_mover: list.first_mover()?,
            first_side: game.map(|game| game.sides[0]),
            duplicate: totals.duplicate,
            may_have_deals: false,
            names: totals.names().map(str::to_owned).collect(),
            groups: list.into_groups(),
            run: RunDetails::default(),
        })
    }
}
