//! Candidates that play the same rounds, against a fixed opponent or against each other. Over a
//! whole grid of values, that is a sweep or a round-robin.

use std::ops::Range;
use std::rc::Rc;

use joust_core::Options;

use super::effects::Effects;
use super::scores::CandidateScores;
use super::{Search, TuningMethod};
use crate::competition::batch::all_pairings;
use crate::competition::{Batch, Competition, Played};
use crate::history::Findings;
use crate::job::{Entrant, Matchup, PairResult, Stage};
use crate::plan::grid;
use crate::stats::Solved;

pub(super) struct Comparison {
    /// Its entrants are the candidates, and then the fixed opponent.
    batch: Batch,
    pub(super) scores: CandidateScores,
    effects: Effects,
}

impl Comparison {
    /// Has each candidate play the fixed opponent, or else the engine with its starting values.
    pub(super) fn new(
        search: &Search,
        candidates: Vec<Options>,
        stage: Stage,
        rounds: Range<u64>,
    ) -> Self {
        let mut entrants: Vec<Entrant> =
            candidates.iter().map(|options| search.candidate(options)).collect();
        entrants.push(search.opponent().unwrap_or_else(|| Entrant::plain(&search.tune.engine)));
        let mut batch = Batch::new(entrants, search.rotation);
        let count = candidates.len();
        batch.play((0..count).map(|candidate| [candidate, count]).collect(), stage, rounds.clone());
        Self {
            batch,
            scores: CandidateScores::new(candidates, rounds.start, search.gauge),
            effects: Effects::new(&search.tune.options),
        }
    }

    pub(super) fn sweep(search: &Search) -> Self {
        Self::new(search, grid(&search.tune.options), Stage::Search, 0..search.pairs)
    }

    pub(super) fn round_robin(search: &Search) -> Self {
        let mut comparison = Self::sweep(search);
        let pairings = all_pairings(comparison.scores.len());
        comparison.batch.play(pairings, Stage::Search, 0..search.pairs);
        comparison
    }

    /// Has some of the candidates play the fixed opponent for so many more rounds.
    pub(super) fn play_on(&mut self, candidates: impl IntoIterator<Item = usize>, rounds: u64) {
        let opponent = self.scores.len();
        let pairings = candidates.into_iter().map(|candidate| [candidate, opponent]).collect();
        self.batch.play_on(pairings, self.batch.stage, rounds);
    }

    fn learn(&mut self, pairing: [usize; 2], pair: &PairResult) {
        self.scores.add(pairing, pair);
        self.effects.see(pair);
    }

    pub(super) fn best(&self) -> usize {
        self.scores.highest(|_| true)
    }

    pub(super) fn best_apart_from(&self, pick: usize) -> Options {
        self.scores.options(self.scores.highest(|candidate| candidate != pick)).clone()
    }

    /// Every candidate's score, and whether it can be told from that of the pick.
    pub(super) fn findings_beside(&self, pick: usize) -> Solved<Findings> {
        let candidates = self.scores.describe(pick)?;
        Ok(Findings {
            promise: Some(candidates[pick].clone()),
            candidates,
            no_effect: self.effects.options_without(),
            ..Findings::default()
        })
    }
}

impl Competition for Comparison {
    fn inherit(&mut self, pair: &PairResult) {
        // Values that the file no longer has say nothing about those that it has.
        if let Some(pairing) = self.batch.pairing_of(pair)
            && pair.stage == self.batch.stage
        {
            self.learn(pairing, pair);
        }
    }

    fn begin(&mut self, played: &Rc<Played>) -> Solved<()> {
        self.batch.begin(played)
    }

    fn next(&mut self) -> Option<Matchup> {
        self.batch.next()
    }

    fn record(&mut self, pair: &PairResult) -> Solved<()> {
        let pairing = self.batch.take(pair);
        self.learn(pairing, pair);
        Ok(())
    }

    fn remaining(&self) -> u64 {
        self.batch.remaining()
    }
}

impl TuningMethod for Comparison {
    fn pick(&self) -> Options {
        self.scores.options(self.best()).clone()
    }

    fn runner_up(&self) -> Options {
        self.best_apart_from(self.best())
    }

    fn findings(&self) -> Solved<Findings> {
        self.findings_beside(self.best())
    }
}
