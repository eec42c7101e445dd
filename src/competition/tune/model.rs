//! The tuner with a model: it plays in batches, each chosen by a fit to all results so far.

use std::collections::{BTreeMap, VecDeque};

use joust_core::{Options, Sample, Seed, Value};

use super::{Candidate, Names};
use crate::competition::Next;
use crate::competition::batch::OpeningRange;
use crate::competition::evidence::Replays;
use crate::job::{Entrant, Matchup, PairResult};
use crate::plan::{Definition, Dimension, Seating, Tune};
use crate::stats::{
    Axis, Criterion, Observation, Opponent, Purpose, Response, Space, Trial, Unsolved,
};

/// A batch is a sixth of the pairs so far, at least so many pairs, and at most so many trials.
const LEAST_BATCH: u64 = 16;
const MOST_TRIALS: u64 = 32;
/// The rounds in which both ends of each range play the same openings, to show an idle option.
const PROBE_ROUNDS: u64 = 4;
/// The values of all options' curves together, about.
const CURVE_POINTS: usize = 40;

#[derive(Default)]
struct Results {
    scores: Sample,
    margins: Sample,
}

/// The results between two entrants.
struct Meeting {
    places: Vec<f64>,
    against: Option<Vec<f64>>,
    all: Results,
    /// Without replays.
    distinct: Results,
}

pub(super) struct Model {
    dimensions: Vec<Dimension>,
    values: Vec<Vec<Value>>,
    names: Names,
    against: Option<Entrant>,
    seats: Seating,
    openings: OpeningRange,
    seed: Seed,
    space: Space,
    response: Response,
    meetings: BTreeMap<[String; 2], Meeting>,
    replays: Replays,
    /// The pairs that it may still hand out.
    unspent: u64,
    spent: u64,
    /// The next round that no pair has had.
    round: u64,
    /// The batch's jobs with their rounds, and how many are out.
    queue: VecDeque<(Trial, u64)>,
    in_play: u64,
    pub(super) failure: Option<Unsolved>,
}

impl Model {
    pub(super) fn new(
        definition: &Definition,
        tune: &Tune,
        names: Names,
        openings: OpeningRange,
    ) -> Self {
        let values: Vec<Vec<Value>> = tune.options.iter().map(Dimension::grid).collect();
        let own = &definition.engine(&tune.engine).options;
        let axis = |(dimension, values): (&Dimension, &Vec<Value>)| {
            let places = values.iter().map(|value| dimension.place(value));
            let axis = match places.collect() {
                Some(places) if dimension.is_ordered() => Axis::Ordered(places),
                _ => Axis::Unordered(values.len()),
            };
            let start = own.get(&dimension.name).and_then(|value| dimension.place(value));
            let start = axis.nearest(start.filter(|place| place.is_finite()).unwrap_or(0.5));
            (axis, start)
        };
        let (axes, start) = tune.options.iter().zip(&values).map(axis).unzip();
        let space = Space::new(axes, start);
        Self {
            dimensions: tune.options.clone(),
            values,
            names,
            against: tune.against.as_deref().map(Entrant::plain),
            seats: definition.schedule.seats,
            openings,
            seed: definition.seed.labelled("model"),
            response: Response::prior(&space, tune.measure),
            space,
            meetings: BTreeMap::new(),
            replays: Replays::under(definition.repeat_rule),
            unspent: definition.schedule.pairs,
            spent: 0,
            round: definition.inherited_pairs,
            queue: VecDeque::new(),
            in_play: 0,
            failure: None,
        }
    }

    /// Plans the first batch, once any earlier pairs are in.
    pub(super) fn begin(&mut self) {
        let probes = 2 * PROBE_ROUNDS * self.dimensions.len() as u64;
        if self.spent > 0 || self.unspent < 8 * probes {
            return self.plan_batch(Purpose::Final);
        }
        for (own, axis) in self.space.axes.iter().enumerate() {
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
        self.unspent -= probes;
    }

    fn opponent(&self) -> Opponent {
        if self.against.is_some() { Opponent::Fixed } else { Opponent::EachOther }
    }

    fn options(&self, point: &[usize]) -> Options {
        let values = self.values.iter().zip(point).map(|(values, &index)| values[index].clone());
        self.dimensions.iter().map(|dimension| &dimension.name).zip(values).collect()
    }

    fn plan_batch(&mut self, purpose: Purpose) {
        let generator = &mut self.seed.numbered(self.spent).generator();
        let observe = |meeting: &'_ Meeting| {
            let results = if self.replays.varies() { &meeting.all } else { &meeting.distinct };
            if self.response.criterion == Criterion::Score {
                results.scores
            } else {
                results.margins
            }
        };
        let observations = self.meetings.values().map(|meeting| Observation {
            places: &meeting.places,
            against: meeting.against.as_deref(),
            results: observe(meeting),
        });
        let observations: Vec<Observation> =
            observations.filter(|seen| seen.results.count() > 0).collect();
        let purpose = if self.unspent == 0 { Purpose::Final } else { purpose };
        self.failure = self.response.fit(&self.space, &observations, purpose, generator).err();
        if self.failure.is_some() {
            return;
        }

        let size = (self.spent / 6).max(LEAST_BATCH).min(self.unspent);
        let each = size.div_ceil(MOST_TRIALS).max(1);
        let shape = [size / each, each].map(|count| count as usize);
        let trials = self.response.choose(&self.space, self.opponent(), shape, generator);
        let jobs = trials.into_iter().flat_map(|trial| std::iter::repeat_n(trial, shape[1]));
        self.queue = jobs.zip(self.round..).collect();
        self.round += self.queue.len() as u64;
        self.unspent -= self.queue.len() as u64;
    }

    pub(super) fn remaining(&self) -> u64 {
        self.unspent + self.queue.len() as u64 + self.in_play
    }

    pub(super) fn next(&mut self) -> Next {
        let Some(((point, other), round)) = self.queue.pop_front() else { return Next::Wait };
        self.in_play += 1;
        let entrant = |point: &[usize]| self.names.candidate(&self.options(point));
        let opponent = self.against.clone().unwrap_or_else(|| entrant(&other.unwrap_or_default()));
        let opening = self.openings.opening(round);
        Next::Play(Box::new(Matchup {
            entrants: [entrant(&point), opponent],
            seats: self.seats,
            round,
            opening,
        }))
    }

    /// Takes the result of the oldest job, and gives the values that played.
    pub(super) fn record(&mut self, pair: &PairResult) -> Option<[Option<Options>; 2]> {
        self.in_play -= 1;
        let sides = self.learn(pair);
        if self.queue.is_empty() && self.in_play == 0 {
            self.plan_batch(Purpose::Interim);
        }
        sides
    }

    /// Takes a pair from before the file changed, unless it was no part of the search.
    pub(super) fn inherit(&mut self, pair: &PairResult) -> Option<[Option<Options>; 2]> {
        self.learn(pair).inspect(|_| self.unspent = self.unspent.saturating_sub(1))
    }

    fn learn(&mut self, pair: &PairResult) -> Option<[Option<Options>; 2]> {
        let parse = |name: &str| self.names.values_in(name, &self.dimensions);
        let own = parse(&pair.names[0])?;
        let other = if self.against.is_some() { None } else { Some(parse(&pair.names[1])?) };
        self.spent += 1;
        let places = |options: &Options| -> Option<Vec<f64>> {
            let place = |dimension: &Dimension| {
                let place = dimension.place(options.get(&dimension.name)?)?;
                (!dimension.is_ordered() || (-1e-6..=1.0 + 1e-6).contains(&place)).then_some(place)
            };
            self.dimensions.iter().map(place).collect()
        };
        let against = other.as_ref().map_or(Some(None), |other| places(other).map(Some));
        // Values that the file no longer has say nothing about those that it has.
        if let Some((places, against)) = places(&own).zip(against) {
            let occasion =
                pair.names.iter().fold(Seed(pair.opening_hash), |seed, name| seed.labelled(name));
            let is_replay = self.replays.see(occasion.0, pair);
            let meeting = self.meetings.entry(pair.names.clone()).or_insert_with(|| Meeting {
                places,
                against,
                all: Results::default(),
                distinct: Results::default(),
            });
            for results in
                [&mut meeting.all].into_iter().chain((!is_replay).then_some(&mut meeting.distinct))
            {
                results.scores.add(pair.score);
                pair.margin.into_iter().for_each(|margin| results.margins.add(margin));
            }
        }
        if pair.margin.is_none() && self.response.criterion == Criterion::Margin {
            self.response = Response::prior(&self.space, Criterion::Score);
        }
        Some([Some(own), other])
    }

    pub(super) fn best(&self) -> Options {
        self.options(&self.response.best)
    }

    /// The next best value of the first option.
    pub(super) fn runner_up(&self) -> Options {
        self.options(&self.response.varied(0, self.response.best[0].checked_sub(1).unwrap_or(1)))
    }

    /// The fitted curves through the best point, and for each numeric option the interval of its optimum.
    pub(super) fn describe(&self) -> (Vec<Candidate>, BTreeMap<String, [Value; 2]>) {
        let (mut candidates, mut intervals) = (Vec::new(), BTreeMap::new());
        let contenders = self.response.contenders(&self.space, &mut self.seed.generator());
        for (own, (dimension, values)) in self.dimensions.iter().zip(&self.values).enumerate() {
            let (contenders, last) = (&contenders[own], values.len() - 1);
            let mut stride = 1;
            if let (true, Some(low), Some(high)) =
                (dimension.is_ordered(), contenders.first(), contenders.last())
            {
                // The optimum may lie between a value and the next.
                let ends = [low.saturating_sub(1), last.min(high + 1)];
                intervals.insert(dimension.name.clone(), ends.map(|end| values[end].clone()));
                stride = last.div_ceil((CURVE_POINTS / self.values.len()).clamp(5, 20));
            }
            for index in 0..=last {
                let is_best = index == self.response.best[own];
                if if is_best { own == 0 } else { index % stride == 0 || index == last } {
                    let point = self.response.varied(own, index);
                    candidates.push(Candidate {
                        tied: contenders.contains(&index),
                        ..self.candidate(&point)
                    });
                }
            }
        }
        (candidates, intervals)
    }

    fn candidate(&self, point: &[usize]) -> Candidate {
        let Entrant { name, options, .. } = self.names.candidate(&self.options(point));
        let own = self.meetings.iter().filter(|(names, _)| names.contains(&name));
        let pairs = own.map(|(_, meeting)| meeting.all.scores.count()).sum();
        let (candidate, fitted) = (
            Candidate::new(options, pairs),
            self.response.predict(&self.space, point, self.opponent()),
        );
        match self.response.criterion {
            Criterion::Score => candidate.with_score(fitted),
            Criterion::Margin => candidate.with_margin(fitted),
        }
    }
}
