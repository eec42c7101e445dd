//! A match that stops as soon as the SPRT has a verdict.

use std::cell::OnceCell;

use serde::Serialize;

use super::{Batch, Competition, Next, State};
use crate::competition::evidence::Evidence;
use crate::job::PairResult;
use crate::plan::{Definition, RepeatRule, Seating};
use crate::stats::{Solved, Sprt, Unsolved, Verdict};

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
    /// The pairs that the run's first version of joust took as evidence, and that are only replays.
    #[serde(skip)]
    pub(crate) discounted: u64,
    /// The further pairs that a verdict is expected to take, unless the book has run out.
    #[serde(skip)]
    pub(crate) pairs_to_go: Option<u64>,
}

pub(super) struct Sequential {
    batch: Batch,
    test: Sprt,
    seats: Seating,
    evidence: Evidence,
    /// The same under the rule that the run began with, if that was another.
    first_evidence: Option<Evidence>,
    /// It is computed when it is asked for, so that opening a run does not fit every pair.
    llr: OnceCell<Solved<f64>>,
    recorded: u64,
}

impl Sequential {
    pub(super) fn new(batch: Batch, test: Sprt, definition: &Definition) -> Self {
        let (seats, rule) = (definition.schedule.seats, definition.repeat_rule);
        let first_evidence = (rule != RepeatRule::default()).then(|| Evidence::under(rule));
        Self {
            batch,
            test,
            seats,
            evidence: Evidence::default(),
            first_evidence,
            llr: OnceCell::new(),
            recorded: 0,
        }
    }

    fn add(&mut self, pair: &PairResult) {
        self.batch.record(pair);
        self.recorded += 1;
        self.evidence.add(pair);
        self.first_evidence.iter_mut().for_each(|evidence| evidence.add(pair));
        self.llr = OnceCell::new();
    }

    fn llr(&self) -> Solved<f64> {
        *self.llr.get_or_init(|| self.test.llr(self.evidence.tally().counts, self.seats.games()))
    }

    fn pairs_to_go(&self) -> Solved<Option<u64>> {
        let expected =
            self.test.expected_samples(self.evidence.tally().counts, self.seats.games())?;
        Ok((self.evidence.replays() == 0).then(|| expected.ceil().max(1.0) as u64))
    }
}

impl Competition for Sequential {
    fn next(&mut self) -> Next {
        if self.is_over() { Next::Done } else { self.batch.next() }
    }

    fn record(&mut self, pair: &PairResult) {
        self.add(pair);
        // A ratio that cannot be computed shows in `failure`.
        let _ = self.llr();
    }

    /// A stored test may have played on past a verdict, under another rule for repeats or with a
    /// ratio that was not exact. It keeps all its pairs, and stands where they all put it.
    fn resume(&mut self, pair: &PairResult) -> bool {
        let is_due = matches!(self.batch.next(), Next::Play(matchup) if pair.is_of(&matchup));
        is_due.then(|| self.add(pair)).is_some()
    }

    fn failure(&self) -> Option<Unsolved> {
        self.llr.get()?.err()
    }

    fn is_over(&self) -> bool {
        self.llr().is_ok_and(|llr| self.test.verdict(llr).is_some()) || self.batch.is_over()
    }

    fn planned(&self) -> u64 {
        self.batch.planned()
    }

    fn expected(&self) -> u64 {
        self.pairs_to_go()
            .unwrap_or_default()
            .map_or(u64::MAX, |pairs| self.recorded.saturating_add(pairs))
            .min(self.planned())
    }

    fn state(&self) -> Solved<State> {
        let [lower, upper] = self.test.bounds();
        let (llr, test, pairs) = (self.llr()?, self.test, self.evidence.tally().counts.total());
        let discounted = self
            .first_evidence
            .as_ref()
            .map_or(0, |first| self.evidence.replays().saturating_sub(first.replays()));
        let pairs_to_go = self.pairs_to_go()?;
        Ok(State::Sprt(SprtState {
            llr,
            lower,
            upper,
            verdict: test.verdict(llr),
            pairs,
            test,
            discounted,
            pairs_to_go,
        }))
    }

    fn status(&self) -> Option<String> {
        let [lower, upper] = self.test.bounds();
        Some(format!("LLR {:.2} ({lower:.2}, {upper:.2})", self.llr().ok()?))
    }
}
