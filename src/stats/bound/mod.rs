//! Gaffke's bound on a mean score, which holds at any sample size.
//!
//! The samples and one more that scored 0 get flat Dirichlet weights. The lower bound is a quantile
//! of their weighted mean. For wins and losses alone it is Clopper and Pearson's.

use statrs::distribution::{ContinuousCDF, Normal};

use super::Counts;
use super::elo::CELL_SCORES;
use super::solve::{Solved, Unsolved, root};
use super::tilt::Tilt;

const FAILURE: Unsolved = Unsolved("the interval of a score");
/// The chance that each end of a 95% interval may be wrong.
pub(super) const TAIL: f64 = 0.025;
/// The exact recurrence takes time by the square of the samples.
const MOST_EXACT: u64 = 64;

/// The lower end of the 95% interval of the mean score.
pub(super) fn lower_bound(counts: Counts) -> Solved<f64> {
    match counts.mean() {
        0.0 => Ok(0.0),
        mean => root(FAILURE, [0.0, mean], 1e-13, |score| Ok([p_value(counts, score)?, TAIL])),
    }
}

/// The chance of results this good, if the true score is at most `score`.
pub(super) fn p_value(mut counts: Counts, score: f64) -> Solved<f64> {
    counts.0[0] += 1;
    // Dirichlet weights are exponential variables over their sum, so the weighted mean is below
    // `score` when a sum of exponential variables with these factors is below 0.
    let factors: [f64; 5] =
        std::array::from_fn(
            |cell| if counts.0[cell] > 0 { CELL_SCORES[cell] - score } else { 0.0 },
        );
    let chance = if factors.iter().all(|&factor| factor <= 0.0) {
        1.0
    } else if score <= 0.0 {
        0.0
    } else if counts.total() <= MOST_EXACT + 1 {
        exact(counts, factors)
    } else {
        saddlepoint(counts, factors)?
    };
    if (0.0..=1.0).contains(&chance) { Ok(chance) } else { Err(FAILURE) }
}

/// The positive and the negative terms are each used up in turn. Exponential variables have no
/// memory, so which of the two present ones ends first depends only on their factors.
fn exact(counts: Counts, factors: [f64; 5]) -> f64 {
    let terms = factors
        .into_iter()
        .zip(counts.0)
        .flat_map(|(factor, count)| std::iter::repeat_n(factor, count as usize));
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
fn saddlepoint(counts: Counts, factors: [f64; 5]) -> Solved<f64> {
    let weights = counts.0.map(|count| count as f64);
    let Tilt { multiplier, divisors, cost } = Tilt::new(&weights, &factors)?;
    let (mut variance, mut skew) = (0.0, 0.0);
    for cell in 0..5 {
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
