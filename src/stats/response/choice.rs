//! Where to play next, to learn most about the optimum.

use joust_core::Generator;
use rand::RngExt;

use super::{Axis, Response, Space, dot, minus};

const RIVALS: usize = 32;
const PROPOSALS: usize = 128;
/// The response's own error at a point, as a share of the point's shortfall from the best. This
/// keeps play near the top once results are many.
const DISTRUST: f64 = 0.1;
/// How far a proposal may lie from the best, in ranges.
const REACH: f64 = 0.7;
/// How far a mirrored proposal may go where the best is near an end of its range.
const LEAST_ROOM: f64 = 0.15;

/// Whom the points play.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Opponent {
    Fixed,
    EachOther,
}

/// A point, and any other that it plays.
pub(crate) type Trial = (Vec<usize>, Option<Vec<usize>>);

impl Response {
    /// So many trials of so many results each. Each in turn does most to settle whether the
    /// plausible optima are better than the present best.
    pub(crate) fn choose(
        &self,
        space: &Space,
        opponent: Opponent,
        [trials, results]: [usize; 2],
        generator: &mut Generator,
    ) -> Vec<Trial> {
        let rivals = self.plausible_optima(space, RIVALS, self.pull, generator);
        let best = space.at_point(&self.best);
        let proposals: Vec<Trial> = rivals
            .iter()
            .cycle()
            .take(PROPOSALS)
            .map(|rival| self.propose(space, rival, opponent, generator))
            .collect();
        let shortfall =
            |point: &Vec<usize>| dot(&minus(space.at_point(point), &best), &self.weights);
        let features: Vec<Vec<f64>> = proposals
            .iter()
            .map(|(point, against)| {
                against.iter().fold(space.at_point(point), |own, against| {
                    minus(own, &space.at_point(against))
                })
            })
            .collect();
        let noises: Vec<f64> = proposals
            .iter()
            .zip(&features)
            .map(|((point, against), features)| {
                let error: f64 = against
                    .iter()
                    .chain([point])
                    .map(|point| (DISTRUST * shortfall(point)).powi(2))
                    .sum();
                self.noise(dot(features, &self.weights)) / results as f64 + error * trials as f64
            })
            .collect();

        let gaps: Vec<Vec<f64>> =
            rivals.iter().map(|rival| minus(space.at_point(rival), &best)).collect();
        let (mut gaps, mut probes) = (self.whitened(&gaps), self.whitened(&features));
        // What counts is a gap's standard deviation, which falls with its variance by this factor.
        for mut gap in gaps.column_iter_mut() {
            gap /= gap.norm().sqrt().max(1e-9);
        }
        let mut covariances = gaps.transpose() * &probes;
        let next = |_| {
            let total = |probe: usize| noises[probe] + probes.column(probe).norm_squared();
            let gains = (0..PROPOSALS)
                .map(|probe| (probe, covariances.column(probe).norm_squared() / total(probe)));
            // The slack keeps rounding, which differs between machines, from deciding between equals.
            let chosen = gains
                .reduce(|best, other| if other.1 > best.1 * (1.0 + 1e-9) { other } else { best })
                .map_or(0, |(probe, _)| probe);
            // Potter's update takes the chosen trial's information out of every vector.
            let (direction, own, total) = (
                probes.column(chosen).into_owned(),
                covariances.column(chosen).into_owned(),
                total(chosen),
            );
            let overlaps = probes.tr_mul(&direction);
            covariances.ger(-1.0 / total, &own, &overlaps, 1.0);
            probes.ger(
                -1.0 / (total + (total * noises[chosen]).sqrt()),
                &direction,
                &overlaps,
                1.0,
            );
            proposals[chosen].clone()
        };
        (0..trials).map(next).collect()
    }

    /// A point some way out from the best, and without a fixed opponent, one on the other side.
    fn propose(
        &self,
        space: &Space,
        rival: &[usize],
        opponent: Opponent,
        generator: &mut Generator,
    ) -> Trial {
        let (towards_rival, reach) =
            (generator.random_range(0.0..2.0), generator.random_range(0.0..REACH));
        // Between mirrored points the curvature cancels, so they measure the slope alone.
        let is_mirrored = generator.random();
        let balance = if is_mirrored { 1.0 } else { generator.random_range(0.0..1.5) };
        let mut sides = |(axis, (&best, &rival)): (&Axis, (&usize, &usize))| match axis {
            Axis::Unordered(count) => {
                [if generator.random() { rival } else { generator.random_range(0..*count) }, best]
            }
            Axis::Ordered(places) => {
                let step = towards_rival * (places[rival] - places[best])
                    + if generator.random() { reach } else { -reach };
                let room = places[best].min(1.0 - places[best]).max(LEAST_ROOM);
                let step = if is_mirrored { reach.min(room).copysign(step) } else { step };
                [step, -balance * step].map(|step| axis.nearest(places[best] + step))
            }
        };
        let (point, mut other): (Vec<usize>, Vec<usize>) = space
            .axes
            .iter()
            .zip(self.best.iter().zip(rival))
            .map(|axis| sides(axis).into())
            .unzip();
        if point == other {
            other[0] = point[0].checked_sub(1).unwrap_or(1);
        }
        (point, (opponent == Opponent::EachOther).then_some(other))
    }
}
