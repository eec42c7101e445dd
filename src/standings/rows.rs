//! The figures of one engine, and of one pairing. Scores are fractions of 1, intervals are 95%,
//! and a figure that is unbounded or unknown is `None`.

use std::collections::BTreeMap;

use serde::Serialize;

/// An engine's line in the standings.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Standing {
    /// Its name.
    pub engine: String,
    /// The games that it played.
    pub games: u64,
    /// Its share of their points.
    pub score: Option<f64>,
    /// Its rating against the anchor. Two engines without one each have half their difference.
    pub elo: Option<f64>,
    /// The lower end of the rating's 95% interval.
    pub elo_low: Option<f64>,
    /// The upper end.
    pub elo_high: Option<f64>,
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
    /// Its mean time for a move.
    pub seconds_per_move: Option<f64>,
    /// The mean of the nodes that it reported.
    pub nodes_per_move: Option<f64>,
    /// The mean of each of the game's own figures, unless a game that was cut short lacks them, and
    /// of what a bot counts in a game.
    pub measures: BTreeMap<String, f64>,
}

/// The games between two engines, from the side of the first.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Pairing {
    /// Their names.
    pub engines: [String; 2],
    /// The games won.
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
    /// The pairs that scored 0, ½, 1, 1½ and 2, without replays.
    pub pentanomial: [u64; 5],
    /// The Elo difference.
    pub elo: Option<f64>,
    /// The lower end of its 95% interval.
    pub elo_low: Option<f64>,
    /// The upper end.
    pub elo_high: Option<f64>,
    /// The normalized Elo difference.
    pub nelo: Option<f64>,
    /// The likelihood of superiority.
    pub los: Option<f64>,
    /// The mean margin.
    pub margin: Option<f64>,
    /// The lower end of its 95% interval.
    pub margin_low: Option<f64>,
    /// The upper end.
    pub margin_high: Option<f64>,
    /// The pairs that only repeated an earlier one, and are left out of every interval.
    pub replays: u64,
    /// The engine that the interval shows to be stronger.
    pub stronger: Option<String>,
    /// The pairs that have a margin. Unless all that count do, `margin` is withheld.
    pub margins: u64,
    /// The further pairs that would probably show which is stronger, given a lead and no verdict.
    #[serde(skip)]
    pub(crate) pairs_to_settle: Option<u64>,
}

impl Pairing {
    /// The pairs that count as evidence.
    pub(crate) fn pairs(&self) -> u64 {
        self.pentanomial.iter().sum()
    }
}

/// How the first side did, in pairs where both engines had it.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct FirstMover {
    pub(crate) score: Option<f64>,
    pub(crate) elo: Option<f64>,
    pub(crate) elo_low: Option<f64>,
    pub(crate) elo_high: Option<f64>,
}
