//! The figures of one engine, and of one pairing. Scores are fractions of 1, intervals are 95%,
//! and a figure that is unbounded or unknown is `None`.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::competition::Objection;
use crate::stats::{Estimate, Samples};

/// An engine's line in the standings.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Standing {
    /// Its name.
    pub engine: String,
    /// Its rank in a contest, unless it is retired or withdrawn. Equal results share a rank.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rank: Option<usize>,
    /// The games that it played.
    pub games: u64,
    /// The share of other engines' seats that it finished ahead of, with a tie as half.
    pub score: Option<f64>,
    /// Its mean points for a seat, in a game that gives any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub points: Option<f64>,
    /// Its rating in the list, by the run's measure.
    #[serde(skip)]
    pub(crate) rating: Estimate,
    /// Its rating against the anchor. Two engines without one each have half their difference.
    pub elo: Option<f64>,
    /// The lower end of the rating's 95% interval.
    pub elo_low: Option<f64>,
    /// The upper end.
    pub elo_high: Option<f64>,
    /// Where the run goes by margins: its expected margin against the anchor, in the game's unit. Two
    /// engines without one each have their own mean margin. In a game of one seat it is the engine's mean points.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub margin: Option<f64>,
    /// The lower end of that margin's 95% interval.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub margin_low: Option<f64>,
    /// The upper end.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub margin_high: Option<f64>,
    /// Ratings can be compared only within a group.
    pub group: usize,
    /// Whether it sees what is hidden from the others.
    pub oracle: bool,
    /// The commit that it was built from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub commit: Option<String>,
    /// Whether it has been removed or replaced by a later version, and so plays no more.
    pub retired: bool,
    /// Why a contest has withdrawn it. Its games then count for nobody.
    pub withdrawn: Option<String>,
    /// Why it was withdrawn, on one line.
    #[serde(skip)]
    pub(crate) brief_reason: Option<String>,
    /// The games that it forfeited, by cause.
    pub forfeits: BTreeMap<&'static str, u64>,
    /// Its moves that took longer than their limit, and were forgiven.
    pub overruns: u64,
    /// How often it answered with `retry`.
    pub retries: u64,
    /// Its illegal moves after which it was asked again.
    pub illegal_retries: u64,
    /// Its mean time for a move.
    pub seconds_per_move: Option<f64>,
    /// The total of the nodes that it reported.
    pub nodes: Option<u64>,
    /// The mean of the nodes that it reported.
    pub nodes_per_move: Option<f64>,
    /// The mean of each of the game's own figures, unless a game that was cut short lacks them, and
    /// of what a bot counts in a game.
    pub measures: BTreeMap<String, f64>,
}

impl Standing {
    /// What the engines of a group are ranked by.
    pub(crate) fn merit(&self) -> f64 {
        self.rating.value.or(self.score).unwrap_or(0.0)
    }
}

/// The games between two engines, from the side of the first.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Pairing {
    /// Their names.
    pub engines: [String; 2],
    /// The games won. With other than two seats, these three count how often a seat of the first
    /// finished ahead of one of the second, level with it, and behind it.
    pub wins: u64,
    /// The games drawn.
    pub draws: u64,
    /// The games lost.
    pub losses: u64,
    /// The share of the points.
    pub score: Option<f64>,
    /// The lower end of the score's 95% interval.
    pub score_low: Option<f64>,
    /// The upper end.
    pub score_high: Option<f64>,
    /// The pairs that scored 0, ½, 1, 1½ and 2, without replays. Any other score counts as the nearest of those.
    pub pentanomial: [u64; 5],
    /// The Elo difference.
    pub elo: Option<f64>,
    /// The lower end of its 95% interval.
    pub elo_low: Option<f64>,
    /// The upper end.
    pub elo_high: Option<f64>,
    /// The normalized Elo difference, by the run's measure.
    pub nelo: Option<f64>,
    /// The likelihood of superiority, by the run's measure.
    pub los: Option<f64>,
    /// The mean margin.
    pub margin: Option<f64>,
    /// The lower end of its 95% interval.
    pub margin_low: Option<f64>,
    /// The upper end.
    pub margin_high: Option<f64>,
    /// The pairs that only repeated an earlier one, and are left out of every interval.
    pub replays: u64,
    /// The number of different starts.
    pub openings: u64,
    /// The number of independent pairs that would prove as much as these do.
    pub effective_pairs: f64,
    /// The engine that is shown to be stronger.
    pub stronger: Option<String>,
    /// The pairs that have a margin. Unless all do, `margin` is withheld from a run that goes by scores.
    pub margins: u64,
    /// Whether its game is two seats against each other.
    #[serde(skip)]
    pub(crate) is_head_to_head: bool,
    /// Whether the two only played the same field.
    #[serde(skip)]
    pub(crate) are_challengers: bool,
    #[serde(skip)]
    pub(crate) doubt: Option<Doubt>,
    /// Whether its starts are too few to stand for others, and yet count more than once each.
    #[serde(skip)]
    pub(crate) holds_only_for_its_starts: bool,
    /// The single games in which the first engine moved first, less those in which the other did,
    /// where that is allowed for.
    #[serde(skip)]
    pub(crate) extra_first_moves: i64,
    /// The most that its book could make `effective_pairs`, if a limit has shown.
    #[serde(skip)]
    pub(crate) most_effective_pairs: Option<f64>,
    /// By the run's measure.
    #[serde(skip)]
    pub(crate) samples: Samples,
}

/// Why no engine of a pairing is called stronger, whatever its interval says.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Doubt {
    /// Each engine had one side only.
    OneSided,
    /// Every team seems to have had both engines.
    Partners,
    /// The engines had the seats unequally often, and the lead is not clear beside what that is worth.
    Seats,
    /// The margin speaks against the engine with the better score, or flatters one that gave up.
    Margin(Objection),
    /// Nothing bounds the margins, and they are too few for Student's interval.
    TooFewMargins,
    /// The run's length may depend on its results, and the any-time test is not passed.
    UnplannedLength,
}

impl Pairing {
    /// The pairs that are no replays.
    pub(crate) fn pairs(&self) -> u64 {
        self.pentanomial.iter().sum()
    }

    /// Whether its margins have something against the engine that leads.
    pub(crate) fn is_contested(&self) -> bool {
        matches!(self.doubt, Some(Doubt::Margin(_)))
    }

    /// Whether no lead in score, however clear, could show an engine to be stronger.
    pub(crate) fn needs_more_than_a_lead(&self) -> bool {
        self.is_contested()
            || matches!(self.doubt, Some(Doubt::OneSided | Doubt::Partners | Doubt::Seats))
    }

    /// Whether neither engine owes a part of its result to the sides that it had.
    pub(crate) fn has_fair_sides(&self) -> bool {
        self.extra_first_moves == 0 && !matches!(self.doubt, Some(Doubt::OneSided | Doubt::Seats))
    }

    pub(crate) fn margin_estimate(&self) -> Estimate {
        Estimate { value: self.margin, low: self.margin_low, high: self.margin_high }
    }

    pub(crate) fn elo_estimate(&self) -> Estimate {
        Estimate { value: self.elo, low: self.elo_low, high: self.elo_high }
    }

    /// Whether the first engine did better, by the run's measure and by however little.
    pub(crate) fn is_first_ahead(&self) -> bool {
        self.samples.mean() > self.samples.scale.even() + 1e-12
    }
}

/// How the first side does between equal engines.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct FirstMover {
    pub(crate) score: Option<f64>,
    pub(crate) elo: Option<f64>,
    pub(crate) elo_low: Option<f64>,
    pub(crate) elo_high: Option<f64>,
    /// Whether it was fitted with the ratings, as the engines had the sides unequally often.
    #[serde(skip)]
    pub(crate) is_fitted: bool,
}
