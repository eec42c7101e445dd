//! Simultaneous perturbation: every option is nudged at random, and moves towards the winner.

use std::collections::VecDeque;
use std::rc::Rc;

use joust_core::{Options, Seed, Value};
use rand::RngExt;

use super::comparison::Comparison;
use super::{PROFILE_ROUND, Search, TuningMethod};
use crate::competition::{Competition, Phase, Played};
use crate::history::Findings;
use crate::job::{Entrant, Matchup, PairResult, Stage};
use crate::stats::Solved;

/// The values of each option that are tried around the result.
const PROFILE_VALUES: u32 = 5;
/// With more options than this, their curves would take more games than a search does.
const MOST_PROFILED: usize = 100;
/// The rounds that are set aside for the profile of each extension.
const PROFILE_ROUNDS: u64 = 1 << 28;
/// With more options than this, the values so far do not fit on a line of progress.
const MOST_SHOWN: usize = 20;
/// A won pair moves an option by this many of its steps, over the root of the iterations.
const GAIN: f64 = 4.0;
/// The usual distance of a pair's score from a half, to which margins are scaled.
const USUAL_LEAD: f64 = 0.35;

pub(super) struct Spsa {
    search: Search,
    /// The engine nudged one way and the other.
    sides: [Entrant; 2],
    seed: Seed,
    gain: f64,
    /// An iteration starts from the point this many iterations back, however many more results are
    /// in. So many can be in play at once, and the path is the same at any concurrency.
    lag: u64,
    /// The points after the last `lag` iterations, the newest last.
    points: VecDeque<Vec<f64>>,
    /// The sum and the number of the points of the second half. Their mean averages the noise out.
    late: (Vec<f64>, f64),
    issued: u64,
    recorded: u64,
    /// How far the first side is ahead in the iteration being recorded.
    lead: f64,
    /// The sum of the squares of all margins, where it goes by them.
    margin_squares: f64,
    /// After the last iteration, this shows how much each option matters around the result.
    profile: Option<Comparison>,
}

impl Spsa {
    pub(super) fn new(search: &Search) -> Self {
        let tune = &search.tune;
        let iterations = search.pairs;
        let start = tune.options.iter().map(|dimension| {
            let reached = search.extension.pick.get(&dimension.name).and_then(Value::as_number);
            let start = reached.or(dimension.start).unwrap_or(dimension.at(0.5));
            start.clamp(dimension.from, dimension.to)
        });
        Self {
            search: search.clone(),
            sides: ["+", "-"].map(|sign| search.entrant(sign, Options::default())),
            seed: search.seed.labelled("spsa"),
            gain: (tune.rate * GAIN / (iterations as f64).sqrt()).min(1.0),
            lag: (iterations / 100).clamp(4, 256),
            points: VecDeque::from([start.collect()]),
            late: (vec![0.0; tune.options.len()], 0.0),
            issued: 0,
            recorded: 0,
            lead: 0.0,
            margin_squares: 0.0,
            profile: None,
        }
    }

    fn jobs_per_iteration(&self) -> u64 {
        1 + u64::from(self.search.tune.against.is_some())
    }

    fn jobs(&self) -> u64 {
        self.search.pairs * self.jobs_per_iteration()
    }

    fn profile_pairs(&self) -> u64 {
        if self.search.tune.options.len() > MOST_PROFILED {
            0
        } else {
            self.search.pairs.div_ceil(4)
        }
    }

    fn first_profile_round(&self) -> u64 {
        PROFILE_ROUND + self.search.extension.number * PROFILE_ROUNDS
    }

    /// Passes over the iterations from before the file last changed. They count as having stood at
    /// the values that they led to, where the path now begins.
    fn skip_to(&mut self, iterations: u64) {
        self.recorded = self.recorded.max(iterations * self.jobs_per_iteration());
        let passed = self.recorded / self.jobs_per_iteration();
        let late = passed.saturating_sub(self.search.pairs / 2) as f64;
        self.late = (self.newest().iter().map(|at| at * late).collect(), late);
    }

    fn profile_if_due(&mut self) {
        if self.recorded == self.jobs() && self.profile_pairs() > 0 && self.profile.is_none() {
            self.profile = Some(self.profile_around(&self.pick()));
        }
    }

    /// For each option, the direction of its nudge, and the dither that rounds a whole number
    /// without bias.
    fn nudges(&self, iteration: u64) -> Vec<(f64, f64)> {
        let mut generator = self.seed.numbered(iteration).generator();
        let mut nudge =
            || (if generator.random() { 1.0 } else { -1.0 }, generator.random::<f64>() - 0.5);
        self.search.tune.options.iter().map(|_| nudge()).collect()
    }

    fn next_nudge(&mut self) -> Option<Matchup> {
        let iteration = self.issued / self.jobs_per_iteration();
        let finished = self.recorded / self.jobs_per_iteration();
        let basis = (iteration + 1).saturating_sub(self.lag);
        if iteration == self.search.pairs || basis > finished {
            return None;
        }
        let point =
            &self.points[(self.points.len() - 1).saturating_sub((finished - basis) as usize)];
        let nudges = self.nudges(iteration);
        let side = |index: usize| {
            let values = self.search.tune.options.iter().zip(point).zip(&nudges).map(
                |((dimension, at), (direction, dither))| {
                    let nudged = at + [1.0, -1.0][index] * direction * dimension.step;
                    (
                        &dimension.name,
                        dimension.value(if dimension.integer { nudged + dither } else { nudged }),
                    )
                },
            );
            Entrant { options: values.collect(), ..self.sides[index].clone() }
        };
        let entrants = match self.search.opponent() {
            Some(opponent) => [side((self.issued % 2) as usize), opponent],
            None => [side(0), side(1)],
        };
        self.issued += 1;
        Some(Matchup::new(entrants, self.search.rotation, Stage::Search, iteration))
    }

    /// A pair's score, or its margin on the scale of one.
    fn score(&mut self, pair: &PairResult) -> f64 {
        let duel = pair.duel();
        if !self.search.gauge.measuring.is_by_margin() {
            return duel.score;
        }
        let lead = self.search.gauge.lead(&duel);
        let margin = self.search.gauge.value(lead);
        self.margin_squares += margin * margin;
        let usual_size = (self.margin_squares / (self.recorded + 1) as f64).sqrt();
        0.5 + USUAL_LEAD * margin / usual_size.max(1e-9)
    }

    fn step_by(&mut self, pair: &PairResult) {
        let score = self.score(pair);
        self.step(score);
    }

    /// Takes the score of the next job, and moves the point if that ends an iteration.
    fn step(&mut self, score: f64) {
        let iteration = self.recorded / self.jobs_per_iteration();
        self.recorded += 1;
        self.lead = match (&self.search.tune.against, self.recorded % 2) {
            (None, _) => 2.0 * score - 1.0,
            (Some(_), 1) => score,
            (Some(_), _) => self.lead - score,
        };
        if !self.recorded.is_multiple_of(self.jobs_per_iteration()) {
            return;
        }
        let moved =
            self.search.tune.options.iter().zip(self.newest()).zip(self.nudges(iteration)).map(
                |((dimension, at), (direction, _))| {
                    (at + self.gain * self.lead * direction * dimension.spacing())
                        .clamp(dimension.from, dimension.to)
                },
            );
        let point: Vec<f64> = moved.collect();
        if iteration >= self.search.pairs / 2 {
            self.late.0.iter_mut().zip(&point).for_each(|(sum, at)| *sum += at);
            self.late.1 += 1.0;
        }
        self.points.push_back(point);
        if self.points.len() as u64 > self.lag {
            self.points.pop_front();
        }
        self.profile_if_due();
    }

    fn newest(&self) -> &[f64] {
        self.points.back().map_or(&[], Vec::as_slice)
    }

    /// Compares the result, which comes first, with each option varied over its range.
    fn profile_around(&self, result: &Options) -> Comparison {
        let mut candidates = vec![result.clone()];
        for dimension in &self.search.tune.options {
            for index in 0..PROFILE_VALUES {
                let point = dimension.at(f64::from(index) / f64::from(PROFILE_VALUES - 1));
                let mut varied = result.clone();
                varied.set(&dimension.name, dimension.value(point));
                if !candidates.contains(&varied) {
                    candidates.push(varied);
                }
            }
        }
        let rounds = self.search.pairs.div_ceil(4).div_ceil(candidates.len() as u64);
        let rounds = self.first_profile_round()..self.first_profile_round() + rounds;
        Comparison::new(&self.search, candidates, Stage::Profile, rounds)
    }
}

impl Competition for Spsa {
    fn inherit(&mut self, pair: &PairResult) {
        if pair.stage == Stage::Profile && pair.round < self.first_profile_round() {
            return;
        }
        if pair.number < self.search.extension.first_pair {
            // Its margin still counts towards the scale of later ones.
            self.score(pair);
            self.skip_to(pair.round + 1);
            self.issued = self.recorded;
            return;
        }
        let is_second_job = pair.entrants[0].name == self.sides[1].name;
        let place = pair.round * self.jobs_per_iteration() + u64::from(is_second_job);
        // A pair that is lost moves nothing.
        while self.recorded < place.min(self.jobs()) {
            self.step(0.5);
        }
        if pair.stage == Stage::Profile {
            // A profile that has begun stands, whatever the number of options.
            let profile = self.profile.take().unwrap_or_else(|| self.profile_around(&self.pick()));
            self.profile.insert(profile).inherit(pair);
        } else if place == self.recorded {
            self.step_by(pair);
        }
        self.issued = self.recorded;
    }

    fn begin(&mut self, played: &Rc<Played>) -> Solved<()> {
        self.profile_if_due();
        self.profile.as_mut().map_or(Ok(()), |profile| profile.begin(played))
    }

    fn next(&mut self) -> Option<Matchup> {
        match &mut self.profile {
            Some(profile) => profile.next(),
            None => self.next_nudge(),
        }
    }

    fn record(&mut self, pair: &PairResult) -> Solved<()> {
        match &mut self.profile {
            Some(profile) => profile.record(pair)?,
            None => self.step_by(pair),
        }
        Ok(())
    }

    fn remaining(&self) -> u64 {
        match &self.profile {
            Some(profile) => profile.remaining(),
            None => self.jobs() - self.recorded + self.profile_pairs(),
        }
    }

    fn phase(&self) -> Option<Phase> {
        let fits = self.search.tune.options.len() <= MOST_SHOWN;
        (fits && self.profile.is_none()).then(|| self.search.phase(&self.pick()))
    }
}

impl TuningMethod for Spsa {
    /// The best values so far, to a thousandth of each range.
    fn pick(&self) -> Options {
        let (sums, count) =
            if self.late.1 > 0.0 { (&self.late.0[..], self.late.1) } else { (self.newest(), 1.0) };
        let values = self.search.tune.options.iter().zip(sums).map(|(dimension, sum)| {
            let unit = 10_f64
                .powf((dimension.to - dimension.from).log10().floor() - 3.0)
                .min(if dimension.integer { 1.0 } else { f64::MAX });
            let mean = sum / count;
            let rounded = if dimension.is_fixed() { mean } else { (mean / unit).round() * unit };
            (&dimension.name, dimension.value(rounded))
        });
        values.collect()
    }

    fn runner_up(&self) -> Options {
        self.profile.as_ref().map_or_else(Options::default, |profile| profile.best_apart_from(0))
    }

    fn findings(&self) -> Solved<Findings> {
        self.profile.as_ref().map_or(Ok(Findings::default()), |profile| profile.findings_beside(0))
    }
}
