//! What result a gap between two ratings stands for.
//!
//! A fit works in logits for scores, which is Bradley and Terry's model. For margins the expected
//! result is the gap itself, and both are in multiples of the worst result.

use std::f64::consts::LN_10;

use crate::stats::Scale;

pub(super) const ELO_PER_LOGIT: f64 = 400.0 / LN_10;

impl Scale {
    /// A fit's unit, in Elo or in the game's unit.
    pub(super) fn rating_unit(self) -> f64 {
        if self == Self::Score { ELO_PER_LOGIT } else { self.reach() }
    }

    /// A fit's unit of results.
    pub(super) fn result_unit(self) -> f64 {
        if self == Self::Score { 1.0 } else { self.reach() }
    }

    /// The worst result. The best is 1.
    pub(super) fn worst_result(self) -> f64 {
        if self == Self::Score { 0.0 } else { -1.0 }
    }

    pub(super) fn expected(self, gap: f64) -> f64 {
        if self == Self::Score { 1.0 / (1.0 + (-gap).exp()) } else { gap }
    }

    /// How fast the expected result grows with the gap. It is also the largest variance that a
    /// sample can have, and is above 0 at any odds.
    pub(super) fn slope(self, gap: f64) -> f64 {
        if self == Self::Score { self.expected(gap) * self.expected(-gap) } else { 1.0 }
    }

    /// How fast the slope grows with the gap, as a share of itself.
    pub(super) fn bend(self, gap: f64) -> f64 {
        if self == Self::Score { 1.0 - 2.0 * self.expected(gap) } else { 0.0 }
    }

    /// By how much a result is above the expected one.
    pub(super) fn surplus(self, result: f64, gap: f64) -> f64 {
        match self {
            // In this form the points of a lopsided encounter keep their digits.
            Self::Score => result * self.expected(-gap) - (1.0 - result) * self.expected(gap),
            Self::Margin { .. } => result - gap,
        }
    }
}
