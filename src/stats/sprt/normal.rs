//! The test of margins, and of scores that the five cells cannot hold. Each hypothesis is represented
//! by the likeliest normal distribution that satisfies it.

use super::hypothesis::Hypothesis;
use crate::stats::Samples;

/// With only one, margins of +1 and -4 passed a test in 6.8% of simulations, where 5% is allowed.
const FURTHER_SAMPLES: f64 = 2.0;

/// The mean and the mean square of some samples' leads over an even result.
#[derive(Clone, Copy)]
struct Moments {
    mean: f64,
    square: f64,
}

impl Moments {
    /// Those of the samples and of some further leads.
    fn of(samples: &Samples, further: [f64; 2]) -> Self {
        let even = samples.scale.even();
        let total = samples.total() + FURTHER_SAMPLES;
        let sum = samples.sum(|value| value - even) + further[0] + further[1];
        let squares = samples.scatter_around(even) + further[0].powi(2) + further[1].powi(2);
        Self { mean: sum / total, square: squares / total }
    }

    /// The log-likelihood of one sample, less a constant.
    fn log_likelihood(self, hypothesis: Hypothesis) -> f64 {
        match hypothesis {
            Hypothesis::Score(score) => {
                let lead = score - 0.5;
                -(self.square - 2.0 * lead * self.mean + lead * lead).ln() / 2.0
            }
            Hypothesis::TValue(t_value) => {
                let lead = t_value * self.mean / self.square.sqrt();
                // This is the root mean square over the likeliest standard deviation.
                let size = (lead + lead.hypot(2.0)) / 2.0;
                size.ln() - size * size / 2.0 + lead * size - t_value * t_value / 2.0
            }
        }
    }

    fn ratio(self, [h0, h1]: [Hypothesis; 2]) -> f64 {
        self.log_likelihood(h1) - self.log_likelihood(h0)
    }

    /// The mean lead under a hypothesis, in standard deviations.
    fn t_value(self, hypothesis: Hypothesis) -> f64 {
        match hypothesis {
            Hypothesis::Score(score) => (score - 0.5) / (self.square - self.mean.powi(2)).sqrt(),
            Hypothesis::TValue(t_value) => t_value,
        }
    }
}

/// Rare large losses may not have shown yet. So the evidence for either hypothesis is what would be
/// left of it after a few more samples with the worst result for it.
pub(super) fn llr(samples: &Samples, hypotheses: [Hypothesis; 2]) -> f64 {
    if !samples.scale.is_enough(samples.total()) {
        return 0.0;
    }
    let total = samples.total() + FURTHER_SAMPLES;
    let worst = samples.scale.reach();
    let [for_h1, for_h0] =
        [-worst, worst].map(|further| total * Moments::of(samples, [further; 2]).ratio(hypotheses));
    for_h1.max(0.0) + for_h0.min(0.0)
}

/// The mean and the variance of what a sample adds to the ratio.
pub(super) fn steps(samples: &Samples, hypotheses: [Hypothesis; 2]) -> [f64; 2] {
    // One further win and loss keep the first few samples from passing for a trend.
    let worst = samples.scale.reach();
    let moments = Moments::of(samples, [-worst, worst]);
    let [t0, t1] = hypotheses.map(|hypothesis| moments.t_value(hypothesis));
    [moments.ratio(hypotheses), (t1 - t0).powi(2)]
}
