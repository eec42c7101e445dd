//! Finding roots, and the error of any search that fails.

use roots::{Convergency, find_root_brent};

use crate::error::Error;

/// Brent's method halves its bracket every few steps at the least, so this is far beyond its need.
const MOST_STEPS: usize = 1000;
/// The relative residual allowed of a root that has no digits left to improve.
const COARSEST: f64 = 1e-3;

/// A root or an optimum was not found, or failed its check. It names what was sought.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("cannot compute {0} accurately enough to report it")]
pub(crate) struct Unsolved(pub(super) &'static str);

pub(crate) type Solved<T> = Result<T, Unsolved>;

impl From<Unsolved> for Error {
    fn from(source: Unsolved) -> Self {
        Self::Statistics { source: source.into() }
    }
}

impl Unsolved {
    /// Fails with this error unless the residual is within the tolerance, which NaN never is.
    pub(super) fn unless_within(self, residual: f64, tolerance: f64) -> Solved<()> {
        if residual.abs() <= tolerance { Ok(()) } else { Err(self) }
    }
}

/// Where the two sides of an equation agree, to a relative `tolerance`. One side must be the larger
/// at `low`, and the other at `high`.
pub(super) fn root(
    failure: Unsolved,
    [low, high]: [f64; 2],
    tolerance: f64,
    mut sides: impl FnMut(f64) -> Solved<[f64; 2]>,
) -> Solved<f64> {
    let mut best = f64::NAN;
    let mut least_residual = f64::INFINITY;
    let mut evaluated = Ok(());
    // A difference of 0 ends the search.
    let difference = |x| match sides(x) {
        Ok([left, right]) => {
            let residual = (left - right).abs() / (left.abs() + right.abs()).max(f64::MIN_POSITIVE);
            if residual < least_residual {
                best = x;
                least_residual = residual;
            }
            if residual <= tolerance { 0.0 } else { left - right }
        }
        Err(error) => {
            evaluated = Err(error);
            0.0
        }
    };
    find_root_brent(low, high, difference, &mut ToTheLastDigit).map_err(|_| failure)?;
    evaluated?;
    failure.unless_within(least_residual, COARSEST)?;
    Ok(best)
}

struct ToTheLastDigit;

impl Convergency<f64> for ToTheLastDigit {
    fn is_root_found(&mut self, difference: f64) -> bool {
        difference == 0.0
    }

    fn is_converged(&mut self, one: f64, other: f64) -> bool {
        (one - other).abs() <= f64::EPSILON * one.abs()
    }

    fn is_iteration_limit_reached(&mut self, steps: usize) -> bool {
        steps >= MOST_STEPS
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FAILURE: Unsolved = Unsolved("the answer");

    #[test]
    fn a_root_is_found_at_any_scale() {
        for square in [2e-30, 2.0, 2e30] {
            let found = root(FAILURE, [0.0, 1e16], 1e-14, |x| Ok([x * x, square])).unwrap();
            assert!((found / square.sqrt() - 1.0).abs() < 1e-13, "{found}");
        }
    }

    #[test]
    fn what_is_no_root_is_an_error() {
        let solve = |left: fn(f64) -> f64| root(FAILURE, [0.0, 1.0], 1e-14, |x| Ok([left(x), 1.0]));
        assert_eq!(solve(|x| x + 2.0), Err(FAILURE), "no root lies in the bracket");
        assert_eq!(solve(|x| 0.1 / (x - 0.3)), Err(FAILURE), "neither end is above");
        assert_eq!(solve(|x| 2.0 / (x - 0.3)), Err(FAILURE), "the sign changes at a pole");
        assert_eq!(solve(|x| if x < 0.3 { 0.0 } else { 2.0 }), Err(FAILURE), "or at a jump");
        assert_eq!(solve(|_| f64::NAN), Err(FAILURE));
        let inner = Unsolved("a side");
        assert_eq!(root(FAILURE, [0.0, 1.0], 1e-14, |_| Err(inner)), Err(inner));
    }

    #[test]
    fn a_failure_ends_the_command_with_status_1() {
        let error = Error::from(FAILURE);
        assert_eq!(error.status(), 1);
        assert!(error.to_string().starts_with("cannot compute the answer accurately"), "{error}");
    }
}
