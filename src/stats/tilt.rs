//! The likeliest distribution over the cells under which some terms average zero.
//!
//! By Lagrange's method it divides each cell's weight by `1 + multiplier * term`.

use super::solve::{Solved, Unsolved, root};

const FAILURE: Unsolved = Unsolved("the likeliest distribution of results");
/// A few times the rounding error of a sum over the cells.
const TOLERANCE: f64 = 4e-15;
/// The factor between one trial of a bracket and the next, and the most trials.
const WIDENING: f64 = 4.0;
const MOST_WIDENINGS: usize = 100;

#[derive(Clone, Copy, Debug)]
pub(super) struct Tilt<Cells = [f64; 5]> {
    pub(super) multiplier: f64,
    /// What each cell's weight is divided by.
    pub(super) divisors: Cells,
    /// The log-likelihood that is lost against the weights as they were.
    pub(super) cost: f64,
}

impl Tilt {
    pub(super) const NONE: Self = Self { multiplier: 0.0, divisors: [1.0; 5], cost: 0.0 };

    pub(super) fn apply(&self, weights: &[f64; 5]) -> [f64; 5] {
        std::array::from_fn(|cell| weights[cell] / self.divisors[cell])
    }
}

/// A number for each cell: five for scores, and any number for margins.
impl<Cells: Clone + AsRef<[f64]> + AsMut<[f64]>> Tilt<Cells> {
    /// Tilts the weights so that the terms average zero. Some must lie on either side of it.
    pub(super) fn new(weights: &Cells, terms: &Cells) -> Solved<Self> {
        let for_each_cell = |value: &dyn Fn(usize) -> f64| {
            let mut cells = terms.clone();
            cells.as_mut().iter_mut().enumerate().for_each(|(cell, own)| *own = value(cell));
            cells
        };
        let (weights, terms) = (weights.as_ref(), terms.as_ref());
        // Weight moves towards the furthest term on the side that has too little. That cell's
        // divisor is 0 at a pole of the multiplier, and the solution can lie within rounding of it.
        // So the unknown is the odds of the way to the pole, in which no divisor loses digits.
        let side = if dot(weights, terms) > 0.0 { f64::min } else { f64::max };
        let furthest = terms.iter().copied().fold(0.0, side);
        let relative = for_each_cell(&|cell| terms[cell] / furthest);
        let relative = relative.as_ref();
        let divisor = |cell: usize, odds: f64| (1.0 + odds * (1.0 - relative[cell])) / (1.0 + odds);
        // The first sum rises with the odds, without bound, and the second falls.
        let sums = |odds: f64| {
            let mut sums = [0.0; 2];
            for cell in 0..terms.len() {
                let part = weights[cell] * relative[cell] / divisor(cell, odds);
                if part > 0.0 { sums[0] += part } else { sums[1] -= part }
            }
            sums
        };

        let [gaining, losing] = sums(0.0);
        if losing <= gaining && gaining.is_finite() {
            return Ok(Self { multiplier: 0.0, divisors: for_each_cell(&|_| 1.0), cost: 0.0 });
        }
        // The sums' difference is concave, so Newton's step from 0 falls short of the root.
        let squares = for_each_cell(&|cell| relative[cell] * relative[cell]);
        let newton = (losing - gaining) / dot(weights, squares.as_ref());
        let high = std::iter::successors(Some(2.0 * newton), |odds| Some(WIDENING * odds))
            .take(MOST_WIDENINGS)
            .find(|&odds| matches!(sums(odds), [gaining, losing] if gaining >= losing))
            .ok_or(FAILURE)?;
        let odds = root(FAILURE, [high / WIDENING, high], TOLERANCE, |odds| Ok(sums(odds)))?;

        let multiplier = -odds / (1.0 + odds) / furthest;
        let divisors = for_each_cell(&|cell| divisor(cell, odds));
        let logarithms = for_each_cell(&|cell| match divisors.as_ref()[cell] {
            near_the_pole @ ..0.5 => near_the_pole.ln(),
            _ => (multiplier * terms[cell]).ln_1p(),
        });
        Ok(Self { multiplier, divisors, cost: dot(weights, logarithms.as_ref()) })
    }
}

pub(super) fn dot(one: &[f64], other: &[f64]) -> f64 {
    one.iter().zip(other).map(|(one, other)| one * other).sum()
}
