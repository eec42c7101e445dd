//! What a competition has decided, beyond what the ratings say.

use std::collections::BTreeMap;

use joust_core::{Options, Value};
use serde::{Deserialize, Serialize};

use crate::stats::Estimate;

/// What a competition has decided from its counted pairs.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Outcome {
    /// It decides nothing that does not follow from the results alone.
    #[default]
    Ratings,
    Swiss(Vec<SwissPlace>),
    Knockout(Bracket),
    League(LeagueState),
    Tuning(Box<TunerState>),
}

impl Outcome {
    pub(super) fn anchor(&self) -> Option<&str> {
        if let Self::League(league) = self { league.anchor.as_deref() } else { None }
    }
}

/// An engine's line in the table of a Swiss tournament.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SwissPlace {
    /// Its name.
    pub engine: String,
    /// One for each match won and each bye, and half for each match drawn.
    pub points: f64,
    /// The sum of its opponents' points.
    pub buchholz: f64,
    /// The same, weighted by what it took from each.
    pub sonneborn_berger: f64,
    /// Its mean score.
    pub score: Option<f64>,
    /// The rounds that it sat out.
    pub byes: u32,
}

impl SwissPlace {
    /// What the table is ordered by, the weightiest first.
    pub(crate) fn merits(&self) -> [f64; 4] {
        [self.points, self.buchholz, self.sonneborn_berger, self.score.unwrap_or(0.0)]
    }
}

/// The results of a knockout so far.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Bracket {
    /// The winner of the final.
    pub winner: Option<String>,
    /// The matches of the finished rounds.
    pub matches: Vec<KnockoutMatch>,
}

/// A finished match of a knockout.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct KnockoutMatch {
    /// Counts from 1.
    pub round: u32,
    /// The engine that went through.
    pub winner: String,
    /// `None` for a bye.
    pub loser: Option<String>,
    /// The winner's.
    pub score: Option<f64>,
    /// What decided it.
    pub decided_by: Decider,
}

/// What decided a match of a knockout.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Decider {
    /// The score in the scheduled pairs.
    Score,
    /// The score after extra pairs.
    TieBreak,
    /// The sum of the margins, as the run goes by them or the score stayed level.
    Margin,
    /// The higher seed, as all else was level.
    Seeding,
    /// There was no opponent.
    Bye,
}

/// Where a league stands.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct LeagueState {
    /// The Elo either way within which it wants every rating.
    pub precision: f64,
    /// Whether it has played all the `pairs` that it may.
    pub capped: bool,
    /// The first engine whose rating is held fixed, once there is one.
    pub(crate) anchor: Option<String>,
}

/// Where a tuning stands.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct TunerState {
    /// The values that the search has picked, or would pick now.
    pub(crate) pick: Options,
    pub(crate) findings: Findings,
    /// The names under which the candidates play.
    pub(crate) entrants: Vec<String>,
    /// The entrants of the confirmation match, once the search is over.
    pub(crate) confirmation: Option<[String; 2]>,
    /// The entrants of the match that measures the pick against the fixed opponent again.
    pub(crate) retest: Option<[String; 2]>,
}

/// What a tuning method knew when it made its pick.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Findings {
    pub(crate) candidates: Vec<Candidate>,
    /// The interval of each option's optimum, where the method gives one.
    pub(crate) intervals: BTreeMap<String, [Value; 2]>,
    /// The options whose interval is the whole range. Each has the `schedule.pairs` that would probably
    /// narrow it, unless the curve looks flat.
    pub(crate) undetermined: BTreeMap<String, Option<u64>>,
    /// What the search expects of its pick against the fixed opponent, or else the starting values.
    pub(crate) promise: Option<Candidate>,
    /// The options whose values all gave the same games.
    pub(crate) no_effect: Vec<String>,
}

/// Values that a tuner tried. With `method = "model"` the figures are those of the fitted curve.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Candidate {
    /// The value of each tuned option.
    pub options: Options,
    /// The pairs that count for it.
    pub pairs: u64,
    /// Its mean score.
    pub score: Option<f64>,
    /// The lower end of the score's 95% interval.
    pub score_low: Option<f64>,
    /// The upper end.
    pub score_high: Option<f64>,
    /// Its mean margin, where the search goes by that.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub margin: Option<f64>,
    /// The lower end of the margin's 95% interval.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub margin_low: Option<f64>,
    /// The upper end.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub margin_high: Option<f64>,
    /// Whether it cannot be told apart from the best.
    pub tied: bool,
    /// Whether the race stopped playing it.
    pub dropped: bool,
}

impl Candidate {
    pub(crate) fn new(options: Options, pairs: u64) -> Self {
        Self { options, pairs, ..Self::default() }
    }

    pub(crate) fn with_score(self, Estimate { value, low, high }: Estimate) -> Self {
        Self { score: value, score_low: low, score_high: high, ..self }
    }

    pub(crate) fn with_margin(self, Estimate { value, low, high }: Estimate) -> Self {
        Self { margin: value, margin_low: low, margin_high: high, ..self }
    }
}
