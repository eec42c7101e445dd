//! A match that stops as soon as the SPRT has a verdict.

use serde::Serialize;

use super::{Batch, Competition, Next, State};
use crate::competition::evidence::Evidence;
use crate::job::PairResult;
use crate::plan::Seating;
use crate::stats::{Sprt, Verdict};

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
}

pub(super) struct Sequential {
    batch: Batch,
    test: Sprt,
    seats: Seating,
    evidence: Evidence,
    llr: f64,
}

impl Sequential {
    pub(super) fn new(batch: Batch, test: Sprt, seats: Seating) -> Self {
        Self { batch, test, seats, evidence: Evidence::default(), llr: 0.0 }
    }
}

impl Competition for Sequential {
    fn next(&mut self) -> Next {
        if self.is_over() { Next::Done } else { self.batch.next() }
    }

    fn record(&mut self, pair: &PairResult) {
        self.batch.record(pair);
        self.evidence.add(pair);
        self.llr = self.test.llr(self.evidence.tally().counts, self.seats.games());
    }

    fn is_over(&self) -> bool {
        self.test.verdict(self.llr).is_some() || self.batch.is_over()
    }

    fn planned(&self) -> u64 {
        self.batch.planned()
    }

    fn state(&self) -> State {
        let [lower, upper] = self.test.bounds();
        let (llr, test, pairs) = (self.llr, self.test, self.evidence.tally().counts.total());
        State::Sprt(SprtState { llr, lower, upper, verdict: test.verdict(llr), pairs, test })
    }

    fn status(&self) -> Option<String> {
        let [lower, upper] = self.test.bounds();
        Some(format!("LLR {:.2} ({lower:.2}, {upper:.2})", self.llr))
    }
}
