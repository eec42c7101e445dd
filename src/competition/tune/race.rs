//! A race: values that fall behind are dropped, and the rest share their games.

use std::rc::Rc;

use joust_core::{Options, Sample};

use super::comparison::Comparison;
use super::scores::{CandidateScores, PRIOR_SCATTER, first_highest};
use super::{Search, TuningMethod};
use crate::competition::{Competition, Phase, Played};
use crate::history::Findings;
use crate::job::{Matchup, PairResult, Stage};
use crate::plan::{Dimension, grid};
use crate::stats::Solved;

const STAGES: u64 = 20;
/// The standard errors by which a value must trail to be dropped, at the first and the last stage.
/// Late in the race those that are left are close, and a wrong drop costs little.
const DROP_AT: [f64; 2] = [3.5, 0.3];
/// A neighbour this many standard errors away is plainly different, and lends no evidence.
const DIFFERENT: f64 = 3.0;

/// What the games of the values one, two and three steps away count for, on a grid of so many
/// values. On a coarse one they are far away, and would blur the peak.
fn neighbour_weights(values: usize) -> &'static [f64] {
    match values {
        ..14 => &[0.5],
        14..21 => &[0.7, 0.4],
        _ => &[0.85, 0.6, 0.3],
    }
}

pub(super) struct Race {
    comparison: Comparison,
    /// The number of values of each option, and what its neighbours count for.
    shape: Vec<(usize, &'static [f64])>,
    running: Vec<bool>,
    unspent: u64,
    stage: u64,
}

/// The candidates' mean scores, each helped by those of the values next to it.
struct BlendedMeans {
    means: Vec<Sample>,
    variance: f64,
}

impl BlendedMeans {
    fn of(scores: &CandidateScores) -> Self {
        let means: Vec<Sample> =
            (0..scores.len()).map(|candidate| scores.by_round(candidate).collect()).collect();
        let freedom: u64 = means.iter().map(|mean| mean.count().saturating_sub(1)).sum();
        let scatter: f64 = means.iter().map(|mean| mean.scatter()).sum();
        let variance = (scatter + PRIOR_SCATTER) / (freedom + 1) as f64;
        Self { variance: variance / scores.discount(scores.scale()), means }
    }

    fn value(&self, blend: &[(usize, f64)]) -> f64 {
        blend.iter().map(|&(candidate, weight)| weight * self.means[candidate].mean()).sum()
    }

    /// By how many standard errors one blend of candidates leads another.
    fn lead(&self, ahead: &[(usize, f64)], behind: &[(usize, f64)]) -> f64 {
        let mut contrast = ahead.to_vec();
        for &(candidate, weight) in behind {
            match contrast.iter_mut().find(|(other, _)| *other == candidate) {
                Some((_, shared)) => *shared -= weight,
                None => contrast.push((candidate, -weight)),
            }
        }
        let spread = |&(candidate, weight): &(usize, f64)| {
            weight * weight / self.means[candidate].count().max(1) as f64
        };
        self.value(&contrast)
            / (self.variance * contrast.iter().map(spread).sum::<f64>()).sqrt().max(1e-12)
    }

    fn blend(
        &self,
        candidate: usize,
        neighbours: impl Iterator<Item = (usize, f64)>,
    ) -> Vec<(usize, f64)> {
        let alike = neighbours.filter(|&(other, _)| {
            self.lead(&[(candidate, 1.0)], &[(other, 1.0)]).abs() < DIFFERENT
        });
        let weighted = alike
            .chain([(candidate, 1.0)])
            .map(|(other, weight)| (other, weight * self.means[other].count() as f64));
        let weighted: Vec<_> = weighted.collect();
        let total: f64 = weighted.iter().map(|(_, weight)| weight).sum();
        weighted.into_iter().map(|(other, weight)| (other, weight / total.max(1.0))).collect()
    }
}

impl Race {
    /// A race with a third of the games of a sweep.
    pub(super) fn new(search: &Search) -> Self {
        let dimensions = &search.tune.options;
        let axis = |dimension: &Dimension| {
            let size = dimension.grid().len();
            (size, if dimension.is_ordered() { neighbour_weights(size) } else { &[] })
        };
        let shape: Vec<_> = dimensions.iter().map(axis).collect();
        let count: usize = shape.iter().map(|(size, _)| size).product();
        let mut race = Self {
            comparison: Comparison::new(search, grid(dimensions), Stage::Search, 0..0),
            shape,
            running: vec![true; count],
            unspent: count as u64 * search.pairs / 3,
            stage: 0,
        };
        let rounds = race.next_stage().max(1);
        race.comparison.play_on(0..count, rounds);
        race
    }

    fn runners(&self) -> impl Iterator<Item = usize> {
        (0..self.running.len()).filter(|&candidate| self.running[candidate])
    }

    /// Sets aside the rounds of the next stage; none when the race is over.
    fn next_stage(&mut self) -> u64 {
        let runners = self.runners().count() as u64;
        if runners < 2 || self.stage == STAGES {
            return 0;
        }
        let rounds = (self.unspent / runners).div_ceil(STAGES - self.stage);
        self.unspent -= rounds * runners;
        self.stage += 1;
        rounds
    }

    /// The candidates a few steps away in one option, each with its weight.
    fn neighbours(&self, candidate: usize) -> impl Iterator<Item = (usize, f64)> {
        let strides = self.shape.iter().rev().scan(1, |stride, &(size, weights)| {
            Some((std::mem::replace(stride, *stride * size), size, weights))
        });
        strides.flat_map(move |(stride, size, weights)| {
            let index = candidate / stride % size;
            let reach = weights.len();
            let others = (index.saturating_sub(reach)..size.min(index + reach + 1))
                .filter(move |&other| other != index);
            others.map(move |other| {
                (candidate - index * stride + other * stride, weights[other.abs_diff(index) - 1])
            })
        })
    }

    fn leader(&self) -> usize {
        let means = BlendedMeans::of(&self.comparison.scores);
        first_highest(
            self.runners()
                .map(|runner| (runner, means.value(&means.blend(runner, self.neighbours(runner))))),
        )
    }

    fn drop_trailing(&mut self) {
        let means = BlendedMeans::of(&self.comparison.scores);
        let threshold = DROP_AT[0] + (DROP_AT[1] - DROP_AT[0]) * self.stage as f64 / STAGES as f64;
        let blend = |candidate| means.blend(candidate, self.neighbours(candidate));
        let ahead = blend(self.leader());
        // Its neighbours' scores alone must not put a value out.
        let trails = |runner| {
            means.lead(&ahead, &blend(runner)) > threshold
                && means.lead(&ahead, &[(runner, 1.0)]) > 0.0
        };
        let trailing: Vec<usize> = self.runners().filter(|&runner| trails(runner)).collect();
        trailing.into_iter().for_each(|candidate| self.running[candidate] = false);
    }

    /// Ends each stage that has all its results, and starts the next.
    fn advance(&mut self) {
        while self.comparison.remaining() == 0 {
            self.drop_trailing();
            let rounds = self.next_stage();
            if rounds == 0 {
                self.unspent = 0;
                return;
            }
            let runners: Vec<usize> = self.runners().collect();
            self.comparison.play_on(runners, rounds);
        }
    }
}

impl Competition for Race {
    fn inherit(&mut self, pair: &PairResult) {
        self.comparison.inherit(pair);
    }

    fn begin(&mut self, played: &Rc<Played>) -> Solved<()> {
        self.comparison.begin(played)?;
        self.advance();
        Ok(())
    }

    fn next(&mut self) -> Option<Matchup> {
        self.comparison.next()
    }

    fn record(&mut self, pair: &PairResult) -> Solved<()> {
        self.comparison.record(pair)?;
        self.advance();
        Ok(())
    }

    fn remaining(&self) -> u64 {
        self.comparison.remaining() + self.unspent
    }

    fn phase(&self) -> Option<Phase> {
        Some(Phase::Racing { runners: self.runners().count() })
    }
}

impl TuningMethod for Race {
    fn pick(&self) -> Options {
        self.comparison.scores.options(self.leader()).clone()
    }

    fn runner_up(&self) -> Options {
        self.comparison.best_apart_from(self.leader())
    }

    fn findings(&self) -> Solved<Findings> {
        let mut findings = self.comparison.findings_beside(self.leader())?;
        for (candidate, is_running) in findings.candidates.iter_mut().zip(&self.running) {
            candidate.dropped = !is_running;
        }
        Ok(findings)
    }
}
