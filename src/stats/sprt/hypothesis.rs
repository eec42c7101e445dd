//! The likeliest distribution over the cells that satisfies a hypothesis.
//!
//! A *lead* is a score less an even one, and a distribution's *size* is the root mean square of its
//! leads. A normalized hypothesis says that the mean lead is a fixed multiple of the size. Plotted
//! against the mean square, that is a concave curve. Any straight line in that plot is a linear
//! constraint, which a [`Tilt`] meets, so the curve is approached by its tangents or its chords.

use crate::stats::elo::{CELL_SCORES, moments};
use crate::stats::solve::{Solved, Unsolved, root};
use crate::stats::tilt::{Tilt, dot};

const FAILURE: Unsolved = Unsolved("the log-likelihood ratio");
const LEADS: [f64; 5] = [-0.5, -0.25, 0.0, 0.25, 0.5];
const SQUARED_LEADS: [f64; 5] = [0.25, 0.0625, 0.0, 0.0625, 0.25];
const LARGEST_SIZE: f64 = 0.5;
/// How far a fit may miss its hypothesis, and its shares a sum of 1.
const RESIDUAL: f64 = 1e-11;
/// How far below the curve, in sizes, a chord's fit counts as lying on it.
const CHORD_TOLERANCE: f64 = 1e-13;
/// A tangent leaves the curve by the square of the error in its size.
const TANGENT_TOLERANCE: f64 = 1e-8;
/// The search takes about five splits, and hundreds where two optima are about to merge.
const MOST_SPLITS: usize = 100_000;

#[derive(Clone, Copy, Debug)]
pub(super) enum Hypothesis {
    /// The mean score is this.
    Score(f64),
    /// The mean lead is this many standard deviations.
    TValue(f64),
}

impl Hypothesis {
    /// The tilt of `seen`, in which no share is 0, to the likeliest distribution that satisfies it.
    pub(super) fn fit(self, seen: &[f64; 5]) -> Solved<Tilt> {
        let tilt = match self {
            Self::Score(mean) => Tilt::new(seen, &CELL_SCORES.map(|score| score - mean))?,
            Self::TValue(0.0) => Tilt::new(seen, &LEADS)?,
            Self::TValue(t_value @ 0.0..) => Curve::new(seen, t_value).fit()?,
            Self::TValue(t_value) => {
                let mut mirrored = *seen;
                mirrored.reverse();
                let mut tilt = Curve::new(&mirrored, -t_value).fit()?;
                tilt.divisors.reverse();
                tilt
            }
        };
        let fitted = tilt.apply(seen);
        let (mean, deviation) = moments(&fitted);
        let wanted = match self {
            Self::Score(mean) => mean,
            Self::TValue(t_value) => 0.5 + t_value * deviation,
        };
        FAILURE.unless_within(mean - wanted, RESIDUAL)?;
        FAILURE.unless_within(fitted.iter().sum::<f64>() - 1.0, RESIDUAL)?;
        Ok(tilt)
    }
}

fn size_of(shares: &[f64; 5]) -> f64 {
    dot(shares, &SQUARED_LEADS).sqrt()
}

/// The distributions with a positive t-value, and the results to fit to them.
struct Curve<'a> {
    seen: &'a [f64; 5],
    /// The mean lead over the size.
    slope: f64,
}

impl<'a> Curve<'a> {
    fn new(seen: &'a [f64; 5], t_value: f64) -> Self {
        Self { seen, slope: t_value / t_value.hypot(1.0) }
    }

    fn fit(&self) -> Solved<Tilt> {
        if self.height(self.seen) > 0.0 { self.fit_from_above() } else { self.fit_from_below() }
    }

    /// How far a distribution lies above the curve, in sizes.
    fn height(&self, shares: &[f64; 5]) -> f64 {
        dot(shares, &LEADS) / size_of(shares) - self.slope
    }

    /// Terms whose mean is positive above the line that meets the curve at these two sizes.
    fn line(&self, [one, other]: [f64; 2]) -> [f64; 5] {
        LEADS.map(|lead| (one + other) * lead - self.slope * (lead * lead + one * other))
    }

    /// The region below the curve is convex. So the optimum is the one fit to a tangent that lies
    /// where the tangent touches.
    fn fit_from_above(&self) -> Solved<Tilt> {
        let below_tangent = |size: f64| {
            let terms = self.line([size; 2]);
            if dot(self.seen, &terms) > 0.0 { Tilt::new(self.seen, &terms) } else { Ok(Tilt::NONE) }
        };
        let sides = |size| Ok([size_of(&below_tangent(size)?.apply(self.seen)), size]);
        below_tangent(root(FAILURE, [0.0, LARGEST_SIZE], TANGENT_TOLERANCE, sides)?)
    }

    /// The region above the curve is not convex, and can hold several local optima: with nearly all
    /// pairs even, a lead may come from a few won pairs or from more half-won ones.
    ///
    /// This is Falk and Soland's branch and bound. An arc lies above its chord, so no point of the
    /// arc costs less than the chord's fit. Once the cheapest of all the chords' fits lies on the
    /// curve, it is therefore the global optimum. Until then its arc is split at that fit's size.
    fn fit_from_below(&self) -> Solved<Tilt> {
        // The costliest arc comes first.
        let mut arcs = vec![([0.0, LARGEST_SIZE], Tilt::NONE)];
        for _ in 0..MOST_SPLITS {
            let ([low, high], cheapest) = arcs.pop().ok_or(FAILURE)?;
            let fitted = cheapest.apply(self.seen);
            if self.height(&fitted) >= -CHORD_TOLERANCE {
                return Ok(cheapest);
            }
            let split = size_of(&fitted);
            for ends in [[low, split], [split, high]] {
                let terms = self.line(ends);
                // No distribution reaches a chord that passes above every cell.
                if terms.iter().any(|&term| term > 0.0) {
                    let tilt = Tilt::new(self.seen, &terms)?;
                    let place = arcs.partition_point(|(_, other)| other.cost > tilt.cost);
                    arcs.insert(place, (ends, tilt));
                }
            }
        }
        Err(FAILURE)
    }
}
