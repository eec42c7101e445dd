//! A match that stops as soon as the SPRT has a verdict, or its book has nothing new to show.

use std::cell::OnceCell;
use std::rc::Rc;

use serde::Serialize;

use super::{Competition, Evidence, Phase, Played};
use crate::history::Outcome;
use crate::job::{Matchup, PairResult};
use crate::plan::Seating;
use crate::stats::{Solved, Sprt, Verdict};

/// Where an SPRT stands.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SprtState {
    /// The log-likelihood ratio of H1 to H0.
    pub llr: f64,
    /// The ratio at which H0 is accepted.
    pub lower: f64,
    /// The ratio at which H1 is accepted.
    pub upper: f64,
    /// The hypothesis accepted, if one is.
    pub verdict: Option<Verdict>,
    /// The pairs that the test has taken as evidence.
    pub pairs: u64,
    #[serde(flatten)]
    pub(crate) test: Sprt,
    /// The further pairs that a verdict is expected to take, unless the book has run out.
    #[serde(skip)]
    pub(crate) pairs_to_go: Option<u64>,
}

impl SprtState {
    pub(crate) fn of(test: Sprt, evidence: &Evidence, seats: Seating) -> Solved<Self> {
        let counts = evidence.tally().counts;
        let llr = test.llr(counts, seats.games())?;
        let expected = test.expected_samples(counts, seats.games())?;
        let [lower, upper] = test.bounds();
        Ok(Self {
            llr,
            lower,
            upper,
            verdict: test.verdict(llr),
            pairs: counts.total(),
            test,
            pairs_to_go: (evidence.replays() == 0).then(|| expected.ceil().max(1.0) as u64),
        })
    }
}

pub(super) struct Sequential {
    /// The match, as long as it may get.
    pairs: Box<dyn Competition>,
    test: Sprt,
    seats: Seating,
    evidence: Evidence,
    /// It is computed when it is asked for, so that resuming does not fit every stored pair.
    llr: OnceCell<Solved<f64>>,
}

impl Sequential {
    pub(super) fn new(pairs: Box<dyn Competition>, test: Sprt, seats: Seating) -> Self {
        Self { pairs, test, seats, evidence: Evidence::default(), llr: OnceCell::new() }
    }

    fn add(&mut self, pair: &PairResult) {
        self.evidence.add(pair);
        self.llr.take();
    }

    fn llr(&self) -> Solved<f64> {
        *self.llr.get_or_init(|| self.test.llr(self.evidence.tally().counts, self.seats.games()))
    }
}

impl Competition for Sequential {
    fn inherit(&mut self, pair: &PairResult) {
        self.add(pair);
    }

    fn begin(&mut self, played: &Rc<Played>) -> Solved<()> {
        self.pairs.begin(played)
    }

    // A stored test may have played on past a verdict, with a ratio that was not exact. It keeps
    // all its pairs, and stands where they all put it.
    fn next(&mut self) -> Option<Matchup> {
        self.pairs.next()
    }

    fn record(&mut self, pair: &PairResult) -> Solved<()> {
        self.add(pair);
        self.pairs.record(pair)
    }

    fn remaining(&self) -> u64 {
        let is_undecided = self.llr().is_ok_and(|llr| self.test.verdict(llr).is_none());
        if is_undecided && !self.evidence.is_exhausted() { self.pairs.remaining() } else { 0 }
    }

    // A ratio that cannot be computed ends the test with an error.
    fn outcome(&self) -> Solved<Outcome> {
        self.llr().map(|_| Outcome::Ratings)
    }

    fn expected(&self) -> u64 {
        let state = SprtState::of(self.test, &self.evidence, self.seats).ok();
        state.and_then(|state| state.pairs_to_go).unwrap_or(u64::MAX).min(self.remaining())
    }

    fn phase(&self) -> Option<Phase> {
        Some(Phase::Testing { llr: self.llr().ok()?, bounds: self.test.bounds() })
    }
}
