//! How a cut's sigma depends on the position: a factor on its stage's, linear in five features.
//!
//! They are the static value's size, the reciprocal of the mover's moves, the domain's two
//! [`risks`](super::Domain::risks), and the *spread*: how far a search of one ply moves the static
//! value.

use std::array::from_fn;
use std::ops::RangeInclusive;

pub(super) const FEATURES: usize = 5;
const SPREAD: usize = 4;

/// The steps beyond which a larger value says no more.
const LARGEST_VALUE: f32 = 16.0;

/// A linear model is not to be trusted far from the positions that it was fitted on.
const SMALLEST_FACTOR: f32 = 0.5;
pub(super) const LARGEST_FACTOR: f32 = 2.0;

/// Enough for coordinate descent to settle on five weights.
const SWEEPS: usize = 50;

/// The features that need no search. The value is in steps.
#[inline(always)]
pub(super) fn static_features(value: f32, [moves, first, second]: [f32; 3]) -> [f32; SPREAD] {
    [value.abs().min(LARGEST_VALUE), moves, first, second]
}

/// One stage's model. The factor is 1 where every feature is at its mean.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct SigmaModel {
    pub(super) remaining: RangeInclusive<u32>,
    pub(super) means: [f32; FEATURES],
    pub(super) weights: [f32; FEATURES],
}

impl SigmaModel {
    /// The factor while the spread is unknown.
    #[inline(always)]
    pub(super) fn factor(&self, features: [f32; SPREAD]) -> f32 {
        let terms: [f32; SPREAD] = from_fn(|at| self.term(at, features[at]));
        (1.0 + (terms[0] + terms[1]) + (terms[2] + terms[3])).clamp(SMALLEST_FACTOR, LARGEST_FACTOR)
    }

    /// That factor once the spread is known, in steps.
    #[inline(always)]
    pub(super) fn with_spread(&self, factor: f32, spread: f32) -> f32 {
        (factor + self.term(SPREAD, spread)).clamp(SMALLEST_FACTOR, LARGEST_FACTOR)
    }

    #[inline(always)]
    fn term(&self, at: usize, feature: f32) -> f32 {
        self.weights[at] * (feature - self.means[at])
    }
}

/// A position's features, and the size of its shallow searches' errors in any unit.
pub(super) type Observation = ([f32; FEATURES], f32);

/// A model for each stage, by least squares. One stage has too few positions for five weights, so
/// all share them, in standard deviations of each feature.
pub(super) fn fit(stages: &[(RangeInclusive<u32>, Vec<Observation>)]) -> Vec<SigmaModel> {
    let (mut models, mut rows) = (Vec::new(), Vec::<Observation>::new());
    for (remaining, seen) in stages {
        let mean =
            |of: &dyn Fn(&Observation) -> f32| seen.iter().map(of).sum::<f32>() / seen.len() as f32;
        let error = mean(&|it| it.1);
        if seen.is_empty() || error == 0.0 {
            continue;
        }
        let means = from_fn(|at| mean(&|it| it.0[at]));
        let weights = from_fn(|at| {
            let deviation = mean(&|it| (it.0[at] - means[at]) * (it.0[at] - means[at])).sqrt();
            if deviation > 1e-3 { 1.0 / deviation } else { 0.0 }
        });
        let model = SigmaModel { remaining: remaining.clone(), means, weights };
        rows.extend(
            seen.iter().map(|it| (from_fn(|at| model.term(at, it.0[at])), it.1 / error - 1.0)),
        );
        models.push(model);
    }
    let mut shared = [0.0; FEATURES];
    for at in (0..FEATURES).cycle().take(SWEEPS * FEATURES) {
        let size: f32 = rows.iter().map(|row| row.0[at] * row.0[at]).sum();
        let change = rows.iter().map(|row| row.0[at] * row.1).sum::<f32>() / size.max(1.0);
        rows.iter_mut().for_each(|row| row.1 -= change * row.0[at]);
        shared[at] += change;
    }
    for model in &mut models {
        model.weights = from_fn(|at| model.weights[at] * shared[at]);
    }
    models
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_fit_finds_what_makes_errors_larger() {
        // The second feature follows the first in part, and the third and fourth say nothing.
        let observe = |n: u16| {
            let [a, b, c, d] = [n % 5, n / 5 % 5, n / 25 % 2, n / 50 % 2].map(f32::from);
            ([a, a + b, c, 7.0, d], 3.0 * (1.0 + 0.1 * (a - 2.0) + 0.4 * (d - 0.5)))
        };
        let models = fit(&[(1..=8, (0..200).map(observe).collect()), (9..=16, Vec::new())]);
        let [model] = &models[..] else { panic!("{models:?}") };
        for (found, wanted) in model.weights.iter().zip([0.1, 0.0, 0.0, 0.0, 0.4]) {
            assert!((found - wanted).abs() < 1e-3, "{model:?}");
        }
        let factor = model.factor([4.0, 0.0, 1.0, 7.0]);
        assert!((model.with_spread(factor, 1.0) - 1.4).abs() < 1e-2);
        assert_eq!(model.with_spread(factor, 1e6), 2.0);
    }
}
