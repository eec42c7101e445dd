//! Figures with their verdict, and the JSON that `--json` prints of them.

use std::fmt;

use serde::{Serialize, Serializer};

use super::kinds;
use super::text::terminal;
use crate::competition::SprtState;
use crate::history::{Bracket, SwissPlace};
use crate::job::StoredCollapse;
use crate::standings::{
    Belief, Clear, Figures, FirstMover, Pairing, RunKind, Standing, Tuning, Worker,
};
use crate::stats::{Criterion, VerdictRule};

pub(super) const JSON_FORMAT: u32 = 1;

/// All that a run has shown. It displays as `joust run` prints it, and serializes as with `--json`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Summary {
    /// The result in a sentence or two.
    pub verdict: String,
    /// What the figures do not say by themselves.
    pub notes: Vec<String>,
    /// The figures.
    pub figures: Figures,
}

impl Summary {
    pub(crate) fn of(figures: Figures) -> Self {
        Self { verdict: kinds::verdict(&figures), notes: kinds::notes(&figures), figures }
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&terminal::summary(self))
    }
}

#[derive(Serialize)]
struct Json<'a> {
    format: u32,
    name: &'a str,
    game: Option<&'a str>,
    players: usize,
    complete: bool,
    games: u64,
    verdict: &'a str,
    winner: Option<&'a str>,
    measure: Criterion,
    verdict_rule: VerdictRule,
    clear: Option<Clear>,
    cycles: &'a [Vec<String>],
    standings: Vec<&'a Standing>,
    pairings: &'a [Pairing],
    sprt: Option<&'a SprtState>,
    anchor: Option<&'a str>,
    first_mover: Option<&'a FirstMover>,
    margin_unit: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    swiss: Option<&'a [SwissPlace]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    knockout: Option<&'a Bracket>,
    #[serde(flatten)]
    tuning: Option<&'a Tuning>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    workers: &'a [Worker],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    beliefs: &'a [Belief],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    collapses: &'a [StoredCollapse],
    notes: &'a [String],
}

impl Serialize for Summary {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let figures = &self.figures;
        let mut json = Json {
            format: JSON_FORMAT,
            name: &figures.name,
            game: figures.game.as_deref(),
            players: figures.players,
            complete: figures.complete,
            games: figures.games,
            verdict: &self.verdict,
            winner: figures.winner.as_deref(),
            measure: figures.measuring.measure.unwrap_or_default(),
            verdict_rule: figures.verdict_rule,
            clear: None,
            cycles: &figures.cycles,
            standings: figures.standings.iter().chain(&figures.withdrawn).collect(),
            pairings: &figures.pairings,
            sprt: None,
            anchor: figures.anchor.as_deref(),
            first_mover: figures.first_mover.as_ref(),
            margin_unit: figures.margin_unit,
            swiss: None,
            knockout: None,
            tuning: None,
            workers: &figures.run.workers,
            beliefs: &figures.run.beliefs,
            collapses: &figures.run.collapses,
            notes: &self.notes,
        };
        match &figures.kind {
            RunKind::Sprt(sprt) => json.sprt = Some(sprt),
            RunKind::UntilClear { clear, .. } => json.clear = *clear,
            RunKind::Swiss(places) => json.swiss = Some(places),
            RunKind::Knockout(bracket) => json.knockout = Some(bracket),
            RunKind::Tuning(tuning) => json.tuning = Some(tuning),
            RunKind::Ratings | RunKind::League(_) | RunKind::FixedSeats { .. } => {}
        }
        json.serialize(serializer)
    }
}
