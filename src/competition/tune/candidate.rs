//! Values that a tuner tried, with their figures.

use joust_core::Options;
use serde::Serialize;

use crate::stats::Estimate;

/// Values that a tuner tried. With `method = "model"` the figures are those of the fitted curve.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Candidate {
    /// The value of each tuned option.
    pub options: Options,
    /// The pairs that count for it.
    pub pairs: u64,
    /// Its mean score.
    pub score: Option<f64>,
    /// The lower end of the score's 95% interval.
    pub score_low: Option<f64>,
    /// The upper end.
    pub score_high: Option<f64>,
    /// Its mean margin, where the search goes by that.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub margin: Option<f64>,
    /// The lower end of the margin's 95% interval.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub margin_low: Option<f64>,
    /// The upper end.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub margin_high: Option<f64>,
    /// Whether it cannot be told apart from the best.
    pub tied: bool,
    /// Whether the race stopped playing it.
    pub dropped: bool,
}

impl Candidate {
    pub(super) fn new(options: Options, pairs: u64) -> Self {
        Self { options, pairs, ..Self::default() }
    }

    pub(super) fn with_score(self, Estimate { value, low, high }: Estimate) -> Self {
        Self { score: value, score_low: low, score_high: high, ..self }
    }

    pub(super) fn with_margin(self, Estimate { value, low, high }: Estimate) -> Self {
        Self { margin: value, margin_low: low, margin_high: high, ..self }
    }
}
