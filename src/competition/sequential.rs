//! A match that stops as soon as the SPRT has a verdict.

use serde::Serialize;

use super::{Batch, Competition, Next, Outcome};
use crate::competition::evidence::Evidence;
use crate::job::PairResult;
use crate::plan::Seats;
use crate::stats::{Sprt, Verdict};

#[derive(Clone, Debug, Serialize)]
pub(crate) struct SprtOutcome {
    pub(crate) llr: f64,
    pub(crate) lower: f64,
    pub(crate) upper: f64,
    pub(crate) verdict: Option<Verdict>,
    /// The pairs that the test has taken as evidence.
    pub(crate) pairs: u64,
    #[serde(flatten)]
    pub(crate) test: Sprt,
}

pub(super) struct Sequential {
    batch: Batch,
    test: Sprt,
    seats: Seats,
    evidence: Evidence,
    llr: f64,
}

impl Sequential {
    pub(super) fn new(batch: Batch, test: Sprt, seats: Seats) -> Self {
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

    fn outcome(&self) -> Outcome {
        let [lower, upper] = self.test.bounds();
        let (llr, test, pairs) = (self.llr, self.test, self.evidence.tally().counts.total());
        let sprt = SprtOutcome { llr, lower, upper, verdict: test.verdict(llr), pairs, test };
        Outcome { sprt: Some(sprt), ..Outcome::default() }
    }

    fn status(&self) -> Option<String> {
        let [lower, upper] = self.test.bounds();
        Some(format!("LLR {:.2} ({lower:.2}, {upper:.2})", self.llr))
    }
}
