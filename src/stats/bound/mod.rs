//! Gaffke's bound on a mean, which holds at any sample size.
//!
//! The samples and one more with the worst result get flat Dirichlet weights. The lower bound is a quantile
//! of their weighted mean. For wins and losses alone it is Clopper and Pearson's.

use statrs::distribution::{ContinuousCDF, Normal};

use super::Samples;
use super::solve::{Solved, Unsolved, root};
use super::tilt::Tilt;

const FAILURE: Unsolved = Unsolved("the interval of a score");
/// The chance that each end of a 95% interval may be wrong.
pub(super) const TAIL: f64 = 0.025;
/// The exact recurrence takes time by the square of the samples.
const MOST_EXACT: f64 = 64.0;
/// A bound this close to the worst result, as a share of the range, is taken for that result.
const NEGLIGIBLE: f64 = 1e-15;

/// The lower end of the 95% interval of the mean.
pub(super) fn lower_bound(samples: &Samples) -> Solved<f64> {
    let worst = samples.scale.even() - samples.scale.reach();
    let lowest = worst + NEGLIGIBLE * samples.scale.reach();
    if samples.mean() <= lowest || p_value(samples, lowest)? >= TAIL {
        return Ok(worst);
    }
    root(FAILURE, [lowest, samples.mean()], 1e-13, |mean| Ok([p_value(samples, mean)?, TAIL]))
}

/// The chance of results this good, if the true mean is at most `mean`.
pub(super) fn p_value(samples: &Samples, mean: f64) -> Solved<f64> {
    let worst = samples.scale.even() - samples.scale.reach();
    // Dirichlet weights are exponential variables over their sum, so the weighted mean is below
    // `mean` when a sum of exponential variables with these factors is below 0.
    let all = samples.each().chain([(worst, 1.0)]);
    let (factors, weights): (Vec<f64>, Vec<f64>) =
        all.map(|(value, weight)| (value - mean, weight)).unzip();
    let chance = if factors.iter().all(|&factor| factor <= 0.0) {
        1.0
    } else if mean <= worst {
        0.0
    } else if samples.total() <= MOST_EXACT && weights.iter().all(|weight| weight.fract() == 0.0) {
        exact(&weights, &factors)
    } else {
        saddlepoint(weights, factors)?
    };
    if (0.0..=1.0).contains(&chance) { Ok(chance) } else { Err(FAILURE) }
}

/// The positive and the negative terms are each used up in turn. Exponential variables have no
/// memory, so which of the two present ones ends first depends only on their factors.
fn exact(counts: &[f64], factors: &[f64]) -> f64 {
    let terms = factors
        .iter()
        .zip(counts)
        .flat_map(|(&factor, &count)| std::iter::repeat_n(factor, count as usize));
    let negative: Vec<f64> = terms.clone().filter(|&factor| factor < 0.0).collect();
    // For each number of negative terms left: the chance that the positive ones so far end first.
    let mut chances = vec![1.0; negative.len()];
    for positive in terms.filter(|&factor| factor > 0.0) {
        let mut with_one_fewer = 0.0;
        for (chance, negative) in chances.iter_mut().zip(&negative) {
            *chance = (positive * with_one_fewer - negative * *chance) / (positive - negative);
            with_one_fewer = *chance;
        }
    }
    // Rounding can take a certainty just past 1.
    chances.last().map_or(0.0, |chance| chance.clamp(0.0, 1.0))
}

/// Barndorff-Nielsen's approximation. Unlike a normal or Beta one, it follows a skewed tail.
fn saddlepoint(weights: Vec<f64>, factors: Vec<f64>) -> Solved<f64> {
    let Tilt { multiplier, divisors, cost } = Tilt::new(&weights, &factors)?;
    let (mut variance, mut skew) = (0.0, 0.0);
    for cell in 0..factors.len() {
        let tilted = factors[cell] / divisors[cell];
        variance += weights[cell] * tilted * tilted;
        skew += 2.0 * weights[cell] * tilted * tilted * tilted;
    }
    let root = (2.0 * cost).max(0.0).sqrt().copysign(-multiplier);
    // At the mean the correction is 0 over 0, with this limit.
    let correction = if root.abs() < 1e-3 {
        skew / (6.0 * variance.powf(1.5))
    } else {
        (-multiplier * variance.sqrt() / root).ln() / root
    };
    Ok(Normal::standard().cdf(root + correction))
}

#[cfg(test)]
mod tests;
