//! The values play each other, and a curve is fitted across their results.

use std::rc::Rc;

use joust_core::{Options, Sample, Seed};

use super::comparison::Comparison;
use super::curve::Points;
use super::{Search, TuningMethod};
use crate::competition::{Competition, Played};
use crate::history::Findings;
use crate::job::{Matchup, PairResult};
use crate::stats::{Observation, Purpose, Response, Solved};

pub(super) struct RoundRobin {
    comparison: Comparison,
    points: Points,
    seed: Seed,
}

impl RoundRobin {
    pub(super) fn new(search: &Search) -> Self {
        Self {
            comparison: Comparison::round_robin(search),
            points: Points::new(search),
            seed: search.seed.labelled("curve"),
        }
    }

    /// A candidate's result against the whole field, with one sample for each round, since the pairs
    /// of a round share their opening.
    fn against_field(&self, candidate: usize) -> Sample {
        let scores = &self.comparison.scores;
        let even = scores.scale().even();
        let against_others: Sample = scores.by_round(candidate).collect();
        // The field includes the candidate itself, with which it would draw.
        let share = 1.0 - 1.0 / scores.len() as f64;
        let mean = even + share * (against_others.mean() - even);
        // What one candidate wins another loses, so their gap varies more than if they were
        // independent. With this scatter, the gap has its true variance.
        let scatter = share * against_others.scatter();
        let discount = scores.discount(scores.scale());
        let rounds = (discount * against_others.count() as f64).ceil();
        Sample::of(rounds as u64, mean, discount * scatter)
    }

    fn fit(&self) -> Solved<Response> {
        let scores = &self.comparison.scores;
        let places =
            (0..scores.len()).map(|candidate| self.points.places(scores.options(candidate)));
        let places: Vec<_> = places.collect();
        let observations = places.iter().enumerate().filter_map(|(candidate, places)| {
            let results = self.against_field(candidate);
            (results.count() > 0).then_some(Observation {
                places: places.as_ref()?,
                against: None,
                results,
            })
        });
        let observations: Vec<Observation> = observations.collect();
        let space = &self.points.space;
        let mut response =
            Response::prior(space, scores.criterion()).for_means_of(scores.len() as f64);
        response.fit(space, &observations, Purpose::Final, &mut self.seed.generator())?;
        Ok(response)
    }

    /// The point of the candidate with the highest score. The last option changes fastest.
    fn picked_point(&self) -> Vec<usize> {
        let mut rest = self.comparison.best();
        let mut point = vec![0; self.points.values.len()];
        for (index, values) in point.iter_mut().zip(&self.points.values).rev() {
            *index = rest % values.len();
            rest /= values.len();
        }
        point
    }
}

impl Competition for RoundRobin {
    fn inherit(&mut self, pair: &PairResult) {
        self.comparison.inherit(pair);
    }

    fn begin(&mut self, played: &Rc<Played>) -> Solved<()> {
        self.comparison.begin(played)
    }

    fn next(&mut self) -> Option<Matchup> {
        self.comparison.next()
    }

    fn record(&mut self, pair: &PairResult) -> Solved<()> {
        self.comparison.record(pair)
    }

    fn remaining(&self) -> u64 {
        self.comparison.remaining()
    }
}

impl TuningMethod for RoundRobin {
    fn pick(&self) -> Options {
        self.comparison.pick()
    }

    fn runner_up(&self) -> Options {
        self.comparison.runner_up()
    }

    /// The candidates' own scores, and the curve's intervals, which always hold the pick.
    fn findings(&self) -> Solved<Findings> {
        let response = self.fit()?;
        let pick = self.picked_point();
        let mut contenders = response.contenders(&self.points.space, &mut self.seed.generator());
        for (contenders, &index) in contenders.iter_mut().zip(&pick) {
            contenders.push(index);
            contenders.sort_unstable();
        }
        let rounds = self.comparison.scores.by_round(0).count() as u64;
        let Findings { candidates, no_effect, .. } = self.comparison.findings()?;
        Ok(Findings {
            candidates,
            no_effect,
            promise: self.points.against_start(&response, &pick),
            ..self.points.intervals(&response, &contenders, rounds)
        })
    }
}
