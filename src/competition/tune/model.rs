//! The tuner with a model: it plays in batches, each chosen by a fit to all results so far.

use std::collections::{BTreeMap, VecDeque};
use std::rc::Rc;

use joust_core::{Options, Seed};

use super::curve::{Points, with_fitted};
use super::effects::Effects;
use super::{Search, TuningMethod};
use crate::competition::{Competition, Evidence, Phase, Played};
use crate::history::{Candidate, Findings};
use crate::job::{Entrant, Matchup, PairResult, Stage};
use crate::stats::{Observation, Opponent, Purpose, Response, Solved, Trial};

/// A batch is a sixth of the pairs so far, at least so many pairs, and at most so many trials.
const LEAST_BATCH: u64 = 16;
const MOST_TRIALS: u64 = 32;
/// The rounds in which both ends of each range play the same openings, to show an idle option.
const PROBE_ROUNDS: u64 = 4;
/// The values of all options' curves together, about.
const CURVE_POINTS: usize = 40;

/// The results between two entrants.
struct Meeting {
    places: Vec<f64>,
    against: Option<Vec<f64>>,
    evidence: Evidence,
}

pub(super) struct Model {
    search: Search,
    seed: Seed,
    points: Points,
    response: Response,
    meetings: BTreeMap<[String; 2], Meeting>,
    /// The pairs that it may still hand out.
    unspent: u64,
    spent: u64,
    /// The next round that no pair has had.
    round: u64,
    /// The batch's jobs with their rounds, and how many are out.
    queue: VecDeque<(Trial, u64)>,
    in_play: u64,
    effects: Effects,
}

impl Model {
    pub(super) fn new(search: &Search) -> Self {
        let tune = &search.tune;
        let points = Points::new(search);
        Self {
            search: search.clone(),
            seed: search.seed.labelled("model"),
            response: Response::prior(&points.space, tune.measure),
            points,
            meetings: BTreeMap::new(),
            unspent: search.pairs,
            spent: 0,
            round: search.inherited,
            queue: VecDeque::new(),
            in_play: 0,
            effects: Effects::new(&tune.options),
        }
    }

    /// Has both ends of each range play the same openings.
    fn plan_probes(&mut self) {
        for (own, axis) in self.points.space.axes.iter().enumerate() {
            let ends = [0, axis.len() - 1].map(|end| self.response.varied(own, end));
            for round in self.round..self.round + PROBE_ROUNDS {
                let [low, high] = ends.clone();
                let trials = match self.opponent() {
                    Opponent::Fixed => [(low, None), (high, None)],
                    Opponent::EachOther => [(low.clone(), Some(high.clone())), (high, Some(low))],
                };
                self.queue.extend(trials.map(|trial| (trial, round)));
            }
            self.round += PROBE_ROUNDS;
        }
        self.unspent -= self.queue.len() as u64;
    }

    fn opponent(&self) -> Opponent {
        if self.search.tune.against.is_some() { Opponent::Fixed } else { Opponent::EachOther }
    }

    fn plan_batch(&mut self, purpose: Purpose) -> Solved<()> {
        let generator = &mut self.seed.numbered(self.spent).generator();
        let scale = self.search.gauge.scale();
        let observations = self.meetings.values().map(|meeting| Observation {
            places: &meeting.places,
            against: meeting.against.as_deref(),
            results: meeting.evidence.samples(scale).summary(),
        });
        let observations: Vec<Observation> =
            observations.filter(|seen| seen.results.count() > 0).collect();
        let purpose = if self.unspent == 0 { Purpose::Final } else { purpose };
        self.response.fit(&self.points.space, &observations, purpose, generator)?;

        let size = (self.spent / 6).max(LEAST_BATCH).min(self.unspent);
        let each = size.div_ceil(MOST_TRIALS).max(1);
        let shape = [size / each, each].map(|count| count as usize);
        let trials = self.response.choose(&self.points.space, self.opponent(), shape, generator);
        let jobs = trials.into_iter().flat_map(|trial| std::iter::repeat_n(trial, shape[1]));
        self.queue = jobs.zip(self.round..).collect();
        self.round += self.queue.len() as u64;
        self.unspent -= self.queue.len() as u64;
        Ok(())
    }

    fn learn(&mut self, pair: &PairResult) {
        self.spent += 1;
        self.effects.see(pair);
        let places = |options| self.points.places(options);
        let against = match self.opponent() {
            Opponent::Fixed => Some(None),
            Opponent::EachOther => places(&pair.entrants[1].options).map(Some),
        };
        // Values that the file no longer has say nothing about those that it has.
        if let Some((places, against)) = places(&pair.entrants[0].options).zip(against) {
            let duel = pair.duel();
            self.search.gauge.lead(&duel);
            let meeting = self.meetings.entry(pair.names().map(str::to_owned));
            let first = || Meeting { places, against, evidence: Evidence::default() };
            meeting.or_insert_with(first).evidence.add(&duel);
        }
    }

    fn candidate(&self, point: &[usize]) -> Candidate {
        let Entrant { name, options, .. } = self.search.candidate(&self.points.options(point));
        let own = self.meetings.iter().filter(|(names, _)| names.contains(&name));
        let pairs = own.map(|(_, meeting)| meeting.evidence.pairs()).sum();
        let fitted = self.response.predict(&self.points.space, point, self.opponent());
        with_fitted(Candidate::new(options, pairs), &self.response, fitted)
    }
}

impl Competition for Model {
    fn inherit(&mut self, pair: &PairResult) {
        self.learn(pair);
        self.unspent = self.unspent.saturating_sub(1);
    }

    // Its rounds come after all that were played, so it cannot repeat a job.
    fn begin(&mut self, _: &Rc<Played>) -> Solved<()> {
        let probes = 2 * PROBE_ROUNDS * self.points.values.len() as u64;
        if self.spent > 0 || self.unspent < 8 * probes {
            return self.plan_batch(Purpose::Final);
        }
        self.plan_probes();
        Ok(())
    }

    fn next(&mut self) -> Option<Matchup> {
        let ((point, other), round) = self.queue.pop_front()?;
        self.in_play += 1;
        let entrant = |point: &[usize]| self.search.candidate(&self.points.options(point));
        let opponent =
            self.search.opponent().unwrap_or_else(|| entrant(&other.unwrap_or_default()));
        Some(Matchup::new([entrant(&point), opponent], self.search.rotation, Stage::Search, round))
    }

    fn record(&mut self, pair: &PairResult) -> Solved<()> {
        self.in_play -= 1;
        self.learn(pair);
        if self.queue.is_empty() && self.in_play == 0 {
            self.plan_batch(Purpose::Interim)?;
        }
        Ok(())
    }

    fn remaining(&self) -> u64 {
        self.unspent + self.queue.len() as u64 + self.in_play
    }

    fn phase(&self) -> Option<Phase> {
        Some(self.search.phase(&self.pick()))
    }
}

impl TuningMethod for Model {
    fn pick(&self) -> Options {
        self.points.options(&self.response.best)
    }

    /// A neighbouring value of the first option.
    fn runner_up(&self) -> Options {
        self.points
            .options(&self.response.varied(0, self.response.best[0].checked_sub(1).unwrap_or(1)))
    }

    /// The fitted curves through the best point, and the interval of each numeric option's optimum.
    fn findings(&self) -> Solved<Findings> {
        let Points { values, space, .. } = &self.points;
        let contenders = self.response.contenders(space, &mut self.seed.generator());
        let mut candidates = Vec::new();
        for (own, dimension) in self.search.tune.options.iter().enumerate() {
            let last = values[own].len() - 1;
            let shown = (CURVE_POINTS / values.len()).clamp(5, 20);
            let stride = if dimension.is_ordered() { last.div_ceil(shown) } else { 1 };
            for index in 0..=last {
                let is_best = index == self.response.best[own];
                if if is_best { own == 0 } else { index % stride == 0 || index == last } {
                    let point = self.response.varied(own, index);
                    candidates.push(Candidate {
                        tied: contenders[own].contains(&index),
                        ..self.candidate(&point)
                    });
                }
            }
        }
        let best = &self.response.best;
        let promise = match self.opponent() {
            Opponent::Fixed => Some(self.candidate(best)),
            Opponent::EachOther => self.points.against_start(&self.response, best),
        };
        Ok(Findings {
            candidates,
            promise,
            no_effect: self.effects.options_without(),
            ..self.points.intervals(&self.response, &contenders, self.spent)
        })
    }
}
