//! Simultaneous perturbation: every option is nudged at random, and moves towards the winner.

use std::collections::VecDeque;

use joust_core::{Options, Seed};
use rand::RngExt;

use crate::competition::Next;
use crate::competition::batch::OpeningRange;
use crate::job::{Entrant, Matchup, PairResult};
use crate::plan::{Definition, Dimension, Seating, Tune};
use crate::stats::Criterion;

/// A won pair moves an option by this many of its steps, over the root of the iterations.
const GAIN: f64 = 4.0;
/// The usual distance of a pair's score from a half, to which margins are scaled.
const USUAL_LEAD: f64 = 0.35;

pub(super) struct Spsa {
    dimensions: Vec<Dimension>,
    /// The engine nudged one way and the other.
    sides: [Entrant; 2],
    /// Whom both play; without one they play each other.
    against: Option<Entrant>,
    seats: Seating,
    openings: OpeningRange,
    seed: Seed,
    iterations: u64,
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
    /// The sum of the squares of all margins, as long as it goes by them.
    margin_squares: Option<f64>,
}

impl Spsa {
    pub(super) fn new(
        definition: &Definition,
        tune: &Tune,
        sides: [Entrant; 2],
        openings: OpeningRange,
    ) -> Self {
        let iterations = definition.schedule.pairs;
        let start = tune.options.iter().map(|dimension| {
            dimension.start.unwrap_or(dimension.at(0.5)).clamp(dimension.from, dimension.to)
        });
        Self {
            dimensions: tune.options.clone(),
            sides,
            against: tune.against.as_deref().map(Entrant::plain),
            seats: definition.schedule.seats,
            openings,
            seed: definition.seed.labelled("spsa"),
            iterations,
            gain: (tune.rate * GAIN / (iterations as f64).sqrt()).min(1.0),
            lag: (iterations / 100).clamp(4, 256),
            points: VecDeque::from([start.collect()]),
            late: (vec![0.0; tune.options.len()], 0.0),
            issued: 0,
            recorded: 0,
            lead: 0.0,
            margin_squares: (tune.measure == Criterion::Margin).then_some(0.0),
        }
    }

    fn jobs_per_iteration(&self) -> u64 {
        1 + u64::from(self.against.is_some())
    }

    pub(super) fn remaining(&self) -> u64 {
        self.iterations * self.jobs_per_iteration() - self.recorded
    }

    /// For each option, the direction of its nudge, and the dither that rounds a whole number
    /// without bias.
    fn nudges(&self, iteration: u64) -> Vec<(f64, f64)> {
        let mut generator = self.seed.numbered(iteration).generator();
        let mut nudge =
            || (if generator.random() { 1.0 } else { -1.0 }, generator.random::<f64>() - 0.5);
        self.dimensions.iter().map(|_| nudge()).collect()
    }

    pub(super) fn next(&mut self) -> Next {
        let (iteration, finished) =
            (self.issued / self.jobs_per_iteration(), self.recorded / self.jobs_per_iteration());
        let basis = (iteration + 1).saturating_sub(self.lag);
        if iteration == self.iterations || basis > finished {
            return Next::Wait;
        }
        let point = &self.points[self.points.len() - 1 - (finished - basis) as usize];
        let nudges = self.nudges(iteration);
        let side = |index: usize| {
            let values = self.dimensions.iter().zip(point).zip(&nudges).map(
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
        let entrants = match &self.against {
            Some(opponent) => [side((self.issued % 2) as usize), opponent.clone()],
            None => [side(0), side(1)],
        };
        self.issued += 1;
        Next::Play(Box::new(Matchup {
            entrants,
            seats: self.seats,
            round: iteration,
            opening: self.openings.opening(iteration),
        }))
    }

    /// A pair's score, or its margin on the scale of one.
    fn score(&mut self, pair: &PairResult) -> f64 {
        let both = self.margin_squares.zip(pair.margin);
        self.margin_squares = both.map(|(squares, margin)| squares + margin * margin);
        let Some((squares, margin)) = self.margin_squares.zip(pair.margin) else {
            return pair.score;
        };
        0.5 + USUAL_LEAD * margin / (squares / (self.recorded + 1) as f64).sqrt().max(1e-9)
    }

    pub(super) fn record(&mut self, pair: &PairResult) {
        let score = self.score(pair);
        let iteration = self.recorded / self.jobs_per_iteration();
        self.recorded += 1;
        self.lead = match (&self.against, self.recorded % 2) {
            (None, _) => 2.0 * score - 1.0,
            (Some(_), 1) => score,
            (Some(_), _) => self.lead - score,
        };
        if !self.recorded.is_multiple_of(self.jobs_per_iteration()) {
            return;
        }
        let moved = self.dimensions.iter().zip(self.newest()).zip(self.nudges(iteration)).map(
            |((dimension, at), (direction, _))| {
                (at + self.gain * self.lead * direction * dimension.spacing())
                    .clamp(dimension.from, dimension.to)
            },
        );
        let point: Vec<f64> = moved.collect();
        if iteration >= self.iterations / 2 {
            self.late.0.iter_mut().zip(&point).for_each(|(sum, at)| *sum += at);
            self.late.1 += 1.0;
        }
        self.points.push_back(point);
        if self.points.len() as u64 > self.lag {
            self.points.pop_front();
        }
    }

    fn newest(&self) -> &[f64] {
        self.points.back().map_or(&[], Vec::as_slice)
    }

    /// The best values so far, to a thousandth of each range.
    pub(super) fn result(&self) -> Options {
        let (sums, count) =
            if self.late.1 > 0.0 { (&self.late.0[..], self.late.1) } else { (self.newest(), 1.0) };
        let values = self.dimensions.iter().zip(sums).map(|(dimension, sum)| {
            let unit = 10_f64
                .powf((dimension.to - dimension.from).log10().floor() - 3.0)
                .min(if dimension.integer { 1.0 } else { f64::MAX });
            (&dimension.name, dimension.value((sum / count / unit).round() * unit))
        });
        values.collect()
    }
}
